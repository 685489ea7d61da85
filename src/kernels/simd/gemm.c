#include "kernels/simd/tile.h"

/* The rows of `a` that meet each panel while it is in the first cache level; they have to fit the
 * second. */
enum { BLOCK_FLOATS = 48 * 1024, MIN_BLOCK_ROWS = 8 * TILE_ROWS };
/* A single row is multiplied by several panels at once, to have enough sums under way. */
enum { ROW_PANELS = 8 / TILE_VECTORS };

INLINE void start_sums(vf sums[TILE_VECTORS], const struct gemm *g, size_t column)
{
    UNROLLED
    for (size_t v = 0, n = column; v < TILE_VECTORS; v++, n += LANES)
        sums[v] = g->bias && n < g->b->columns ? vf_load_upto(g->bias + n, g->b->columns - n)
                                               : vf_splat(0);
}

INLINE void store_sums(float *c, const vf sums[TILE_VECTORS], vf low, size_t columns)
{
    UNROLLED
    for (size_t v = 0; v < TILE_VECTORS; v++)
        if (v * LANES < columns)
            vf_store_upto(c + v * LANES, vf_max(low, sums[v]), columns - v * LANES);
}

INLINE void multiply_tile(size_t rows, const struct gemm *g, size_t row, size_t column,
                          const vf bias[TILE_VECTORS])
{
    const float *a[TILE_ROWS];
    vf sums[TILE_ROWS][TILE_VECTORS];
    const struct windows *w = g->windows;
    UNROLLED
    for (size_t r = 0; r < rows; r++) {
        a[r] = g->a + (w ? w->rows[row + r] : (row + r) * g->a_stride);
        UNROLLED
        for (size_t v = 0; v < TILE_VECTORS; v++)
            sums[r][v] = bias[v];
    }

    const float *b = g->b->data + column * g->b->depth;
    size_t taps = w ? w->tap_count : 1, depth = w ? w->tap_depth : g->b->depth;
    for (size_t tap = 0; tap < taps; tap++, b += depth * PANEL)
        tile_accumulate(sums, rows, a, w ? w->taps[tap] : 0, b, depth);

    float *c = g->c + row * g->c_stride + column;
    size_t columns = g->b->columns - column, c_stride = g->c_stride;
    vf low = vf_splat(g->low);
    if (columns >= PANEL) {
        UNROLLED
        for (size_t r = 0; r < rows; r++)
            store_sums(c + r * c_stride, sums[r], low, PANEL);
    } else {
        UNROLLED
        for (size_t r = 0; r < rows; r++)
            store_sums(c + r * c_stride, sums[r], low, columns);
    }
}

static void multiply_panel(const struct gemm *g, size_t row, size_t end, size_t column)
{
    vf bias[TILE_VECTORS];
    start_sums(bias, g, column);
    for (size_t rows; row < end; row += rows) {
        rows = tile_height(end - row);
        WITH_CONSTANT_ROWS(rows, multiply_tile, g, row, column, bias)
    }
}

static void multiply_row(const struct gemm *g, size_t column)
{
    size_t depth = g->b->depth;
    const float *b = g->b->data + column * depth;
    vf sums[ROW_PANELS][TILE_VECTORS];
    UNROLLED
    for (size_t p = 0; p < ROW_PANELS; p++)
        start_sums(sums[p], g, column + p * PANEL);
    for (size_t k = 0; k < depth; k++, b += PANEL) {
        vf x = vf_splat(g->a[k]);
        UNROLLED
        for (size_t p = 0; p < ROW_PANELS; p++) {
            UNROLLED
            for (size_t v = 0; v < TILE_VECTORS; v++)
                sums[p][v] = vf_madd(x, vf_load(b + p * depth * PANEL + v * LANES), sums[p][v]);
        }
    }
    UNROLLED
    for (size_t p = 0; p < ROW_PANELS; p++)
        store_sums(g->c + column + p * PANEL, sums[p], vf_splat(g->low), PANEL);
}

void ISA(gemm)(const struct gemm *g)
{
    size_t first_column = 0, columns = g->b->columns;
    if (g->rows == 1 && !g->windows)
        for (; first_column + ROW_PANELS * PANEL <= columns; first_column += ROW_PANELS * PANEL)
            multiply_row(g, first_column);

    size_t most_rows = MAX(BLOCK_FLOATS / (g->b->depth + 1), MIN_BLOCK_ROWS);
    size_t block = round_up(divide_up(g->rows, g->rows / most_rows + 1), TILE_ROWS);
    for (size_t row = 0; row < g->rows; row += block)
        for (size_t column = first_column; column < columns; column += PANEL)
            multiply_panel(g, row, MIN(row + block, g->rows), column);
}
