/* Convolutions and pools. */

#include "nn/export/emit.h"
#include "nn/export/source.h"
#include "nn/ops/arguments.h"
#include "nn/ops/conv.h"
#include "nn/ops/table.h"

static void emit_geometry(struct buffer *out, const struct task *t, const struct window *w)
{
    struct plane from = view_plane(t->in, 0), to = view_plane(t->out, 0);
    SOURCE_SIZES(out, {"BATCH", t->in->shape.dim[0]}, {"IN_H", from.height}, {"IN_W", from.width},
                 {"OUT_H", to.height}, {"OUT_W", to.width}, {"IN_ITEM", t->in->stride[0]},
                 {"IN_Y", from.y_stride}, {"IN_X", from.x_stride}, {"INPUTS", from.channels},
                 {"OUTPUTS", to.channels}, {"OUT_ITEM", t->out->stride[0]}, {"OUT_Y", to.y_stride},
                 {"OUT_X", to.x_stride}, {"PAD_Y", t->reach_down.pad}, {"PAD_X", t->reach.pad},
                 {"SIZE_Y", w->y.size}, {"SIZE_X", w->x.size}, {"STRIDE_Y", w->y.stride},
                 {"STRIDE_X", w->x.stride}, {"DILATION_Y", w->y.dilation},
                 {"DILATION_X", w->x.dilation});
}

#define FOR_EACH_RESULT                                                                            \
    "    for (long pixel = 0; pixel < (long)BATCH * OUT_W * OUT_H; pixel++) {\n"                   \
    "        long item = pixel / OUT_H / OUT_W, ox = pixel / OUT_H % OUT_W, oy = pixel % OUT_H;\n" \
    "        const float *image = in0 + item * IN_ITEM;\n"                                         \
    "        float *result = out0 + item * OUT_ITEM + oy * OUT_Y + ox * OUT_X;\n"

static const char conv_text[] = FOR_EACH_RESULT
    "        for (long n = 0; n < OUTPUTS; n++)\n"
    "            result[n] = low;\n"
    "        for (long part = 0; part < POOL_H * POOL_W; part++) {\n"
    "            long top = (oy * POOL_H + part % POOL_H) * STRIDE_Y - PAD_Y;\n"
    "            long left = (ox * POOL_W + part / POOL_H) * STRIDE_X - PAD_X;\n"
    "            float sums[OUTPUTS];\n"
    "            for (long n = 0; n < OUTPUTS; n++)\n"
    "                sums[n] = bias[n];\n"
    "            for (long tap = 0; tap < SIZE_X * SIZE_Y; tap++) {\n"
    "                long y = top + tap % SIZE_Y * DILATION_Y, x = left + tap / SIZE_Y * "
    "DILATION_X;\n"
    "                if (y < 0 || y >= IN_H || x < 0 || x >= IN_W)\n"
    "                    continue;\n"
    "                for (long c = 0; c < INPUTS; c++) {\n"
    "                    float v = larger(in_low, image[y * IN_Y + x * IN_X + c] * scale[c] + "
    "shift[c]);\n"
    "                    long row = tap * GROUP_IN + c % GROUP_IN, n = c / GROUP_IN * GROUP_OUT;\n"
    "                    add_scaled(sums + n, v, weights + row * OUTPUTS + n, GROUP_OUT);\n"
    "                }\n"
    "            }\n"
    "            for (long n = 0; n < OUTPUTS; n++)\n"
    "                result[n] = larger(result[n], sums[n]);\n"
    "        }\n"
    "    }\n";

void emit_conv(struct buffer *out, const struct task *t)
{
    const struct conv *conv = t->step->state;
    const struct fusion *fusion = &t->step->fusion;
    emit_geometry(out, t, &conv->window);
    SOURCE_SIZES(out, {"GROUP_IN", conv->inputs / conv->groups},
                 {"GROUP_OUT", conv->outputs / conv->groups}, {"POOL_H", fusion->pool_height},
                 {"POOL_W", fusion->pool_width});
    source_matrices(out, "weights", conv->weights, conv->method == CONV_DIRECT ? conv->groups : 1);
    source_array(out, "bias", conv->bias, conv->outputs, 0);
    source_array(out, "scale", fusion->before.scale, conv->inputs, 1);
    source_array(out, "shift", fusion->before.shift, conv->inputs, 0);
    source_scalar(out, "in_low", fusion->before.low);
    source_scalar(out, "low", fusion->after.low);
    buffer_puts(out, conv_text);
}

static const char pool_text[] =
    FOR_EACH_RESULT "        long count = 0;\n"
                    "        for (long c = 0; c < INPUTS; c++)\n"
                    "            result[c] = AVERAGE ? 0 : -INFINITY;\n"
                    "        for (long tap = 0; tap < SIZE_X * SIZE_Y; tap++) {\n"
                    "            long y = oy * STRIDE_Y - PAD_Y + tap % SIZE_Y * DILATION_Y;\n"
                    "            long x = ox * STRIDE_X - PAD_X + tap / SIZE_Y * DILATION_X;\n"
                    "            int inside = y >= 0 && y < IN_H && x >= 0 && x < IN_W;\n"
                    "            count += COUNT_PADDING ? y < PADDED_H && x < PADDED_W : inside;\n"
                    "            for (long c = 0; inside && c < INPUTS; c++) {\n"
                    "                float v = image[y * IN_Y + x * IN_X + c];\n"
                    "                result[c] = AVERAGE ? result[c] + v : larger(result[c], v);\n"
                    "            }\n"
                    "        }\n"
                    "        for (long c = 0; AVERAGE && c < INPUTS; c++)\n"
                    "            result[c] /= (float)count;\n"
                    "    }\n";

void emit_pool(struct buffer *out, const struct task *t)
{
    const struct window *w = t->step->state;
    struct plane in = view_plane(t->in, 0);
    bool given = w->auto_pad == PAD_AS_GIVEN;
    emit_geometry(out, t, w);
    SOURCE_SIZES(out, {"AVERAGE", op_is(t->op, "AveragePool")},
                 {"COUNT_PADDING", attribute_int(t->step, "count_include_pad", 0) != 0},
                 {"PADDED_H", in.height + (given ? w->y.pad_after : window_span(&w->y))},
                 {"PADDED_W", in.width + (given ? w->x.pad_after : window_span(&w->x))});
    buffer_puts(out, pool_text);
}
