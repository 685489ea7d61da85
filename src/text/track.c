#include "text/track.h"

#include <math.h>
#include <string.h>

#include "base/utf8.h"
#include "text/words.h"

/* How far the frames may speak against a text, in nats. The rest of a word vouches for a doubtful
 * letter, but nothing does for a digit. */
#define MOST_FOR_A_FRAME 4.0F
#define MOST_FOR_A_DIGIT 2.3F
#define MOST_TO_DROP 1.1F /* a letter or digit that was read: "File" is not "Files" */
/* And all of them together: the longer the text, the less likely it is to fit by chance. */
#define MOST_BASE 1.0F
#define MOST_PER_LETTER 0.5F
#define MOST_PER_SQUARE 1.0F /* Han or kana */
#define MOST_IN_ALL 10.0F
/* Just over what a frame charges for a look-alike or the other case, which here are free. */
#define TWIN_TOLL 0.06F

/* The best path that ends in a state. */
struct trail {
    float cost;
    int first_char;
};

static const struct trail no_trail = {INFINITY, 0};

bool track_spell(const struct labels *labels, const char *text, struct track_query *out)
{
    uint32_t codes[EVIDENCE_MAX_SYMBOLS];
    int count = 0, unknown = 0;
    for (size_t n, left = strlen(text);
         count < EVIDENCE_MAX_SYMBOLS && (n = utf8_decode(text, left, &codes[count])); count++)
        text += n, left -= n;

    out->length = 0;
    out->limit = MOST_BASE;
    for (int i = 0, last = -1; i < count; i++) {
        if (is_space_code(codes[i]))
            continue;
        bool in_number = last >= 0 && is_digit_code(codes[last]) && is_digit_code(codes[i]);
        if (in_number && last < i - 1) { /* "1 2" is not 12 */
            out->joints[out->length] = (struct track_joint){.breaks = true};
            out->symbols[out->length++] = (struct symbol){' ', SYMBOL_KNOWN};
        }
        out->joints[out->length] =
            (struct track_joint){words_break_at(codes, count, i), in_number && last == i - 1};
        out->symbols[out->length] = symbol_of(labels, codes[i]);
        unknown += out->symbols[out->length++].kind == SYMBOL_UNKNOWN;
        out->limit += is_unspaced_code(codes[i]) ? MOST_PER_SQUARE : MOST_PER_LETTER;
        last = i;
    }
    return out->length > 0 && 2 * unknown <= out->length;
}

static struct trail cheaper(struct trail a, struct trail b)
{
    return b.cost < a.cost ? b : a;
}

static struct sighting sight(const struct track_frame *frame, struct symbol symbol)
{
    struct sighting seen = evidence_sighting(frame->evidence, frame->note, symbol.code);
    float *cost = &seen.cost[LENIENT];
    if (*cost < TWIN_TOLL || (symbol.code == ' ' && frame->parts != PARTS_NOTHING))
        *cost = 0;
    if (symbol.kind != SYMBOL_KNOWN)
        *cost = fminf(*cost, frame->note->stranger_cost);
    if (symbol.kind == SYMBOL_UNKNOWN && !is_word_code(symbol.code)) /* a sign may go unseen */
        *cost = fminf(*cost, frame->note->blank_cost[LENIENT]);
    return seen;
}

static float blank_cost(const struct track_frame *frame, struct track_joint joint)
{
    if (frame->parts == PARTS_RUNS && !joint.breaks)
        return INFINITY;
    if (!joint.no_spaces)
        return frame->note->blank_cost[LENIENT];
    bool is_wide_gap = frame->parts == PARTS_WORDS && frame->note->blank_cost[STRICT] == 0;
    return is_wide_gap ? INFINITY : frame->note->blank_cost[STRICT];
}

/* Symbol i is state 2i + 1, between the states of its blanks. Going downward lets each state be
 * replaced in place. */
static void advance(const struct track_frame *frame, const struct track_query *query, float limit,
                    struct trail *states, int high)
{
    for (int s = high; s >= 0; s--) {
        struct trail trail = cheaper(states[s], s > 0 ? states[s - 1] : no_trail);
        float cost = INFINITY, most = frame->is_digit ? MOST_FOR_A_DIGIT : MOST_FOR_A_FRAME;
        if (s % 2 == 0) {
            bool is_inner = s > 0 && s < 2 * query->length;
            cost = blank_cost(frame, is_inner ? query->joints[s / 2] : (struct track_joint){0});
            most = frame->is_of_word ? MOST_TO_DROP : most;
        } else if (isfinite(trail.cost) || (s > 1 && isfinite(states[s - 2].cost))) {
            struct sighting now = sight(frame, query->symbols[s / 2]);
            if (s > 1 && states[s - 2].cost < trail.cost &&
                sightings_differ(sight(frame - 1, query->symbols[s / 2 - 1]), now))
                trail = states[s - 2];
            if (frame->parts != PARTS_RUNS || now.code == ' ')
                cost = now.cost[LENIENT];
            if (now.code >= '0' && now.code <= '9')
                most = MOST_FOR_A_DIGIT;
        }
        trail.cost += cost;
        states[s] = cost <= most && trail.cost <= limit ? trail : no_trail;
    }
}

void track_search(struct track *track, const struct track_query *query, struct buffer *hits)
{
    struct trail states[2 * EVIDENCE_MAX_SYMBOLS + 1];
    float limit = fminf(query->limit, MOST_IN_ALL);
    int last = 2 * query->length, high = -1; /* the states above `high` have no trail */
    if (last < 2)
        return;
    for (int s = 0; s <= last; s++)
        states[s] = no_trail;

    track->work += track->count;
    for (const struct track_frame *frame = track->frames; frame < track->frames + track->count;
         frame++) {
        if (frame->opening <= MOST_FOR_A_FRAME) {
            states[0] = cheaper((struct trail){frame->opening, frame->first_char}, states[0]);
            high = MAX(high, 0);
        }
        if (high < 0)
            continue;
        high = MIN(high + 2, last);
        track->work += high;
        advance(frame, query, frame->parts == PARTS_ALL ? -1 : limit, states, high);

        struct trail end = cheaper(states[last], states[last - 1]);
        struct track_hit hit = {end.first_char, frame->end_char, end.cost + frame->closing};
        if (frame->closing <= MOST_FOR_A_FRAME && hit.cost <= limit)
            buffer_append(hits, &hit, sizeof hit);
        while (high >= 0 && isinf(states[high].cost))
            high--;
    }
}
