#include "text/twins.h"

#include <math.h>
#include <stdlib.h>

#include "text/words.h"

enum alphabet { LATIN, CYRILLIC, GREEK, ALPHABETS, ANY = ALPHABETS };
enum { ALL_ALPHABETS = (1 << ALPHABETS) - 1 };

/* How sure the network must be of a word's alphabet, in nats for each letter, to overrule the words
 * of its line; those of the page, which it has not seen; or Latin, with nothing else to go by. */
#define TO_OVERRULE_LINE 3.0F
#define TO_OVERRULE_PAGE 6.0F
#define TO_OVERRULE_LATIN 1.0F
#define LEAST_VOTE 1e-4F
/* A letter of the wrong alphabet gives way to one of the right that has this much of its frame.
 * Its score then shows the doubt already. */
#define LEAST_RIVAL 0.1F
/* Icons and specks are read as odd letters; so a page's alphabets are those of its sure words. */
#define SURE_WORD 0.8F
enum { PAGE_WORD_LETTERS = 3 };

static int compare_chances(const void *left, const void *right)
{
    const struct chance *a = left, *b = right;
    return a->probability == b->probability ? a->label - b->label
                                            : (a->probability < b->probability ? 1 : -1);
}

struct lattice *twins_pool(const struct labels *labels, const struct lattice *lattice,
                           struct error *e)
{
    struct lattice_draft draft = {0};
    for (const struct lattice_frame *f = lattice->frames; f < lattice->frames + lattice->count;
         f++) {
        struct chance shapes[LATTICE_LIKELY + LATTICE_WANTED + 1];
        struct lattice_frame pooled = *f;
        pooled.count = 0;
        for (const struct chance *c = frame_chances(f); c < frame_chances(f) + f->count; c++) {
            int i = 0;
            while (i < pooled.count && shapes[i].label != labels->shape[c->label])
                i++;
            if (i == pooled.count)
                shapes[pooled.count++] = (struct chance){labels->shape[c->label], 0};
            shapes[i].probability += c->probability;
        }
        if (pooled.count < f->count)
            qsort(shapes, pooled.count, sizeof *shapes, compare_chances);
        lattice_add(&draft, pooled, shapes);
    }
    return lattice_finish(&draft, e);
}

/* ANY for what is no letter of them. */
static enum alphabet alphabet_of(uint32_t code)
{
    if (!is_spaced_letter(code))
        return ANY;
    if (code < 0x2B0 || (code >= 0x1E00 && code < 0x1F00) || (code > 0xFF20 && code <= 0xFF5A))
        return LATIN;
    return code >= 0x370 && code < 0x530 ? (code < 0x400 ? GREEK : CYRILLIC) : ANY;
}

/* The likeliest of a class and its twins that may stand at `c`; BLANK if there is none. */
static struct chance twin_at(const struct labels *labels, const struct lattice *lattice,
                             const struct ctc_char *c, int label, enum alphabet alphabet)
{
    struct chance best = {BLANK, -1};
    int count;
    const struct label_pair *pairs = labels_lookalikes(labels, label, &count);
    for (int i = -1; i < count; i++) {
        const int twin = i < 0 ? label : pairs[i].other;
        if (labels->shape[twin] == labels->shape[label] && (!c->set || charset_has(c->set, twin)) &&
            (alphabet == ANY || alphabet_of(labels->code[twin]) == alphabet) &&
            ctc_peak(lattice, c, twin) > best.probability)
            best = (struct chance){twin, ctc_peak(lattice, c, twin)};
    }
    return best;
}

void twins_pick(const struct labels *labels, struct lettered line)
{
    for (struct ctc_char *c = line.chars; c < line.chars + line.count; c++)
        c->label = twin_at(labels, line.lattice, c, c->label, ANY).label;
}

/* Letters that follow each other. Sets of alphabets have a bit for each. */
struct lettered_word {
    struct ctc_char *first, *end;
    unsigned possible;      /* the alphabets that have all its letters */
    int spelt[ALPHABETS];   /* how many of them each has */
    float votes[ALPHABETS]; /* the network's, as logarithms */
    unsigned rare;          /* see rare_bit */
    float score;
    bool has_small; /* letters */
};

/* Cyrillic І, Ј, Ѕ and Ї are of some languages only, so IP or JS on a Russian page is Latin. */
static unsigned rare_bit(uint32_t code)
{
    const bool is_rare = (code >> 4 == 0x40 || code >> 4 == 0x45) && code % 16 != U'Ё' % 16;
    return is_rare ? 1U << code % 16 : 0;
}

/* One of these among Latin letters is a symbol, as in μA or kΩ. */
static bool is_greek_symbol(uint32_t code)
{
    return code == U'μ' || code == U'Ω' || code == U'Δ' || code == U'π' || code == U'λ';
}

/* Moves on to the next word; start from {0}. False if there is none. */
static bool next_word(const struct labels *labels, const struct lettered *line,
                      struct lettered_word *word)
{
    struct ctc_char *c = word->end ? word->end : line->chars, *end = line->chars + line->count;
    while (c < end && alphabet_of(labels->code[c->label]) == ANY)
        c++;
    *word = (struct lettered_word){c, c, ALL_ALPHABETS, .score = 1};
    for (int symbols = 0; c < end && alphabet_of(labels->code[c->label]) != ANY; word->end = ++c) {
        word->score = fminf(word->score, c->score);
        word->has_small |= is_small_letter(labels->code[c->label]);
        if (is_greek_symbol(labels->code[c->label]) && symbols++ == 0)
            continue;
        for (enum alphabet a = 0; a < ALPHABETS; a++) {
            const struct chance twin = twin_at(labels, line->lattice, c, c->label, a);
            word->possible &= twin.label ? ALL_ALPHABETS : ~(1U << a);
            word->spelt[a] += twin.label != BLANK;
            word->votes[a] += logf(fmaxf(twin.probability, LEAST_VOTE));
            word->rare |= rare_bit(labels->code[twin.label]);
        }
    }
    return word->first < word->end;
}

/* What the words that leave no doubt say of a line or a page. */
struct alphabet_tally {
    int letters[ALPHABETS];
    unsigned rare;
    bool has_small;
};

static void tally_line(const struct labels *labels, const struct lettered *line, bool for_page,
                       struct alphabet_tally *tally)
{
    for (struct lettered_word word = {0}; next_word(labels, line, &word);)
        for (enum alphabet a = 0; a < ALPHABETS; a++) {
            if (word.possible != 1U << a ||
                (for_page && (word.score < SURE_WORD || word.spelt[a] < PAGE_WORD_LETTERS)))
                continue;
            tally->letters[a] += word.spelt[a];
            tally->has_small |= word.has_small;
            tally->rare |= word.rare;
        }
}

/* A4, a lone X, or TCP among small letters: such words are mostly Latin, in any language. */
static bool is_technical(const struct labels *labels, const struct lettered *line,
                         const struct lettered_word *word, const struct alphabet_tally *tally)
{
    const bool is_first = word->first == line->chars,
               is_last = word->end == line->chars + line->count;
    if ((!is_first && is_digit_code(labels->code[word->first[-1].label])) ||
        (!is_last && is_digit_code(labels->code[word->end->label])))
        return true;
    if (word->end - word->first == 1 && is_first)
        return is_last;
    return tally->has_small && !word->has_small;
}

/* Nearly every text has some Latin, so that counts only where it has half of the letters. */
static unsigned alphabets_of(const struct alphabet_tally *tally)
{
    const int *letters = tally->letters;
    return (letters[LATIN] > 0 && letters[LATIN] >= letters[CYRILLIC] + letters[GREEK]) << LATIN |
           (letters[CYRILLIC] > 0) << CYRILLIC | (letters[GREEK] > 0) << GREEK;
}

static enum alphabet choose(const struct lettered_word *word, bool leans_latin,
                            const struct alphabet_tally *line, const struct alphabet_tally *page)
{
    const bool is_foreign = word->rare & ~(line->rare | page->rare);
    const unsigned open = word->possible & ~(is_foreign ? 1U << CYRILLIC : 0);
    unsigned favoured = leans_latin ? open & 1U << LATIN : 0;
    favoured = favoured ? favoured : open & alphabets_of(line);
    float lead = TO_OVERRULE_LINE;
    if (!favoured) {
        favoured = open & alphabets_of(page);
        lead = favoured || is_foreign ? TO_OVERRULE_PAGE : TO_OVERRULE_LATIN;
    }
    favoured = favoured ? favoured : 1U << LATIN;
    if (favoured == 1U << LATIN && word->end - word->first == 1 && word->possible & favoured)
        return LATIN; /* in one letter, the network has nothing to go by but the shape */
    enum alphabet best = ANY;
    float most = -INFINITY;
    for (enum alphabet a = 0; a < ALPHABETS; a++) {
        const float value =
            word->votes[a] / (float)MAX(word->spelt[a], 1) + (favoured >> a & 1 ? lead : 0);
        if (word->possible >> a & 1 && value > most) {
            best = a;
            most = value;
        }
    }
    return best;
}

/* Tries to bring a word of several alphabets into that of most of its letters. ANY if the network
 * was sure of the mix. */
static enum alphabet mend(const struct labels *labels, const struct lattice *lattice,
                          const struct lettered_word *word)
{
    enum alphabet best = LATIN;
    for (enum alphabet a = 0; a < ALPHABETS; a++)
        if (word->spelt[a] > word->spelt[best] ||
            (word->spelt[a] == word->spelt[best] && word->votes[a] > word->votes[best]))
            best = a;
    bool is_whole = true;
    for (struct ctc_char *c = word->first; c < word->end; c++) {
        if (twin_at(labels, lattice, c, c->label, best).label ||
            is_greek_symbol(labels->code[c->label]))
            continue;
        const struct lattice_frame *frame = &lattice->frames[(c->first + c->last) / 2];
        const struct chance *rivals = frame_chances(frame);
        int label = BLANK;
        for (int i = 0; !label && i < frame->count && rivals[i].probability >= LEAST_RIVAL; i++)
            label = is_digit_code(labels->code[rivals[i].label]) && !c->set
                        ? rivals[i].label
                        : twin_at(labels, lattice, c, rivals[i].label, best).label;
        is_whole &= label != BLANK;
        c->label = label ? label : c->label;
    }
    return is_whole ? best : ANY;
}

void twins_settle(const struct labels *labels, const struct lettered *lines, size_t count)
{
    struct alphabet_tally page = {0};
    for (size_t i = 0; i < count; i++)
        tally_line(labels, &lines[i], true, &page);
    for (const struct lettered *line = lines; line < lines + count; line++) {
        struct alphabet_tally own = {0};
        tally_line(labels, line, false, &own);
        for (struct lettered_word word = {0}; next_word(labels, line, &word);) {
            const enum alphabet alphabet =
                word.possible ? choose(&word, is_technical(labels, line, &word, &own), &own, &page)
                              : mend(labels, line->lattice, &word);
            for (struct ctc_char *c = word.first; c < word.end; c++) {
                const int twin = twin_at(labels, line->lattice, c, c->label, alphabet).label;
                c->label = twin ? twin : c->label;
            }
        }
    }
}
