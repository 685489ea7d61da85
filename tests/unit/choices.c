#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* base/error.h has one too */

#include <stdio.h>

#include "read/review.h"
#include "text/choices.h"
#include "text/ctc.h"
#include "text/sighting.h"
#include "unit/scripted.h"

#define CHARACTERS "0123456789ABCILNSVadefhilortx- 軍船隊カ力"
#define NORTH_SEA "_N_o_r_t_h_ _S_e_a_"

/* "status: text", for the lines of a script, which '|' separates. */
static const char *match_list(const char *script, struct text_list choices)
{
    static const char *const statuses[] = {"", "matched", "ambiguous", "none"};
    static char outcome[256];
    struct scripted *s = scripted_new(CHARACTERS);
    struct lattice *lattice = script_lattice(s, script, NULL);
    struct buffer read = {0};
    struct error e;
    struct guess path[256];
    struct ctc_char chars[COUNT_OF(path)];
    ctc_path_free(lattice, path);
    buffer_puts(&read, "");
    for (int i = 0, n = ctc_collapse(lattice, path, chars); i < n; i++)
        buffer_puts(&read, s->labels.text[chars[i].label]);
    struct ocr_result result = {.text = read.data, .score = 1};
    assert_int_equal(choices_match(&choices, &s->labels, lattice, &result, &e), 0);
    for (size_t i = 1; i < result.candidate_count; i++)
        assert_true(result.candidates[i].score <= result.candidates[i - 1].score);
    snprintf(outcome, sizeof outcome, "%s: %s", statuses[result.match], result.text);
    ocr_result_free(&result);
    buffer_free(&read);
    free(lattice);
    scripted_free(s);
    return outcome;
}

#define assert_match(expected, script, ...)                                                 \
    do {                                                                                    \
        const char *items[] = {__VA_ARGS__};                                                \
        assert_string_equal(match_list(script, (struct text_list){items, COUNT_OF(items)}), \
                            expected);                                                      \
    } while (0)

static void matches_what_the_frames_support(void **state)
{
    (void)state;
    assert_match("matched: North Sea A", NORTH_SEA "_ _A_", "North Sea B", "North Sea A");
    assert_match("matched: North Sea", NORTH_SEA, "North Sea A", "North Sea");
    assert_match("matched: North Sea", "N_(a=0.9,o=0.1)rth Sea", "Airfield", "North Sea");
    assert_match("matched: 11", "1(1=0.7,_=0.3)1", "11", "7");
    assert_match("matched: 12", "12", "12", "12");
}

static void never_guesses(void **state)
{
    (void)state;
    assert_match("ambiguous: North Sea", NORTH_SEA, "North Sea A", "North Sea B");
    assert_match("ambiguous: North Sea C", NORTH_SEA "_ _C", "North Sea A", "North Sea B");
    assert_match("none: Airfield", "_Airfield_", "North Sea A", "North Sea B");
    assert_match("none: North Sea B", NORTH_SEA "_ _B", "North Sea A", "Airfield");
    assert_match("none: North Sea", NORTH_SEA, "North Sea A");
    assert_match("none: North Sea A", NORTH_SEA "_ _A", "North Sea");
    assert_match("none: North Sea B", NORTH_SEA " (B=0.995,A=0.005)", "North Sea A");
    assert_match("ambiguous: 13", "1(3=0.8,2=0.2)", "12", "13");
    assert_match("none: ", "____", "1");
}

static void one_character_does_not_pass_for_two_lookalikes(void **state)
{
    (void)state;
    assert_match("ambiguous: North Sea", "North Seaa_", "North Sea A", "North Sea B");
    assert_match("ambiguous: North Sea", "North Se(_=0.6,a=0.4)a(_=0.6,a=0.4)", "North Sea A",
                 "North Sea B");
    assert_match("none: 18", "11_888", "18B");
    assert_match("matched: 18B", "11_8B", "18B", "18");
}

static void faint_traces_do_not_decide(void **state)
{
    (void)state;
    assert_match("ambiguous: North Sea", NORTH_SEA "(_=0.99,A=0.01)_", "North Sea A",
                 "North Sea B");
}

static void spaces_case_and_lookalikes_matter_only_in_a_tie(void **state)
{
    (void)state;
    assert_match("matched: NORTH SEA", "NorthSea", "NORTH SEA", "Airfield");
    assert_match("matched: 180", "I80", "180", "80");
    assert_match("matched: カ１", "力1", "カ１", "軍1");
    assert_match("matched: B1", "B1", "81", "B1");
    assert_match("matched: 1 2", "1 2", "12", "1 2");
    assert_match("ambiguous: B1", "(B=0.6,8=0.4)1", "81", "B1");
}

static void a_character_that_the_model_lacks_rules_nothing_out(void **state)
{
    (void)state;
    assert_match("matched: 軍艦隊", "軍_(船=0.6,力=0.4)_隊", "軍艦隊", "12");
    assert_match("matched: 軍艦隊", "軍___隊", "軍艦隊", "12");
    assert_match("matched: 軍艦隊", "軍_(力=0.6,カ=0.4)_(船=0.6,1=0.4)_隊", "軍艦隊", "12");
    assert_match("matched: 47,113", "_4_7_1_1_3_", "47,113", "47,118");
    assert_match("matched: 軍船隊", "軍_船_隊", "軍艦隊", "軍船隊");
    assert_match("ambiguous: 軍船隊", "軍_(船=0.6,力=0.4)_隊", "軍艦隊", "軍船隊");
    assert_match("ambiguous: 軍船隊", "軍_船_隊", "軍艦隊", "軍部隊");
}

static void unknown_characters_are_no_evidence(void **state)
{
    (void)state;
    assert_match("matched: 軍艦隊", "軍_?_隊", "軍艦隊", "軍隊");
    assert_match("none: 12", "1_?_2", "12");
    assert_match("none: 123", "1_2_3", "あいう");
    assert_match("none: 12345", "1_2_3_4_5", "12あ");
}

static void a_choice_may_span_lines(void **state)
{
    (void)state;
    assert_match("matched: North Sea A", "North|Sea A", "North Sea A", "North Sea B");
    assert_match("matched: 1221", "12|21", "1221", "121");
}

static void finds_one_among_ten_thousand(void **state)
{
    (void)state;
    enum { COUNT = 10000 };
    static char texts[COUNT][16];
    static const char *items[COUNT];
    for (int i = 0; i < COUNT; i++) {
        snprintf(texts[i], sizeof texts[i], "Sea %04d", i);
        items[i] = texts[i];
    }
    assert_string_equal(match_list("_Sea_ _4_7_I_1_", (struct text_list){items, COUNT}),
                        "matched: Sea 4711");
}

static void refuses_an_overlong_choice(void **state)
{
    (void)state;
    char text[SYMBOLS_MAX + 2] = {0};
    const char *list[] = {text};
    struct error e;
    memset(text, 'a', SYMBOLS_MAX);
    assert_int_equal(symbols_check(&(struct text_list){list, 1}, "choices", &e), 0);
    assert_match("none: a", "a", text);
    text[SYMBOLS_MAX] = 'a';
    assert_int_equal(symbols_check(&(struct text_list){list, 1}, "choices", &e), -1);
    assert_int_equal(e.cause, ERR_TOO_LARGE);
}

/* Of a reading of "17" that is unsure of its last digit. */
static bool needs_no_second_look(const char *choice)
{
    struct scripted *s = scripted_new(CHARACTERS);
    const struct scene scene = {0};
    const struct reader reader = {.model = &s->model,
                                  .choices = &(struct text_list){&choice, choice != NULL},
                                  .scene = &scene};
    struct guess path[8];
    struct ctc_char chars[COUNT_OF(path)];
    struct reading reading = {.text = {.chars = chars, .score = 0.6F}};
    reading.lattice = script_lattice(s, "_1_(7=0.6,4=0.4)_", NULL);
    ctc_path_free(reading.lattice, path);
    reading.text.count = ctc_collapse(reading.lattice, path, chars);
    const bool settled = review_is_needless(&reader, &reading);
    free(reading.lattice);
    scripted_free(s);
    return settled;
}

static void a_second_look_cannot_undo_a_match(void **state)
{
    (void)state;
    assert_true(needs_no_second_look("17"));
    assert_false(needs_no_second_look("2305"));
    assert_false(needs_no_second_look(NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_what_the_frames_support),
        cmocka_unit_test(never_guesses),
        cmocka_unit_test(one_character_does_not_pass_for_two_lookalikes),
        cmocka_unit_test(faint_traces_do_not_decide),
        cmocka_unit_test(spaces_case_and_lookalikes_matter_only_in_a_tie),
        cmocka_unit_test(a_character_that_the_model_lacks_rules_nothing_out),
        cmocka_unit_test(unknown_characters_are_no_evidence),
        cmocka_unit_test(a_choice_may_span_lines),
        cmocka_unit_test(finds_one_among_ten_thousand),
        cmocka_unit_test(refuses_an_overlong_choice),
        cmocka_unit_test(a_second_look_cannot_undo_a_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
