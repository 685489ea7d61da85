#include "nn/export/check.h"

#include <math.h>

#include "nn/exec/runner.h"
#include "nn/export/source.h"
#include "nn/ops/table.h"

static const char head_text[] =
    "/* Written by cnocrd export-c: checks model_run against an answer of cnocrd's executor. */\n"
    "#include <math.h>\n#include <stdio.h>\n\n#include \"model.h\"\n\nint main(void)\n{\n";

static const char tail_text[] =
    "    static float output[MODEL_OUTPUT_SIZE];\n"
    "    long wrong = 0;\n"
    "    model_run(input, output);\n"
    "    for (long i = 0; i < MODEL_OUTPUT_SIZE; i++) {\n"
    "        float got = output[i], want = expected[i];\n"
    "        if (isfinite(want) ? fabsf(got - want) <= relative * fabsf(want) + absolute\n"
    "                           : got == want || (isnan(got) && isnan(want)))\n"
    "            continue;\n"
    "        if (wrong++ == 0)\n"
    "            fprintf(stderr, \"output %ld is %g, expected %g\\n\", i, got, want);\n"
    "    }\n"
    "    printf(\"%ld of %ld outputs differ\\n\", wrong, (long)MODEL_OUTPUT_SIZE);\n"
    "    return wrong > 0;\n"
    "}\n";

/* Short dark and light runs under noise, from 0 to 1, which wake more units than noise alone. */
static void invent_input(float *values, size_t count)
{
    uint32_t state = 1;
    float level = 0;
    for (size_t i = 0; i < count; i++) {
        state = state * 1664525U + 1013904223U;
        if (state >> 30 == 0)
            level = 0.75F - level;
        values[i] = level + (float)(state >> 8 & 0xFF) / 1024;
    }
}

/* Sums that cancel are only as exact as their largest terms. Probabilities do not cancel, and a
 * changed weight may show in none but the smallest of them. */
static float absolute_tolerance(const struct plan *plan, const struct tensor *output)
{
    size_t last = plan->task_count;
    while (last > 0 && plan->tasks[last - 1].task.op == &op_copy)
        last--;
    if (last > 0 && op_is(plan->tasks[last - 1].task.op, "Softmax"))
        return 1e-30F;
    float largest = 0;
    for (size_t i = 0; i < shape_elements(&output->shape); i++) {
        float size = fabsf(((const float *)output->data)[i]);
        largest = isfinite(size) ? MAX(largest, size) : largest;
    }
    return 1e-5F * largest;
}

int export_check(struct buffer *out, const struct plan *plan, const struct shape *shape,
                 struct error *e)
{
    struct tensor input = {DTYPE_FLOAT32, *shape, NULL}, output;
    if (tensor_alloc(&input, e) < 0)
        return -1;
    invent_input(input.data, shape_elements(shape));
    struct runner *runner = runner_new();
    int status = runner ? runner_run(runner, plan->network, &input, &output, e) : fail_no_memory(e);
    if (status == 0) {
        buffer_puts(out, head_text);
        source_array(out, "input", input.data, shape_elements(shape), 0);
        source_array(out, "expected", output.data, shape_elements(&output.shape), 0);
        source_scalar(out, "relative", 1e-3F);
        source_scalar(out, "absolute", absolute_tolerance(plan, &output));
        buffer_puts(out, tail_text);
    }
    runner_free(runner);
    tensor_free(&input);
    return status;
}
