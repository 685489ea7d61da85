/* Base64, multipart and JSON, through the parser of requests. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#undef fail

#include "daemon/http/base64.h"
#include "daemon/http/upload.h"

#define FORM "multipart/form-data; boundary=b"
#define PART(disposition, content) \
    "--b\r\nContent-Disposition: form-data; " disposition "\r\n\r\n" content "\r\n"

static struct request request;
static struct error e;

static int reset(void **state)
{
    (void)state;
    pool_free(&request.pool);
    request = (struct request){0};
    return 0;
}

static int parse_as(bool batch, const char *type, const char *body)
{
    reset(NULL);
    struct settings settings = {.limits = ocr_default_limits, .max_items = 3};
    struct upload upload = {.content_type = type,
                            .body = {pool_strdup(&request.pool, body), strlen(body)}};
    return (batch ? request_parse_batch : request_parse)(&request, &upload, &settings, &e);
}

static void assert_bytes(struct bytes bytes, const char *expected)
{
    assert_int_equal(bytes.size, strlen(expected));
    assert_memory_equal(bytes.data, expected, bytes.size);
}

static void assert_image(const char *type, const char *body, const char *image)
{
    if (parse_as(false, type, body) < 0)
        assert_string_equal(e.text, "");
    assert_bytes(request.outer.image, image);
}

static void assert_refused(bool batch, const char *type, const char *body, const char *words)
{
    assert_int_equal(parse_as(batch, type, body), -1);
    if (!strstr(e.text, words))
        assert_string_equal(e.text, words);
}

static uint32_t next_random(uint32_t *seed)
{
    *seed = *seed * 1664525 + 1013904223;
    return *seed >> 8;
}

static void base64_survives_a_round_trip_with_line_breaks_anywhere(void **state)
{
    (void)state;
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint32_t seed = 1;
    for (size_t size = 0; size < 200; size++) {
        uint8_t data[202] = {0};
        for (size_t i = 0; i < size; i++)
            data[i] = next_random(&seed);
        char text[1024];
        size_t length = 0;
        for (size_t bit = 0; bit < 8 * size; bit += 6) {
            text[length++] =
                digits[(data[bit / 8] << 8 | data[bit / 8 + 1]) >> (10 - bit % 8) & 63];
            if (next_random(&seed) % 11 == 0)
                text[length++] = '\n';
        }
        if (size % 2 && size % 3)
            text[length++] = '=';
        assert_int_equal(base64_decode(text, &length, &e), 0);
        assert_int_equal(length, size);
        assert_int_equal(memcmp(text, data, size), 0);
    }
}

static void json_takes_images_as_encoders_write_them(void **state)
{
    (void)state;
    static const char *const bodies[] = {
        "{\"image\":\"Pz8/Pj4+QQ==\"}",
        "{\"image\":\"Pz8_Pj4-QQ\"}",
        "{\"image\":\"Pz8\\/Pj4\\u002BQQ\\u003d\\u003d\"}",
        "{\"image\":\"Pz8/\\r\\nPj4+\nQQ==\\n\"}",
        "\xef\xbb\xbf {\r\n \"image\" :\t\"data:image\\/png;base64,Pz8/Pj4+QQ==\" }\n",
        "{\"choices\":[\"image\",\"\\\"image\\\":\\\"\\\\\"],\"image\":\"Pz8/Pj4+QQ\"}",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        assert_image(i % 2 ? "application/json" : NULL, bodies[i], "\?\?\?>>>A");
    assert_string_equal(request.outer.options.choices.items[1], "\"image\":\"\\");
}

static void bad_json_is_refused_in_words(void **state)
{
    (void)state;
    assert_refused(false, NULL, "{\"image\":\"QQ\",\n}", "not valid JSON on line 2");
    assert_refused(false, NULL, "{\"image\":\"QQ", "not valid JSON");
    assert_refused(false, NULL, "{\"image\":\"QQ\",\"image\":\"QQ\"}", "duplicate");
    assert_refused(false, NULL, "{\"image\":\"/tmp/a.png\"}", "not a path");
    assert_refused(false, NULL, "{\"image\":\"QQ==QQ==\"}", "not base64");
    assert_refused(false, NULL, "{\"image\":\"QUJDR\"}", "cut short");
    assert_refused(false, NULL, "{\"image\":0}", "must be a string");
    assert_refused(false, NULL, "{\"\\u0069mage\":\"#7\"}", "must be a string");
    assert_refused(false, NULL, "{\"model\":\"jp\"}", "has no 'image'");
    assert_refused(false, NULL, "{\"items\":[]}", "/ocr/batch");
    assert_refused(false, "application/json", "[1]", "must be an object");
}

static void forms_are_read_as_clients_write_them(void **state)
{
    (void)state;
    const char *plain = PART("name=\"image\"", "A\r\n--bb\r\n") "--b--\r\n";
    assert_image(FORM, plain, "A\r\n--bb\r\n");
    assert_image(FORM "; charset=utf-8", plain, "A\r\n--bb\r\n");
    assert_image("Multipart/Form-Data;Boundary=\"b\"", plain, "A\r\n--bb\r\n");
    assert_image(FORM, "preamble\r\n" PART("name=f;filename=a.png", "A") "--b--", "A");
    assert_image(FORM, PART("filename=\"; name=model\"; name=\"f\"", "A") "--b--", "A");
    assert_image(FORM, PART("name=f; filename*=UTF-8''a", "A") "--b--", "A");
    assert_image(FORM, "--b\ncontent-disposition:form-data;name=image\n\nA\r\n--b--", "A\r");
    assert_image(FORM, PART("name=model; filename=m", "jp") PART("name=f; filename=a", "A") "--b--",
                 "A");
    assert_string_equal(request.outer.options.model, "jp");
}

static void bad_forms_are_refused_in_words(void **state)
{
    (void)state;
    assert_refused(false, "multipart/form-data", "A", "no boundary");
    assert_refused(false, FORM, "A", "does not hold");
    assert_refused(false, FORM, PART("name=image", "A"), "closing boundary");
    assert_refused(false, FORM, PART("name=model", "jp") "--b--", "no file");
    assert_refused(false, FORM, PART("name=image", "A") PART("name=image", "B") "--b--", "2 files");
    assert_refused(false, FORM, PART("name=luma", "1") PART("name=LUMA", "0") "--b--", "twice");
}

static void fields_left_blank_are_as_if_absent(void **state)
{
    (void)state;
    assert_image(FORM,
                 PART("name=threshold", "") PART("name=layout", "") PART("name=compat", "")
                     PART("name=f; filename=\"\"", "") PART("name=g; filename=a", "A") "--b--",
                 "A");
    assert_false(request.outer.options.compat);
    assert_image(NULL, "letter=&format=&image=QQ", "A");
    assert_refused(false, FORM, PART("name=image; filename=\"\"", "") "--b--", "no file");
    assert_image(FORM, PART("name=image; filename=empty.png", "") "--b--", "");
}

static void urlencoded_forms_hold_base64(void **state)
{
    (void)state;
    assert_image(NULL, "image=Pz8/Pj4+QQ==", "\?\?\?>>>A");
    assert_image("application/x-www-form-urlencoded",
                 "choices=a+%2b%zz%4&&image=data%3A;base64%2CPz8%2FPj4%2BQQ%3D%3D%0A",
                 "\?\?\?>>>A");
    assert_string_equal(request.outer.options.choices.items[0], "a +%zz%4");
    assert_image(NULL, "GIF89a=\1", "GIF89a=\1");
    assert_refused(false, NULL, "image=a.png", "not a path");
    assert_refused(false, NULL, "img=QQ", "unknown option 'img'");
    assert_refused(false, NULL, "image=QQ&a%00=1", "NUL");
    assert_int_equal(parse_as(true, NULL, "image=QQ&image=Qg"), 0);
    assert_bytes(request.items[1].image, "B");
}

static void items_inherit_and_fail_alone(void **state)
{
    (void)state;
    assert_int_equal(parse_as(true, NULL,
                              "{\"items\":[{\"choices\":[\"b\"]},{\"modle\":1},"
                              "{\"image\":\"Qg\",\"model\":\"tw\"}],"
                              "\"image\":\"QQ\",\"model\":\"jp\",\"choices\":[\"a\",\"c\"]}"),
                     0);
    const struct item *items = request.items;
    assert_bytes(items[0].image, "A");
    assert_string_equal(items[0].options.model, "jp");
    assert_int_equal(items[0].options.choices.count, 1);
    assert_int_equal(items[1].failure->cause, ERR_BAD_OPTION);
    assert_bytes(items[2].image, "B");
    assert_string_equal(items[2].options.model, "tw");
    assert_string_equal(items[2].options.choices.items[0], "a");

    assert_refused(true, NULL, "{\"items\":[{},{},{},{}]}", "max_items");
    assert_refused(true, NULL, "{\"image\":\"QQ\"}", "needs 'items'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(base64_survives_a_round_trip_with_line_breaks_anywhere),
        cmocka_unit_test(json_takes_images_as_encoders_write_them),
        cmocka_unit_test(bad_json_is_refused_in_words),
        cmocka_unit_test(forms_are_read_as_clients_write_them),
        cmocka_unit_test(bad_forms_are_refused_in_words),
        cmocka_unit_test(fields_left_blank_are_as_if_absent),
        cmocka_unit_test(urlencoded_forms_hold_base64),
        cmocka_unit_test(items_inherit_and_fail_alone),
    };
    return cmocka_run_group_tests(tests, NULL, reset);
}
