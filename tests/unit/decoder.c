#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* base/error.h has one too */

#include <math.h>
#include <regex.h>
#include <stdio.h>

#include "text/decoder.h"
#include "unit/scripted.h"

#define CHARACTERS "0123456789ABDIOS:/-., カ力ー一ド"

struct outcome {
    enum error_cause cause;
    char text[SCRIPT_MAX_FRAMES * UTF8_MAX_BYTES]; /* or the error's */
    float score;
};

/* With no script, of the frames as they stand. */
static struct outcome decode_with(struct scripted *s, const char *script,
                                  struct constraints options)
{
    struct outcome out = {0};
    struct decoder decoder;
    struct pool pool = {0};
    struct error e;
    if (decoder_init(&decoder, &s->model, &options, &pool, &e) < 0) {
        out.cause = e.cause;
        stpcpy(out.text, e.text);
    } else {
        const bool *wanted = decoder.needs.wanted;
        struct lattice *lattice =
            script ? script_lattice(s, script, wanted) : scripted_lattice(s, wanted);
        struct decoded decoded;
        assert_int_equal(decoder_run(&decoder, lattice, &decoded, &e), 0);
        char *end = out.text;
        for (int i = 0; i < decoded.count; i++)
            end = stpcpy(end, decoded_text(&s->labels, &decoded.chars[i]));
        out.score = decoded.score;
        free(decoded.chars);
        free(lattice);
    }
    pool_free(&pool);
    return out;
}

static struct outcome decode(const char *script, struct constraints options)
{
    struct scripted *s = scripted_new(CHARACTERS);
    struct outcome out = decode_with(s, script, options);
    scripted_free(s);
    return out;
}

#define DECODE(script, ...) decode(script, (struct constraints){__VA_ARGS__})
#define assert_reads(expected, ...)                   \
    do {                                              \
        struct outcome actual = DECODE(__VA_ARGS__);  \
        assert_string_equal(actual.text, (expected)); \
    } while (0)

static void merges_repeats_and_drops_blanks(void **state)
{
    (void)state;
    assert_reads("1123", "_11_1223__", 0);
    assert_reads("", "____", 0);
    assert_reads("1 2", " _1 2_ ", 0);
    assert_float_equal(DECODE("1(2=0.7,7=0.3)(2=0.8,7=0.2)3", 0).score, 0.8, 1e-6);
}

static void a_character_that_may_be_missing_lowers_the_score(void **state)
{
    (void)state;
    assert_reads("12", "1_(_=0.6,/=0.4)_2", 0);
    assert_float_equal(DECODE("1_(_=0.6,/=0.4)_2", 0).score, 0.6, 1e-3);
    assert_float_equal(DECODE("1(1=0.6,_=0.4)1", 0).score, 0.6, 1e-3);
    assert_float_equal(DECODE("1_(_=0.92,.=0.08)(_=0.92,.=0.08)_2", 0).score, 0.92 * 0.92, 1e-3);
    assert_float_equal(DECODE("_(_=0.7,-=0.3)__2", 0).score, 0.7, 1e-3);
    assert_float_equal(DECODE("2__(_=0.7,.=0.3)_", 0).score, 0.7, 1e-3);
    assert_float_equal(DECODE("1_(_=0.7,?=0.3)_2", 0).score, 0.7, 1e-3);
    assert_true(DECODE("_?_?_", 0).score < 0.01 && *DECODE("_?_?_", 0).text);
    assert_float_equal(DECODE("(_=0.5, =0.5)_2_( =0.6,_=0.4)", 0).score, 1, 1e-3);
    /* A character's own edge is no such doubt. */
    assert_float_equal(DECODE("1(_=0.6,1=0.4)_2", 0).score, 1, 1e-3);
    assert_float_equal(DECODE("_(1=0.7,_=0.3)(1=0.7,_=0.3)_", 0).score, 0.91, 1e-3);
}

static void the_marks_of_a_number_agree(void **state)
{
    (void)state;
#define POINT "(.=0.7,,=0.3)"
#define COMMA "(,=0.7,.=0.3)"
    assert_reads("4,567,890,123.45", "4,567" POINT "890,123.45", 0);
    assert_reads("A 4.567.890,12 B", "A 4.567" COMMA "890,12 B", 0);
    assert_reads("4,567.89", "4,567" COMMA "89", 0);
    assert_float_equal(DECODE("4,567" POINT "890,123", 0).score, 0.3, 1e-3);
    /* What is plain to see stays; so does what fits already, or has no groups. */
    assert_reads("4,567.890,123", "4,567.890,123", 0);
    assert_reads("4,567.890", "4,567" POINT "890", 0);
    assert_reads("45.678", "45" POINT "678", 0);
    assert_reads("1,2.3,4", "1,2" POINT "3,4", 0);
    assert_reads("1234,567.890,123", "1234,567" POINT "890,123", 0);
    assert_reads("4.567.89", "4.567" POINT "89", .alphabet = "456789.");
}

static void a_wide_gap_is_a_space(void **state)
{
    (void)state;
    const char *row = "1___2______________3______________ 4";
    assert_reads("12 3 4", row, 0);
    assert_reads("12 3 4", row, .alphabet = "1234 ");
    assert_reads("1234", row, .alphabet = "1234");
    assert_reads("123 4", row, .compat = true);
    assert_reads("1 2 3", "1______________2______________3", 0);
    assert_reads("BAD", "B______________A_______________D", 0);
    assert_reads("BA D", "B___A_______________D", 0);

    struct scripted *spaceless = scripted_new("12");
    struct outcome got = decode_with(spaceless, "1______________2|1", (struct constraints){0});
    assert_string_equal(got.text, "1 2 1");
    scripted_free(spaceless);
}

static void the_gap_between_runs_is_a_space_or_nothing(void **state)
{
    (void)state;
    assert_reads("1 1", "1|1", 0);
    assert_reads("1 1", "1|1", .alphabet = "1 ");
    assert_reads("11", "1|1", .alphabet = "1");
    assert_reads("1 1", "1|1", .pattern = ".+");
    assert_reads("11", "1|1", .pattern = "\\d+");
    assert_true(DECODE("1|1", .pattern = "\\d+").score > 0.99);
    assert_true(DECODE("1|1", .pattern = "1 1").score > 0.99);
    assert_true(DECODE("1|1", .pattern = "1:1").score < 0.01);
}

static void compat_wants_more_than_half_and_lends_nothing(void **state)
{
    (void)state;
    assert_reads("173", "1(7=0.5,1=0.3,_=0.2)3", 0);
    assert_reads("13", "1(7=0.5,1=0.3,_=0.2)3", .compat = true);
    assert_reads("80", "I80", .compat = true, .alphabet = "0123456789");
    assert_reads("88", "8I8", .compat = true, .alphabet = "8");
    assert_reads(" 1 ", " 1 ", .compat = true);
    assert_reads("", "12", .compat = true, .alphabet = "");
}

static void an_excluded_lookalike_counts_for_the_allowed_one(void **state)
{
    (void)state;
    assert_reads("100058", "I_D_O_0SB", .alphabet = "0123456789");
    assert_reads("100058", "I_D_O_0SB", .pattern = "\\d+");
    assert_reads("カード", "力一ド", .alphabet = "カード");
    assert_reads("カード", "力一ド", .pattern = "[ァ-ー]+");
    assert_reads("B8", "8_B", .pattern = "[A-Z]\\d");
    assert_reads("1", "(I=0.3,1=0.3,7=0.4)", .alphabet = "17");
    assert_true(DECODE("I80", .alphabet = "0123456789").score > 0.9);
}

static void where_both_are_allowed_the_one_seen_wins(void **state)
{
    (void)state;
    assert_reads("I1", "I1", .alphabet = "1I");
    assert_reads("I1", "I1", .pattern = "(\\d|[A-Z])+");
}

static void one_character_does_not_pass_for_two_lookalikes(void **state)
{
    (void)state;
    assert_true(DECODE("_1_888_", .pattern = "\\d+[A-Z]").score > 0.9);
    assert_true(DECODE("_1_88(_=0.6,8=0.4)_", .pattern = "\\d\\d[A-Z]").score < 0.01);
    assert_true(DECODE("_1_8B_", .pattern = "\\d\\d[A-Z]").score > 0.9);
    assert_reads("D", "(0=0.9,D=0.06,O=0.04)(0=0.9,D=0.04,O=0.06)", .alphabet = "DO");
}

static void a_space_that_is_ruled_out_is_only_a_gap(void **state)
{
    (void)state;
    struct outcome got = DECODE("12 2", .pattern = "\\d+");
    assert_string_equal(got.text, "122");
    assert_true(got.score > 0.9);
    assert_reads("1 2", "1( =0.6,_=0.4)2", .pattern = ".+");
}

static void searches_the_frames_rather_than_the_text(void **state)
{
    (void)state;
    assert_reads("14715", "14(7=0.8,/=0.2)15", 0);
    assert_reads("A1 B", "A_1_ _B", .pattern = "\\w+\\s\\w");
    assert_reads("A1", "A(/=0.8,1=0.2)", .pattern = "[\\w]+");
    assert_reads("A/", "A(/=0.2,1=0.8)", .pattern = "\\D[^\\w\\s]");
    assert_reads("14/15", "14(7=0.8,/=0.2)15", .pattern = "^\\d+/\\d+$");
    assert_reads("01:30", "01(_=0.9,:=0.1)30", .pattern = "\\d\\d:\\d\\d");
    assert_reads("11", "1(1=0.7,_=0.3)1", .pattern = "\\d{2}");
    assert_reads("12", "1(3=0.6,2=0.4)", .pattern = "\\d+", .alphabet = "12");
}

static void a_forced_fit_scores_low(void **state)
{
    (void)state;
    assert_true(DECODE("_1_2_", .pattern = "\\d{2}").score > 0.99);
    assert_true(DECODE("_1_2_", .pattern = "\\d{3}").score < 0.01);
    assert_true(DECODE("_1_2_3_", .pattern = "\\d{2}").score < 0.01);
    assert_true(DECODE("1_A_2", .alphabet = "12").score < 0.01);
    assert_true(DECODE("12_A_", .alphabet = "12").score < 0.01);
}

static void too_few_frames_give_no_text(void **state)
{
    (void)state;
    assert_reads("", "12", .pattern = "\\d{3}");
    assert_reads("", "11", .pattern = "11");
    assert_reads("11", "111", .pattern = "11");
}

static void refuses_what_the_model_cannot_spell(void **state)
{
    (void)state;
    struct outcome got = DECODE("1", .alphabet = "1é");
    assert_int_equal(got.cause, ERR_UNKNOWN_CHARACTER);
    assert_non_null(strstr(got.text, "'é'"));
    got = DECODE("1", .pattern = "\\d+%");
    assert_int_equal(got.cause, ERR_UNKNOWN_CHARACTER);
    assert_non_null(strstr(got.text, "'%'"));
    assert_reads("1", "1", .pattern = "\\d+%?");
}

static void reads_the_whole_syntax(void **state)
{
    (void)state;
    static const char *const patterns[] = {"1\\.2\\-3",     "[\\d.-]+",    "[^A-Z]{5}",
                                           "(?:\\d.){2,}3", "^A$|^1.2-3$", ".{,5}",
                                           "[]1-3.\\-]*",   "(|A)1.{4}",   "(A{0})+1\\.2-3()"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        assert_reads("1.2-3", "_1.2-3_", .pattern = patterns[i]);
}

static void refuses_other_syntax(void **state)
{
    (void)state;
    static const char *const patterns[] = {
        "(",   ")",    "[",      "[]",    "[1",   "*",    "1**",         "1+?",    "1{",
        "1{}", "1{,}", "1{3,2}", "1{a}",  "\\",   "\\q",  "(1)\\1",      "(?=1)",  "(?i)A",
        "1^2", "1$2",  "(^1)",   "[9-1]", "\\b1", "\xff", "[[:digit:]]", "[\\d-A]"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (DECODE("1", .pattern = patterns[i]).cause != ERR_BAD_OPTION)
            assert_string_equal(patterns[i], "refused");
}

static void bounds_the_states(void **state)
{
    (void)state;
    char nested[200] = {0};
    memset(nested, '(', sizeof nested - 1);
    const char *patterns[] = {"1{1025}", "((1{99}){99}){99}", "1{99999999999999999999}",
                              "((|){999}){999}", nested};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        assert_int_equal(DECODE("1", .pattern = patterns[i]).cause, ERR_TOO_LARGE);
    /* These take a backtracking matcher, or a deterministic automaton, exponential effort. */
    assert_reads("1212", "1_2_1_2", .pattern = "((\\d*)*)*(\\d?){500}2");
    assert_reads("", "1_2_1_2", .pattern = "(1|2)*1(1|2){400}");
}

static unsigned random_below(unsigned bound)
{
    static uint64_t seed = 1;
    seed = seed * 6364136223846793005ULL + 1442695040888963407ULL;
    return (unsigned)(seed >> 33) % bound;
}

static void put_random_pattern(struct buffer *out, int depth)
{
    static const char *const atoms[] = {"a", "b", ".", "[ab]", "[^a]"};
    static const char *const repeats[] = {"", "", "", "?", "*", "+", "{2}", "{0,2}", "{2,}"};
    for (unsigned terms = 1 + random_below(3); terms > 0; terms--) {
        if (depth > 0 && random_below(3) == 0) {
            buffer_puts(out, "(");
            put_random_pattern(out, depth - 1);
            if (random_below(2)) {
                buffer_puts(out, "|");
                put_random_pattern(out, depth - 1);
            }
            buffer_puts(out, ")");
        } else {
            buffer_puts(out, atoms[random_below(COUNT_OF(atoms))]);
        }
        buffer_puts(out, repeats[random_below(COUNT_OF(repeats))]);
    }
}

/* The score of the best of all paths whose text the C library's matcher accepts, and, unless `only`
 * is NULL, that spell that. */
static double best_by_brute_force(const struct frames *frames, const regex_t *regex,
                                  const char *only)
{
    double best = -INFINITY;
    for (int path = 0; path < (int)pow(3, frames->count); path++) {
        char text[8] = "", *end = text;
        double score = 0;
        for (int t = 0, rest = path, previous = BLANK; t < frames->count; t++, rest /= 3) {
            score += logf(frames_at(frames, t)[rest % 3]);
            if (rest % 3 != BLANK && rest % 3 != previous)
                *end++ = "_ab"[rest % 3];
            previous = rest % 3;
        }
        if (score > best && (!only || strcmp(only, text) == 0) &&
            regexec(regex, text, 0, NULL, 0) == 0)
            best = score;
    }
    return best;
}

static void finds_the_best_path_of_any_pattern(void **state)
{
    (void)state;
    struct scripted *s = scripted_new("ab");
    for (int round = 0; round < 1500; round++) {
        struct buffer pattern = {0};
        buffer_puts(&pattern, "^");
        put_random_pattern(&pattern, 1 + round % 2);
        buffer_puts(&pattern, "$");
        s->frames.count = 1 + (int)random_below(6);
        for (int i = 0; i < s->frames.count * 3; i++)
            frames_at(&s->frames, i / 3)[i % 3] = (float)(1 + random_below(1000)) / 3000;

        regex_t regex;
        assert_int_equal(regcomp(&regex, pattern.data, REG_EXTENDED | REG_NOSUB), 0);
        double best = best_by_brute_force(&s->frames, &regex, NULL);
        struct outcome got = decode_with(s, NULL, (struct constraints){.pattern = pattern.data});
        double reached = best_by_brute_force(&s->frames, &regex, got.text);
        bool right = isinf(best) ? !*got.text : fabs(reached - best) < 1e-4;
        if (!right)
            print_error("%s gave '%s' at %f; the best is %f\n", pattern.data, got.text, reached,
                        best);
        assert_true(right);
        regfree(&regex);
        buffer_free(&pattern);
    }
    scripted_free(s);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(merges_repeats_and_drops_blanks),
        cmocka_unit_test(a_character_that_may_be_missing_lowers_the_score),
        cmocka_unit_test(the_marks_of_a_number_agree),
        cmocka_unit_test(a_wide_gap_is_a_space),
        cmocka_unit_test(the_gap_between_runs_is_a_space_or_nothing),
        cmocka_unit_test(compat_wants_more_than_half_and_lends_nothing),
        cmocka_unit_test(an_excluded_lookalike_counts_for_the_allowed_one),
        cmocka_unit_test(where_both_are_allowed_the_one_seen_wins),
        cmocka_unit_test(one_character_does_not_pass_for_two_lookalikes),
        cmocka_unit_test(a_space_that_is_ruled_out_is_only_a_gap),
        cmocka_unit_test(searches_the_frames_rather_than_the_text),
        cmocka_unit_test(a_forced_fit_scores_low),
        cmocka_unit_test(too_few_frames_give_no_text),
        cmocka_unit_test(refuses_what_the_model_cannot_spell),
        cmocka_unit_test(reads_the_whole_syntax),
        cmocka_unit_test(refuses_other_syntax),
        cmocka_unit_test(bounds_the_states),
        cmocka_unit_test(finds_the_best_path_of_any_pattern),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
