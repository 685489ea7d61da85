#include "nn/ops/class_table.h"

#include <math.h>
#include <stdlib.h>

#include "nn/ops/arguments.h"
#include "nn/ops/product.h"

enum { WEIGHTS = 1 }; /* the step's input */

/* For each proxy in order: its first class, the one after its last, and then its weights and bias
 * in whole millionths. */
#define PROXIES_KEY "cnocrd.proxies"
#define MILLION 1e6F

/* What all classes have in common changes no probability. Without it, the rare classes, which are
 * much alike, round finely, and do not all err the same way. */
struct class_rows {
    const struct kernels *kernels;
    const struct product *product;
    const float *given, *scales;
    float *mean;
    struct pool pool; /* for what is needed only meanwhile */
};

static void read_row(const struct class_rows *rows, size_t n, float *row)
{
    const struct product *p = rows->product;
    const size_t depth = p->weights.depth;
    const float scale = p->alpha * (rows->scales ? rows->scales[n] : 1);
    for (size_t k = 0; !p->transpose_b && k < depth; k++)
        row[k] = rows->given[k * p->weights.columns + n];
    rows->kernels->arithmetic(ARITHMETIC_MUL, row, p->transpose_b ? rows->given + n * depth : row,
                              1, &scale, 0, depth);
    if (rows->mean)
        rows->kernels->arithmetic(ARITHMETIC_SUB, row, row, 1, rows->mean, 1, depth);
}

static float *mean_of(struct class_rows *rows, float *row)
{
    const size_t depth = rows->product->weights.depth, count = rows->product->weights.columns;
    float *mean = pool_alloc(&rows->pool, depth, sizeof *mean);
    for (size_t n = 0; mean && n < count; n++) {
        read_row(rows, n, row);
        rows->kernels->arithmetic(ARITHMETIC_ADD, mean, mean, 1, row, 1, depth);
    }
    for (size_t k = 0; mean && k < depth; k++)
        mean[k] /= (float)count;
    return mean;
}

static void set_row(struct class_table *table, const struct kernels *k, size_t class,
                    const float *row)
{
    const struct float_range range = k->range(row, table->depth);
    const float square = k->dot(row, row, table->depth); /* NaN if a weight is damaged */
    const float unit = fmaxf(range.high, -range.low) / INT16_MAX + square * 0;
    const float factor = isnormal(unit) ? 1 / unit : 0;
    int16_t *exact = table->exact + class * table->depth;
    for (size_t i = 0; factor > 0 && i < table->depth; i += BYTE_GROUP)
        for (size_t j = 0; j < BYTE_GROUP; j++)
            exact[i + j] = (int16_t)((int)(row[i + j] * factor + 32768.5F) - 32768);
    table->exact_units[class] = unit;
    byte_matrix_set_column(&table->rough, class, row);
    table->largest_norm = fmaxf(table->largest_norm, sqrtf(square));
    table->largest_unit = fmaxf(table->largest_unit, table->rough.units[class]);
}

/* Whether `text` went on with a proxy for some whole panels from class `least` on. */
static bool parse_proxy(const char **text, const struct class_table *table, size_t least,
                        struct class_section *section, float *proxy)
{
    long long ends[2] = {0};
    for (size_t i = 0; i < table->depth + 3; i++) {
        char *rest;
        const long long number = strtoll(*text, &rest, 10);
        if (rest == *text)
            return false;
        *text = rest;
        if (i < 2)
            ends[i] = MIN(MAX(number, 0), (long long)table->count);
        else
            proxy[i - 2] = (float)number / MILLION;
    }
    const size_t panel = table->rough.panel;
    *section =
        (struct class_section){round_up(ends[0], panel), (size_t)ends[1] / panel * panel, proxy};
    return section->first >= least && section->first < section->end;
}

/* A proxy only saves time, so from the first that does not fit the layer on, all are computed. */
static int make_sections(struct class_table *table, const float *mean, const struct loader *loader)
{
    const char *text = loader->eight_bit ? graph_metadata(loader->graph, PROXIES_KEY) : NULL;
    size_t first = 0;
    for (int i = 0; text && i < MOST_PROXIES; i++) {
        struct class_section section;
        float *proxy = pool_alloc(loader->pool, table->depth + 1, sizeof *proxy);
        if (!proxy)
            return -1;
        if (!parse_proxy(&text, table, MAX(first, 1), &section, proxy))
            break;
        loader->kernels->arithmetic(ARITHMETIC_SUB, proxy, proxy, 1, mean, 1, table->depth);
        table->sections[table->section_count++] =
            (struct class_section){first, section.first, NULL};
        table->sections[table->section_count++] = section;
        first = section.end;
    }
    table->sections[table->section_count++] = (struct class_section){first, table->count, NULL};
    return 0;
}

static int fill(struct class_table *table, struct class_rows *rows, const struct loader *loader)
{
    const size_t count = table->count;
    float *row = pool_alloc(&rows->pool, table->depth, sizeof *row);
    table->exact_units = pool_alloc(loader->pool, count, sizeof *table->exact_units);
    table->exact =
        pool_alloc(loader->pool, count * table->depth + BYTE_SLACK, sizeof *table->exact);
    if (!row || !table->exact_units || !table->exact ||
        byte_matrix_alloc(&table->rough, loader->pool) < 0 || !(rows->mean = mean_of(rows, row)))
        return -1;
    for (size_t class = 0; class < count; class ++) {
        read_row(rows, class, row);
        set_row(table, rows->kernels, class, row);
    }
    return make_sections(table, rows->mean, loader);
}

int class_table_make(struct class_table *table, const struct step *step,
                     const struct loader *loader)
{
    const struct product *p = step->state;
    struct class_rows rows = {loader->kernels, p, step_constant(step, loader, WEIGHTS)->data,
                              .scales = step->fusion.after.scale};
    *table = (struct class_table){
        p->weights.columns, p->weights.depth,
        byte_matrix_layout(p->weights.depth, p->weights.columns, loader->bytes), .bias = p->bias};
    const int status = fill(table, &rows, loader);
    pool_free(&rows.pool);
    return status;
}
