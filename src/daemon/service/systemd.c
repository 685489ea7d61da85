#include "daemon/service/systemd.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "daemon/service/log.h"

void systemd_notify(const char *format, ...)
{
    const char *path = getenv("NOTIFY_SOCKET");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    size_t length = path ? strlen(path) : 0;
    if (length == 0 || length >= sizeof address.sun_path)
        return;
    memcpy(address.sun_path, path, length);
    if (path[0] == '@') /* the abstract namespace */
        address.sun_path[0] = '\0';

    char message[256];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);

    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (fd < 0 || sendto(fd, message, strlen(message), MSG_NOSIGNAL, (struct sockaddr *)&address,
                         offsetof(struct sockaddr_un, sun_path) + length) < 0)
        log_warning("cannot notify systemd at %s: %s", path, strerror(errno));
    if (fd >= 0)
        close(fd);
}

static long long number_from(const char *variable, long long otherwise)
{
    const char *text = getenv(variable);
    return text ? strtoll(text, NULL, 10) : otherwise;
}

double systemd_watchdog_period(void)
{
    long long timeout_us = number_from("WATCHDOG_USEC", 0);
    if (timeout_us <= 0 || number_from("WATCHDOG_PID", getpid()) != getpid())
        return 0;
    return (double)timeout_us * 1e-6 / 3; /* one may come late, as during a reload */
}

int systemd_socket_count(void)
{
    long long count = number_from("LISTEN_FDS", 0);
    return number_from("LISTEN_PID", 0) == getpid() && count > 0 ? (int)MIN(count, 1024) : 0;
}
