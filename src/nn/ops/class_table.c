#include "nn/ops/class_table.h"

#include <math.h>
#include <stdlib.h>

#include "nn/ops/arguments.h"
#include "nn/ops/product.h"

enum { WEIGHTS = 1 };         /* the step's input */
enum { SAMPLED_ROWS = 1024 }; /* the bound holds for any S, so a sample's serves */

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

static bool make_matrix(struct matrix *m, const float *rows, size_t depth, size_t columns,
                        const struct kernels *kernels, struct pool *pool)
{
    *m = matrix_layout(depth, columns, kernels->panel);
    m->data = pool_alloc(pool, matrix_floats(m), sizeof *m->data);
    if (m->data)
        matrix_fill(m, rows, columns, 1, 1);
    return m->data;
}

static void multiply(const struct kernels *k, const float *a, size_t count, const struct matrix *b,
                     float *out)
{
    k->gemm(&(struct gemm){count, a, b->depth, .b = b, .low = -INFINITY, .c = out,
                           .c_stride = b->columns});
}

/* x' m x */
static void quadratic_forms(const struct kernels *k, const struct matrix *m, const float *x,
                            size_t count, float *scratch, float *out)
{
    multiply(k, x, count, m, scratch);
    for (size_t i = 0; i < count; i++)
        out[i] = fabsf(k->dot(x + i * m->depth, scratch + i * m->depth, m->depth));
}

void class_table_spreads(const struct class_table *table, const struct kernels *kernels,
                         const float *x, size_t count, float *scratch, float *spreads)
{
    quadratic_forms(kernels, &table->covariance, x, count, scratch, spreads);
    for (size_t i = 0; i < count; i++)
        spreads[i] = sqrtf(spreads[i]);
}

/* Each row counts as if of length 1, since it is the many small ones that must fit. A little is
 * added to its diagonal, so that it has an inverse which floats can find. */
static float *covariance_of(struct class_rows *rows)
{
    const size_t depth = rows->product->weights.depth, count = rows->product->weights.columns;
    float *sample = pool_alloc(&rows->pool, SAMPLED_ROWS, depth * sizeof *sample);
    float *turned = pool_alloc(&rows->pool, SAMPLED_ROWS, depth * sizeof *turned);
    float *sums = pool_alloc(&rows->pool, depth, depth * sizeof *sums), trace = 0;
    if (!sample || !turned || !sums)
        return NULL;
    for (size_t i = 0; i < SAMPLED_ROWS; i++) {
        float *row = sample + i * depth;
        read_row(rows, (2 * i + 1) * count / (2 * SAMPLED_ROWS), row);
        const float square = fmaxf(rows->kernels->dot(row, row, depth), 1e-20F);
        for (size_t k = 0; k < depth; k++)
            turned[k * SAMPLED_ROWS + i] = row[k] / square;
    }
    struct matrix packed;
    if (!make_matrix(&packed, sample, SAMPLED_ROWS, depth, rows->kernels, &rows->pool))
        return NULL;
    multiply(rows->kernels, turned, depth, &packed, sums);
    for (size_t k = 0; k < depth; k++)
        trace += sums[k * depth + k];
    for (size_t k = 0; k < depth; k++)
        sums[k * depth + k] += 0.01F * trace / (float)depth;
    return sums;
}

/* In place, by Gauss and Jordan. A positive definite matrix needs no pivoting. */
static void invert(const struct kernels *k, float *m, size_t side, float *scaled)
{
    for (size_t at = 0; at < side; at++) {
        float *pivot_row = m + at * side;
        const float pivot = pivot_row[at];
        pivot_row[at] = 1;
        k->arithmetic(ARITHMETIC_DIV, pivot_row, pivot_row, 1, &pivot, 0, side);
        for (float *row = m; row < m + side * side; row += side) {
            if (row == pivot_row)
                continue;
            k->arithmetic(ARITHMETIC_MUL, scaled, pivot_row, 1, &row[at], 0, side);
            row[at] = 0;
            k->arithmetic(ARITHMETIC_SUB, row, row, 1, scaled, 1, side);
        }
    }
}

struct sized_class {
    float size;
    uint32_t class;
};

static int larger_first(const void *left, const void *right)
{
    const struct sized_class *a = left, *b = right;
    if (a->size != b->size)
        return a->size > b->size ? -1 : 1;
    return a->class < b->class ? -1 : a->class > b->class;
}

static void sort_by_size(struct class_table *table, const struct class_rows *rows,
                         const struct matrix *inverse, struct sized_class *order, float *scratch)
{
    for (size_t first = 0; first < table->count; first += CLASS_CHUNK) {
        const size_t count = MIN(CLASS_CHUNK, table->count - first);
        float squares[CLASS_CHUNK];
        for (size_t i = 0; i < count; i++)
            read_row(rows, first + i, scratch + i * table->depth);
        quadratic_forms(rows->kernels, inverse, scratch, count, scratch + count * table->depth,
                        squares);
        for (size_t i = 0; i < count; i++)
            order[first + i] = (struct sized_class){
                isnan(squares[i]) ? INFINITY : sqrtf(squares[i]), (uint32_t)(first + i)};
    }
    qsort(order, table->count, sizeof *order, larger_first);
    float bias = -INFINITY;
    for (size_t place = table->count; place-- > 0;) {
        table->classes[place] = order[place].class;
        bias = fmaxf(bias, rows->product->bias[order[place].class]);
        table->bounds[place / CLASS_CHUNK] = (struct chunk_bound){order[place].size, bias};
    }
}

static int sort_rows(struct class_table *table, struct class_rows *rows, struct pool *kept)
{
    const size_t depth = table->depth;
    float *square = covariance_of(rows);
    float *scratch = pool_alloc(&rows->pool, 2 * CLASS_CHUNK, depth * sizeof *scratch);
    struct sized_class *order = pool_alloc(&rows->pool, table->count, sizeof *order);
    table->bounds = pool_alloc(kept, divide_up(table->count, CLASS_CHUNK), sizeof *table->bounds);
    if (!square || !scratch || !order || !table->bounds ||
        !make_matrix(&table->covariance, square, depth, depth, rows->kernels, kept))
        return -1;
    invert(rows->kernels, square, depth, scratch);
    struct matrix inverse;
    if (!make_matrix(&inverse, square, depth, depth, rows->kernels, &rows->pool))
        return -1;
    sort_by_size(table, rows, &inverse, order, scratch);
    return 0;
}

static void set_row(struct class_table *table, const struct kernels *k, size_t place,
                    const float *row)
{
    const struct float_range range = k->range(row, table->depth);
    const float square = k->dot(row, row, table->depth); /* NaN if a weight is damaged */
    const float unit = fmaxf(range.high, -range.low) / INT16_MAX + square * 0;
    const float factor = isnormal(unit) ? 1 / unit : 0;
    int16_t *exact = table->exact + place * table->depth;
    for (size_t i = 0; factor > 0 && i < table->depth; i += BYTE_GROUP)
        for (size_t j = 0; j < BYTE_GROUP; j++)
            exact[i + j] = (int16_t)((int)(row[i + j] * factor + 32768.5F) - 32768);
    table->exact_units[place] = unit;
    byte_matrix_set_column(&table->rough, place, row);
    table->largest_norm = fmaxf(table->largest_norm, sqrtf(square));
    table->largest_unit = fmaxf(table->largest_unit, table->rough.units[place]);
}

static int fill(struct class_table *table, struct class_rows *rows, const struct loader *loader,
                bool sorted)
{
    const size_t count = table->count;
    float *row = pool_alloc(&rows->pool, table->depth, sizeof *row);
    table->classes = pool_alloc(loader->pool, count, sizeof *table->classes);
    table->places = pool_alloc(loader->pool, count, sizeof *table->places);
    table->bias = pool_alloc(loader->pool, count, sizeof *table->bias);
    table->exact_units = pool_alloc(loader->pool, count, sizeof *table->exact_units);
    table->exact =
        pool_alloc(loader->pool, count * table->depth + BYTE_SLACK, sizeof *table->exact);
    if (!row || !table->classes || !table->places || !table->bias || !table->exact_units ||
        !table->exact || byte_matrix_alloc(&table->rough, loader->pool) < 0 ||
        !(rows->mean = mean_of(rows, row)) || (sorted && sort_rows(table, rows, loader->pool) < 0))
        return -1;
    for (uint32_t place = 0; place < count; place++) {
        const uint32_t class = table->classes[place] = sorted ? table->classes[place] : place;
        table->places[class] = place;
        table->bias[place] = rows->product->bias[class];
        read_row(rows, class, row);
        set_row(table, rows->kernels, place, row);
    }
    return 0;
}

int class_table_make(struct class_table *table, const struct step *step,
                     const struct loader *loader, bool sorted)
{
    const struct product *p = step->state;
    struct class_rows rows = {loader->kernels, p, step_constant(step, loader, WEIGHTS)->data,
                              .scales = step->fusion.after.scale};
    *table = (struct class_table){
        p->weights.columns, p->weights.depth,
        .rough = byte_matrix_layout(p->weights.depth, p->weights.columns, loader->bytes)};
    const int status = fill(table, &rows, loader, sorted);
    pool_free(&rows.pool);
    return status;
}
