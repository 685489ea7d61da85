/* A small recogniser of the DenseNet-GRU family: every build of the kernels, with each pass on and
 * off, gives the answer of the portable kernels with none. */
#include <math.h>
#include <string.h>

#include "nn/exec/plan.h"
#include "nn/exec/runner.h"
#include "nn/ops/table.h"
#include "unit/exec/building.h"
#include "unit/exec/support.h"

enum { HEIGHT = 16, HIDDEN = 17, CLASSES = 11 };

static struct pool pool;
static struct error error;

static int activate(struct builder *b, int x, int64_t channels)
{
    int given[4];
    for (size_t i = 0; i < COUNT_OF(given); i++)
        given[i] = weights(b, (struct shape){1, {channels}}, i == 0 || i == 3 ? 1 : 0);
    x = node(b, "BatchNormalization", IN(x, given[0], given[1], given[2], given[3]), PLAIN);
    return node(b, "Relu", IN(x), PLAIN);
}

static int conv(struct builder *b, int x, int64_t inputs, int64_t outputs, int64_t size)
{
    int w = weights(b, (struct shape){4, {outputs, inputs, size, size}}, 0);
    return node(b, "Conv", IN(x, w), WITH(INTS("pads", size / 2, size / 2, size / 2, size / 2)));
}

static int max_pool(struct builder *b, int x, int64_t width)
{
    return node(b, "MaxPool", IN(x),
                WITH(INTS("kernel_shape", 2, width), INTS("strides", 2, width)));
}

static int reshape(struct builder *b, int x, int64_t *dims, size_t count)
{
    int shape =
        graph_add_constant(b->graph, "", &(struct tensor){DTYPE_INT64, {1, {count}}, dims}, &error);
    return node(b, "Reshape", IN(x, shape), PLAIN);
}

static int trunk(struct builder *b, int data)
{
    int x = conv(b, activate(b, conv(b, data, 1, 8, 3), 8), 8, 16, 3);
    x = node(b, "Concat", IN(data, x), WITH(INT("axis", 1)));
    x = max_pool(b, conv(b, activate(b, x, 17), 17, 12, 1), 2);
    for (int64_t channels = 12; channels < 30; channels += 9) {
        int new = conv(b, activate(b, x, channels), channels, 9, 3);
        x = node(b, "Concat", IN(x, new), WITH(INT("axis", 1)));
    }
    x = max_pool(b, activate(b, conv(b, x, 30, 20, 3), 20), 2);
    int w = weights(b, (struct shape){4, {20, 1, 2, 3}}, 0);
    x = node(b, "Conv", IN(x, w),
             WITH(INT("group", 20), INTS("pads", 0, 1, 0, 1), INTS("strides", 2, 1)));
    return max_pool(b, activate(b, x, 20), 1);
}

static struct network *new_recogniser(const struct kernels *kernels, unsigned disabled)
{
    static const float *noise;
    if (!noise)
        noise = random_floats(&pool, 20000);
    struct builder builder = {graph_new(13), noise}, *b = &builder;
    int data = graph_add_value(b->graph, "data", &error);
    b->graph->values[data].tensor = (struct tensor){DTYPE_FLOAT32, {4, {-1, 1, HEIGHT, -1}}, NULL};
    int x = node(b, "Transpose", IN(trunk(b, data)), WITH(INTS("perm", 3, 0, 1, 2)));
    x = reshape(b, x, LIST(int64_t, 0, 0, -1));
    int w = weights(b, (struct shape){3, {2, 3 * HIDDEN, 20}}, 0);
    int r = weights(b, (struct shape){3, {2, 3 * HIDDEN, HIDDEN}}, 0);
    x = node(
        b, "GRU", IN(x, w, r),
        WITH({"direction", ATTRIBUTE_STRING, .s = "bidirectional"}, INT("linear_before_reset", 1)));
    x = reshape(b, node(b, "Transpose", IN(x), WITH(INTS("perm", 0, 2, 1, 3))),
                LIST(int64_t, -1, 2 * HIDDEN));
    w = weights(b, (struct shape){2, {CLASSES, 2 * HIDDEN}}, 0);
    x = node(b, "Softmax", IN(node(b, "Gemm", IN(x, w), WITH(INT("transB", 1)))), PLAIN);
    assert_int_equal(graph_add_input(b->graph, data, &error), 0);
    assert_int_equal(graph_add_output(b->graph, x, &error), 0);
    struct network *network = network_new(
        b->graph, &(struct network_options){ISA_AUTO, disabled, .kernels = kernels}, &error);
    assert_non_null(network);
    return network;
}

static struct tensor new_lines(int64_t batch, int64_t width)
{
    return (struct tensor){DTYPE_FLOAT32,
                           {4, {batch, 1, HEIGHT, width}},
                           random_floats(&pool, batch * HEIGHT * width)};
}

static const float *answer(struct runner *runner, const struct kernels *kernels, unsigned disabled,
                           const struct tensor *input)
{
    struct network *network = new_recogniser(kernels, disabled);
    struct tensor output;
    assert_int_equal(runner_run(runner, network, input, &output, &error), 0);
    struct shape wanted = {2, {input->shape.dim[3] / 4 * input->shape.dim[0], CLASSES}};
    assert_true(shape_equal(&output.shape, &wanted));
    network_free(network);
    return pool_copy(&pool, output.data, tensor_bytes(&output));
}

static void test_passes_and_kernels_agree(void **state)
{
    (void)state;
    const struct tensor inputs[] = {new_lines(1, 4), new_lines(3, 23), new_lines(1, 611)};
    struct runner *runner = runner_new();
    for (const struct tensor *in = inputs; in < inputs + COUNT_OF(inputs); in++) {
        const float *want = answer(runner, &kernels_portable, ALL_PASSES, in);
        size_t count = in->shape.dim[3] / 4 * in->shape.dim[0] * CLASSES;
        for (size_t i = 0; kernels_at(i); i++)
            assert_near(kernels_at(i), answer(runner, kernels_at(i), 0, in), want, count, 2e-5F);
        for (unsigned pass = 1; pass < ALL_PASSES; pass *= 2)
            assert_near(&kernels_portable, answer(runner, &kernels_portable, pass, in), want, count,
                        2e-5F);
    }
    runner_free(runner);
}

struct plan_facts {
    size_t tasks, copies, arena_bytes;
};

static struct plan_facts plan_facts(unsigned disabled, int64_t width)
{
    struct network *network = new_recogniser(&kernels_portable, disabled);
    struct plan plan;
    struct tensor input = {DTYPE_FLOAT32, {4, {1, 1, HEIGHT, width}}, NULL};
    assert_int_equal(plan_make(&plan, network, &input, &error), 0);
    struct plan_facts facts = {plan.task_count, 0, plan.arena_bytes};
    for (size_t i = 0; i < plan.task_count; i++)
        facts.copies += plan.tasks[i].task.op == &op_copy;
    plan_free(&plan);
    network_free(network);
    return facts;
}

static void test_passes_take_effect(void **state)
{
    (void)state;
    /* Seven convolutions, a pool, the GRU, the Gemm, the Softmax, and the input's copy into a
     * Concat. */
    assert_int_equal(plan_facts(0, 100).tasks, 12);
    assert_int_equal(plan_facts(0, 100).copies, 1);
    assert_int_equal(plan_facts(PASS_CONCAT_IN_PLACE, 100).copies, 6);
    assert_int_equal(plan_facts(PASS_FUSE_INPUT, 100).tasks, 18);
    assert_int_equal(plan_facts(PASS_FUSE_POOL, 100).tasks, 14);
    assert_true(plan_facts(PASS_FUSE_OUTPUT, 100).tasks > 12);
    assert_true(plan_facts(0, 100).arena_bytes < plan_facts(PASS_SHARE_MEMORY, 100).arena_bytes);
    assert_true(4 * plan_facts(0, 8000).arena_bytes < plan_facts(PASS_STRIPS, 8000).arena_bytes);
}

static void test_a_runner_goes_on_after_a_refusal(void **state)
{
    (void)state;
    struct network *network = new_recogniser(&kernels_portable, 0);
    struct runner *runner = runner_new();
    struct tensor narrow = new_lines(1, 3), fine = new_lines(1, 8), output;
    assert_int_equal(runner_run(runner, network, &narrow, &output, &error), -1);
    assert_int_equal(error.cause, ERR_BAD_TENSOR);
    assert_non_null(strstr(error.text, "node 'Conv' (Conv): "));
    assert_int_equal(runner_run(runner, network, &fine, &output, &error), 0);
    runner_free(runner);
    network_free(network);
}

/* Two convolutions, with ranges for their inputs. */
static const float *ranged_answer(const struct network_options *options, const struct tensor *input)
{
    static const float *noise;
    if (!noise)
        noise = random_floats(&pool, 4000);
    struct builder builder = {graph_new(13), noise}, *b = &builder;
    int data = graph_add_value(b->graph, "data", &error);
    b->graph->values[data].tensor = (struct tensor){DTYPE_FLOAT32, input->shape, NULL};
    int x = conv(b, node(b, "Relu", IN(conv(b, data, 1, 16, 3)), PLAIN), 16, 8, 3);
    assert_int_equal(graph_add_input(b->graph, data, &error), 0);
    assert_int_equal(graph_add_output(b->graph, x, &error), 0);
    assert_int_equal(graph_add_metadata(b->graph, "cnocrd.range.data", "-1000000 1000000", &error),
                     0);
    assert_int_equal(graph_add_metadata(b->graph, "cnocrd.range.Relu", "0 4000000", &error), 0);
    struct network *network = network_new(b->graph, options, &error);
    struct runner *runner = runner_new();
    struct tensor output;
    assert_int_equal(runner_run(runner, network, input, &output, &error), 0);
    const float *result = pool_copy(&pool, output.data, tensor_bytes(&output));
    runner_free(runner);
    network_free(network);
    return result;
}

static void test_one_network_runs_in_either_precision(void **state)
{
    (void)state;
    const struct tensor input = new_lines(2, 30);
    const struct kernels *k = kernels_get(ISA_AUTO, &error);
    size_t count = 8 * shape_elements(&input.shape);
    const float *want =
        ranged_answer(&(struct network_options){.precision = PRECISION_FLOAT}, &input);
    assert_near(k, ranged_answer(&(struct network_options){0}, &input), want, count, 0.1F);
}

/* A chain of products by one weight of a quarter of a MiB. */
static struct network *new_chain(int length, size_t max_bytes)
{
    enum { SIDE = 256 };
    struct builder b = {graph_new(13), random_floats(&pool, SIDE * SIDE)};
    int x = graph_add_value(b.graph, "x", &error);
    b.graph->values[x].tensor = (struct tensor){DTYPE_FLOAT32, {2, {-1, SIDE}}, NULL};
    assert_int_equal(graph_add_input(b.graph, x, &error), 0);
    int shared = weights(&b, (struct shape){2, {SIDE, SIDE}}, 0);
    for (int i = 0; i < length; i++)
        x = node(&b, "MatMul", IN(x, shared), PLAIN);
    assert_int_equal(graph_add_output(b.graph, x, &error), 0);
    return network_new(b.graph, &(struct network_options){.max_bytes = max_bytes}, &error);
}

static void test_copies_of_a_shared_weight_count_towards_the_limit(void **state)
{
    (void)state;
    struct network *network = new_chain(3, MIB);
    assert_non_null(network);
    network_free(network);
    assert_null(new_chain(4, MIB));
    assert_int_equal(error.cause, ERR_UNSUPPORTED_MODEL);
    assert_string_equal(error.text,
                        "node 'MatMul' (MatMul): the weights need more than the limit of 1 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_passes_and_kernels_agree),
        cmocka_unit_test(test_passes_take_effect),
        cmocka_unit_test(test_a_runner_goes_on_after_a_refusal),
        cmocka_unit_test(test_copies_of_a_shared_weight_count_towards_the_limit),
        cmocka_unit_test(test_one_network_runs_in_either_precision),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    pool_free(&pool);
    return failures;
}
