/* In place of systemd.c, on Windows. */
#include "daemon/service/systemd.h"

void systemd_notify(const char *format, ...)
{
    (void)format;
}

double systemd_watchdog_period(void)
{
    return 0;
}

int systemd_socket_count(void)
{
    return 0;
}
