#include "nn/export/standalone.h"

#include <stdio.h>

#include "nn/exec/plan.h"
#include "nn/export/check.h"
#include "nn/export/emit.h"
#include "nn/export/source.h"
#include "nn/ops/walk.h"

static const char helpers_text[] =
    "/* Written by cnocrd export-c. */\n"
    "#include \"model.h\"\n\n"
    "#include <math.h>\n\n"
    "#ifdef __GNUC__\n"
    "#define HELPER static inline __attribute__((unused))\n"
    "#else\n"
    "#define HELPER static inline\n"
    "#endif\n\n"
    "HELPER float larger(float a, float b)\n{\n    return a > b ? a : b;\n}\n\n"
    "HELPER float clamp(float x, float low, float high)\n{\n"
    "    x = x < low ? low : x;\n    return x > high ? high : x;\n}\n\n"
    "HELPER float sigmoid(float x)\n{\n    return 1 / (1 + expf(-x));\n}\n\n"
    "HELPER void add_scaled(float *restrict y, float a, const float *restrict x, long n)\n{\n"
    "    for (long i = 0; i < n; i++)\n        y[i] += a * x[i];\n}\n\n";

static void write_header(struct buffer *out, const struct shape *input, const struct shape *output)
{
    buffer_printf(out,
                  "/* Written by cnocrd export-c. */\n"
                  "#ifndef MODEL_H\n#define MODEL_H\n\n"
                  "#define MODEL_INPUT_SIZE %zu /* floats: %s, row-major */\n"
                  "#define MODEL_OUTPUT_SIZE %zu /* floats: %s, row-major */\n\n"
                  "#ifdef __cplusplus\nextern \"C\"\n#endif\n"
                  "/* Works in static memory, so only one call may be under way at a time. */\n"
                  "void model_run(const float *input, float *output);\n\n#endif\n",
                  shape_elements(input), shape_text(input).text, shape_elements(output),
                  shape_text(output).text);
}

static void write_address(struct buffer *out, const struct plan *plan, const struct view *view)
{
    const struct block *block = &plan->blocks[view->block];
    if (block->input >= 0)
        buffer_printf(out, "input + %td", view->offset);
    else
        buffer_printf(out, "arena + %td",
                      (ptrdiff_t)(block->offset / sizeof(float)) + view->offset);
}

/* Writes a known input out as a dense array, and makes the view one of that array. */
static int write_constant(struct buffer *out, const char *name, struct plan *plan,
                          struct view *view, struct error *e)
{
    struct tensor dense = {view->type, view->shape, NULL};
    dense.data = pool_alloc(&plan->pool, shape_elements(&dense.shape), sizeof(float));
    if (!dense.data)
        return fail_no_memory(e);
    const struct view from = *view;
    *view = view_of_tensor(&dense);
    view_copy(view, &from);
    source_array(out, name, dense.data, shape_elements(&dense.shape), 0);
    return 0;
}

static int write_operand(struct buffer *out, struct plan *plan, struct view *view, bool is_input,
                         size_t index, struct error *e)
{
    char name[32];
    snprintf(name, sizeof name, "%s%zu", is_input ? "in" : "out", index);
    if (!view->type)
        return 0;
    if (view->type != DTYPE_FLOAT32)
        return fail(e, ERR_UNSUPPORTED_MODEL, "cannot be exported with %s data",
                    dtype_name(view->type));
    if (view->data)
        return write_constant(out, name, plan, view, e);
    buffer_printf(out, "    %sfloat *%s = ", is_input ? "const " : "", name);
    write_address(out, plan, view);
    buffer_puts(out, ";\n");
    return 0;
}

static int write_task(struct buffer *out, struct plan *plan, size_t index, struct error *e)
{
    const struct task *task = &plan->tasks[index].task;
    buffer_printf(out, "/* %s ", task->op->name);
    source_comment_text(out, task->step ? task->step->node->name : "the output");
    buffer_printf(out,
                  ", to %s */\nstatic void task_%zu(const float *input)\n{\n    (void)input;\n",
                  shape_text(&task->out->shape).text, index);
    int status = 0;
    for (size_t i = 0; status == 0 && i < task->input_count; i++)
        status = write_operand(out, plan, &task->in[i], true, i, e);
    for (size_t i = 0; status == 0 && i < task->output_count; i++)
        status = write_operand(out, plan, &task->out[i], false, i, e);
    if (status < 0 || emit_task(out, task, e) < 0)
        return task->step ? fail_at(e, task->step) : -1;
    buffer_puts(out, "}\n\n");
    return 0;
}

static int write_source(struct buffer *out, struct plan *plan, struct error *e)
{
    buffer_printf(out, "%sstatic float arena[%zu];\n\n", helpers_text,
                  plan->arena_bytes / sizeof(float));
    for (size_t i = 0; i < plan->task_count; i++)
        if (write_task(out, plan, i, e) < 0)
            return -1;
    buffer_puts(out, "void model_run(const float *input, float *output)\n{\n");
    for (size_t i = 0; i < plan->task_count; i++)
        buffer_printf(out, "    task_%zu(input);\n", i);
    buffer_puts(out, "    const float *result = ");
    write_address(out, plan, plan->outputs);
    buffer_puts(out, ";\n    for (long i = 0; i < MODEL_OUTPUT_SIZE; i++)\n"
                     "        output[i] = result[i];\n}\n");
    return 0;
}

int export_c(struct graph *graph, const struct shape *shape, struct exported *out, struct error *e)
{
    struct plan plan = {0};
    struct sample sample = {0};
    *out = (struct exported){{{.name = "model.h"}, {.name = "model.c"}, {.name = "check.c"}}};
    struct network *network = export_network(graph, e);
    int status = -1;
    if (network && sample_make(&sample, network, shape, e) == 0 &&
        plan_make(&plan, network, &sample.input, e) == 0) {
        write_header(&out->files[0].content, shape, &sample.output.shape);
        status = write_source(&out->files[1].content, &plan, e);
        write_check(&out->files[2].content, &sample);
    }
    sample_free(&sample);
    plan_free(&plan);
    network_free(network);
    return status;
}
