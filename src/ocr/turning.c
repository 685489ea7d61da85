#include "ocr/turning.h"

/* Of a region around one character, such as 1: its height over its width. */
#define TALLEST_CHARACTER 2.5

/* Quarter turns from a region that reads downward. */
enum turn { DOWNWARD, UPWARD = 2, LEVEL };

static struct region turned(const struct region *region, enum turn turn)
{
    struct region out;
    for (unsigned i = 0; i < 4; i++)
        out.corners[i] = region->corners[(i + turn) % 4];
    return out;
}

/* One character is read as it stands: on its side, a 1 is a sure dash or L. */
static bool is_better(const struct reading *other, const struct reading *kept, bool kept_stands)
{
    return other->mean_score >= kept->mean_score &&
           !(kept_stands && kept->count == 1 && other->count == 1);
}

int turning_read(struct reader *reader, struct region *region, bool tight, struct reading *out,
                 struct error *e)
{
    const struct region found = *region;
    const struct corner *c = found.corners;
    if (c[1].y - c[0].y <= fabs(c[1].x - c[0].x))
        return reading_make(reader, region, tight, out, e);

    static const enum turn turns[] = {LEVEL, DOWNWARD, UPWARD};
    const bool is_long = hypot(c[1].x - c[0].x, c[1].y - c[0].y) >
                         TALLEST_CHARACTER * hypot(c[3].x - c[0].x, c[3].y - c[0].y);
    bool stands = false;
    *out = (struct reading){0};
    for (size_t i = is_long; i < COUNT_OF(turns) && out->score < SURE_SCORE; i++) {
        const struct region way = turned(&found, turns[i]);
        struct reading other;
        const int status = reading_make(reader, &way, tight, &other, e);
        if (status == 0 && is_better(&other, out, stands)) {
            reading_free(out);
            *out = other;
            *region = way;
            stands = turns[i] == LEVEL;
        } else {
            reading_free(&other);
        }
        if (status < 0)
            return -1;
    }
    return 0;
}
