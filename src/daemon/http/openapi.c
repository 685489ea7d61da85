/* openapi.json has the routes and the replies. The options and the error codes are added here, from
 * the tables that the daemon itself goes by. */
#include "daemon/http/openapi.h"

#include <jansson.h>

#include <string.h>

#include "ocr/request.h"

static const unsigned char outline[] = {
#include "daemon/http/openapi.json.inc"
};

static json_t *member(json_t *object, const char *key, const char *inner_key)
{
    return json_object_get(json_object_get(object, key), inner_key);
}

/* A query or a form has no arrays of numbers, so there only the first form, a string, will do. */
static json_t *text_schema(const struct option_spec *spec)
{
    json_t *schema = option_schema(spec);
    json_t *string = json_array_get(json_object_get(schema, "anyOf"), 0);
    if (string) {
        json_object_update(schema, string);
        json_object_del(schema, "anyOf");
    }
    return schema;
}

static void add_parameter(json_t *document, const char *path, const struct option_spec *spec)
{
    json_t *operation = json_object_get(member(document, "paths", path), "post");
    if (!json_object_get(operation, "parameters"))
        json_object_set_new(operation, "parameters", json_array());
    json_t *schema = text_schema(spec);
    json_object_del(schema, "description");
    json_array_append_new(json_object_get(operation, "parameters"),
                          json_pack("{ssssssso}", "name", spec->name, "in", "query", "description",
                                    spec->help, "schema", schema));
}

static void add_property(json_t *schemas, const char *name, const char *key, json_t *schema)
{
    json_object_set_new(member(schemas, name, "properties"), key, schema);
}

static void add_option(json_t *document, const struct option_spec *spec)
{
    json_t *schemas = member(document, "components", "schemas");
    add_parameter(document, "/ocr", spec);
    add_property(schemas, "Request", spec->name, option_schema(spec));
    add_property(schemas, "Form", spec->name, text_schema(spec));
    if (strcmp(spec->name, "format") == 0) /* a batch is always answered in JSON */
        return;
    add_parameter(document, "/ocr/batch", spec);
    add_property(schemas, "Batch", spec->name, option_schema(spec));
    add_property(schemas, "BatchForm", spec->name, text_schema(spec));
    /* A generated client would send the default, and so override what the item should inherit. */
    json_t *inherited = option_schema(spec);
    json_object_del(inherited, "default");
    add_property(schemas, "Item", spec->name, inherited);
}

static int append(const char *text, size_t size, void *out)
{
    buffer_append(out, text, size);
    return 0;
}

void openapi_document(struct buffer *out)
{
    json_t *document = json_loadb((const char *)outline, sizeof outline, 0, NULL);
    json_object_set_new(json_object_get(document, "info"), "version", json_string(PACKAGE_VERSION));
    for (const struct option_spec *spec = ocr_option_table; spec->name; spec++)
        add_option(document, spec);

    json_t *codes = json_array();
    for (int cause = ERR_NONE + 1; cause < ERR_ABANDONED; cause++)
        json_array_append_new(codes, json_string(error_code((enum error_cause)cause)));
    json_object_set_new(json_object_get(member(document, "components", "schemas"), "ErrorCode"),
                        "enum", codes);

    if (!document || json_dump_callback(document, append, out, JSON_COMPACT) < 0)
        out->failed = true;
    buffer_puts(out, "\n");
    json_decref(document);
}
