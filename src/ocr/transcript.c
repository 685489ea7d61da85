#include "ocr/transcript.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "codec/encode.h"
#include "image/resize.h"
#include "text/choices.h"
#include "text/direction.h"
#include "text/find.h"

static int add_preview(struct ocr_result *result, const struct model *model,
                       const struct reading *reading, struct error *e)
{
    const struct image *pixels = &reading->crop.pixels;
    struct image scaled = {0};
    struct buffer png = {0};
    int green = pixels->channels >= 3; /* stands for a colour crop */
    int status = resize_to_image(pixels, green, reading->columns, model->spec.height, &scaled, e);
    if (status == 0)
        status = image_encode_png(&scaled, &png, e);
    const uint8_t *copy = status == 0 ? pool_copy(&result->pool, png.data, png.size) : NULL;
    if (copy)
        result->previews[result->preview_count++] = (struct ocr_preview){copy, png.size};
    else if (status == 0)
        status = fail_no_memory(e);
    buffer_free(&png);
    image_free(&scaled);
    return status;
}

/* In frames. */
static float centre_of(const struct ctc_char *c)
{
    return (float)(c->first + c->last + 1) / 2;
}

/* The network marks a character at one spot. It is taken to reach halfway to its neighbours, but no
 * further than a square one would. */
static void place_chars(const struct model *model, const struct crop *crop, int columns,
                        const struct ctc_char *found, int count, struct ocr_char *chars)
{
    float square = (float)model->spec.height / 2 / (float)model->stride;
    float pixels_per_frame = (float)model->stride * (float)box_width(crop->frame) / (float)columns;
    for (int i = 0; i < count; i++) {
        float centre = centre_of(&found[i]);
        float left = i > 0 ? (centre - centre_of(&found[i - 1])) / 2 : square;
        float right = i + 1 < count ? (centre_of(&found[i + 1]) - centre) / 2 : square;
        left = i > 0 ? left : right; /* one at an end reaches as far outward as inward */
        right = i + 1 < count ? right : left;
        int x1 = crop->frame.x1 + (int)lroundf((centre - fminf(left, square)) * pixels_per_frame);
        int x2 = crop->frame.x1 + (int)lroundf((centre + fminf(right, square)) * pixels_per_frame);
        chars[i].x1 = MAX(MIN(x1, crop->box.x2 - 1), crop->box.x1);
        chars[i].x2 = MIN(MAX(x2, chars[i].x1 + 1), crop->box.x2);
    }
}

static void place_corners(const struct crop *crop, struct ocr_line *line)
{
    line->slanted = crop->slanted;
    for (int i = 0; i < 4 && crop->slanted; i++) {
        const struct corner corner = crop->outline.corners[i];
        line->corners[i] = (struct ocr_point){MIN(MAX((int)lround(corner.x), line->x1), line->x2),
                                              MIN(MAX((int)lround(corner.y), line->y1), line->y2)};
    }
}

static int add_line(struct ocr_result *result, const struct model *model,
                    const struct reading *reading, struct error *e)
{
    const struct box box = reading->crop.box;
    struct ocr_line *line = &result->lines[result->line_count++];
    *line =
        (struct ocr_line){reading_text(reading, model->labels, &result->pool),
                          reading->score,
                          box.x1,
                          box.y1,
                          box.x2,
                          box.y2,
                          .chars = pool_alloc(&result->pool, reading->count, sizeof *line->chars),
                          .char_count = reading->count,
                          .row = reading->row};
    if (!line->text || !line->chars)
        return fail_no_memory(e);
    for (int i = 0; i < reading->count; i++) {
        const struct ctc_char *c = &reading->chars[i];
        line->chars[i].text = pool_strdup(&result->pool, decoded_text(model->labels, c));
        line->chars[i].score = c->score;
        if (!line->chars[i].text)
            return fail_no_memory(e);
    }
    place_chars(model, &reading->crop, reading->columns, reading->chars, reading->count,
                line->chars);
    place_corners(&reading->crop, line);
    return 0;
}

static int add_lines(const struct ocr_request *request, const struct readings *readings,
                     struct ocr_result *result, struct error *e)
{
    const bool previews = request->options->preview;
    struct pool *pool = &result->pool;
    result->lines_found = readings->rows;
    result->model = pool_strdup(pool, request->model->name);
    result->origin = pool_strdup(pool, request->model->origin);
    result->lines = pool_alloc(pool, readings->count, sizeof *result->lines);
    if (previews)
        result->previews = pool_alloc(pool, readings->count, sizeof *result->previews);
    if (!result->model || !result->origin || !result->lines || (previews && !result->previews))
        return fail_no_memory(e);
    for (const struct reading *r = readings->items; r < readings->items + readings->count; r++)
        if ((previews && r->columns > 0 && add_preview(result, request->model, r, e) < 0) ||
            (r->count > 0 && add_line(result, request->model, r, e) < 0))
            return -1;
    return 0;
}

/* While there is still a line for each reading that has text. */
static int weigh_runs(const struct ocr_request *request, struct readings *readings,
                      struct ocr_result *result, struct error *e)
{
    const struct ocr_options *options = request->options;
    const struct labels *labels = request->model->labels;
    int status = 0;
    if (options->find.count > 0) {
        struct find_run *runs = calloc(result->line_count + 1, sizeof *runs);
        for (size_t i = 0; runs && i < result->line_count; i++)
            runs[i] = (struct find_run){readings->items[i].lattice, readings->items[i].chars};
        status = runs ? find_texts(&options->find, labels, runs, options->min_score, result, e)
                      : fail_no_memory(e);
        free(runs);
    }
    const bool chooses = options->choices.count > 0 && ocr_layout_of(options) == OCR_LAYOUT_SCREEN;
    for (size_t i = 0, work = 0; chooses && status == 0 && i < result->line_count; i++)
        status = choices_match_line(&options->choices, labels, readings->items[i].lattice, &work,
                                    &result->lines[i], &result->pool, e);
    return status;
}

static char *join_texts(const struct ocr_line *lines, size_t count, const char *gap,
                        struct pool *pool)
{
    size_t bytes = 1;
    for (size_t i = 0; i < count; i++)
        bytes += strlen(lines[i].text) + 1;
    char *text = pool_alloc(pool, bytes, 1), *end = text;
    for (size_t i = 0; text && i < count; i++) {
        const char *before = i == 0 ? "" : lines[i].row == lines[i - 1].row ? gap : "\n";
        end = stpcpy(stpcpy(end, before), lines[i].text);
    }
    return text;
}

/* Makes the first of the runs stand for them all. */
static int join_runs(struct ocr_line *runs, size_t count, const char *gap, struct pool *pool,
                     struct error *e)
{
    size_t room = count;
    for (size_t i = 0; i < count; i++)
        room += runs[i].char_count;
    struct ocr_line row = {join_texts(runs, count, gap, pool), .score = 1, .row = runs->row,
                           .chars = pool_alloc(pool, room, sizeof *row.chars)};
    if (!row.text || !row.chars)
        return fail_no_memory(e);
    struct box box = {0};
    for (const struct ocr_line *run = runs; run < runs + count; run++) {
        if (run > runs && *gap) {
            const int left = MIN(row.chars[row.char_count - 1].x2, run->chars->x1);
            row.chars[row.char_count++] =
                (struct ocr_char){gap, 1, left, MAX(run->chars->x1, left + 1)};
        }
        memcpy(row.chars + row.char_count, run->chars, run->char_count * sizeof *row.chars);
        row.char_count += run->char_count;
        row.score = fminf(row.score, run->score);
        box = box_union(box, (struct box){run->x1, run->y1, run->x2, run->y2});
    }
    row.x1 = box.x1, row.y1 = box.y1, row.x2 = box.x2, row.y2 = box.y2;
    *runs = row;
    return 0;
}

static int join_rows(struct ocr_result *result, const char *gap, struct error *e)
{
    struct ocr_line *lines = result->lines;
    size_t rows = 0;
    for (size_t first = 0, end = 0; first < result->line_count; first = end) {
        while (end < result->line_count && lines[end].row == lines[first].row)
            end++;
        if (end - first > 1 && join_runs(lines + first, end - first, gap, &result->pool, e) < 0)
            return -1;
        lines[rows++] = lines[first];
    }
    result->line_count = rows;
    return 0;
}

static void drop_low_scores(struct ocr_result *result, double min_score)
{
    size_t kept = 0;
    result->score = 1;
    for (size_t i = 0; i < result->line_count; i++) {
        if (result->lines[i].score < min_score)
            continue;
        result->score = fminf(result->score, result->lines[i].score);
        result->lines[kept++] = result->lines[i];
    }
    result->line_count = kept;
}

/* Against the rows that are left, as one text. */
static int match_whole(const struct ocr_request *request, const struct readings *readings,
                       struct ocr_result *result, struct error *e)
{
    const struct labels *labels = request->model->labels;
    struct lattice_draft draft = {0};
    const struct reading *reading = readings->items, *end = reading + readings->count;
    for (size_t i = 0; i < result->line_count; i++)
        for (; reading < end && reading->row <= result->lines[i].row; reading++)
            if (reading->row == result->lines[i].row && reading->count > 0) {
                lattice_append(&draft, reading->lattice, 0, reading->lattice->count);
                lattice_add_gap(&draft, labels);
            }
    struct lattice *all = lattice_finish(&draft, e);
    const int status = all ? choices_match(&request->options->choices, labels, all, result, e) : -1;
    free(all);
    return status;
}

/* Rows that gave no text leave no gap in the count. */
static void number_rows(struct ocr_result *result)
{
    for (size_t i = 0, row = 0, previous = 0; i < result->line_count; i++) {
        row += i > 0 && result->lines[i].row != previous;
        previous = result->lines[i].row;
        result->lines[i].row = row;
    }
}

/* The texts are the result's own copies. */
static void restore_direction(struct ocr_result *result)
{
    direction_restore((char *)result->text);
    for (size_t i = 0; i < result->line_count; i++)
        direction_restore((char *)result->lines[i].text);
}

int transcript_make(const struct reader *reader, struct readings *readings,
                    struct ocr_result *result, struct error *e)
{
    const struct ocr_request *request = reader->request;
    const bool by_runs = ocr_layout_of(request->options) == OCR_LAYOUT_SCREEN;
    const char *gap = by_runs || decoder_allows_space(&reader->decoder) ? " " : "";
    if (add_lines(request, readings, result, e) < 0 ||
        weigh_runs(request, readings, result, e) < 0 || (!by_runs && join_rows(result, gap, e) < 0))
        return -1;
    drop_low_scores(result, request->options->min_score);
    if (!(result->text = join_texts(result->lines, result->line_count, gap, &result->pool)))
        return fail_no_memory(e);
    if (!by_runs && request->options->choices.count > 0 &&
        match_whole(request, readings, result, e) < 0)
        return -1;
    number_rows(result);
    if (request->model->spec.in_screen_order)
        restore_direction(result);
    return 0;
}
