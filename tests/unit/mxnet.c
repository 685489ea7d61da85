/* Checkpoints of a few nodes. tests/interop compares whole networks with other runtimes. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#undef fail

#include "base/buffer.h"
#include "nn/mxnet/translate.h"

static void put(struct buffer *out, uint64_t value, size_t size)
{
    buffer_append(out, &value, size);
}

/* One array, "arg:w", of [2,32]: 0, 1, 2 and so on. */
static struct buffer params_file(void)
{
    struct buffer out = {0};
    put(&out, 0x112, 8), put(&out, 0, 8), put(&out, 1, 8);
    put(&out, 0xF993FAC9, 4), put(&out, 0, 4);
    put(&out, 2, 4), put(&out, 2, 8), put(&out, 32, 8);
    put(&out, 1, 4), put(&out, 0, 4), put(&out, 0, 4);
    for (int i = 0; i < 64; i++)
        buffer_append(&out, &(float){(float)i}, sizeof(float));
    put(&out, 1, 8), put(&out, 5, 8);
    buffer_puts(&out, "arg:w");
    return out;
}

static void params_are_read_whole_or_not_at_all(void **state)
{
    (void)state;
    struct buffer file = params_file();
    struct params params;
    struct error e;
    assert_int_equal(params_read(file.data, file.size, &params, &e), 0);
    const struct tensor *w = params_find(&params, "w");
    assert_string_equal(shape_text(&w->shape).text, "[2,32]");
    assert_true(((const float *)w->data)[63] == 63);
    assert_null(params_find(&params, "b"));
    params_free(&params);
    for (size_t size = 0; size < file.size; size++) {
        assert_int_equal(params_read(file.data, size, &params, &e), -1);
        assert_int_equal(e.cause, ERR_BAD_MODEL);
        params_free(&params);
    }
    buffer_free(&file);
}

/* data, [N,1,32,W], is reshaped, transposed, made [W*N,32] and given to pred_fc. */
static struct graph *translate(const char *shape, const char *axes, struct error *e)
{
    struct buffer file = params_file(), text = {0};
    buffer_printf(
        &text,
        "{'nodes': [{'op': 'null', 'name': 'data', 'inputs': []},"
        "{'op': 'Reshape', 'name': 'a', 'attrs': {'shape': '%s'}, 'inputs': [[0,0]]},"
        "{'op': 'transpose', 'name': 'b', 'attrs': {'axes': '%s'}, 'inputs': [[1,0]]},"
        "{'op': 'Reshape', 'name': 'c', 'attrs': {'shape': '(-3,-2)'}, 'inputs': [[2,0]]},"
        "{'op': 'null', 'name': 'w', 'inputs': []},"
        "{'op': 'FullyConnected', 'name': 'pred_fc', 'inputs': [[3,0], [4,0]],"
        " 'attrs': {'num_hidden': '2', 'no_bias': 'True'}},"
        "{'op': 'CTCLoss', 'name': 'loss', 'inputs': [[5,0]]}]}",
        shape, axes);
    for (char *quote = text.data; (quote = strchr(quote, '\''));)
        *quote = '"';
    struct mx_symbol symbol;
    struct params params;
    assert_int_equal(symbol_read(text.data, text.size, &symbol, e), 0);
    assert_int_equal(params_read(file.data, file.size, &params, e), 0);
    struct graph *graph = mxnet_translate(&symbol, &params, e);
    symbol_free(&symbol);
    params_free(&params);
    buffer_free(&text);
    buffer_free(&file);
    return graph;
}

static void assert_reshape(const struct graph *graph, size_t node, const int64_t *to, size_t rank)
{
    assert_string_equal(graph->nodes[node].op, "Reshape");
    const struct tensor *shape = &graph->values[graph->nodes[node].inputs[1]].tensor;
    assert_int_equal(shape_elements(&shape->shape), rank);
    assert_memory_equal(shape->data, to, rank * sizeof *to);
}

static void reshapes_hold_for_any_batch_and_width(void **state)
{
    (void)state;
    static const char *const spellings[] = {"(0, -3, 0)", "[0,-3,-2]", "(0L, 32L, -1L,)"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        struct error e;
        struct graph *graph = translate(spellings[i], "(-1, 0, 1)", &e);
        assert_non_null(graph);
        assert_int_equal(graph->node_count, 5);
        assert_reshape(graph, 0, (const int64_t[]){0, 32, -1}, 3);
        assert_reshape(graph, 2, (const int64_t[]){-1, 32}, 2);
        assert_string_equal(graph->nodes[4].op, "Softmax");
        graph_free(graph);
    }
}

static void errors_name_the_node(void **state)
{
    (void)state;
    static const struct {
        const char *shape, *axes, *words;
    } cases[] = {
        {"(0, -3, 0, 0)", "(2, 0, 1)", "node 'a' (Reshape): cannot give [?,1,32,?]"},
        {"(-1, 32, -1)", "(2, 0, 1)", "node 'a' (Reshape)"},
        {"(0 -3 0)", "(2, 0, 1)", "node 'a' (Reshape): shape is"},
        {"(0, -3, 0)", "(3, 0, 1)", "node 'b' (transpose): axis 3"},
        {"(1, -3, -1, -2)", "(0, 1)", "node 'b' (transpose)"},
        {"(0, 16, -1)", "(2, 0, 1)", "node 'pred_fc' (FullyConnected): input 1 has shape [2,32]"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error e;
        assert_null(translate(cases[i].shape, cases[i].axes, &e));
        assert_memory_equal(e.text, cases[i].words, strlen(cases[i].words));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(params_are_read_whole_or_not_at_all),
        cmocka_unit_test(reshapes_hold_for_any_batch_and_width),
        cmocka_unit_test(errors_name_the_node),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
