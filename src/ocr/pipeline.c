#include "ocr/pipeline.h"

#include <stdlib.h>

#include "layout/row_order.h"
#include "locate/locators.h"
#include "nn/exec/crew.h"
#include "ocr/review.h"
#include "ocr/turning.h"

/* In pixels. A lower area is tried as one line before the detector is asked: that is faster, and
 * right more often. One of up to the second size is, if the detector finds nothing in it. */
enum { CROP_MAX_HEIGHT = 128, LONE_LINE_MAX_PIXELS = 1 << 20 };

/* A detector also marks icons and artwork. A run is text if the recogniser mostly knows what it
 * reads there, or if it sees several characters that it cannot name. */
#define LEGIBLE_SCORE 0.5F
#define LEGIBLE_ALONE 0.7F /* for a single character */
#define SEVERAL_GLYPHS 3
/* What a line read whole may have beyond its runs: rules or icons that were taken for text. */
#define STRAY_CHARS 2

static struct letter_options letter_rule(const struct ocr_options *o)
{
    static const enum letter_mode modes[] = {
        [OCR_LETTER_AUTO] = LETTER_AUTO,
        [OCR_LETTER_NONE] = LETTER_NONE,
        [OCR_LETTER_WHITISH] = LETTER_WHITISH,
        [OCR_LETTER_COLOUR] = LETTER_COLOUR,
    };
    enum letter_mode default_mode = o->compat ? LETTER_NONE : LETTER_AUTO;
    return (struct letter_options){.mode = o->letter.given ? modes[o->letter.kind] : default_mode,
                                   .colour = {o->letter.rgb[0], o->letter.rgb[1], o->letter.rgb[2]},
                                   .threshold = o->threshold,
                                   .luma = o->luma,
                                   .compat = o->compat};
}

static int make_room(struct readings *readings, size_t count, struct error *e)
{
    readings->items = calloc(count + 1, sizeof *readings->items);
    return readings->items ? 0 : fail_no_memory(e);
}

void readings_free(struct readings *readings)
{
    for (size_t i = 0; i < readings->count; i++)
        reading_free(&readings->items[i]);
    free(readings->items);
    *readings = (struct readings){0};
}

/* A detector pads what it searches, so a long sliver costs many times its own pixels. */
static int check_sliver(const struct image *picture, size_t max_pixels, struct error *e)
{
    enum { LONG_SIDE = 1 << 16, PADDED_SIDE = 64 };
    const size_t length = MAX(picture->width, picture->height);
    if (length <= LONG_SIDE || length <= max_pixels / PADDED_SIDE)
        return 0;
    return fail(e, ERR_TOO_LARGE,
                "to find its text, the %dx%d image counts as %d pixels across; the limit is %zu "
                "pixels (max_pixels), so read it in parts with 'area'",
                picture->width, picture->height, PADDED_SIDE, max_pixels);
}

static int detect(struct reader *reader, struct regions *out, struct error *e)
{
    const struct model *detector = reader->request->detector;
    if (!detector)
        return fail(e, ERR_UNKNOWN_MODEL,
                    "finding the lines needs the model '" OCR_DEFAULT_DETECTOR "', which is not "
                    "installed; name another with 'detector', or use layout=line");
    if (check_sliver(&reader->scene.surface, reader->request->limits->max_pixels, e) < 0)
        return -1;
    reader_lap(reader, &reader->times.prepare);
    int status =
        locate_runs(&reader->scene, detector, reader->runner, reader->request->stop, out, e);
    reader_lap(reader, &reader->times.network);
    return status;
}

/* Leaves one region for each row, around its runs. */
static int merge_rows(struct regions *regions, struct error *e)
{
    struct row_member *runs = calloc(regions->count + 1, sizeof *runs);
    struct region *rows = calloc(regions->count + 1, sizeof *rows);
    const int status = runs && rows ? 0 : fail_no_memory(e);
    for (size_t i = 0; status == 0 && i < regions->count; i++)
        runs[i] = (struct row_member){region_bounds(&regions->items[i]), .index = i};
    const size_t count = status == 0 ? rows_sort(runs, regions->count) : 0;
    for (size_t i = 0; status == 0 && i < regions->count; i++) {
        struct region *row = &rows[runs[i].row];
        *row = i > 0 && runs[i].row == runs[i - 1].row
                   ? region_of_box(box_union(region_bounds(row), runs[i].box))
                   : regions->items[runs[i].index];
    }
    free(runs);
    free(regions->items);
    regions->items = rows;
    regions->count = count;
    return status;
}

static bool is_text(const struct reader *reader, const struct reading *reading)
{
    const struct ocr_options *options = reader->request->options;
    if (reading->forced && ocr_layout_of(options) == OCR_LAYOUT_SCREEN)
        return false;
    return reading->count > 0 &&
           (reading->mean_score >= (reading->count > 1 ? LEGIBLE_SCORE : LEGIBLE_ALONE) ||
            reading->glyphs >= SEVERAL_GLYPHS);
}

/* Leaves `out` empty if the run holds no text. */
static int read_run(struct reader *reader, const struct regions *runs, size_t index,
                    struct reading *out, struct error *e)
{
    const struct ocr_request *request = reader->request;
    struct region *region = &runs->items[index];
    if (stop_check(request->stop, e) < 0 || turning_read(reader, region, runs->tight, out, e) < 0)
        return -1;
    /* Choices are weighed later, and another look at one run could undo their match. */
    bool worth_review = (is_text(reader, out) || request->model->spec.dark_on_white) &&
                        request->options->choices.count == 0;
    if (worth_review && review_reading(reader, region, runs->tight, out, NULL, e) < 0)
        return -1;
    if (!is_text(reader, out))
        reading_free(out);
    return 0;
}

/* With more runs, all the second looks would cost most of a picture's time. */
enum { FEW_RUNS = 8 };

/* The runs of a picture, as an errand with a part for each. */
struct shared_runs {
    const struct reader *owner;
    const struct regions *runs;
    struct reading *readings;
    struct ocr_times *times;
};

static int read_shared_run(void *context, size_t part, struct runner *runner, struct error *e)
{
    const struct shared_runs *shared = context;
    struct reader reader = reader_for_thread(shared->owner, runner);
    reader.has_many_runs = shared->runs->count > FEW_RUNS;
    int status = read_run(&reader, shared->runs, part, &shared->readings[part], e);
    shared->times[part] = reader.times;
    if (runner != shared->owner->runner)
        runner_trim(runner);
    return status;
}

static int read_runs(struct reader *reader, const struct regions *runs, struct readings *out,
                     struct error *e)
{
    if (make_room(out, runs->count, e) < 0)
        return -1;
    struct shared_runs shared = {reader, runs, out->items,
                                 calloc(runs->count + 1, sizeof *shared.times)};
    if (!shared.times)
        return fail_no_memory(e);
    int status =
        runner_share(reader->runner, &(struct errand){runs->count, read_shared_run, &shared}, e);
    reader_lap_shared(reader, shared.times, runs->count);
    free(shared.times);
    for (size_t i = 0; i < runs->count; i++) {
        struct reading reading = out->items[i];
        out->items[i] = (struct reading){0};
        if (reading.count > 0)
            out->items[out->count++] = reading;
        else
            reading_free(&reading);
    }
    return status;
}

static int read_detected(struct reader *reader, struct readings *out, struct error *e)
{
    const struct ocr_options *options = reader->request->options;
    struct regions runs = {.limit = reader->request->limits->max_lines};
    int status = detect(reader, &runs, e);
    /* A pattern is for the whole of a result. */
    if (status == 0 && options->pattern && ocr_layout_of(options) == OCR_LAYOUT_AUTO)
        status = merge_rows(&runs, e);
    if (status == 0)
        status = read_runs(reader, &runs, out, e);
    regions_free(&runs);
    return status;
}

/* Reads the area as one line, if it can be one. Returns 1 if that leaves no doubt. */
static int read_as_one(struct reader *reader, bool as_framed, struct regions *whole,
                       struct readings *out, struct error *e)
{
    int several = as_framed ? locate_whole(&reader->scene, whole, e)
                            : locate_trimmed(&reader->scene, whole, e);
    if (several < 0 || make_room(out, 1, e) < 0)
        return -1;
    out->count = whole->count;
    if (whole->count == 0)
        return !several;
    if (reading_make(reader, whole->items, whole->tight, out->items, e) < 0)
        return -1;
    return review_is_needless(reader, out->items);
}

static void swap(struct readings *a, struct readings *b)
{
    struct readings held = *a;
    *a = *b;
    *b = held;
}

static int count_chars(const struct readings *readings)
{
    int count = 0;
    for (size_t i = 0; i < readings->count; i++)
        count += readings->items[i].count;
    return count;
}

static bool are_one_row(const struct readings *runs)
{
    struct row_member *members = calloc(runs->count, sizeof *members);
    for (size_t i = 0; members && i < runs->count; i++)
        members[i].box = runs->items[i].crop.box;
    const bool is_one = members && rows_sort(members, runs->count) == 1;
    free(members);
    return is_one;
}

/* Whether the detector's runs are to be taken as they are, rather than the area as one line. */
static bool prefers_runs(const struct reader *reader, const struct readings *runs,
                         const struct readings *line)
{
    if (line->count == 0 || runs->count < 2)
        return line->count == 0;
    if (!are_one_row(runs) || ocr_layout_of(reader->request->options) == OCR_LAYOUT_SCREEN)
        return true;
    float least = 1;
    for (size_t i = 0; i < runs->count; i++)
        least = MIN(least, runs->items[i].score);
    return least >= SURE_SCORE && count_chars(runs) + STRAY_CHARS >= line->items->count;
}

/* An area that may be a crop of one line. */
static int read_crop(struct reader *reader, struct readings *out, struct error *e)
{
    const enum ocr_layout layout = ocr_layout_of(reader->request->options);
    struct regions whole = {.limit = 1};
    struct readings runs = {0};
    int status = read_as_one(reader, layout == OCR_LAYOUT_LINE, &whole, out, e);
    const bool wants_runs = layout == OCR_LAYOUT_SCREEN ? status == 0 || (status > 0 && out->count)
                                                        : status == 0 && layout == OCR_LAYOUT_AUTO;
    if (wants_runs && (reader->request->detector || out->count == 0))
        status = read_detected(reader, &runs, e);
    if (status >= 0 && wants_runs && prefers_runs(reader, &runs, out)) {
        swap(out, &runs);
    } else if (status >= 0 && out->count > 0) {
        struct reading *rival = runs.count == 1 ? runs.items : NULL;
        status = review_reading(reader, whole.items, whole.tight, out->items, rival, e);
        if (layout == OCR_LAYOUT_SCREEN && !is_text(reader, out->items))
            reading_free(&out->items[--out->count]);
    }
    readings_free(&runs);
    regions_free(&whole);
    return MIN(status, 0);
}

/* A lone large digit or sign may escape the detector. */
static int read_lone_line(struct reader *reader, struct readings *out, struct error *e)
{
    struct regions whole = {.limit = 1};
    readings_free(out);
    int status = read_as_one(reader, false, &whole, out, e);
    if (status >= 0 && out->count > 0 && !is_text(reader, out->items))
        reading_free(&out->items[--out->count]);
    regions_free(&whole);
    return MIN(status, 0);
}

int pipeline_read(struct reader *reader, const struct image *picture, struct readings *out,
                  struct error *e)
{
    const struct ocr_options *options = reader->request->options;
    const struct box asked = box_of_area(options->area);
    struct scene *scene = &reader->scene;
    *scene = (struct scene){.letter = letter_rule(options)};
    if (scene_open(scene, picture, options->area.given ? &asked : NULL,
                   reader->request->limits->max_pixels, e) < 0)
        return -1;
    if (ocr_layout_of(options) == OCR_LAYOUT_LINE || scene->surface.height <= CROP_MAX_HEIGHT)
        return read_crop(reader, out, e);
    if (read_detected(reader, out, e) < 0)
        return -1;
    const size_t pixels = (size_t)scene->surface.width * scene->surface.height;
    return out->count == 0 && pixels <= LONE_LINE_MAX_PIXELS ? read_lone_line(reader, out, e) : 0;
}
