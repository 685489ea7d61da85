/* What sys/file.c needs from the system. Paths are UTF-8. A failure is -1 or NULL, with errno. */
#pragma once

#include <stdio.h>

#include "base/text_list.h"

/* Descriptors for bytes as they are, which no child process inherits. */
int native_open(const char *path);
int native_open_input(void);
/* Fails if the file exists. */
FILE *native_create(const char *path);
int native_sync(FILE *file);

/* Replaces `to`, if it exists. */
int native_rename(const char *from, const char *to);
int native_remove(const char *path);
int native_make_folder(const char *path);
/* Adds the names in a folder, "." and ".." too. */
int native_list_folder(const char *path, struct text_list *names, struct pool *pool);
