#include "text/find.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "model/lookalike.h"
#include "text/search.h"
#include "text/words.h"

enum {
    MAX_WORK = 1 << 25, /* steps: some tenths of a second */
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
    struct ocr_result *result;
    uint32_t *codes;
    struct spot {
        const struct ocr_line *line;
        size_t index; /* in its `chars`; their count for the space after it */
        /* A hyphen that parts a word at the end of a row, or a row's end that is no space. */
        bool is_wrap;
    } * spots;
    bool *taken; /* by a better place of the query at hand */
    struct search search;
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

/* As if the line ran across. */
static struct box along(const struct ocr_line *line, struct box box)
{
    return line->vertical ? (struct box){box.y1, box.x1, box.y2, box.x2} : box;
}

static bool adjoins(const struct ocr_line *line, const struct ocr_line *next)
{
    const struct box a = along(line, line->box), b = along(line, next->box);
    return !line->slanted && !next->slanted && !next->after_rule &&
           b.x1 - a.x2 <= WIDEST_SPACE * MIN(box_height(a), box_height(b));
}

static enum line_end end_of(const struct ocr_line *line, const struct ocr_line *next,
                            const uint32_t *codes)
{
    if (!next || next->block != line->block)
        return END_OF_TEXT;
    if (next->row == line->row)
        return adjoins(line, next) ? END_OF_RUN : END_OF_TEXT;
    const size_t count = line->char_count;
    const bool parts_word = count > 1 && codes[count - 1] == '-' &&
                            is_spaced_letter(codes[count - 2]) &&
                            is_spaced_letter(first_code(next->chars->text));
    return parts_word ? END_IN_HYPHEN : END_OF_ROW;
}

static int add_line(struct finder *f, const struct ocr_line *line, const struct ocr_line *next,
                    const struct lettered *run, struct error *e)
{
    const int count = (int)line->char_count;
    uint32_t *codes = f->codes + f->search.char_count;
    struct spot *spots = f->spots + f->search.char_count;
    for (int k = 0; k <= count; k++) {
        codes[k] = k < count ? first_code(line->chars[k].text) : ' ';
        spots[k] = (struct spot){line, .index = k};
    }
    const enum line_end end = end_of(line, next, codes);
    if (end == END_IN_HYPHEN)
        spots[count - 1].is_wrap = spots[count].is_wrap = true;
    if (end == END_OF_ROW)
        spots[count].is_wrap =
            is_unspaced_code(codes[count - 1]) || is_unspaced_code(first_code(next->chars->text));
    return search_add_line(&f->search, run, codes, end, e);
}

static int finder_start(struct finder *f, const struct labels *labels, const struct lettered *runs,
                        struct error *e)
{
    const struct ocr_line *lines = f->result->lines;
    size_t line_count = f->result->line_count, chars = 0, frames = 0;
    for (size_t i = 0; i < line_count; i++) {
        chars += lines[i].char_count + 1;
        frames += runs[i].lattice->count + 1;
    }
    if (frames > MAX_WORK)
        return fail(e, ERR_TOO_LARGE,
                    "there is too much text to search with 'find'; read a smaller area");
    f->codes = pool_alloc(&f->pool, chars, sizeof *f->codes);
    f->spots = pool_alloc(&f->pool, chars, sizeof *f->spots);
    f->taken = pool_alloc(&f->pool, chars, sizeof *f->taken);
    if (!f->codes || !f->spots || !f->taken)
        return fail_no_memory(e);
    int status = search_init(&f->search, labels, e);
    for (size_t i = 0; i < line_count && status == 0; i++)
        status = add_line(f, &lines[i], i + 1 < line_count ? &lines[i + 1] : NULL, &runs[i], e);
    return status;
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
        buffer_puts(&f->text, char_at(f, at)         ? char_at(f, at)->text
                              : f->spots[at].is_wrap ? ""
                                                     : " ");
    return f->text.failed ? "" : f->text.data;
}

static bool is_stroke_or_ring(uint32_t code)
{
    return code < 128 && strchr("01OoIl|", (int)code);
}

/* What a place keeps of its score for being spelt otherwise than the query. "15" is not "is",
 * though each of its digits could pass for that letter. */
static float spelling_share(const struct finder *f, struct match_place place)
{
    const struct search_query *query = &f->search.query;
    int i = 0, same = 0, swapped = 0, plain = 0, length = 0;
    for (int at = place.first; at < place.end; at++) {
        uint32_t read = twin_form(f->codes[at]);
        const bool wants_hyphen = i < query->length && query->symbols[i].code == '-';
        if (is_space_code(read) || (f->spots[at].is_wrap && !wants_hyphen))
            continue;
        length++;
        i += i < query->length && query->symbols[i].code == ' ';
        if (i == query->length)
            return MENDED_SHARE;
        uint32_t wanted = query->symbols[i++].code;
        same += read == twin_form(wanted) || read == twin_form(other_case(wanted));
        swapped += is_digit_code(read) != is_digit_code(wanted);
        plain += is_stroke_or_ring(read) && is_stroke_or_ring(twin_form(wanted));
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

static void add_place(struct finder *f, const char *wanted, struct search_hit hit)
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
    float share = strcmp(text_of(f, place), wanted) == 0 ? 1 : spelling_share(f, place);
    place.score *= share * expf(-hit.cost);
    judge_cover(f, &place);
    f->search.aligner.work += f->spots[place.first].line->char_count;
    if (share > 0)
        buffer_append(&f->places, &place, sizeof place);
}

static void search(struct finder *f, const char *wanted, const char *spelling)
{
    f->hits.size = 0;
    search_for(&f->search, spelling, &f->hits);
    const struct search_hit *hits = (const struct search_hit *)f->hits.data;
    for (size_t i = 0; i < f->hits.size / sizeof *hits && f->search.aligner.work <= MAX_WORK; i++) {
        /* Each frame of the gap after a place ends it anew. */
        bool is_repeat = i > 0 && hits[i].first_char == hits[i - 1].first_char &&
                         hits[i].end_char == hits[i - 1].end_char &&
                         hits[i].cost >= hits[i - 1].cost;
        if (!is_repeat)
            add_place(f, wanted, hits[i]);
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

static struct box box_of_chars(const struct ocr_line *line, size_t first, size_t last)
{
    struct box chars = {0};
    for (size_t i = first; i <= last; i++)
        chars = box_union(chars, line->chars[i].box);
    if (line->slanted)
        return chars;
    /* A line's own ends are exact, unless it has taken in an icon or a gauge. */
    struct box box = along(line, line->box);
    chars = along(line, chars);
    const int near = box_height(box) * END_REACH_PERCENT / 100;
    box.x1 = first == 0 && chars.x1 - box.x1 <= near ? box.x1 : chars.x1;
    box.x2 = last + 1 == line->char_count && box.x2 - chars.x2 <= near ? box.x2 : chars.x2;
    return along(line, box);
}

/* Around the part in its first row. */
static void set_box(const struct finder *f, struct match_place place, struct ocr_found *found)
{
    const struct spot first = f->spots[place.first], last = f->spots[place.end - 1];
    struct box box = {0};
    for (const struct ocr_line *line = first.line;
         line <= last.line && line->row == first.line->row; line++)
        box = box_union(box, box_of_chars(line, line == first.line ? first.index : 0,
                                          line == last.line ? last.index : line->char_count - 1));
    found->x1 = box.x1, found->y1 = box.y1, found->x2 = box.x2, found->y2 = box.y2;
    found->result = first.line - f->result->lines;
}

/* Best first, and of those that overlap only the best. */
static int keep_places(struct finder *f, const char *wanted, double min_score, struct error *e)
{
    struct match_place *places = (struct match_place *)f->places.data;
    size_t count = f->places.size / sizeof *places;
    if (count == 0)
        return 0;
    qsort(places, count, sizeof *places, compare_places);
    memset(f->taken, 0, f->search.char_count * sizeof *f->taken);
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
    if (f->search.aligner.work > MAX_WORK)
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
    f->search.aligner.work += index;
    for (size_t i = 0; i < index; i++)
        if (strcmp(queries->items[i], queries->items[index]) == 0)
            return true;
    return false;
}

int find_texts(const struct text_list *queries, const struct labels *labels,
               const struct lettered *runs, double min_score, struct ocr_result *result,
               struct error *e)
{
    if (queries->count == 0)
        return 0;
    struct finder f = {.result = result};
    int status = finder_start(&f, labels, runs, e);
    for (size_t i = 0; i < queries->count && status == 0; i++)
        if (!repeats_earlier(&f, queries, i))
            status = find_one(&f, queries->items[i], min_score, e);
    if (status == 0) {
        result->found = pool_copy(&result->pool, f.found.data, f.found.size);
        result->found_count = f.found.size / sizeof *result->found;
        status = result->found ? 0 : fail_no_memory(e);
    }
    search_free(&f.search);
    buffer_free(&f.hits);
    buffer_free(&f.places);
    buffer_free(&f.found);
    buffer_free(&f.text);
    pool_free(&f.pool);
    return status;
}
