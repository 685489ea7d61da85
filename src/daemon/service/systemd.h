/* The service manager's protocols, sd_notify(3) and sd_listen_fds(3), without libsystemd. All
 * of it does nothing when systemd did not start the process. */
#pragma once

#include "base/macros.h"

enum { SYSTEMD_FIRST_SOCKET = 3 };

void systemd_notify(const char *format, ...) PRINTF_LIKE(1, 2);
/* How often the watchdog wants to hear from us, in seconds; 0 for never. */
double systemd_watchdog_period(void);
/* How many listening sockets were passed, numbered from SYSTEMD_FIRST_SOCKET. */
int systemd_socket_count(void);
