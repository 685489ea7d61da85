#include "text/charset.h"

#include <math.h>
#include <string.h>

#include "base/utf8.h"
#include "model/lookalike.h"

static bool has_shape(const struct charset *set, int shape)
{
    return set->shapes[shape / 8] >> shape % 8 & 1;
}

int charset_make(struct charset *set, const struct labels *labels, const bool *allowed,
                 struct pool *pool, struct error *e)
{
    const size_t bytes = divide_up(labels->classes, 8);
    *set =
        (struct charset){labels, pool_alloc(pool, bytes, 1), .shapes = pool_alloc(pool, bytes, 1)};
    if (!set->bits || !set->shapes)
        return fail_no_memory(e);
    for (int label = 1; label < labels->classes; label++) {
        if (!allowed[label] || labels->code[label] == UNKNOWN_CODE)
            continue;
        const int shape = labels->shape[label];
        if (!has_shape(set, shape) && set->count++ < 2)
            set->first[set->count - 1] = shape;
        set->bits[label / 8] |= 1 << label % 8;
        set->shapes[shape / 8] |= 1 << shape % 8;
    }
    return 0;
}

/* A label may be offered again, with a higher probability. */
static void offer(struct guess best[2], struct guess guess)
{
    if (guess.probability > best[0].probability) {
        if (guess.label != best[0].label)
            best[1] = best[0];
        best[0] = guess;
    } else if (guess.probability > best[1].probability && guess.label != best[0].label) {
        best[1] = guess;
    }
}

/* A member gets the probability of its excluded look-alikes as well. */
static struct guess with_loans(const struct charset *set, const struct lattice_frame *frame,
                               int label)
{
    struct guess guess = guess_of(frame, label);
    guess.set = set;
    float most = guess.probability;
    int count;
    const struct label_pair *pairs = labels_lookalikes(set->labels, label, &count);
    for (int i = 0; i < count; i++) {
        const float loan = has_shape(set, pairs[i].other) ? 0 : frame_chance(frame, pairs[i].other);
        guess.probability += LOOKALIKE_WEIGHT * loan;
        guess.source = loan > most ? pairs[i].other : guess.source;
        most = fmaxf(most, loan);
    }
    return guess;
}

void charset_best(const struct charset *set, const struct lattice_frame *frame,
                  struct guess best[2])
{
    for (int k = 0; k < 2; k++)
        best[k] = (struct guess){set->first[k], set->first[k] ? 0 : -1, set->first[k], set};
    for (int i = 0; i < frame->count; i++) {
        const int label = frame_chances(frame)[i].label;
        int count = 0;
        const struct label_pair *pairs = labels_lookalikes(set->labels, label, &count);
        if (has_shape(set, label))
            offer(best, with_loans(set, frame, label));
        for (int k = 0; k < count && !has_shape(set, label); k++)
            if (has_shape(set, pairs[k].other))
                offer(best, with_loans(set, frame, pairs[k].other));
    }
}

int alphabet_mark(const char *alphabet, const struct labels *labels, bool *allowed, struct error *e)
{
    for (size_t left = strlen(alphabet), length; left > 0; alphabet += length, left -= length) {
        uint32_t code;
        length = utf8_decode(alphabet, left, &code);
        if (length == 0)
            return fail(e, ERR_BAD_OPTION, "the value is not UTF-8");
        int count;
        const int *found = labels_between(labels, code, code, &count);
        if (count == 0)
            return fail(e, ERR_UNKNOWN_CHARACTER,
                        "the model has no character '%.*s' (U+%04X); leave it "
                        "out, or use another model",
                        (int)length, alphabet, code);
        for (int i = 0; allowed && i < count; i++)
            allowed[found[i]] = true;
    }
    return 0;
}
