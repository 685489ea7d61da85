/* Runs a network over a picture of 8-bit pixels and hands its result over in pieces, so that
 * neither has to exist in floats. The results are those of runner_run.
 *
 * In a network whose every result follows from the pixels near it, the memory is bounded whatever
 * the picture's size. Any other network (one with a global pool, say) needs its largest values
 * whole. */
#pragma once

#include "base/stop.h"
#include "nn/exec/runner.h"

enum { SCAN_MAX_CHANNELS = 4 };

struct scan_span {
    int first, end;
};

/* A rectangle of the result, whose data lasts only during the call. */
struct scan_tile {
    int whole_height, whole_width, channels; /* of the result */
    int top, left, height, width;
    const float *data; /* at the tile's own corner */
    ptrdiff_t y_stride, x_stride, channel_stride;
};

struct scan {
    /* Channel c of the network's input at (y, x) is
     * pixels[y * row_stride + x * pixel_stride + channel_offset[c]] * scale[c] + shift[c]. */
    const uint8_t *pixels;
    ptrdiff_t row_stride, pixel_stride;
    int height, width, channels;
    int channel_offset[SCAN_MAX_CHANNELS];
    float scale[SCAN_MAX_CHANNELS], shift[SCAN_MAX_CHANNELS];
    /* The input's size, if it is larger: the last row and column are repeated. */
    int padded_height, padded_width;

    /* Each wanted pixel of the result comes exactly once, in upright strips from left to right;
     * those of a very tall picture in several bands, from the top. */
    void (*take)(void *context, const struct scan_tile *tile);
    void *context;
    /* Of the result; all of it if they are zero. Each layer computes only what these need. */
    struct scan_span rows, columns;
    const struct stop *stop; /* asked between strips and between layers; or NULL */
};

/* The network has one input, [1,C,H,W], and one output of rank 4. */
int runner_scan(struct runner *runner, const struct network *network, const struct scan *scan,
                struct error *e);

/* For each few rows of a result, the rows of the picture that they follow from, to the last bit;
 * and the same for columns. */
struct scan_sources {
    bool is_local; /* if not, a part costs as much as the whole, or may differ from it */
    int row_count, column_count;
    struct scan_span *rows, *columns; /* these last until the runner's next use */
};

int runner_find_sources(struct runner *runner, const struct network *network,
                        const struct scan *scan, int few, struct scan_sources *out,
                        struct error *e);
