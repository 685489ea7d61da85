/* After a Relu, about two thirds of the activations are zero. Taking a row at a time, and only its
 * other elements, gives the very same sums from a third of the work. */
#include <math.h>

#include "nn/kernels/simd/gemm.h"

enum {
    WORD_BITS = 64,
    MAX_WORDS = 128,
    MAX_MASKS = 1024,
    MIN_DEPTH = 16,
    MIN_ROWS = 2,
    LINE_FLOATS = 16
};
/* The rows of weights that a pass goes through; they have to stay in the first cache level. */
enum { PASS_DEPTH = 24 * 1024 / (ROW_VECTORS * sizeof(vf)) };

/* Up to 64 adjacent elements of each row. */
struct word {
    uint32_t offset; /* in a row of a */
    uint32_t k, length;
};

struct masked {
    const struct gemm *g;
    size_t word_count, first_row, rows;
    struct word words[MAX_WORDS];
    uint64_t masks[MAX_MASKS]; /* [rows][word_count]: which elements are not zero */
};

static bool cut_into_words(struct masked *block, const struct gemm *g)
{
    const struct windows *w = g->windows;
    size_t taps = w ? w->tap_count : 1, depth = w ? w->tap_depth : g->b->depth;
    if (depth < MIN_DEPTH || taps * divide_up(depth, WORD_BITS) > MAX_WORDS)
        return false;
    block->word_count = 0;
    for (size_t tap = 0; tap < taps; tap++)
        for (size_t i = 0; i < depth; i += WORD_BITS)
            block->words[block->word_count++] = (struct word){
                (w ? w->taps[tap] : 0) + i, tap * depth + i, MIN(WORD_BITS, depth - i)};
    return block->word_count > 0;
}

INLINE const float *row_of(const struct gemm *g, size_t row)
{
    return g->a + (g->windows ? g->windows->rows[row] : row * g->a_stride);
}

INLINE uint64_t nonzero_bits(const float *a, size_t length)
{
    uint64_t bits = 0;
    if (length == WORD_BITS) {
        UNROLLED
        for (size_t i = 0; i < WORD_BITS; i += LANES)
            bits |= (uint64_t)vf_nonzero_bits(vf_load(a + i)) << i;
    } else {
        for (size_t i = 0; i < length; i += LANES)
            bits |= (uint64_t)vf_nonzero_bits(vf_load_upto(a + i, length - i)) << i;
    }
    return bits;
}

/* Returns the number of elements that are not zero. */
static size_t find_masks(struct masked *block)
{
    size_t count = 0;
    uint64_t *mask = block->masks;
    for (size_t r = 0; r < block->rows; r++) {
        const float *a = row_of(block->g, block->first_row + r);
        for (size_t w = 0; w < block->word_count; w++, mask++) {
            *mask = nonzero_bits(a + block->words[w].offset, block->words[w].length);
            count += (size_t)__builtin_popcountll(*mask);
        }
    }
    return count;
}

INLINE void add_word(vf sums[][TILE_VECTORS], size_t panels, uint64_t mask, const float *a,
                     const float *b, size_t panel_stride)
{
    PIN(a);
    PIN(b);
    for (; mask; mask &= mask - 1) {
        size_t k = (size_t)__builtin_ctzll(mask);
        const float *weights = b + k * PANEL;
        vf x = vf_splat(a[k]);
        PIN(weights);
        UNROLLED
        for (size_t p = 0; p < panels; p++, weights += panel_stride) {
            UNROLLED
            for (size_t v = 0; v < TILE_VECTORS; v++)
                sums[p][v] = vf_madd(x, vf_load(weights + v * LANES), sums[p][v]);
        }
    }
}

/* Adds the words from `first` to `end` into whole panels of c, from `column` on. */
INLINE void multiply_pass(size_t panels, const struct masked *block, size_t column, size_t first,
                          size_t end)
{
    const struct gemm g = *block->g;
    size_t panel_stride = g.b->depth * PANEL, word_count = block->word_count;
    const float *b = g.b->data + column * g.b->depth;
    vf low = vf_splat(end == word_count ? g.low : -INFINITY);
    /* Weights are read in no order that the CPU could foresee: each row asks for its share of the
     * next pass's. */
    const float *ahead =
        b + (end < word_count ? block->words[end].k * PANEL : panels * panel_stride);
    size_t share = divide_up(WORD_BITS * PANEL, block->rows);
    for (size_t r = 0; r < block->rows; r++) {
        const float *a = row_of(&g, block->first_row + r);
        float *c = g.c + (block->first_row + r) * g.c_stride + column;
        const float *start = first > 0 ? c : g.bias ? g.bias + column : NULL;
        vf sums[ROW_PANELS][TILE_VECTORS];
        for (size_t i = 0; i < share; i += LINE_FLOATS, ahead += LINE_FLOATS) {
            UNROLLED
            for (size_t p = 0; p < panels; p++)
                __builtin_prefetch(ahead + p * panel_stride, 0, 2);
        }
        UNROLLED
        for (size_t i = 0; i < panels * TILE_VECTORS; i++)
            sums[i / TILE_VECTORS][i % TILE_VECTORS] =
                start ? vf_load(start + i * LANES) : vf_splat(0);
        for (size_t w = first; w < end; w++)
            add_word(sums, panels, block->masks[r * word_count + w], a + block->words[w].offset,
                     b + block->words[w].k * PANEL, panel_stride);
        UNROLLED
        for (size_t p = 0; p < panels; p++)
            store_sums(c + p * PANEL, sums[p], low, PANEL);
    }
}

/* Inlined, it would leave too few registers for its innermost loop. */
__attribute__((noinline)) static void multiply_block(const struct masked *block)
{
    size_t columns = block->g->b->columns / PANEL * PANEL;
    for (size_t column = 0; column < columns; column += ROW_PANELS * PANEL) {
        size_t panels = (columns - column) / PANEL;
        for (size_t first = 0, end; first < block->word_count; first = end) {
            size_t limit = block->words[first].k + PASS_DEPTH;
            for (end = first + 1; end < block->word_count; end++)
                if (block->words[end].k + block->words[end].length > limit)
                    break;
            if (panels >= ROW_PANELS)
                multiply_pass(ROW_PANELS, block, column, first, end);
            else if (panels == 1)
                multiply_pass(1, block, column, first, end);
            else if (panels == 2)
                multiply_pass(MIN(2, ROW_PANELS), block, column, first, end);
            else
                multiply_pass(MIN(3, ROW_PANELS), block, column, first, end);
        }
    }
}

/* A row from the middle shows when no Relu came before, and spares counting the others. */
static bool looks_dense(struct masked *block)
{
    block->first_row = block->g->rows / 2;
    block->rows = 1;
    return find_masks(block) > block->g->b->depth * 15 / 16;
}

size_t ISA(gemm_sparse)(const struct gemm *g)
{
    struct masked block;
    size_t vectors = g->b->columns / PANEL * TILE_VECTORS;
    if (g->rows < MIN_ROWS || vectors < ROW_VECTORS / 2 || !cut_into_words(&block, g))
        return 0;
    block.g = g;
    if (looks_dense(&block))
        return 0;
    size_t most_rows = divide_up(g->rows, divide_up(g->rows, MAX_MASKS / block.word_count));
    for (block.first_row = 0; block.first_row < g->rows; block.first_row += block.rows) {
        block.rows = MIN(most_rows, g->rows - block.first_row);
        /* A vector of weights costs a load of its own here, and too few sums wait for each other.
         */
        size_t cost = find_masks(&block) * round_up(vectors, ROW_VECTORS) * 4 / 3;
        if (cost > block.rows * g->b->depth * vectors)
            break;
        multiply_block(&block);
    }
    return block.first_row;
}
