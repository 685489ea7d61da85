#include "nn/kernels/simd/gemm.h"

#include "nn/kernels/simd/tile.h"

/* The rows of `a` that meet each panel while it is in the first cache level; they have to fit the
 * second. */
enum { BLOCK_FLOATS = 48 * 1024, MIN_BLOCK_ROWS = 8 * TILE_ROWS };

INLINE void multiply_tile(size_t rows, size_t vectors, const struct gemm *g, size_t row,
                          size_t column, const vf bias[TILE_VECTORS], struct lookahead *ahead)
{
    const float *a[TILE_ROWS];
    vf sums[TILE_ROWS][TILE_VECTORS];
    const struct windows *w = g->windows;
    UNROLLED
    for (size_t r = 0; r < rows; r++) {
        a[r] = g->a + (w ? w->rows[row + r] : (row + r) * g->a_stride);
        PIN(a[r]);
        UNROLLED
        for (size_t v = 0; v < TILE_VECTORS; v++)
            sums[r][v] = bias[v];
    }

    const float *b = g->b->data + column * g->b->depth;
    size_t taps = w ? w->tap_count : 1, depth = w ? w->tap_depth : g->b->depth;
    for (size_t tap = 0; tap < taps; tap++, b += depth * PANEL)
        tile_accumulate(sums, rows, vectors, a, w ? w->taps[tap] : 0, b, depth, ahead);

    float *c = g->c + row * g->c_stride + column;
    size_t columns = g->b->columns - column, c_stride = g->c_stride;
    vf low = vf_splat(g->low);
    if (columns >= vectors * LANES) {
        UNROLLED
        for (size_t r = 0; r < rows; r++)
            store_sums(c + r * c_stride, sums[r], low, vectors * LANES);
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
    struct lookahead ahead = lookahead_from(g->b->data + (column + PANEL) * g->b->depth, end - row);
    for (size_t rows; row < end; row += rows) {
        rows = tile_height(end - row);
        if (g->b->columns - column > PANEL / 2) {
            WITH_CONSTANT_ROWS(rows, multiply_tile, TILE_VECTORS, g, row, column, bias, &ahead)
        } else {
            WITH_CONSTANT_ROWS(rows, multiply_tile, TILE_VECTORS / 2, g, row, column, bias, &ahead)
        }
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

static void multiply_dense(const struct gemm *g, size_t first_row, size_t first_column)
{
    size_t rows = g->rows - first_row;
    size_t most_rows = MAX(BLOCK_FLOATS / (g->b->depth + 1), MIN_BLOCK_ROWS);
    size_t block = round_up(divide_up(rows, MAX(divide_up(rows, most_rows), 1)), TILE_ROWS);
    for (size_t row = first_row; row < g->rows; row += block)
        for (size_t column = first_column; column < g->b->columns; column += PANEL)
            multiply_panel(g, row, MIN(row + block, g->rows), column);
}

void ISA(gemm)(const struct gemm *g)
{
    size_t columns = g->b->columns, sparse_rows = 0, column = 0;
    if (g->rows == 1 && !g->windows)
        for (; column + ROW_PANELS * PANEL <= columns; column += ROW_PANELS * PANEL)
            multiply_row(g, column);
    else
        sparse_rows = ISA(gemm_sparse)(g);
    if (sparse_rows > 0 && columns % PANEL)
        multiply_panel(g, 0, sparse_rows, columns / PANEL * PANEL);
    if (sparse_rows < g->rows && column < columns)
        multiply_dense(g, sparse_rows, column);
}
