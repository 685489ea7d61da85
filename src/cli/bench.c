#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "cli/args.h"
#include "model/frames.h"
#include "model/loader.h"
#include "nn/kernels/kernels.h"
#include "sys/clock.h"

extern const struct command command_bench;

enum { MAX_WIDTH = 65536, MAX_RUNS = 1001, MAX_LAYERS = 4096 };

struct bench_flags {
    int width;
    double time;
};

static const struct option_spec flag_table[] = {
    {OPTION_FIELD(struct bench_flags, width), .type = &option_int, .preset = "280", .min = 1,
     .max = MAX_WIDTH, .help = "The line's width for the table by layer."},
    {OPTION_FIELD(struct bench_flags, time), .type = &option_seconds, .preset = "0.5s", .min = 0,
     .max = 60, .help = "How long to go on measuring each figure."},
    {0},
};

struct bench {
    const struct model *model;
    struct runner *runner;
    double time;
    float *line;
    double samples[MAX_RUNS], layer_seconds[MAX_LAYERS];
};

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The fastest of many short bursts, in GFLOP/s. */
static double measure_peak(const struct kernels *kernels, double time)
{
    double best = 0, end = clock_seconds() + time;
    do {
        double start = clock_seconds(), flops = kernels->saturate(100000);
        double rate = flops / (clock_seconds() - start) / 1e9;
        best = MAX(best, rate);
    } while (clock_seconds() < end);
    return best;
}

/* Leaves the sorted times in `samples`, and each layer's best in `layer_seconds`. */
static int measure(struct bench *b, int width, struct error *e)
{
    int runs = 0;
    for (double end = clock_seconds() + b->time;
         runs < 3 || (runs < MAX_RUNS && clock_seconds() < end); runs++) {
        struct task_profile task;
        double start = clock_seconds();
        struct lattice *lattice =
            model_run(b->model, b->runner, b->line, width, (struct lattice_options){0}, e);
        if (!lattice)
            return -1;
        free(lattice);
        runner_trim(b->runner);
        b->samples[runs] = clock_seconds() - start;
        for (size_t i = 0; i < MAX_LAYERS && runner_profile(b->runner, i, &task); i++)
            b->layer_seconds[i] = runs ? MIN(b->layer_seconds[i], task.seconds) : task.seconds;
    }
    qsort(b->samples, runs, sizeof *b->samples, compare_doubles);
    return runs;
}

static int print_widths(struct bench *b, struct error *e)
{
    static const int widths[] = {32, 82, 100, 280, 800, 1000, 8000};
    printf("%6s %10s %10s %12s\n", "width", "median ms", "best ms", "us a column");
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        int runs = widths[i] < b->model->min_columns ? 0 : measure(b, widths[i], e);
        if (runs < 0)
            return -1;
        if (runs > 0)
            printf("%6d %10.3f %10.3f %12.2f\n", widths[i], b->samples[runs / 2] * 1e3,
                   b->samples[0] * 1e3, b->samples[runs / 2] * 1e6 / widths[i]);
    }
    return 0;
}

static void print_layer(const char *node, const char *op, const char *shape, double seconds,
                        double flops, double peak)
{
    size_t skip = strlen(node) > 28 ? strlen(node) - 28 : 0;
    printf("%-28s %-11s %-16s %7.3f", printable(node + skip).text, op, shape, seconds * 1e3);
    if (flops > 0)
        printf(" %7.1f %8.1f %6.0f%%", flops / 1e6, flops / seconds / 1e9,
               flops / seconds / 1e7 / peak);
    putchar('\n');
}

static int print_layers(struct bench *b, int width, double peak, struct error *e)
{
    runner_start_profile(b->runner);
    if (measure(b, width, e) < 0)
        return -1;
    printf("\nAt width %d. A Winograd layer counts the products that it does. Products by zero\n"
           "count though they are skipped, so a layer after a Relu can pass the peak.\n",
           width);
    printf("%-28s %-11s %-16s %7s %7s %8s %7s\n", "node", "operator", "result", "best ms", "MFLOP",
           "GFLOP/s", "of peak");
    struct task_profile task;
    double seconds = 0, flops = 0;
    for (size_t i = 0; i < MAX_LAYERS && runner_profile(b->runner, i, &task); i++) {
        print_layer(task.node, task.op, shape_text(&task.shape).text, b->layer_seconds[i],
                    task.flops, peak);
        seconds += b->layer_seconds[i];
        flops += task.flops;
    }
    print_layer("all", "", "", seconds, flops, peak);
    return 0;
}

static int bench_model(const struct model *model, const struct kernels *kernels,
                       const struct bench_flags *flags, struct error *e)
{
    if (model_expect_kind(model, KIND_RECOGNISER, e) < 0)
        return -1;
    struct bench *b = calloc(1, sizeof *b);
    if (!b)
        return fail_no_memory(e);
    b->model = model;
    b->runner = runner_new();
    b->time = flags->time;
    size_t size = (size_t)spec_channel_count(&model->spec) * model->spec.height * MAX_WIDTH;
    b->line = malloc(size * sizeof *b->line);
    /* Busier than text, which leaves more zeros and so is a little faster. */
    for (size_t i = 0; b->line && i < size; i++)
        b->line[i] = (float)(i * 37 % 101) / 100;

    double peak = measure_peak(kernels, flags->time);
    printf("%s on one thread, with %s kernels, whose peak is %.1f GFLOP/s\n\n",
           printable(model->name).text, kernels->name, peak);
    int status = b->runner && b->line ? print_widths(b, e) : fail_no_memory(e);
    if (status == 0)
        status = print_layers(b, flags->width, peak, e);
    runner_free(b->runner);
    free(b->line);
    free(b);
    return status;
}

static int run(int argc, char **argv, struct error *e)
{
    struct bench_flags flags = {0};
    struct network_options options = {0};
    struct args args = {
        .command = &command_bench,
        .usage = "MODEL_DIR",
        .min_operands = 1,
        .max_operands = 1,
        .targets = {{.table = flag_table, .values = &flags},
                    {.table = args_isa, .values = &options}},
    };
    int status = args_parse(&args, argc, argv, e);
    if (status == 0) {
        struct model *model = model_load(args.operands[0], &options, e);
        status = model ? bench_model(model, kernels_get(options.isa, e), &flags, e) : -1;
        model_release(model);
    }
    args_free(&args);
    return status;
}

const struct command command_bench = {"bench", "Times a model, by width and by layer.", run};
