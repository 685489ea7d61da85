/* Letters, layout and resize, on pictures drawn from character art. */
#include <libdeflate.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "image/resize.h"
#include "locate/upstream.h"
#include "unit/cutting.h"

#undef fail /* cmocka has its own */
#include <cmocka.h>

enum { WHITE = 0xffffff, BLACK = 0 };

/* Rows are separated by '|'. */
static const char word[] = "#...#.#####.#......###.|"
                           "#...#.#.....#.....#...#|"
                           "#...#.#.....#.....#...#|"
                           "#####.####..#.....#...#|"
                           "#...#.#.....#.....#...#|"
                           "#...#.#.....#.....#...#|"
                           "#...#.#####.#####..###.";

static const struct line_options automatic = {.max_pixels = 1 << 20, .max_lines = 8};

static uint32_t next_random(uint32_t *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return *seed >> 8;
}

static void paint(const struct image *picture, struct box box, uint32_t rgb)
{
    for (int y = box.y1; y < box.y2; y++)
        for (int i = 3 * box.x1; i < 3 * box.x2; i++)
            image_row(picture, y)[i] = rgb >> (16 - 8 * (i % 3));
}

static struct image canvas(int width, int height, uint32_t rgb)
{
    struct image picture;
    struct error e;
    assert_int_equal(image_new(&picture, width, height, 3, &e), 0);
    paint(&picture, image_box(&picture), rgb);
    return picture;
}

/* Returns the box of the ink. */
static struct box draw(const struct image *picture, const char *art, int left, int top, int scale,
                       uint32_t rgb)
{
    struct box ink = {0};
    for (int x = left, y = top; *art; art++) {
        struct box cell = {x, y, x + scale, y + scale};
        if (*art == '#') {
            paint(picture, cell, rgb);
            ink = box_union(ink, cell);
        }
        x = *art == '|' ? left : x + scale;
        y += *art == '|' ? scale : 0;
    }
    return ink;
}

static struct lines cut(const struct image *picture, const struct line_options *options)
{
    struct lines lines;
    struct error e = {0};
    lines_cut(picture, options, &lines, &e);
    assert_string_equal(e.text, "");
    return lines;
}

/* Finds the ink from the pixels that the network would get. Frees the picture. */
static void assert_lines(struct image *picture, const struct box *inks, size_t count)
{
    struct lines lines = cut(picture, &automatic);
    assert_int_equal(lines.count, count);
    for (size_t i = 0; i < count; i++) {
        const struct line *line = &lines.items[i];
        struct box dark = {0};
        for (int y = 0; y < line->grey.height; y++)
            for (int x = 0; x < line->grey.width; x++)
                if (image_row(&line->grey, y)[x] < 128)
                    dark = box_union(dark, (struct box){x, y, x + 1, y + 1});
        assert_true(dark.x1 > 0 && dark.y1 > 0 && dark.y2 < line->grey.height);
        assert_true(line->grey.height <= 2 * MAX(box_width(dark), box_height(dark)));
        dark = box_moved(dark, line->frame.x1, line->frame.y1);
        assert_memory_equal(&dark, &inks[i], sizeof dark);
    }
    lines_free(&lines);
    image_free(picture);
}

static void text_of_any_colour_and_margin_comes_out_dark(void **state)
{
    (void)state;
    for (uint32_t seed = 1, round = 0; round < 200; round++) {
        uint32_t paper = next_random(&seed), ink = next_random(&seed);
        ink = (ink & ~0xffU) | ((paper ^ 0x80) & 0xff); /* so that they differ */
        int scale = 1 + (int)round % 5, margin = 1 + (int)next_random(&seed) % 40;
        struct image picture = canvas(23 * scale + 2 * margin, 7 * scale + 2 * margin, paper);
        struct box box = draw(&picture, word, margin, margin, scale, ink);
        assert_lines(&picture, &box, 1);
    }
}

static void gradients_are_background(void **state)
{
    (void)state;
    for (int way = 0; way < 4; way++) {
        struct image picture = canvas(100, 36, BLACK);
        for (int y = 0; y < 36; y++)
            for (int x = 0; x < 100; x++)
                paint(&picture, (struct box){x, y, x + 1, y + 1},
                      0x010101 * (70 + (way & 1 ? x : 3 * y)));
        struct box box = draw(&picture, word, 15, 8, 3, way & 2 ? WHITE : BLACK);
        assert_lines(&picture, &box, 1);
    }
}

static void glyphs_in_pieces_are_one_line(void **state)
{
    static const char *const glyphs[] = {
        ".#########||||..#######||||###########",                  /* 三 */
        ".######|......#||||#|#|.#######",                         /* こ */
        "#||#|#|#|#|#",                                            /* i */
        "#.#.#||#.#.#|#.#.#|#.#.#|#.#.#|#.#.#",                    /* iii */
        "#||||#",                                                  /* : */
        "######|||######",                                         /* = */
        "###########",                                             /* 一 */
        "#######|#.....#|#.###.#|#.#.#.#|#.###.#|#.....#|#######", /* 回, which is no frame */
    };
    (void)state;
    for (size_t i = 0; i < COUNT_OF(glyphs); i++) {
        struct image picture = canvas(60, 50, WHITE);
        struct box box = draw(&picture, glyphs[i], 10, 10, 2, BLACK);
        assert_lines(&picture, &box, 1);
    }
}

static void two_lines_are_left_to_the_detector(void **state)
{
    (void)state;
    struct image picture = canvas(200, 70, WHITE);
    draw(&picture, word, 10, 5, 5, BLACK);
    draw(&picture, word, 10, 46, 2, 0xb0b0b0);
    struct lines lines = cut(&picture, &automatic);
    assert_true(lines.maybe_several);
    assert_int_equal(lines.count, 0);
    lines_free(&lines);
    image_free(&picture);
}

static void rules_are_margin_with_or_without_text(void **state)
{
    (void)state;
    for (int words = 0; words < 2; words++) {
        struct image picture = canvas(160, 60, WHITE);
        paint(&picture, (struct box){0, 9, 160, 10}, BLACK);
        paint(&picture, (struct box){0, 49, 160, 51}, BLACK);
        struct box box = draw(&picture, words ? word : "", 40, 20, 3, BLACK);
        assert_lines(&picture, &box, words);
    }
}

static void a_stroke_that_runs_off_the_side_is_kept(void **state)
{
    (void)state;
    struct image picture = canvas(100, 30, WHITE);
    struct box box = draw(&picture, word, 10, 4, 3, BLACK);
    const struct box stroke = {82, 13, 100, 16};
    paint(&picture, stroke, BLACK);
    box = box_union(box, stroke);
    assert_lines(&picture, &box, 1);
}

static void red_on_green_of_one_brightness_shows(void **state)
{
    (void)state;
    struct image picture = canvas(100, 36, 0x00c000);
    const struct box box = draw(&picture, word, 15, 8, 3, 0xc00000);
    assert_lines(&picture, &box, 1);
}

/* The expected values are OpenCV's and Pillow's. */
static void fixed_rules_match_upstream(void **state)
{
    static const struct {
        enum letter_mode mode;
        bool luma;
        uint8_t greys[5]; /* the last lies outside the picture */
    } rules[] = {
        {LETTER_NONE, false, {238, 255, 137, 229, 0}},
        {LETTER_COLOUR, false, {76, 89, 255, 135, 255}},
        {LETTER_COLOUR, true, {15, 59, 242, 8, 255}},
        {LETTER_WHITISH, false, {138, 0, 255, 87, 255}},
    };
    (void)state;
    uint8_t pixels[] = {250, 240, 200, 0, 255, 255, 255, 9, 30, 200, 90, 255, 221, 229, 254, 99};
    const struct image picture = {
        .pixels = pixels, .width = 4, .height = 1, .channels = 4, .stride = 16};
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        struct line_options options = automatic;
        options.letter =
            (struct letter_options){rules[i].mode, {240, 230, 220}, 100, rules[i].luma, true};
        options.layout = LAYOUT_LINE;
        options.area = &(struct box){0, 0, 5, 1};
        struct lines lines = cut(&picture, &options);
        assert_memory_equal(lines.items[0].grey.pixels, rules[i].greys, 5);
        lines_free(&lines);
    }
}

static void areas_are_checked(void **state)
{
    (void)state;
    struct image picture = canvas(50, 20, WHITE);
    struct line_options options = automatic;
    struct lines lines;
    struct error e;
    options.area = &(struct box){50, 0, 5000, 5000};
    assert_int_equal(lines_cut(&picture, &options, &lines, &e), -1);
    assert_int_equal(e.cause, ERR_BAD_AREA);
    options.letter.compat = true;
    assert_int_equal(lines_cut(&picture, &options, &lines, &e), -1);
    assert_int_equal(e.cause, ERR_TOO_LARGE);
    image_free(&picture);
}

static void upstream_splits_at_blank_rows(void **state)
{
    (void)state;
    struct image picture = canvas(60, 60, BLACK);
    draw(&picture, word, 2, 1, 2, WHITE);
    draw(&picture, word, 2, 22, 1, WHITE); /* under ten rows */
    draw(&picture, word, 2, 40, 2, WHITE);
    struct image grey;
    struct error e;
    struct box line = {0};
    assert_int_equal(upstream_page_grey(&picture, &grey, &e), 0);
    assert_int_equal(grey.pixels[0], 255);
    const struct box expected[] = {{0, 0, 60, 17}, {0, 38, 60, 56}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        assert_true(upstream_next_line(&grey, &line));
        assert_memory_equal(&line, &expected[i], sizeof line);
    }
    assert_false(upstream_next_line(&grey, &line));
    image_free(&grey);
    image_free(&picture);
}

/* The checksums are of what cv2.resize gives. */
static void resize_matches_opencv(void **state)
{
    static const struct {
        int width, height, columns;
        uint32_t crc;
    } cases[] = {{37, 13, 91, 0xfa83b204},
                 {90, 64, 45, 0xf9acc874},
                 {200, 47, 136, 0xe5dbf1b3},
                 {70, 32, 70, 0x46ff43e9}};
    static float values[LINE_HEIGHT * 136];
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct image grey, scaled;
        struct error e;
        assert_int_equal(image_new(&grey, cases[i].width, cases[i].height, 1, &e), 0);
        for (int y = 0; y < grey.height; y++)
            for (int x = 0; x < grey.width; x++)
                image_row(&grey, y)[x] = x * x * 7 + y * 31 + x * y * 3;
        const int columns = cases[i].columns, size = LINE_HEIGHT * columns;
        assert_int_equal(resize_width(&grey, LINE_HEIGHT), columns);
        assert_int_equal(resize_to_image(&grey, 0, columns, LINE_HEIGHT, &scaled, &e), 0);
        assert_int_equal(libdeflate_crc32(0, scaled.pixels, size), cases[i].crc);
        resize_to_floats(&grey, 0, columns, LINE_HEIGHT, values);
        for (int p = 0; p < size; p++)
            assert_true(values[p] == (float)scaled.pixels[p] / 255);
        image_free(&grey);
        image_free(&scaled);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_of_any_colour_and_margin_comes_out_dark),
        cmocka_unit_test(gradients_are_background),
        cmocka_unit_test(glyphs_in_pieces_are_one_line),
        cmocka_unit_test(two_lines_are_left_to_the_detector),
        cmocka_unit_test(rules_are_margin_with_or_without_text),
        cmocka_unit_test(a_stroke_that_runs_off_the_side_is_kept),
        cmocka_unit_test(red_on_green_of_one_brightness_shows),
        cmocka_unit_test(fixed_rules_match_upstream),
        cmocka_unit_test(areas_are_checked),
        cmocka_unit_test(upstream_splits_at_blank_rows),
        cmocka_unit_test(resize_matches_opencv),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
