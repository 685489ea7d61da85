/* The batch job with the core library alone, on the bundled samples. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#undef fail /* base/error.h has one too */

#include "model/catalog.h"
#include "ocr/batch.h"
#include "ocr/queue.h"
#include "sys/file.h"

static struct error e;
static struct model *model;
static struct buffer file;

static int load(void **state)
{
    (void)state;
    struct text_list folders = {.items = (const char *[]){SAMPLES "/../models"}, .count = 1};
    model = catalog_load_one("azur_lane", &folders, &(struct network_options){0}, &e);
    return model ? file_read(SAMPLES "/digits.png", MIB, &file, &e) : -1;
}

static int unload(void **state)
{
    (void)state;
    model_release(model);
    buffer_free(&file);
    return 0;
}

static void finish(struct job *job, const struct error *failure)
{
    (void)job, (void)failure;
}

static void start(struct batch *batch, size_t count, const struct ocr_limits *limits)
{
    *batch = (struct batch){.job.finish = finish};
    assert_int_equal(batch_start(batch, count, limits, &e), 0);
    for (size_t i = 0; i < count; i++)
        batch->items[i] = (struct batch_item){model, &ocr_default_options, .file = file.data,
                                              .file_size = file.size};
}

static void an_item_fails_alone(void **state)
{
    (void)state;
    struct batch batch;
    start(&batch, 3, &ocr_default_limits);
    batch.items[1].file = "no picture";
    batch.items[1].file_size = 10;
    assert_int_equal(batch_share_file(&batch, file.data, file.size, &e), 0);
    assert_ptr_equal(batch.items[0].picture.pixels, batch.items[2].picture.pixels);
    assert_int_equal(queue_run_alone(&batch.job, 2, &e), 0);
    assert_string_equal(batch.items[0].result.text, "47113");
    assert_int_equal(batch.items[1].failure.cause, ERR_BAD_IMAGE);
    assert_string_equal(batch.items[2].result.text, "47113");
    batch_free(&batch);
}

static void only_the_items_past_the_limit_on_lines_fail(void **state)
{
    (void)state;
    struct ocr_limits limits = ocr_default_limits;
    limits.max_lines = 2;
    for (int workers = 1; workers <= 4; workers++) {
        struct batch batch;
        start(&batch, 6, &limits);
        assert_int_equal(queue_run_alone(&batch.job, workers, &e), 0);
        if (workers == 1) /* no work is spent on them */
            assert_int_equal(batch.items[3].result.line_count, 0);
        batch_limit_lines(&batch);
        for (size_t i = 0; i < batch.count; i++) {
            assert_int_equal(batch.items[i].failure.cause, i < 2 ? ERR_NONE : ERR_TOO_LARGE);
            assert_int_equal(batch.items[i].result.line_count, i < 2);
        }
        batch_free(&batch);
    }
}

static void the_limit_may_be_for_each_item(void **state)
{
    (void)state;
    struct ocr_limits limits = ocr_default_limits;
    limits.max_lines = 1;
    struct batch batch;
    start(&batch, 3, &limits);
    batch.lines_by_item = true;
    assert_int_equal(queue_run_alone(&batch.job, 1, &e), 0);
    assert_string_equal(batch.items[2].result.text, "47113");
    batch_free(&batch);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_item_fails_alone),
        cmocka_unit_test(only_the_items_past_the_limit_on_lines_fail),
        cmocka_unit_test(the_limit_may_be_for_each_item),
    };
    return cmocka_run_group_tests(tests, load, unload);
}
