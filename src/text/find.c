#include "text/find.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "model/lookalike.h"
#include "text/track.h"
#include "text/words.h"

enum {
    MAX_WORK = 1 << 27, /* steps: some tenths of a second */
    MAX_FOUND = 1 << 16,
    END_REACH_PERCENT = 75, /* from a line's outermost character to its end, of its height */
    WIDEST_SPACE = 2,       /* between two runs that one text may span, in heights of a line */
};

/* What a place keeps of its score if it was read in another case or with other spaces, and if with
 * other characters. */
#define RESPELT_SHARE 0.98F
#define MENDED_SHARE 0.9F

#define ELLIPSIS "…"

/* The lines' characters in one sequence, with a space after each line. */
struct finder {
    const struct labels *labels;
    struct ocr_result *result;
    uint32_t *codes;
    struct spot {
        const struct ocr_line *line;
        size_t index; /* in its `chars`; their count for the space after it */
    } * spots;
    bool *taken; /* by a better place of the query at hand */
    int char_count;
    struct evidence *evidence; /* by line */
    struct track track;
    struct buffer hits, places, found, text;
    struct pool pool;
};

struct match_place {
    int first, end; /* characters */
    enum { COVERS_RUN, COVERS_ALL_WORDS, COVERS_PART } covers;
    float score;
};

static uint32_t first_code(const char *text)
{
    uint32_t code = 0;
    utf8_decode(text, strlen(text), &code);
    return code;
}

static float space_cost(const struct track_frame *frame)
{
    return evidence_sighting(frame->evidence, frame->note, ' ').cost[STRICT];
}

/* Marks where a text may end before frames[from..to), which lie between two characters, and where
 * one may begin after them. */
static void mark_gap(struct track_frame *frames, int from, int to, uint32_t before, uint32_t after,
                     bool breaks)
{
    float cost = breaks ? 0 : INFINITY; /* but the network may have half seen a space */
    for (int t = from; t < to && cost > 0; t++)
        cost = fminf(cost, space_cost(&frames[t]));

    /* A character that the model lacks is missing from the text, but not from its word. */
    int opens_until = to, closes_from = from;
    for (int t = to - 1; is_word_code(after) && !is_unspaced_code(after) && t >= from; t--) {
        if (space_cost(&frames[t]) == 0)
            break;
        opens_until = frames[t].note->is_stranger ? t : opens_until;
    }
    for (int t = from; is_word_code(before) && !is_unspaced_code(before) && t < to; t++) {
        if (space_cost(&frames[t]) == 0)
            break;
        closes_from = frames[t].note->is_stranger ? t + 1 : closes_from;
    }
    for (int t = from; t <= opens_until; t++)
        frames[t].opening = cost;
    for (int t = MAX(closes_from - 1, 0); t < to; t++)
        frames[t].closing = cost;
}

static bool adjoins(const struct ocr_line *a, const struct ocr_line *b)
{
    int height = MIN(a->box.y2 - a->box.y1, b->box.y2 - b->box.y1);
    return a->row == b->row && !a->slanted && !b->slanted &&
           b->box.x1 - a->box.x2 <= WIDEST_SPACE * height;
}

static void add_line(struct finder *f, const struct ocr_line *line, const struct find_run *run,
                     bool goes_on)
{
    int base = f->char_count, count = (int)line->char_count;
    uint32_t *codes = f->codes + base;
    for (int k = 0; k <= count; k++) {
        codes[k] = k < count ? first_code(line->chars[k].text) : ' ';
        f->spots[base + k] = (struct spot){line, k};
    }
    f->char_count += count + 1;

    const struct evidence *evidence = &f->evidence[line - f->result->lines];
    /* The evidence ends in a blank frame of its own. */
    int frame_count = (int)evidence_frame_count(evidence), last = frame_count - 1;
    if (frame_count == 0)
        return;
    struct track_frame *frames = f->track.frames + f->track.count;
    f->track.count += frame_count;
    for (int t = 0, begun = 0, ended = 0; t < frame_count; t++) {
        begun += begun < count && run->chars[begun].first == t;
        bool in_space = begun > ended && is_space_code(codes[ended]);
        frames[t] = (struct track_frame){evidence,
                                         evidence_note(evidence, t),
                                         .opening = INFINITY,
                                         .closing = INFINITY,
                                         .parts = in_space ? PARTS_WORDS : PARTS_NOTHING,
                                         .is_of_word = begun > ended && is_word_code(codes[ended]),
                                         .is_digit = begun > ended && is_digit_code(codes[ended]),
                                         .first_char = base + ended,
                                         .end_char = base + begun};
        ended += ended < count && run->chars[ended].last == t;
    }
    frames[last].parts = goes_on ? PARTS_RUNS : PARTS_ALL;
    for (int k = 0; k <= count; k++)
        mark_gap(frames, k > 0 ? run->chars[k - 1].last + 1 : 0,
                 k < count ? run->chars[k].first : last, k > 0 ? codes[k - 1] : ' ', codes[k],
                 words_break_at(codes, count, k));
}

static int finder_start(struct finder *f, const struct find_run *runs, struct error *e)
{
    const struct ocr_line *lines = f->result->lines;
    size_t line_count = f->result->line_count, chars = 0, frames = 0;
    if (!(f->evidence = pool_alloc(&f->pool, line_count, sizeof *f->evidence)))
        return fail_no_memory(e);
    for (size_t i = 0; i < line_count; i++) {
        if (evidence_add_line(&f->evidence[i], f->labels, runs[i].lattice, e) < 0)
            return -1;
        chars += lines[i].char_count + 1;
        frames += evidence_frame_count(&f->evidence[i]);
        if (f->evidence[i].overflowed || frames > MAX_WORK)
            return fail(e, ERR_TOO_LARGE,
                        "there is too much text to search with 'find'; read a smaller area");
    }
    f->codes = pool_alloc(&f->pool, chars, sizeof *f->codes);
    f->spots = pool_alloc(&f->pool, chars, sizeof *f->spots);
    f->taken = pool_alloc(&f->pool, chars, sizeof *f->taken);
    f->track.frames = pool_alloc(&f->pool, frames, sizeof *f->track.frames);
    if (!f->codes || !f->spots || !f->taken || !f->track.frames)
        return fail_no_memory(e);
    for (size_t i = 0; i < line_count; i++)
        add_line(f, &lines[i], &runs[i], i + 1 < line_count && adjoins(&lines[i], &lines[i + 1]));
    return 0;
}

/* NULL for the space after a line. */
static const struct ocr_char *char_at(const struct finder *f, int at)
{
    struct spot spot = f->spots[at];
    return spot.index < spot.line->char_count ? &spot.line->chars[spot.index] : NULL;
}

static const char *text_of(struct finder *f, struct match_place place)
{
    f->text.size = 0;
    for (int at = place.first; at < place.end; at++)
        buffer_puts(&f->text, char_at(f, at) ? char_at(f, at)->text : " ");
    return f->text.failed ? "" : f->text.data;
}

static bool is_stroke_or_ring(uint32_t code)
{
    return code < 128 && strchr("01OoIl|", (int)code);
}

/* What a place keeps of its score for being spelt otherwise than the query. "15" is not "is",
 * though each of its digits could pass for that letter. */
static float spelling_share(const struct finder *f, const struct track_query *query,
                            struct match_place place)
{
    int i = 0, same = 0, swapped = 0, plain = 0, length = 0;
    for (int at = place.first; at < place.end; at++) {
        uint32_t read = narrow_form(f->codes[at]);
        if (is_space_code(read))
            continue;
        length++;
        i += i < query->length && query->symbols[i].code == ' ';
        if (i == query->length)
            return MENDED_SHARE;
        uint32_t wanted = narrow_form(query->symbols[i++].code);
        same += read == wanted || read == other_case(wanted);
        swapped += is_digit_code(read) != is_digit_code(wanted);
        plain += is_stroke_or_ring(read) && is_stroke_or_ring(wanted);
    }
    if (i == query->length && swapped == length && plain < length)
        return 0;
    return i == query->length && same == length ? RESPELT_SHARE : MENDED_SHARE;
}

static void judge_cover(const struct finder *f, struct match_place *place)
{
    struct spot first = f->spots[place->first], last = f->spots[place->end - 1];
    int from = place->first - (int)first.index;
    int to = place->end - 1 - (int)last.index + (int)last.line->char_count;
    bool is_whole = from == place->first && to == place->end && first.line == last.line;
    place->covers = is_whole ? COVERS_RUN : COVERS_ALL_WORDS;
    for (int at = from; at < to && place->covers != COVERS_PART; at++)
        if ((at < place->first || at >= place->end) && is_word_code(f->codes[at]))
            place->covers = COVERS_PART;
}

static void add_place(struct finder *f, const char *wanted, const struct track_query *query,
                      struct track_hit hit)
{
    struct match_place place = {.first = hit.first_char, .end = hit.end_char, .score = 1};
    while (place.first < place.end && is_space_code(f->codes[place.first]))
        place.first++;
    while (place.first < place.end && is_space_code(f->codes[place.end - 1]))
        place.end--;
    if (place.first >= place.end)
        return;
    for (int at = place.first; at < place.end; at++)
        if (!is_space_code(f->codes[at]))
            place.score = fminf(place.score, char_at(f, at)->score);
    float share = strcmp(text_of(f, place), wanted) == 0 ? 1 : spelling_share(f, query, place);
    place.score *= share * expf(-hit.cost);
    judge_cover(f, &place);
    f->track.work += 4 * (size_t)f->spots[place.first].line->char_count;
    if (share > 0)
        buffer_append(&f->places, &place, sizeof place);
}

static void search(struct finder *f, const char *wanted, const char *spelling)
{
    struct track_query query;
    if (!track_spell(f->labels, spelling, &query))
        return;
    f->hits.size = 0;
    track_search(&f->track, &query, &f->hits);
    const struct track_hit *hits = (const struct track_hit *)f->hits.data;
    for (size_t i = 0; i < f->hits.size / sizeof *hits && f->track.work <= MAX_WORK; i++) {
        /* Each frame of the gap after a place ends it anew. */
        bool is_repeat = i > 0 && hits[i].first_char == hits[i - 1].first_char &&
                         hits[i].end_char == hits[i - 1].end_char &&
                         hits[i].cost >= hits[i - 1].cost;
        if (!is_repeat)
            add_place(f, wanted, &query, hits[i]);
    }
}

/* No picture tells "…" from "...". */
static void search_replaced(struct finder *f, const char *wanted, const char *from, const char *to)
{
    if (!strstr(wanted, from))
        return;
    struct buffer other = {0};
    const char *rest = wanted;
    for (const char *at; (at = strstr(rest, from)); rest = at + strlen(from))
        buffer_printf(&other, "%.*s%s", (int)(at - rest), rest, to);
    buffer_puts(&other, rest);
    if (!other.failed)
        search(f, wanted, other.data);
    f->places.failed |= other.failed;
    buffer_free(&other);
}

static int compare_places(const void *left, const void *right)
{
    const struct match_place *a = left, *b = right;
    if (a->covers != b->covers)
        return (int)a->covers - (int)b->covers;
    if (a->score != b->score)
        return a->score > b->score ? -1 : 1;
    return a->first != b->first ? a->first - b->first : a->end - b->end;
}

/* How far along a slanted line a character's edge lies, from 0 to 1. */
static double share_along(const struct ocr_line *line, size_t index, bool is_end)
{
    const struct ocr_point *c = line->corners;
    double dx = (c[1].x + c[2].x - c[0].x - c[3].x) / 2.0;
    double dy = (c[1].y + c[2].y - c[0].y - c[3].y) / 2.0;
    if (index + is_end == 0 || index + is_end == line->char_count || dx <= fabs(dy))
        return (double)(index + is_end) / (double)line->char_count;
    int x = is_end ? line->chars[index].box.x2 : line->chars[index].box.x1;
    return fmin(fmax((x - (c[0].x + c[3].x) / 2.0) / dx, 0), 1);
}

static void take_in(struct ocr_found *found, double x, double y)
{
    found->x1 = MIN(found->x1, (int)floor(x));
    found->y1 = MIN(found->y1, (int)floor(y));
    found->x2 = MAX(found->x2, (int)ceil(x));
    found->y2 = MAX(found->y2, (int)ceil(y));
}

static void take_in_chars(struct ocr_found *found, const struct ocr_line *line, size_t first,
                          size_t last)
{
    if (!line->slanted) {
        /* A line's own ends are exact, unless it has taken in an icon or a gauge. */
        int x1 = line->chars[first].box.x1, x2 = line->chars[last].box.x2;
        int near = (line->box.y2 - line->box.y1) * END_REACH_PERCENT / 100;
        take_in(found, first == 0 && x1 - line->box.x1 <= near ? line->box.x1 : x1, line->box.y1);
        take_in(found,
                last + 1 == line->char_count && line->box.x2 - x2 <= near ? line->box.x2 : x2,
                line->box.y2);
        return;
    }
    double from = share_along(line, first, false), to = share_along(line, last, true);
    for (int i = 0; i < 4; i++) {
        struct ocr_point a = line->corners[i < 2 ? 0 : 3], b = line->corners[i < 2 ? 1 : 2];
        double share = i % 2 ? to : from;
        take_in(found, a.x + share * (b.x - a.x), a.y + share * (b.y - a.y));
    }
}

static void set_box(const struct finder *f, struct match_place place, struct ocr_found *found)
{
    struct spot first = f->spots[place.first], last = f->spots[place.end - 1];
    found->result = first.line - f->result->lines;
    found->x1 = found->y1 = INT_MAX;
    found->x2 = found->y2 = INT_MIN;
    for (const struct ocr_line *line = first.line; line <= last.line; line++)
        take_in_chars(found, line, line == first.line ? first.index : 0,
                      line == last.line ? last.index : line->char_count - 1);
}

/* Best first, and of those that overlap only the best. */
static int keep_places(struct finder *f, const char *wanted, double min_score, struct error *e)
{
    struct match_place *places = (struct match_place *)f->places.data;
    size_t count = f->places.size / sizeof *places;
    if (count == 0)
        return 0;
    qsort(places, count, sizeof *places, compare_places);
    memset(f->taken, 0, f->char_count * sizeof *f->taken);
    const char *query = pool_strdup(&f->result->pool, wanted);
    for (const struct match_place *p = places; p < places + count; p++) {
        if (p->score < min_score || memchr(f->taken + p->first, true, p->end - p->first))
            continue;
        memset(f->taken + p->first, true, p->end - p->first);
        const char *text = pool_strdup(&f->result->pool, text_of(f, *p));
        struct ocr_found found = {.query = query, .text = text, .score = p->score};
        set_box(f, *p, &found);
        if (!query || !text)
            return fail_no_memory(e);
        buffer_append(&f->found, &found, sizeof found);
    }
    return 0;
}

static int find_one(struct finder *f, const char *wanted, double min_score, struct error *e)
{
    f->places.size = 0;
    search(f, wanted, wanted);
    search_replaced(f, wanted, ELLIPSIS, "...");
    search_replaced(f, wanted, "...", ELLIPSIS);
    if (f->track.work > MAX_WORK)
        return fail(e, ERR_TOO_LARGE,
                    "searching so much text for these with 'find' passes the limit of %d steps; "
                    "send fewer, or read a smaller area",
                    MAX_WORK);
    if (keep_places(f, wanted, min_score, e) < 0)
        return -1;
    if (f->found.size / sizeof(struct ocr_found) > MAX_FOUND)
        return fail(e, ERR_TOO_LARGE, "'find' found more places than the limit of %d", MAX_FOUND);
    bool failed = f->hits.failed || f->places.failed || f->found.failed || f->text.failed;
    return failed ? fail_no_memory(e) : 0;
}

static bool repeats_earlier(struct finder *f, const struct text_list *queries, size_t index)
{
    f->track.work += index;
    for (size_t i = 0; i < index; i++)
        if (strcmp(queries->items[i], queries->items[index]) == 0)
            return true;
    return false;
}

int find_texts(const struct text_list *queries, const struct labels *labels,
               const struct find_run *runs, double min_score, struct ocr_result *result,
               struct error *e)
{
    if (queries->count == 0)
        return 0;
    struct finder f = {.labels = labels, .result = result};
    int status = finder_start(&f, runs, e);
    for (size_t i = 0; i < queries->count && status == 0; i++)
        if (!repeats_earlier(&f, queries, i))
            status = find_one(&f, queries->items[i], min_score, e);
    if (status == 0) {
        result->found = pool_copy(&result->pool, f.found.data, f.found.size);
        result->found_count = f.found.size / sizeof *result->found;
        status = result->found ? 0 : fail_no_memory(e);
    }
    for (size_t i = 0; f.evidence && i < result->line_count; i++)
        evidence_free(&f.evidence[i]);
    buffer_free(&f.hits);
    buffer_free(&f.places);
    buffer_free(&f.found);
    buffer_free(&f.text);
    pool_free(&f.pool);
    return status;
}
