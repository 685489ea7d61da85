/* Each build of the 8-bit kernels against plain C. */
#include <math.h>

#include "nn/kernels/bytes.h"
#include "unit/exec/support.h"

static struct pool pool;

static void for_each_build(void (*check)(const struct byte_kernels *k), int rounds)
{
    for (size_t i = 0; byte_kernels_at(i); i++) {
        for (int round = 0; round < rounds; round++) {
            check(byte_kernels_at(i));
            pool_free(&pool);
        }
    }
}

static void check_quantize(const struct byte_kernels *k)
{
    size_t count = PICK(1, 5), channels = PICK(1, 3, 16, 33), stride = channels + PICK(0, 2);
    float *x = random_floats(&pool, count * stride);
    uint8_t *got = pool_alloc(&pool, count * channels + BYTE_SLACK, 1);
    k->quantize(got, (struct pixels){x, stride}, count, channels, (struct rounding_rule){200, 90});
    for (size_t i = 0; i < count * channels; i++) {
        float want =
            fminf(fmaxf(x[i / channels * stride + i % channels] * 200 + 90, 0), (float)k->top);
        assert_true(fabsf((float)got[i] - want) <= 0.501F);
    }
}

/* Flat, or in upright or level stripes, with a few specks; or all noise. */
static const uint8_t *new_image(size_t height, size_t width, size_t channels, int top)
{
    uint8_t *image = pool_alloc(&pool, height * width * channels + 2 * BYTE_SLACK, 1);
    assert_non_null(image);
    size_t across = PICK(0, 0, 7), down = PICK(0, 0, 11), rarity = PICK(1, 300, 3000);
    for (size_t i = 0; i < height * width * channels; i++) {
        size_t plain =
            i % channels * 37 + i / channels % height * down + i / channels / height * across;
        image[i] = (uint8_t)((random_below(rarity) ? plain : random_below(256)) % (top + 1));
    }
    return image;
}

/* `p.out` holds the results as floats. */
static void check_rounded_results(const struct byte_kernels *k, struct byte_product p)
{
    float *results = p.out;
    uint8_t want[128 + BYTE_SLACK];
    p.rounded = &(struct rounding_rule){50, 20};
    uint8_t *got = p.out = pool_alloc(&pool, p.width, p.out_x_stride);
    k->multiply(&p);
    for (size_t i = 0; i < p.height * p.width; i++) {
        size_t at = i / p.height * p.out_x_stride + i % p.height * p.out_y_stride;
        k->quantize(want, (struct pixels){results + at, 0}, 1, p.b->columns, *p.rounded);
        assert_memory_equal(got + at, want, p.b->columns);
    }
}

static void check_multiply(const struct byte_kernels *k)
{
    size_t height = PICK(1, 5, 23), width = PICK(1, 4), channels = PICK(1, 3, 16, 40);
    size_t size = PICK(1, 3), stride = PICK(1, 2), columns = PICK(1, 8, 16, 17, 48, 75);
    size_t in_height = height * stride + size, tap_depth = round_up(size * channels, BYTE_GROUP);
    struct byte_matrix b = byte_matrix_layout(size * tap_depth, columns, k);
    assert_int_equal(byte_matrix_alloc(&b, &pool), 0);
    float *weights = random_floats(&pool, columns * b.depth);
    const float most = k->span ? floorf(120 / (2 * (float)k->span)) : 127; /* so that spans fit */
    for (size_t n = 0; n < columns; n++) { /* in whole 127ths, which round exactly */
        for (size_t i = 0; i < b.depth; i++)
            weights[n * b.depth + i] = i ? roundf(weights[n * b.depth + i] * most) / 127 : -1;
        byte_matrix_set_column(&b, n, weights + n * b.depth);
    }
    size_t out_stride = columns + PICK(0, 3), floats = (height + 1) * width * out_stride;
    struct byte_product p = {
        .height = height,
        .width = width,
        .a = new_image(in_height, width * stride + size, channels, k->top),
        .scale = {0.004F, (float)PICK(0, 127) / 2},
        .y_step = stride * channels,
        .x_step = stride * in_height * channels,
        .tap_step = in_height * channels,
        .tap_count = size,
        .tap_depth = tap_depth,
        .b = &b,
        .bias = random_floats(&pool, columns),
        .low = random_below(2) ? 0 : -INFINITY,
        .out = random_floats(&pool, floats),
        .out_y_stride = out_stride,
        .out_x_stride = (height + 1) * out_stride,
        .copy_repeats = random_below(4),
    };
    bool skipped[23];
    for (size_t y = 0; y < height; y++)
        skipped[y] = !p.copy_repeats && columns % BYTE_RESULT_UNIT && random_below(2);
    p.skipped = skipped;
    float *want = pool_copy(&pool, p.out, floats * sizeof *want);
    for (size_t i = 0; i < height * width * columns; i++) {
        size_t n = i % columns, y = i / columns % height, x = i / columns / height;
        const uint8_t *a = p.a + y * p.y_step + x * p.x_step;
        double sum = 0;
        for (size_t tap = 0, row = 0; tap < size; tap++, a += p.tap_step)
            for (size_t j = 0; j < tap_depth; j++)
                sum += ((double)a[j] - p.scale.zero) * weights[n * b.depth + row++];
        if (!skipped[y])
            want[x * p.out_x_stride + y * out_stride + n] =
                fmaxf((float)sum * p.scale.unit + p.bias[n], p.low);
    }
    k->multiply(&p);
    assert_near(&(struct kernels){.name = k->name}, p.out, want, floats, 2e-5F);
    if (columns % BYTE_RESULT_UNIT == 0)
        check_rounded_results(k, p);
}

/* The largest bytes meet all of a column's weights of one sign. */
static void check_extremes(const struct byte_kernels *k)
{
    struct byte_matrix b = byte_matrix_layout(PICK(4, 16, 44, 200), 1, k);
    assert_int_equal(byte_matrix_alloc(&b, &pool), 0);
    float *weights = random_floats(&pool, b.depth);
    uint8_t *a = pool_alloc(&pool, b.depth + BYTE_SLACK, 1);
    assert_non_null(a);
    const float sign = random_below(2) ? 1 : -1, lean = (float)PICK(0, 1, 50);
    float want = 0, got = 0;
    for (size_t i = 0; i < b.depth; i++) {
        weights[i] += sign * lean;
        a[i] = weights[i] * sign > 0 ? (uint8_t)k->top : 0;
        want += weights[i] * (float)a[i];
    }
    byte_matrix_set_column(&b, 0, weights);
    k->multiply(&(struct byte_product){
        .height = 1,
        .width = 1,
        .a = a,
        .scale = {1, 0},
        .tap_count = 1,
        .tap_depth = b.depth,
        .b = &b,
        .bias = &(float){0},
        .low = -INFINITY,
        .out = &got,
    });
    const float rounding = 0.51F * b.units[0] * (float)k->top * (float)b.depth;
    assert_true(b.units[0] <= (lean + 1) / 31);
    assert_near(&(struct kernels){.name = k->name}, &got, &want, 1, rounding);
}

static void check_multiply_row(const struct byte_kernels *k)
{
    const size_t depth = PICK(4, 48, 96), columns = PICK(1, 17, 32, 75, 192);
    struct byte_matrix b = byte_matrix_layout(depth, columns, k);
    assert_int_equal(byte_matrix_alloc(&b, &pool), 0);
    for (size_t n = 0; n < columns; n++)
        byte_matrix_set_column(&b, n, random_floats(&pool, depth));
    float *got = random_floats(&pool, columns + 1);
    float *want = pool_copy(&pool, got, (columns + 1) * sizeof *want);
    const struct byte_product p = {1,
                                   1,
                                   new_image(1, 1, depth, k->top),
                                   {0.01F, 63},
                                   .tap_count = 1,
                                   .tap_depth = depth,
                                   .b = &b,
                                   .bias = random_floats(&pool, columns),
                                   .low = -INFINITY,
                                   .out = want};
    k->multiply(&p);
    k->multiply_row(got, p.a, p.scale, &b, p.bias);
    assert_near(&(struct kernels){.name = k->name}, got, want, columns + 1, 2e-5F);
}

static void test_multiply_row(void **state)
{
    (void)state;
    for_each_build(check_multiply_row, 50);
}

static void check_dot_shorts(const struct byte_kernels *k)
{
    const size_t n = PICK(4, 16, 36, 128);
    const float *a = random_floats(&pool, n);
    int16_t *b = pool_alloc(&pool, n + BYTE_SLACK, sizeof *b);
    assert_non_null(b);
    double want = 0;
    for (size_t i = 0; i < n + BYTE_SLACK; i++) {
        b[i] = (int16_t)((int)random_below(2 * INT16_MAX) - INT16_MAX);
        want += i < n ? (double)a[i] * b[i] : 0;
    }
    assert_true(fabs(k->dot_shorts(a, b, n) - want) < 0.5);
}

static void test_dot_shorts(void **state)
{
    (void)state;
    for_each_build(check_dot_shorts, 20);
}

static void test_quantize(void **state)
{
    (void)state;
    for_each_build(check_quantize, 50);
}

static void test_multiply(void **state)
{
    (void)state;
    for_each_build(check_multiply, 300);
}

static void test_extremes(void **state)
{
    (void)state;
    for_each_build(check_extremes, 300);
}

int main(void)
{
    for (size_t i = 0; byte_kernels_at(i); i++)
        print_message("kernels: %s\n", byte_kernels_at(i)->name);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_quantize), cmocka_unit_test(test_multiply),
        cmocka_unit_test(test_multiply_row), cmocka_unit_test(test_dot_shorts),
        cmocka_unit_test(test_extremes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
