#include "text/evidence.h"

#include <math.h>
#include <string.h>

#include "model/lookalike.h"
#include "text/ctc.h"
#include "text/words.h"

enum { MAX_ENTRIES = 96 };
enum { MAX_BYTES = 1 << 20 }; /* of an option's texts together */

/* Below this a probability is noise, and all classes count the same. */
#define LEAST_RATIO 1e-6F
#define ABSENT_COST 13.8F /* -log(LEAST_RATIO) */
/* Going against a frame this sure costs at least so much, whatever trace the other class left. */
#define SURE_PROBABILITY 0.99F
#define DEFIANCE_COST 12.0F
/* For an unknown character, by how sure the network was of something else. */
#define UNKNOWN_LEAST_COST 0.5F
#define UNKNOWN_MOST_COST 3.5F

static size_t count_characters(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += (*text & 0xC0) != 0x80;
    return count;
}

int evidence_check_texts(const struct text_list *texts, const char *option, struct error *e)
{
    size_t bytes = 0;
    for (size_t i = 0; i < texts->count; i++) {
        bytes += strlen(texts->items[i]);
        if (count_characters(texts->items[i]) > EVIDENCE_MAX_SYMBOLS)
            return fail(e, ERR_TOO_LARGE,
                        "option '%s': text %zu is longer than the limit of %d characters", option,
                        i + 1, EVIDENCE_MAX_SYMBOLS);
    }
    if (bytes > MAX_BYTES)
        return fail(e, ERR_TOO_LARGE, "option '%s': the texts take %zu bytes; the limit is %d",
                    option, bytes, MAX_BYTES);
    return 0;
}

struct symbol symbol_of(const struct labels *labels, uint32_t code)
{
    if (labels_have(labels, code))
        return (struct symbol){code, SYMBOL_KNOWN};
    uint32_t twins[LOOKALIKES_MAX];
    size_t count = lookalikes_of(code, twins);
    for (size_t i = 0; i < count; i++)
        if (labels_have(labels, twins[i]))
            return (struct symbol){code, SYMBOL_KNOWN};
    bool has_other = labels_have(labels, other_case(code));
    return (struct symbol){code, has_other ? SYMBOL_OTHER_CASE : SYMBOL_UNKNOWN};
}

struct entry_list {
    struct sighting items[MAX_ENTRIES];
    int count;
};

static void credit(struct entry_list *list, uint32_t code, uint32_t source, float lenient,
                   float strict)
{
    int i = 0;
    while (i < list->count && list->items[i].code != code)
        i++;
    if (i == MAX_ENTRIES)
        return;
    if (i == list->count)
        list->items[list->count++] = (struct sighting){.code = code, .source = source};
    list->items[i].cost[LENIENT] += lenient;
    list->items[i].cost[STRICT] += strict;
}

static void credit_with_twins(struct entry_list *list, uint32_t code, float probability)
{
    credit(list, code, code, probability, probability);
    uint32_t twins[LOOKALIKES_MAX];
    size_t count = lookalikes_of(code, twins);
    bool case_is_done = other_case(code) == code;
    for (size_t i = 0; i < count; i++) {
        credit(list, twins[i], code, LOOKALIKE_WEIGHT * probability, 0);
        case_is_done |= twins[i] == other_case(code);
    }
    if (!case_is_done)
        credit(list, other_case(code), code, LOOKALIKE_WEIGHT * probability, 0);
}

static float cost_of(float probability, float best)
{
    float cost = -logf(fmaxf(fminf(probability / best, 1), LEAST_RATIO));
    bool defies = best > SURE_PROBABILITY && probability < 1 - SURE_PROBABILITY;
    return defies ? fmaxf(cost, DEFIANCE_COST) : cost;
}

static void note_frame(struct evidence *evidence, const struct labels *labels,
                       const struct lattice_frame *frame, int label, float unknown,
                       bool starts_character)
{
    float best = fmaxf(frame_chance(frame, label), unknown),
          space = labels->space ? frame_chance(frame, labels->space) : 0;
    struct entry_list list;
    list.count = 0;
    for (const struct chance *c = frame_chances(frame); c < frame_chances(frame) + frame->count;
         c++)
        if (labels->code[c->label])
            credit_with_twins(&list, labels->code[c->label], c->probability);
    for (int i = 0; i < list.count; i++)
        for (int s = LENIENT; s <= STRICT; s++)
            list.items[i].cost[s] = cost_of(list.items[i].cost[s], best);
    struct frame_note note = {
        .first_entry = evidence->entries.size / sizeof(struct sighting),
        .entry_count = list.count,
        .blank_cost = {cost_of(frame_chance(frame, BLANK) + space, best),
                       cost_of(frame_chance(frame, BLANK), best)},
        .unknown_cost =
            fminf(fmaxf(cost_of(1 - best, best), UNKNOWN_LEAST_COST), UNKNOWN_MOST_COST),
        .stranger_cost =
            cost_of(fmaxf(unknown, 1 - best - frame_chance(frame, BLANK) - space), best),
        .is_stranger = unknown > frame_chance(frame, label),
        .starts_character = starts_character,
    };
    if (note.is_stranger)
        note.unknown_cost = UNKNOWN_LEAST_COST;
    else if (label == BLANK || label == labels->space)
        note.unknown_cost = fminf(cost_of(unknown, best) + UNKNOWN_LEAST_COST, UNKNOWN_MOST_COST);
    buffer_append(&evidence->entries, list.items, list.count * sizeof(struct sighting));
    buffer_append(&evidence->frames, &note, sizeof note);
}

int evidence_add_line(struct evidence *evidence, const struct labels *labels,
                      const struct lattice *lattice, struct error *e)
{
    size_t noted = evidence_frame_count(evidence);
    evidence->overflowed |= noted + lattice->count > EVIDENCE_MAX_FRAMES;
    if (evidence->overflowed)
        return 0;
    for (int t = 0, previous = BLANK; t < lattice->count; t++) {
        int label = frame_chances(&lattice->frames[t])->label;
        float unknown = lattice->frames[t].unknown;
        int seen = unknown > frame_chance(&lattice->frames[t], label) ? labels->classes : label;
        bool starts = seen != previous && seen != BLANK && seen != labels->space;
        note_frame(evidence, labels, &lattice->frames[t], label, unknown, starts);
        previous = seen;
    }
    /* A blank ends the line, or an equal character at the start of the next would merge. */
    struct frame_note gap = {.unknown_cost = UNKNOWN_MOST_COST, .stranger_cost = ABSENT_COST};
    buffer_append(&evidence->frames, &gap, sizeof gap);
    return evidence->frames.failed || evidence->entries.failed ? fail_no_memory(e) : 0;
}

void evidence_free(struct evidence *evidence)
{
    buffer_free(&evidence->frames);
    buffer_free(&evidence->entries);
}

struct sighting evidence_sighting(const struct evidence *evidence, const struct frame_note *note,
                                  uint32_t code)
{
    const struct sighting *entries = (const struct sighting *)evidence->entries.data;
    for (int i = 0; i < note->entry_count; i++)
        if (entries[note->first_entry + i].code == code)
            return entries[note->first_entry + i];
    return (struct sighting){code, code, {ABSENT_COST, ABSENT_COST}};
}

static struct weight lighter(struct weight a, struct weight b)
{
    return b.cost < a.cost ? b : a;
}

static struct weight plus(struct weight w, float cost, float excused)
{
    return (struct weight){w.cost + cost, w.excused + excused};
}

/* The path into a symbol's state. One that the model lacks pays once, and again for each further
 * character that it swallows. */
static struct weight into_symbol(struct symbol symbol, const struct frame_note *note, float cost,
                                 struct weight entering, struct weight staying)
{
    if (symbol.kind == SYMBOL_KNOWN)
        return plus(lighter(entering, staying), cost, 0);
    float price =
        symbol.kind == SYMBOL_UNKNOWN ? note->unknown_cost : fminf(cost, 2 * note->unknown_cost);
    return lighter(plus(entering, price, symbol.kind == SYMBOL_UNKNOWN ? price : 0),
                   plus(staying, note->starts_character ? 2 * note->unknown_cost : 0, 0));
}

struct weight evidence_weigh(struct evidence *evidence, const struct symbol *text, int length,
                             enum strictness strictness, float limit)
{
    static const struct weight impossible = {INFINITY, 0};
    const struct frame_note *notes = (const struct frame_note *)evidence->frames.data;
    size_t count = evidence->frames.size / sizeof *notes;
    /* Symbol i is state 2i + 1, between the states of its blanks. Those outside low..high are
     * impossible. Going downward lets each state be replaced in place. */
    struct weight states[2 * EVIDENCE_MAX_SYMBOLS + 1];
    states[0] = (struct weight){0};
    int last = 2 * length, low = 0, high = 0;
    for (int s = 1; s <= last; s++)
        states[s] = impossible;

    for (size_t t = 0; t < count && low <= high; t++) {
        high = MIN(high + 2, last);
        evidence->work += high - low + 1;
        for (int s = high; s >= low; s--) {
            struct weight w = s > 0 ? states[s - 1] : impossible;
            if (s % 2 == 0) {
                w = plus(lighter(w, states[s]), notes[t].blank_cost[strictness], 0);
            } else {
                struct symbol symbol = text[s / 2];
                struct sighting now = evidence_sighting(evidence, &notes[t], symbol.code);
                if (s > 1 && t > 0 && states[s - 2].cost < w.cost &&
                    sightings_differ(
                        evidence_sighting(evidence, &notes[t - 1], text[s / 2 - 1].code), now))
                    w = states[s - 2];
                w = into_symbol(symbol, &notes[t], now.cost[strictness], w, states[s]);
            }
            states[s] = w.cost - w.excused > limit ? impossible : w;
        }
        while (low <= high && isinf(states[low].cost))
            low++;
        while (low <= high && isinf(states[high].cost))
            high--;
    }
    return last > 0 ? lighter(states[last], states[last - 1]) : states[0];
}
