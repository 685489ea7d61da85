/* Layout, from lines that are placed by hand. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "layout/row_order.h"

#undef fail /* cmocka has its own */
#include <cmocka.h>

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boxes_are_sorted_into_rows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
