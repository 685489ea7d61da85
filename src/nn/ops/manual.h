#pragma once

#include "base/buffer.h"

/* Appends the operators as a Markdown table, in alphabetical order. */
void ops_describe(struct buffer *out);
