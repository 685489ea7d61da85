#include "daemon/http/umi_routes.h"

#include <string.h>
#include <time.h>

#include "daemon/http/ocr_routes.h"
#include "daemon/http/umi_layout.h"
#include "render/reply.h"
#include "sys/clock.h"

enum { UMI_FOUND = 100, UMI_NO_TEXT = 101 };

static const struct language {
    const char *value, *title, *model;
    const char *prefix; /* of PP-OCR's model for it, which wins if it is installed */
} languages[] = {
    {"models/config_chinese.txt", "简体中文", "cnocr", NULL},
    {"models/config_en.txt", "English", "en", NULL},
    {"models/config_chinese_cht(v2).txt", "繁體中文", "tw", NULL},
    {"models/config_japan.txt", "日本語", "jp", NULL},
    {"models/config_korean.txt", "한국어", "ko", "korean"},
    {"models/config_cyrillic.txt", "Русский", "ru", "cyrillic"},
};

struct umi_request {
    double start;
    bool as_text;
    const struct umi_parser *parser;
    struct ignored_area {
        double x1, y1, x2, y2;
    } * ignored;
    size_t ignored_count;
};

/* NULL if none is loaded. */
static const char *model_for(const struct language *language, const struct catalog *catalog)
{
    const char *found = NULL;
    for (size_t i = 0; i < catalog->count; i++) {
        const char *name = catalog->models[i]->name, *prefix = language->prefix;
        if (catalog->models[i]->spec.kind != KIND_RECOGNISER)
            continue;
        if (prefix && strncmp(name, prefix, strlen(prefix)) == 0)
            return name;
        found = strcmp(name, language->model) == 0 ? name : found;
    }
    return found;
}

/* Its Paddle edition names a file, and its Rapid edition a title, perhaps with a version after. */
static bool names_language(const char *name, const struct language *language)
{
    const size_t length = strlen(language->title);
    return strcmp(name, language->value) == 0 ||
           (strncmp(name, language->title, length) == 0 && (!name[length] || name[length] == '('));
}

static int set_language(struct call *call, const char *name, struct error *e)
{
    struct ocr_options *options = &call->request.outer.options;
    if (!name || options->model) /* one in the URL wins, as a client may offer no other choice */
        return 0;
    for (const struct language *l = languages; l < languages + COUNT_OF(languages); l++) {
        if (names_language(name, l)) {
            const char *loaded = model_for(l, &call->setup->catalog);
            name = loaded ? loaded : l->model;
        }
    }
    options->model = pool_strdup(&call->request.pool, name);
    return options->model ? 0 : fail_no_memory(e);
}

static int set_parser(struct umi_request *umi, const char *name, struct error *e)
{
    for (umi->parser = umi_parsers; umi->parser->name; umi->parser++)
        if (!name || strcmp(name, umi->parser->name) == 0)
            return 0;
    return fail(e, ERR_BAD_OPTION,
                "option 'tbpu.parser' has no value '%.40s'; see /api/ocr/get_options", name);
}

static int set_ignored(struct umi_request *umi, json_t *areas, struct pool *pool, struct error *e)
{
    umi->ignored_count = json_array_size(areas);
    umi->ignored = pool_alloc(pool, umi->ignored_count + 1, sizeof *umi->ignored);
    if (!umi->ignored)
        return fail_no_memory(e);
    bool is_sound = !areas || json_is_null(areas) || json_is_array(areas);
    for (size_t i = 0; is_sound && i < umi->ignored_count; i++) {
        struct ignored_area a = {0};
        is_sound =
            json_unpack(json_array_get(areas, i), "[[FF!][FF!]!]", &a.x1, &a.y1, &a.x2, &a.y2) == 0;
        umi->ignored[i] = (struct ignored_area){MIN(a.x1, a.x2), MIN(a.y1, a.y2), MAX(a.x1, a.x2),
                                                MAX(a.y1, a.y2)};
    }
    return is_sound ? 0
                    : fail(e, ERR_BAD_OPTION,
                           "option 'tbpu.ignoreArea' must be a list of [[x1,y1],[x2,y2]]");
}

static int get_text(json_t *options, const char *key, const char **out, struct error *e)
{
    json_t *value = json_object_get(options, key);
    *out = json_string_value(value);
    return *out || !value || json_is_null(value)
               ? 0
               : fail(e, ERR_BAD_OPTION, "option '%s' must be a string", key);
}

static int read_document(struct call *call, struct document *document, struct error *e)
{
    struct umi_request *umi = call->context;
    json_t *image = json_object_get(document->root, "base64");
    json_t *options = json_object_get(document->root, "options");
    const char *language, *format, *parser;
    if (!image)
        return fail(e, ERR_BAD_REQUEST, "the JSON has no 'base64': the image file's bytes");
    if (options && !json_is_null(options) && !json_is_object(options))
        return fail(e, ERR_BAD_REQUEST, "'options' must be an object");
    if (document_image(document, image, &call->request.outer.image, e) < 0 ||
        get_text(options, "ocr.language", &language, e) < 0 ||
        get_text(options, "data.format", &format, e) < 0 ||
        get_text(options, "tbpu.parser", &parser, e) < 0 || set_language(call, language, e) < 0 ||
        set_parser(umi, parser, e) < 0)
        return -1;
    umi->as_text = format && strcmp(format, "text") == 0;
    if (format && !umi->as_text && strcmp(format, "dict") != 0)
        return fail(e, ERR_BAD_OPTION, "option 'data.format' must be dict or text");
    return set_ignored(umi, json_object_get(options, "tbpu.ignoreArea"), &call->request.pool, e);
}

int umi_parse(struct call *call, struct error *e)
{
    const struct umi_request umi = {.start = clock_seconds()};
    call->context = pool_copy(&call->request.pool, &umi, sizeof umi);
    if (!call->context)
        return fail_no_memory(e);
    struct allowance left;
    if (request_parse_query(&call->request, &call->upload, &call->setup->settings, &left, e) < 0)
        return -1;
    struct document document;
    const struct bytes body = without_bom(call->upload.body);
    int status = document_parse(&document, "base64", body.data, body.size, &left, e);
    status = status < 0 ? fail_in(e, "the body") : read_document(call, &document, e);
    document_free(&document);
    return status;
}

int umi_route_prepare(struct job *job, struct error *e)
{
    struct call *call = (struct call *)job;
    return umi_parse(call, e) < 0 ? -1 : ocr_route_start_screen(call, e);
}

static bool is_ignored(const struct umi_request *umi, struct box box)
{
    for (const struct ignored_area *a = umi->ignored; a < umi->ignored + umi->ignored_count; a++)
        if (box.x1 >= a->x1 && box.y1 >= a->y1 && box.x2 <= a->x2 && box.y2 <= a->y2)
            return true;
    return false;
}

static void put_times(struct buffer *out, const struct umi_request *umi)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    const double taken = umi ? clock_seconds() - umi->start : 0;
    buffer_printf(out, ",\"time\":%.6f,\"timestamp\":%.6f", taken,
                  (double)now.tv_sec + (double)now.tv_nsec * 1e-9 - taken);
}

static void put_items(struct buffer *out, const struct umi_item *items, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        buffer_puts(out, i ? ",{\"text\":" : "[{\"text\":");
        reply_string(out, items[i].line.text);
        buffer_printf(out, ",\"score\":%.4f,\"box\":", items[i].line.score);
        reply_corners(out, &items[i].line);
        buffer_puts(out, ",\"end\":");
        reply_string(out, items[i].end);
        buffer_puts(out, i + 1 < count ? "}" : "}]");
    }
}

static void put_text(struct buffer *out, const struct umi_item *items, size_t count)
{
    struct buffer text = {0};
    for (size_t i = 0; i < count; i++)
        buffer_printf(&text, "%s%s", i ? items[i - 1].end : "", items[i].line.text);
    reply_string(out, text.failed ? "" : text.data);
    out->failed |= text.failed;
    buffer_free(&text);
}

int umi_route_answer(struct call *call, struct buffer *out, struct error *e)
{
    const struct umi_request *umi = call->context;
    const struct ocr_result *result = ocr_route_result(call, e);
    if (!result)
        return -1;
    struct pool pool = {0};
    struct ocr_line *kept = pool_alloc(&pool, result->line_count, sizeof *kept);
    size_t count = 0;
    for (size_t i = 0; kept && i < result->line_count; i++)
        if (!is_ignored(umi, result->lines[i].box))
            kept[count++] = result->lines[i];
    const struct umi_item *items = kept ? umi_lay_out(umi->parser, kept, &count, &pool) : NULL;
    buffer_printf(out, "{\"code\":%d,\"data\":", count > 0 ? UMI_FOUND : UMI_NO_TEXT);
    if (!items)
        out->failed = true;
    else if (count == 0)
        reply_string(out, "no text was found");
    else
        (umi->as_text ? put_text : put_items)(out, items, count);
    pool_free(&pool);
    put_times(out, call->context);
    buffer_puts(out, "}\n");
    return 0;
}

int umi_route_refuse(struct call *call, struct buffer *out)
{
    const struct error *failure = &call->report.failure;
    const int status = error_http_status(failure->cause);
    buffer_printf(out, "{\"code\":%d,\"data\":", status);
    reply_string(out, failure->text);
    put_times(out, call->context);
    buffer_printf(out, ",\"error\":{\"code\":\"%s\",\"message\":", error_code(failure->cause));
    reply_string(out, failure->text);
    buffer_puts(out, "}}");
    /* Its clients read a fault in their request from `code`, and take a status for the server's. */
    return status == 400 || status == 404 || status == 415 || status == 422 ? 200 : status;
}

static void put_choice(struct buffer *out, const char *value, const char *title, size_t *count)
{
    buffer_puts(out, (*count)++ ? ",[" : "[");
    reply_string(out, value);
    buffer_puts(out, ",");
    reply_string(out, title);
    buffer_puts(out, "]");
}

#define NO_EFFECT "\"toolTip\":\"Accepted, and has no effect.\""

int umi_route_options(struct call *call, struct buffer *out, struct error *e)
{
    (void)e;
    const struct catalog *catalog = &call->setup->catalog;
    const char *preset = call->setup->settings.default_model;
    size_t count = 0;
    buffer_puts(out, "{\"ocr.language\":{\"title\":\"Language or model\",\"optionsList\":[");
    for (const struct language *l = languages; l < languages + COUNT_OF(languages); l++) {
        const char *model = model_for(l, catalog);
        if (model)
            put_choice(out, l->value, l->title, &count);
        if (model && strcmp(model, preset) == 0)
            preset = l->value;
    }
    for (size_t i = 0; i < catalog->count; i++)
        if (catalog->models[i]->spec.kind == KIND_RECOGNISER)
            put_choice(out, catalog->models[i]->name, catalog->models[i]->name, &count);
    buffer_puts(out, "],\"type\":\"enum\",\"default\":");
    reply_string(out, preset);
    buffer_puts(
        out,
        "},\"ocr.cls\":{\"title\":\"Turn text upright\"," NO_EFFECT
        ",\"type\":\"boolean\",\"default\":false},"
        "\"ocr.limit_side_len\":{\"title\":\"Longest side\"," NO_EFFECT
        ",\"optionsList\":[[960,\"960\"],[2880,\"2880\"],[4320,\"4320\"],[999999,\"No limit\"]],"
        "\"type\":\"enum\",\"default\":960},"
        "\"tbpu.parser\":{\"title\":\"Layout\",\"optionsList\":[");
    count = 0;
    for (const struct umi_parser *parser = umi_parsers; parser->name; parser++)
        put_choice(out, parser->name, parser->title, &count);
    buffer_printf(out, "],\"type\":\"enum\",\"default\":\"%s\"},", umi_parsers->name);
    buffer_puts(
        out,
        "\"tbpu.ignoreArea\":{\"title\":\"Ignored areas\",\"toolTip\":\"A list of "
        "[[x1,y1],[x2,y2]]. Text wholly inside one is dropped.\",\"type\":\"var\",\"default\":[]},"
        "\"data.format\":{\"title\":\"Form of data\",\"optionsList\":[[\"dict\",\"Runs with their "
        "boxes\"],[\"text\",\"Plain text\"]],\"type\":\"enum\",\"default\":\"dict\"}}\n");
    return 0;
}
