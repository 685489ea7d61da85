#include "text/sighting.h"

#include <math.h>
#include <string.h>

#include "base/utf8.h"
#include "model/lookalike.h"
#include "text/direction.h"
#include "text/words.h"

enum { MAX_BYTES = 1 << 20 }; /* of an option's texts together */

#define ABSENT_COST 13.8F /* for what a frame does not list: odds of a million to one */
/* Going against a frame this sure costs at least so much, whatever trace the other class left. */
#define SURE_PROBABILITY 0.99F
#define DEFIANCE_COST 12.0F

static size_t count_characters(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += (*text & 0xC0) != 0x80;
    return count;
}

int symbols_check(const struct text_list *texts, const char *option, struct error *e)
{
    size_t bytes = 0;
    for (size_t i = 0; i < texts->count; i++) {
        bytes += strlen(texts->items[i]);
        if (count_characters(texts->items[i]) > SYMBOLS_MAX)
            return fail(e, ERR_TOO_LARGE,
                        "option '%s': text %zu is longer than the limit of %d characters", option,
                        i + 1, SYMBOLS_MAX);
    }
    if (bytes > MAX_BYTES)
        return fail(e, ERR_TOO_LARGE, "option '%s': the texts take %zu bytes; the limit is %d",
                    option, bytes, MAX_BYTES);
    return 0;
}

int symbols_decode(const char *text, uint32_t codes[SYMBOLS_MAX])
{
    char shown[SYMBOLS_MAX * UTF8_MAX_BYTES + 1];
    size_t left = strnlen(text, sizeof shown - 1), size;
    memcpy(shown, text, left);
    shown[left] = '\0';
    direction_display(shown);
    int count = 0;
    for (text = shown; count < SYMBOLS_MAX && (size = utf8_decode(text, left, &codes[count]));
         count++)
        text += size, left -= size;
    return count;
}

struct symbol symbol_of(const struct labels *labels, uint32_t code)
{
    const int label = labels_closest(labels, code);
    /* The look-alikes of the other case do not pass: l is not i, though it looks like I. */
    const int other = other_case(code) == code ? BLANK : labels_closest(labels, other_case(code));
    const bool is_twin = other && twin_form(labels->code[other]) == twin_form(other_case(code));
    return (struct symbol){code,
                           label     ? SYMBOL_KNOWN
                           : is_twin ? SYMBOL_OTHER_CASE
                                     : SYMBOL_UNKNOWN,
                           label, is_twin ? other : BLANK};
}

float frame_cost(const struct frame_odds *odds, float probability)
{
    if (probability >= odds->best || probability <= 0)
        return probability > 0 ? 0 : ABSENT_COST;
    const float cost = fminf(logf(odds->best / probability), ABSENT_COST);
    const bool defies = odds->best > SURE_PROBABILITY && probability < 1 - SURE_PROBABILITY;
    return defies ? fmaxf(cost, DEFIANCE_COST) : cost;
}

struct frame_odds frame_odds_of(const struct labels *labels, const struct lattice_frame *frame)
{
    const struct chance *chances = frame_chances(frame);
    struct frame_odds odds = {frame, .seen = labels->shape[chances->label]};
    for (int i = 0; i < frame->count; i++)
        odds.best += labels->shape[chances[i].label] == odds.seen ? chances[i].probability : 0;
    if (frame->unknown > odds.best)
        odds = (struct frame_odds){frame, frame->unknown, .seen = -1};
    const float blank = frame_chance(frame, BLANK);
    const float space = labels->space ? frame_chance(frame, labels->space) : 0;
    odds.blank_cost[LENIENT] = frame_cost(&odds, blank + space);
    odds.blank_cost[STRICT] = frame_cost(&odds, blank);
    odds.stranger_cost = frame_cost(&odds, fmaxf(frame->unknown, 1 - odds.best - blank - space));
    return odds;
}

/* What the probability of a class is worth to the symbol. */
static float worth(const struct labels *labels, const struct symbol *symbol, int label,
                   enum strictness strictness)
{
    if (label == BLANK || strictness == STRICT || labels->code[label] == symbol->code)
        return label != BLANK && labels->code[label] == symbol->code;
    const int shape = labels->shape[label];
    if (shape == labels->shape[symbol->label])
        return TWIN_WEIGHT;
    const bool passes = shape == labels->shape[symbol->other_case] ||
                        labels_look_alike(labels, label, symbol->label);
    return passes ? LOOKALIKE_WEIGHT : 0;
}

struct sighting symbol_sight(const struct labels *labels, const struct frame_odds *odds,
                             const struct symbol *symbol, enum strictness strictness)
{
    const struct chance *chances = frame_chances(odds->frame);
    float probability = 0;
    int source = -(int)symbol->code;
    for (int i = odds->frame->count - 1; i >= 0; i--) {
        const float share = worth(labels, symbol, chances[i].label, strictness);
        probability += share * chances[i].probability;
        source = share > 0 ? labels->shape[chances[i].label] : source;
    }
    return (struct sighting){frame_cost(odds, probability), source};
}
