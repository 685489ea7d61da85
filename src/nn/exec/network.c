#include <math.h>
#include <stdlib.h>

#include "nn/exec/neighbours.h"
#include "nn/ops/arguments.h"
#include "nn/ops/table.h"

#define DEFAULT_MAX_BYTES (2047 * MIB)
#define MAX_FOLDED_BYTES (1024 * MIB)

const char *const precision_names[] = {"auto", "float", NULL};

static bool is_weight(const struct step *step, size_t input)
{
    return input < 32 && step->op->weights & INPUT(input);
}

static int make_step(struct network *n, struct step *step, const struct node *node, struct error *e)
{
    *step = (struct step){
        .op = op_find(node->op),
        .node = node,
        .opset = n->graph->opset,
        .input_count = node->input_count,
        .output_count = node->output_count,
        .inputs = pool_copy(&n->pool, node->inputs, node->input_count * sizeof *node->inputs),
        .outputs = pool_copy(&n->pool, node->outputs, node->output_count * sizeof *node->outputs),
        .fusion = {.before.low = -INFINITY,
                   .after.low = -INFINITY,
                   .pool_height = 1,
                   .pool_width = 1},
    };
    if (!step->op)
        return fail(e, ERR_UNSUPPORTED_MODEL, "this operator is not supported");
    if (!step->inputs || !step->outputs)
        return fail_no_memory(e);
    return op_check_node(step->op, node, e);
}

/* Exporters leave Identity nodes everywhere, which would keep neighbours from being fused. Their
 * readers go to the source, and the next trace drops them. */
static void bypass_identities(struct network *n)
{
    for (struct step *step = n->steps; step < n->steps + n->step_count; step++) {
        for (int *input = step->inputs; input < step->inputs + step->input_count; input++) {
            int producer = *input == NO_VALUE ? NO_STEP : n->flows[*input].producer;
            if (producer != NO_STEP && op_is(n->steps[producer].op, "Identity") &&
                n->steps[producer].output_count == 1)
                *input = n->steps[producer].inputs[0];
        }
    }
}

static int make_steps(struct network *n, struct error *e)
{
    const struct graph *graph = n->graph;
    if (graph->opset > NEWEST_OPSET)
        return fail(e, ERR_UNSUPPORTED_MODEL, "opset %d is not supported; export with %d or older",
                    graph->opset, NEWEST_OPSET);
    n->steps = pool_alloc(&n->pool, graph->node_count, sizeof *n->steps);
    n->flows = pool_alloc(&n->pool, graph->value_count, sizeof *n->flows);
    if (!n->steps || !n->flows)
        return fail_no_memory(e);
    for (; n->step_count < graph->node_count; n->step_count++)
        if (make_step(n, &n->steps[n->step_count], &graph->nodes[n->step_count], e) < 0)
            return steps_fail(n, &n->steps[n->step_count], e);
    steps_trace(n);
    bypass_identities(n);
    steps_trace(n);
    return 0;
}

static int prepare_step(struct step *step, const struct loader *loader, struct error *e)
{
    for (; step->output_count > 1 + step->op->extra_outputs; step->output_count--)
        if (step->outputs[step->output_count - 1] != NO_VALUE)
            return fail(e, ERR_UNSUPPORTED_MODEL, "output %zu is not supported",
                        step->output_count - 1);
    for (size_t i = 0; i < step->input_count; i++) {
        const struct tensor *constant = step_constant(step, loader, i);
        if (is_weight(step, i) && step_has_input(step, i) &&
            (!constant || constant->type != DTYPE_FLOAT32))
            return fail(e, ERR_UNSUPPORTED_MODEL, "input %zu must be a float32 constant", i);
    }
    return step->op->prepare ? step->op->prepare(step, loader, e) : 0;
}

/* Each weight is freed as soon as it is packed, so that loading never holds much twice. */
static int pack_step(struct network *n, struct step *step, const struct loader *loader,
                     struct error *e)
{
    int before[VARIADIC];
    const size_t count = step->input_count;
    for (size_t i = 0; i < count; i++)
        before[i] = step->inputs[i];
    if (step->op->pack && step->op->pack(step, loader, e) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        if (is_weight(step, i))
            step->inputs[i] = NO_VALUE;
        if (step->inputs[i] == NO_VALUE)
            steps_release(n, before[i]);
    }
    return 0;
}

static bool should_fold(const struct network *n, const struct step *step,
                        const struct loader *loader, const bool *weight_sources)
{
    for (size_t i = 0; i < step->input_count; i++)
        if (step_has_input(step, i) && !step_constant(step, loader, i))
            return false;
    bool wanted = n->passes & PASS_FOLD_CONSTANTS;
    for (size_t i = 0; i < step->output_count; i++)
        wanted |= step->outputs[i] != NO_VALUE && weight_sources[step->outputs[i]];
    return wanted;
}

static int prepare_and_fold(struct network *n, const struct loader *loader, struct error *e)
{
    bool *weight_sources = find_weight_sources(n->graph);
    size_t budget = MIN(MAX_FOLDED_BYTES, n->max_bytes);
    int status = weight_sources ? 0 : fail_no_memory(e);
    for (struct step *step = n->steps; status == 0 && step < n->steps + n->step_count; step++)
        if (prepare_step(step, loader, e) < 0 ||
            (should_fold(n, step, loader, weight_sources) &&
             (pack_step(n, step, loader, e) < 0 || fold_step(n, step, &budget, e) < 0)))
            status = steps_fail(n, step, e);
    free(weight_sources);
    return status;
}

static int load(struct network *n, struct error *e)
{
    const struct loader loader = {n->graph,
                                  n->kernels,
                                  &n->pool,
                                  n->bytes,
                                  .winograd = n->passes & PASS_WINOGRAD && n->kernels->winograd,
                                  .eight_bit = n->eight_bit,
                                  .copy_repeats = n->passes & PASS_SKIP_FLAT};
    if (count_ranges(n->graph, e) < 0 || make_steps(n, e) < 0 ||
        prepare_and_fold(n, &loader, e) < 0)
        return -1;
    steps_trace(n);
    if (n->passes & PASS_FUSE_ACTIVATION)
        merge_gates(n);
    if (fuse_steps(n, e) < 0 || (n->eight_bit && choose_bytes(n, e) < 0))
        return -1;
    for (struct step *step = n->steps; step < n->steps + n->step_count; step++)
        if (pack_step(n, step, &loader, e) < 0)
            return steps_fail(n, step, e);
    steps_trace(n);
    return 0;
}

static const struct byte_kernels *byte_kernels_of(const struct network_options *options)
{
    struct error ignored;
    if (options->precision == PRECISION_FLOAT)
        return NULL;
    return byte_kernels_for(options->kernels ? options->kernels
                                             : kernels_get(options->isa, &ignored));
}

struct network *network_new(struct graph *graph, const struct network_options *options,
                            struct error *e)
{
    struct network *n = calloc(1, sizeof *n);
    if (!n) {
        graph_free(graph);
        (void)fail_no_memory(e);
        return NULL;
    }
    n->graph = graph;
    /* The file's size is no bound: nodes can share a weight, and each packs its own copy. */
    n->pool.limit = n->max_bytes = options->max_bytes ? options->max_bytes : DEFAULT_MAX_BYTES;
    n->passes = ALL_PASSES & ~options->disabled_passes;
    n->kernels = options->kernels ? options->kernels : kernels_get(options->isa, e);
    n->bytes = byte_kernels_of(options);
    n->eight_bit = network_is_eight_bit(graph, options);
    if (n->kernels && load(n, e) == 0)
        return n;
    network_free(n);
    return NULL;
}

void network_free(struct network *network)
{
    if (!network)
        return;
    graph_free(network->graph);
    pool_free(&network->pool);
    free(network);
}

const struct graph *network_graph(const struct network *network)
{
    return network->graph;
}

size_t network_bytes(const struct network *network)
{
    return network->pool.bytes + graph_bytes(network->graph);
}

bool network_is_eight_bit(const struct graph *graph, const struct network_options *options)
{
    struct error ignored;
    return !(options->disabled_passes & PASS_EIGHT_BIT) && byte_kernels_of(options) &&
           count_ranges(graph, &ignored) > 0;
}

void network_softmax(const struct network *network, float *values, size_t count)
{
    network->kernels->softmax(values, values, count);
}
