/* Whole files. Every error names the path. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Fills `out`, which is left empty on failure. The path "-" is standard input. */
int file_read(const char *path, size_t max_bytes, struct buffer *out, struct error *e);
/* Replaces the file at once: a reader sees the old content or the new, never a part. */
int file_write(const char *path, const struct buffer *content, struct error *e);
/* Like mkdir -p. */
int file_make_folder(const char *path, struct error *e);
