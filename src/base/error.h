/* An error has a cause, for programs, and a text, for people. Only front ends show it. */
#pragma once

#include "base/macros.h"

/* id, name on the wire, HTTP status, exit status */
#define ERROR_CAUSES(X)                               \
    X(BAD_OPTION, "bad_option", 400, 2)               \
    X(BAD_REQUEST, "bad_request", 400, 1)             \
    X(BAD_IMAGE, "bad_image", 400, 1)                 \
    X(UNAUTHORIZED, "unauthorized", 401, 1)           \
    X(NOT_FOUND, "not_found", 404, 1)                 \
    X(UNKNOWN_MODEL, "unknown_model", 404, 1)         \
    X(BAD_METHOD, "method_not_allowed", 405, 1)       \
    X(TIMEOUT, "timeout", 408, 1)                     \
    X(TOO_LARGE, "too_large", 413, 1)                 \
    X(UNSUPPORTED_IMAGE, "unsupported_image", 415, 1) \
    X(BAD_AREA, "bad_area", 422, 1)                   \
    X(UNKNOWN_CHARACTER, "unknown_character", 422, 1) \
    X(BAD_TENSOR, "bad_tensor", 422, 1)               \
    X(BAD_CONFIG, "bad_config", 500, 1)               \
    X(BAD_MODEL, "bad_model", 500, 1)                 \
    X(UNSUPPORTED_MODEL, "unsupported_model", 500, 1) \
    X(SYSTEM, "system_error", 500, 1)                 \
    X(NO_MEMORY, "out_of_memory", 503, 1)             \
    X(BUSY, "busy", 503, 1)                           \
    X(DRAINING, "draining", 503, 1)                   \
    X(ABANDONED, "abandoned", 499, 1) /* last, as no client is left to see it */

#define AS_ENUM(id, ...) ERR_##id,
enum error_cause { ERR_NONE, ERROR_CAUSES(AS_ENUM) };
#undef AS_ENUM

struct error {
    enum error_cause cause;
    char text[512]; /* always valid UTF-8, though it may hold a user's control characters */
};

void error_format(struct error *e, enum error_cause cause, const char *format, ...)
    PRINTF_LIKE(3, 4);
void error_prefix(struct error *e, const char *format, ...) PRINTF_LIKE(2, 3);

/* Each is -1, so that `return fail(...)` reads well and static analysis sees the value.
 * fail_in keeps the cause, and puts "where: " before the text. */
#define fail(e, ...) (error_format(e, __VA_ARGS__), -1)
#define fail_in(e, ...) (error_prefix(e, __VA_ARGS__), -1)
#define fail_no_memory(e) fail(e, ERR_NO_MEMORY, "out of memory")

const char *error_code(enum error_cause cause);
int error_http_status(enum error_cause cause);
int error_exit_status(enum error_cause cause);
