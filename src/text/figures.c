#include "text/figures.h"

#include "text/words.h"

/* A list of decimals may look like such a number, so a mark that is plain to see stays. */
#define LEAST_RIVAL 0.05F
enum { GROUP = 3, STEP = GROUP + 1 };

static int digits_from(const struct labels *labels, struct lettered line, int at)
{
    int end = at;
    while (end < line.count && is_digit_code(labels->code[line.chars[end].label]))
        end++;
    return end - at;
}

static bool is_mark_at(const struct labels *labels, struct lettered line, int at)
{
    const uint32_t code = at < line.count ? labels->code[line.chars[at].label] : 0;
    return (code == ',' || code == '.') && digits_from(labels, line, at + 1) > 0;
}

/* The marks of a number: every STEP characters from `first` to `last`. */
struct marks {
    struct ctc_char *first, *last;
};

/* The chance that `group` parts the groups and `final` is the last mark; 0 if one is ruled out. */
static float chance_of(const struct labels *labels, const struct lattice *lattice,
                       struct marks marks, int group, int final)
{
    float chance = 1;
    for (const struct ctc_char *c = marks.first; c <= marks.last; c += STEP) {
        const int label = c == marks.last ? final : group;
        const float peak = ctc_peak(lattice, c, labels->shape[label]);
        const bool may_be = peak >= LEAST_RIVAL && (!c->set || charset_has(c->set, label));
        chance *= label == c->label || may_be ? peak : 0;
    }
    return chance;
}

static void settle_number(const struct labels *labels, const struct lattice *lattice,
                          struct marks marks, bool ends_in_group)
{
    const int comma = labels_closest(labels, ','), point = labels_closest(labels, '.');
    const struct {
        int group, final;
    } ways[] = {{comma, point}, {point, comma}, {comma, comma}, {point, point}};
    int best = -1;
    float most = 0;
    for (int i = 0; i < (ends_in_group ? 4 : 2); i++) {
        const float chance = chance_of(labels, lattice, marks, ways[i].group, ways[i].final);
        if (chance > most)
            most = chance, best = i;
    }
    for (struct ctc_char *c = marks.first; best >= 0 && c <= marks.last; c += STEP) {
        const int label = c == marks.last ? ways[best].final : ways[best].group;
        if (label != c->label)
            c->score = MIN(c->score, ctc_peak(lattice, c, labels->shape[label]));
        c->label = label;
    }
}

void figures_settle(const struct labels *labels, struct lettered line)
{
    if (!labels_have(labels, ',') || !labels_have(labels, '.'))
        return;
    for (int at = 0; at < line.count; at++) {
        int digits = digits_from(labels, line, at), count = 0;
        bool is_grouped = digits <= GROUP;
        struct marks marks = {.first = line.chars + at + digits};
        for (at += digits; digits > 0 && is_mark_at(labels, line, at); at += 1 + digits) {
            is_grouped &= count++ == 0 || digits == GROUP;
            marks.last = line.chars + at;
            digits = digits_from(labels, line, at + 1);
        }
        if (is_grouped && count > 1)
            settle_number(labels, line.lattice, marks, digits == GROUP);
    }
}
