#include "model/pairs.h"

#include <stdlib.h>
#include <string.h>

#define PAIRS_KEY "cnocrd.pairs"
enum { CHARACTER_BYTES = 3, PAIR_BYTES = 2 * CHARACTER_BYTES };

/* The odds that a known pair gives, on each side. A name or a rare word that is plain to see must
 * still win, so they are far below what running text would justify. */
#define PAIR_ODDS 10.0F
#define WORTH_WEIGHING 0.002F /* a character's probability, or a frame's doubt */
#define LEAST_NEIGHBOUR 0.05F
enum { NEAREST = 2, FARTHEST = 14 }; /* frames from one character to the next */

struct pairs pairs_of(const struct graph *graph)
{
    const char *text = graph_metadata(graph, PAIRS_KEY);
    return (struct pairs){text, text ? strlen(text) / PAIR_BYTES : 0};
}

static int compare_pairs(const void *a, const void *b)
{
    return memcmp(a, b, PAIR_BYTES);
}

static bool is_known(struct pairs pairs, const char *first, const char *second)
{
    char pair[PAIR_BYTES];
    if (strlen(first) != CHARACTER_BYTES || strlen(second) != CHARACTER_BYTES)
        return false;
    memcpy(pair, first, CHARACTER_BYTES);
    memcpy(pair + CHARACTER_BYTES, second, CHARACTER_BYTES);
    return bsearch(pair, pairs.sorted, pairs.count, PAIR_BYTES, compare_pairs) != NULL;
}

/* The frame of the next character that way, or NULL. */
static const struct lattice_frame *neighbour_of(const struct lattice *lattice, int t, int step)
{
    for (int far = NEAREST; far <= FARTHEST; far++) {
        const int at = t + step * far;
        if (at >= 0 && at < lattice->count && frame_chances(&lattice->frames[at])->label != BLANK)
            return &lattice->frames[at];
    }
    return NULL;
}

static float odds_beside(struct pairs pairs, const struct labels *labels, int label,
                         const struct lattice_frame *neighbour, bool is_before)
{
    float odds = 1;
    for (int i = 0; neighbour && i < neighbour->count; i++) {
        const struct chance other = frame_chances(neighbour)[i];
        if (other.probability < LEAST_NEIGHBOUR)
            break;
        if (other.label != BLANK && is_known(pairs, labels->text[is_before ? other.label : label],
                                             labels->text[is_before ? label : other.label]))
            odds += (PAIR_ODDS - 1) * other.probability;
    }
    return odds;
}

static void weigh_frame(struct pairs pairs, const struct labels *labels, struct lattice *lattice,
                        int t)
{
    struct lattice_frame *frame = &lattice->frames[t];
    struct chance *chances = (struct chance *)frame_chances(frame);
    const struct lattice_frame *before = neighbour_of(lattice, t, -1);
    const struct lattice_frame *after = neighbour_of(lattice, t, 1);
    const float inked = 1 - frame_chance(frame, BLANK);
    float gained = 0;
    for (struct chance *c = chances; c < chances + frame->count; c++) {
        if (c->label == BLANK || c->probability < WORTH_WEIGHING)
            continue;
        const float odds = odds_beside(pairs, labels, c->label, before, true) *
                           odds_beside(pairs, labels, c->label, after, false);
        gained += c->probability * (odds - 1);
        c->probability *= odds;
    }
    if (gained == 0)
        return;
    const float scale = inked / (inked + gained);
    frame->unknown *= scale;
    frame->rest *= scale;
    for (int i = 0; i < frame->count; i++) {
        struct chance chance = chances[i];
        chance.probability *= chance.label == BLANK ? 1 : scale;
        int at = i;
        for (; at > 0 && chances[at - 1].probability < chance.probability; at--)
            chances[at] = chances[at - 1];
        chances[at] = chance;
    }
}

void pairs_weigh(struct pairs pairs, const struct labels *labels, struct lattice *lattice)
{
    for (int t = 0; pairs.count > 0 && t < lattice->count; t++)
        if (frame_chances(&lattice->frames[t])->probability < 1 - WORTH_WEIGHING)
            weigh_frame(pairs, labels, lattice, t);
}
