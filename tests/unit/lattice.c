#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* base/error.h has one too */

#include <stdlib.h>
#include <string.h>

#include "model/frames.h"

static void open_subset(struct model *model, const char *classes, const char *kept)
{
    struct labels all, wanted;
    struct error e;
    *model = (struct model){.labels = &model->own_labels};
    assert_int_equal(labels_parse(&all, classes, strlen(classes), 0, &e), 0);
    assert_int_equal(labels_parse(&wanted, kept, strlen(kept), 0, &e), 0);
    assert_int_equal(subset_make(&model->subset, &all, &wanted, &model->own_labels, &e), 0);
    labels_free(&all);
    labels_free(&wanted);
}

static struct lattice *one_frame(const struct model *model, const float *frame, const bool *wanted)
{
    struct lattice_draft draft = {0};
    struct error e;
    frames_note(&draft, model, frame, wanted);
    return lattice_finish(&draft, &e);
}

static void what_a_model_may_not_say_is_unknown_or_goes_to_a_lookalike(void **state)
{
    (void)state;
    struct model model;
    open_subset(&model, "軍\n0\nO\n7\n\uFFFD\n", "7\n0\n\uFFFD\n");
    struct lattice *lattice = one_frame(&model, (float[]){.1F, .2F, .1F, .3F, .25F, .05F}, NULL);
    const struct lattice_frame *frame = lattice->frames;
    assert_int_equal(frame->count, 3);
    assert_string_equal(model.labels->text[frame_chances(frame)[0].label], "0");
    assert_string_equal(model.labels->text[frame_chances(frame)[1].label], "7");
    assert_float_equal(frame_chances(frame)[0].probability, 0.385, 1e-6);
    assert_float_equal(frame_chance(frame, BLANK), 0.1, 1e-6);
    assert_float_equal(frame->unknown, 0.265, 1e-6);
    assert_int_equal(frame->stranger, U'軍');
    free(lattice);
    labels_free(&model.own_labels);
}

static void lists_the_likely_and_the_wanted_and_sums_the_rest(void **state)
{
    (void)state;
    enum { CLASSES = 701, RARE = 3 };
    struct buffer every = {0};
    float probabilities[CLASSES] = {0};
    for (int i = 1; i < CLASSES; i++) {
        buffer_printf(&every, "w%d\n", i);
        probabilities[i] = (float)(i * 37 % CLASSES) / (CLASSES * CLASSES);
    }
    probabilities[RARE] = 1e-12F;
    struct model model;
    open_subset(&model, every.data, every.data);
    bool wanted[CLASSES] = {[RARE] = true, [4] = true};
    struct lattice *lattice = one_frame(&model, probabilities, wanted);
    const struct lattice_frame *frame = lattice->frames;
    assert_int_equal(frame->count, LATTICE_LIKELY + 3);
    float sum = frame->rest;
    for (int i = 0; i < frame->count; i++) {
        const struct chance chance = frame_chances(frame)[i];
        assert_true(chance.probability == probabilities[chance.label]);
        assert_true(i >= LATTICE_LIKELY || chance.label * 37 % CLASSES == CLASSES - 1 - i);
        sum += chance.probability;
    }
    assert_true(frame_chance(frame, RARE) == 1e-12F);
    assert_float_equal(sum, 1, 1e-5);

    struct lattice *copy = test_malloc(lattice->size);
    memcpy(copy, lattice, lattice->size);
    free(lattice);
    assert_true(frame_chance(copy->frames, RARE) == 1e-12F);
    test_free(copy);
    labels_free(&model.own_labels);
    buffer_free(&every);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_model_may_not_say_is_unknown_or_goes_to_a_lookalike),
        cmocka_unit_test(lists_the_likely_and_the_wanted_and_sums_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
