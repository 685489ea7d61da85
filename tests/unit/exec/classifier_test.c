/* A last layer's short lists, against its plain product and softmax. */
#include <math.h>

#include "base/buffer.h"
#include "nn/exec/runner.h"
#include "nn/kernels/bytes.h"
#include "unit/exec/building.h"
#include "unit/exec/support.h"

enum { FRAMES = 75, DEPTH = 64, CLASSES = 3000, COMMON = 40 };
#define TOLERANCE 5e-3F

static struct pool pool;
static struct error error;
static float *rows;

/* One class in COMMON has a large row, as a common character has. */
static struct network *new_classifier(enum precision precision, const char *proxies)
{
    if (!rows) {
        rows = random_floats(&pool, CLASSES * DEPTH);
        for (size_t i = 0; i < CLASSES * DEPTH; i++)
            rows[i] *= i / DEPTH % COMMON ? 0.2F : 1;
    }
    struct builder b = {graph_new(13), NULL};
    const int x = graph_add_value(b.graph, "x", &error);
    b.graph->values[x].tensor = (struct tensor){DTYPE_FLOAT32, {2, {FRAMES, DEPTH}}, NULL};
    const int w = graph_add_constant(
        b.graph, "w", &(struct tensor){DTYPE_FLOAT32, {2, {CLASSES, DEPTH}}, rows}, &error);
    const int y = node(&b, "Gemm", IN(x, w), WITH(INT("transB", 1)));
    assert_int_equal(graph_add_input(b.graph, x, &error), 0);
    assert_int_equal(graph_add_output(b.graph, node(&b, "Softmax", IN(y), PLAIN), &error), 0);
    assert_int_equal(graph_add_metadata(b.graph, "cnocrd.range.x", "0 1000000", &error), 0);
    assert_int_equal(graph_add_metadata(b.graph, "cnocrd.proxies", proxies, &error), 0);
    struct network *network =
        network_new(b.graph, &(struct network_options){.precision = precision}, &error);
    assert_non_null(network);
    return network;
}

/* Each frame looks like one class, common or rare, more or less surely. */
static struct tensor new_frames(void)
{
    float *x = random_floats(&pool, FRAMES * DEPTH);
    for (size_t t = 0; t < FRAMES; t++) {
        const size_t class =
            t % 2 ? random_below(CLASSES) : random_below(CLASSES / COMMON) * COMMON;
        const float strength = (float)PICK(0, 1, 2) * (class % COMMON ? 10.0F : 0.8F);
        for (size_t k = 0; k < DEPTH; k++)
            x[t * DEPTH + k] = 0.3F * x[t * DEPTH + k] + strength * rows[class * DEPTH + k];
    }
    return (struct tensor){DTYPE_FLOAT32, {2, {FRAMES, DEPTH}}, x};
}

struct listed {
    size_t frames, count;
    float probabilities[FRAMES][CLASSES];
};

static void take(void *context, const uint32_t *classes, const float *probabilities, size_t count)
{
    struct listed *listed = context;
    assert_true(listed->frames < FRAMES);
    for (size_t i = 0; i < count; i++) {
        assert_true(listed->probabilities[listed->frames][classes[i]] == 0);
        listed->probabilities[listed->frames][classes[i]] = probabilities[i];
    }
    listed->count += count;
    listed->frames++;
}

static bool is_exact(float got, float want)
{
    return fabsf(got - want) <= TOLERANCE * want;
}

/* The classes that are listed share among them what the others have, which is little. */
static void check_frame(const float *got, const float *want, const struct likely_classes *likely)
{
    float listed = 0, best = 0, best_missed = 0;
    for (size_t n = 0; n < CLASSES; n++) {
        listed += got[n] > 0 ? want[n] : 0;
        best = fmaxf(best, want[n]);
        best_missed = fmaxf(best_missed, got[n] > 0 ? 0 : want[n]);
    }
    assert_true(best_missed < best / 10);
    assert_float_equal((listed + best_missed), 1, 0.01F);
    for (size_t n = 0; n < CLASSES; n++)
        if (got[n] > 0)
            assert_float_equal((got[n] * listed), want[n], (TOLERANCE * fmaxf(want[n], 2e-2F)));
    for (size_t i = 0; i < likely->wanted_count; i++) {
        const uint32_t class = likely->wanted[i];
        size_t likelier = 0;
        for (size_t k = 1; k < likely->wanted_count; k++)
            likelier += want[likely->wanted[k]] > want[class];
        if (i == 0 || likelier < LIKELY_MOST_WANTED / 2)
            assert_true(is_exact(got[class] * listed, want[class]));
    }
}

static void test_a_frame_lists_the_likely_and_the_wanted(void **state)
{
    (void)state;
    if (!byte_kernels_for(kernels_get(ISA_AUTO, &error)))
        skip();
    struct network *plain = new_classifier(PRECISION_FLOAT, ""),
                   *fast = new_classifier(PRECISION_AUTO, "");
    struct runner *runner = runner_new();
    struct tensor input = new_frames(), output;
    assert_int_equal(runner_run(runner, plain, &input, &output, &error), 0);
    const float *want = pool_copy(&pool, output.data, tensor_bytes(&output));
    assert_int_equal(runner_run(runner, fast, &input, &output, &error), 0);
    for (size_t t = 0; t < FRAMES; t++)
        check_frame((float *)output.data + t * CLASSES, want + t * CLASSES,
                    &(struct likely_classes){0});

    uint32_t wanted[100];
    for (uint32_t i = 0; i < COUNT_OF(wanted); i++)
        wanted[i] = i * 29;
    for (size_t count = 1; count <= COUNT_OF(wanted); count *= 10) {
        struct listed *listed = pool_alloc(&pool, 1, sizeof *listed);
        const struct likely_classes likely = {wanted, count, take, listed};
        assert_int_equal(runner_run_likely(runner, fast, &input, &output, &likely, &error), 0);
        assert_int_equal(output.shape.dim[1], 1);
        assert_int_equal(listed->frames, FRAMES);
        assert_true(listed->count < FRAMES * CLASSES * 3 / 4);
        for (size_t t = 0; t < FRAMES; t++)
            check_frame(listed->probabilities[t], want + t * CLASSES, &likely);
    }
    runner_free(runner);
    network_free(plain);
    network_free(fast);
}

enum { FIRST_PROXIED = 1000, PROXIED_END = 2900, PROXIED = 2000 };

/* For each frame, how many of the classes that lie well within the proxy's are listed. */
static void count_proxied(const char *proxies, const struct tensor *input, uint32_t wanted,
                          size_t counts[FRAMES])
{
    struct network *network = new_classifier(PRECISION_AUTO, proxies);
    struct runner *runner = runner_new();
    struct listed *listed = pool_alloc(&pool, 1, sizeof *listed);
    const struct likely_classes likely = {&wanted, 1, take, listed};
    struct tensor output;
    assert_int_equal(runner_run_likely(runner, network, input, &output, &likely, &error), 0);
    for (size_t t = 0; t < FRAMES; t++) {
        counts[t] = 0;
        for (size_t n = FIRST_PROXIED + 64; n < PROXIED_END - 64; n++)
            counts[t] += listed->probabilities[t][n] > 0;
    }
    runner_free(runner);
    network_free(network);
}

static void test_a_proxy_opens_its_classes_to_the_frames_that_it_wins(void **state)
{
    (void)state;
    if (!byte_kernels_for(kernels_get(ISA_AUTO, &error)))
        skip();
    const struct tensor input = {
        DTYPE_FLOAT32, {2, {FRAMES, DEPTH}}, random_floats(&pool, FRAMES * DEPTH)};
    for (size_t t = 0; t < FRAMES; t++)
        ((float *)input.data)[t * DEPTH] = t % 3 ? -1 : 1;
    struct buffer proxy = {0}; /* a hundred times the frame's first number */
    buffer_printf(&proxy, "%d %d 100000000", FIRST_PROXIED, PROXIED_END);
    for (size_t k = 0; k < DEPTH; k++)
        buffer_puts(&proxy, " 0");

    size_t all[FRAMES], got[FRAMES];
    count_proxied("", &input, 0, all);
    count_proxied(proxy.data, &input, 0, got);
    for (size_t t = 0; t < FRAMES; t++) {
        assert_true(all[t] > 0);
        assert_int_equal(got[t], t % 3 ? 0 : all[t]);
    }
    count_proxied(proxy.data, &input, PROXIED, got);
    for (size_t t = 0; t < FRAMES; t++)
        assert_true(got[t] >= all[t]);
    proxy.data[proxy.size - 2] = '\0'; /* it lacks its bias, so it is for another layer */
    count_proxied(proxy.data, &input, 0, got);
    assert_memory_equal(got, all, sizeof all);
    buffer_free(&proxy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_frame_lists_the_likely_and_the_wanted),
        cmocka_unit_test(test_a_proxy_opens_its_classes_to_the_frames_that_it_wins)};
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    pool_free(&pool);
    return failures;
}
