#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* base/error.h has one too */

#include <stdlib.h>

#include "crop/warp.h"
#include "locate/dbnet_boxes.h"
#include "locate/dbnet_scale.h"

enum { SIDE = 200 };

static struct error e;

static struct image blank(int width, int height, int channels)
{
    struct image image;
    assert_int_equal(image_new(&image, width, height, channels, &e), 0);
    image_fill(&image, 255);
    return image;
}

/* In the middle of the map. */
static void draw_bar(const struct image *map, double length, double thickness, double angle,
                     float probability)
{
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            const double dx = x + 0.5 - SIDE / 2.0, dy = y + 0.5 - SIDE / 2.0;
            if (fabs(dx * cos(angle) + dy * sin(angle)) < length / 2 &&
                fabs(dy * cos(angle) - dx * sin(angle)) < thickness / 2)
                image_row(map, y)[x] = dbnet_shade(probability);
        }
    }
}

static size_t find(const struct image *map, int side, struct run *first)
{
    struct runs runs = {.max_lines = 100};
    assert_int_equal(dbnet_boxes(map, side, side, &runs, &e), 0);
    *first = runs.count ? runs.items[0] : (struct run){0};
    size_t count = runs.count;
    runs_free(&runs);
    return count;
}

static void a_level_core_grows_by_its_area_over_its_outline(void **state)
{
    (void)state;
    struct image map = blank(SIDE, SIDE, 1);
    struct run found;
    draw_bar(&map, 70, 10, 0, 0.9F); /* grows by 1.6 * 700 / 160 = 7 */
    assert_int_equal(find(&map, 2 * SIDE, &found), 1);
    const struct box box = run_bounds(&found), wanted = {116, 176, 284, 224};
    assert_memory_equal(&box, &wanted, sizeof box);
    assert_true(found.along.x == 1);
    image_free(&map);
}

static void a_bar_is_found_at_its_slant_and_an_upright_one_reads_downward(void **state)
{
    (void)state;
    for (int degrees = -40; degrees <= 130; degrees += 10) {
        struct image map = blank(SIDE, SIDE, 1);
        struct run found;
        draw_bar(&map, 140, 20, degrees * M_PI / 180, 0.9F);
        assert_int_equal(find(&map, SIDE, &found), 1);
        assert_true(fabs(atan2(found.along.y, found.along.x) * 180 / M_PI - degrees) < 1);
        assert_true(fabs(found.length - 168) < 4 && fabs(found.thickness - 48) < 4);
        image_free(&map);
    }
}

static void faint_thin_and_hollow_shapes_are_no_text(void **state)
{
    (void)state;
    struct image map = blank(SIDE, SIDE, 1);
    struct run found;
    draw_bar(&map, 100, 2, 0, 1);
    assert_int_equal(find(&map, SIDE, &found), 0);
    draw_bar(&map, 100, 20, 0, 0.45F);
    assert_int_equal(find(&map, SIDE, &found), 0);
    draw_bar(&map, 150, 150, 0, 1);
    draw_bar(&map, 140, 140, 0, 0);
    draw_bar(&map, 136, 136, 0, 1);
    assert_int_equal(find(&map, SIDE, &found), 1);
    image_free(&map);
}

static void too_many_runs_are_refused(void **state)
{
    (void)state;
    struct image map = blank(SIDE, SIDE, 1);
    for (int i = 0; i < SIDE * SIDE; i++)
        image_row(&map, i / SIDE)[i % SIDE] = i % 10 < 5 && i / SIDE % 10 < 5 ? 0 : 255;
    struct runs runs = {.max_lines = 1};
    assert_int_equal(dbnet_boxes(&map, SIDE, SIDE, &runs, &e), -1);
    assert_int_equal(e.cause, ERR_TOO_LARGE);
    runs_free(&runs);
    image_free(&map);
}

/* Its first channel is x, and its second y. */
static struct image ramps(void)
{
    struct image image = blank(SIDE, SIDE, 3);
    for (int y = 0; y < SIDE; y++)
        for (size_t x = 0; x < SIDE; x++) {
            image_row(&image, y)[3 * x] = (uint8_t)x;
            image_row(&image, y)[3 * x + 1] = (uint8_t)y;
        }
    return image;
}

static void assert_shows(const struct image *image, int x, int y, struct corner place, double error)
{
    const uint8_t *pixel = image_row(image, y) + 3 * (size_t)x;
    assert_true(fabs(pixel[0] + 0.5 - place.x) <= error);
    assert_true(fabs(pixel[1] + 0.5 - place.y) <= error);
    assert_int_equal(pixel[2], 255);
}

static void a_warp_lays_a_run_level(void **state)
{
    (void)state;
    struct image picture = ramps(), out;
    const struct run slanted = {{100, 100}, {0.8, 0.6}, 150, .thickness = 40};
    assert_int_equal(warp_run(&picture, &slanted, &out, &e), 0);
    assert_int_equal(out.width, 150);
    assert_int_equal(out.height, 40);
    for (int i = 0; i < 4; i++)
        assert_shows(&out, i == 1 || i == 2 ? 149 : 0, i < 2 ? 0 : 39, run_corner(&slanted, i),
                     1.5);
    image_free(&out);

    const struct run turned = {{20, 22.5}, DOWNWARD, 55, .thickness = 20};
    assert_int_equal(warp_run(&picture, &turned, &out, &e), 0);
    for (int y = 0; y < 20; y++)
        for (int x = 0; x < 55; x++)
            assert_shows(&out, x, y, (struct corner){29.5 - y, MAX(x - 5, 0) + 0.5}, 0);
    image_free(&out);
    image_free(&picture);
}

static void a_window_shows_its_part_at_any_scale(void **state)
{
    (void)state;
    struct image picture = ramps(), out;
    for (int side = 40; side <= 400; side += 40) {
        const struct box window = {side / 4, side / 8, side - 2, side / 2};
        assert_int_equal(dbnet_scale(&picture, side, side, window, &out, &e), 0);
        const double step = (double)SIDE / side;
        for (int y = 0; y < out.height; y++)
            for (int x = 0; x < out.width; x++)
                assert_shows(
                    &out, x, y,
                    (struct corner){(window.x1 + x + 0.5) * step, (window.y1 + y + 0.5) * step},
                    0.7);
        image_free(&out);
    }
    image_free(&picture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_level_core_grows_by_its_area_over_its_outline),
        cmocka_unit_test(a_bar_is_found_at_its_slant_and_an_upright_one_reads_downward),
        cmocka_unit_test(faint_thin_and_hollow_shapes_are_no_text),
        cmocka_unit_test(too_many_runs_are_refused),
        cmocka_unit_test(a_warp_lays_a_run_level),
        cmocka_unit_test(a_window_shows_its_part_at_any_scale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
