/* The dictionary in the inference.yml that PaddleOCR writes beside a model. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

#define PADDLE_SETTINGS_FILE "inference.yml"

/* Appends the items of its `character_dict` as a label file's lines. `text` ends in a zero. */
int paddle_dictionary_parse(const char *text, struct buffer *labels, struct error *e);
