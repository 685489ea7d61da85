/* Shared by the tests of the kernels and of the executor. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* base/error.h has its own */

#include "base/pool.h"
#include "nn/kernels/bytes.h"

/* Every build of the kernels that can run here, by index; NULL past the last. */
const struct kernels *kernels_at(size_t index);
const struct byte_kernels *byte_kernels_at(size_t index);

/* From -1 to 1; the same sequence in every run. */
float *random_floats(struct pool *pool, size_t count);
size_t random_below(size_t limit);
#define PICK(...) ((size_t[]){__VA_ARGS__}[random_below(COUNT_OF(((size_t[]){__VA_ARGS__})))])

void assert_near(const struct kernels *k, const float *got, const float *want, size_t count,
                 float tolerance);
