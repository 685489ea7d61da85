/* The input is a symbol, a NUL, and its parameters. What is translated must survive being written
 * and read again. */
#include <stdlib.h>
#include <string.h>

#include "nn/mxnet/translate.h"
#include "nn/onnx/read.h"
#include "nn/onnx/write.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_round_trip(const struct graph *graph)
{
    struct buffer bytes = {0};
    struct error e;
    if (onnx_write(graph, &bytes, &e) < 0)
        abort();
    struct graph *again = onnx_read(bytes.data, bytes.size, &e);
    if (!again || again->node_count != graph->node_count)
        abort();
    graph_free(again);
    buffer_free(&bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *nul = memchr(data, 0, size);
    if (!nul)
        return 0;
    size_t text_size = (size_t)(nul - data);
    struct mx_symbol symbol = {0};
    struct params params = {0};
    struct graph *graph = NULL;
    struct error e;
    if (symbol_read((const char *)data, text_size, &symbol, &e) == 0 &&
        params_read(nul + 1, size - text_size - 1, &params, &e) == 0)
        graph = mxnet_translate(&symbol, &params, &e);
    if (graph)
        check_round_trip(graph);
    graph_free(graph);
    params_free(&params);
    symbol_free(&symbol);
    return 0;
}
