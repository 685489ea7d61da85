/* The shared library, through its header alone. */
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "cnocrd.h"

#define PAIRS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define DIGITS PAIRS("model", "azur_lane")

static cnocrd_reader *reader;

static int open_reader(void **state)
{
    (void)state;
    reader = cnocrd_reader_new(NULL, NULL);
    return reader ? 0 : -1;
}

static int close_reader(void **state)
{
    (void)state;
    cnocrd_reader_free(reader);
    return 0;
}

static void assert_failed(const void *made, cnocrd_error **error, const char *code,
                          const char *words)
{
    assert_null(made);
    assert_string_equal(cnocrd_error_code(*error), code);
    if (!strstr(cnocrd_error_message(*error), words))
        fail_msg("'%s' lacks '%s'", cnocrd_error_message(*error), words);
    cnocrd_error_free(*error);
    *error = NULL;
}

static void a_reply_outlives_its_reader(void **state)
{
    (void)state;
    cnocrd_reader *own = cnocrd_reader_new(PAIRS("default_model", "azur_lane"), NULL);
    cnocrd_reply *reply =
        cnocrd_read_file(own, SAMPLES "/digits.png", PAIRS("find", "47113"), NULL);
    cnocrd_reader_free(own);

    double score = 0;
    int row[4], place[4];
    assert_string_equal(cnocrd_reply_text(reply), "47113");
    assert_non_null(strstr(cnocrd_reply_json(reply), "\"text\":\"47113\""));
    assert_string_equal(cnocrd_reply_result(reply, 0, &score, row), "47113");
    assert_true(score > 0.5 && score == cnocrd_reply_score(reply));
    assert_string_equal(cnocrd_reply_found(reply, 0, NULL, place), "47113");
    assert_true(row[0] <= place[0] && place[0] < place[2] && place[2] <= row[2]);
    assert_null(cnocrd_reply_result(reply, 1, NULL, NULL));
    assert_null(cnocrd_reply_found(reply, 1, NULL, NULL));
    cnocrd_reply_free(reply);
}

static void only_loads_one_model(void **state)
{
    (void)state;
    cnocrd_reader *one = cnocrd_reader_new(PAIRS("only", "jp", "isa", "portable"), NULL);
    assert_non_null(strstr(cnocrd_reader_models(one), "{\"default\":\"jp\""));
    assert_null(strstr(cnocrd_reader_models(one), "azur_lane"));
    assert_non_null(strstr(cnocrd_reader_models(reader), "azur_lane"));
    assert_string_equal(cnocrd_reader_isa(one), "portable");
    cnocrd_reader_free(one);
}

static void mistakes_name_their_cause(void **state)
{
    (void)state;
    cnocrd_error *e = NULL;
    const uint8_t pixel[4] = {0};
    assert_failed(cnocrd_reader_new(PAIRS("thread", "2"), &e), &e, "bad_option", "'threads'");
    assert_failed(cnocrd_reader_new(PAIRS("models"), &e), &e, "bad_option", "no value");
    assert_failed(cnocrd_reader_new(PAIRS("models", SAMPLES), &e), &e, "bad_config", "no model");
    assert_failed(cnocrd_reader_new(PAIRS("only", "fr"), &e), &e, "unknown_model", "'fr'");
    assert_failed(cnocrd_read_file(reader, "-", NULL, &e), &e, "system_error", "./-");
    assert_failed(cnocrd_read_file(reader, NULL, NULL, &e), &e, "bad_image", "empty");
    assert_failed(cnocrd_read_bytes(reader, NULL, 9, NULL, &e), &e, "bad_image", "empty");
    assert_failed(cnocrd_read_bytes(reader, "", 0, PAIRS("detector", "jp"), &e), &e, "bad_option",
                  "detector");
    assert_failed(cnocrd_read_pixels(reader, pixel, 0, 1, CNOCRD_GREY, NULL, NULL, &e), &e,
                  "bad_image", "no pixels");
    assert_failed(cnocrd_read_pixels(reader, pixel, 1 << 20, 1 << 20, CNOCRD_RGB, NULL, NULL, &e),
                  &e, "too_large", "max_pixels");
    assert_failed(cnocrd_read_pixels(reader, pixel, 1, 1, CNOCRD_BGRA + 1, NULL, NULL, &e), &e,
                  "bad_image", "cnocrd_channels");
    assert_failed(
        cnocrd_read_pixels(reader, pixel, 1, 1, CNOCRD_BGR, NULL, PAIRS("area", "5,5,9,9"), &e), &e,
        "bad_area", "1x1");
    assert_null(cnocrd_read_bytes(reader, "junk", 4, NULL, NULL));
}

enum { WIDTH = 41, HEIGHT = 23, LAYOUTS = 200 };

static unsigned draw(unsigned *seed, unsigned bound)
{
    *seed = *seed * 1103515245 + 12345;
    return (*seed >> 16) % bound;
}

/* Nests the three axes in any order, with any gaps and signs. Returns the bytes that they span, and
 * no more, so that a sanitizer sees a read past them. */
static size_t draw_strides(unsigned *seed, const int sizes[3], ptrdiff_t strides[3], size_t *first)
{
    const unsigned inner = draw(seed, 2) ? 2 : draw(seed, 3), turn = draw(seed, 4) ? 2 : 1;
    size_t span = 1;
    *first = 0;
    for (unsigned i = 0; i < 3; i++) {
        const unsigned axis = (inner + i * turn) % 3;
        const size_t step = span + (draw(seed, 3) ? 0 : draw(seed, 5));
        const int reversed = draw(seed, 4) == 0;
        strides[axis] = reversed ? -(ptrdiff_t)step : (ptrdiff_t)step;
        *first += reversed ? step * (sizes[axis] - 1) : 0;
        span += step * (sizes[axis] - 1);
    }
    return span;
}

/* The preview is the line as the network saw it, so any misplaced sample shows. */
static void pixels_may_lie_in_any_way(void **state)
{
    (void)state;
    static const int counts[] = {1, 3, 4, 3, 4};
    unsigned seed = 1;
    for (int round = 0; round < LAYOUTS; round++) {
        const enum cnocrd_channels channels = draw(&seed, 5);
        const int sizes[] = {HEIGHT, WIDTH, counts[channels]}, no_alpha = draw(&seed, 2);
        ptrdiff_t strides[3];
        size_t first, size = 0;
        uint8_t *spread = malloc(draw_strides(&seed, sizes, strides, &first));
        uint8_t packed[HEIGHT * WIDTH * 4];
        for (int y = 0; y < HEIGHT; y++) {
            for (int x = 0; x < WIDTH; x++) {
                for (int c = 0; c < sizes[2]; c++) {
                    const int place = channels >= CNOCRD_BGR && c < 3 ? 2 - c : c;
                    packed[size] = c == 3 && no_alpha ? 0 : x % 7 < 3 ? 255 : draw(&seed, 128);
                    (spread + first)[y * strides[0] + x * strides[1] + place * strides[2]] =
                        packed[size++];
                }
            }
        }
        char shape[32];
        snprintf(shape, sizeof shape, "%dx%dx%d", WIDTH, HEIGHT, sizes[2]);
        const char *options[] = {
            "pixels", shape,     "model", "azur_lane", "layout",
            "line",   "preview", "1",     "area",      draw(&seed, 2) ? "whole" : "3,-2,30,20",
            NULL};
        cnocrd_reply *expected = cnocrd_read_bytes(reader, packed, size, options, NULL);
        cnocrd_reply *got = cnocrd_read_pixels(reader, spread + first, WIDTH, HEIGHT, channels,
                                               strides, options + 2, NULL);
        assert_non_null(strstr(cnocrd_reply_json(expected), "base64"));
        assert_string_equal(cnocrd_reply_json(got), cnocrd_reply_json(expected));
        cnocrd_reply_free(expected);
        cnocrd_reply_free(got);
        free(spread);
    }
}

enum { CALLERS = 8, CALLS = 10 };

/* Returns NULL after a wrong answer. */
static void *call_often(void *shared)
{
    for (int i = 0; i < CALLS; i++) {
        const char *path = i % 2 ? SAMPLES "/digits.png" : SAMPLES "/timer.png";
        cnocrd_reply *reply = cnocrd_read_file(shared, path, DIGITS, NULL);
        if (!reply || strcmp(cnocrd_reply_text(reply), i % 2 ? "47113" : "01:30:00") != 0)
            return NULL;
        cnocrd_reply_free(reply);
    }
    return shared;
}

static void many_threads_share_a_reader(void **state)
{
    (void)state;
    cnocrd_reader *readers[] = {reader, cnocrd_reader_new(PAIRS("threads", "3"), NULL)};
    pthread_t threads[2 * CALLERS];
    for (int i = 0; i < 2 * CALLERS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, call_often, readers[i % 2]), 0);
    for (int i = 0; i < 2 * CALLERS; i++) {
        void *right;
        pthread_join(threads[i], &right);
        assert_non_null(right);
    }
    cnocrd_reader_free(readers[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reply_outlives_its_reader), cmocka_unit_test(only_loads_one_model),
        cmocka_unit_test(mistakes_name_their_cause),   cmocka_unit_test(pixels_may_lie_in_any_way),
        cmocka_unit_test(many_threads_share_a_reader),
    };
    return cmocka_run_group_tests(tests, open_reader, close_reader);
}
