#include "text/search.h"

#include <math.h>

#include "text/words.h"

/* How far the frames may speak against a text, in nats. The rest of a word vouches for a doubtful
 * letter, but nothing does for a digit. */
#define MOST_FOR_A_FRAME 4.0F
#define MOST_FOR_A_DIGIT 2.3F
#define MOST_TO_DROP 1.1F /* a letter or digit that was read: "File" is not "Files" */
/* And all of them together: the longer the text, the less likely it is to fit by chance. */
#define MOST_BASE 1.0F
#define MOST_PER_LETTER 0.5F
#define MOST_PER_SQUARE 1.0F
#define MOST_IN_ALL 10.0F
/* Just over what a frame charges for a look-alike or the other case, which here are free. */
#define LOOKALIKE_TOLL 0.06F

struct search_frame {
    struct frame_odds odds;   /* with no frame for the one that follows each line */
    enum line_end end;        /* of that line */
    float opening, closing;   /* for a text to begin with this frame, or to end with it */
    uint32_t code;            /* that was read here, or 0 */
    int first_char, end_char; /* the characters of a text that begins or ends here */
};

static float space_cost(const struct labels *labels, const struct search_frame *frame)
{
    return labels->space ? frame_cost(&frame->odds, frame_chance(frame->odds.frame, labels->space))
                         : INFINITY;
}

/* Marks where a text may end before frames[from..to), which lie between two characters, and where
 * one may begin after them. */
static void mark_gap(const struct labels *labels, struct search_frame *frames, int from, int to,
                     uint32_t before, uint32_t after, bool breaks)
{
    float cost = breaks ? 0 : INFINITY; /* but the network may have half seen a space */
    for (int t = from; t < to && cost > 0; t++)
        cost = fminf(cost, space_cost(labels, &frames[t]));

    /* A character that the model lacks is missing from the text, but not from its word. */
    int opens_until = to, closes_from = from;
    if (is_word_code(after) && !is_unspaced_code(after))
        for (int t = to - 1; t >= from && space_cost(labels, &frames[t]) > 0; t--)
            opens_until = frames[t].odds.seen < 0 ? t : opens_until;
    if (is_word_code(before) && !is_unspaced_code(before))
        for (int t = from; t < to && space_cost(labels, &frames[t]) > 0; t++)
            closes_from = frames[t].odds.seen < 0 ? t + 1 : closes_from;
    for (int t = from; t <= opens_until; t++)
        frames[t].opening = cost;
    for (int t = MAX(closes_from - 1, 0); t < to; t++)
        frames[t].closing = cost;
}

int search_add_line(struct search *search, const struct lettered *line, const uint32_t *codes,
                    enum line_end end, struct error *e)
{
    const struct ctc_char *chars = line->chars;
    const int count = line->count, last = line->lattice->count;
    const size_t size = (last + 1) * sizeof(struct search_frame);
    if (!buffer_reserve(&search->frames, size))
        return fail_no_memory(e);
    struct search_frame *frames = (void *)(search->frames.data + search->frames.size);
    search->frames.size += size;
    for (int t = 0, begun = 0, ended = 0; t < last; t++) {
        begun += begun < count && chars[begun].first == t;
        frames[t] = (struct search_frame){frame_odds_of(search->labels, &line->lattice->frames[t]),
                                          .opening = INFINITY,
                                          .closing = INFINITY,
                                          .code = begun > ended ? codes[ended] : 0,
                                          .first_char = search->char_count + ended,
                                          .end_char = search->char_count + begun};
        if (end == END_IN_HYPHEN && begun == count && ended < count)
            frames[t].odds.blank_cost[LENIENT] = 0;
        ended += ended < count && chars[ended].last == t;
    }
    const int after = search->char_count + count;
    frames[last] = (struct search_frame){{0}, end, INFINITY, INFINITY, ' ', after, after};
    for (int k = 0; k <= count; k++)
        mark_gap(search->labels, frames, k > 0 ? chars[k - 1].last + 1 : 0,
                 k < count ? chars[k].first : last, k > 0 ? codes[k - 1] : ' ', codes[k],
                 words_break_at(codes, count, k));
    search->char_count += count + 1;
    return 0;
}

static bool spell(const struct labels *labels, const char *text, struct search_query *out)
{
    uint32_t codes[SYMBOLS_MAX];
    const int count = symbols_decode(text, codes);
    int unknown = 0;

    out->length = 0;
    out->limit = MOST_BASE;
    for (int i = 0, last = -1; i < count; i++) {
        if (is_space_code(codes[i]))
            continue;
        bool in_number = last >= 0 && is_digit_code(codes[last]) && is_digit_code(codes[i]);
        if (in_number && last < i - 1) { /* "1 2" is not 12 */
            out->joints[out->length] = (struct search_joint){true, .wraps = true};
            out->symbols[out->length++] =
                (struct symbol){' ', SYMBOL_KNOWN, .label = labels->space};
        }
        const bool breaks = words_break_at(codes, count, i), is_square = is_square_code(codes[i]);
        out->joints[out->length] =
            (struct search_joint){breaks, breaks || is_square, in_number && last == i - 1};
        out->symbols[out->length] = symbol_of(labels, codes[i]);
        unknown += out->symbols[out->length++].kind == SYMBOL_UNKNOWN;
        out->limit =
            fminf(out->limit + (is_square ? MOST_PER_SQUARE : MOST_PER_LETTER), MOST_IN_ALL);
        last = i;
    }
    out->joints[out->length] = (struct search_joint){0};
    return out->length > 0 && 2 * unknown <= out->length;
}

static float blank_cost(const struct search_frame *frame, struct search_joint joint)
{
    if (!frame->odds.frame) {
        const bool passes[] = {[END_OF_TEXT] = false,
                               [END_OF_RUN] = joint.breaks,
                               [END_OF_ROW] = joint.wraps,
                               [END_IN_HYPHEN] = true};
        return passes[frame->end] ? 0 : INFINITY;
    }
    const float cost = frame->odds.blank_cost[joint.no_spaces ? STRICT : LENIENT];
    if (cost == 0) /* though a wide gap was read as a space */
        return joint.no_spaces && frame->code && is_space_code(frame->code) ? INFINITY : 0;
    return cost <= MOST_TO_DROP || (cost <= MOST_FOR_A_FRAME && !is_word_code(frame->code))
               ? cost
               : INFINITY;
}

static struct sighting sight(const struct labels *labels, const struct search_frame *frame,
                             const struct symbol *symbol)
{
    const bool has_frame = frame->odds.frame;
    if (symbol->code == ' ' && frame->code && is_space_code(frame->code))
        return (struct sighting){has_frame || frame->end != END_OF_TEXT ? 0 : INFINITY, -' '};
    if (!has_frame)
        return (struct sighting){INFINITY, 0};
    struct sighting seen = symbol_sight(labels, &frame->odds, symbol, LENIENT);
    if (seen.cost < LOOKALIKE_TOLL)
        seen.cost = 0;
    if (symbol->kind != SYMBOL_KNOWN)
        seen.cost = fminf(seen.cost, frame->odds.stranger_cost);
    if (symbol->kind == SYMBOL_UNKNOWN && !is_word_code(symbol->code)) /* a sign may go unseen */
        seen.cost = fminf(seen.cost, frame->odds.blank_cost[LENIENT]);
    if (seen.cost > MOST_FOR_A_FRAME ||
        (seen.cost > MOST_FOR_A_DIGIT &&
         (is_digit_code(frame->code) || is_digit_code(symbol->code))))
        seen.cost = INFINITY;
    return seen;
}

static void price_symbol(void *context, int place, struct align_prices *out)
{
    const struct search *search = context;
    const struct symbol *symbol = &search->query.symbols[place];
    const struct sighting seen = sight(search->labels, search->at, symbol);
    if (seen.cost < INFINITY)
        out->readings[0] =
            (struct align_reading){(int)symbol->code, seen.source, seen.cost, .hold = seen.cost};
    out->blank = blank_cost(search->at, search->query.joints[place + 1]);
}

void search_for(struct search *search, const char *text, struct buffer *hits)
{
    const struct search_query *query = &search->query;
    struct aligner *aligner = &search->aligner;
    if (!spell(search->labels, text, &search->query))
        return;
    aligner_start(aligner, NULL, query->length);
    bool has_paths = false;
    for (size_t t = 0; t < search->frames.size / sizeof *search->at; t++) {
        const struct search_frame *frame = search->at =
            (struct search_frame *)search->frames.data + t;
        if (frame->opening <= MOST_FOR_A_FRAME)
            aligner_open(aligner, frame->opening, frame->first_char);
        else if (!has_paths)
            continue;
        has_paths =
            aligner_step(aligner, blank_cost(frame, (struct search_joint){0}), query->limit, NULL);
        if (frame->closing > MOST_FOR_A_FRAME)
            continue;
        const struct align_path path = aligner_close(aligner);
        const struct search_hit hit = {path.origin, frame->end_char, path.cost + frame->closing};
        if (hit.cost <= query->limit)
            buffer_append(hits, &hit, sizeof hit);
    }
}

int search_init(struct search *search, const struct labels *labels, struct error *e)
{
    *search = (struct search){labels, .aligner = {price_symbol, .context = search}};
    return aligner_reserve(&search->aligner, COUNT_OF(search->query.symbols), e);
}

void search_free(struct search *search)
{
    aligner_free(&search->aligner);
    buffer_free(&search->frames);
}
