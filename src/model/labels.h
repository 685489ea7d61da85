/* What a model's classes stand for: label_cn.txt, in which line n is class n. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"
#include "base/pool.h"

enum { BLANK = 0, LABELS_MAX = 200000 };
/* The label of a class for any character that the network was not taught. It is never read out. */
enum { UNKNOWN_CODE = 0xFFFD };

struct labels {
    int classes;       /* the labels, plus the CTC blank */
    const char **text; /* by class; "" for the blank, " " for <space> */
    uint32_t *code;    /* by class: its code point, or 0 if it is not exactly one character */
    int *by_code;      /* the classes that have a code point, in its order */
    int coded_count;
    int space; /* its class, or BLANK if there is none */
    struct label_pair {
        int label, other;
    } * lookalikes; /* in the order of `label` */
    int lookalike_count;
    int *shape; /* by class: one class that stands for it and all its twins */
    struct pool pool;
};

/* Takes UTF-8 or UTF-16 and any kind of line end. Blank lines at the end are dropped, but for a
 * line of one space that the model's count of `classes` needs. On failure `labels` is empty. */
int labels_parse(struct labels *labels, const char *text, size_t size, int classes,
                 struct error *e);
/* Class i of `out` is class `order[i]` of `all`; the first is the blank. `out` must be empty but
 * for its pool, and is to be freed on failure too. */
int labels_pick(struct labels *out, const struct labels *all, const int *order, int classes,
                struct error *e);
/* Adds a last class, which is a space. */
int labels_add_space(struct labels *labels, struct error *e);
void labels_free(struct labels *labels);
/* The classes whose code points lie from `first` to `last`: a part of `by_code`. A character may
 * have several, since some label files list one twice. */
const int *labels_between(const struct labels *labels, uint32_t first, uint32_t last, int *count);
bool labels_have(const struct labels *labels, uint32_t code);
/* The character's class, or else that of its closest look-alike, or else BLANK. */
int labels_closest(const struct labels *labels, uint32_t code);
const struct label_pair *labels_lookalikes(const struct labels *labels, int label, int *count);
bool labels_look_alike(const struct labels *labels, int label, int other);
