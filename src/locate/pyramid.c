#include "locate/pyramid.h"

#include "locate/survey.h"

enum { MOST_PIECES = 1 << 14 };
/* In a level's own pixels. Lower text is left to the level before, if that found it. */
#define LOWEST_COARSE 9
#define CLEAR_COARSE 14
#define SURE_COARSE 0.8F
#define FOUND_SHARE 0.5F  /* of its length */
#define LEAST_PIECE 0.45F /* of a large run's height */
#define LINE_ASPECT 3.0F  /* a piece of a large letter is seldom longer, for its height */
#define FILLED_BLOCK 0.1F /* of a large run's area */

static struct region region_of_run(const struct text_run *run, struct box area)
{
    const double length = hypot(1, run->slope), rise = run->slope * (run->right - run->left) / 2;
    const double down = run->height / 2 / length, back = down * run->slope;
    const double left = run->left, right = run->right, y = run->middle;
    if (run->slope == 0)
        return region_of_box(
            box_intersection(area, (struct box){(int)lround(left), (int)lround(y - down),
                                                (int)lround(right), (int)lround(y + down)}));
    return (struct region){{{left + back, y - rise - down},
                            {right + back, y + rise - down},
                            {right - back, y + rise + down},
                            {left - back, y - rise + down}}};
}

static bool lies_in(const struct text_run *run, const struct text_run *cover)
{
    return 2 * (MIN(run->right, cover->right) - MAX(run->left, cover->left)) >
               run->right - run->left &&
           2 * fabsf(run->middle - cover->middle) < cover->height;
}

/* Whether `run` is a piece of `cover`. Of a far lower one, the recogniser must tell. */
static bool is_covered(const struct text_run *run, const struct text_run *cover)
{
    return lies_in(run, cover) && run->height > LEAST_PIECE * cover->height;
}

/* Whether a coarser level's run is better than what the finer ones found there. */
static bool improves_on(const struct text_run *large, const struct text_run *runs, size_t count,
                        float scale)
{
    float found = 0, filled = 0;
    for (const struct text_run *run = runs; run < runs + count; run++) {
        const float length = run->right - run->left;
        if (is_covered(run, large))
            found += length;
        else if (lies_in(run, large) && length > LINE_ASPECT * run->height)
            filled += length * run->height;
    }
    const float length = large->right - large->left;
    /* From afar, a paragraph or a table may look like one large run. */
    if (large->height < LOWEST_COARSE * scale || filled > FILLED_BLOCK * length * large->height)
        return false;
    return found < FOUND_SHARE * length ||
           (large->height >= CLEAR_COARSE * scale && large->sureness >= SURE_COARSE);
}

/* The runs from `first` on are a coarser level's. Its large ones replace what they cover. */
static size_t prefer_large(struct text_run *runs, size_t first, size_t count, float scale)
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

static int gather_runs(const struct band_survey *survey, struct buffer *runs, struct error *e)
{
    for (int i = 0, scale = 1; i < SURVEY_LEVELS; i++, scale *= SURVEY_SHRINKAGE) {
        const struct band_map *map = &survey->levels[i];
        const size_t before = runs->size / sizeof(struct text_run);
        if (map->doubt.pixels && bands_to_runs(map, (float)scale, runs, e) < 0)
            return -1;
        const size_t count = runs->size / sizeof(struct text_run);
        if (count > MOST_PIECES)
            break;
        if (i > 0)
            runs->size = sizeof(struct text_run) *
                         prefer_large((struct text_run *)runs->data, before, count, (float)scale);
    }
    return 0;
}

int pyramid_locate(const struct image *picture, const struct model *detector, struct runner *runner,
                   const struct stop *stop, struct regions *out, struct error *e)
{
    struct buffer found = {0};
    struct band_survey survey;
    int status = survey_make(picture, &(struct surveyor){detector, runner, stop, NULL}, &survey, e);
    if (status == 0)
        status = gather_runs(&survey, &found, e);
    survey_free(&survey);
    struct text_run *runs = (struct text_run *)found.data;
    size_t count = found.size / sizeof *runs;
    if (status == 0 && count > 0 && count <= MOST_PIECES)
        count = runs_join(runs, count);
    if (status == 0)
        status = regions_reserve(out, count, e);
    for (size_t i = 0; i < count && status == 0; i++) {
        out->items[out->count] = region_of_run(&runs[i], image_box(picture));
        out->count += boxes_meet(region_bounds(&out->items[out->count]), image_box(picture));
    }
    buffer_free(&found);
    out->tight = true;
    return status;
}
