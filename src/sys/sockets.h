/* Stream sockets that never block. A failure is -1, and socket_failure() then says why. */
#pragma once

#ifdef _WIN32
#include <ws2tcpip.h>

#include <afunix.h>
#define SHUT_RD SD_RECEIVE
#define SHUT_WR SD_SEND
#else
#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/un.h>
#endif

#include <stdbool.h>

#include "base/error.h"

/* Call it before the rest. It gets as many sockets as the system will give. */
void sockets_prepare(void);
/* How many may be open at once. */
size_t sockets_limit(void);

/* The last failure on this thread. */
struct socket_failure {
    char text[256];
    bool address_is_taken, is_shortage, may_pass;
} socket_failure(void);

/* It may take an address that a stopped daemon has just left, and none that is in use. */
int socket_open_tcp(int family);
/* Bound and listening, with that file mode. */
int socket_listen_unix(const char *path, int mode);
/* Whether an inherited descriptor is a listening socket; it then no longer blocks. */
bool socket_adopt(int fd);
int socket_accept(int listener, struct sockaddr_storage *client, socklen_t *size);
int socket_duplicate(int fd);
void socket_close(int fd);
