#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* base/error.h has one too */

#include <math.h>

#include "text/decoder.h"
#include "text/twins.h"
#include "unit/scripted.h"

/* So that the twins can be told apart here, the scripts and the answers name the Cyrillic and Greek
 * ones by these. */
#define CYR_A "\u0410"
#define CYR_B "\u0412"
#define CYR_E "\u0415"
#define CYR_H "\u041D"
#define CYR_I "\u0406"
#define CYR_K "\u041A"
#define CYR_O "\u041E"
#define CYR_P "\u0420"
#define CYR_a "\u0430"
#define CYR_c "\u0441"
#define CYR_e "\u0435"
#define CYR_i "\u0456"
#define GREEK_A "\u0391"
#define GREEK_I "\u0399"
#define GREEK_N "\u039D"
#define CHARACTERS                                                                             \
    " -045ABEHIKLMNOPTaceisfluйлфдиΣΩμλεξη,，" CYR_A CYR_B CYR_E CYR_H CYR_I CYR_K CYR_O CYR_P \
        CYR_a CYR_c CYR_e CYR_i GREEK_A GREEK_I GREEK_N
#define ALL CYR_B CYR_c CYR_e
#define FILE_RU "ф" CYR_a "йл"
/* What a network says of a letter whose alphabet it only guesses. */
#define LEANS(likely, twin) "(" likely "=0.8," twin "=0.2)"
#define LATIN_BCE LEANS("B", CYR_B) LEANS("c", CYR_c) LEANS("e", CYR_e)
#define LATIN_HE "(H=0.98," CYR_H "=0.02)(E=0.98," CYR_E "=0.02)"
#define CYRILLIC_OK "(" CYR_O "=0.7,O=0.3)(" CYR_K "=0.7,K=0.3)"

static float least_score;

/* '\n' parts the runs of a page. */
static const char *settle(const char *script, struct constraints constraints)
{
    enum { MOST = 4 };
    static char text[256];
    struct scripted *s = scripted_new(CHARACTERS);
    struct pool pool = {0};
    struct decoder decoder;
    struct error e;
    assert_int_equal(decoder_init(&decoder, &s->model, &constraints, &pool, &e), 0);
    struct lettered lines[MOST];
    size_t count = 0;
    least_score = 1;
    for (char *rest = pool_strdup(&pool, script), *run; (run = strsep(&rest, "\n"));) {
        struct lattice *lattice = script_lattice(s, run, decoder.needs.wanted);
        struct decoded decoded;
        assert_int_equal(decoder_run(&decoder, lattice, &decoded, &e), 0);
        lines[count++] = (struct lettered){lattice, decoded.chars, decoded.count};
        least_score = fminf(least_score, decoded.score);
    }
    twins_settle(&s->labels, lines, count);
    char *end = text;
    for (size_t i = 0; i < count; i++) {
        end = stpcpy(end, i ? "\n" : "");
        for (int k = 0; k < lines[i].count; k++)
            end = stpcpy(end, decoded_text(&s->labels, &lines[i].chars[k]));
        free(lines[i].chars);
        free((void *)lines[i].lattice);
    }
    pool_free(&pool);
    scripted_free(s);
    return text;
}

#define assert_settles(script, expected) \
    assert_string_equal(settle(script, (struct constraints){0}), expected)
#define assert_stays(script) assert_settles(script, script)

static void a_twin_is_no_doubt_and_no_second_letter(void **state)
{
    (void)state;
    assert_settles("(B=0.3," CYR_B "=0.3,_=0.4)_", "B");
    assert_settles(LEANS("B", CYR_B) LEANS(CYR_B, "B") "L", "BL");
    assert_true(least_score > 0.99);
    assert_settles("4" LEANS("，", ",") "5", "4，5");
    assert_true(least_score > 0.99);
}

static void a_word_takes_the_alphabet_of_its_own_letters(void **state)
{
    (void)state;
    assert_settles("фaйл", FILE_RU);
    assert_settles("fil" CYR_e, "file");
    assert_settles("ΣA", "Σ" GREEK_A);
    assert_settles("ф(u=0.7,и=0.3)л", "фил");
    assert_true(least_score < 0.9);
}

static void or_else_of_its_line(void **state)
{
    (void)state;
    assert_settles(LATIN_BCE " " FILE_RU, ALL " " FILE_RU);
    assert_settles("file " CYRILLIC_OK, "file OK");
    assert_settles("file " CYRILLIC_OK "\n" FILE_RU " " FILE_RU " " FILE_RU,
                   "file OK\n" FILE_RU " " FILE_RU " " FILE_RU);
}

static void or_else_of_its_page(void **state)
{
    (void)state;
    assert_settles(LATIN_BCE "\n" LATIN_HE "\n" FILE_RU, ALL "\n" CYR_H CYR_E "\n" FILE_RU);
    assert_settles(LEANS("N", GREEK_N) LEANS("A", GREEK_A) LEANS("I", GREEK_I) "\nλεξη",
                   GREEK_N GREEK_A GREEK_I "\nλεξη");
    assert_settles(CYRILLIC_OK "\nfile", "OK\nfile");
    assert_settles(CYRILLIC_OK "\nф", "OK\nф");
    assert_stays(ALL);
    assert_settles(CYRILLIC_OK, "OK");
}

static void technical_words_survive(void **state)
{
    (void)state;
    assert_stays("40μs 5Ω 5μA 4MΩ");
    assert_stays("HTML-" FILE_RU);
    assert_stays("HTML" FILE_RU);
    assert_settles(LEANS(CYR_A, "A") "4\n" FILE_RU, "A4\n" FILE_RU);
    assert_settles(LEANS(CYR_I, "I") LEANS(CYR_P, "P") "\n" FILE_RU, "IP\n" FILE_RU);
    assert_settles(FILE_RU " " CYRILLIC_OK, FILE_RU " OK");
    assert_settles(LEANS("B", CYR_B) " " FILE_RU, CYR_B " " FILE_RU);
    assert_settles(LEANS("H", CYR_H) LEANS("i", CYR_i) "\nд" CYR_i "л",
                   CYR_H CYR_i "\nд" CYR_i "л");
}

static void a_constraint_picks_the_twin(void **state)
{
    (void)state;
    assert_string_equal(settle("Bce", (struct constraints){.alphabet = ALL}), ALL);
    assert_true(least_score > 0.99);
    assert_string_equal(settle(ALL " " FILE_RU, (struct constraints){.pattern = "[A-z]+ .+"}),
                        "Bce " FILE_RU);
    assert_string_equal(settle(LATIN_BCE " " FILE_RU, (struct constraints){.pattern = ".+"}),
                        ALL " " FILE_RU);
    assert_true(least_score > 0.99);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_twin_is_no_doubt_and_no_second_letter),
        cmocka_unit_test(a_word_takes_the_alphabet_of_its_own_letters),
        cmocka_unit_test(or_else_of_its_line),
        cmocka_unit_test(or_else_of_its_page),
        cmocka_unit_test(technical_words_survive),
        cmocka_unit_test(a_constraint_picks_the_twin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
