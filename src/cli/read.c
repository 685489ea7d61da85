#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/args.h"
#include "cli/models.h"
#include "model/catalog.h"
#include "ocr/recognise.h"
#include "ocr/reply.h"
#include "sys/clock.h"
#include "sys/cpus.h"
#include "sys/file.h"

#define FILE_MAX_BYTES (512 * MIB)
#define PROGRESS_INTERVAL 0.1
#define ERASE_LINE "\r\033[K"

enum { MAX_WORKERS = 1024 };

struct flags {
    enum ocr_format format;
    bool names;
    int workers;
};

#define FIELD(name) OPTION_FIELD(struct flags, name)
static const struct option_spec flag_table[] = {
    {FIELD(format), .type = &option_word, .words = (const char *const[]){"json", "text", NULL},
     .preset = "text", .help = "The text alone, or a line of JSON for each file."},
    {FIELD(names), .type = &option_bool, .flag = 'H',
     .help = "Starts each line of text with its file's name and a tab."},
    {FIELD(workers), .type = &option_int, .max = MAX_WORKERS, .preset = "0", .flag = 'j',
     .help = "Threads that read files. 0 is one for each CPU that the process may use."},
    {0},
};

#define LIMIT(name) OPTION_FIELD(struct ocr_limits, name), .type = &option_size, .min = 1
static const struct option_spec limit_table[] = {
    {LIMIT(max_pixels), .max = 500e6, .value_name = "N", .help = "The limit on an image's pixels."},
    {LIMIT(max_columns), .max = 1e6, .value_name = "N",
     .help = "The limit on a line's width, once it is scaled to 32 rows."},
    {LIMIT(max_lines), .max = 1e6, .value_name = "N", .help = "The limit on an image's lines."},
    {LIMIT(max_pattern), .max = 65536, .value_name = "N",
     .help = "The limit on the pattern's bytes."},
    {LIMIT(max_choices), .max = 1e6, .value_name = "N", .help = "The limit on the choices."},
    {0},
};

/* What a file has to say, kept until those before it have spoken. */
struct outcome {
    struct buffer output, complaint;
    bool done, failed;
};

struct batch {
    struct ocr_request request;
    const struct flags *flags;
    char **files;
    int count;
    bool show_progress;

    pthread_mutex_t lock; /* for all below, and for the output */
    struct outcome *outcomes;
    int started, printed, finished, failures;
    double progress_time;
    bool progress_visible;
};

static int read_file(const struct batch *batch, const char *path, struct runner *runner,
                     struct ocr_result *result, struct error *e)
{
    struct buffer file;
    if (!runner)
        return fail_no_memory(e);
    if (file_read(path, FILE_MAX_BYTES, &file, e) < 0)
        return -1;
    int status = ocr_read(&batch->request, file.data, file.size, runner, result, e);
    buffer_free(&file);
    return status < 0 ? fail_in(e, "%s", path) : 0;
}

static void put_text(struct buffer *out, const char *text, const char *name)
{
    do {
        size_t length = strcspn(text, "\n");
        buffer_printf(out, "%s%s%.*s\n", name ? name : "", name ? "\t" : "", (int)length, text);
        text += length;
    } while (*text++);
}

static struct outcome work_out(const struct batch *batch, const char *path, struct runner *runner)
{
    struct outcome outcome = {.done = true};
    struct ocr_result result = {0};
    struct error e;
    outcome.failed = read_file(batch, path, runner, &result, &e) < 0;
    if (outcome.failed)
        buffer_printf(&outcome.complaint, "cnocrd: %s\n", e.text);
    if (batch->flags->format == OCR_FORMAT_JSON) {
        if (outcome.failed)
            reply_error(&outcome.output, &e, path);
        else
            reply_result(&outcome.output, &result, path);
        buffer_puts(&outcome.output, "\n");
    } else if (!outcome.failed) {
        put_text(&outcome.output, result.text, batch->flags->names ? path : NULL);
    }
    ocr_result_free(&result);
    return outcome;
}

static void hide_progress(struct batch *batch)
{
    if (batch->progress_visible)
        fputs(ERASE_LINE, stderr);
    batch->progress_visible = false;
}

static void show_progress(struct batch *batch)
{
    double now = clock_seconds();
    if (!batch->show_progress ||
        (batch->progress_visible && now < batch->progress_time + PROGRESS_INTERVAL))
        return;
    fprintf(stderr, ERASE_LINE "%d/%d files", batch->finished, batch->count);
    batch->progress_visible = true;
    batch->progress_time = now;
}

static void print_outcome(struct batch *batch, struct outcome *outcome)
{
    bool lost = outcome->output.failed || outcome->complaint.failed;
    if (batch->progress_visible && (outcome->failed || lost || isatty(STDOUT_FILENO)))
        hide_progress(batch);
    if (outcome->output.size > 0 && !lost)
        fwrite(outcome->output.data, 1, outcome->output.size, stdout);
    fflush(stdout);
    if (outcome->failed || lost)
        fputs(lost ? "cnocrd: out of memory\n" : outcome->complaint.data, stderr);
    batch->failures += outcome->failed || lost;
    buffer_free(&outcome->output);
    buffer_free(&outcome->complaint);
}

static void *work(void *argument)
{
    struct batch *batch = argument;
    struct runner *runner = runner_new();
    pthread_mutex_lock(&batch->lock);
    while (batch->started < batch->count) {
        int index = batch->started++;
        pthread_mutex_unlock(&batch->lock);
        struct outcome outcome = work_out(batch, batch->files[index], runner);
        pthread_mutex_lock(&batch->lock);
        batch->outcomes[index] = outcome;
        batch->finished++;
        while (batch->printed < batch->count && batch->outcomes[batch->printed].done)
            print_outcome(batch, &batch->outcomes[batch->printed++]);
        show_progress(batch);
    }
    pthread_mutex_unlock(&batch->lock);
    if (runner)
        runner_free(runner);
    return NULL;
}

static int run_batch(struct batch *batch, struct error *e)
{
    batch->outcomes = calloc(batch->count, sizeof *batch->outcomes);
    if (!batch->outcomes)
        return fail_no_memory(e);
    int wanted = batch->flags->workers ? batch->flags->workers : cpus_usable();
    wanted = MIN(MIN(wanted, batch->count), MAX_WORKERS);
    /* This thread is a worker too, so it matters little if others cannot be started. */
    pthread_t helpers[MAX_WORKERS];
    int count = 0;
    while (count < wanted - 1 && pthread_create(&helpers[count], NULL, work, batch) == 0)
        count++;
    work(batch);
    while (count > 0)
        pthread_join(helpers[--count], NULL);
    hide_progress(batch);
    free(batch->outcomes);

    if (batch->failures == 0)
        return 0;
    if (batch->count == 1) /* it has been said */
        return fail(e, ERR_BAD_IMAGE, "%s", "");
    return fail(e, ERR_BAD_IMAGE, "%d of %d files could not be read", batch->failures,
                batch->count);
}

static int check_stdin(char **files, int count, struct error *e)
{
    int uses = 0;
    for (int i = 0; i < count; i++)
        uses += strcmp(files[i], "-") == 0;
    return uses > 1 ? fail(e, ERR_BAD_OPTION, "standard input (-) can be read only once") : 0;
}

static int read_files(struct batch *batch, const struct text_list *folders,
                      const struct network_options *network, struct error *e)
{
    const char *name = batch->request.options->model;
    if (!name)
        name = getenv("CNOCRD_DEFAULT_MODEL");
    if (check_stdin(batch->files, batch->count, e) < 0)
        return -1;
    struct model *model =
        catalog_load_one(name && *name ? name : OCR_DEFAULT_MODEL, folders, network, e);
    if (!model)
        return -1;
    batch->request.model = model;
    int status = ocr_check(&batch->request, e) < 0 ? -1 : run_batch(batch, e);
    model_release(model);
    return status;
}

static int run_read(int argc, char **argv, struct error *e);

const struct command command_read = {"read", "Reads the text in image files, with no daemon.",
                                     run_read};

static int run_read(int argc, char **argv, struct error *e)
{
    struct flags flags = {0};
    struct ocr_options options = ocr_default_options;
    struct ocr_limits limits = ocr_default_limits;
    struct text_list folders = {0};
    struct network_options network = {0};
    struct args args = {
        .command = &command_read,
        .usage = "FILE...",
        .details = "A FILE of - is standard input. The answers come in the order of the files.\n"
                   "One that cannot be read fails alone, and makes the exit status 1.",
        .min_operands = 1,
        .max_operands = ARGS_ANY,
        .targets = {{.table = flag_table, .values = &flags},
                    {.table = ocr_option_table, .values = &options},
                    {.table = models_flag, .values = &folders},
                    {.table = args_isa, .values = &network},
                    {.table = limit_table, .values = &limits}},
    };
    int status = args_parse(&args, argc, argv, e);
    if (status == 0)
        status = models_from_environment(&folders, &args.pool, e);
    if (status == 0) {
        struct batch batch = {
            .request = {.options = &options, .limits = &limits},
            .flags = &flags,
            .files = args.operands,
            .count = args.operand_count,
            .show_progress = args.operand_count > 1 && isatty(STDERR_FILENO),
            .lock = PTHREAD_MUTEX_INITIALIZER,
        };
        status = read_files(&batch, &folders, &network, e);
    }
    args_free(&args);
    return status;
}
