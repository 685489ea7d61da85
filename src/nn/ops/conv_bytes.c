#include "nn/ops/conv_bytes.h"

#include <math.h>
#include <stdlib.h>

#include "nn/ops/arguments.h"
#include "nn/ops/conv.h"
#include "nn/ops/epilogue.h"
#include "nn/ops/walk.h"

enum { BLOCK_HEIGHT = 64, MAX_STAGED_BYTES = 192 * 1024 };
/* With fewer products for a pixel, finding that it repeats takes as long as computing it. */
enum { MIN_PRODUCTS_TO_SKIP = 4096 };
enum { MIN_HEIGHT_TO_SKIP = 17 }; /* a line of text has few flat places */

struct byte_conv {
    struct conv conv; /* first, so that the step's state is that too */
    const struct byte_kernels *kernels;
    /* A tap for each column of the window, which goes through its rows and then the channels. */
    struct byte_matrix weights;
    size_t tap_depth;
    bool copy_repeats;
};

static int pack_filters(const struct step *step, const float *filters, struct error *e)
{
    const struct byte_conv *b = step->state;
    const struct conv *conv = &b->conv;
    const float *scales = step->fusion.after.scale, *factors = step->bytes->factors;
    size_t height = conv->window.y.size, width = conv->window.x.size;
    float *column = calloc(b->weights.depth, sizeof *column);
    if (!column)
        return fail_no_memory(e);
    for (size_t n = 0; n < conv->outputs; n++) {
        for (size_t c = 0; c < conv->inputs; c++) {
            const float factor = (scales ? scales[n] : 1) * (factors ? factors[c] : 1);
            for (size_t y = 0; y < height; y++)
                for (size_t x = 0; x < width; x++)
                    column[x * b->tap_depth + y * conv->inputs + c] = *filters++ * factor;
        }
        byte_matrix_set_column(&b->weights, n, column);
    }
    free(column);
    return 0;
}

static int pack(struct step *step, const struct loader *loader, struct error *e)
{
    if (conv_pack_bias(step, loader, e) < 0)
        return -1;
    const struct conv *conv = step->state;
    struct byte_conv *b = step_new_state(step, loader, sizeof *b, e);
    if (!b)
        return -1;
    *b = (struct byte_conv){*conv, .kernels = loader->bytes};
    b->tap_depth = round_up(conv->window.y.size * conv->inputs, BYTE_GROUP);
    b->weights = byte_matrix_layout(b->tap_depth * conv->window.x.size, conv->outputs, b->kernels);
    b->copy_repeats =
        loader->copy_repeats && b->weights.depth * conv->outputs >= MIN_PRODUCTS_TO_SKIP;
    if (byte_matrix_alloc(&b->weights, loader->pool) < 0)
        return fail_no_memory(e);
    return pack_filters(step, step_constant(step, loader, 1)->data, e);
}

/* The most that a block has, whatever the strip. */
static struct patch largest_block(const struct task *t)
{
    const struct conv *conv = t->step->state;
    struct plane out = view_plane(t->out, 0);
    size_t height = conv_cut(out.height, BLOCK_HEIGHT).size;
    size_t column_bytes =
        window_extent(&conv->window.y, height) * conv->inputs * conv->window.x.stride;
    size_t width = MIN(BYTE_MAX_PIXELS / height, divide_up(MAX_STAGED_BYTES, column_bytes));
    return (struct patch){.height = height, .width = MIN(width, (size_t)out.width)};
}

static size_t scratch_floats(const struct task *t)
{
    const struct conv *conv = t->step->state;
    const struct patch block = largest_block(t);
    const size_t pixels =
        window_extent(&conv->window.y, block.height) * window_extent(&conv->window.x, block.width);
    return divide_up(pixels * conv->inputs + 2 * BYTE_SLACK, sizeof(float));
}

static int infer(struct task *t, struct error *e)
{
    t->out->type = t->step->bytes->gives ? DTYPE_UINT8 : DTYPE_FLOAT32;
    return conv_infer_shape(t, e);
}

/* A line of grey comes row by row; a column is gathered first, so that it fills the vectors. */
static void round_column(const struct task *t, uint8_t *to, struct pixels from, size_t count)
{
    const struct byte_conv *b = t->step->state;
    float gathered[BLOCK_HEIGHT];
    if (b->conv.inputs == 1 && count <= COUNT_OF(gathered)) {
        for (size_t i = 0; i < count; i++)
            gathered[i] = from.data[i * from.stride];
        from = (struct pixels){gathered, 1};
    }
    b->kernels->quantize(to, from, count, b->conv.inputs, t->step->bytes->in);
}

/* The input that a block reads, a column every `x_stride` bytes. */
struct block_input {
    const uint8_t *bytes;
    size_t x_stride;
};

/* It is copied, with zeros around the image, unless it can be read where it lies. */
static struct block_input stage(const struct task *t, struct patch block)
{
    const struct byte_conv *b = t->step->state;
    const struct window *window = &b->conv.window;
    const struct plane in = view_plane(t->in, 0);
    const ptrdiff_t top = (ptrdiff_t)block.top * window->y.stride - t->reach_down.pad;
    const ptrdiff_t left = (ptrdiff_t)block.left * window->x.stride - t->reach.pad;
    const ptrdiff_t height = (ptrdiff_t)window_extent(&window->y, block.height);
    const ptrdiff_t width = (ptrdiff_t)window_extent(&window->x, block.width), pitch = in.channels;
    const ptrdiff_t first = MIN(MAX(-top, 0), height);
    const ptrdiff_t end = MAX(MIN(in.height - top, height), first);
    const bool is_rounded = t->in->type == DTYPE_UINT8;
    if (is_rounded && in.y_stride == pitch && end - first == height && left >= 0 &&
        left + width <= in.width)
        return (struct block_input){view_pixel(t->in, block.item, top, left), in.x_stride};

    const int zero = MIN((int)(t->step->bytes->scale.zero + 0.5F), b->kernels->top);
    uint8_t *to = (uint8_t *)t->scratch;
    for (ptrdiff_t x = left; x < left + width; x++, to += height * pitch) {
        const bool inside = x >= 0 && x < in.width && first < end;
        if (!inside || first > 0)
            memset(to, zero, (inside ? first : height) * pitch);
        if (!inside)
            continue;
        void *from = view_pixel(t->in, block.item, top + first, x);
        if (is_rounded)
            copy_pixels(to + first * pitch, pitch, from, in.y_stride, end - first, pitch);
        else
            round_column(t, to + first * pitch, (struct pixels){from, in.y_stride}, end - first);
        if (end < height)
            memset(to + end * pitch, zero, (height - end) * pitch);
    }
    return (struct block_input){(const uint8_t *)t->scratch, height * pitch};
}

static void convolve_block(const struct task *t, struct patch block)
{
    const struct byte_conv *b = t->step->state;
    const struct conv *conv = &b->conv;
    const struct step_bytes *bytes = t->step->bytes;
    const struct plane out = view_plane(t->out, 0);
    const struct block_input in = stage(t, block);
    b->kernels->multiply(&(struct byte_product){
        .height = block.height,
        .width = block.width,
        .a = in.bytes,
        .scale = bytes->scale,
        .y_step = conv->window.y.stride * conv->inputs,
        .x_step = conv->window.x.stride * in.x_stride,
        .tap_step = conv->window.x.dilation * in.x_stride,
        .tap_count = conv->window.x.size,
        .tap_depth = b->tap_depth,
        .b = &b->weights,
        .bias = conv->bias,
        .low = t->step->fusion.after.low,
        .out = view_pixel(t->out, block.item, (ptrdiff_t)block.top, (ptrdiff_t)block.left),
        .out_y_stride = out.y_stride,
        .out_x_stride = out.x_stride,
        .rounded = bytes->gives ? &bytes->out : NULL,
        .copy_repeats = b->copy_repeats && out.height >= MIN_HEIGHT_TO_SKIP,
    });
    epilogue_of_patch(t, block);
}

static void run(const struct task *t)
{
    const struct patch most = largest_block(t);
    const struct plane out = view_plane(t->out, 0);
    for (int64_t item = 0; item < t->in->shape.dim[0]; item++)
        for (size_t x = 0; x < (size_t)out.width; x += most.width)
            for (size_t y = 0; y < (size_t)out.height; y += most.height)
                convolve_block(t, (struct patch){item, y, x, MIN(most.height, out.height - y),
                                                 MIN(most.width, out.width - x)});
}

/* The input stage has to be the same for every channel, and its Relu the range's own lower end. */
bool conv_bytes_adopt(struct step *step, float low)
{
    static const struct op op = {
        .name = "ByteConv",
        .min_inputs = 2,
        .max_inputs = 3,
        .weights = INPUT(1) | INPUT(2),
        .reads = LAYOUT_PIXELS,
        .writes = LAYOUT_PIXELS,
        .pack = pack,
        .infer = infer,
        .scratch_floats = scratch_floats,
        .run = run,
    };
    const struct conv *conv = step->state;
    const struct affine *before = &step->fusion.before;
    for (size_t c = 1; before->scale && c < conv->inputs; c++)
        if (before->scale[c] != before->scale[0] || before->shift[c] != before->shift[0])
            return false;
    if (conv->groups > 1 || conv->window.y.dilation > 1 || low < before->low ||
        step->fusion.pool_height * step->fusion.pool_width > 1 ||
        (conv->window.y.size * conv->inputs + BYTE_GROUP) * conv->window.x.size > BYTE_MAX_DEPTH)
        return false;
    step->op = &op;
    return true;
}
