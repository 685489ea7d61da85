#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "cli/annotate.h"
#include "cli/args.h"
#include "cli/models.h"
#include "model/catalog.h"
#include "nn/exec/crew.h"
#include "ocr/batch.h"
#include "ocr/queue.h"
#include "ocr/warnings.h"
#include "render/reply.h"
#include "render/spacing.h"
#include "sys/clock.h"
#include "sys/cpus.h"
#include "sys/file.h"
#include "sys/process.h"
#include "sys/program.h"
#include "sys/thread.h"

#define FILE_MAX_BYTES (512 * MIB)
#define PROGRESS_INTERVAL 0.1
#define ERASE_LINE "\r\033[K"

enum { MAX_WORKERS = 1024 };

struct read_flags {
    enum ocr_format format;
    bool names, must_find;
    int workers;
    const char *draw;
};

#define FIELD(name) OPTION_FIELD(struct read_flags, name)
static const struct option_spec flag_table[] = {
    {FIELD(format), .type = &option_word, .words = OPTION_WORDS(OCR_FORMAT_NAMES), .preset = "text",
     .help = "The text alone; a line of JSON for each file; the text with its indentation, blank "
             "lines and columns (layout); or Tesseract's TSV or hOCR, with a page for each file."},
    {FIELD(names), .type = &option_bool, .flag = 'H',
     .help = "Starts each line of text with its file's name and a tab."},
    {FIELD(must_find), .type = &option_bool,
     .help = "Makes the exit status 3 if a picture lacks one of the texts of --find."},
    {FIELD(draw), .type = &option_path, .value_name = "FILE.png",
     .help = "Writes the picture with a box around each result and each found text."},
    {FIELD(workers), .type = &option_int, .max = MAX_WORKERS, .preset = "0", .flag = 'j',
     .help = "Threads that read files. 0 is one for each CPU that the process may use."},
    {0},
};

static const struct option_spec limit_table[] = {OCR_LIMIT_ROWS(0){0}};

struct input_file {
    struct buffer content; /* while it is being read */
    bool done;
};

struct read_command {
    struct batch batch; /* first, so that a batch is its command */
    struct ocr_request request;
    const struct read_flags *flags;
    char **paths;
    bool show_progress;
    size_t common_warnings; /* the last of each result's, which were printed beforehand */

    pthread_mutex_t lock; /* for `done` and all below, and for the output */
    struct input_file *files;
    size_t printed, finished, failures, misses;
    double progress_time;
    bool progress_visible;
};

static int open_file(struct batch *batch, struct batch_item *item, struct error *e)
{
    struct read_command *r = (struct read_command *)batch;
    struct buffer *content = &r->files[item - batch->items].content;
    if (file_read(r->paths[item - batch->items], FILE_MAX_BYTES, content, e) < 0)
        return -1;
    *item = (struct batch_item){r->request.model, r->request.options, .file = content->data,
                                .file_size = content->size, .detector = r->request.detector};
    return 0;
}

static void put_text(struct buffer *out, const char *text, const char *name)
{
    do {
        size_t length = strcspn(text, "\n");
        buffer_printf(out, "%s%s%.*s\n", name ? name : "", name ? "\t" : "", (int)length, text);
        text += length;
    } while (*text++);
}

/* With --find, the places stand in for the text. */
static void put_answer(struct buffer *out, const struct ocr_result *result, const char *name)
{
    if (!result->found)
        put_text(out, result->text, name);
    for (size_t i = 0; result->found && i < result->found_count; i++) {
        const struct ocr_found *f = &result->found[i];
        buffer_printf(out, "%s%s%d %d\t%s\n", name ? name : "", name ? "\t" : "",
                      (f->x1 + f->x2) / 2, (f->y1 + f->y2) / 2, printable(f->query).text);
    }
}

static void put_spaced(struct buffer *out, const struct ocr_result *result, const char *name)
{
    struct buffer text = {0};
    spacing_put(&text, result->runs, result->run_count);
    put_text(out, text.data ? text.data : "", name);
    out->failed |= text.failed;
    buffer_free(&text);
}

static void hide_progress(struct read_command *r)
{
    if (r->progress_visible)
        fputs(ERASE_LINE, stderr);
    r->progress_visible = false;
}

static void show_progress(struct read_command *r)
{
    double now = clock_seconds();
    if (!r->show_progress || (r->progress_visible && now < r->progress_time + PROGRESS_INTERVAL))
        return;
    fprintf(stderr, ERASE_LINE "%zu/%zu files", r->finished, r->batch.count);
    r->progress_visible = true;
    r->progress_time = now;
}

static bool was_found(const struct ocr_result *result, const char *query)
{
    for (size_t i = 0; i < result->found_count; i++)
        if (strcmp(result->found[i].query, query) == 0)
            return true;
    return false;
}

static void report_misses(struct read_command *r, const struct ocr_result *result, const char *path)
{
    const struct text_list *queries = &r->request.options->find;
    for (size_t i = 0; i < queries->count; i++) {
        if (was_found(result, queries->items[i]))
            continue;
        hide_progress(r);
        fprintf(stderr, "cnocrd: %s: '%s' was not found\n", printable(path).text,
                printable(queries->items[i]).text);
        r->misses++;
    }
}

static void print_item(struct read_command *r, struct batch_item *item, const char *path)
{
    struct buffer out = {0};
    bool failed = item->failure.cause != ERR_NONE;
    const enum ocr_format format = r->flags->format;
    if (r->printed == 0)
        render_opening(&out, format);
    if (format == OCR_FORMAT_JSON) {
        if (failed)
            reply_error(&out, &item->failure, path);
        else
            reply_result(&out, &item->result, path);
        buffer_puts(&out, "\n");
    } else if (!failed && format == OCR_FORMAT_TEXT) {
        put_answer(&out, &item->result, r->flags->names ? printable(path).text : NULL);
    } else if (!failed && format == OCR_FORMAT_LAYOUT) {
        put_spaced(&out, &item->result, r->flags->names ? printable(path).text : NULL);
    } else if (!failed) {
        render_page(&out, format, &item->result, r->printed + 1, path);
    }
    if (r->printed + 1 == r->batch.count)
        render_closing(&out, format);
    failed |= out.failed;
    if (r->progress_visible && (failed || process_is_terminal(stdout)))
        hide_progress(r);
    if (out.size > 0 && !out.failed)
        fwrite(out.data, 1, out.size, stdout);
    fflush(stdout);
    if (failed)
        fprintf(stderr, "cnocrd: %s\n",
                out.failed ? "out of memory" : printable(item->failure.text).text);
    else if (r->flags->must_find)
        report_misses(r, &item->result, path);
    for (size_t i = 0; i + r->common_warnings < item->result.warnings.count; i++) {
        hide_progress(r);
        fprintf(stderr, "cnocrd: %s: warning: %s\n", printable(path).text,
                item->result.warnings.items[i]);
    }
    r->failures += failed;
    buffer_free(&out);
    ocr_result_free(&item->result);
}

/* Reading has freed the picture, and may have decoded only its area. */
static int draw(const struct read_command *r, const struct batch_item *item, struct error *e)
{
    struct ocr_options whole = *item->options;
    whole.area.given = false;
    struct image picture = {0};
    int status = ocr_decode(item->file, item->file_size, &whole, r->request.limits, &picture, e);
    if (status == 0)
        status = annotate_to_file(&picture, &item->result, r->flags->draw, e);
    image_free(&picture);
    return status < 0 ? fail_in(e, "--draw") : 0;
}

/* An answer is kept until those before it are out. */
static void file_done(struct batch *batch, struct batch_item *item)
{
    struct read_command *r = (struct read_command *)batch;
    size_t index = item - batch->items;
    if (item->failure.cause != ERR_NONE && item->file) /* else the error names it already */
        error_prefix(&item->failure, "%s", r->paths[index]);
    if (item->failure.cause == ERR_NONE && r->flags->draw)
        draw(r, item, &item->failure);
    buffer_free(&r->files[index].content);
    pthread_mutex_lock(&r->lock);
    r->files[index].done = true;
    r->finished++;
    for (; r->printed < batch->count && r->files[r->printed].done; r->printed++)
        print_item(r, &batch->items[r->printed], r->paths[r->printed]);
    show_progress(r);
    pthread_mutex_unlock(&r->lock);
}

static void finish(struct job *job, const struct error *failure)
{
    (void)failure; /* there is no `prepare`, and no time limit */
    hide_progress((struct read_command *)job);
}

static int run_batch(struct read_command *r, size_t count, struct error *e)
{
    r->batch = (struct batch){
        .job.finish = finish, .lines_by_item = true, .open = open_file, .done = file_done};
    r->files = calloc(count, sizeof *r->files);
    int status = r->files ? batch_start(&r->batch, count, r->request.limits, e) : fail_no_memory(e);
    size_t workers = r->flags->workers ? r->flags->workers : MIN(cpus_usable(), MAX_WORKERS);
    /* Those without a file of their own help with the others' text. */
    if (status == 0)
        status = queue_run_alone(&r->batch.job, (int)MIN(workers, count * CREW_MAX), e);
    batch_free(&r->batch);
    free(r->files);

    if (status < 0)
        return -1;
    if (r->failures == 0)
        return r->misses > 0 ? COMMAND_NOT_FOUND : 0;
    if (count == 1) /* it has been said */
        return fail(e, ERR_BAD_IMAGE, "%s", "");
    return fail(e, ERR_BAD_IMAGE, "%zu of %zu files could not be read", r->failures, count);
}

static int check_stdin(char **files, int count, struct error *e)
{
    int uses = 0;
    for (int i = 0; i < count; i++)
        uses += strcmp(files[i], "-") == 0;
    return uses > 1 ? fail(e, ERR_BAD_OPTION, "standard input (-) can be read only once") : 0;
}

/* Gives NULL if none is named and none is installed, or if no text has to be found. */
static int load_detector(const struct ocr_options *options, const struct text_list *folders,
                         const struct network_options *network, struct model **out, struct error *e)
{
    const char *name = options->detector;
    if (!name && ocr_layout_of(options) == OCR_LAYOUT_LINE)
        return 0;
    *out = catalog_load_one(name ? name : OCR_DEFAULT_DETECTOR, folders, network, e);
    if (*out && model_expect_kind(*out, KIND_DETECTOR, e) == 0)
        return 0;
    bool is_absent = *out || e->cause == ERR_UNKNOWN_MODEL;
    model_release(*out);
    *out = NULL;
    return !name && is_absent ? 0 : fail_in(e, "option 'detector'");
}

/* Once, as all the files have the same options. */
static int print_warnings(struct read_command *r, struct error *e)
{
    struct text_list warnings = {0};
    struct pool pool = {0};
    int status = ocr_warnings(r->request.options, r->request.model, &warnings, &pool, e);
    for (size_t i = 0; i < warnings.count; i++)
        fprintf(stderr, "cnocrd: warning: %s\n", warnings.items[i]);
    r->common_warnings = warnings.count;
    pool_free(&pool);
    return status;
}

static int read_files(struct read_command *r, int count, const struct text_list *folders,
                      const struct network_options *network, struct error *e)
{
    const char *name = r->request.options->model;
    if (!name)
        name = program_variable("CNOCRD_DEFAULT_MODEL");
    if (r->flags->draw && count > 1)
        return fail(e, ERR_BAD_OPTION, "--draw writes one picture, but there are %d files", count);
    if (r->flags->must_find && r->request.options->find.count == 0)
        return fail(e, ERR_BAD_OPTION, "--must-find needs a text to --find");
    if (check_stdin(r->paths, count, e) < 0)
        return -1;
    struct model *model =
        catalog_load_one(name && *name ? name : OCR_DEFAULT_MODEL, folders, network, e);
    if (!model)
        return -1;
    struct model *detector = NULL;
    int status = load_detector(r->request.options, folders, network, &detector, e);
    r->request.model = model;
    r->request.detector = detector;
    if (status == 0)
        status = print_warnings(r, e);
    if (status == 0)
        status = ocr_check(&r->request, e) < 0 ? -1 : run_batch(r, count, e);
    model_release(detector);
    model_release(model);
    return status;
}

static int run_read(int argc, char **argv, struct error *e);

const struct command command_read = {"read", "Reads the text in image files, with no daemon.",
                                     run_read};

static int run_read(int argc, char **argv, struct error *e)
{
    struct read_flags flags = {0};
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
        struct read_command command = {
            .request = {.options = &options, .limits = &limits},
            .flags = &flags,
            .paths = args.operands,
            .show_progress = args.operand_count > 1 && process_is_terminal(stderr),
            .lock = PTHREAD_MUTEX_INITIALIZER,
        };
        status = read_files(&command, args.operand_count, &folders, &network, e);
    }
    args_free(&args);
    return status;
}
