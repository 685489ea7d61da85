#include "daemon/service/address.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "sys/sockets.h"

static int parse_path(const char *path, struct address *out, struct error *e)
{
    size_t longest = sizeof((struct sockaddr_un *)NULL)->sun_path - 1;
    if (!*path || strlen(path) > longest)
        return fail(e, ERR_BAD_OPTION, "the path of a Unix socket takes 1 to %zu bytes", longest);
    out->path = path;
    return 0;
}

static bool is_port(const char *text)
{
    size_t digits = strspn(text, "0123456789");
    return digits > 0 && digits <= 5 && !text[digits] && strtol(text, NULL, 10) <= 65535;
}

int address_parse(const char *text, struct address *out, struct error *e)
{
    *out = (struct address){.host = "127.0.0.1"};
    if (strncasecmp(text, "unix:", 5) == 0)
        return parse_path(text + 5, out, e);

    const char *colon = strrchr(text, ':'), *port = colon ? colon + 1 : text;
    bool bracketed = colon && text[0] == '[' && colon[-1] == ']';
    const char *host = text + bracketed;
    size_t length = colon ? colon - bracketed - host : 0;
    bool good_host = length > 0 && length < sizeof out->host &&
                     strcspn(host, bracketed ? "[]/ ," : "[]/ ,:") == length;
    if (!is_port(port) || (colon && !good_host))
        return fail(e, ERR_BAD_OPTION,
                    "'%s' is no address; write it like 127.0.0.1:8501, 0.0.0.0:8501, [::1]:8501 "
                    "or unix:/run/cnocrd.sock",
                    text);
    if (colon) {
        memcpy(out->host, host, length);
        out->host[length] = '\0';
    }
    memcpy(out->port, port, strlen(port));
    return 0;
}
