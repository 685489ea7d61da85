/* A convolution in 8 bits. Its input is rounded to the range that the model's metadata gives for
 * it: as a block is staged, or already by the convolution before. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "nn/ops/conv.h"
#include "nn/ops/epilogue.h"

/* Followed by the value's name; the text is "LOW HIGH", in whole millionths. */
#define RANGE_KEY "cnocrd.range."
#define MILLION 1e6F

enum { BLOCK_HEIGHT = 64, MAX_STAGED_BYTES = 192 * 1024 };
/* With fewer products for a pixel, finding that it repeats takes as long as computing it. */
enum { MIN_PRODUCTS_TO_SKIP = 4096 };

struct byte_conv {
    const struct byte_kernels *kernels;
    /* A tap for each column of the window, which goes through its rows and then the channels. */
    struct byte_matrix weights;
    size_t tap_depth;
    struct byte_scale scale;
    struct rounding_rule in, out; /* the first from a value before the input stage */
    bool copy_repeats;
};

bool gives_ranges(const struct graph *graph)
{
    for (const struct property *property = graph->metadata; property; property = property->next)
        if (strncmp(property->key, RANGE_KEY, strlen(RANGE_KEY)) == 0)
            return true;
    return false;
}

/* Returns 0 if the model gives none, and 1 if it does. */
static int find_range(const struct step *step, const struct graph *graph, float *low, float *high,
                      struct error *e)
{
    char key[256], *end;
    int length =
        snprintf(key, sizeof key, RANGE_KEY "%s", graph->values[step->node->inputs[0]].name);
    const char *text = (size_t)length < sizeof key ? graph_metadata(graph, key) : NULL;
    if (!text)
        return 0;
    *low = (float)strtoll(text, &end, 10) / MILLION;
    *high = (float)strtoll(end, &end, 10) / MILLION;
    if (*end || *low > 0 || *high <= 0)
        return fail(e, ERR_BAD_MODEL, "%s must be two whole numbers around 0, not '%s'", key, text);
    return 1;
}

/* The input stage has to be the same for every channel, and its Relu the range's own lower end. */
static bool suits_bytes(const struct conv *conv, const struct fusion *fusion, float low)
{
    const struct affine *before = &fusion->before;
    for (size_t c = 1; before->scale && c < conv->inputs; c++)
        if (before->scale[c] != before->scale[0] || before->shift[c] != before->shift[0])
            return false;
    return conv->groups == 1 && conv->window.y.dilation == 1 && low >= before->low &&
           fusion->pool_height * fusion->pool_width == 1 &&
           (conv->window.y.size * conv->inputs + BYTE_GROUP) * conv->window.x.size <=
               BYTE_MAX_DEPTH;
}

static int pack_filters(const struct conv *conv, const float *filters, const float *scales,
                        struct error *e)
{
    const struct byte_conv *b = conv->bytes;
    size_t height = conv->window.y.size, width = conv->window.x.size;
    float *column = calloc(b->weights.depth, sizeof *column);
    if (!column)
        return fail_no_memory(e);
    for (size_t n = 0; n < conv->outputs; n++) {
        for (size_t c = 0; c < conv->inputs; c++)
            for (size_t y = 0; y < height; y++)
                for (size_t x = 0; x < width; x++)
                    column[x * b->tap_depth + y * conv->inputs + c] = *filters++ * scales[n];
        byte_matrix_set_column(&b->weights, n, column);
    }
    free(column);
    return 0;
}

int conv_bytes_pack(struct step *step, const struct loader *loader, const float *filters,
                    const float *scales, struct error *e)
{
    struct conv *conv = step->state;
    const struct affine *before = &step->fusion.before;
    float low, high;
    int found = find_range(step, loader->graph, &low, &high, e);
    if (found <= 0 || !suits_bytes(conv, &step->fusion, low))
        return MIN(found, 0);
    struct byte_conv *b = conv->bytes = pool_alloc(loader->pool, 1, sizeof *b);
    if (!b)
        return fail_no_memory(e);
    conv->method = CONV_BYTES;
    b->kernels = loader->bytes;
    b->tap_depth = round_up(conv->window.y.size * conv->inputs, BYTE_GROUP);
    b->weights = byte_matrix_layout(b->tap_depth * conv->window.x.size, conv->outputs, b->kernels);
    b->scale = byte_scale_of(b->kernels, low, high);
    b->in.scale = (before->scale ? before->scale[0] : 1) / b->scale.unit;
    b->in.shift = (before->scale ? before->shift[0] : 0) / b->scale.unit + b->scale.zero;
    b->copy_repeats =
        loader->copy_repeats && b->weights.depth * conv->outputs >= MIN_PRODUCTS_TO_SKIP;
    if (byte_matrix_alloc(&b->weights, loader->pool) < 0)
        return fail_no_memory(e);
    return pack_filters(conv, filters, scales, e);
}

void conv_bytes_link(struct step *first, struct step *second)
{
    if (!op_is(first->op, "Conv") || !op_is(second->op, "Conv"))
        return;
    struct conv *giver = first->state, *taker = second->state;
    if (!giver->bytes || !taker->bytes || giver->outputs != taker->inputs ||
        giver->outputs % BYTE_RESULT_UNIT || first->fusion.activation.curve)
        return;
    giver->gives_bytes = taker->takes_bytes = true;
    giver->bytes->out = taker->bytes->in;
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

static size_t staged_bytes(const struct conv *conv, struct patch block)
{
    return window_extent(&conv->window.y, block.height) *
           window_extent(&conv->window.x, block.width) * conv->inputs;
}

void conv_bytes_size(struct task *t)
{
    t->scratch_floats =
        divide_up(staged_bytes(t->step->state, largest_block(t)) + 2 * BYTE_SLACK, sizeof(float));
}

/* Rounds the input that a block needs, with zeros around the image. Returns a column's bytes. */
static size_t stage(const struct task *t, const struct plane *in, struct patch block)
{
    const struct conv *conv = t->step->state;
    const struct byte_conv *b = conv->bytes;
    ptrdiff_t top = (ptrdiff_t)block.top * conv->window.y.stride - t->reach_down.pad;
    ptrdiff_t left = (ptrdiff_t)block.left * conv->window.x.stride - t->reach.pad;
    ptrdiff_t height = (ptrdiff_t)window_extent(&conv->window.y, block.height),
              pitch = (ptrdiff_t)conv->inputs;
    ptrdiff_t width = (ptrdiff_t)window_extent(&conv->window.x, block.width);
    ptrdiff_t first = MIN(MAX(-top, 0), height), end = MAX(MIN(in->height - top, height), first);
    int zero = MIN((int)(b->scale.zero + 0.5F), b->kernels->top);
    uint8_t *to = (uint8_t *)t->scratch;
    for (ptrdiff_t x = left; x < left + width; x++, to += height * pitch) {
        bool inside = x >= 0 && x < in->width && first < end;
        if (!inside || first > 0)
            memset(to, zero, (inside ? first : height) * pitch);
        if (inside && conv->takes_bytes)
            memcpy(to + first * pitch, plane_pixel(in, top + first, x), (end - first) * pitch);
        else if (inside)
            b->kernels->quantize(to + first * pitch,
                                 (struct pixels){plane_pixel(in, top + first, x), in->y_stride},
                                 end - first, pitch, b->in);
        if (inside && end < height)
            memset(to + end * pitch, zero, (height - end) * pitch);
    }
    return height * pitch;
}

static void convolve_block(const struct task *t, const struct plane *out, const struct plane *in,
                           struct patch block)
{
    const struct conv *conv = t->step->state;
    const struct byte_conv *b = conv->bytes;
    size_t column_bytes = stage(t, in, block);
    b->kernels->multiply(&(struct byte_product){
        .height = block.height,
        .width = block.width,
        .a = (const uint8_t *)t->scratch,
        .scale = b->scale,
        .y_step = conv->window.y.stride * conv->inputs,
        .x_step = conv->window.x.stride * column_bytes,
        .tap_step = conv->window.x.dilation * column_bytes,
        .tap_count = conv->window.x.size,
        .tap_depth = b->tap_depth,
        .b = &b->weights,
        .bias = conv->bias,
        .low = t->step->fusion.after.low,
        .out = plane_pixel(out, (ptrdiff_t)block.top, (ptrdiff_t)block.left),
        .out_y_stride = out->y_stride,
        .out_x_stride = out->x_stride,
        .rounded = conv->gives_bytes ? &b->out : NULL,
        .copy_repeats = b->copy_repeats,
    });
    epilogue_of_patch(t, block);
}

void conv_bytes_run(const struct task *t)
{
    const struct patch most = largest_block(t);
    for (int64_t item = 0; item < t->in->shape.dim[0]; item++) {
        struct plane out = view_plane(t->out, item), in = view_plane(t->in, item);
        for (size_t x = 0; x < (size_t)out.width; x += most.width)
            for (size_t y = 0; y < (size_t)out.height; y += most.height)
                convolve_block(t, &out, &in,
                               (struct patch){item, y, x, MIN(most.height, out.height - y),
                                              MIN(most.width, out.width - x)});
    }
}
