#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* base/error.h has one too */

#include "model/pairs.h"
#include "unit/scripted.h"

#define TOLERANCE 1e-3F

/* The probability of a character in the script's third frame, which must still add up to 1. */
static float weighed(const char *script, const char *character)
{
    struct scripted *s = scripted_new("金融隔资产17");
    struct lattice *lattice = script_lattice(s, script, NULL);
    pairs_weigh((struct pairs){"融资资产金融", 3}, &s->labels, lattice);
    const struct lattice_frame *frame = &lattice->frames[2];
    const struct chance *chances = frame_chances(frame);
    float sum = frame->unknown + frame->rest;
    for (int i = 0; i < frame->count; i++) {
        sum += chances[i].probability;
        assert_true(i == 0 || chances[i].probability <= chances[i - 1].probability);
    }
    assert_float_equal(sum, 1, TOLERANCE);
    const float probability = frame_chance(frame, script_label(s, &character));
    free(lattice);
    scripted_free(s);
    return probability;
}

static void test_each_side_gives_a_known_pair_ten_times_the_odds(void **state)
{
    (void)state;
    assert_float_equal(weighed("金_(隔=0.8,融=0.2)__", "融"), (2 / 2.8F), TOLERANCE);
    assert_float_equal(weighed("__(隔=0.8,融=0.2)_资", "融"), (2 / 2.8F), TOLERANCE);
    assert_float_equal(weighed("金_(隔=0.8,融=0.2)_资", "融"), (20 / 20.8F), TOLERANCE);
    assert_float_equal(weighed("金_(隔=0.4,融=0.1,_=0.5)__", "_"), 0.5F, TOLERANCE);
}

static void test_nothing_else_changes(void **state)
{
    (void)state;
    assert_float_equal(weighed("资_(隔=0.8,融=0.2)_金", "融"), 0.2F, TOLERANCE);
    assert_float_equal(weighed("金_(隔=0.999,融=0.001)_资", "隔"), 0.999F, TOLERANCE);
    assert_float_equal(weighed("金_(1=0.6,7=0.4)_资", "1"), 0.6F, TOLERANCE);
    assert_float_equal(weighed("__(隔=0.8,融=0.2)________________资", "融"), 0.2F, TOLERANCE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_each_side_gives_a_known_pair_ten_times_the_odds),
        cmocka_unit_test(test_nothing_else_changes)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
