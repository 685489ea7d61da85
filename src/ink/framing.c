#include "ink/framing.h"

#include <string.h>

#include "ink/histogram.h"
#include "ink/levels.h"
#include "ink/straighten.h"

/* Copies `part` of the page to its place in `out`, which shows `frame`. */
static void copy_part(const struct image *grey, struct box part, struct box frame,
                      const struct image *out)
{
    struct image from = image_view(grey, part);
    struct image to = image_view(out, box_moved(part, -frame.x1, -frame.y1));
    image_copy(&to, &from);
}

static const struct run *first_run_from(const struct blobs *blobs, int y)
{
    int low = 0, high = blobs->run_count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (blobs->runs[middle].y < y)
            low = middle + 1;
        else
            high = middle;
    }
    return blobs->runs + low;
}

/* Each run goes with the soft pixels around it, which belong to no other blob. */
static void erase_strangers(const struct blobs *blobs, int tag, struct box frame,
                            const struct image *out)
{
    const struct run *end = first_run_from(blobs, frame.y2 + 1);
    for (const struct run *r = first_run_from(blobs, frame.y1 - 1); r < end; r++) {
        int owner = blobs->items[r->blob].tag;
        struct box box = {r->x1 - 1, r->y - 1, r->x2 + 1, r->y + 2};
        box = box_moved(box_intersection(box, frame), -frame.x1, -frame.y1);
        if (owner != tag && owner != 0 && !box_is_empty(box)) {
            struct image part = image_view(out, box);
            image_fill(&part, 255);
        }
    }
}

int draw_line(const struct image *grey, const struct page *page, const struct text_line *line,
              struct box frame, int ink_percent, struct image *out, struct error *e)
{
    if (image_new(out, box_width(frame), box_height(frame), 1, e) < 0)
        return -1;
    image_fill(out, 255);
    int fringe = 1 + line->height / 16; /* holds soft edges and the faint ends of strokes */
    struct box seen = box_intersection(box_grown(line->ink, fringe, fringe), frame);
    copy_part(grey, box_intersection(seen, image_box(grey)), frame, out);
    erase_strangers(&page->blobs, line->tag, frame, out);
    darken_ink(out);
    return straighten(out, ink_percent, e);
}

int copy_frame(const struct image *grey, struct box frame, struct image *out, struct error *e)
{
    if (image_new(out, box_width(frame), box_height(frame), 1, e) < 0)
        return -1;
    struct box seen = box_intersection(frame, image_box(grey));
    struct image part = image_view(grey, seen);
    image_fill(out, border_median(&part, 0));
    copy_part(grey, seen, frame, out);
    return 0;
}
