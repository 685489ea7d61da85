/* Splits a multipart/form-data body (RFC 7578) where it lies. libmicrohttpd's own parser copies
 * the parts, and misreads several forms of header that clients send. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

enum { MULTIPART_MAX_BOUNDARY = 200, MULTIPART_MAX_NAME = 63 };

struct multipart {
    char *at, *end;
    char delimiter[sizeof "\n--" + MULTIPART_MAX_BOUNDARY];
    size_t delimiter_size;
};

struct part {
    char name[MULTIPART_MAX_NAME + 1]; /* cut short if longer; empty if it has none */
    bool is_file, has_file_name;       /* a browser sends a file without one when none is chosen */
    char *data;
    size_t size;
};

int multipart_open(struct multipart *m, const char *content_type, char *body, size_t size,
                   struct error *e);
/* 1 with the next part, 0 after the last. */
int multipart_next(struct multipart *m, struct part *part, struct error *e);
