/* A SOCKET fits an int, in which INVALID_SOCKET is -1. */
#include "sys/sockets.h"

#include <stdio.h>
#include <wchar.h>

#include "sys/windows/wide.h"

/* Codes with this bit are left to programs. */
enum { NO_UNIX_SOCKETS = APPLICATION_ERROR_MASK | 1 };

void sockets_prepare(void)
{
    WSADATA ignored;
    WSAStartup(MAKEWORD(2, 2), &ignored);
}

size_t sockets_limit(void)
{
    return FD_SETSIZE;
}

struct socket_failure socket_failure(void)
{
    enum { FORMAT = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS };
    const int code = WSAGetLastError();
    struct socket_failure failure = {
        .address_is_taken = code == WSAEADDRINUSE || code == WSAEACCES,
        .is_shortage = code == WSAEMFILE || code == WSAENOBUFS,
        .may_pass = code == WSAEWOULDBLOCK,
    };
    wchar_t text[sizeof failure.text];
    DWORD length =
        failure.may_pass ? 0 : FormatMessageW(FORMAT, NULL, code, 0, text, COUNT_OF(text), NULL);
    while (length > 0 && wcschr(L".\r\n ", text[length - 1]))
        text[--length] = L'\0';
    if (code == NO_UNIX_SOCKETS)
        snprintf(failure.text, sizeof failure.text, "Unix sockets are served on Linux only");
    else if (length == 0 || !wide_to_utf8(text, failure.text, sizeof failure.text))
        snprintf(failure.text, sizeof failure.text, "Winsock error %d", code);
    return failure;
}

static int without_blocking(SOCKET s)
{
    if (s != INVALID_SOCKET)
        ioctlsocket(s, FIONBIO, &(u_long){1});
    return (int)s;
}

/* Without this option, another program could bind the same port and take the clients. */
int socket_open_tcp(int family)
{
    int fd = without_blocking(socket(family, SOCK_STREAM, 0));
    if (fd >= 0)
        setsockopt(fd, SOL_SOCKET, SO_EXCLUSIVEADDRUSE, (const char *)&(BOOL){TRUE}, sizeof(BOOL));
    return fd;
}

int socket_listen_unix(const char *path, int mode)
{
    (void)path, (void)mode;
    WSASetLastError(NO_UNIX_SOCKETS);
    return -1;
}

bool socket_adopt(int fd)
{
    (void)fd;
    return false;
}

int socket_accept(int listener, struct sockaddr_storage *client, socklen_t *size)
{
    return without_blocking(accept(listener, (struct sockaddr *)client, size));
}

int socket_duplicate(int fd)
{
    WSAPROTOCOL_INFOW info;
    if (WSADuplicateSocketW(fd, GetCurrentProcessId(), &info) != 0)
        return -1;
    return without_blocking(WSASocketW(FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO, FROM_PROTOCOL_INFO,
                                       &info, 0, WSA_FLAG_OVERLAPPED));
}

void socket_close(int fd)
{
    closesocket(fd);
}
