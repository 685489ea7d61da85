#include <jansson.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* base/error.h has one too */

#include <string.h>

#include "cli/args.h"
#include "ocr/request.h"

static struct pool pool;
static struct error e;
static struct ocr_options options;
static struct option_target target;

static void new_source(void)
{
    target = (struct option_target){.table = ocr_option_table, .values = &options, .pool = &pool};
}

static int start(void **state)
{
    (void)state;
    options = ocr_default_options;
    new_source();
    return 0;
}

static int set(const char *key, const char *text)
{
    return option_set(&target, key, text, strlen(text), &e);
}

static int set_json(const char *key, const char *text)
{
    json_t *value = json_loads(text, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    assert_non_null(value);
    int status = option_set_json(&target, key, value, &e);
    json_decref(value);
    return status;
}

static void the_presets_are_the_defaults(void **state)
{
    (void)state;
    struct buffer before = {0}, after = {0};
    options_print(ocr_option_table, &options, &before);
    assert_int_equal(options_preset(ocr_option_table, &options, &pool, &e), 0);
    options_print(ocr_option_table, &options, &after);
    assert_non_null(strstr(before.data, "\nthreshold = 128\n"));
    assert_string_equal(before.data, after.data);
    buffer_free(&before);
    buffer_free(&after);
}

static void reads_an_area_as_people_write_it(void **state)
{
    (void)state;
    static const char *const forms[] = {"\"-1,2,30,40\"", "\"(-1, 2, 30, 40)\"",
                                        "\" [-1 , 2.0, 30, 40]\"", "[-1,2,30,40]",
                                        "[-1.0,2,3e1,40]"};
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        options.area = (struct ocr_area){0};
        assert_int_equal(set_json("area", forms[i]), 0);
        struct ocr_area a = options.area;
        assert_true(a.given && a.x1 == -1 && a.y1 == 2 && a.x2 == 30 && a.y2 == 40);
    }
}

static void reads_colours_and_switches(void **state)
{
    (void)state;
    assert_int_equal(set("letter", "#FF800a"), 0);
    assert_memory_equal(options.letter.rgb, "\xff\x80\x0a", 3);
    assert_int_equal(set_json("letter", "[1,2,3]"), 0);
    assert_memory_equal(options.letter.rgb, "\1\2\3", 3);
    assert_int_equal(set("Letter", "Whitish"), 0);
    assert_int_equal(options.letter.kind, OCR_LETTER_WHITISH);
    assert_int_equal(set("compat", "True") | option_set(&target, "luma", NULL, 0, &e), 0);
    assert_true(options.compat && options.luma);
    assert_int_equal(set_json("compat", "0") | set_json("luma", "null"), 0);
    assert_true(!options.compat && options.luma);
}

static void refuses_bad_values_by_name(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"area", "\"1,2,3\""},
                                           {"area", "\"1,2,3,4,5\""},
                                           {"area", "[5,5,5,9]"},
                                           {"area", "[0,0,1e30,9]"},
                                           {"area", "[0,0,1.5,9]"},
                                           {"area", "[0,0,\"5\",9]"},
                                           {"area", "\"(0,0,5,9\""},
                                           {"area", "[]"},
                                           {"letter", "[0,0,256]"},
                                           {"letter", "\"#12345\""},
                                           {"letter", "\"\""},
                                           {"threshold", "0"},
                                           {"threshold", "1021"},
                                           {"threshold", "1.5"},
                                           {"threshold", "\"0x10\""},
                                           {"threshold", "\"nan\""},
                                           {"threshold", "\"12px\""},
                                           {"threshold", "true"},
                                           {"luma", "2"},
                                           {"layout", "\"page\""},
                                           {"pixels", "\"4x4x2\""},
                                           {"pixels", "\"0x4x1\""},
                                           {"alphabet", "123"},
                                           {"choices", "[1]"},
                                           {"model", "\"a\\u0000b\""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (set_json(cases[i][0], cases[i][1]) == 0 || e.cause != ERR_BAD_OPTION ||
            !strstr(e.text, cases[i][0]))
            assert_string_equal(cases[i][1], "refused");
    assert_int_equal(set("alphabet", "\xff"), -1);
}

static void an_unknown_key_gets_the_nearest_and_the_rest(void **state)
{
    (void)state;
    assert_int_equal(set("treshold", "1"), -1);
    assert_non_null(strstr(e.text, "did you mean 'threshold'?"));
    assert_non_null(strstr(e.text, "area, letter, threshold"));
    assert_string_equal(option_nearest(ocr_option_table, "aera"), "area");
    assert_string_equal(option_nearest(ocr_option_table, "cand_alphabet"), "alphabet");
    assert_null(option_nearest(ocr_option_table, "xyzzy"));
}

static void a_list_grows_within_a_source_and_is_replaced_by_the_next(void **state)
{
    (void)state;
    for (int i = 0; i < 9; i++)
        assert_int_equal(set("choices", (char[]){(char)('a' + i), '\0'}), 0);
    struct ocr_options outer = options;
    new_source();
    assert_int_equal(set("choices", "[\"x\", \"y\"]") | set("choices", "[1] z"), 0);
    assert_int_equal(options.choices.count, 3);
    assert_string_equal(options.choices.items[1], "y");
    assert_string_equal(options.choices.items[2], "[1] z");
    assert_int_equal(outer.choices.count, 9);
    assert_string_equal(outer.choices.items[0], "a");
    assert_string_equal(outer.choices.items[8], "i");
}

static void reads_units(void **state)
{
    (void)state;
    struct limits {
        size_t max_body;
        double timeout;
    } limits = {0};
    const struct option_spec table[] = {
        {OPTION_FIELD(struct limits, max_body), .type = &option_size, .max = 1e9},
        {OPTION_FIELD(struct limits, timeout), .type = &option_seconds, .max = 60},
        {0}};
    target = (struct option_target){.table = table, .values = &limits, .pool = &pool};
    assert_int_equal(set("MAX-BODY", "1.5 MiB") | set("timeout", "250ms"), 0);
    assert_int_equal(limits.max_body, 3 * MIB / 2);
    assert_float_equal(limits.timeout, 0.25, 1e-9);
    assert_int_equal(set("max_body", "2G") & set("max_body", "-1") & set("timeout", "1 day"), -1);
}

/* The operands joined by spaces, or the error. */
static const char *parse(char **argv)
{
    static const struct command command = {.name = "test"};
    struct args args = {.command = &command,
                        .usage = "FILE...",
                        .min_operands = 1,
                        .max_operands = 3,
                        .targets = {target}};
    int argc = 0;
    while (argv[argc])
        argc++;
    if (args_parse(&args, argc, argv, &e) == 0) {
        char *end = e.text;
        for (int i = 0; i < args.operand_count; i++)
            end = stpcpy(stpcpy(end, i ? " " : ""), args.operands[i]);
    }
    args_free(&args);
    return e.text;
}

#define PARSE(...) parse((char *[]){"test", __VA_ARGS__, NULL})

static void reads_a_command_line(void **state)
{
    (void)state;
    assert_string_equal(
        PARSE("--area", "-1,0,5,5", "a", "--luma", "-", "-m", "jp", "--pattern=x=y", "--", "--b"),
        "a - --b");
    assert_true(options.area.x1 == -1 && options.luma);
    assert_string_equal(options.model, "jp");
    assert_string_equal(options.pattern, "x=y");
    assert_string_equal(PARSE("--compat", "1", "--luma", "--no-luma", "a"), "a");
    assert_true(options.compat && !options.luma);
}

static void explains_wrong_usage(void **state)
{
    (void)state;
    assert_non_null(strstr(PARSE("--modle=jp", "a"), "did you mean --model?"));
    assert_non_null(strstr(PARSE("a", "--model"), "--model needs a value"));
    assert_non_null(strstr(PARSE("--no-model", "a"), "unknown option"));
    assert_non_null(strstr(PARSE("--luma"), "too few"));
    assert_non_null(strstr(PARSE("a", "b", "c", "d"), "unexpected argument 'd'"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(the_presets_are_the_defaults, start),
        cmocka_unit_test_setup(reads_an_area_as_people_write_it, start),
        cmocka_unit_test_setup(reads_colours_and_switches, start),
        cmocka_unit_test_setup(refuses_bad_values_by_name, start),
        cmocka_unit_test_setup(an_unknown_key_gets_the_nearest_and_the_rest, start),
        cmocka_unit_test_setup(a_list_grows_within_a_source_and_is_replaced_by_the_next, start),
        cmocka_unit_test_setup(reads_units, start),
        cmocka_unit_test_setup(reads_a_command_line, start),
        cmocka_unit_test_setup(explains_wrong_usage, start),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    pool_free(&pool);
    return failures;
}
