#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/utf8.h"

#define AS_ROW(id, code, http_status, exit_status) [ERR_##id] = {code, http_status, exit_status},
static const struct {
    const char *code;
    int http_status, exit_status;
} causes[] = {[ERR_NONE] = {"ok", 200, 0}, ERROR_CAUSES(AS_ROW)};

void error_format(struct error *e, enum error_cause cause, const char *format, ...)
{
    char text[sizeof e->text]; /* an argument may be the old text */
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    utf8_repair(text);
    memcpy(e->text, text, strlen(text) + 1);
    e->cause = cause;
}

void error_prefix(struct error *e, const char *format, ...)
{
    char where[sizeof e->text / 2];
    va_list args;
    va_start(args, format);
    vsnprintf(where, sizeof where, format, args);
    va_end(args);
    error_format(e, e->cause, "%s: %s", where, e->text);
}

const char *error_code(enum error_cause cause)
{
    return causes[cause].code;
}

int error_http_status(enum error_cause cause)
{
    return causes[cause].http_status;
}

int error_exit_status(enum error_cause cause)
{
    return causes[cause].exit_status;
}
