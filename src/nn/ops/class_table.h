/* The weights of a classifier, a row for each class, in sections.
 *
 * Most frames show no Han character, and most screens no Hangul. A model may give such a script a
 * proxy: one row, whose logit is above the frame's best wherever one of the script's matters. */
#pragma once

#include "nn/ops/op.h"

enum { MOST_PROXIES = 4, MOST_SECTIONS = 2 * MOST_PROXIES + 1 };

struct class_section {
    size_t first, end;  /* it starts a panel */
    const float *proxy; /* its weights and then its bias; NULL if every frame needs the section */
};

struct class_table {
    size_t count, depth;
    struct byte_matrix rough;
    int16_t *exact;
    float *exact_units;
    const float *bias;
    float largest_norm, largest_unit; /* over the rough rows */
    struct class_section sections[MOST_SECTIONS];
    size_t section_count;
};

/* Of a Gemm or MatMul step whose bias is packed. It fails only for want of memory. */
int class_table_make(struct class_table *table, const struct step *step,
                     const struct loader *loader);
