/* From a detector's map to runs. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include "locate/bands.h"

#undef fail /* cmocka has its own */
#include <cmocka.h>

enum { COLUMNS = 300, ROWS = 120 };

static struct band_map empty_map(void)
{
    struct band_map map;
    struct error e;
    assert_int_equal(image_new(&map.doubt, COLUMNS, ROWS, 1, &e), 0);
    assert_int_equal(image_new(&map.height, COLUMNS, ROWS, 1, &e), 0);
    image_fill(&map.doubt, band_doubt_code(-20));
    image_fill(&map.height, 0);
    return map;
}

/* As the detector is taught to: the middle 44% of the ink, short of its ends by a tenth of it. */
static void mark(const struct band_map *map, struct text_run run, float logit)
{
    for (int y = 0; y < ROWS; y++) {
        for (int x = 0; x < COLUMNS; x++) {
            const float along = BAND_CELL * ((float)x + 0.5F) - (run.left + run.right) / 2;
            const float off = BAND_CELL * ((float)y + 0.5F) - run.middle - run.slope * along;
            if (fabsf(along) > (run.right - run.left) / 2 - run.height / 10 ||
                fabsf(off) > 0.22F * run.height)
                continue;
            image_row(&map->doubt, y)[x] = band_doubt_code(logit);
            image_row(&map->height, y)[x] = band_height_code(logf(run.height / 16));
        }
    }
}

/* Frees the map. */
static size_t find(struct band_map *map, struct text_run *first)
{
    struct buffer runs = {0};
    struct error e;
    assert_int_equal(bands_to_runs(map, 1, &runs, &e), 0);
    size_t count = runs_join((struct text_run *)runs.data, runs.size / sizeof *first);
    if (count > 0)
        *first = *(struct text_run *)runs.data;
    buffer_free(&runs);
    image_free(&map->doubt);
    image_free(&map->height);
    return count;
}

static float between(uint32_t *seed, float low, float high)
{
    *seed = *seed * 1664525 + 1013904223;
    return low + (high - low) * (float)(*seed >> 8) / (1 << 24);
}

static void a_band_gives_its_run_back(void **state)
{
    (void)state;
    for (uint32_t seed = 1, round = 0; round < 100; round++) {
        struct text_run run = {.left = between(&seed, 0, 100), .middle = between(&seed, 80, 160)};
        run.height = between(&seed, 8, 64);
        run.right = run.left + between(&seed, 400, 480);
        run.slope = round % 2 ? between(&seed, 0.08F, 0.2F) : 0;
        struct band_map map = empty_map();
        struct text_run found = {0};
        mark(&map, run, 4);
        assert_int_equal(find(&map, &found), 1);
        assert_float_equal(found.left, run.left, 1.5);
        assert_float_equal(found.right, run.right, 1.5);
        assert_float_equal(found.middle, run.middle, 1.1);
        assert_float_equal(found.height, run.height, run.height / 50);
        assert_float_equal(found.slope, run.slope, 0.005);
    }
}

static void only_near_pieces_of_one_height_join(void **state)
{
    static const struct {
        struct text_run second;
        size_t runs;
    } cases[] = {
        {{106, 200, .middle = 50, .height = 20}, 1},
        {{125, 200, .middle = 50, .height = 20}, 2},
        {{106, 200, .middle = 50, .height = 40}, 2},
        {{10, 100, .middle = 72, .height = 20}, 2},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct band_map map = empty_map();
        struct text_run found;
        mark(&map, (struct text_run){10, 100, .middle = 50, .height = 20}, 4);
        mark(&map, cases[i].second, 4);
        assert_int_equal(find(&map, &found), cases[i].runs);
    }
}

static void a_faint_band_is_no_run(void **state)
{
    (void)state;
    struct band_map map = empty_map();
    struct text_run found;
    mark(&map, (struct text_run){10, 100, .middle = 50, .height = 20}, -0.2F);
    assert_int_equal(find(&map, &found), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_band_gives_its_run_back),
        cmocka_unit_test(only_near_pieces_of_one_height_join),
        cmocka_unit_test(a_faint_band_is_no_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
