#include "text/direction.h"

#include <string.h>
#include <uchar.h>

#include "base/utf8.h"
#include "text/words.h"

enum { MAX_CHARS = 4096, MAX_BRACKETS = 63 }; /* a longer line is taken in pieces */

/* Each comment gives the algorithm's own name. */
enum bidi_kind {
    NEUTRAL,
    SUM_SIGN,     /* ES */
    SEPARATOR,    /* CS */
    UNIT,         /* ET */
    DIGIT,        /* EN */
    ARABIC_DIGIT, /* AN */
    RIGHTWARD,    /* L; this and those after it are strong */
    LEFTWARD,     /* R */
    ARABIC,       /* AL */
};

struct flow_line {
    uint32_t codes[MAX_CHARS];
    uint8_t flows[MAX_CHARS], levels[MAX_CHARS];
    int count;
    enum bidi_kind base;
    bool is_on_screen; /* and not in the order of reading */
};

/* In pairs, of which the first three are brackets. */
static const char32_t mirrored[] = U"()[]{}<>«»‹›≤≥";
enum { BRACKETS = 6 };

static int index_in(const char32_t *set, uint32_t code)
{
    for (int i = 0; set[i]; i++)
        if (set[i] == code)
            return i;
    return -1;
}

static enum bidi_kind flow_of(uint32_t c)
{
    static const char32_t *const signs[] = {
        [SUM_SIGN] = U"+-−", [SEPARATOR] = U",.:/\u00A0\u060C", [UNIT] = U"#$%¢£¥€°±‰₪\u066A"};
    for (enum bidi_kind flow = SUM_SIGN; flow <= UNIT; flow++)
        if (index_in(signs[flow], c) >= 0)
            return flow;
    if (is_digit_code(c) || (c >= 0x6F0 && c <= 0x6F9))
        return DIGIT;
    if (c >= 0x660 && c <= 0x66C)
        return ARABIC_DIGIT;
    if ((c >= 0x590 && c <= 0x5FF) || (c >= 0xFB1D && c <= 0xFB4F))
        return LEFTWARD;
    if ((c >= 0x600 && c <= 0x8FF) || (c >= 0xFB50 && c <= 0xFDFF) || (c >= 0xFE70 && c <= 0xFEFC))
        return ARABIC;
    return is_word_code(c) && c != '_' ? RIGHTWARD : NEUTRAL;
}

/* The first flow of `least` or above, going from `at` by `step`; past the end, the line's own. */
static enum bidi_kind nearest(const struct flow_line *line, int at, int step, enum bidi_kind least)
{
    for (at += step; at >= 0 && at < line->count; at += step)
        if (line->flows[at] >= least)
            return line->flows[at];
    return line->base;
}

/* Toward the neutrals beside it, a number counts as leftward. */
static enum bidi_kind side_of(enum bidi_kind flow)
{
    return flow == RIGHTWARD ? RIGHTWARD : LEFTWARD;
}

/* Of the letter that is read before a number. On the screen, that may stand on either side. */
static enum bidi_kind letter_before(const struct flow_line *line, int at)
{
    const bool is_left = !line->is_on_screen || nearest(line, at, -1, ARABIC_DIGIT) == RIGHTWARD;
    return nearest(line, at, is_left ? -1 : 1, RIGHTWARD);
}

static void resolve_numbers(struct flow_line *line)
{
    uint8_t *flows = line->flows;
    for (int i = 0; i < line->count; i++)
        if (flows[i] == DIGIT && letter_before(line, i) == ARABIC)
            flows[i] = ARABIC_DIGIT;
    for (int i = 1; i + 1 < line->count; i++)
        if (flows[i - 1] == flows[i + 1] &&
            ((flows[i] == SUM_SIGN && flows[i - 1] == DIGIT) ||
             (flows[i] == SEPARATOR && (flows[i - 1] == DIGIT || flows[i - 1] == ARABIC_DIGIT))))
            flows[i] = flows[i - 1];
    for (int i = 1; i < line->count; i++)
        flows[i] = flows[i] == UNIT && flows[i - 1] == DIGIT ? DIGIT : flows[i];
    for (int i = line->count - 2; i >= 0; i--)
        flows[i] = flows[i] == UNIT && flows[i + 1] == DIGIT ? DIGIT : flows[i];
}

/* A number goes with a rightward word on that side of it. */
static void join_numbers(struct flow_line *line, int step)
{
    for (int i = 0; i < line->count; i++)
        if (line->flows[i] == DIGIT && nearest(line, i, step, RIGHTWARD) == RIGHTWARD)
            line->flows[i] = RIGHTWARD;
}

/* A pair goes against the line only if its content does, and what is read before it. */
static void resolve_pair(struct flow_line *line, int open, int close, int step)
{
    enum bidi_kind flow = NEUTRAL;
    for (int i = open + step; i != close && flow != line->base; i += step)
        flow = line->flows[i] >= DIGIT ? side_of(line->flows[i]) : flow;
    if (flow != NEUTRAL)
        line->flows[open] = line->flows[close] =
            side_of(nearest(line, open, -step, DIGIT)) == flow ? flow : line->base;
}

/* In the order in which what goes against the line is read. */
static void resolve_brackets(struct flow_line *line)
{
    const bool backward = line->is_on_screen && line->base == RIGHTWARD;
    int open[MAX_BRACKETS], depth = 0;
    for (int n = 0; n < line->count && depth < MAX_BRACKETS; n++) {
        const int i = backward ? line->count - 1 - n : n, kind = index_in(mirrored, line->codes[i]);
        if (kind < 0 || kind >= BRACKETS)
            continue;
        if (kind % 2 == backward) {
            open[depth++] = i;
            continue;
        }
        int match = depth - 1;
        while (match >= 0 && line->codes[open[match]] != mirrored[kind ^ 1])
            match--;
        if (match >= 0) {
            resolve_pair(line, open[match], i, backward ? -1 : 1);
            depth = match;
        }
    }
}

/* Level 1 runs leftward, and 2 rightward within it. */
static void set_levels(struct flow_line *line)
{
    for (int i = 0; i < line->count; i++) {
        enum bidi_kind flow = line->flows[i];
        if (flow < DIGIT) {
            flow = side_of(nearest(line, i, -1, DIGIT));
            flow = flow == side_of(nearest(line, i, 1, DIGIT)) ? flow : line->base;
        }
        line->levels[i] = flow >= LEFTWARD                               ? 1
                          : flow == RIGHTWARD && line->base == RIGHTWARD ? 0
                                                                         : 2;
    }
}

static void reverse_runs(struct flow_line *line, int level)
{
    for (int first = 0, end = 0; first < line->count; first = ++end) {
        while (end < line->count && line->levels[end] >= level)
            end++;
        for (int a = first, b = end - 1; a < b; a++, b--) {
            const uint32_t held = line->codes[a];
            line->codes[a] = line->codes[b];
            line->codes[b] = held;
        }
    }
}

/* That of its first letter. On the screen, either end may hold that, and most letters decide. */
static enum bidi_kind base_of(struct flow_line *line)
{
    const enum bidi_kind left = side_of(nearest(line, -1, 1, RIGHTWARD));
    if (!line->is_on_screen || left == side_of(nearest(line, line->count, -1, RIGHTWARD)))
        return left;
    int lead = 0;
    for (int i = 0; i < line->count; i++)
        lead += (line->flows[i] >= LEFTWARD) - (line->flows[i] == RIGHTWARD);
    return lead >= 0 ? LEFTWARD : RIGHTWARD;
}

static void reorder_line(struct flow_line *line, char *text)
{
    line->base = base_of(line);
    resolve_numbers(line);
    join_numbers(line, -1);
    resolve_brackets(line);
    if (line->is_on_screen) /* as in "2 GB", which a control held together */
        join_numbers(line, 1);
    set_levels(line);
    for (int i = 0; i < line->count; i++) {
        const int kind = line->levels[i] == 1 ? index_in(mirrored, line->codes[i]) : -1;
        line->codes[i] = kind < 0 ? line->codes[i] : mirrored[kind ^ 1];
    }
    reverse_runs(line, 2);
    reverse_runs(line, 1);
    for (int i = 0; i < line->count; i++) {
        char bytes[UTF8_MAX_BYTES];
        const size_t size = utf8_encode(line->codes[i], bytes);
        memcpy(text, bytes, size);
        text += size;
    }
}

static void reorder(char *text, bool is_on_screen)
{
    if (!strpbrk(text,
                 "\xD6\xD7\xD8\xD9\xDA\xDB\xDD\xE0\xEF")) /* the first bytes of those scripts */
        return;
    struct flow_line line;
    line.is_on_screen = is_on_screen;
    while (*text) {
        char *start = text;
        bool has_leftward = false;
        line.base = RIGHTWARD;
        for (line.count = 0; line.count < MAX_CHARS && *text != '\n'; line.count++) {
            const size_t size =
                utf8_decode(text, strnlen(text, UTF8_MAX_BYTES), &line.codes[line.count]);
            if (size == 0)
                break;
            line.flows[line.count] = flow_of(line.codes[line.count]);
            has_leftward |=
                line.flows[line.count] >= LEFTWARD || line.flows[line.count] == ARABIC_DIGIT;
            text += size;
        }
        if (has_leftward)
            reorder_line(&line, start);
        text += *text && line.count < MAX_CHARS;
    }
}

void direction_display(char *text)
{
    reorder(text, false);
}

void direction_restore(char *text)
{
    reorder(text, true);
}
