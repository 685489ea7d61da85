#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* base/error.h has one too */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/labels.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_a_file_however_it_was_saved),
        cmocka_unit_test(a_last_line_of_one_space_counts_if_the_model_needs_it),
        cmocka_unit_test(names_the_line_that_is_wrong),
        cmocka_unit_test(finds_classes_by_character),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
