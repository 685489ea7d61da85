#include "model/spec.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "base/options.h"

const char *const model_kind_names[] = {"recogniser", "detector", NULL};
const char *const detector_output_names[] = {"dbnet", "bands", NULL};

/* One number for all channels, or one for each. */
static int parse_by_channel(const struct option_spec *row, const char *text, void *field,
                            struct pool *pool, struct error *e)
{
    (void)pool;
    float *values = field;
    int count = 0;
    char *end;
    do {
        double number = strtod(text, &end);
        if (end == text || !(number >= row->min && number <= row->max))
            return fail(e, ERR_BAD_OPTION, "need numbers from %g to %g", row->min, row->max);
        for (int c = count++; c < SPEC_MAX_CHANNELS; c++)
            values[c] = (float)number;
        text = end + 1;
    } while (*end == ',');
    if (*end || (count != 1 && count != SPEC_MAX_CHANNELS))
        return fail(e, ERR_BAD_OPTION, "need one number, or one for each of three channels");
    return 0;
}

static const struct option_type by_channel = {.parse = parse_by_channel, .takes = TAKES_NUMBERS};

#define FIELD(field) OPTION_FIELD(struct model_spec, field)
#define MARGIN(field) .name = #field, .offset = offsetof(struct model_spec, margins.field)

static const struct option_spec spec_table[] = {
    {FIELD(kind), .type = &option_word, .words = model_kind_names},
    {FIELD(network), .type = &option_text, .max = 1024},
    {FIELD(classes), .type = &option_text, .max = 1024},
    {FIELD(output), .type = &option_word, .words = detector_output_names},
    {FIELD(height), .type = &option_int, .min = SPEC_MIN_HEIGHT, .max = SPEC_MAX_HEIGHT},
    {FIELD(channels), .type = &option_word, .words = OPTION_WORDS("grey", "rgb", "bgr")},
    {FIELD(mean), .type = &by_channel, .min = -1, .max = 1},
    {FIELD(std), .type = &by_channel, .min = 0.001, .max = 10},
    {FIELD(blank), .type = &option_word, .words = OPTION_WORDS("first", "last")},
    {FIELD(labels), .type = &option_text, .max = 255},
    {MARGIN(ink_percent), .type = &option_int, .min = 25, .max = 100},
    {MARGIN(margin_percent), .type = &option_int, .min = 0, .max = 200},
    {FIELD(dark_on_white), .type = &option_bool},
    {FIELD(stretch), .type = &option_bool},
    {FIELD(widen_percent), .type = &option_int, .min = 50, .max = 200},
    {0},
};

struct model_spec spec_default(struct margins margins)
{
    return (struct model_spec){.height = 32,
                               .std = {1, 1, 1},
                               .labels = MODEL_LABEL_FILE,
                               .margins = margins,
                               .dark_on_white = true,
                               .widen_percent = 100};
}

static bool varies(const float *values)
{
    return values[0] != values[1] || values[1] != values[2];
}

static bool is_absolute(const char *path)
{
    return path && (path[0] == '/' || path[0] == '\\' || path[1] == ':');
}

static int set_fields(struct model_spec *spec, json_t *root, struct pool *pool, struct error *e)
{
    struct option_target target = {spec_table, spec, pool, 0};
    const char *key;
    json_t *value;
    if (!json_is_object(root))
        return fail(e, ERR_BAD_MODEL, "it must be an object, such as {\"height\": 48}");
    json_object_foreach (root, key, value) {
        if (option_given(&target, key))
            return fail(e, ERR_BAD_MODEL, "option '%s' is given twice", key);
        if (json_is_string(value) && json_string_length(value) == 0)
            return fail(e, ERR_BAD_MODEL, "option '%s' is empty", key);
        if (option_set_json(&target, key, value, e) < 0)
            return -1;
    }
    if (strpbrk(spec->labels, "/\\"))
        return fail(e, ERR_BAD_MODEL, "option 'labels': name a file in the model's own folder");
    if (is_absolute(spec->network) || is_absolute(spec->classes))
        return fail(e, ERR_BAD_MODEL, "option '%s': give a path from the model's own folder",
                    is_absolute(spec->network) ? "network" : "classes");
    if (spec->kind != KIND_DETECTOR && option_given(&target, "output"))
        return fail(e, ERR_BAD_MODEL, "option 'output' is for a model whose 'kind' is detector");
    if (spec->channels == CHANNELS_GREY && (varies(spec->mean) || varies(spec->std)))
        return fail(e, ERR_BAD_MODEL,
                    "'mean' or 'std' is for three channels, but 'channels' is grey");
    return 0;
}

int spec_parse(struct model_spec *spec, const char *text, size_t size, struct pool *pool,
               struct error *e)
{
    if (size >= 2 && (memcmp(text, "\xff\xfe", 2) == 0 || memcmp(text, "\xfe\xff", 2) == 0))
        return fail(e, ERR_BAD_MODEL, "it is UTF-16; save it as UTF-8");
    size_t bom = size >= 3 && memcmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    json_error_t fault;
    json_t *root = json_loadb(text + bom, size - bom, JSON_REJECT_DUPLICATES, &fault);
    if (!root)
        return fail(e, ERR_BAD_MODEL, "line %d: %s", fault.line, fault.text);
    int status = set_fields(spec, root, pool, e);
    json_decref(root);
    if (status < 0 && e->cause != ERR_NO_MEMORY)
        e->cause = ERR_BAD_MODEL;
    return status;
}
