#include "nn/export/check.h"

#include "nn/export/source.h"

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

void write_check(struct buffer *out, const struct sample *sample)
{
    buffer_puts(out, head_text);
    source_array(out, "input", sample->input.data, shape_elements(&sample->input.shape), 0);
    source_array(out, "expected", sample->output.data, shape_elements(&sample->output.shape), 0);
    source_scalar(out, "relative", sample->relative);
    source_scalar(out, "absolute", sample->absolute);
    buffer_puts(out, tail_text);
}
