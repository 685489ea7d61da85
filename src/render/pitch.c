#include "render/pitch.h"

#include <math.h>

#include "layout/wording.h"
#include "text/words.h"

#define TURN 6.283185307179586
#define DOUBT 0.12 /* of the mean width: how far a fixed pitch may be from it */
/* Of the characters' places on a circle of one pitch: the length of their mean. It is 1 on a
 * perfect grid, and about 1 / sqrt(n) for n that lie anywhere. */
#define ON_GRID 0.55
enum { MOST_SAMPLES = 600, MOST_TRIES = 600, FEWEST_SAMPLES = 16 };

int columns_of_char(const struct ocr_char *c)
{
    return is_wide_code(code_of(c)) ? 2 : 1;
}

static double middle_of(const struct ocr_char *c)
{
    return (c->box.x1 + c->box.x2) / 2.0;
}

double pitch_start_of(struct pitch pitch, const struct ocr_char *c)
{
    return middle_of(c) - columns_of_char(c) * pitch.width / 2;
}

/* From one character to the next within a word, as the number of spaces is not known. */
static double mean_width(const struct ocr_line *runs, size_t count)
{
    double pixels = 0, columns = 0;
    for (const struct ocr_line *run = runs; run < runs + count; run++) {
        for (const struct ocr_char *c = run->chars + 1; c < run->chars + run->char_count; c++) {
            if (run->vertical || is_space_code(code_of(c)) || is_space_code(code_of(c - 1)))
                continue;
            pixels += middle_of(c) - middle_of(c - 1);
            columns += (columns_of_char(c) + columns_of_char(c - 1)) / 2.0;
        }
    }
    return fmax(columns > 0 ? pixels / columns : box_height(runs->box) / 2.0, 2);
}

struct pitch pitch_of_runs(const struct ocr_line *runs, size_t count)
{
    const double mean = mean_width(runs, count);
    double middles[MOST_SAMPLES];
    size_t chars = 0, samples = 0, seen = 0;
    struct box text = {0};
    for (size_t i = 0; i < count; i++) {
        chars += runs[i].char_count;
        text = box_union(text, runs[i].box);
    }
    for (const struct ocr_line *run = runs; run < runs + count; run++)
        for (const struct ocr_char *c = run->chars; c < run->chars + run->char_count; c++)
            if (seen++ % divide_up(chars, MOST_SAMPLES) == 0 && columns_of_char(c) == 1 &&
                is_word_code(code_of(c)))
                middles[samples++] = middle_of(c) - text.x1;
    struct pitch best = {.width = mean};
    double best_fit = fmax(ON_GRID, 3.2 / sqrt((double)samples));
    /* From one try to the next, the last column moves by a tenth of a character. */
    const int tries = (int)fmin(2 * DOUBT * 10 * box_width(text) / mean + 2, MOST_TRIES);
    for (int t = 0; t <= tries && samples >= FEWEST_SAMPLES; t++) {
        const double width = mean * (1 - DOUBT + 2 * DOUBT * t / tries);
        double x = 0, y = 0;
        for (size_t i = 0; i < samples; i++) {
            x += cos(TURN * middles[i] / width);
            y += sin(TURN * middles[i] / width);
        }
        if (hypot(x, y) > best_fit * (double)samples) {
            best_fit = hypot(x, y) / (double)samples;
            best = (struct pitch){width, true, text.x1 + width * (atan2(y, x) / TURN - 0.5)};
        }
    }
    return best;
}
