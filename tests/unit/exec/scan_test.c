/* A small U-shaped network: however a picture is cut, a scan gives what a plain run gives. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "nn/exec/plan.h"
#include "nn/exec/scan.h"
#include "unit/exec/building.h"
#include "unit/exec/support.h"

static struct pool pool;
static struct error error;

static int constant(struct builder *b, struct shape shape, float *numbers)
{
    return graph_add_constant(b->graph, "", &(struct tensor){DTYPE_FLOAT32, shape, numbers},
                              &error);
}

static int conv(struct builder *b, int x, int64_t inputs, int64_t outputs, int64_t size,
                int64_t stride)
{
    int w = weights(b, (struct shape){4, {outputs, inputs, size, size}}, 0);
    int64_t pad = (size - 1) / 2;
    return node(b, "Conv", IN(x, w, weights(b, (struct shape){1, {outputs}}, 0)),
                WITH(INTS("pads", pad, pad, pad, pad), INTS("strides", stride, stride)));
}

static int layer(struct builder *b, int x, int64_t inputs, int64_t outputs, int64_t size,
                 int64_t stride)
{
    return node(b, "Relu", IN(conv(b, x, inputs, outputs, size, stride)), PLAIN);
}

static int enlarge(struct builder *b, int x)
{
    return node(b, "Resize",
                IN(x, NO_VALUE, constant(b, (struct shape){1, {4}}, (float[]){1, 1, 2, 2})), PLAIN);
}

static void give_range(struct builder *b, int value, const char *range)
{
    char key[64];
    snprintf(key, sizeof key, "cnocrd.range.%s", b->graph->values[value].name);
    assert_int_equal(graph_add_metadata(b->graph, key, range, &error), 0);
}

static struct network *finish(struct builder *b, int data, int x, unsigned disabled)
{
    assert_int_equal(graph_add_input(b->graph, data, &error), 0);
    assert_int_equal(graph_add_output(b->graph, x, &error), 0);
    struct network *network =
        network_new(b->graph, &(struct network_options){.disabled_passes = disabled}, &error);
    assert_non_null(network);
    return network;
}

/* The values have one name for each operator, and so one range. */
static struct network *new_byte_detector(unsigned disabled)
{
    static const float *noise;
    if (!noise)
        noise = random_floats(&pool, 40000);
    struct builder builder = {graph_new(13), noise}, *b = &builder;
    int data = graph_add_value(b->graph, "data", &error);
    b->graph->values[data].tensor = (struct tensor){DTYPE_FLOAT32, {4, {1, 3, -1, -1}}, NULL};
    int fine = layer(b, data, 3, 16, 4, 2), middle = layer(b, fine, 16, 32, 3, 2);
    int x = layer(b, layer(b, middle, 32, 16, 3, 2), 16, 32, 1, 1);
    int sum = node(b, "Add", IN(middle, enlarge(b, x)), PLAIN);
    int joined =
        node(b, "Concat", IN(fine, enlarge(b, layer(b, sum, 32, 16, 3, 1))), WITH(INT("axis", 1)));
    give_range(b, data, "0 1100000");
    give_range(b, fine, "0 2000000");
    give_range(b, sum, "0 3000000");
    give_range(b, joined, "0 4000000");
    return finish(b, data, conv(b, joined, 32, 2, 3, 1), disabled);
}

/* For sides that are multiples of 8. With `global`, every result follows from every pixel. */
static struct network *new_detector(bool global, unsigned disabled)
{
    static const float *noise;
    if (!noise)
        noise = random_floats(&pool, 20000);
    struct builder builder = {graph_new(13), noise}, *b = &builder;
    int data = graph_add_value(b->graph, "data", &error);
    b->graph->values[data].tensor = (struct tensor){DTYPE_FLOAT32, {4, {1, 3, -1, -1}}, NULL};
    int x = node(b, "Mul", IN(data, constant(b, (struct shape){0}, (float[]){2})), PLAIN);
    x = node(b, "Sub", IN(x, constant(b, (struct shape){0}, (float[]){1})), PLAIN);
    int fine = layer(b, x, 3, 8, 4, 2), middle = layer(b, fine, 8, 9, 3, 2);
    x = layer(b, layer(b, middle, 9, 12, 3, 2), 12, 12, 3, 1);
    if (global)
        x = node(b, "Mul", IN(node(b, "GlobalAveragePool", IN(x), PLAIN), x), PLAIN);
    x = node(b, "Add", IN(middle, enlarge(b, layer(b, x, 12, 9, 1, 1))), PLAIN);
    x = node(b, "Tanh", IN(node(b, "Add", IN(x, conv(b, x, 9, 9, 3, 1)), PLAIN)), PLAIN);
    x = node(b, "Concat", IN(fine, enlarge(b, x)), WITH(INT("axis", 1)));
    x = node(b, "DepthToSpace", IN(conv(b, x, 17, 8, 1, 1)), WITH(INT("blocksize", 2)));
    return finish(b, data, x, disabled);
}

static void ignore(void *context, const struct scan_tile *tile)
{
    (void)context, (void)tile;
}

/* Into a dense array of NaN, each of which may be replaced once. */
static void take(void *context, const struct scan_tile *tile)
{
    assert_true(tile->top + tile->height <= tile->whole_height);
    assert_true(tile->left + tile->width <= tile->whole_width);
    size_t repeats = 0;
    for (int c = 0; c < tile->channels; c++) {
        for (int y = 0; y < tile->height; y++) {
            float *row = (float *)context +
                         (c * tile->whole_height + tile->top + y) * tile->whole_width + tile->left;
            for (int x = 0; x < tile->width; x++) {
                repeats += !isnan(row[x]);
                row[x] =
                    tile->data[c * tile->channel_stride + y * tile->y_stride + x * tile->x_stride];
            }
        }
    }
    assert_int_equal(repeats, 0);
}

static struct scan new_picture(int height, int width, int pixel_stride)
{
    uint8_t *pixels = pool_alloc(&pool, (size_t)height * width, pixel_stride);
    for (int i = 0; pixels && i < height * width * pixel_stride; i++)
        pixels[i] = (uint8_t)random_below(256);
    struct scan scan = {pixels,
                        width * pixel_stride,
                        pixel_stride,
                        height,
                        width,
                        3,
                        .scale = {0.004F, 0.003F, 0.002F},
                        .shift = {0, 0.1F, 0.2F},
                        .padded_height = (int)round_up(height, 8),
                        .padded_width = (int)round_up(width, 8),
                        .take = take};
    for (int c = 0; c < 3; c++)
        scan.channel_offset[c] = pixel_stride == 4 ? 3 - c : c % pixel_stride;
    return scan;
}

static struct tensor floats_of(const struct scan *s)
{
    struct tensor input = {DTYPE_FLOAT32, {4, {1, 3, s->padded_height, s->padded_width}}, NULL};
    float *to = input.data = pool_alloc(&pool, 1, tensor_bytes(&input));
    for (int c = 0; to && c < 3; c++)
        for (int y = 0; y < s->padded_height; y++)
            for (int x = 0; x < s->padded_width; x++)
                *to++ = (float)s->pixels[MIN(y, s->height - 1) * s->row_stride +
                                         MIN(x, s->width - 1) * s->pixel_stride +
                                         s->channel_offset[c]] *
                            s->scale[c] +
                        s->shift[c];
    return input;
}

static struct scan_span random_span(int length, int unit)
{
    const int first = (int)random_below(divide_up(length, unit)) * unit;
    const int end = first + unit * PICK(1, 1, 2, 9);
    return (struct scan_span){first, MIN(end, length)};
}

/* A rectangle is the same to the last bit, whatever lies outside its sources. */
static void check_rectangle(struct runner *runner, const struct network *network, struct scan scan,
                            const float *whole, struct shape shape)
{
    enum { FEW = 3 };
    struct scan_sources sources;
    assert_int_equal(runner_find_sources(runner, network, &scan, FEW, &sources, &error), 0);
    scan.rows = random_span((int)shape.dim[2], FEW);
    scan.columns = random_span((int)shape.dim[3], FEW);
    const struct scan_span rows = {sources.rows[scan.rows.first / FEW].first,
                                   sources.rows[(scan.rows.end - 1) / FEW].end};
    const struct scan_span columns = {sources.columns[scan.columns.first / FEW].first,
                                      sources.columns[(scan.columns.end - 1) / FEW].end};
    assert_true(!sources.is_local || MAX(rows.end - rows.first, columns.end - columns.first) < 250);
    uint8_t *pixels = pool_copy(&pool, scan.pixels, scan.height * scan.row_stride);
    for (ptrdiff_t i = 0; pixels && i < scan.height * scan.row_stride; i++) {
        const ptrdiff_t y = i / scan.row_stride, x = i % scan.row_stride / scan.pixel_stride;
        if (y < rows.first || y >= rows.end || x < columns.first || x >= columns.end)
            pixels[i] ^= 0x55;
    }
    scan.pixels = pixels;
    float *got = memset(scan.context, 0xFF, shape_elements(&shape) * sizeof *got);
    assert_int_equal(runner_scan(runner, network, &scan, &error), 0);
    size_t wrong = 0;
    for (int64_t i = 0; i < (int64_t)shape_elements(&shape); i++) {
        const int64_t y = i / shape.dim[3] % shape.dim[2], x = i % shape.dim[3];
        const bool wanted = y >= scan.rows.first && y < scan.rows.end && x >= scan.columns.first &&
                            x < scan.columns.end;
        wrong += wanted ? got[i] != whole[i] : !isnan(got[i]);
    }
    assert_int_equal(wrong, 0);
}

/* Frees the networks. */
static void check_networks(struct network *plain, struct network *fast, struct scan scan,
                           float tolerance)
{
    struct runner *runner = runner_new();
    struct tensor input = floats_of(&scan), output;
    assert_int_equal(runner_run(runner, plain, &input, &output, &error), 0);
    const float *want = pool_copy(&pool, output.data, tensor_bytes(&output));
    scan.context = pool_alloc(&pool, 1, tensor_bytes(&output));
    memset(scan.context, 0xFF, tensor_bytes(&output));
    assert_int_equal(runner_scan(runner, fast, &scan, &error), 0);
    assert_near(fast->kernels, scan.context, want, shape_elements(&output.shape), tolerance);
    const float *whole = pool_copy(&pool, scan.context, tensor_bytes(&output));
    for (int i = 0; i < 8 && fast->kernels->panel; i++)
        check_rectangle(runner, fast, scan, whole, output.shape);
    runner_free(runner);
    network_free(plain);
    network_free(fast);
}

static void check_scan(bool global, struct scan scan)
{
    check_networks(new_detector(global, ALL_PASSES), new_detector(global, 0), scan, 1e-4F);
}

static void test_values_stay_bytes_through_sums_and_joins(void **state)
{
    (void)state;
    struct network *network = new_byte_detector(0);
    struct runner *runner = runner_new();
    struct scan scan = new_picture(16, 16, 3);
    scan.take = ignore;
    assert_int_equal(runner_scan(runner, network, &scan, &error), 0);
    const struct plan *plan = runner_plan(runner);
    for (size_t i = 0; network->eight_bit && i + 2 < plan->task_count; i++)
        assert_int_equal(plan->tasks[i].task.out->type, DTYPE_UINT8);
    runner_free(runner);
    /* AVX2 and ARM have half the levels. */
    const float rounding = 0.03F * (network->bytes ? 255.0F / (float)network->bytes->top : 1);
    check_networks(new_byte_detector(ALL_PASSES), network, new_picture(203, 301, 3), rounding);
    check_networks(new_byte_detector(ALL_PASSES), new_byte_detector(PASS_CONCAT_IN_PLACE),
                   new_picture(9, 70, 4), rounding);
}

static void test_a_scan_gives_the_results_of_a_whole_run(void **state)
{
    (void)state;
    check_scan(false, new_picture(1, 1, 3));
    check_scan(false, new_picture(29, 1203, 1));
    check_scan(false, new_picture(37, 45, 4));
    check_scan(false, new_picture(403, 397, 3));
}

static void test_so_it_does_in_bands(void **state)
{
    (void)state;
    check_scan(false, new_picture(6701, 21, 3));
}

static void test_and_with_a_global_pool(void **state)
{
    (void)state;
    check_scan(true, new_picture(3400, 16, 3));
    check_scan(true, new_picture(50, 70, 3));
}

static size_t arena_bytes(int height, int width)
{
    struct network *network = new_detector(false, 0);
    struct runner *runner = runner_new();
    struct scan scan = new_picture(1, 1, 3);
    scan.padded_height = height;
    scan.padded_width = width;
    scan.take = ignore;
    assert_int_equal(runner_scan(runner, network, &scan, &error), 0);
    size_t bytes = runner_plan(runner)->arena_bytes;
    runner_free(runner);
    network_free(network);
    return bytes;
}

static void test_memory_does_not_grow_with_the_picture(void **state)
{
    (void)state;
    assert_true(arena_bytes(256, 2048) < arena_bytes(256, 512) * 3 / 2);
    assert_true(arena_bytes(12000, 64) < arena_bytes(3328, 64) * 3 / 2);
}

static void test_a_picture_that_does_not_fit_is_refused(void **state)
{
    (void)state;
    struct network *network = new_detector(false, 0);
    struct runner *runner = runner_new();
    struct scan scan = new_picture(8, 8, 3);
    scan.channels = 1;
    assert_int_equal(runner_scan(runner, network, &scan, &error), -1);
    assert_string_equal(error.text, "input 'data' is float32 [1,1,8,8], need float32 [1,3,?,?]");
    runner_free(runner);
    network_free(network);
}

static int strips_taken;

static void count_strip(void *context, const struct scan_tile *tile)
{
    (void)context, (void)tile;
    strips_taken++;
}

static int stop_after_a_strip(const struct stop *stop, struct error *e)
{
    (void)stop;
    error_format(e, ERR_TOO_LARGE, "enough");
    return strips_taken ? -1 : 0;
}

static void test_a_scan_stops_when_told(void **state)
{
    (void)state;
    struct network *network = new_detector(false, 0);
    struct runner *runner = runner_new();
    struct scan scan = new_picture(400, 400, 1);
    scan.take = count_strip;
    scan.stop = &(struct stop){stop_after_a_strip};
    assert_int_equal(runner_scan(runner, network, &scan, &error), -1);
    assert_string_equal(error.text, "enough");
    assert_int_equal(strips_taken, 1);
    runner_free(runner);
    network_free(network);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_scan_gives_the_results_of_a_whole_run),
        cmocka_unit_test(test_values_stay_bytes_through_sums_and_joins),
        cmocka_unit_test(test_so_it_does_in_bands),
        cmocka_unit_test(test_and_with_a_global_pool),
        cmocka_unit_test(test_memory_does_not_grow_with_the_picture),
        cmocka_unit_test(test_a_picture_that_does_not_fit_is_refused),
        cmocka_unit_test(test_a_scan_stops_when_told),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    pool_free(&pool);
    return failures;
}
