/* Dense row-major tensors, as plain data. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

enum { MAX_RANK = 8 };
#define MAX_ELEMENTS ((int64_t)1 << 30)

/* Numbered as in ONNX. */
enum dtype {
    DTYPE_NONE,
    DTYPE_FLOAT32,
    DTYPE_UINT8, /* only between the steps of a network, for what is rounded to 8 bits */
    DTYPE_INT8,
    DTYPE_INT32 = 6,
    DTYPE_INT64,
    DTYPE_BOOL = 9,
    DTYPE_FLOAT16
};

struct shape {
    int rank;
    int64_t dim[MAX_RANK];
};

struct tensor {
    enum dtype type;
    struct shape shape;
    void *data;
};

/* These take any of ONNX's type numbers. The size is 0 for a type that we do not support. */
bool dtype_suits_files(int type);
size_t dtype_size(int type);
const char *dtype_name(int type);

/* Refuses negative dimensions and more than MAX_ELEMENTS. The rest of this file relies on it. */
int shape_check(const struct shape *shape, struct error *e);
/* The product of dimensions `from` to `to` - 1. */
size_t shape_span(const struct shape *shape, int from, int to);
size_t shape_elements(const struct shape *shape);
bool shape_equal(const struct shape *a, const struct shape *b);

/* For messages: shape_text(&s).text is "[1,1,32,?]". */
struct shape_text {
    char text[MAX_RANK * 21 + 3];
};
struct shape_text shape_text(const struct shape *shape);

size_t tensor_bytes(const struct tensor *tensor);
/* Checks the type and shape, and allocates the data, zeroed. */
int tensor_alloc(struct tensor *tensor, struct error *e);
void tensor_free(struct tensor *tensor);
/* An element of a tensor of integers or bools. */
int64_t tensor_integer(const struct tensor *tensor, ptrdiff_t index);
void tensor_set_integer(const struct tensor *tensor, ptrdiff_t index, int64_t value);
