/* Pictures in memory, and rectangles of them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* Columns x1 to x2 - 1 of rows y1 to y2 - 1. */
struct box {
    int x1, y1, x2, y2;
};

/* No side of an image is longer, and no box reaches further from the origin, so that sums and
 * differences of coordinates fit an int. */
enum { IMAGE_MAX_SIDE = 1 << 26 };

/* Rows of 8-bit samples. Channels: 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA. Start from {0}. */
struct image {
    uint8_t *pixels;
    int width, height, channels;
    bool padded;   /* the fourth channel is not known to be alpha; see image/samples.h */
    size_t stride; /* bytes from one row to the next */
    void *memory;  /* what image_free releases; NULL in a view of someone else's pixels */
};

static inline int box_width(struct box b)
{
    return b.x2 - b.x1;
}

static inline int box_height(struct box b)
{
    return b.y2 - b.y1;
}

static inline bool box_is_empty(struct box b)
{
    return b.x2 <= b.x1 || b.y2 <= b.y1;
}

static inline struct box box_intersection(struct box a, struct box b)
{
    return (struct box){MAX(a.x1, b.x1), MAX(a.y1, b.y1), MIN(a.x2, b.x2), MIN(a.y2, b.y2)};
}

static inline bool boxes_meet(struct box a, struct box b)
{
    return !box_is_empty(box_intersection(a, b));
}

static inline bool box_holds(struct box outer, struct box b)
{
    return b.x1 >= outer.x1 && b.x2 <= outer.x2 && b.y1 >= outer.y1 && b.y2 <= outer.y2;
}

/* The smallest box that holds both; an empty one adds nothing. */
static inline struct box box_union(struct box a, struct box b)
{
    if (box_is_empty(a) || box_is_empty(b))
        return box_is_empty(a) ? b : a;
    return (struct box){MIN(a.x1, b.x1), MIN(a.y1, b.y1), MAX(a.x2, b.x2), MAX(a.y2, b.y2)};
}

static inline struct box box_moved(struct box b, int dx, int dy)
{
    return (struct box){b.x1 + dx, b.y1 + dy, b.x2 + dx, b.y2 + dy};
}

static inline struct box box_grown(struct box b, int dx, int dy)
{
    return (struct box){b.x1 - dx, b.y1 - dy, b.x2 + dx, b.y2 + dy};
}

static inline struct box image_box(const struct image *image)
{
    return (struct box){0, 0, image->width, image->height};
}

static inline uint8_t *image_row(const struct image *image, int y)
{
    return image->pixels + (size_t)y * image->stride;
}

static inline bool image_has_alpha(const struct image *image)
{
    return image->channels % 2 == 0 && !image->padded;
}

/* The pixels are not set. */
int image_new(struct image *image, int width, int height, int channels, struct error *e);
/* Does nothing to a view or to {0}. */
void image_free(struct image *image);
/* A part of the image, without a copy. The box must lie inside it. */
struct image image_view(const struct image *image, struct box box);
void image_fill(const struct image *image, uint8_t value);
void image_invert(const struct image *image);
/* The two have the same size and channels. */
void image_copy(const struct image *to, const struct image *from);
/* Refuses a size that is empty or over the limit. */
int image_check_size(int64_t width, int64_t height, size_t max_pixels, struct error *e);
