#include "text/charset.h"

#include <string.h>

#include "base/utf8.h"
#include "model/lookalike.h"

static bool is_loan(struct label_pair pair, const bool *allowed)
{
    return allowed[pair.label] && !allowed[pair.twin];
}

int charset_make(struct charset *set, const struct labels *labels, const bool *allowed,
                 struct pool *pool, struct error *e)
{
    size_t members = 0, loans = 0;
    for (int label = 1; label < labels->classes; label++)
        members += allowed[label];
    for (int i = 0; i < labels->lookalike_count; i++)
        loans += is_loan(labels->lookalikes[i], allowed);
    *set = (struct charset){.members = pool_alloc(pool, members, sizeof *set->members),
                            .loans = pool_alloc(pool, loans, sizeof *set->loans)};
    if (!set->members || !set->loans)
        return fail_no_memory(e);
    for (int label = 1; (size_t)set->count < members; label++)
        if (allowed[label])
            set->members[set->count++] = label;
    for (int i = 0; (size_t)set->loan_count < loans; i++)
        if (is_loan(labels->lookalikes[i], allowed))
            set->loans[set->loan_count++] = labels->lookalikes[i];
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

void charset_best(const struct charset *set, const float *frame, struct guess best[2])
{
    best[0] = best[1] = (struct guess){BLANK, -1, BLANK};
    for (int i = 0; i < set->count; i++)
        if (frame[set->members[i]] > best[1].probability)
            offer(best, guess_of(frame, set->members[i]));
    for (int i = 0; i < set->loan_count;) {
        struct guess guess = guess_of(frame, set->loans[i].label);
        for (; i < set->loan_count && set->loans[i].label == guess.label; i++) {
            int twin = set->loans[i].twin;
            guess.probability += LOOKALIKE_WEIGHT * frame[twin];
            guess.source = frame[twin] > frame[guess.source] ? twin : guess.source;
        }
        offer(best, guess);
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
