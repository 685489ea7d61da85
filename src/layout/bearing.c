#include "layout/bearing.h"

#include <wchar.h>

#include "layout/wording.h"
#include "text/words.h"

#define SAME_WAY 0.99 /* the cosine of 8 degrees */

/* How far from the baseline type reaches, in ems. */
#define LOW_TOP 0.53
#define TALL_TOP 0.75
#define TAIL 0.21
#define SQUARE_TOP 0.83
#define SQUARE_FOOT 0.08
#define BAND_TOP 0.88
#define BAND_FOOT 0.27

static bool is_among(uint32_t code, const wchar_t *letters)
{
    return code > 0 && code <= WCHAR_MAX && wcschr(letters, (wchar_t)code);
}

/* The ink of "once" is half as high as that of "Help", and lies elsewhere on the line. */
static struct run band_of(const struct ocr_line *line, struct run ink)
{
    double top = LOW_TOP, foot = 0;
    for (size_t i = 0; i < line->char_count && (top < TALL_TOP || foot < TAIL); i++) {
        const uint32_t code = code_of(&line->chars[i]);
        if (is_wide_code(code)) {
            top = SQUARE_TOP;
            foot = fmax(foot, SQUARE_FOOT);
        } else if (!is_among(code, L" .,:;-_+=~<>acegmnopqrsuvwxyzавгдежзиклмнопрстухцчшщъыьэюя"
                                   L"αγεηικμνοπρςστυχω")) {
            top = fmax(top, TALL_TOP);
        }
        if (is_among(code, L"gjpqy()[]{}|_@çруфβγζημξρςφχψ"))
            foot = TAIL;
        else if (is_among(code, L",;/Qдцщ"))
            foot = fmax(foot, TAIL / 2);
    }
    const double em = ink.thickness / (top + foot);
    struct run band = ink;
    band.middle = run_point(&ink, 0, em * (top - foot - BAND_TOP + BAND_FOOT) / 2);
    band.thickness = em * (BAND_TOP + BAND_FOOT);
    return ink.is_tight ? band : ink;
}

static struct box solid(struct box box)
{
    return (struct box){box.x1, box.y1, MAX(box.x2, box.x1 + 1), MAX(box.y2, box.y1 + 1)};
}

static void place_at(struct placed *run, struct run ink)
{
    const struct run band = band_of(run->line, ink);
    run->ink = solid(run_bounds(&ink));
    run->box = solid(run_bounds(&band));
}

struct placed bearing_place(const struct ocr_line *line)
{
    struct placed run = {line, .starts_row = true};
    place_at(&run, line->run);
    return run;
}

bool bearing_of_most(const struct placed *runs, size_t count, struct corner *along)
{
    struct corner sum = {0}; /* long runs weigh more, and show their way best */
    for (const struct placed *p = runs; p < runs + count; p++) {
        if (p->line->slanted && !p->is_turned) {
            sum.x += p->line->run.along.x * p->line->run.length;
            sum.y += p->line->run.along.y * p->line->run.length;
        }
    }
    const double length = hypot(sum.x, sum.y);
    if (length == 0)
        return false;
    *along = (struct corner){sum.x / length, sum.y / length};
    size_t chars = 0, agreeing = 0;
    for (const struct placed *p = runs; p < runs + count; p++) {
        const struct corner way = p->line->run.along;
        chars += p->line->char_count;
        if (p->line->slanted && way.x * along->x + way.y * along->y >= SAME_WAY)
            agreeing += p->line->char_count;
    }
    return 2 * agreeing > chars;
}

void bearing_turn(struct corner along, struct placed *runs, size_t count)
{
    const struct run frame = {.along = along};
    for (struct placed *run = runs; run < runs + count; run++) {
        struct run turned = run->line->run;
        const struct corner way = run_place(&frame, turned.along);
        turned.middle = run_place(&frame, turned.middle);
        turned.along = fabs(way.y) > fabs(way.x) ? DOWNWARD : RIGHTWARD;
        place_at(run, turned);
        run->is_turned = true;
    }
}
