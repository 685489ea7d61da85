#include "crop/warp.h"

enum { TAPS = 4, MAX_CHANNELS = 4 };
/* A region may stick out of its picture, but not cover this many times its area, or a square's of
 * this side. */
enum { MAX_COVER = 16, SMALL_SIDE = 64 };

/* From (u, v) in the unit square to (origin + u across + v down) / (1 + u far_u + v far_v). */
struct projection {
    struct corner origin, across, down;
    double far_u, far_v;
};

static struct corner minus(struct corner a, struct corner b)
{
    return (struct corner){a.x - b.x, a.y - b.y};
}

static double cross(struct corner a, struct corner b)
{
    return a.x * b.y - a.y * b.x;
}

static double distance(struct corner a, struct corner b)
{
    return hypot(a.x - b.x, a.y - b.y);
}

static bool is_convex_and_clockwise(const struct corner *c)
{
    for (int i = 0; i < 4; i++)
        if (!(cross(minus(c[(i + 1) % 4], c[i]), minus(c[(i + 2) % 4], c[(i + 1) % 4])) > 0))
            return false;
    return true;
}

static struct projection projection_onto(const struct corner *c)
{
    const struct corner right = minus(c[1], c[2]), bottom = minus(c[3], c[2]);
    const struct corner skew = minus(minus(c[0], c[1]), bottom);
    const double u = cross(skew, bottom) / cross(right, bottom);
    const double v = cross(right, skew) / cross(right, bottom);
    return (struct projection){.origin = c[0],
                               .across = {c[1].x * (1 + u) - c[0].x, c[1].y * (1 + u) - c[0].y},
                               .down = {c[3].x * (1 + v) - c[0].x, c[3].y * (1 + v) - c[0].y},
                               .far_u = u,
                               .far_v = v};
}

struct cubic {
    int index[TAPS];
    float weight[TAPS];
};

/* Catmull-Rom, which keeps small type sharper than a linear blend does. */
static struct cubic cubic_at(double place, int size)
{
    place = fmin(fmax(place - 0.5, 0), size - 1);
    const int whole = (int)place;
    const float t = (float)(place - whole), s = 1 - t;
    struct cubic cubic = {.weight = {-0.5F * t * s * s, s + t * s * (1 - 1.5F * t),
                                     t + t * s * (1 - 1.5F * s), -0.5F * t * t * s}};
    for (int i = 0; i < TAPS; i++)
        cubic.index[i] = MIN(MAX(whole - 1 + i, 0), size - 1);
    return cubic;
}

static void sample(const struct image *picture, double x, double y, uint8_t *out)
{
    const struct cubic across = cubic_at(x, picture->width), down = cubic_at(y, picture->height);
    float sums[MAX_CHANNELS] = {0};
    for (int j = 0; j < TAPS; j++) {
        const uint8_t *row = image_row(picture, down.index[j]);
        for (int i = 0; i < TAPS; i++) {
            const uint8_t *pixel = row + (size_t)across.index[i] * picture->channels;
            const float weight = down.weight[j] * across.weight[i];
            for (int c = 0; c < picture->channels; c++)
                sums[c] += weight * (float)pixel[c];
        }
    }
    for (int c = 0; c < picture->channels; c++)
        out[c] = (uint8_t)MIN(MAX(sums[c] + 0.5F, 0), 255);
}

int warp_region(const struct image *picture, const struct region *region, struct image *out,
                struct error *e)
{
    const struct corner *c = region->corners;
    const double width = fmax(1, round(fmax(distance(c[0], c[1]), distance(c[3], c[2]))));
    const double height = fmax(1, round(fmax(distance(c[0], c[3]), distance(c[1], c[2]))));
    const double area = (double)MAX(picture->width, SMALL_SIDE) * MAX(picture->height, SMALL_SIDE);
    if (!is_convex_and_clockwise(c) || !(width * height <= MAX_COVER * area) ||
        fmax(width, height) > IMAGE_MAX_SIDE)
        return fail(e, ERR_BAD_AREA, "a region is twisted, or far larger than its picture");
    if (image_new(out, (int)width, (int)height, picture->channels, e) < 0)
        return -1;
    out->padded = picture->padded;
    const struct projection p = projection_onto(c);
    for (int y = 0; y < out->height; y++) {
        uint8_t *to = image_row(out, y);
        const double v = (y + 0.5) / height;
        for (int x = 0; x < out->width; x++, to += out->channels) {
            const double u = (x + 0.5) / width, near = 1 / (1 + u * p.far_u + v * p.far_v);
            sample(picture, (p.origin.x + u * p.across.x + v * p.down.x) * near,
                   (p.origin.y + u * p.across.y + v * p.down.y) * near, to);
        }
    }
    return 0;
}
