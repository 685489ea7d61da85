/* The page behind GET /, built into the program. */
#pragma once

#include <stddef.h>

#define PAGE_CONTENT_TYPE "text/html; charset=utf-8"
/* Its Content-Security-Policy: it talks to this daemon and to nothing else. */
#define PAGE_SECURITY_POLICY                                                         \
    "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; "    \
    "img-src blob: data:; connect-src 'self'; base-uri 'none'; form-action 'none'; " \
    "frame-ancestors 'none'"

/* Static memory. */
const char *page_html(size_t *size);
