#include "nn/kernels/blas.h"

#include <math.h>
#include <string.h>

#include "sys/process.h"
#include "sys/thread.h"

#define OPENBLAS "libopenblas.so.0"

enum { CBLAS_ROW_MAJOR = 101, CBLAS_NO_TRANSPOSE = 111 };
enum { GATHER_ROWS = 48, GATHER_DEPTH = 256 };

static struct {
    void (*sgemm)(int order, int transpose_a, int transpose_b, int m, int n, int k, float alpha,
                  const float *a, int lda, const float *b, int ldb, float beta, float *c, int ldc);
    bool needs_lock;
    struct kernels kernels;
    struct error error;
} blas;
static pthread_mutex_t blas_lock = PTHREAD_MUTEX_INITIALIZER;

/* Adds a times `depth` of b's rows, from `first_k`, to `rows` of c's, from `first_row`. */
static void accumulate(const struct gemm *g, const float *a, size_t a_stride, size_t first_row,
                       size_t rows, size_t first_k, size_t depth)
{
    int columns = (int)g->b->columns;
    if (blas.needs_lock)
        pthread_mutex_lock(&blas_lock);
    blas.sgemm(CBLAS_ROW_MAJOR, CBLAS_NO_TRANSPOSE, CBLAS_NO_TRANSPOSE, (int)rows, columns,
               (int)depth, 1, a, (int)a_stride, g->b->data + first_k * columns, columns, 1,
               g->c + first_row * g->c_stride, (int)g->c_stride);
    if (blas.needs_lock)
        pthread_mutex_unlock(&blas_lock);
}

static void gather_row(float *to, const float *row, const struct windows *w, size_t k, size_t count)
{
    for (size_t tap = k / w->tap_depth, skip = k % w->tap_depth; count > 0; tap++, skip = 0) {
        size_t run = MIN(count, w->tap_depth - skip);
        memcpy(to, row + w->taps[tap] + skip, run * sizeof *to);
        to += run;
        count -= run;
    }
}

/* BLAS wants plain rows, so windows are copied out, a block at a time. */
static void accumulate_windows(const struct gemm *g)
{
    float block[GATHER_ROWS * GATHER_DEPTH];
    for (size_t first = 0; first < g->rows; first += GATHER_ROWS) {
        size_t rows = MIN(GATHER_ROWS, g->rows - first);
        for (size_t k = 0; k < g->b->depth; k += GATHER_DEPTH) {
            size_t depth = MIN(GATHER_DEPTH, g->b->depth - k);
            for (size_t r = 0; r < rows; r++)
                gather_row(block + r * depth, g->a + g->windows->rows[first + r], g->windows, k,
                           depth);
            accumulate(g, block, depth, first, rows, k, depth);
        }
    }
}

static void blas_gemm(const struct gemm *g)
{
    size_t columns = g->b->columns;
    for (size_t r = 0; r < g->rows; r++)
        for (size_t n = 0; n < columns; n++)
            g->c[r * g->c_stride + n] = g->bias ? g->bias[n] : 0;
    if (g->windows)
        accumulate_windows(g);
    else if (g->rows > 0 && columns > 0 && g->b->depth > 0)
        accumulate(g, g->a, g->a_stride, 0, g->rows, 0, g->b->depth);
    struct pixels c = {g->c, g->c_stride};
    if (g->low > -INFINITY)
        kernels_portable.affine(c, c, g->rows, columns, &(struct affine){.low = g->low});
}

/* Not linked, because OpenBLAS starts spinning threads as it loads unless the environment says
 * otherwise, and because most machines never need its 36 MB. */
static void load(void)
{
    process_set_variable("OPENBLAS_NUM_THREADS", "1");
    process_set_variable("OMP_NUM_THREADS", "1");
    const char *why = "";
    int (*parallel)(void) =
        (int (*)(void))process_load_symbol(OPENBLAS, "openblas_get_parallel", &why);
    if (parallel)
        *(void **)&blas.sgemm = process_load_symbol(OPENBLAS, "cblas_sgemm", &why);
    if (!blas.sgemm || !parallel) {
        error_format(&blas.error, ERR_SYSTEM, "cannot load OpenBLAS (install libopenblas0): %s",
                     why);
        return;
    }
    /* Debian's serial build gives wrong results when two threads call it at once. */
    blas.needs_lock = parallel() == 0;
    blas.kernels = kernels_portable;
    blas.kernels.name = "blas";
    blas.kernels.panel = 0;
    blas.kernels.gemm = blas_gemm;
    blas.kernels.winograd = NULL;
}

const struct kernels *blas_kernels(struct error *e)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (blas.sgemm)
        return &blas.kernels;
    *e = blas.error;
    return NULL;
}
