/* From a detector's map to runs. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include "locate/pyramid.h"

#undef fail /* cmocka has its own */
#include <cmocka.h>

enum { CELLS = 300 };

static struct band_survey empty_survey(void)
{
    struct band_survey survey = {0};
    struct band_map *map = survey.levels;
    struct image *planes[] = {&map->doubt, &map->height, &map->column_doubt};
    struct error e;
    for (size_t i = 0; i < COUNT_OF(planes); i++) {
        assert_int_equal(image_new(planes[i], CELLS, CELLS, 1, &e), 0);
        image_fill(planes[i], band_doubt_code(-20));
    }
    return survey;
}

/* As the detector is taught to: the middle 44% of the ink, short of its ends by a tenth of it. */
static void mark(const struct band_survey *survey, struct run run, float logit)
{
    const struct band_map *map = survey->levels;
    for (int y = 0; y < CELLS; y++) {
        for (int x = 0; x < CELLS; x++) {
            const struct corner at =
                run_place(&run, (struct corner){BAND_CELL * (x + 0.5), BAND_CELL * (y + 0.5)});
            if (fabs(at.x) > run.length / 2 - run.thickness / 10 ||
                fabs(at.y) > 0.22 * run.thickness)
                continue;
            image_row(run_is_upright(&run) ? &map->column_doubt : &map->doubt, y)[x] =
                band_doubt_code(logit);
            image_row(&map->height, y)[x] = band_height_code((float)log(run.thickness / 16));
        }
    }
}

/* Frees the survey. */
static size_t find(struct band_survey *survey, struct run *first)
{
    struct runs runs = {.max_lines = 10};
    struct error e;
    assert_int_equal(pyramid_runs(survey, &runs, &e), 0);
    const size_t count = runs.count;
    *first = count > 0 ? runs.items[0] : (struct run){0};
    runs_free(&runs);
    survey_free(survey);
    return count;
}

static double between(uint32_t *seed, double low, double high)
{
    *seed = *seed * 1664525 + 1013904223;
    return low + (high - low) * (*seed >> 8) / (1 << 24);
}

static struct run level(int x1, int y1, int x2, int y2)
{
    return run_in_box((struct run){.along = RIGHTWARD}, (struct box){x1, y1, x2, y2});
}

static void a_band_gives_its_run_back_in_any_direction(void **state)
{
    (void)state;
    for (uint32_t seed = 1, round = 0; round < 60; round++) {
        const double tilt = round % 2 ? between(&seed, 0.08, 0.55) * (round % 4 == 1 ? 1 : -1) : 0;
        const double angle = tilt + (round % 3 ? 0 : M_PI / 2);
        struct run run = {{between(&seed, 280, 320), 300}, {cos(angle), sin(angle)}, .length = 0};
        run.thickness = between(&seed, 10, 64);
        run.length = between(&seed, 400, 480);
        struct band_survey survey = empty_survey();
        struct run found;
        mark(&survey, run, 4);
        assert_int_equal(find(&survey, &found), 1);
        for (int i = 0; i < 4; i++) {
            assert_float_equal(run_corner(&found, i).x, run_corner(&run, i).x, 2.5);
            assert_float_equal(run_corner(&found, i).y, run_corner(&run, i).y, 2.5);
        }
    }
}

static void only_near_pieces_of_one_thickness_join(void **state)
{
    const struct {
        struct run second;
        size_t runs;
    } cases[] = {
        {level(106, 40, 200, 60), 1},
        {level(125, 40, 200, 60), 2},
        {level(106, 30, 200, 70), 2},
        {level(10, 62, 100, 82), 2},
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct band_survey survey = empty_survey();
        struct run found;
        mark(&survey, level(10, 40, 100, 60), 4);
        mark(&survey, cases[i].second, 4);
        assert_int_equal(find(&survey, &found), cases[i].runs);
    }
}

static void a_faint_band_is_no_run(void **state)
{
    (void)state;
    struct band_survey survey = empty_survey();
    struct run found;
    mark(&survey, level(10, 40, 100, 60), -1.5F);
    assert_int_equal(find(&survey, &found), 0);
}

static void columns_are_not_read_across_too(void **state)
{
    (void)state;
    struct band_survey survey = empty_survey();
    struct run found;
    for (int x = 100; x < 160; x += 30)
        mark(&survey, run_in_box((struct run){.along = DOWNWARD}, (struct box){x, 20, x + 20, 300}),
             4);
    mark(&survey, level(100, 50, 150, 70), 1);
    assert_int_equal(find(&survey, &found), 2);
    assert_true(run_is_upright(&found));
}

static void a_column_of_one_character_is_a_row(void **state)
{
    (void)state;
    struct band_survey survey = empty_survey();
    struct run found;
    mark(&survey, run_in_box((struct run){.along = DOWNWARD}, (struct box){100, 20, 124, 52}), 4);
    assert_int_equal(find(&survey, &found), 1);
    assert_false(run_is_upright(&found));
    assert_true(fabs(found.length - 24) < 2 && fabs(found.thickness - 32) < 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_band_gives_its_run_back_in_any_direction),
        cmocka_unit_test(only_near_pieces_of_one_thickness_join),
        cmocka_unit_test(a_faint_band_is_no_run),
        cmocka_unit_test(columns_are_not_read_across_too),
        cmocka_unit_test(a_column_of_one_character_is_a_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
