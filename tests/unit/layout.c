/* Layout and its views, from lines that are typed on a grid. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "layout/cells.h"
#include "layout/page.h"
#include "layout/page_views.h"
#include "layout/wording.h"
#include "render/document.h"
#include "render/spacing.h"

#undef fail /* cmocka has its own */
#include <cmocka.h>

enum { WIDTH = 8, HEIGHT = 16, PITCH = 20, MARGIN = 24, MOST_RUNS = 400 };

static struct scene_of_lines {
    struct ocr_line lines[MOST_RUNS];
    size_t count;
    struct image picture;
    struct pool pool;
    struct buffer out;
} the;

static int start(void **state)
{
    (void)state;
    struct error e;
    const int status = image_new(&the.picture, 900, 400, 1, &e);
    if (status == 0)
        image_fill(&the.picture, 255);
    return status;
}

static int finish(void **state)
{
    (void)state;
    image_free(&the.picture);
    pool_free(&the.pool);
    buffer_free(&the.out);
    the.count = 0;
    return 0;
}

/* It starts at the middle of the run's first side. */
static void add_run(const char *text, size_t size, struct corner from, struct corner along,
                    double thickness)
{
    struct ocr_line *line = &the.lines[the.count++];
    *line = (struct ocr_line){pool_strndup(&the.pool, text, size), 1,
                              .chars = pool_alloc(&the.pool, size, sizeof *line->chars),
                              .vertical = along.y == 1, .slanted = along.y != 0 && along.y != 1};
    const struct run ray = {from, along, .thickness = thickness};
    double on = 0;
    for (size_t at = 0, length; at < size; at += length) {
        uint32_t code;
        length = utf8_decode(text + at, size - at, &code);
        const double width = is_wide_code(code) ? thickness : thickness / 2;
        const struct run part = run_part(ray, on, on + width);
        line->chars[line->char_count++] =
            (struct ocr_char){pool_strndup(&the.pool, text + at, length), 1, run_bounds(&part)};
        on += width;
    }
    line->run = run_part(ray, 0, on);
    line->box = run_bounds(&line->run);
}

static void add_text(const char *text, double x, double y, struct corner along, double thickness)
{
    add_run(text, strlen(text), (struct corner){x, y}, along, thickness);
}

static void paint(struct box box, uint8_t shade)
{
    const struct image part = image_view(&the.picture, box);
    image_fill(&part, shade);
}

/* ASCII, in which two spaces part runs, and a bar is a rule. */
static void type_turned(const char *page, struct corner along)
{
    const struct run frame = {{MARGIN, MARGIN}, along, .length = 0};
    for (int row = 0, column = 0; *page;) {
        size_t size = 0;
        while (page[size] && !strchr("\n|", page[size]) &&
               !(page[size] == ' ' && (size == 0 || strchr(" |\n", page[size + 1]))))
            size++;
        if (size > 0)
            add_run(page, size, run_point(&frame, column * WIDTH, row * PITCH), along, HEIGHT);
        const int x = MARGIN + column * WIDTH + WIDTH / 2, y = MARGIN + row * PITCH - PITCH / 2;
        if (*page == '|')
            paint((struct box){x, y, x + 1, y + PITCH}, 128);
        row += *page == '\n';
        column = *page == '\n' ? 0 : column + (int)MAX(size, 1);
        page += MAX(size, 1);
    }
}

static void type(const char *page)
{
    type_turned(page, RIGHTWARD);
}

static struct backdrop backdrop(void)
{
    return (struct backdrop){&the.picture, image_box(&the.picture)};
}

static struct page lay_out(void)
{
    struct page page;
    struct error e;
    assert_int_equal(page_make(the.lines, the.count, backdrop(), &the.pool, &page, &e), 0);
    return page;
}

/* Blocks are parted by a blank line. */
static void expect_text(const char *wanted)
{
    const struct page page = lay_out();
    for (const struct ocr_line *run = page.runs; run < page.runs + page.count; run++) {
        if (run > page.runs)
            buffer_puts(&the.out, run->block != run[-1].block ? "\n\n"
                                  : run->row != run[-1].row   ? "\n"
                                                              : " ");
        buffer_puts(&the.out, run->text);
    }
    assert_string_equal(the.out.data, wanted);
}

static void expect_cells(const char *wanted)
{
    const struct page page = lay_out();
    struct ocr_cells cells;
    struct error e;
    assert_int_equal(cells_find(page.runs, page.count, backdrop(), &the.pool, &cells, &e), 0);
    for (size_t i = 0; i < cells.rows * cells.columns; i++)
        buffer_printf(&the.out, "%s%c", cells.items[i].text ? cells.items[i].text : "",
                      (i + 1) % cells.columns ? ',' : ';');
    assert_string_equal(the.out.data, wanted);
}

static void boxes_are_sorted_into_rows(void **state)
{
    /* In reading order; the tall one stands beside two rows. */
    static const struct box boxes[] = {{10, 12, 60, 28},   {100, 10, 150, 30}, {200, 14, 220, 28},
                                       {300, 10, 400, 70}, {10, 45, 60, 61},   {80, 44, 90, 60}};
    static const size_t rows[] = {0, 0, 0, 1, 2, 2};
    struct row_member members[COUNT_OF(boxes)];
    (void)state;
    for (size_t i = 0; i < COUNT_OF(boxes); i++)
        members[i * 5 % COUNT_OF(boxes)] = (struct row_member){boxes[i], .index = i};
    assert_int_equal(rows_sort(members, COUNT_OF(boxes)), 3);
    for (size_t i = 0; i < COUNT_OF(boxes); i++) {
        assert_int_equal(members[i].index, i);
        assert_int_equal(members[i].row, rows[i]);
    }
}

static const char columns[] = "A Heading That Reaches Across The Columns\n\n"
                              "The baker carries the    Every guest borrows a\n"
                              "pans to the harbour      map and walks along\n"
                              "before dawn.             the river until the\n"
                              "                         rain has ended.\n"
                              "Our driver counts the\n"
                              "baskets twice a week.\n\n\n"
                              "Page 7";
static const char columns_in_order[] =
    "A Heading That Reaches Across The Columns\n\n"
    "The baker carries the\npans to the harbour\nbefore dawn.\n\n"
    "Our driver counts the\nbaskets twice a week.\n\n"
    "Every guest borrows a\nmap and walks along\nthe river until the\nrain has ended.\n\nPage 7";

static void columns_follow_each_other(void **state)
{
    (void)state;
    type(columns);
    expect_text(columns_in_order);
    assert_int_equal(lay_out().rows_across, 8);
}

static void a_tilted_page_is_read_along_its_slope(void **state)
{
    (void)state;
    type_turned(columns, (struct corner){cos(0.4), sin(0.4)});
    expect_text(columns_in_order);
}

static void long_labels_stay_with_their_values(void **state)
{
    (void)state;
    type("12:01  started the nightly copy of    done\n"
         "12:02  removed the oldest of the logs   failed\n"
         "12:03  waited for the other machines    done\n");
    expect_text(
        "12:01 started the nightly copy of done\n12:02 removed the oldest of the logs failed\n"
        "12:03 waited for the other machines done");
}

static void windows_stay_apart(void **state)
{
    (void)state;
    paint(image_box(&the.picture), 60);
    for (int x = 10; x < 400; x += 240) {
        paint((struct box){x, 10, x + 220, 130}, 255);
        paint((struct box){x, 10, x + 220, 34}, 200);
    }
    type("Files                         Mail\nOpen                          Reply\n"
         "Save                          Send\nQuit                          Sort\n");
    expect_text("Files\nOpen\nSave\nQuit\n\nMail\nReply\nSend\nSort");
}

static void vertical_columns_go_from_the_right_without_their_furigana(void **state)
{
    (void)state;
    add_text("た。", 200, 20, DOWNWARD, 20);
    add_text("机の上に地図を広げ", 236, 20, DOWNWARD, 20);
    add_text("つくえ", 252, 16, DOWNWARD, 10);
    add_text("朝になると私は古い", 272, 20, DOWNWARD, 20);
    add_text("第一章", 400, 20, DOWNWARD, 28);
    add_text("41%", 300, 300, RIGHTWARD, 16);
    expect_text("第一章\n\n朝になると私は古い\n机の上に地図を広げ\nた。\n\n41%");
    const struct ocr_line *base = &lay_out().runs[2];
    assert_int_equal(base->ruby_count, 1);
    assert_string_equal(base->ruby->text, "つくえ");
}

static void a_small_caption_is_no_furigana(void **state)
{
    (void)state;
    add_text("カテゴリ", 20, 20, RIGHTWARD, 12);
    add_text("設定画面", 20, 48, RIGHTWARD, 24);
    assert_int_equal(lay_out().count, 2);
}

static void numbers_stand_under_a_heading_that_is_aligned_otherwise(void **state)
{
    (void)state;
    type("Stock at the end of the year\n"
         "Item    Qty        Price        Note\n"
         "Rope           7         12.50\n"
         "A lamp                    8.00  late\n"
         "Sail         120        100.00\n");
    expect_cells("Stock at the end of the year,,,;Item,Qty,Price,Note;Rope,7,12.50,;"
                 "A lamp,,8.00,late;Sail,120,100.00,;");
}

static void columns_that_never_share_a_row_stay_two(void **state)
{
    (void)state;
    type("Day   Debit   Credit\nMon   12.00\nTue            30.00\n");
    expect_cells("Day,Debit,Credit;Mon,12.00,;Tue,,30.00;");
}

static void rules_part_cells_and_keep_an_empty_column(void **state)
{
    (void)state;
    type("A    |B   |   |D\n  744|4806|   |x\n    1|2   |   |\n");
    expect_cells("A,B,,D;744,4806,,x;1,2,,;");
    const struct page page = lay_out();
    assert_string_equal(view_text(page.runs + 3, 2, false, &the.pool), "744 4806");
}

static void spaced_text_is_as_it_was_typed(void **state)
{
    static const char code[] = "def parse(items):\n    total = 0   # so far\n\n\n"
                               "    for item in items:\n        total += item\n\n   return total";
    (void)state;
    type(code);
    const struct page page = lay_out();
    spacing_put(&the.out, page.runs, page.count);
    assert_string_equal(the.out.data, code);
}

static void text_stays_text_in_tesseracts_formats(void **state)
{
    struct ocr_word word = {"a\tb\n<&'", 0.5F, {1, 2, 4, 8}};
    struct ocr_line line = {.box = word.box, .words = &word, .word_count = 1};
    const struct ocr_result result = {.lines = &line, .line_count = 1};
    (void)state;
    render_document(&the.out, OCR_FORMAT_TSV, &result);
    assert_non_null(
        strstr(the.out.data, "\n5\t1\t1\t1\t1\t1\t1\t2\t3\t6\t50.000000\ta\uFFFDb\uFFFD<&'\n"));
    render_document(&the.out, OCR_FORMAT_HOCR, &result);
    assert_non_null(strstr(the.out.data, "x_wconf 50'>a\uFFFDb\uFFFD&lt;&amp;&#39;</span>"));
}

static unsigned draw(unsigned below)
{
    static uint64_t seed = 1;
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(seed >> 33) % below;
}

static void scatter(size_t count)
{
    static const char *const texts[] = {
        "and so the story goes on", "The end of it.", "7", "|", "地図", "ちず", "Price  12",
        "私は古い地図を広げた。"};
    for (the.count = 0; the.count < count;) {
        const unsigned way = draw(12);
        const struct corner along = way == 0   ? DOWNWARD
                                    : way == 1 ? (struct corner){0.8, 0.6}
                                               : RIGHTWARD;
        add_text(texts[draw(COUNT_OF(texts))], 20 + 110 * draw(7) + draw(3), 20 + 9 * draw(40),
                 along, draw(5) ? HEIGHT : 1 + draw(40));
        the.lines[the.count - 1].run.is_tight = draw(2);
    }
    const int x = (int)draw(800), y = (int)draw(200);
    paint((struct box){x / 2, y / 2, x + 90, y + 190}, (uint8_t)draw(256));
}

static void no_run_is_lost_wherever_they_lie(void **state)
{
    (void)state;
    for (int round = 0; round < 300; round++, pool_free(&the.pool)) {
        scatter(draw(round % 10 ? 30 : MOST_RUNS));
        const struct page page = lay_out();
        bool is_seen[MOST_RUNS] = {0};
        size_t count = page.count;
        for (const struct ocr_line *run = page.runs; run < page.runs + page.count; run++) {
            const struct ocr_line *before = run > page.runs ? run - 1 : &(struct ocr_line){0};
            assert_false(is_seen[run->source]);
            is_seen[run->source] = true;
            count += run->ruby_count;
            assert_in_range(run->row - before->row, run->block - before->block, 1);
        }
        assert_int_equal(count, the.count);
        struct ocr_cells cells;
        struct error e;
        assert_int_equal(cells_find(page.runs, page.count, backdrop(), &the.pool, &cells, &e), 0);
        spacing_put(&the.out, page.runs, page.count);
        assert_false(the.out.failed);
    }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, start, finish)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(boxes_are_sorted_into_rows),
        TEST(columns_follow_each_other),
        TEST(a_tilted_page_is_read_along_its_slope),
        TEST(long_labels_stay_with_their_values),
        TEST(windows_stay_apart),
        TEST(vertical_columns_go_from_the_right_without_their_furigana),
        TEST(a_small_caption_is_no_furigana),
        TEST(numbers_stand_under_a_heading_that_is_aligned_otherwise),
        TEST(columns_that_never_share_a_row_stay_two),
        TEST(rules_part_cells_and_keep_an_empty_column),
        TEST(spaced_text_is_as_it_was_typed),
        TEST(text_stays_text_in_tesseracts_formats),
        TEST(no_run_is_lost_wherever_they_lie),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
