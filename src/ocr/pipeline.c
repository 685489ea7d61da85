#include "ocr/pipeline.h"

#include <stdlib.h>

#include "layout/row_order.h"
#include "locate/locators.h"
#include "read/review.h"

/* A lower area, of no more than this aspect, is tried as one line before the detector is asked:
 * that is faster, and right more often. */
enum { CROP_MAX_HEIGHT = 128, CROP_MAX_ASPECT = 48 };
/* A lone large digit or sign may escape the detector, so a small area is then tried as one line. */
enum { LONE_LINE_MAX_PIXELS = 1 << 20 };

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

/* Leaves one run for each row. */
static int join_rows(struct runs *runs, struct error *e)
{
    struct row_member *members = calloc(runs->count + 1, sizeof *members);
    struct runs rows = {.max_lines = runs->max_lines};
    int status = members ? 0 : fail_no_memory(e);
    for (size_t i = 0; members && i < runs->count; i++)
        members[i] = (struct row_member){run_bounds(&runs->items[i]), .index = i};
    if (members)
        rows_sort(members, runs->count);
    for (size_t i = 0; status == 0 && i < runs->count; i++) {
        const struct run *run = &runs->items[members[i].index];
        struct run *row = i > 0 ? &rows.items[rows.count - 1] : NULL;
        if (row && members[i].row == members[i - 1].row && row->along.x == 1 && run->along.x == 1)
            *row = run_in_box(*row, box_union(run_bounds(row), members[i].box));
        else
            status = runs_add(&rows, *run, e);
    }
    free(members);
    runs_free(runs);
    *runs = rows;
    return status;
}

static int detect(const struct ocr_request *request, struct reader *reader, struct runs *out,
                  struct error *e)
{
    const struct surveyor by = {request->detector, reader->runner, request->stop, request->cache};
    if (!request->detector)
        return fail(e, ERR_UNKNOWN_MODEL,
                    "finding the lines needs the model '" OCR_DEFAULT_DETECTOR "', which is not "
                    "installed; name another with 'detector', or use layout=line");
    if (check_sliver(&reader->scene->surface, request->limits->max_pixels, e) < 0)
        return -1;
    reader_lap(reader, &reader->times.prepare);
    const int status = locate_runs(reader->scene, &by, out, e);
    reader_lap(reader, &reader->times.network);
    /* A pattern is for the whole of a result. */
    const bool by_rows = ocr_layout_of(request->options) == OCR_LAYOUT_AUTO;
    return status == 0 && by_rows && request->options->pattern ? join_rows(out, e) : status;
}

/* Reads the area as one run, if the layout says that it is one or if it looks like a crop. */
static enum area_content glance(const struct ocr_request *request, struct reader *reader,
                                struct reading *crop, struct error *e)
{
    const enum ocr_layout layout = ocr_layout_of(request->options);
    const struct image *surface = &reader->scene->surface;
    struct run run;
    enum area_content content = AREA_SEVERAL;
    if (layout == OCR_LAYOUT_LINE)
        content = locate_whole(reader->scene, &run, e);
    else if (surface->height <= CROP_MAX_HEIGHT &&
             (layout == OCR_LAYOUT_AUTO || !request->detector))
        content = locate_trimmed(reader->scene, &run, e);
    if (content == AREA_ONE_RUN && layout != OCR_LAYOUT_LINE && request->detector &&
        run.length > CROP_MAX_ASPECT * run.thickness)
        return AREA_SEVERAL;
    return content == AREA_ONE_RUN && review_begin(reader, &run, crop, e) < 0 ? AREA_FAILED
                                                                              : content;
}

static int add_lone_line(const struct scene *scene, struct runs *runs, struct error *e)
{
    struct run run;
    if ((size_t)scene->surface.width * scene->surface.height > LONE_LINE_MAX_PIXELS)
        return 0;
    const enum area_content content = locate_trimmed(scene, &run, e);
    return content == AREA_ONE_RUN ? runs_add(runs, run, e) : MIN(content, 0);
}

int pipeline_read(const struct ocr_request *request, struct reader *reader, struct readings *out,
                  struct error *e)
{
    const enum ocr_layout layout = ocr_layout_of(request->options);
    struct runs runs = {.max_lines = request->limits->max_lines};
    struct reading crop = {0};
    const enum area_content content = glance(request, reader, &crop, e);
    const bool is_crop = content == AREA_ONE_RUN;
    int status = MIN(content, 0);
    if (content == AREA_SEVERAL || (is_crop && layout != OCR_LAYOUT_LINE && request->detector &&
                                    !review_is_needless(reader, &crop)))
        status = detect(request, reader, &runs, e);
    if (status == 0 && content == AREA_SEVERAL && runs.count == 0)
        status = add_lone_line(reader->scene, &runs, e);
    const bool is_same = is_crop && runs.count == 1 && runs.items->along.x == 1;
    if (status == 0 && runs.count > 0 && !is_same)
        status = readings_make(reader, &runs, layout == OCR_LAYOUT_SCREEN, out, e);
    if (status == 0 && is_crop && out->count == 0) {
        status = review_finish(reader, &crop, is_same ? runs.items : NULL, e);
        status = status < 0 ? -1 : readings_adopt(out, &crop, e);
    }
    reading_free(&crop);
    runs_free(&runs);
    return status;
}
