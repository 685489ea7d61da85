/* Between UTF-8 and the UTF-16 of Windows' calls. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* False if it does not fit. */
bool wide_to_utf8(const wchar_t *text, char *out, size_t capacity);
/* As a path that may have more than 260 characters. If false, see errno. */
bool wide_from_path(const char *path, wchar_t out[PATH_MAX]);
/* From such a path, to one with forward slashes. */
bool wide_to_path(const wchar_t *path, char out[PATH_MAX]);
