#include "layout/furigana.h"

#include "layout/row_index.h"
#include "layout/wording.h"

/* Of the base's height. Type sets them at half its size, and touching it. */
#define LARGEST 0.72
#define WIDEST_GAP 0.25

/* By its share of the way along the base, which holds however the sheet is turned. */
static bool has_han_under(const struct placed *base, struct box small)
{
    const int64_t count = (int64_t)base->line->char_count, width = MAX(box_width(base->box), 1);
    const int64_t first = count * (small.x1 - base->box.x1) / width - 1;
    const int64_t last = count * (small.x2 - base->box.x1) / width + 1;
    for (int64_t i = MAX(first, 0); i <= last && i < count; i++)
        if (is_han_code(code_of(&base->line->chars[i])))
            return true;
    return false;
}

static bool is_on(const struct placed *small, const struct placed *base)
{
    const struct box a = small->box, b = base->box;
    const int height = box_height(b);
    if (box_height(a) > LARGEST * height || b.y1 - a.y2 > WIDEST_GAP * height || a.y1 >= b.y1 ||
        a.x1 < b.x1 - height || a.x2 > b.x2 + height)
        return false;
    const struct wording wording = wording_of(small->line);
    return 2 * wording.kana >= wording.length && has_han_under(base, a);
}

bool furigana_take(struct sheet *sheet, struct placed *runs, size_t *count)
{
    struct row_member *members = members_of(runs, *count, sheet->scratch);
    struct row_index index;
    if (!members || !row_index_make(&index, members, *count, sheet->scratch))
        return false;
    /* From the bottom, so that what is furigana itself is known not to be a base. */
    for (size_t i = *count; i-- > 0;) {
        const struct placed *small = &runs[members[i].index];
        const struct row_member *below =
            row_index_next(&index, members[i], LOOK_DOWN, box_height(small->box));
        const struct placed *base = below ? &runs[below->index] : NULL;
        if (base && !sheet->base[base->line - sheet->lines] && is_on(small, base))
            sheet->base[small->line - sheet->lines] = base->line;
    }
    size_t kept = 0;
    for (size_t i = 0; i < *count; i++)
        if (!sheet->base[runs[i].line - sheet->lines])
            runs[kept++] = runs[i];
    *count = kept;
    return true;
}
