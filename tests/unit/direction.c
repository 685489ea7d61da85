#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <stdio.h>

#include "text/direction.h"

/* As escapes, so that no editor turns them round. */
#define A "\u0627"
#define B "\u0628"
#define C "\u062c"
#define ONE_TWO "\u0661\u0662"

static void restores_the_order_of_reading(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", ""},
        {"Level 12, 研究", "Level 12, 研究"},
        {"!" C " " B A, A B " " C "!"},
        {C B " 12:30 " A, A " 12:30 " B C},
        {"34 12 " B A, A B " 12 34"},
        {ONE_TWO " " B A, A B " " ONE_TWO},
        {C C C " Go 2 " B A, A B " Go 2 " C C C},
        {"Say " C " " B A " twice.", "Say " A B " " C " twice."},
        {"01-05-2024 " B A, A B " 2024-05-01"},
        {"(" C ") " B A, A B " (" C ")"},
        {C C C " Go (on) " B A, A B " Go (on) " C C C},
        {"a " B A " and " C A " b", "a " A B " and " A C " b"},
        {B A "\nab\n" C B, A B "\nab\n" B C},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[64];
        snprintf(text, sizeof text, "%s", cases[i][0]);
        direction_restore(text);
        assert_string_equal(text, cases[i][1]);
        direction_display(text);
        assert_string_equal(text, cases[i][0]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(restores_the_order_of_reading)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
