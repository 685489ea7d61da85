/* Each kernel of each build against plain C. Results lie between other numbers, which must not
 * change. */
#include <math.h>
#include <stdlib.h>

#include "nn/kernels/winograd_weights.h"
#include "unit/exec/support.h"

#define AWKWARD PICK(1, 2, 3, 5, 7, 8, 9, 15, 16, 17, 31, 33, 47, 65)

static struct pool pool;

/* Room for `count` floats and more, with a copy in which to write the expected result. */
struct results {
    float *got, *want;
    size_t count;
};

static struct results new_results(size_t count)
{
    count += 32;
    float *got = random_floats(&pool, count);
    return (struct results){got, pool_copy(&pool, got, count * sizeof *got), count};
}

static void for_each_build(void (*check)(const struct kernels *k), int rounds)
{
    for (size_t i = 0; kernels_at(i); i++) {
        const struct kernels *k = kernels_at(i);
        for (int round = 0; round < rounds; round++) {
            check(k);
            pool_free(&pool);
        }
    }
}

static float random_low(void)
{
    return random_below(2) ? 0 : -INFINITY;
}

static struct affine random_affine(size_t channels)
{
    if (random_below(2))
        return (struct affine){.low = random_low()};
    return (struct affine){random_floats(&pool, channels), random_floats(&pool, channels),
                           random_low()};
}

static struct matrix pack(const struct kernels *k, const float *b, size_t depth, size_t columns)
{
    struct matrix m = matrix_layout(depth, columns, k->panel);
    m.data = random_floats(&pool, matrix_floats(&m));
    matrix_fill(&m, b, columns, 1, 1);
    return m;
}

static const uint32_t *random_offsets(size_t count, size_t limit)
{
    uint32_t *offsets = pool_alloc(&pool, count, sizeof *offsets);
    if (!offsets)
        abort();
    for (size_t i = 0; i < count; i++)
        offsets[i] = (uint32_t)random_below(limit);
    return offsets;
}

/* With no zeros, with mostly zeros, or changing from one to the other. */
static const float *floats_with_zeros(size_t count)
{
    float *values = random_floats(&pool, count);
    for (size_t i = 0, end = PICK(0, count, count, count * 2 / 3); i < end; i++)
        values[i] *= (float)(random_below(8) == 0);
    return values;
}

static void check_gemm(const struct kernels *k)
{
    bool windowed = random_below(2);
    size_t rows = PICK(1, 1, 2, 5, 6, 7, 11, 13, 17, 50),
           columns = random_below(2) ? AWKWARD : PICK(64, 96, 113, 131, 240);
    size_t taps = windowed ? PICK(1, 3, 9) : 1, tap_depth = random_below(5) ? AWKWARD : 200;
    size_t depth = taps * tap_depth, a_stride = depth + PICK(0, 3), c_stride = columns + PICK(0, 5);
    struct windows windows = {random_offsets(rows, 100), random_offsets(taps, 100), taps,
                              tap_depth};
    const float *a = floats_with_zeros(rows * a_stride + columns + 400);
    const float *b = random_floats(&pool, depth * columns);
    const float *bias = random_below(2) ? random_floats(&pool, columns) : NULL;
    struct matrix packed = pack(k, b, depth, columns);
    struct results c = new_results(rows * c_stride);
    struct gemm g = {rows,         a,     a_stride, windowed ? &windows : NULL, &packed, bias,
                     random_low(), c.got, c_stride};
    for (size_t r = 0; r < rows; r++) {
        for (size_t n = 0; n < columns; n++) {
            double sum = bias ? bias[n] : 0;
            for (size_t i = 0; i < depth; i++) {
                size_t at = windowed ? windows.rows[r] + windows.taps[i / tap_depth] : r * a_stride;
                sum += (double)a[at + i % tap_depth] * b[i * columns + n];
            }
            c.want[r * c_stride + n] = fmaxf((float)sum, g.low);
        }
    }
    k->gemm(&g);
    assert_near(k, c.got, c.want, c.count, 1e-4F);
}

static void check_depthwise(const struct kernels *k)
{
    size_t channels = AWKWARD, size = PICK(1, 2, 3, 3, 5, 7), width = PICK(1, 3),
           in_height = PICK(1, 4, 15);
    size_t y_stride = channels + PICK(0, 2), x_stride = in_height * y_stride,
           first = random_below(width);
    const float *taps = random_floats(&pool, size * width * channels);
    struct matrix packed = pack(k, taps, size * width, channels);
    struct depthwise d = {
        .height = PICK(1, 2, 3, 5, 6, 13),
        .in = random_floats(&pool, width * x_stride),
        .in_height = in_height,
        .in_y_stride = y_stride,
        .in_x_stride = x_stride,
        .top = -(ptrdiff_t)PICK(0, 1, 3),
        .size = size,
        .stride = PICK(1, 1, 2, 2, 3),
        .dilation = PICK(1, 1, 1, 2),
        .first_tap = first,
        .tap_count = random_below(width - first + 1),
        .weights = &packed,
        .bias = random_floats(&pool, channels),
        .low = random_low(),
    };
    struct results out = new_results(d.height * (channels + 1));
    d.out = (struct pixels){out.got, channels + 1};
    for (size_t i = 0; i < d.height * channels; i++) {
        size_t y = i / channels, c = i % channels;
        float sum = d.bias[c];
        for (size_t tap = 0; tap < d.tap_count * size; tap++) {
            size_t row = d.top + y * d.stride + tap % size * d.dilation;
            if (row < in_height)
                sum += d.in[tap / size * x_stride + row * y_stride + c] *
                       taps[(first * size + tap) * channels + c];
        }
        out.want[y * d.out.stride + c] = fmaxf(sum, d.low);
    }
    k->depthwise(&d);
    assert_near(k, out.got, out.want, out.count, 1e-5F);
}

static float convolve_at(const struct winograd *w, const float *filter, size_t y, size_t x)
{
    double sum = 0;
    for (size_t tap = 0; tap < 9; tap++) {
        size_t row = w->top + y + tap / 3, column = w->left + x + tap % 3;
        for (size_t c = 0;
             row < w->in_height && column < w->in_width && c < w->weights->depth / WINOGRAD_POINTS;
             c++) {
            float v = w->in[row * w->in_y_stride + column * w->in_x_stride + c];
            v = w->before.scale ? v * w->before.scale[c] + w->before.shift[c] : v;
            sum += (double)filter[c * 9 + tap] * fmaxf(v, w->before.low);
        }
    }
    return (float)sum;
}

static void check_winograd(const struct kernels *k)
{
    if (!k->winograd)
        return;
    size_t inputs = PICK(1, 8, 9, 17, 32), outputs = AWKWARD, pool_y = PICK(1, 1, 2),
           pool_x = PICK(1, 1, 2);
    size_t height = PICK(1, 2, 3, 4, 5), width = PICK(1, 3, 4, 7, 9);
    size_t tiles_y = divide_up(height * pool_y, 4), tiles_x = divide_up(width * pool_x, 4);
    size_t in_height = height * pool_y + PICK(0, 2), in_width = width * pool_x + PICK(0, 2),
           pitch = inputs + PICK(0, 1);
    const float *filters = random_floats(&pool, outputs * inputs * 9);
    const float *scales = random_floats(&pool, outputs);
    struct matrix weights = winograd_layout(k, inputs, outputs);
    weights.data = random_floats(&pool, matrix_floats(&weights));
    winograd_pack(&weights, filters, scales);
    size_t stride = outputs + PICK(0, 3);
    struct results out = new_results(height * width * stride);
    struct winograd w = {
        .height = height * pool_y,
        .width = width * pool_x,
        .in = random_floats(&pool, in_height * in_width * pitch),
        .in_height = in_height,
        .in_width = in_width,
        .in_y_stride = pitch,
        .in_x_stride = in_height * pitch,
        .top = -(ptrdiff_t)PICK(0, 1, 3),
        .left = 1 - (ptrdiff_t)PICK(0, 1, 2, 4),
        .before = random_affine(inputs),
        .weights = &weights,
        .bias = random_floats(&pool, outputs),
        .low = random_low(),
        .pool_height = pool_y,
        .pool_width = pool_x,
        .out = out.got,
        .out_y_stride = stride,
        .out_x_stride = height * stride,
        .scratch = random_floats(&pool, winograd_scratch(k, inputs, tiles_y * tiles_x)),
    };
    for (size_t pixel = 0; pixel < height * width; pixel++) {
        for (size_t n = 0; n < outputs; n++) {
            float best = w.low;
            for (size_t part = 0; part < pool_y * pool_x; part++) {
                float sum = convolve_at(&w, filters + n * inputs * 9,
                                        pixel % height * pool_y + part % pool_y,
                                        pixel / height * pool_x + part / pool_y);
                best = fmaxf(best, sum * scales[n] + w.bias[n]);
            }
            out.want[pixel * stride + n] = best;
        }
    }
    k->winograd(&w);
    assert_near(k, out.got, out.want, out.count, 2e-4F);
}

static void check_pool(const struct kernels *k)
{
    struct pooling p = {PICK(1, 4),
                        AWKWARD,
                        PICK(1, 2, 2, 3),
                        PICK(1, 2, 2, 3),
                        .in = random_floats(&pool, 2000),
                        .y_stride = 70,
                        .x_stride = 301,
                        .window_stride = 99,
                        .average = random_below(2),
                        .scale = 0.3F};
    struct results out = new_results(p.count * (p.channels + 1));
    p.out = (struct pixels){out.got, p.channels + 1};
    for (size_t i = 0; i < p.count; i++) {
        for (size_t c = 0; c < p.channels; c++) {
            float sum = 0, best = -INFINITY;
            for (size_t tap = 0; tap < p.height * p.width; tap++) {
                float v = p.in[i * p.window_stride + tap % p.height * p.y_stride +
                               tap / p.height * p.x_stride + c];
                sum += v;
                best = fmaxf(best, v);
            }
            out.want[i * p.out.stride + c] = p.average ? sum * p.scale : best;
        }
    }
    k->pool(&p);
    assert_near(k, out.got, out.want, out.count, 1e-6F);
}

static void check_affine(const struct kernels *k)
{
    size_t count = PICK(1, 5, 70), channels = AWKWARD, stride = channels + PICK(0, 0, 1);
    struct affine a = random_affine(channels);
    struct pixels x = {random_floats(&pool, count * (channels + 2)), channels + PICK(0, 0, 2)};
    struct results y = new_results(count * stride);
    for (size_t i = 0; i < count; i++) {
        for (size_t c = 0; c < channels; c++) {
            float v = x.data[i * x.stride + c];
            y.want[i * stride + c] = fmaxf(a.scale ? v * a.scale[c] + a.shift[c] : v, a.low);
        }
    }
    k->affine((struct pixels){y.got, stride}, x, count, channels, &a);
    assert_near(k, y.got, y.want, y.count, 1e-6F);
}

static float *wide_floats(size_t n)
{
    float *x = random_floats(&pool, n), range = (float)PICK(1, 8, 100, 100000);
    for (size_t i = 0; i < n; i++)
        x[i] *= range;
    return x;
}

static double bend(const struct activation *a, double v)
{
    const double curves[] = {
        [CURVE_CLAMP] = fmin(fmax(v, a->alpha), a->beta),
        [CURVE_LEAKY] = v < 0 ? a->alpha * v : v,
        [CURVE_SIGMOID] = 1 / (1 + exp(-v)),
        [CURVE_TANH] = tanh(v),
        [CURVE_CUBIC_TANH] = tanh(v + a->alpha * v * v * v),
        [CURVE_ERF] = erf(v),
    };
    return curves[a->curve] * a->out_scale + a->out_shift;
}

static void check_activate(const struct kernels *k)
{
    size_t count = PICK(1, 3), channels = AWKWARD, stride = channels + PICK(0, 1);
    const float *r = random_floats(&pool, 6);
    struct activation a = {(enum curve)random_below(CURVE_ERF + 1),
                           fabsf(r[0]),
                           1.5F,
                           5 * r[1],
                           r[2],
                           r[3],
                           r[4],
                           random_below(2),
                           r[5]};
    struct pixels x = {random_floats(&pool, count * stride), stride};
    struct pixels addend = {random_below(2) ? random_floats(&pool, count * channels) : NULL,
                            channels};
    struct results y = new_results(count * stride);
    for (size_t i = 0; i < count * channels; i++) {
        size_t at = i / channels * stride + i % channels;
        double v = x.data[at] + (addend.data ? addend.data[i] : 0);
        double bent = bend(&a, v * a.in_scale + a.in_shift);
        y.want[at] = (float)(a.curve == CURVE_NONE ? v : a.gated ? v * bent + a.shift : bent);
    }
    k->activate((struct pixels){y.got, stride}, x, addend, count, channels, &a);
    assert_near(k, y.got, y.want, y.count, 4e-6F);
}

static void check_far_gelu(const struct kernels *k)
{
    const struct activation gelu = {CURVE_ERF, 0, 0, 0.70710678F, 0, 0.5F, 0.5F, true, 0};
    float x[] = {-1e9F, -6, 6, 1e9F};
    struct pixels row = {x, 1};
    k->activate(row, row, (struct pixels){0}, COUNT_OF(x), 1, &gelu);
    assert_near(k, x, (float[]){0, 0, 6, 1e9F}, COUNT_OF(x), 0);
}

static void check_arithmetic(const struct kernels *k)
{
    size_t n = AWKWARD, a_step = PICK(0, 1), b_step = PICK(0, 1), how = random_below(4);
    float *a = random_floats(&pool, n), *b = random_floats(&pool, n);
    struct results y = new_results(n);
    for (size_t i = 0; i < n; i++) {
        b[i] += 2;
        float left = a[i * a_step], right = b[i * b_step];
        y.want[i] = (float[]){left + right, left - right, left * right, left / right}[how];
    }
    k->arithmetic((enum arithmetic)how, y.got, a, a_step, b, b_step, n);
    assert_near(k, y.got, y.want, y.count, 0);
}

static void check_gates(const struct kernels *k)
{
    size_t n = AWKWARD;
    const float *x = wide_floats(n), *a = random_floats(&pool, n), *b = random_floats(&pool, n);
    const float *c = random_floats(&pool, n);
    struct results y = new_results(5 * (n + 1));
    for (size_t i = 0; i < n; i++) {
        y.want[i] = 1 / (1 + expf(-x[i]));
        y.want[i + (n + 1)] = tanhf(x[i]);
        y.want[i + (n + 1) * 2] = a[i] * b[i] + c[i];
        y.want[i + (n + 1) * 3] = a[i] * b[i];
        y.want[i + (n + 1) * 4] = a[i] + c[i] * (b[i] - a[i]);
    }
    k->blend(y.got + (n + 1) * 4, a, b, c, n);
    k->multiply_add(y.got + (n + 1) * 3, a, b, NULL, n);
    k->multiply_add(y.got + (n + 1) * 2, a, b, c, n);
    k->tanh(y.got + (n + 1), x, n);
    k->sigmoid(y.got, x, n);
    assert_near(k, y.got, y.want, y.count, 5e-7F);
}

static void check_softmax_and_largest(const struct kernels *k)
{
    size_t n = random_below(3) ? AWKWARD : 1031, best = 0;
    float *x = wide_floats(n);
    if (n > 2) {
        x[1 + random_below(n - 1)] = -INFINITY;
        x[random_below(n)] = x[0];
    }
    for (size_t i = 0; i < n; i++)
        best = x[i] > x[best] ? i : best;
    assert_true(k->largest(x, n) == x[best]);

    struct results y = new_results(n);
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += exp((double)x[i] - x[best]);
    for (size_t i = 0; i < n; i++)
        y.want[i] = (float)(exp((double)x[i] - x[best]) / sum);
    k->softmax(y.got, x, n);
    assert_near(k, y.got, y.want, y.count, 1e-6F);
}

static void check_shortlist(const struct kernels *k)
{
    size_t n = AWKWARD, listed = 0;
    const float *x = random_floats(&pool, n);
    uint32_t *found = pool_alloc(&pool, n, sizeof *found);
    float least = 0, best = -INFINITY;
    for (size_t i = 0; i < n; i++) {
        best = fmaxf(best, x[i]);
        least = fminf(least, x[i]);
    }
    const struct float_range range = k->range(x, n);
    assert_true(range.low == least && range.high == fmaxf(best, 0));
    const size_t count = k->shortlist(found, x, n, best - 0.5F);
    for (size_t i = 0; i < n; i++)
        if (x[i] >= best - 0.5F)
            assert_int_equal(found[listed++], i);
    assert_int_equal(count, listed);
}

#define KERNEL_TEST(name, rounds)             \
    static void test_##name(void **state)     \
    {                                         \
        (void)state;                          \
        for_each_build(check_##name, rounds); \
    }
KERNEL_TEST(gemm, 150)
KERNEL_TEST(depthwise, 400)
KERNEL_TEST(activate, 200)
KERNEL_TEST(shortlist, 60)
KERNEL_TEST(far_gelu, 1)
KERNEL_TEST(arithmetic, 60)
KERNEL_TEST(winograd, 50)
KERNEL_TEST(pool, 100)
KERNEL_TEST(affine, 100)
KERNEL_TEST(gates, 100)
KERNEL_TEST(softmax_and_largest, 100)

int main(void)
{
    for (size_t i = 0; kernels_at(i); i++)
        print_message("kernels: %s\n", kernels_at(i)->name);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_gemm),
        cmocka_unit_test(test_depthwise),
        cmocka_unit_test(test_winograd),
        cmocka_unit_test(test_pool),
        cmocka_unit_test(test_affine),
        cmocka_unit_test(test_activate),
        cmocka_unit_test(test_far_gelu),
        cmocka_unit_test(test_arithmetic),
        cmocka_unit_test(test_shortlist),
        cmocka_unit_test(test_gates),
        cmocka_unit_test(test_softmax_and_largest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
