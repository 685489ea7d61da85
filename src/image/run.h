/* Where a piece of text lies in a picture, and which way it goes. */
#pragma once

#include <math.h>

#include "image/image.h"

struct corner {
    double x, y;
};

#define RIGHTWARD ((struct corner){1, 0})
#define DOWNWARD ((struct corner){0, 1})

/* A rectangle, in pixels. */
struct run {
    struct corner middle;
    struct corner along; /* of length 1 */
    double length, thickness;
    bool is_tight;  /* it hugs the ink, and has no margins yet */
    float sureness; /* that it is text, from 0 to 1; 1 if its locator cannot say */
};

/* `on` is from the middle towards the end, and `off` towards the feet of the letters. */
static inline struct corner run_point(const struct run *run, double on, double off)
{
    return (struct corner){run->middle.x + on * run->along.x - off * run->along.y,
                           run->middle.y + on * run->along.y + off * run->along.x};
}

/* The reverse: gives `on` as x, and `off` as y. */
static inline struct corner run_place(const struct run *run, struct corner point)
{
    const double x = point.x - run->middle.x, y = point.y - run->middle.y;
    return (struct corner){x * run->along.x + y * run->along.y,
                           y * run->along.x - x * run->along.y};
}

/* Clockwise from the text's top left. */
static inline struct corner run_corner(const struct run *run, int index)
{
    return run_point(run, (index == 1 || index == 2 ? 0.5 : -0.5) * run->length,
                     (index < 2 ? -0.5 : 0.5) * run->thickness);
}

static inline struct box run_bounds(const struct run *run)
{
    const double across = fabs(run->along.x), down = fabs(run->along.y);
    const double x = (across * run->length + down * run->thickness) / 2;
    const double y = (down * run->length + across * run->thickness) / 2;
    return (struct box){(int)lround(run->middle.x - x), (int)lround(run->middle.y - y),
                        (int)lround(run->middle.x + x), (int)lround(run->middle.y + y)};
}

static inline bool run_is_upright(const struct run *run)
{
    return fabs(run->along.y) > fabs(run->along.x);
}

/* Whether it goes straight to the right or straight down. */
static inline bool run_is_square(const struct run *run)
{
    return run->along.x == 1 || run->along.y == 1;
}

/* A run like this square one, that fills the box. */
static inline struct run run_in_box(struct run run, struct box b)
{
    run.middle = (struct corner){(b.x1 + b.x2) / 2.0, (b.y1 + b.y2) / 2.0};
    run.length = run_is_upright(&run) ? box_height(b) : box_width(b);
    run.thickness = run_is_upright(&run) ? box_width(b) : box_height(b);
    return run;
}

/* The part from one place along it to another. */
static inline struct run run_part(struct run run, double from, double to)
{
    run.middle = run_point(&run, (from + to) / 2, 0);
    run.length = to - from;
    return run;
}

static inline struct run run_moved(struct run run, int dx, int dy)
{
    run.middle = (struct corner){run.middle.x + dx, run.middle.y + dy};
    return run;
}
