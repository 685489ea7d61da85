#include "nn/kernels/bytes.h"

#include <math.h>

#if defined(__x86_64__)
#include "nn/kernels/x86.h"

const struct byte_kernels *byte_kernels_for(const struct kernels *floats)
{
    if (floats == &kernels_avx512)
        return x86_features() & X86_AVX512_VNNI ? &bytes_avx512_vnni : NULL;
    if (floats == &kernels_avx2)
        return x86_features() & X86_AVX_VNNI ? &bytes_avx_vnni : &bytes_avx2;
    return NULL;
}
#elif defined(HAVE_NEON_DOT)
#include "sys/cpus.h"

const struct byte_kernels *byte_kernels_for(const struct kernels *floats)
{
    return floats == &kernels_neon && cpus_have_neon_dot() ? &bytes_neon : NULL;
}
#else
const struct byte_kernels *byte_kernels_for(const struct kernels *floats)
{
    (void)floats;
    return NULL;
}
#endif

struct byte_scale byte_scale_of(const struct byte_kernels *kernels, float low, float high)
{
    float unit = fmaxf((high - low) / (float)kernels->top, 1e-30F);
    return (struct byte_scale){unit, -low / unit};
}

struct byte_product byte_product_of_rows(const struct byte_kernels *kernels,
                                         const struct kernels *floats, float *out, float *x,
                                         size_t rows, const struct byte_matrix *b,
                                         const float *bias, uint8_t *scratch)
{
    const struct float_range range = floats->range(x, rows * b->depth);
    const struct byte_scale scale = byte_scale_of(kernels, range.low, range.high);
    kernels->quantize(scratch, (struct pixels){x, b->depth}, rows, b->depth,
                      (struct rounding_rule){1 / scale.unit, scale.zero});
    return (struct byte_product){
        .height = rows,
        .width = 1,
        .a = scratch,
        .scale = scale,
        .y_step = b->depth,
        .tap_count = 1,
        .tap_depth = b->depth,
        .b = b,
        .bias = bias,
        .low = -INFINITY,
        .out = out,
        .out_y_stride = b->columns,
    };
}

struct byte_matrix byte_matrix_layout(size_t depth, size_t columns,
                                      const struct byte_kernels *kernels)
{
    return (struct byte_matrix){round_up(depth, BYTE_GROUP), columns, kernels->panel,
                                .span = kernels->span};
}

int byte_matrix_alloc(struct byte_matrix *m, struct pool *pool)
{
    m->data = pool_alloc(pool, m->depth, round_up(m->columns, m->panel));
    m->units = pool_alloc(pool, m->columns, sizeof *m->units);
    m->sums = pool_alloc(pool, m->columns, sizeof *m->sums);
    return m->data && m->units && m->sums ? 0 : -1;
}

struct byte_matrix byte_matrix_part(const struct byte_matrix *m, size_t first, size_t end)
{
    struct byte_matrix part = *m;
    part.columns = end - first;
    part.data += first * m->depth;
    part.units += first;
    part.sums += first;
    return part;
}

/* The most that weights of one sign, which share a sum of 16 bits, add up to. */
static float heaviest_span(const struct byte_matrix *m, const float *weights)
{
    float heaviest = 0;
    for (size_t first = 0; m->span && first < m->depth; first += m->span * BYTE_GROUP) {
        float above[BYTE_GROUP] = {0}, below[BYTE_GROUP] = {0};
        for (size_t k = first; k < MIN(first + m->span * BYTE_GROUP, m->depth); k += BYTE_GROUP) {
            for (size_t i = 0; i < BYTE_GROUP; i++) {
                above[i] += MAX(weights[k + i], 0);
                below[i] += MAX(-weights[k + i], 0);
            }
        }
        for (size_t i = 0; i < BYTE_GROUP; i += 2)
            heaviest = MAX(MAX(above[i] + above[i + 1], below[i] + below[i + 1]), heaviest);
    }
    return heaviest;
}

void byte_matrix_set_column(const struct byte_matrix *m, size_t column, const float *weights)
{
    float largest = 0, check = 0;
    for (size_t k = 0; k < m->depth; k++) {
        largest = MAX(fabsf(weights[k]), largest);
        check += weights[k] * 0; /* NaN if a weight is damaged, and then so is every result */
    }
    /* Rounding adds up to a half to each of a span's weights. */
    const int span_limit = INT16_MAX / INT8_MAX - (int)m->span;
    largest = MAX(heaviest_span(m, weights) * INT8_MAX / (float)span_limit, largest);
    bool usable = check == 0 && isnormal(largest / INT8_MAX);
    float factor = usable ? INT8_MAX / largest : 0;
    int8_t *to = m->data + column / m->panel * m->panel * m->depth + column % m->panel * BYTE_GROUP;
    int32_t sum = 0;
    for (size_t k = 0; usable && k < m->depth; k += BYTE_GROUP, to += m->panel * BYTE_GROUP) {
        for (size_t i = 0; i < BYTE_GROUP; i++) {
            int rounded = (int)(weights[k + i] * factor + 128.5F) - 128;
            to[i] = (int8_t)rounded;
            sum += rounded;
        }
    }
    m->units[column] = largest / INT8_MAX + check;
    m->sums[column] = (float)sum;
}
