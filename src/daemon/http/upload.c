#include "daemon/http/upload.h"

#include <string.h>
#include <strings.h>

#include "daemon/http/base64.h"
#include "daemon/http/urlencoded.h"

enum { BYTES_PER_CHOICE = 400, VALUES_PER_CHOICE = 20 };

struct upload_parser {
    struct request *request;
    const struct settings *settings;
    bool batch;
    struct allowance allowance;
};

static struct option_target target_of(struct upload_parser *p, struct item *item)
{
    return (struct option_target){ocr_option_table, &item->options, &p->request->pool, 0};
}

/* Clients and proxies disagree on which of two values wins, so neither does. */
static int set_once(struct option_target *target, const char *key, const char *text, size_t size,
                    struct error *e)
{
    const struct option_spec *spec = option_find(target->table, key);
    if (spec && spec->type->takes != TAKES_STRINGS && option_given(target, key))
        return fail(e, ERR_BAD_OPTION, "option '%s' is given twice; give it once", spec->name);
    return option_set(target, key, text, size, e);
}

/* Unescapes a field of a query or a form, and sets its option. */
static int set_escaped(struct upload_parser *p, struct option_target *target, struct part *field,
                       struct error *e)
{
    struct ocr_options *options = target->values;
    bool has_stray_plus = urlencoded_has_stray_plus(field);
    urlencoded_unescape(field, false);
    if (allowance_take(&p->allowance, field->data, field->size, e) < 0 ||
        set_once(target, field->name, field->data, field->size, e) < 0)
        return -1;
    if (has_stray_plus && strcasecmp(field->name, "pattern") == 0)
        options->lost_plus.pattern = options->pattern;
    if (has_stray_plus && strcasecmp(field->name, "alphabet") == 0)
        options->lost_plus.alphabet = options->alphabet;
    return 0;
}

static int parse_query(struct upload_parser *p, const struct upload *upload, struct error *e)
{
    struct option_target target = target_of(p, &p->request->outer);
    struct bytes rest = upload->query;
    struct part field;
    int status;
    while ((status = urlencoded_next_escaped(&rest, &field, e)) > 0)
        if (set_escaped(p, &target, &field, e) < 0)
            return -1;
    return status;
}

static int allocate_items(struct upload_parser *p, size_t count, struct error *e)
{
    struct request *r = p->request;
    if (count > (size_t)p->settings->max_items)
        return fail(e, ERR_TOO_LARGE,
                    "the batch has %zu items, over the limit of %d (max_items); split it", count,
                    p->settings->max_items);
    r->items = pool_alloc(&r->pool, count, sizeof *r->items);
    if (!r->items)
        return fail_no_memory(e);
    r->item_count = count;
    for (size_t i = 0; i < count; i++)
        r->items[i].options = r->outer.options;
    return 0;
}

static int check_item(const struct upload_parser *p, const struct item *item, struct error *e)
{
    if (p->batch && item->options.format != OCR_FORMAT_JSON)
        return fail(e, ERR_BAD_OPTION, "a batch is answered in JSON only; leave 'format' out");
    return 0;
}

/* The image and the options in a JSON object. */
static int parse_object(struct upload_parser *p, struct document *document, json_t *object,
                        struct item *item, struct error *e)
{
    struct option_target target = target_of(p, item);
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        if (strcmp(key, "image") == 0) {
            if (!json_is_null(value) && document_image(document, value, &item->image, e) < 0)
                return -1;
        } else if (strcmp(key, "items") == 0 && item == &p->request->outer) {
            if (!p->batch)
                return fail(e, ERR_BAD_OPTION, "'items' belongs in a POST to /ocr/batch");
        } else if (option_set_json(&target, key, value, e) < 0) {
            return -1;
        }
    }
    return 0;
}

static int parse_item(struct upload_parser *p, struct document *document, json_t *object,
                      struct item *item, struct error *e)
{
    if (!json_is_object(object))
        return fail(e, ERR_BAD_REQUEST,
                    "an item must be an object, such as {\"area\": [0,0,90,30]}");
    if (parse_object(p, document, object, item, e) < 0)
        return -1;
    if (!item->image.data)
        item->image = p->request->outer.image;
    if (!item->image.data)
        return fail(e, ERR_BAD_REQUEST, "no image; give the item one, or the batch as a whole");
    return check_item(p, item, e);
}

static int parse_items(struct upload_parser *p, struct document *document, json_t *array,
                       struct error *e)
{
    struct request *r = p->request;
    if (!json_is_array(array))
        return fail(e, ERR_BAD_REQUEST, "a batch needs 'items': an array of objects");
    if (allocate_items(p, json_array_size(array), e) < 0)
        return -1;
    for (size_t i = 0; i < r->item_count; i++) {
        struct error fault;
        if (parse_item(p, document, json_array_get(array, i), &r->items[i], &fault) == 0)
            continue;
        r->items[i].failure = pool_copy(&r->pool, &fault, sizeof fault);
        if (!r->items[i].failure)
            return fail_no_memory(e);
    }
    return 0;
}

static int parse_root(struct upload_parser *p, struct document *document, struct error *e)
{
    struct item *outer = &p->request->outer;
    if (!json_is_object(document->root))
        return fail(e, ERR_BAD_REQUEST, "the JSON must be an object, such as {\"%s\": ...}",
                    p->batch ? "items" : "image");
    if (parse_object(p, document, document->root, outer, e) < 0)
        return -1;
    if (p->batch)
        return parse_items(p, document, json_object_get(document->root, "items"), e);
    if (!outer->image.data)
        return fail(e, ERR_BAD_REQUEST, "the JSON has no 'image': the file's bytes in base64");
    return 0;
}

struct bytes without_bom(struct bytes text)
{
    bool has_bom = text.size >= 3 && memcmp(text.data, "\xef\xbb\xbf", 3) == 0;
    return has_bom ? (struct bytes){text.data + 3, text.size - 3} : text;
}

/* As PowerShell 5 and Notepad's "Unicode" write it. */
static bool is_wide_text(struct bytes text)
{
    static const char starts[][2] = {"\xff\xfe", "\xfe\xff", "{\0", "\0{", "[\0", "\0["};
    for (size_t i = 0; text.size >= 4 && i < COUNT_OF(starts); i++)
        if (memcmp(text.data, starts[i], 2) == 0 && memchr(text.data, '\0', 4))
            return true;
    return false;
}

/* The whole body, or just the `items` field of a form. */
static int parse_json(struct upload_parser *p, struct bytes text, bool only_items, struct error *e)
{
    const char *what = only_items ? "the field 'items'" : "the body";
    if (is_wide_text(text))
        return fail(e, ERR_BAD_REQUEST, "%s is UTF-16 text; send JSON as UTF-8", what);
    struct document document;
    text = without_bom(text);
    int status = document_parse(&document, "image", text.data, text.size, &p->allowance, e);
    if (status < 0)
        error_prefix(e, "%s", what);
    else if (only_items)
        status = parse_items(p, &document, document.root, e);
    else
        status = parse_root(p, &document, e);
    document_free(&document);
    return status;
}

struct form {
    struct bytes *files; /* room for max_items */
    size_t file_count;
    struct bytes named_image, items;
    size_t named_count; /* of the files, those in a field called "image" */
};

static int add_part(struct upload_parser *p, struct form *form, struct option_target *target,
                    const struct part *part, struct error *e)
{
    if (part->size == 0 && !part->has_file_name) /* a browser sends the fields left blank too */
        return 0;
    struct bytes content = {part->data, part->size};
    bool is_named = strcmp(part->name, "image") == 0;
    if (p->batch && strcmp(part->name, "items") == 0) {
        if (form->items.data)
            return fail(e, ERR_BAD_REQUEST, "the field 'items' is given twice; give it once");
        form->items = content;
        return 0;
    }
    if (!is_named && (!part->is_file || option_find(ocr_option_table, part->name))) {
        if (allowance_take(&p->allowance, part->data, part->size, e) < 0)
            return -1;
        return set_once(target, part->name, part->data, part->size, e);
    }
    if (form->file_count == (size_t)p->settings->max_items)
        return fail(e, ERR_TOO_LARGE, "the form has more files than the limit of %d (max_items)",
                    p->settings->max_items);
    form->files[form->file_count++] = content;
    if (is_named) {
        form->named_image = content;
        form->named_count++;
    }
    return 0;
}

bool upload_has_type(const struct upload *upload, const char *type)
{
    return upload->content_type && strncasecmp(upload->content_type, type, strlen(type)) == 0;
}

static int read_urlencoded(struct upload_parser *p, struct bytes rest, struct form *form,
                           struct error *e)
{
    struct option_target target = target_of(p, &p->request->outer);
    struct part field;
    int status;
    while ((status = urlencoded_next_escaped(&rest, &field, e)) > 0) {
        bool is_image = strcmp(field.name, "image") == 0;
        if (field.size > 0 && option_find(ocr_option_table, field.name)) {
            if (set_escaped(p, &target, &field, e) < 0)
                return -1;
            continue;
        }
        urlencoded_unescape(&field, is_image);
        if (is_image && base64_decode(field.data, &field.size, e) < 0)
            return fail_in(e, "'image'");
        if (add_part(p, form, &target, &field, e) < 0)
            return -1;
    }
    return status;
}

static int read_multipart(struct upload_parser *p, const struct upload *upload, struct form *form,
                          struct error *e)
{
    struct option_target target = target_of(p, &p->request->outer);
    struct multipart multipart;
    struct part part;
    if (multipart_open(&multipart, upload->content_type, upload->body.data, upload->body.size, e) <
        0)
        return -1;
    int status;
    while ((status = multipart_next(&multipart, &part, e)) > 0)
        if (add_part(p, form, &target, &part, e) < 0)
            return -1;
    return status;
}

static int parse_form(struct upload_parser *p, const struct upload *upload, struct error *e)
{
    struct request *r = p->request;
    struct form form = {.files = pool_alloc(&r->pool, p->settings->max_items, sizeof *form.files)};
    if (!form.files)
        return fail_no_memory(e);
    if ((upload_has_type(upload, "multipart/") ? read_multipart(p, upload, &form, e)
                                               : read_urlencoded(p, upload->body, &form, e)) < 0)
        return -1;
    if (form.file_count == 0 && !form.items.data)
        return fail(e, ERR_BAD_REQUEST, "the form has no file; send one in the field 'image'");

    if (p->batch && !form.items.data) {
        if (allocate_items(p, form.file_count, e) < 0)
            return -1;
        for (size_t i = 0; i < form.file_count; i++)
            r->items[i].image = form.files[i];
        return 0;
    }
    if (form.file_count > 1 && form.named_count != 1)
        return fail(e, ERR_BAD_REQUEST, "the form has %zu files; %s", form.file_count,
                    p->batch ? "'items' goes with one" : "send one, or POST them to /ocr/batch");
    r->outer.image = form.named_count ? form.named_image : form.files[0];
    return p->batch ? parse_json(p, form.items, true, e) : 0;
}

static bool starts_as_text(struct bytes body)
{
    for (size_t i = 0; i < MIN(body.size, 32); i++)
        if ((unsigned char)body.data[i] < '\t')
            return false;
    return true;
}

/* The content type is only a hint: curl calls any body a form unless it is told otherwise, and
 * some clients call any body JSON. No image file starts with a brace, though raw pixels may. */
static bool is_json(const struct upload_parser *p, const struct upload *upload)
{
    struct bytes body = without_bom(upload->body);
    size_t start = 0;
    while (start < body.size && body.data[start] && strchr(" \t\r\n", body.data[start]))
        start++;
    bool has_brace = start < body.size && body.data[start] == '{';
    bool labelled = upload_has_type(upload, "application/json");
    if (p->request->outer.options.pixels.width > 0)
        return has_brace && labelled;
    return has_brace || (labelled && starts_as_text(body));
}

static int start(struct upload_parser *p, const struct upload *upload, struct error *e)
{
    size_t choices = MAX(p->settings->limits.max_choices, ocr_default_limits.max_choices);
    p->allowance = (struct allowance){choices * BYTES_PER_CHOICE, choices * VALUES_PER_CHOICE};
    p->request->outer.options = ocr_default_options;
    return parse_query(p, upload, e);
}

static int parse(struct upload_parser *p, const struct upload *upload, struct error *e)
{
    if (start(p, upload, e) < 0)
        return -1;
    if (upload->body.size == 0)
        return fail(e, ERR_BAD_REQUEST,
                    "the body is empty; send an image, as with curl --data-binary @FILE");
    bool is_raw = p->request->outer.options.pixels.width > 0;
    bool is_urlencoded =
        !is_raw && urlencoded_looks_like(upload->body) && starts_as_text(upload->body);
    if (is_urlencoded || upload_has_type(upload, "multipart/"))
        return parse_form(p, upload, e);
    if (!is_raw && is_wide_text(upload->body))
        return parse_json(p, upload->body, false, e);
    if (p->batch && !starts_as_text(upload->body))
        return fail(e, ERR_BAD_REQUEST, "a batch is JSON or a form; POST a bare image to /ocr");
    if (p->batch || is_json(p, upload))
        return parse_json(p, upload->body, false, e);
    p->request->outer.image = upload->body;
    return 0;
}

int request_parse(struct request *request, const struct upload *upload,
                  const struct settings *settings, struct error *e)
{
    return parse(&(struct upload_parser){.request = request, .settings = settings}, upload, e);
}

int request_parse_batch(struct request *request, const struct upload *upload,
                        const struct settings *settings, struct error *e)
{
    struct upload_parser p = {.request = request, .settings = settings, .batch = true};
    return parse(&p, upload, e) < 0 ? -1 : check_item(&p, &request->outer, e);
}

int request_parse_query(struct request *request, const struct upload *upload,
                        const struct settings *settings, struct allowance *left, struct error *e)
{
    struct upload_parser p = {.request = request, .settings = settings};
    int status = start(&p, upload, e);
    *left = p.allowance;
    return status;
}
