/* The vote between several looks at one line. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail

#include <stdlib.h>
#include <string.h>

#include "read/ballot.h"

/* Its first character has this score, and so has the rest unless `rest` is given. */
struct scored_look {
    const char *text;
    float score, rest;
};

static struct reading reading_of(struct scored_look look)
{
    const int count = (int)strlen(look.text);
    struct reading reading = {
        .text = {calloc(count + 1, sizeof(struct ctc_char)), count, .score = 1}};
    assert_non_null(reading.text.chars);
    for (int i = 0; i < count; i++)
        reading.text.chars[i] = (struct ctc_char){.label = look.text[i],
                                                  .score = i && look.rest ? look.rest : look.score};
    reading.text.score = count ? look.score : 0;
    return reading;
}

/* The looks end with one that has no text at all. Returns the winner's score. */
static float assert_winner(const char *text, const struct scored_look *looks)
{
    struct ballot ballot;
    struct reading reading = reading_of(*looks);
    ballot_open(&ballot, &reading);
    while ((++looks)->text) {
        reading = reading_of(*looks);
        ballot_cast(&ballot, &reading);
    }
    ballot_close(&ballot, &reading);
    assert_int_equal(reading.text.count, strlen(text));
    for (int i = 0; i < reading.text.count; i++)
        assert_int_equal(reading.text.chars[i].label, text[i]);
    const float score = reading.text.score;
    reading_free(&reading);
    return score;
}

#define LOOKS(...) ((const struct scored_look[]){__VA_ARGS__, {0}})

static void two_looks_outvote_one_that_is_surer(void **state)
{
    (void)state;
    assert_winner("1940", LOOKS({"1940", 0.7F, 1}, {"71940", 0.97F, 1}, {"1940", 0.8F, 1}));
}

static void a_text_that_overrules_the_first_stays_unsure(void **state)
{
    (void)state;
    float score = assert_winner("17", LOOKS({"77", 0.25F, 1}, {"17", 0.9F, 1}, {"17", 1, 1}));
    assert_float_equal(score, 0.5F, 1e-6F);
}

static void its_lowered_score_does_not_cost_it_the_vote(void **state)
{
    (void)state;
    assert_winner("2468", LOOKS({"46", 0.3F, 0.6F}, {"2468", 0.5F, 1}, {"46", 0.3F, 0.6F}));
}

static void a_look_that_agrees_raises_the_score(void **state)
{
    (void)state;
    assert_float_equal(assert_winner("17", LOOKS({"17", 0.6F, 1}, {"17", 0.95F, 1})), 0.95F, 1e-6F);
}

static void sure_characters_are_not_voted_away(void **state)
{
    (void)state;
    assert_winner("1250", LOOKS({"1250", 0.1F, 1}, {"50", 1, 1}, {"50", 1, 1}));
}

static void only_a_sure_look_finds_text_where_the_first_saw_none(void **state)
{
    (void)state;
    assert_winner("", LOOKS({"", 0, 0}, {"1", 0.8F, 0}, {"1", 0.8F, 0}));
    assert_winner("1", LOOKS({"", 0, 0}, {"1", 0.95F, 0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_looks_outvote_one_that_is_surer),
        cmocka_unit_test(a_text_that_overrules_the_first_stays_unsure),
        cmocka_unit_test(its_lowered_score_does_not_cost_it_the_vote),
        cmocka_unit_test(a_look_that_agrees_raises_the_score),
        cmocka_unit_test(sure_characters_are_not_voted_away),
        cmocka_unit_test(only_a_sure_look_finds_text_where_the_first_saw_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
