#include "ocr/transcript.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "codec/encode.h"
#include "layout/cells.h"
#include "layout/page.h"
#include "layout/page_views.h"
#include "ocr/warnings.h"
#include "read/line.h"
#include "text/choices.h"
#include "text/direction.h"
#include "text/find.h"
#include "text/twins.h"

static int add_preview(struct ocr_result *result, const struct reader *reader,
                       const struct reading *reading, struct error *e)
{
    struct image scaled = {0};
    struct buffer png = {0};
    int status = reading_picture(reader, reading, &scaled, e);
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

/* What takes all the lines to tell. */
static int settle_scripts(const struct ocr_request *request, struct readings *readings,
                          struct ocr_result *result, struct error *e)
{
    if (request->options->compat)
        return 0;
    struct lettered *lines = calloc(readings->count + 1, sizeof *lines);
    if (!lines)
        return fail_no_memory(e);
    size_t count = 0;
    for (size_t i = 0; i < readings->count; i++) {
        const struct reading *r = &readings->items[i];
        if (r->text.count > 0)
            lines[count++] = (struct lettered){r->lattice, r->text.chars, r->text.count};
    }
    twins_settle(request->model->labels, lines, count);
    const int status =
        ocr_warn_of_strangers(request->model, lines, count, &result->warnings, &result->pool, e);
    free(lines);
    return status;
}

/* Only a lone reading has no text, so a run's `source` is also the index of its reading. */
static int make_page(const struct reader *reader, const struct readings *readings, size_t max_lines,
                     struct pool *pool, struct page *page, struct error *e)
{
    const size_t count =
        readings->count > 0 && readings->items->text.count > 0 ? readings->count : 0;
    struct ocr_line *lines = pool_alloc(pool, count, sizeof *lines);
    if (!lines)
        return fail_no_memory(e);
    for (size_t i = 0; i < count; i++)
        if (line_make(reader, &readings->items[i], pool, &lines[i], e) < 0)
            return -1;
    const struct backdrop backdrop = {&reader->scene->surface, reader->scene->area};
    if (page_make(lines, count, backdrop, pool, page, e) < 0)
        return -1;
    if (page->rows_across <= max_lines)
        return 0;
    return fail(e, ERR_TOO_LARGE,
                "the image has %zu lines, over the limit of %zu (max_lines); send it in parts",
                page->rows_across, max_lines);
}

static int add_previews(const struct reader *reader, const struct readings *readings,
                        const struct page *page, struct ocr_result *result, struct error *e)
{
    if (!(result->previews = pool_alloc(&result->pool, readings->count, sizeof *result->previews)))
        return fail_no_memory(e);
    for (size_t i = 0; i < MAX(page->count, readings->count == 1); i++) {
        const struct reading *reading = &readings->items[page->count ? page->runs[i].source : 0];
        if (reading->lattice && add_preview(result, reader, reading, e) < 0)
            return -1;
    }
    return 0;
}

/* While the result's lines are still the page's runs. */
static int weigh_runs(const struct ocr_request *request, struct readings *readings,
                      struct ocr_result *result, struct error *e)
{
    const struct ocr_options *options = request->options;
    const struct labels *labels = request->model->labels;
    int status = 0;
    if (options->find.count > 0) {
        struct lettered *runs = calloc(result->line_count + 1, sizeof *runs);
        for (size_t i = 0; runs && i < result->line_count; i++) {
            const struct reading *reading = &readings->items[result->lines[i].source];
            runs[i] = (struct lettered){reading->lattice, reading->text.chars, reading->text.count};
        }
        status = runs ? find_texts(&options->find, labels, runs, options->min_score, result, e)
                      : fail_no_memory(e);
        free(runs);
    }
    const bool chooses = options->choices.count > 0 && ocr_layout_of(options) == OCR_LAYOUT_SCREEN;
    for (size_t i = 0, work = 0; chooses && status == 0 && i < result->line_count; i++)
        status = choices_match_line(&options->choices, labels,
                                    readings->items[result->lines[i].source].lattice, &work,
                                    &result->lines[i], &result->pool, e);
    return status;
}

/* Rows and blocks that were left out leave no gap in the count. */
static void renumber(struct ocr_line *lines, size_t count)
{
    struct ocr_line before = {0};
    for (size_t i = 0, row = 0, block = 0; i < count; i++) {
        row += i > 0 && lines[i].row != before.row;
        block += i > 0 && lines[i].block != before.block;
        before = lines[i];
        lines[i].row = row;
        lines[i].block = block;
    }
}

/* Makes a line of each run, or of each row, and keeps those that score enough. */
static int keep_lines(const struct ocr_options *options, bool spaced, struct ocr_result *result,
                      struct error *e)
{
    const bool by_runs = ocr_layout_of(options) == OCR_LAYOUT_SCREEN;
    const size_t count = result->line_count;
    struct ocr_line *runs = result->runs = result->lines;
    struct pool *pool = &result->pool;
    size_t *result_of = pool_alloc(pool, count, sizeof *result_of);
    result->lines = by_runs ? runs : pool_alloc(pool, count, sizeof *runs);
    if (!result_of || !result->lines)
        return fail_no_memory(e);
    result->line_count = 0;
    result->score = 1;
    for (size_t first = 0, end = 0; first < count; first = end) {
        struct ocr_line line;
        do
            if (view_words(&runs[end++], pool, e) < 0)
                return -1;
        while (!by_runs && end < count && runs[end].row == runs[first].row);
        if (view_row(runs + first, end - first, spaced, pool, &line, e) < 0)
            return -1;
        for (size_t i = first; i < end; i++)
            result_of[i] = line.score < options->min_score ? OCR_NO_RESULT : result->line_count;
        if (line.score < options->min_score)
            continue;
        memmove(runs + result->run_count, runs + first, (end - first) * sizeof *runs);
        result->run_count += end - first;
        result->lines[result->line_count++] = line;
        result->score = fminf(result->score, line.score);
    }
    for (size_t i = 0; i < result->found_count; i++)
        result->found[i].result = result_of[result->found[i].result];
    renumber(result->runs, result->run_count);
    renumber(result->lines, result->line_count);
    return 0;
}

/* Against the rows that are left, as one text. */
static int match_whole(const struct ocr_request *request, const struct readings *readings,
                       struct ocr_result *result, struct error *e)
{
    const struct labels *labels = request->model->labels;
    struct lattice_draft draft = {0};
    for (size_t i = 0; i < result->run_count; i++) {
        const struct lattice *lattice = readings->items[result->runs[i].source].lattice;
        lattice_append(&draft, lattice, 0, lattice->count);
        lattice_add_gap(&draft, labels);
    }
    struct lattice *all = lattice_finish(&draft, e);
    const int status = all ? choices_match(&request->options->choices, labels, all, result, e) : -1;
    free(all);
    return status;
}

/* The texts are the result's own copies. A choice that matched is as it was sent. */
static void restore_direction(struct ocr_result *result)
{
    if (result->match != OCR_MATCHED)
        direction_restore((char *)result->text);
    for (size_t i = 0; i < result->found_count; i++)
        direction_restore((char *)result->found[i].text);
    for (const struct ocr_line *l = result->lines; l < result->lines + result->line_count; l++) {
        if (l->match != OCR_MATCHED)
            direction_restore((char *)l->text);
        for (size_t i = 0; i < l->word_count; i++)
            direction_restore((char *)l->words[i].text);
    }
    for (size_t i = 0; i < result->cells.rows * result->cells.columns; i++)
        if (result->cells.items[i].text)
            direction_restore((char *)result->cells.items[i].text);
}

int transcript_make(const struct ocr_request *request, const struct reader *reader,
                    struct readings *readings, struct ocr_result *result, struct error *e)
{
    const struct ocr_options *options = request->options;
    const bool by_runs = ocr_layout_of(options) == OCR_LAYOUT_SCREEN;
    const bool spaced = by_runs || decoder_allows_space(reader->decoder);
    const struct backdrop backdrop = {&reader->scene->surface, reader->scene->area};
    struct pool *pool = &result->pool;
    struct page page;
    if (settle_scripts(request, readings, result, e) < 0 ||
        make_page(reader, readings, request->limits->max_lines, pool, &page, e) < 0 ||
        (options->preview && add_previews(reader, readings, &page, result, e) < 0))
        return -1;
    result->model = pool_strdup(pool, request->model->name);
    result->origin = pool_strdup(pool, request->model->origin);
    result->lines = pool_copy(pool, page.runs, page.count * sizeof *page.runs);
    result->line_count = page.count;
    result->lines_found = MAX(page.rows_across, readings->count > 0);
    if (!result->model || !result->origin || !result->lines)
        return fail_no_memory(e);
    if (weigh_runs(request, readings, result, e) < 0 || keep_lines(options, spaced, result, e) < 0)
        return -1;
    if (!(result->text = view_text(result->lines, result->line_count, spaced, pool)))
        return fail_no_memory(e);
    if (!by_runs && options->choices.count > 0 && match_whole(request, readings, result, e) < 0)
        return -1;
    if (options->layout == OCR_LAYOUT_TABLE &&
        cells_find(result->runs, result->run_count, backdrop, pool, &result->cells, e) < 0)
        return -1;
    if (request->model->spec.in_screen_order)
        restore_direction(result);
    return 0;
}
