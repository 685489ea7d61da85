#include "image/lines.h"

#include <stdlib.h>

#include "image/blank.h"
#include "image/discover.h"
#include "image/framing.h"
#include "image/histogram.h"
#include "image/levels.h"

/* One call's work. Boxes are relative to `area` until a line is added. */
struct cutter {
    const struct image *picture;
    const struct line_options *options;
    struct box area;
    struct polarity polarity;
    struct image grey;
    struct lines *out;
};

static int choose_area(struct cutter *c, struct error *e)
{
    const struct line_options *o = c->options;
    struct box asked = o->area ? *o->area : image_box(c->picture);
    c->area = o->letter.compat ? asked : box_intersection(asked, image_box(c->picture));
    if (box_is_empty(c->area))
        return fail(
            e, ERR_BAD_AREA,
            "area %d,%d,%d,%d holds no pixel of the %dx%d image; it is x1,y1,x2,y2 from the "
            "top left corner",
            asked.x1, asked.y1, asked.x2, asked.y2, c->picture->width, c->picture->height);
    if (image_check_size(box_width(c->area), box_height(c->area), o->max_pixels, e) < 0)
        return fail_in(e, "area");
    return 0;
}

static int discover_in_area(struct cutter *c, struct image *grey, struct error *e)
{
    struct box seen = box_intersection(c->area, image_box(c->picture));
    if (box_width(seen) == box_width(c->area) && box_height(seen) == box_height(c->area)) {
        struct image view = image_view(c->picture, seen);
        return discover_letters(&view, &c->polarity, grey, e);
    }
    /* In compat an area may stick out, into black. */
    const struct letter_options plain = {.mode = LETTER_NONE, .compat = true};
    struct image padded;
    if (letters_extract(c->picture, c->area, &plain, &padded, e) < 0)
        return -1;
    int status = discover_letters(&padded, &c->polarity, grey, e);
    image_free(&padded);
    return status;
}

static int reserve_lines(struct cutter *c, size_t count, struct error *e)
{
    if (count > c->options->max_lines)
        return fail(e, ERR_TOO_LARGE,
                    "the image has %zu lines, over the limit of %zu (max_lines); send it in parts",
                    count, c->options->max_lines);
    c->out->items = calloc(MAX(count, 1), sizeof *c->out->items);
    return c->out->items ? 0 : fail_no_memory(e);
}

/* The caller fills in its grey. */
static struct line *add_line(struct cutter *c, struct box frame)
{
    struct line *line = &c->out->items[c->out->count++];
    line->frame = box_moved(frame, c->area.x1, c->area.y1);
    line->box = box_intersection(line->frame, c->area);
    return line;
}

static int take_whole(struct cutter *c, struct error *e)
{
    if (reserve_lines(c, 1, e) < 0)
        return -1;
    add_line(c, image_box(&c->grey))->grey = c->grey;
    c->grey = (struct image){0};
    return 0;
}

enum { UPSTREAM_INK = 145, UPSTREAM_MIN_ROWS = 10, UPSTREAM_MARGIN = 2 };

static void invert_if_dark(const struct image *grey)
{
    const size_t size = (size_t)grey->width * grey->height;
    uint64_t sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += grey->pixels[i];
    if (sum < UPSTREAM_INK * (uint64_t)size)
        image_invert(grey);
}

static bool row_has_ink(const struct image *grey, int y)
{
    const uint8_t *row = image_row(grey, y);
    for (int x = 0; x < grey->width; x++)
        if (row[x] < UPSTREAM_INK)
            return true;
    return false;
}

/* Finds the next run of inked rows from *y on, and moves *y past it. */
static bool next_inked_rows(const struct image *grey, int *y, struct box *frame)
{
    while (*y < grey->height) {
        int top = *y;
        while (*y < grey->height && row_has_ink(grey, *y))
            ++*y;
        struct box rows = {0, top, grey->width, (*y)++};
        *frame = box_intersection(box_grown(rows, 0, UPSTREAM_MARGIN), image_box(grey));
        if (box_height(rows) >= UPSTREAM_MIN_ROWS)
            return true;
    }
    return false;
}

static int split_as_upstream(struct cutter *c, struct error *e)
{
    invert_if_dark(&c->grey);
    struct box frame;
    size_t count = 0;
    for (int y = 0; next_inked_rows(&c->grey, &y, &frame);)
        count++;
    if (count == 0)
        return take_whole(c, e);
    if (reserve_lines(c, count, e) < 0)
        return -1;
    for (int y = 0; next_inked_rows(&c->grey, &y, &frame);)
        if (copy_frame(&c->grey, frame, &add_line(c, frame)->grey, e) < 0)
            return -1;
    return 0;
}

/* Finds lines in `levelled`, and draws them from it, or from c->grey if that is another image. */
static int take_found_lines(struct cutter *c, const struct image *levelled, struct error *e)
{
    const struct framing snug = {84, 15}, roomy = {66, 35};
    const struct framing framing = c->options->roomy ? roomy : snug;
    struct page page = {0};
    int status = layout_find(levelled, &page, e) < 0 ? -1 : reserve_lines(c, page.count, e);
    for (int i = 0; i < page.count && status == 0; i++) {
        struct box frame = line_frame(&page.lines[i], framing);
        struct image *grey = &add_line(c, frame)->grey;
        status = levelled == &c->grey ? draw_line(levelled, &page, &page.lines[i], framing, grey, e)
                                      : copy_frame(&c->grey, frame, grey, e);
    }
    layout_free(&page);
    return status;
}

/* Whether anything is near enough to the colour that was asked for. */
static bool has_ink(const struct image *grey)
{
    struct histogram h = {0};
    histogram_add_image(&h, grey);
    return histogram_count(&h, 0, 191) > 0;
}

static int find_lines(struct cutter *c, struct error *e)
{
    enum letter_mode mode = c->options->letter.mode;
    if (mode == LETTER_AUTO)
        return take_found_lines(c, &c->grey, e);
    if (mode != LETTER_NONE) {
        if (!has_ink(&c->grey) || is_blank(&c->grey))
            return 0;
        return level_background(&c->grey, e) < 0 ? -1 : take_found_lines(c, &c->grey, e);
    }
    /* Plain grey may be light on dark, and must stay so: lines are looked for in a copy. */
    struct polarity polarity = {0};
    struct image levelled;
    if (discover_letters(&c->grey, &polarity, &levelled, e) < 0)
        return -1;
    int status = take_found_lines(c, &levelled, e);
    image_free(&levelled);
    return status;
}

static int cut(struct cutter *c, struct error *e)
{
    const struct line_options *o = c->options;
    if (choose_area(c, e) < 0)
        return -1;
    if (o->letter.mode == LETTER_AUTO
            ? discover_in_area(c, &c->grey, e) < 0
            : letters_extract(c->picture, c->area, &o->letter, &c->grey, e) < 0)
        return -1;
    if (o->layout == LAYOUT_UPSTREAM)
        return split_as_upstream(c, e);
    if (o->layout == LAYOUT_AUTO)
        return find_lines(c, e);
    return !o->letter.compat && is_blank(&c->grey) ? 0 : take_whole(c, e);
}

int lines_cut(const struct image *picture, const struct line_options *o, struct lines *out,
              struct error *e)
{
    *out = (struct lines){0};
    struct cutter c = {picture, o, .polarity.reversed = o->reversed, .out = out};
    int status = cut(&c, e);
    image_free(&c.grey);
    for (size_t i = 0; i < out->count && status == 0 && !o->letter.compat; i++)
        status = shrink_tall_line(&out->items[i].grey, e);
    out->doubtful = c.polarity.doubtful;
    if (status < 0)
        lines_free(out);
    return status;
}

void lines_free(struct lines *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        image_free(&lines->items[i].grey);
    free(lines->items);
    *lines = (struct lines){0};
}
