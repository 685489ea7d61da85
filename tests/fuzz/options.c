/* The input is a JSON object of options, or else lines of key=value. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "ocr/request.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check(int status, const struct error *e)
{
    if (status < 0 && (e->cause == ERR_NONE || !utf8_is_text(e->text, strlen(e->text))))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct pool pool = {0};
    struct ocr_options options = ocr_default_options;
    struct option_target target = {.table = ocr_option_table, .values = &options, .pool = &pool};
    struct error e;

    json_t *object = json_loadb((const char *)data, size, JSON_ALLOW_NUL, NULL), *value;
    const char *key;
    json_object_foreach (object, key, value)
        check(option_set_json(&target, key, value, &e), &e);
    char *rest = object ? NULL : pool_strndup(&pool, (const char *)data, size);
    for (char *line; (line = strsep(&rest, "\n"));) {
        key = strsep(&line, "=");
        check(option_set(&target, key, line, line ? strlen(line) : 0, &e), &e);
    }

    struct ocr_area area = options.area;
    if ((area.given && (area.x2 <= area.x1 || area.y2 <= area.y1)) || options.threshold < 1)
        abort();
    json_decref(object);
    pool_free(&pool);
    return 0;
}
