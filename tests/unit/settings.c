/* Config files and variables. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>
#undef fail

#include "daemon/service/address.h"
#include "daemon/service/setup.h"

static struct settings settings;
static struct error e;

static int reset(void **state)
{
    (void)state;
    settings_free(&settings);
    return 0;
}

static int parse(const char *text)
{
    settings_free(&settings);
    assert_int_equal(settings_preset(&settings, &e), 0);
    return settings_parse(&settings, "a.conf", text, strlen(text), &e);
}

static void assert_refused(const char *text, const char *place, const char *words)
{
    assert_int_equal(parse(text), -1);
    assert_int_equal(e.cause, ERR_BAD_CONFIG);
    if (strncmp(e.text, place, strlen(place)) != 0 || !strstr(e.text, words))
        assert_string_equal(e.text, words);
}

static void the_limits_default_to_those_of_the_recogniser(void **state)
{
    (void)state;
    assert_int_equal(parse(""), 0);
    assert_memory_equal(&settings.limits, &ocr_default_limits, sizeof settings.limits);
}

static void files_read_alike_however_they_were_saved(void **state)
{
    (void)state;
    static const char *const files[] = {
        "workers = 3\nmodels = /a#1\nmodels = /b c\nmax_body = 1MiB\n",
        "\xef\xbb\xbfworkers = 3\r\nmodels = /a#1\r\nmodels = /b c\r\nmax_body = 1MiB\r\n\r\n \r\n",
        "workers=3\rmodels=/a#1\rmodels=/b c\rmax_body=1048576",
        "[Server]\n  WORKERS: 3\n\tModels = /a#1\n  models = /b c \n[limits]\nMax-Body = 1M\n",
        "; it's\nworkers = 3 # three\nmodels = '/a#1' ; one\nmodels=\"/b c\"\nmax_body = \"1MiB\"",
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        assert_int_equal(parse(files[i]), 0);
        assert_int_equal(settings.workers, 3);
        assert_int_equal(settings.models.count, 2);
        assert_string_equal(settings.models.items[0], "/a#1");
        assert_string_equal(settings.models.items[1], "/b c");
        assert_int_equal(settings.max_body, MIB);
    }
}

static void a_mistake_names_its_line(void **state)
{
    (void)state;
    assert_refused("# a\n\nwokers = 3\n", "a.conf:3: ", "did you mean 'workers'");
    assert_refused("workers = 3\r\nmax_body = much\r\n", "a.conf:2: ", "max_body");
    assert_refused("workers 3\nwokers = 3\n", "a.conf:1: ", "key = value");
    assert_refused("workers = 3\nworkers = 4\n", "a.conf:2: ", "already set");
    assert_refused("[jp]\nworkers = 3\n", "a.conf:2: ", "[jp]");
    assert_refused("\nlisten = localhost\n", "a.conf:2: ", "no address");
    assert_refused("cors_origins = example.org\n", "a.conf:1: ", "not one origin");
    assert_refused("models = \"/a\n", "a.conf:1: ", "closing quote");
    assert_refused("\nworkers =\u00a03\n", "a.conf:2: ", "no-break space");
    assert_refused("log_text =\n", "a.conf:1: ", "true or false");
    assert_refused("socket_mode = 0680\n", "a.conf:1: ", "octal");
}

static void a_long_line_is_never_cut_short(void **state)
{
    (void)state;
    char text[600] = "models = /";
    memset(text + strlen(text), 'a', 500);
    assert_int_equal(parse(text), 0);
    assert_int_equal(strlen(settings.models.items[0]), 501);
    text[0] = '#';
    assert_int_equal(parse(text), 0);
}

static void variables_replace_lists_and_split_them(void **state)
{
    (void)state;
    assert_int_equal(parse("models = /old\nworkers = 3"), 0);
    clearenv();
    setenv("CNOCRD_MODELS", "/a,b:/c", 1);
    setenv("CNOCRD_LISTEN", "[::1]:80, unix:/s", 1);
    setenv("CNOCRD_WORKERS", "", 1);
    assert_int_equal(settings_read_environment(&settings, &e), 0);
    assert_int_equal(settings.models.count, 2);
    assert_string_equal(settings.models.items[0], "/a,b");
    assert_string_equal(settings.listen.items[1], "unix:/s");
    assert_int_equal(settings.workers, 3);
}

static void addresses_have_four_forms(void **state)
{
    (void)state;
    struct address a;
    assert_int_equal(address_parse("[::1]:0", &a, &e), 0);
    assert_string_equal(a.host, "::1");
    assert_int_equal(address_parse("localhost:80", &a, &e), 0);
    assert_string_equal(a.port, "80");
    assert_int_equal(address_parse("8000", &a, &e), 0);
    assert_string_equal(a.host, "127.0.0.1");
    assert_int_equal(address_parse("unix:a:1", &a, &e), 0);
    assert_string_equal(a.path, "a:1");
    static const char *const bad[] = {"",    ":80",   "::1:80", "[::1]",      "a:65536",
                                      "[:1", "[]:80", "unix:",  "http://a:80"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_int_equal(address_parse(bad[i], &a, &e), -1);
}

static int workers_for(const char *config, int cpus, double bytes)
{
    assert_int_equal(parse(config), 0);
    return setup_workers(&(struct setup){.settings = settings}, cpus, bytes);
}

static void many_workers_start_only_if_memory_holds_them(void **state)
{
    (void)state;
    assert_int_equal(workers_for("", 64, INFINITY), 64);
    assert_int_equal(workers_for("", 64, 0x1p33), 10);
    assert_int_equal(workers_for("max_pixels = 4000000", 64, 0x1p33), 64);
    assert_int_equal(workers_for("workers = 40", 64, 0x1p33), 40);
    assert_int_equal(workers_for("", 64, 1e8), 8);
    assert_int_equal(workers_for("", 2, 1e8), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_limits_default_to_those_of_the_recogniser),
        cmocka_unit_test(files_read_alike_however_they_were_saved),
        cmocka_unit_test(a_mistake_names_its_line),
        cmocka_unit_test(a_long_line_is_never_cut_short),
        cmocka_unit_test(variables_replace_lists_and_split_them),
        cmocka_unit_test(addresses_have_four_forms),
        cmocka_unit_test(many_workers_start_only_if_memory_holds_them),
    };
    return cmocka_run_group_tests(tests, NULL, reset);
}
