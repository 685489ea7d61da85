#include "ink/mask.h"

#include "ink/grey.h"
#include "ink/histogram.h"

enum { PAPER_AROUND = 2 /* pixels */, FAINTEST_INK = 12 };
#define INK_SHARE 0.3    /* of the run's contrast */
#define PLAIN_SHARE 0.75 /* of the pixels around it */

static struct box transposed(struct box b)
{
    return (struct box){b.y1, b.x1, b.y2, b.x2};
}

static int darkest(const struct image *shade, struct box box)
{
    uint8_t least = 255;
    for (int y = box.y1; y < box.y2; y++)
        for (const uint8_t *p = image_row(shade, y) + box.x1, *end = p + box_width(box); p < end;
             p++)
            least = MIN(least, *p);
    return least;
}

int ink_mask_make(const struct image *picture, const struct run *run, int past_ends, int past_sides,
                  struct ink_mask *mask, struct error *e)
{
    const bool down = run_is_upright(run);
    const struct box whole = image_box(picture), box = box_intersection(run_bounds(run), whole);
    const struct box window = box_intersection(
        box_grown(box, down ? past_sides : past_ends, down ? past_ends : past_sides), whole);
    const struct image seen = image_view(picture, window);
    const struct box inner = box_moved(box, -window.x1, -window.y1);
    struct box around =
        box_intersection(box_grown(inner, PAPER_AROUND, PAPER_AROUND), image_box(&seen));
    *mask = (struct ink_mask){
        .run = down ? transposed(inner) : inner, .window = window, .is_transposed = down};
    if (grey_by_distance(&seen, around, down, &mask->shade, e) < 0)
        return -1;
    const int contrast = 255 - darkest(&mask->shade, mask->run);
    mask->threshold = 255 - MAX((int)(INK_SHARE * contrast), FAINTEST_INK);
    const struct image ring = image_view(&mask->shade, down ? transposed(around) : around);
    struct histogram paper = {0};
    histogram_add_border(&paper, &ring, 0);
    mask->is_plain = histogram_share(&paper, (mask->threshold + 255) / 2) < 1 - PLAIN_SHARE;
    return 0;
}

struct box ink_mask_place(const struct ink_mask *mask, struct box box)
{
    return box_moved(mask->is_transposed ? transposed(box) : box, mask->window.x1, mask->window.y1);
}
