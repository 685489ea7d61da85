/* What a model's classes stand for: label_cn.txt, in which line n is class n. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/pool.h"

enum { BLANK = 0, LABELS_MAX = 200000 };

struct labels {
    int classes;       /* the labels, plus the CTC blank */
    const char **text; /* by class; "" for the blank, " " for <space> */
    uint32_t *code;    /* by class: its code point, or 0 if it is not exactly one character */
    int *by_code;      /* the classes that have a code point, in its order */
    int coded_count;
    struct pool pool;
};

int labels_parse(struct labels *labels, const char *text, size_t size, struct error *e);
void labels_free(struct labels *labels);
/* The classes whose code points lie from `first` to `last`: a part of `by_code`. A character may
 * have several, since some label files list one twice. */
const int *labels_between(const struct labels *labels, uint32_t first, uint32_t last, int *count);
