#include "locate/pyramid.h"

/* In a level's own pixels. Thinner text is left to the level before, if that found it. */
#define LOWEST_COARSE 9
#define CLEAR_COARSE 14
#define SURE_COARSE 0.8F
#define SURE_CROSSED 0.8F
#define FOUND_SHARE 0.5  /* of its length */
#define LEAST_PIECE 0.45 /* of a large run's thickness */
#define LINE_ASPECT 3.0  /* a piece of a large letter is seldom longer, for its thickness */
#define FILLED_BLOCK 0.1 /* of a large run's area */
#define WIDEST_GAP 0.5   /* between the pieces of one run, in its thicknesses */

static bool lies_in(const struct run *run, const struct run *cover)
{
    const struct corner at = run_place(cover, run->middle);
    return 2 * fabs(at.x) < cover->length && 2 * fabs(at.y) < cover->thickness;
}

/* Whether `run` is a piece of `cover`. Of a far thinner one, the recogniser must tell. */
static bool is_covered(const struct run *run, const struct run *cover)
{
    return lies_in(run, cover) && run->thickness > LEAST_PIECE * cover->thickness &&
           run->length < 2 * cover->length;
}

/* Whether a coarser level's run is better than what the finer ones found there. */
static bool improves_on(const struct run *large, const struct run *runs, size_t count, double scale)
{
    double found = 0, filled = 0;
    for (const struct run *run = runs; run < runs + count; run++) {
        if (is_covered(run, large))
            found += run->length;
        else if (lies_in(run, large) && run->length > LINE_ASPECT * run->thickness)
            filled += run->length * run->thickness;
    }
    /* From afar, a paragraph or a table may look like one large run. */
    if (large->thickness < LOWEST_COARSE * scale ||
        filled > FILLED_BLOCK * large->length * large->thickness)
        return false;
    return found < FOUND_SHARE * large->length ||
           (large->thickness >= CLEAR_COARSE * scale && large->sureness >= SURE_COARSE);
}

/* The runs from `first` on are a coarser level's. Its large ones replace what they cover. */
static size_t prefer_large(struct run *runs, size_t first, size_t count, double scale)
{
    size_t end = first, kept = 0;
    for (size_t i = first; i < count; i++)
        if (improves_on(&runs[i], runs, first, scale))
            runs[end++] = runs[i];
    for (size_t i = 0; i < end; i++) {
        bool covered = false;
        for (size_t k = first; i < first && k < end && !covered; k++)
            covered = is_covered(&runs[i], &runs[k]);
        if (!covered)
            runs[kept++] = runs[i];
    }
    return kept;
}

static double claim_of(const struct run *run)
{
    return run->length * run->sureness * run->sureness;
}

/* Square characters in a grid could be read either way. Of two that cross, the longer stays; but a
 * sure one is left for the recogniser to judge, and so is a far thinner one: a narrow list looks
 * like a column from afar. */
static bool is_crossed(const struct run *run, const struct runs *all)
{
    const struct box box = run_bounds(run);
    double crossed = 0;
    if (run->sureness >= SURE_CROSSED)
        return false;
    for (const struct run *other = all->items; other < all->items + all->count; other++) {
        if (run_is_upright(other) == run_is_upright(run) || claim_of(other) <= claim_of(run) ||
            run->thickness < LEAST_PIECE * other->thickness)
            continue;
        const struct box shared = box_intersection(box, run_bounds(other));
        crossed += box_is_empty(shared) ? 0 : (double)box_width(shared) * box_height(shared);
    }
    return 3 * crossed > run->length * run->thickness;
}

int pyramid_runs(const struct band_survey *survey, struct runs *out, struct error *e)
{
    struct runs all = {.max_lines = out->max_lines};
    int status = 0;
    for (int i = 0, scale = 1; status == 0 && i < SURVEY_LEVELS; i++, scale *= SURVEY_SHRINKAGE) {
        const size_t finer = all.count;
        if (survey->levels[i].doubt.pixels)
            status = bands_to_runs(&survey->levels[i], scale, &all, e);
        if (status == 0 && i > 0)
            all.count = prefer_large(all.items, finer, all.count, scale);
    }
    if (status == 0)
        runs_join(&all, WIDEST_GAP);
    for (size_t i = 0; status == 0 && i < all.count; i++)
        if (!is_crossed(&all.items[i], &all))
            status = runs_add(out, all.items[i], e);
    runs_free(&all);
    return status;
}
