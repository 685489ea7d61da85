/* What makes a network fast. Each can be switched off, and none but the last two changes the result
 * by more than rounding. */
#pragma once

#include "base/error.h"

/* id, name on the command line */
#define PASSES(X)                                                                                 \
    X(FOLD_CONSTANTS, "fold-constants")   /* compute at load what needs no input */               \
    X(FUSE_OUTPUT, "fuse-output")         /* scale, shift and Relu after a Conv or a product */   \
    X(FUSE_ACTIVATION, "fuse-activation") /* any other activation, in one step or several */      \
    X(FUSE_RESIDUAL, "fuse-residual")     /* an Add after a Conv or a product */                  \
    X(FUSE_INPUT, "fuse-input")           /* scale, shift and Relu before a Conv */               \
    X(FUSE_POOL, "fuse-pool")             /* MaxPool after a Conv */                              \
    X(WINOGRAD, "winograd")               /* 3x3 convolutions with a quarter of the products */   \
    X(CONCAT_IN_PLACE, "concat-in-place") /* write a Concat's inputs where it needs them */       \
    X(STRIPS, "strips")                   /* take a line or a picture a strip at a time */        \
    X(SHARE_MEMORY, "share-memory")       /* reuse the memory of values that are done with */     \
    X(SKIP_FLAT, "skip-flat")             /* copy 8-bit results where a picture repeats itself */ \
    X(SHORTLIST, "shortlist")             /* exact sums only for the classes that can matter */   \
    X(EIGHT_BIT, "8-bit")                 /* convolutions whose input's range the model gives */

#define AS_INDEX(id, name) PASS_INDEX_##id,
#define AS_BIT(id, name) PASS_##id = 1 << PASS_INDEX_##id,
enum { PASSES(AS_INDEX) PASS_COUNT };
enum pass { PASSES(AS_BIT) ALL_PASSES = (1 << PASS_COUNT) - 1 };
#undef AS_INDEX
#undef AS_BIT

#define AS_LISTED_NAME(id, name) " " name ","
#define PASS_NAMES PASSES(AS_LISTED_NAME)

/* Adds the pass of that name, or "all", to a set. */
int passes_add(unsigned *set, const char *name, struct error *e);
