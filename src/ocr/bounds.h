/* How much one request may ask for. The daemon's settings and `read`'s flags are these rows. */
#pragma once

#include "base/options.h"

/* name, default, the most that may be set, help. `base` is passed on to X. */
#define OCR_LIMITS(X, base)                                           \
    X(base, max_pixels, 40000000, 500e6, "The pixels of an image.")   \
    X(base, max_columns, 8192, 1e6,                                   \
      "The width of a line once it is scaled to the model's height.") \
    X(base, max_lines, 512, 1e6, "The lines of text in a request.")   \
    X(base, max_pattern, 1024, 65536, "The bytes of a pattern.")      \
    X(base, max_choices, 10000, 1e6, "The choices for an image.")     \
    X(base, max_find, 1000, 1e6, "The texts to find in an image.")

#define OCR_LIMIT_FIELD(base, field, ...) size_t field;
struct ocr_limits {
    OCR_LIMITS(OCR_LIMIT_FIELD, 0)
};

extern const struct ocr_limits ocr_default_limits;

/* For an option table of a struct that has its ocr_limits at this offset. Ends in a comma. */
#define OCR_LIMIT_ROWS(offset) OCR_LIMITS(OCR_LIMIT_ROW, offset)
#define OCR_LIMIT_ROW(base, field, value, most, text)       \
    {.name = #field,                                        \
     .offset = (base) + offsetof(struct ocr_limits, field), \
     .type = &option_size,                                  \
     .preset = #value,                                      \
     .min = 1,                                              \
     .max = (most),                                         \
     .value_name = "N",                                     \
     .help = (text)},
