/* Read before every source: what glibc has and Windows' C library lacks. */
#pragma once

#define WIN32_LEAN_AND_MEAN
#define NOGDI
#define NOMINMAX
#define __USE_MINGW_ANSI_STDIO 1
#define PRINTF_DIALECT gnu_printf
#define _POSIX_THREAD_SAFE_FUNCTIONS 200112L

#include <limits.h>
#include <stdlib.h>

/* Paths are UTF-8 here, and not bound to 260 characters. */
#undef PATH_MAX
#define PATH_MAX 4096
#define NAME_MAX (3 * 255)

void *memmem(const void *bytes, size_t size, const void *sought, size_t length);
char *stpcpy(char *to, const char *from);
char *strcasestr(const char *text, const char *sought);
char *strsep(char **rest, const char *separators);
void tdestroy(void *root, void (*release)(void *key));

/* Stable, as glibc's are in practice, so that ties give the same answers on both systems. */
void qsort_r(void *items, size_t count, size_t size,
             int (*compare)(const void *, const void *, void *), void *context);
void stable_qsort(void *items, size_t count, size_t size,
                  int (*compare)(const void *, const void *));
#define qsort stable_qsort
