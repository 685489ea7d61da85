#include "ocr/batch.h"

#include <stdlib.h>

#include "image/samples.h"
#include "ocr/warnings.h"
#include "sys/clock.h"

static int fail_past_limit(const struct batch *batch, struct error *e)
{
    return fail(e, ERR_TOO_LARGE,
                "the batch passes the limit of %zu lines (max_lines) here; send the items from "
                "this one on in another",
                batch->limits->max_lines);
}

/* Only the lines of earlier items count, whichever worker is first. */
static bool is_past_limit(const struct batch *batch, size_t index)
{
    return !batch->lines_by_item && batch->lines > batch->limits->max_lines &&
           batch->last_counted < index;
}

static void count_lines(struct batch *batch, size_t index, size_t lines)
{
    size_t last = batch->last_counted;
    while (last < index && !atomic_compare_exchange_weak(&batch->last_counted, &last, index))
        continue;
    batch->lines += lines;
}

void batch_limit_lines(struct batch *batch)
{
    size_t lines = 0;
    for (size_t i = 0; i < batch->count; i++) {
        struct batch_item *item = &batch->items[i];
        lines += item->result.lines_found;
        if (lines > batch->limits->max_lines) {
            ocr_result_free(&item->result);
            (void)fail_past_limit(batch, &item->failure);
        }
    }
}

/* Only the area may have been decoded, so only it is looked at. */
static int interpret_samples(struct batch_item *item, struct error *e)
{
    struct image *picture = &item->picture;
    struct box area = image_box(picture);
    if (item->options->area.given)
        area = box_intersection(area, box_of_area(item->options->area));
    if (item->options->compat || box_is_empty(area))
        return 0;
    const struct image view = image_view(picture, area);
    picture->padded = picture->padded && !samples_need_alpha(&view);
    return samples_widen_mask(picture, area, e);
}

static int read_item(struct batch *batch, struct batch_item *item, struct runner *runner,
                     struct error *e)
{
    double start = clock_seconds();
    const size_t index = item - batch->items;
    if (is_past_limit(batch, index))
        return fail_past_limit(batch, e);
    if (batch->open && batch->open(batch, item, e) < 0)
        return -1;
    if (!item->picture.pixels && ocr_decode(item->file, item->file_size, item->options,
                                            batch->limits, &item->picture, e) < 0)
        return -1;
    if (interpret_samples(item, e) < 0)
        return -1;
    double seconds = clock_seconds() - start;
    const struct ocr_request request = {item->model,    item->options,    batch->limits,
                                        item->detector, &batch->job.stop, batch->job.cache};
    if (!item->model)
        return 0;
    int status = ocr_recognise(&request, &item->picture, runner, &item->result, e);
    if (status == 0)
        status =
            ocr_warnings(item->options, item->model, &item->result.warnings, &item->result.pool, e);
    item->result.times.image = seconds;
    count_lines(batch, index, item->result.lines_found);
    return status;
}

static void read_part(struct job *job, size_t part, struct runner *runner)
{
    struct batch *batch = (struct batch *)job;
    struct batch_item *item = &batch->items[part];
    struct error e;
    if (item->failure.cause == ERR_NONE && read_item(batch, item, runner, &e) < 0)
        item->failure = e;
    image_free(&item->picture);
    if (batch->done)
        batch->done(batch, item);
}

int batch_start(struct batch *batch, size_t count, const struct ocr_limits *limits, struct error *e)
{
    batch->items = calloc(MAX(count, 1), sizeof *batch->items);
    if (!batch->items)
        return fail_no_memory(e);
    batch->limits = limits;
    batch->count = batch->job.parts = count;
    batch->job.run = read_part;
    return 0;
}

/* Raw pixels need no decoding, and each item may describe them in its own way. */
static bool shares(const struct batch_item *item, const void *file)
{
    return file && item->file == file && item->options->pixels.width == 0;
}

int batch_share_file(struct batch *batch, const void *file, size_t size, struct error *e)
{
    struct batch_item *end = batch->items + batch->count;
    struct box wanted = {0};
    bool needed = false, whole = false;
    for (const struct batch_item *item = batch->items; item < end; item++) {
        if (!shares(item, file))
            continue;
        wanted = box_union(wanted, box_of_area(item->options->area));
        whole |= !item->options->area.given;
        needed = true;
    }
    if (!needed)
        return 0;
    const struct ocr_options options = {
        .area = {!whole, wanted.x1, wanted.y1, wanted.x2, wanted.y2}};
    double start = clock_seconds();
    int status = ocr_decode(file, size, &options, batch->limits, &batch->shared, e);
    batch->shared_seconds = clock_seconds() - start;
    for (struct batch_item *item = batch->items; item < end && status == 0; item++)
        if (shares(item, file))
            item->picture = image_view(&batch->shared, image_box(&batch->shared));
    return status;
}

void batch_free(struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        image_free(&batch->items[i].picture);
        ocr_result_free(&batch->items[i].result);
    }
    free(batch->items);
    image_free(&batch->shared);
    batch->items = NULL;
    batch->count = 0;
}
