/* Whole files, and folders. Every error names the path. */
#pragma once

#include <limits.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/text_list.h"

/* Fills `out`, which is left empty on failure. The path "-" is standard input. */
int file_read(const char *path, size_t max_bytes, struct buffer *out, struct error *e);
/* Replaces the file at once: a reader sees the old content or the new, never a part. */
int file_write(const char *path, const struct buffer *content, struct error *e);
/* Like mkdir -p. */
int file_make_folder(const char *path, struct error *e);
/* The names in a folder, in byte order and without "." and "..". On failure there are none. */
int file_list_folder(const char *path, struct text_list *names, struct pool *pool, struct error *e);

/* A dangling link exists, so that it is reported rather than passed over. If false, see errno. */
bool file_exists(const char *path);
/* The absolute path, without links. */
bool file_resolve(const char *path, char out[PATH_MAX]);

static inline bool path_is_separator(char c)
{
#ifdef _WIN32
    return c == '/' || c == '\\';
#else
    return c == '/';
#endif
}

/* For a call's argument: path_join(folder, name).text. One that is too long stays so. */
struct path {
    char text[PATH_MAX + 1];
};
struct path path_join(const char *folder, const char *name);
/* What follows the last separator. */
const char *path_last_part(const char *path);
/* In any letter case, and with something before it. */
bool path_has_suffix(const char *path, const char *suffix);
