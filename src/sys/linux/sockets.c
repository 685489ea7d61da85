#include "sys/sockets.h"

#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define SOCKET_FLAGS (SOCK_CLOEXEC | SOCK_NONBLOCK)

void sockets_prepare(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

size_t sockets_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NOFILE, &limit) == 0 ? MIN(limit.rlim_cur, SIZE_MAX) : SIZE_MAX;
}

struct socket_failure socket_failure(void)
{
    struct socket_failure failure = {
        .address_is_taken = errno == EADDRINUSE,
        .is_shortage = errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS,
        .may_pass = errno == EAGAIN || errno == EINTR,
    };
    snprintf(failure.text, sizeof failure.text, "%s", strerror(errno));
    return failure;
}

int socket_open_tcp(int family)
{
    int fd = socket(family, SOCK_STREAM | SOCKET_FLAGS, 0);
    if (fd >= 0)
        setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    return fd;
}

/* A daemon that was killed leaves its socket behind. Any other kind of file is not ours. */
static void remove_if_stale(const struct sockaddr_un *address)
{
    struct stat status;
    if (lstat(address->sun_path, &status) < 0 || !S_ISSOCK(status.st_mode))
        return;
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCKET_FLAGS, 0);
    if (probe < 0)
        return;
    if (connect(probe, (const struct sockaddr *)address, sizeof *address) < 0 &&
        errno == ECONNREFUSED)
        unlink(address->sun_path);
    close(probe);
}

int socket_listen_unix(const char *path, int mode)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    memcpy(address.sun_path, path, strlen(path));
    remove_if_stale(&address);
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCKET_FLAGS, 0);
    if (fd >= 0 && (bind(fd, (struct sockaddr *)&address, sizeof address) < 0 ||
                    chmod(path, mode) < 0 || listen(fd, SOMAXCONN) < 0)) {
        close(fd);
        return -1;
    }
    return fd;
}

bool socket_adopt(int fd)
{
    int listening = 0;
    getsockopt(fd, SOL_SOCKET, SO_ACCEPTCONN, &listening, &(socklen_t){sizeof listening});
    return listening && fcntl(fd, F_SETFL, O_NONBLOCK) == 0;
}

int socket_accept(int listener, struct sockaddr_storage *client, socklen_t *size)
{
    return accept4(listener, (struct sockaddr *)client, size, SOCKET_FLAGS);
}

int socket_duplicate(int fd)
{
    return fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

void socket_close(int fd)
{
    close(fd);
}
