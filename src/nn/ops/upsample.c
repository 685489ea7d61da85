/* Operators that change an image's height and width. */
#include <math.h>

#include "nn/ops/arguments.h"
#include "nn/ops/table.h"
#include "nn/ops/walk.h"

enum { X, REGION, SCALES, SIZES };
enum { FIRST_RESIZE_OPSET = 11, MAX_BLOCKSIZE = 1 << 14 };

enum mapping { HALF_PIXEL, PYTORCH_HALF_PIXEL, ALIGN_CORNERS, ASYMMETRIC };
enum rounding { ROUND_PREFER_FLOOR, ROUND_PREFER_CEIL, ROUND_FLOOR, ROUND_CEIL };

/* The state of a Resize step. */
struct resizing {
    bool linear;
    enum mapping mapping;
    enum rounding rounding;
    size_t scale_count;
    float scales[MAX_RANK];
};

/* The index of the attribute's text among `names`, of which the first is the default. */
static int choose(const struct step *step, const char *attribute, const char *const names[],
                  struct error *e)
{
    const char *given = attribute_string(step, attribute, names[0]);
    for (int i = 0; names[i]; i++)
        if (strcmp(given, names[i]) == 0)
            return i;
    return fail(e, ERR_UNSUPPORTED_MODEL, "%s '%s' is not supported", attribute, given);
}
#define CHOOSE(step, attribute, e, ...) \
    choose(step, attribute, (const char *const[]){__VA_ARGS__, NULL}, e)

static int resize_prepare(struct step *step, const struct loader *loader, struct error *e)
{
    if (step->opset < FIRST_RESIZE_OPSET)
        return fail(e, ERR_UNSUPPORTED_MODEL, "needs opset %d or newer", FIRST_RESIZE_OPSET);
    int mode = CHOOSE(step, "mode", e, "nearest", "linear");
    int mapping = CHOOSE(step, "coordinate_transformation_mode", e, "half_pixel",
                         "pytorch_half_pixel", "align_corners", "asymmetric");
    int rounding =
        CHOOSE(step, "nearest_mode", e, "round_prefer_floor", "round_prefer_ceil", "floor", "ceil");
    if (mode < 0 || mapping < 0 || rounding < 0 ||
        CHOOSE(step, "keep_aspect_ratio_policy", e, "stretch") < 0)
        return -1;
    if (attribute_int(step, "antialias", 0))
        return fail(e, ERR_UNSUPPORTED_MODEL, "antialias is not supported");
    const struct tensor *scales = step_constant(step, loader, SCALES);
    struct resizing *r = step_new_state(step, loader, sizeof *r, e);
    if (!r)
        return -1;
    *r = (struct resizing){mode, mapping, rounding,
                           .scale_count = scales ? shape_elements(&scales->shape) : 0};
    if (r->scale_count > MAX_RANK)
        return fail(e, ERR_BAD_MODEL, "has more scales than a tensor has axes");
    for (size_t i = 0; scales && i < r->scale_count; i++)
        r->scales[i] = ((const float *)scales->data)[i];
    return 0;
}

/* How one axis changes. */
struct stretch {
    int64_t from, to;
    float scale;
};

static int find_stretches(const struct task *t, struct stretch stretches[4], struct error *e)
{
    const struct resizing *r = t->step->state;
    struct integers sizes, axes;
    if (expect_rank(t->in, 4, 4, e) < 0 || task_integers(t, SIZES, "sizes", &sizes, e) < 0 ||
        task_integers(t, SIZES + 1, "axes", &axes, e) < 0 || resolve_axes(&axes, 4, e) < 0)
        return -1;
    if (!axes.given)
        axes = (struct integers){true, 4, {0, 1, 2, 3}};
    if (sizes.count + (int)r->scale_count != axes.count || (sizes.count && r->scale_count))
        return fail(e, ERR_BAD_MODEL, "needs either a scale or a size for each of %d axes",
                    axes.count);
    for (int axis = 0; axis < 4; axis++)
        stretches[axis] = (struct stretch){t->in->shape.dim[axis], t->in->shape.dim[axis], 1};
    for (int i = 0; i < axes.count; i++) {
        struct stretch *s = &stretches[axes.at[i]];
        float length = sizes.count ? (float)sizes.at[i] : (float)s->from * r->scales[i];
        if (!(length >= 1 && length <= (float)MAX_ELEMENTS) || s->from == 0)
            return fail(e, ERR_BAD_TENSOR, "axis %d of %s would have the length %g",
                        (int)axes.at[i], shape_text(&t->in->shape).text, length);
        s->to = sizes.count ? sizes.at[i] : (int64_t)length;
        s->scale = sizes.count ? length / (float)s->from : r->scales[i];
        /* The standard and ONNX Runtime differ in where the last corner then is. */
        if (r->mapping == ALIGN_CORNERS && length != (float)s->to)
            return fail(e, ERR_UNSUPPORTED_MODEL,
                        "align_corners needs scales that give whole lengths");
    }
    if (stretches[0].scale != 1 || stretches[1].scale != 1)
        return fail(e, ERR_UNSUPPORTED_MODEL, "only the last two axes can be resized");
    return 0;
}

/* Where an index of the result lies in the input: a whole number, unless the mode is linear. */
static float source_of(const struct resizing *r, const struct stretch *s, int64_t index)
{
    float at = ((float)index + 0.5F) / s->scale - 0.5F;
    if (r->mapping == ASYMMETRIC)
        at = (float)index / s->scale;
    else if (r->mapping != HALF_PIXEL && s->to == 1)
        at = 0;
    else if (r->mapping == ALIGN_CORNERS)
        at = (float)index * (float)(s->from - 1) / (float)(s->to - 1);
    if (!r->linear)
        at = r->rounding == ROUND_FLOOR         ? floorf(at)
             : r->rounding == ROUND_CEIL        ? ceilf(at)
             : r->rounding == ROUND_PREFER_CEIL ? floorf(at + 0.5F)
                                                : ceilf(at - 0.5F);
    return fminf(fmaxf(at, 0), (float)(s->from - 1));
}

/* Whether each index is just repeated. */
static bool repeats(const struct resizing *r, const struct stretch *s)
{
    int64_t zoom = s->to / s->from;
    bool same = !r->linear && s->to % s->from == 0;
    for (int64_t from = 0; same && from < s->from; from++) /* the source never goes back */
        same = source_of(r, s, from * zoom) == (float)from &&
               source_of(r, s, (from + 1) * zoom - 1) == (float)from;
    return same;
}

static int resize_infer(struct task *t, struct error *e)
{
    struct stretch s[4];
    if (find_stretches(t, s, e) < 0)
        return -1;
    t->out->shape.dim[2] = s[2].to;
    t->out->shape.dim[3] = s[3].to;
    if (repeats(t->step->state, &s[2]) && repeats(t->step->state, &s[3])) {
        t->reach_down = ZOOMED(s[2].to / s[2].from);
        t->reach = ZOOMED(s[3].to / s[3].from);
    }
    return 0;
}

static void repeat_pixels(const struct task *t, int64_t item)
{
    const struct plane out = view_plane(t->out, item), in = view_plane(t->in, item);
    const ptrdiff_t size = (ptrdiff_t)dtype_size(t->in->type), down = t->reach_down.zoom;
    for (ptrdiff_t x = 0; x < out.width; x++)
        for (ptrdiff_t y = 0; y < down; y++)
            copy_pixels(view_pixel(t->out, item, y, x), down * out.y_stride * size,
                        view_pixel(t->in, item, 0, x / t->reach.zoom), in.y_stride * size,
                        in.height, in.channels * size);
}

static void interpolate(const struct task *t, int64_t item)
{
    const struct resizing *r = t->step->state;
    const struct plane out = view_plane(t->out, item), in = view_plane(t->in, item);
    struct stretch s[4] = {0};
    struct error checked_by_infer;
    find_stretches(t, s, &checked_by_infer);
    for (ptrdiff_t x = 0; x < out.width; x++) {
        float across = source_of(r, &s[3], x), right = across - floorf(across);
        for (ptrdiff_t y = 0; y < out.height; y++) {
            float down = source_of(r, &s[2], y), lower = down - floorf(down);
            const void *nearest = view_pixel(t->in, item, MIN((ptrdiff_t)down, in.height - 1),
                                             MIN((ptrdiff_t)across, in.width - 1));
            if (!r->linear) {
                memcpy(view_pixel(t->out, item, y, x), nearest,
                       in.channels * dtype_size(t->in->type));
                continue;
            }
            const float *p = nearest, *q = right > 0 ? p + in.x_stride : p;
            ptrdiff_t below = lower > 0 ? in.y_stride : 0;
            float *to = plane_pixel(&out, y, x);
            for (ptrdiff_t c = 0; c < in.channels; c++)
                to[c] = (p[c] * (1 - lower) + p[c + below] * lower) * (1 - right) +
                        (q[c] * (1 - lower) + q[c + below] * lower) * right;
        }
    }
}

static void resize_run(const struct task *t)
{
    for (int64_t item = 0; item < t->in->shape.dim[0]; item++)
        (t->reach.span ? repeat_pixels : interpolate)(t, item);
}

static int depth_to_space_infer(struct task *t, struct error *e)
{
    int64_t size = attribute_int(t->step, "blocksize", 0), *dim = t->out->shape.dim;
    if (expect_rank(t->in, 4, 4, e) < 0 || CHOOSE(t->step, "mode", e, "DCR", "CRD") < 0)
        return -1;
    if (size < 1 || size > MAX_BLOCKSIZE || dim[1] % (size * size))
        return fail(e, ERR_BAD_TENSOR, "the blocksize does not fit %s",
                    shape_text(&t->in->shape).text);
    dim[1] /= size * size;
    dim[2] *= size;
    dim[3] *= size;
    t->reach = t->reach_down = ZOOMED(size);
    return 0;
}

static void depth_to_space_run(const struct task *t)
{
    int64_t size = t->reach.zoom, channels = t->out->shape.dim[1];
    struct view to = view_of_blocks(t->out, size, size), from = to;
    const ptrdiff_t *in = t->in->stride;
    bool blocks_last = strcmp(attribute_string(t->step, "mode", "DCR"), "CRD") == 0;
    ptrdiff_t in_block = blocks_last ? in[1] : channels * in[1];
    const ptrdiff_t strides[] = {
        in[0], blocks_last ? size * size * in[1] : in[1], in[2], in[3], size * in_block, in_block};
    memcpy(from.stride, strides, sizeof strides);
    from.data = t->in->data;
    view_copy(&to, &from);
}

const struct op resize_ops[] = {
    {
        .name = "Resize",
        .notes = "Nearest and linear, on the last two of four axes; no antialias or cropping.",
        .attributes =
            "mode:s coordinate_transformation_mode:s nearest_mode:s axes:I antialias:i "
            "keep_aspect_ratio_policy:s cubic_coeff_a:f exclude_outside:i extrapolation_value:f",
        .min_inputs = 1,
        .max_inputs = 4,
        .weights = INPUT(REGION) | INPUT(SCALES),
        .indices = INPUT(SIZES),
        .reads = LAYOUT_PIXELS,
        .writes = LAYOUT_PIXELS,
        .prepare = resize_prepare,
        .infer = resize_infer,
        .run = resize_run,
    },
    {
        .name = "DepthToSpace",
        .attributes = "blocksize:i mode:s",
        .min_inputs = 1,
        .max_inputs = 1,
        .writes = LAYOUT_PIXELS,
        .infer = depth_to_space_infer,
        .run = depth_to_space_run,
    },
    {0},
};
