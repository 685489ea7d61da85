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

static size_t find(const struct image *map, int side, struct region *first)
{
    struct regions regions = {.limit = 100};
    assert_int_equal(dbnet_boxes(map, side, side, &regions, &e), 0);
    *first = regions.items[0];
    size_t count = regions.count;
    regions_free(&regions);
    return count;
}

static void a_level_core_grows_by_its_area_over_its_outline(void **state)
{
    (void)state;
    struct image map = blank(SIDE, SIDE, 1);
    struct region found;
    draw_bar(&map, 70, 10, 0, 0.9F); /* grows by 1.6 * 700 / 160 = 7 */
    assert_int_equal(find(&map, 2 * SIDE, &found), 1);
    const struct box box = region_bounds(&found), wanted = {116, 176, 284, 224};
    assert_memory_equal(&box, &wanted, sizeof box);
    assert_true(found.corners[0].x == box.x1 && found.corners[0].y == box.y1);
    image_free(&map);
}

static void a_bar_is_found_at_its_slant_and_an_upright_one_reads_downward(void **state)
{
    (void)state;
    for (int degrees = -40; degrees <= 130; degrees += 10) {
        struct image map = blank(SIDE, SIDE, 1);
        struct region found;
        draw_bar(&map, 140, 20, degrees * M_PI / 180, 0.9F);
        assert_int_equal(find(&map, SIDE, &found), 1);
        const struct corner *c = found.corners;
        assert_true(fabs(atan2(c[1].y - c[0].y, c[1].x - c[0].x) * 180 / M_PI - degrees) < 1);
        assert_true(fabs(hypot(c[1].x - c[0].x, c[1].y - c[0].y) - 168) < 4);
        assert_true(fabs(hypot(c[3].x - c[0].x, c[3].y - c[0].y) - 48) < 4);
        image_free(&map);
    }
}

static void faint_thin_and_hollow_shapes_are_no_text(void **state)
{
    (void)state;
    struct image map = blank(SIDE, SIDE, 1);
    struct region found;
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
    struct regions regions = {.limit = 1};
    assert_int_equal(dbnet_boxes(&map, SIDE, SIDE, &regions, &e), -1);
    assert_int_equal(e.cause, ERR_TOO_LARGE);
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

static void a_warp_keeps_corners_and_the_crossing_of_diagonals(void **state)
{
    (void)state;
    struct image picture = ramps(), out;
    const struct region trapezium = {{{20, 40}, {180, 70}, {180, 130}, {20, 160}}};
    assert_int_equal(warp_region(&picture, &trapezium, &out, &e), 0);
    assert_int_equal(out.width, 163);
    assert_int_equal(out.height, 120);
    for (int i = 0; i < 4; i++)
        assert_shows(&out, i == 1 || i == 2 ? 162 : 0, i < 2 ? 0 : 119, trapezium.corners[i], 1.5);
    assert_shows(&out, 81, 60, (struct corner){20 + 160 * 2.0 / 3, 100}, 1);
    image_free(&out);

    const struct region turned = {{{30, -5}, {30, 50}, {10, 50}, {10, -5}}};
    assert_int_equal(warp_region(&picture, &turned, &out, &e), 0);
    for (int y = 0; y < 20; y++)
        for (int x = 0; x < 55; x++)
            assert_shows(&out, x, y, (struct corner){29.5 - y, MAX(x - 5, 0) + 0.5}, 0);
    image_free(&out);

    const struct region twisted = {{{0, 0}, {50, 20}, {50, 0}, {0, 20}}};
    assert_int_equal(warp_region(&picture, &twisted, &out, &e), -1);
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
        cmocka_unit_test(a_warp_keeps_corners_and_the_crossing_of_diagonals),
        cmocka_unit_test(a_window_shows_its_part_at_any_scale),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
