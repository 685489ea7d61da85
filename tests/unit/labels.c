#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* base/error.h has one too */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "model/subset.h"

/* The labels joined by '|', or the error. */
static const char *parse(const char *text, size_t size, int classes)
{
    static struct error e;
    struct labels labels;
    if (labels_parse(&labels, text, size, classes, &e) < 0)
        return e.text;
    char *end = e.text;
    for (int label = 1; label < labels.classes; label++)
        end = stpcpy(stpcpy(end, label > 1 ? "|" : ""), labels.text[label]);
    labels_free(&labels);
    return e.text;
}

#define PARSE(literal, classes) parse(literal, sizeof(literal) - 1, classes)

static void reads_a_file_however_it_was_saved(void **state)
{
    (void)state;
    const char *clean = "0|研| |𠮷";
    assert_string_equal(PARSE("0\n研\n<space>\n𠮷\n", 5), clean);
    assert_string_equal(PARSE("0\n研\n<space>\n𠮷", 5), clean);
    assert_string_equal(PARSE("\uFEFF0\r\n研\r\n<space>\r\n𠮷\r\n\r\n \t\r\n \n", 5), clean);
    assert_string_equal(PARSE("0\r研\r<space>\r𠮷\r", 5), clean);
    assert_string_equal(PARSE("0\r\r\n研\r\r\n<space>\r\r\n𠮷\r\r\n", 5), clean);
    assert_string_equal(PARSE("0 \n  研\n \n𠮷\t\n", 5), clean);
    assert_string_equal(PARSE("\xFF\xFE"
                              "0\0\n\0\x14\x78\n\0 \0\n\0\x42\xD8\xB7\xDF",
                              5),
                        clean);
    assert_string_equal(PARSE("\xFE\xFF\0"
                              "0\0\n\x78\x14\0\n\0 \0\n\xD8\x42\xDF\xB7",
                              5),
                        clean);
}

static void a_last_line_of_one_space_counts_if_the_model_needs_it(void **state)
{
    (void)state;
    assert_string_equal(PARSE("a\nb\n \n", 4), "a|b| ");
    assert_string_equal(PARSE("a\nb\n \n", 3), "a|b");
    assert_string_equal(PARSE("a\n\u3000\n", 3), "a|\u3000");
}

static void names_the_line_that_is_wrong(void **state)
{
    (void)state;
    assert_non_null(strstr(PARSE("a\n\nb\n", 4), "line 2: empty"));
    assert_non_null(strstr(PARSE("a\nb\n\xD1\xD0\n", 4), "line 3: not UTF-8"));
    assert_non_null(strstr(PARSE("a\0\n\0b\0", 3), "line 1: not UTF-8"));
    assert_non_null(strstr(PARSE("\xFF\xFE\x42\xD8", 2), "line 1: not UTF-8"));
    assert_non_null(strstr(PARSE("a\t1\nb\t2\n", 3), "line 1: more than a label"));
    assert_non_null(strstr(PARSE("\n\n", 3), "0 labels"));
}

static void finds_classes_by_character(void **state)
{
    (void)state;
    struct labels labels;
    struct error e;
    const char *text = "c\na\n<unk>\nc\n<space>\n";
    assert_int_equal(labels_parse(&labels, text, strlen(text), 6, &e), 0);
    int count;
    const int *found = labels_between(&labels, 'a', 'z', &count);
    assert_int_equal(count, 3);
    assert_memory_equal(found, ((int[]){2, 1, 4}), 3 * sizeof(int));
    assert_int_equal(labels.space, 5);
    assert_true(labels_have(&labels, 'a'));
    assert_false(labels_have(&labels, 'b') || labels_have(&labels, '<'));
    labels_free(&labels);
}

/* Only each `spacing`th class has any probability. */
static void check_subsets(int spacing)
{
    enum { CLASSES = 701 };
    struct buffer every = {0};
    for (int i = 1; i < CLASSES; i++)
        buffer_printf(&every, "w%d\n", i);
    for (int step = 1; step < CLASSES; step += step / 2 + 1) {
        struct buffer some = {0};
        for (int i = CLASSES - 1; i > 0; i -= step)
            buffer_printf(&some, "w%d\n", i);
        struct labels all, wanted, own;
        struct subset subset;
        struct error e;
        assert_int_equal(labels_parse(&all, every.data, every.size, 0, &e), 0);
        assert_int_equal(labels_parse(&wanted, some.data, some.size, 0, &e), 0);
        assert_int_equal(subset_make(&subset, &all, &wanted, &own, &e), 0);
        assert_int_equal(own.classes, wanted.classes);
        assert_int_equal(subset.left_out, CLASSES - own.classes);

        const float unit = 2.0F / (CLASSES * (CLASSES - 1));
        float frame[CLASSES + 1], rest = 1;
        for (int i = 0; i < CLASSES; i++)
            frame[i] = i % spacing ? 0 : unit * (float)i;
        subset_apply(&subset, frame);
        for (int label = 1; label < own.classes; label++) {
            const long number = strtol(own.text[label] + 1, NULL, 10);
            assert_int_equal((CLASSES - 1 - number) % step, 0);
            assert_true(frame[label] == (number % spacing ? 0 : unit * (float)number));
            rest -= frame[label];
        }
        assert_true(fabsf(frame[own.classes] - rest) < 1e-5F);
        labels_free(&all);
        labels_free(&wanted);
        labels_free(&own);
        buffer_free(&some);
    }
    buffer_free(&every);
}

static void a_subset_keeps_each_probability_and_sums_the_rest(void **state)
{
    (void)state;
    check_subsets(1);
    check_subsets(3);
    check_subsets(97);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_subset_keeps_each_probability_and_sums_the_rest),
        cmocka_unit_test(reads_a_file_however_it_was_saved),
        cmocka_unit_test(a_last_line_of_one_space_counts_if_the_model_needs_it),
        cmocka_unit_test(names_the_line_that_is_wrong),
        cmocka_unit_test(finds_classes_by_character),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
