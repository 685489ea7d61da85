#include "read/ballot.h"

#include <math.h>

/* Leaving characters out is an easy way to be sure, so each multiplies a look's vote by this. */
#define WORTH_OF_A_CHAR 1.35
#define FIRST_LOOK_WEIGHT 1.1

static bool has_same_text(const struct reading *a, const struct reading *b)
{
    int same = 0;
    while (same < MIN(a->text.count, b->text.count) &&
           a->text.chars[same].label == b->text.chars[same].label)
        same++;
    return same == MAX(a->text.count, b->text.count);
}

static double vote_of(const struct ballot *ballot, const struct reading *reading)
{
    /* What the first look missed altogether may be noise, and what it was sure of is there. */
    if (reading->text.count < MAX(ballot->sure_chars, 1) ||
        (ballot->first.text.count == 0 && reading->text.score < SURE_SCORE))
        return 0;
    double chance = 1;
    for (int i = 0; i < reading->text.count; i++)
        chance *= reading->text.chars[i].score;
    return chance * pow(WORTH_OF_A_CHAR, reading->text.count - ballot->first.text.count);
}

void ballot_cast(struct ballot *ballot, struct reading *reading)
{
    struct candidate *c = ballot->candidates, *end = c + ballot->count;
    while (c < end && !has_same_text(&c->surest, reading))
        c++;
    c->votes += (ballot->count == 0 ? FIRST_LOOK_WEIGHT : 1) * vote_of(ballot, reading);
    ballot->count += c == end;
    if (c->votes > ballot->candidates[ballot->leader].votes)
        ballot->leader = (size_t)(c - ballot->candidates);
    /* A text that overrules the first look is right more often, but no surer for being picked. */
    if (c != ballot->candidates && ballot->first.text.count > 0)
        reading_cap_scores(reading, sqrtf(ballot->first.text.score * reading->text.score));
    if (c == end || reading->text.score > c->surest.text.score) {
        reading_free(&c->surest);
        c->surest = *reading;
        *reading = (struct reading){0};
    }
    reading_free(reading);
}

void ballot_open(struct ballot *ballot, struct reading *first)
{
    *ballot = (struct ballot){.first = *first};
    for (int i = 0; i < first->text.count; i++)
        ballot->sure_chars += first->text.chars[i].score >= SURE_SCORE;
    ballot_cast(ballot, first);
}

const struct reading *ballot_leader(const struct ballot *ballot)
{
    return &ballot->candidates[ballot->leader].surest;
}

void ballot_close(struct ballot *ballot, struct reading *winner)
{
    *winner = *ballot_leader(ballot);
    for (size_t i = 0; i < ballot->count; i++)
        if (i != ballot->leader)
            reading_free(&ballot->candidates[i].surest);
}
