#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* base/error.h has one too */

#include <stdio.h>

#include "text/find.h"
#include "text/words.h"
#include "unit/scripted.h"

#define CHARACTERS "0123456789ACDEILOSVacefhilnorstvÉé'.,:…- 設定を保存Всен파일"

enum { MAX_RUNS = 8, MAX_FRAMES = 256, PIXELS = 10, HEIGHT = 20 };

/* Runs as a pipeline would leave them. A frame is PIXELS wide. */
struct screen {
    struct scripted *scripted;
    struct ocr_result result;
    struct ocr_line lines[MAX_RUNS];
    struct lettered runs[MAX_RUNS];
    struct lattice *lattices[MAX_RUNS];
    struct ctc_char read[MAX_RUNS][MAX_FRAMES];
    struct ocr_char chars[MAX_RUNS][MAX_FRAMES];
};

static void add_run(struct screen *screen, const char *script, int x, int row)
{
    struct scripted *s = screen->scripted;
    size_t i = screen->result.line_count++;
    struct guess path[MAX_FRAMES];
    const struct lattice *lattice = screen->lattices[i] = script_lattice(s, script, NULL);
    ctc_path_free(lattice, path);
    int count = ctc_collapse(lattice, path, screen->read[i]);
    for (int k = 0; k < count; k++) {
        struct ctc_char c = screen->read[i][k];
        screen->chars[i][k] = (struct ocr_char){
            s->labels.text[c.label],
            c.score,
            {x + c.first * PIXELS, row * HEIGHT, x + (c.last + 1) * PIXELS, (row + 1) * HEIGHT}};
    }
    screen->runs[i] = (struct lettered){lattice, screen->read[i], count};
    screen->lines[i] = (struct ocr_line){
        .box = {x, row * HEIGHT, x + s->frames.count * PIXELS, (row + 1) * HEIGHT},
        .chars = screen->chars[i],
        .char_count = count,
        .row = row};
}

/* '|' starts a block, '~' a row of the same, '+' a run close by, and '>' one far off. */
static struct screen *screen_new(const char *script)
{
    struct screen *screen = calloc(1, sizeof *screen);
    must(screen);
    screen->scripted = scripted_new(CHARACTERS);
    screen->result.lines = screen->lines;
    for (int x = 0, row = 0, block = 0; *script; script += *script != '\0') {
        char run[MAX_FRAMES];
        int length = (int)strcspn(script, "|~+>");
        snprintf(run, sizeof run, "%.*s", length, script);
        add_run(screen, run, x, row);
        script += length;
        screen->lines[screen->result.line_count - 1].block = block;
        block += *script == '|';
        row += *script == '|' || *script == '~';
        int end = screen->lines[screen->result.line_count - 1].box.x2;
        x = *script == '|' || *script == '~' ? 0 : end + (*script == '+' ? HEIGHT : 10 * HEIGHT);
    }
    return screen;
}

static void screen_free(struct screen *screen)
{
    for (size_t i = 0; i < MAX_RUNS; i++)
        free(screen->lattices[i]);
    scripted_free(screen->scripted);
    ocr_result_free(&screen->result);
    free(screen);
}

static int search(struct screen *screen, struct text_list queries, double min_score)
{
    struct error e;
    return find_texts(&queries, &screen->scripted->labels, screen->runs, min_score, &screen->result,
                      &e);
}

/* "text@row:first-end" for each place, in frames. */
static const char *places(const char *script, const char *query)
{
    static char outcome[256];
    struct screen *screen = screen_new(script);
    assert_int_equal(search(screen, (struct text_list){&query, 1}, 0), 0);
    assert_non_null(screen->result.found);
    size_t used = 0;
    outcome[0] = '\0';
    for (size_t i = 0; i < screen->result.found_count; i++) {
        const struct ocr_found *f = &screen->result.found[i];
        assert_string_equal(f->query, query);
        used += snprintf(outcome + used, sizeof outcome - used, "%s%s@%d:%d-%d", i ? " " : "",
                         f->text, f->y1 / HEIGHT, f->x1 / PIXELS, f->x2 / PIXELS);
    }
    screen_free(screen);
    return outcome;
}

#define assert_places(script, query, expected) assert_string_equal(places(script, query), expected)

static void finds_runs_and_their_words(void **state)
{
    (void)state;
    assert_places("_Cancel_", "Cancel", "Cancel@0:0-8");
    assert_places("_Cancel_", " Cancel\n", "Cancel@0:0-8");
    assert_places("_to_ _Save_ _it", "Save", "Save@0:6-10");
    assert_places("_Cancel______", "Cancel", "Cancel@0:0-7");
    assert_places("Level: 12", "Level", "Level@0:0-5");
    assert_places("設定を保存", "を保", "を保@0:2-4");
    assert_places("Level12を", "Level12", "Level12@0:0-7");
    assert_places("1 1 1", "1", "1@0:0-1 1@0:2-3 1@0:4-5");
    assert_places("Cancel", "Save", "");
    assert_places("Cancel", " ", "");
}

static void whole_runs_come_first(void **state)
{
    (void)state;
    assert_places("Don't Save|Save...|S(a=0.7,o=0.3)ve", "Save",
                  "Save@2:0-4 Save@1:0-4 Save@0:6-10");
    assert_places("SAVE|5ave|Save", "Save", "Save@2:0-4 SAVE@0:0-4 5ave@1:0-4");
}

static void takes_no_part_of_a_word_or_a_number(void **state)
{
    (void)state;
    assert_places("Level 120|Level 12.5|Level 12,000|Level 12-3|Level 12:30", "Level 12", "");
    assert_places("Saves|aSave", "Save", "");
    assert_places("Don't", "Don", "");
    assert_places("Level 1 2|1+2", "12", "");
    assert_places("12|1 2|1+2", "1 2", "1 2@1:0-3 1 2@2:0-4");
    assert_places("Level 12.", "Level 12", "Level 12@0:0-8");
    assert_places("Save(_=0.6, =0.4)it", "Save", "Save@0:0-4");
}

static void forgives_only_what_was_unsure(void **state)
{
    (void)state;
    assert_places("Level 13", "Level 12", "");
    assert_places("Level 1(3=0.95,2=0.05)|Level 12(0=0.95,_=0.05)", "Level 12", "");
    assert_places("Can(o=0.95,c=0.05)el|Can(o=0.985,c=0.015)el", "Cancel", "Canoel@0:0-6");
    assert_places("Save(s=0.85,_=0.15)", "Save", "");
    assert_places("(a=0.95,i=0.05)t", "it", "");
    assert_places("Level 1(3=0.7,2=0.3)", "Level 12", "Level 13@0:0-8");
    assert_places("Level 1(_=0.7,2=0.3)_", "Level 12", "Level 1@0:0-7");
    assert_places("Level 12(0=0.6,_=0.4)", "Level 12", "Level 120@0:0-9");
    assert_places("Level 1", "Level 12", "");
    assert_places("al_l", "al", "");
    assert_places("all", "all", "");
}

static void forgives_case_lookalikes_and_spaces(void **state)
{
    (void)state;
    assert_places("CanceI", "Cancel", "CanceI@0:0-6");
    assert_places("É", "é", "É@0:0-1");
    assert_places("Level1O", "LEVEL １０", "Level1O@0:0-7");
    assert_places("Save…", "Save...", "Save…@0:0-5");
    assert_places("Save._._.", "Save…", "Save...@0:0-9");
    assert_places("IO", "10", "IO@0:0-2");
    assert_places("it is so", "15", "");
}

static void spans_only_runs_that_a_space_could_part(void **state)
{
    (void)state;
    assert_places("Save+as", "Save as", "Save as@0:0-8");
    assert_places("設定+保存", "設定保存", "設定 保存@0:0-6");
    assert_places("Save>as", "Save as", "");
    assert_places("Save|as", "Save as", "");
    assert_places("Can+cel", "Cancel", "");
}

static void spans_the_rows_of_a_block(void **state)
{
    (void)state;
    assert_places("to Save~it as", "Save it", "Save it@0:3-7");
    assert_places("Save~it~as", "Save it as", "Save it as@0:0-4");
    assert_places("to Can-~cel it", "Cancel", "Can-cel@0:3-7");
    assert_places("to Can-~cel it", "Can-cel", "Can-cel@0:3-7");
    assert_places("設定を保~存", "保存", "保存@0:3-4");
    assert_places("파~일", "파일", "파 일@0:0-1");
    assert_places("1~2", "1 2", "1 2@0:0-1");
    assert_places("Can~cel|Can-|cel|Can-+cel|Can-cel", "Cancel", "");
    assert_places("1~2|1-~2", "12", "");
}

static void forgives_twins_either_way(void **state)
{
    (void)state;
    assert_places("Все", "Bce", "Все@0:0-3");
    assert_places("Вce", "Все", "Вce@0:0-3");
    assert_places("ce", "СЕ", "ce@0:0-2");
    assert_places("Cancel", "Сапсе1", "");
}

static void a_part_of_a_column_has_its_own_box(void **state)
{
    (void)state;
    struct screen *screen = screen_new("設定を保存");
    struct ocr_line *line = screen->lines;
    line->vertical = true;
    line->box = (struct box){0, 0, HEIGHT, 5 * PIXELS};
    for (int i = 0; i < 5; i++)
        line->chars[i].box = (struct box){0, i * PIXELS, HEIGHT, (i + 1) * PIXELS};
    const char *query = "を保";
    assert_int_equal(search(screen, (struct text_list){&query, 1}, 0), 0);
    const struct ocr_found *f = screen->result.found;
    assert_true(f->x1 == 0 && f->y1 == 2 * PIXELS && f->x2 == HEIGHT && f->y2 == 4 * PIXELS);
    screen_free(screen);
}

static void a_character_that_the_model_lacks_is_no_wildcard(void **state)
{
    (void)state;
    assert_places("_Level_ _3_|_Level___", "Level Ж", "");
    assert_places("_se?or_", "señor", "seor@0:0-7");
    assert_places("_se?or_", "seor", "");
    assert_places("_caf?_|_?caf", "caf", "");
    assert_places("_? _Save_", "Save", "Save@0:4-9");
    assert_places("_1_2_3_", "1/23", "123@0:0-7");
    assert_places("???", "ЖЖЖ", "");
}

static void lists_by_query_and_leaves_out_low_scores(void **state)
{
    (void)state;
    struct screen *screen = screen_new("Save|Cancel|S(o=0.7,a=0.3)ve");
    const char *queries[] = {"Cancel", "Level", "Save", "Cancel"};
    assert_int_equal(search(screen, (struct text_list){queries, 4}, 0), 0);
    assert_int_equal(screen->result.found_count, 3);
    assert_string_equal(screen->result.found[0].query, "Cancel");
    assert_true(screen->result.found[1].score > 0.99 && screen->result.found[2].score < 0.31);
    assert_int_equal(search(screen, (struct text_list){queries, 4}, 0.5), 0);
    assert_int_equal(screen->result.found_count, 2);
    screen_free(screen);
}

static void a_part_of_a_slanted_line_has_its_own_box(void **state)
{
    (void)state;
    struct screen *screen = screen_new("Save it to");
    screen->lines[0].slanted = true;
    for (int i = 0; i < 10; i++)
        screen->lines[0].chars[i].box = (struct box){10 * i, 5 * i, 10 * i + 10, 5 * i + 25};
    const char *query = "to";
    assert_int_equal(search(screen, (struct text_list){&query, 1}, 0), 0);
    const struct ocr_found *f = screen->result.found;
    assert_true(f->x1 == 80 && f->y1 == 40 && f->x2 == 100 && f->y2 == 70);
    screen_free(screen);
}

/* With frames that are sure, and no look-alikes, it is a plain search for words. */
static void agrees_with_a_plain_search(void **state)
{
    (void)state;
    uint32_t seed = 1;
    for (int round = 0; round < 300; round++) {
        char text[32] = " ", script[64] = "", query[8] = " ";
        for (size_t i = 0, at = 1; i < 23; i++) {
            seed = seed * 1664525 + 1013904223;
            char *to = i < 20 ? text + at++ : query + i - 19;
            *to = "ht"[seed >> 31];
            if (i < 20 && i % 19 && to[-1] != ' ' && (seed >> 20) % 3 == 0)
                *to = ' ';
            if (i < 20)
                snprintf(script + 2 * i, 3, "%c_", *to);
        }
        text[21] = query[4] = ' ';
        char found[256];
        snprintf(found, sizeof found, "%s", places(script, query));
        for (const char *at = text; (at = strstr(at, query)); at++) {
            char place[32];
            snprintf(place, sizeof place, "@0:%d-", 2 * (int)(at - text));
            assert_non_null(strstr(found, place));
        }
        for (const char *at = found; (at = strstr(at, "@0:")); at++) {
            char *end;
            long first = strtol(at + 3, &end, 10) / 2, last = (strtol(end + 1, NULL, 10) - 1) / 2;
            assert_true(text[first] == ' ' && text[last + 2] == ' ');
            const char *wanted = query + 1;
            for (long i = first; i <= last; i++)
                assert_true(text[i + 1] == ' ' || text[i + 1] == *wanted++);
            assert_int_equal(*wanted, ' ');
        }
    }
}

static void letter_cases_come_in_pairs(void **state)
{
    (void)state;
    for (uint32_t code = 1; code < 0x2000; code++)
        assert_int_equal(other_case(other_case(code)), code);
    assert_int_equal(other_case(U'Ł'), U'ł');
    assert_int_equal(other_case(U'ž'), U'Ž');
    assert_int_equal(other_case(U'я'), U'Я');
    assert_int_equal(other_case(U'Ё'), U'ё');
    assert_int_equal(other_case(U'×'), U'×');
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_runs_and_their_words),
        cmocka_unit_test(whole_runs_come_first),
        cmocka_unit_test(takes_no_part_of_a_word_or_a_number),
        cmocka_unit_test(forgives_only_what_was_unsure),
        cmocka_unit_test(forgives_case_lookalikes_and_spaces),
        cmocka_unit_test(spans_only_runs_that_a_space_could_part),
        cmocka_unit_test(spans_the_rows_of_a_block),
        cmocka_unit_test(forgives_twins_either_way),
        cmocka_unit_test(a_part_of_a_column_has_its_own_box),
        cmocka_unit_test(a_character_that_the_model_lacks_is_no_wildcard),
        cmocka_unit_test(lists_by_query_and_leaves_out_low_scores),
        cmocka_unit_test(a_part_of_a_slanted_line_has_its_own_box),
        cmocka_unit_test(agrees_with_a_plain_search),
        cmocka_unit_test(letter_cases_come_in_pairs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
