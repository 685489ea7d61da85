/* The readers behind the zerorpc server. tests/interop has the real client. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#undef fail

#include "daemon/zerorpc/alphabets.h"
#include "daemon/zerorpc/event.h"
#include "daemon/zerorpc/pickle.h"

/* clang-format off */
#define PICKLE(shape, order, pixels) \
    "\200\2" "cnumpy.core.multiarray\n_reconstruct\nq\0" "cnumpy\nndarray\nq\1" "K\0\205q\2" \
    "c_codecs\nencode\nq\3" "X\1\0\0\0bq\4" "X\6\0\0\0latin1q\5" "\206q\6Rq\7\207q\10Rq\11" \
    "(K\1" shape "q\12" "cnumpy\ndtype\nq\13" "X\2\0\0\0u1q\14" "K\0K\1\207q\15Rq\16" \
    "(K\3X\1\0\0\0|q\17NNNJ\377\377\377\377J\377\377\377\377K\0tq\20b" \
    order "h\3X" pixels "q\21h\5\206q\22Rq\23tq\24b."
#define HEADER "\223\202\252message_id\304\2id\241v\3"
/* clang-format on */
#define TWO_BY_THREE "K\2K\3\206"
#define C_ORDER "\211"
#define FORTRAN_ORDER "\210"
#define SIX_PIXELS "\10\0\0\0\0\1\2\177\302\200\303\277"
#define BYTES(literal) (literal), sizeof(literal) - 1

static void assert_rows(const char *pickle, size_t size, const char *top, const char *bottom)
{
    struct image image;
    struct error e;
    assert_int_equal(pickle_read_image(pickle, size, 6, &image, &e), 0);
    assert_true(image.width == 3 && image.height == 2 && image.channels == 1);
    assert_memory_equal(image_row(&image, 0), top, 3);
    assert_memory_equal(image_row(&image, 1), bottom, 3);
    image_free(&image);
}

static enum error_cause pickle_failure(const char *pickle, size_t size, size_t max_pixels)
{
    struct image image;
    struct error e = {0};
    assert_int_equal(pickle_read_image(pickle, size, max_pixels, &image, &e), -1);
    assert_null(image.memory);
    return e.cause;
}

static void pickles_give_their_pixels(void **state)
{
    (void)state;
    assert_rows(BYTES(PICKLE(TWO_BY_THREE, C_ORDER, SIX_PIXELS)), "\0\1\2", "\177\200\377");
    assert_rows(BYTES(PICKLE(TWO_BY_THREE, FORTRAN_ORDER, SIX_PIXELS)), "\0\2\200", "\1\177\377");
}

static void pickles_must_hold_what_they_claim(void **state)
{
    (void)state;
    static const char good[] = PICKLE(TWO_BY_THREE, C_ORDER, SIX_PIXELS);
    for (size_t size = 0; size < sizeof good - 1; size++)
        assert_int_equal(pickle_failure(good, size, 6), ERR_BAD_IMAGE);
    assert_int_equal(pickle_failure(BYTES(good), 5), ERR_TOO_LARGE);

    static const char short_of_pixels[] = PICKLE("K\1K\7\206", C_ORDER, SIX_PIXELS),
                      spare_pixels[] = PICKLE("K\1K\5\206", C_ORDER, SIX_PIXELS),
                      negative[] = PICKLE("J\376\377\377\377K\3\206", C_ORDER, SIX_PIXELS),
                      not_latin1[] = PICKLE("K\1K\1\206", C_ORDER, "\2\0\0\0\304\200");
    assert_int_equal(pickle_failure(BYTES(short_of_pixels), 99), ERR_BAD_IMAGE);
    assert_int_equal(pickle_failure(BYTES(spare_pixels), 99), ERR_BAD_IMAGE);
    assert_int_equal(pickle_failure(BYTES(negative), 99), ERR_BAD_IMAGE);
    assert_int_equal(pickle_failure(BYTES(not_latin1), 99), ERR_BAD_IMAGE);
}

static void events_are_read_whole_or_not_at_all(void **state)
{
    (void)state;
    static const char call[] = HEADER "\243ocr\222\242jp\304\1x";
    struct event event;
    struct error e;
    assert_int_equal(event_read(BYTES(call), &event, &e), 0);
    assert_true(event.is_call && event_text_is(event.name, "ocr"));
    assert_int_equal(event.arguments.size, 2);
    assert_true(event_text_is(event.arguments.ptr[0], "jp"));
    event_free(&event);
    for (size_t size = 0; size < sizeof call - 1; size++) {
        assert_int_equal(event_read(call, size, &event, &e), -1);
        assert_int_equal(event.is_call, size >= sizeof HEADER - 1);
        event_free(&event);
    }
}

static void a_claim_of_billions_allocates_nothing(void **state)
{
    (void)state;
    struct event event;
    struct error e;
    assert_int_equal(event_read(BYTES(HEADER "\243ocr\335\377\377\377\377"), &event, &e), -1);
    assert_int_equal(e.cause, ERR_TOO_LARGE);
    event_free(&event);
}

static struct client_id client(int number)
{
    return (struct client_id){2, {number % 256, number / 256}};
}

static const char *kept(struct alphabets *table, int number, double now)
{
    struct client_id id = client(number);
    return alphabets_get(table, &id, "jp", now);
}

static void alphabets_are_bounded_and_expire(void **state)
{
    (void)state;
    struct alphabets table = {0};
    struct error e;
    for (int number = 0; number <= ALPHABETS_MAX; number++) {
        struct client_id id = client(number);
        assert_int_equal(alphabets_set(&table, &id, "jp", number ? "b" : "a", number, &e), 0);
        assert_string_equal(kept(&table, 0, number + 0.5), "a");
    }
    assert_null(kept(&table, 1, 2000));
    assert_string_equal(kept(&table, 2, 2000), "b");
    assert_string_equal(kept(&table, 2, 1999 + ALPHABET_IDLE_SECONDS), "b");
    assert_int_equal(table.count, 1);
    alphabets_free(&table);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pickles_give_their_pixels),
        cmocka_unit_test(pickles_must_hold_what_they_claim),
        cmocka_unit_test(events_are_read_whole_or_not_at_all),
        cmocka_unit_test(a_claim_of_billions_allocates_nothing),
        cmocka_unit_test(alphabets_are_bounded_and_expire),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
