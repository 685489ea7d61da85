#include "nn/kernels/winograd_weights.h"

enum { TAPS = 3 };

/* Evaluates a filter's polynomial at 0, 1, -1, 2, -2 and infinity, with the interpolation's
 * denominators, so that the transforms done for each image need only small whole numbers. */
static inline void transform(float *out, size_t stride, float g0, float g1, float g2)
{
    out[0] = g0 * (1.0F / 4);
    out[stride] = (g0 + g2 + g1) * (-1.0F / 6);
    out[2 * stride] = (g0 + g2 - g1) * (-1.0F / 6);
    out[3 * stride] = (g0 + 4 * g2 + 2 * g1) * (1.0F / 24);
    out[4 * stride] = (g0 + 4 * g2 - 2 * g1) * (1.0F / 24);
    out[5 * stride] = g2;
}

static void pack_filter(float *to, size_t point_stride, const float *g, float scale)
{
    float half[WINOGRAD_IN][TAPS];
    for (size_t x = 0; x < TAPS; x++)
        transform(&half[0][x], TAPS, g[x] * scale, g[TAPS + x] * scale, g[2 * TAPS + x] * scale);
    for (size_t y = 0; y < WINOGRAD_IN; y++)
        transform(to + y * WINOGRAD_IN * point_stride, point_stride, half[y][0], half[y][1],
                  half[y][2]);
}

void winograd_pack(const struct matrix *m, const float *filters, const float *scales)
{
    enum { MAX_PANEL = 64 };
    size_t inputs = m->depth / WINOGRAD_POINTS;
    for (size_t first = 0; first < m->columns; first += m->panel) {
        for (size_t k = 0; k < inputs; k++) {
            /* The points lie a power of two apart in the matrix: gather whole rows first. */
            float rows[WINOGRAD_POINTS][MAX_PANEL];
            size_t used = MIN(m->panel, m->columns - first);
            for (size_t n = 0; n < used; n++)
                pack_filter(&rows[0][n], MAX_PANEL,
                            filters + ((first + n) * inputs + k) * TAPS * TAPS, scales[first + n]);
            for (size_t point = 0; point < WINOGRAD_POINTS; point++) {
                float *to = m->data + first * m->depth + (point * inputs + k) * m->panel;
                for (size_t n = 0; n < m->panel; n++)
                    to[n] = n < used ? rows[point][n] : 0;
            }
        }
    }
}
