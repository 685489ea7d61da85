#include "model/loader.h"

#include <string.h>

#include "model/dictionary.h"
#include "model/family.h"
#include "model/probe.h"
#include "nn/mxnet/checkpoint.h"
#include "sys/file.h"

#define PADDLE_MODEL_FILE "inference.onnx"
#define SPEC_FILE_MAX_BYTES (64 * KIB)

static bool holds(const char *folder, const char *name)
{
    return file_exists(path_join(folder, name).text);
}

/* Changes what the folder's model.json names, if it has one. */
static int read_spec(const char *folder, struct model_spec *spec, struct pool *pool,
                     struct error *e)
{
    struct path path = path_join(folder, SPEC_FILE);
    struct buffer file;
    if (!file_exists(path.text))
        return 0;
    if (file_read(path.text, SPEC_FILE_MAX_BYTES, &file, e) < 0)
        return -1;
    int status = spec_parse(spec, file.data, file.size, pool, e);
    buffer_free(&file);
    return status < 0 ? fail_in(e, "%s", path.text) : 0;
}

/* Other programs have files called model.json too; a faulty one counts if labels lie beside it. */
static bool names_network(const char *folder)
{
    struct model_spec spec = spec_default(MARGINS_ROOMY);
    struct pool pool = {0};
    struct error ignored;
    bool is_faulty = read_spec(folder, &spec, &pool, &ignored) < 0;
    bool names_one = spec.network || (is_faulty && holds(folder, MODEL_LABEL_FILE));
    pool_free(&pool);
    return names_one;
}

bool model_folder_has_weights(const char *folder)
{
    return holds(folder, MODEL_FILE) || holds(folder, PADDLE_MODEL_FILE) ||
           mxnet_folder_has_checkpoint(folder) || names_network(folder);
}

bool model_is_loose(const char *path)
{
    return path_has_suffix(path, ONNX_SUFFIX) && !holds(path, ".");
}

static int expect_file(const struct model *model, const char *name, struct error *e)
{
    if (!name || holds(model->folder, name))
        return 0;
    return fail(e, ERR_BAD_MODEL, "%s/" SPEC_FILE " names %s, which is missing%s", model->folder,
                name,
                strchr(name, '/') ? "; a model that shares its network must be copied together "
                                    "with that network's folder"
                                  : "");
}

static int open_network(struct model *model, struct network_store *store, const char *source,
                        bool is_checkpoint, struct error *e)
{
    const size_t stored = store->networks.size;
    model->source = pool_strdup(&model->pool, source);
    if (!model->source)
        return fail_no_memory(e);
    model->shared = store_open(store, source, is_checkpoint, e);
    if (!model->shared)
        return -1;
    model->borrows_network = store->networks.size == stored;
    return 0;
}

static void set_defaults(struct model *model, bool by_family)
{
    /* Folders from before model.json say their margins only through their origin. */
    const char *origin = graph_metadata(model->shared->graph, "cnocrd.origin");
    bool bundled = origin && strcmp(origin, "bundled") == 0;
    model->origin = bundled ? "bundled" : "external";
    model->spec = spec_default(bundled ? MARGINS_SNUG : MARGINS_ROOMY);
    if (by_family)
        family_defaults(model->shared, &model->spec);
}

static int name_after_folder(struct model *model, const char *folder, struct error *e)
{
    size_t length = strlen(folder);
    while (length > 1 && path_is_separator(folder[length - 1]))
        length--;
    model->folder = pool_strndup(&model->pool, folder, length);
    if (!model->folder)
        return fail_no_memory(e);
    model->name = path_last_part(model->folder);
    char real[PATH_MAX];
    if (model->name[strspn(model->name, ".")] == '\0' &&
        file_resolve(folder, real)) /* "." or ".." */
        model->name = pool_strdup(&model->pool, path_last_part(real));
    return model->name ? 0 : fail_no_memory(e);
}

/* The defaults depend on the network, which model.json names; so that is read twice. */
static int open_folder(struct model *model, struct network_store *store, const char *path,
                       struct error *e)
{
    struct model_spec given = spec_default(MARGINS_ROOMY);
    given.channels = CHANNELS_UNSAID;
    if (name_after_folder(model, path, e) < 0 ||
        read_spec(model->folder, &given, &model->pool, e) < 0 ||
        expect_file(model, given.network, e) < 0 || expect_file(model, given.classes, e) < 0)
        return -1;
    const char *folder = model->folder;
    bool is_checkpoint =
        !given.network && !holds(folder, MODEL_FILE) && mxnet_folder_has_checkpoint(folder);
    const bool is_paddles = !holds(folder, MODEL_FILE) && holds(folder, PADDLE_MODEL_FILE);
    const char *usual = is_paddles ? PADDLE_MODEL_FILE : MODEL_FILE;
    const struct path file = path_join(folder, given.network ? given.network : usual);
    if (open_network(model, store, is_checkpoint ? folder : file.text, is_checkpoint, e) < 0)
        return -1;
    set_defaults(model, given.channels == CHANNELS_UNSAID);
    return read_spec(folder, &model->spec, &model->pool, e);
}

static int open_loose(struct model *model, struct network_store *store, const char *path,
                      struct error *e)
{
    const char *name = path_last_part(path);
    const size_t before = name - path;
    model->name = pool_strndup(&model->pool, name, strlen(name) - strlen(ONNX_SUFFIX));
    model->folder = before ? pool_strndup(&model->pool, path, MAX(before - 1, 1)) : ".";
    if (!model->name || !model->folder)
        return fail_no_memory(e);
    if (open_network(model, store, path, false, e) < 0)
        return -1;
    set_defaults(model, true);
    return 0;
}

/* ALAS's two networks for digits learnt one narrow face, and take a wide 1 for "1L". */
static int narrow_for_upstream_digits(struct model *model, struct error *e)
{
    enum { CLASSES = 39, WIDEN_PERCENT = 80 };
    if (model->shared->facts.classes != CLASSES || strcmp(model->origin, "external") != 0 ||
        model->spec.channels != CHANNELS_GREY || model->spec.stretch)
        return 0;
    model->spec.widen_percent = WIDEN_PERCENT;
    return read_spec(model->folder, &model->spec, &model->pool, e);
}

static int load(struct model *model, struct network_store *store, const char *path, struct error *e)
{
    const bool is_loose = model_is_loose(path);
    model->labels = &model->own_labels;
    if ((is_loose ? open_loose : open_folder)(model, store, path, e) < 0)
        return -1;
    const bool is_detector = model->spec.kind == KIND_DETECTOR;
    const struct network *network = NULL;
    if (is_detector || !probe_has_facts(model->shared, &model->spec)) {
        network = shared_form(model->shared, is_detector ? FORM_FAST : FORM_TRIAL, e);
        if (!network)
            return fail_in(e, "%s", model->source);
        if (is_detector ? probe_detector(network, &model->spec, e) < 0
                        : probe_recogniser(network, &model->spec, &model->shared->facts, e) < 0)
            return fail_in(e, "%s%s", model->source,
                           is_loose ? " is neither a recogniser nor a detector" : "");
    }
    model->network = is_detector ? network : NULL;
    if (is_detector)
        return 0;
    const struct line_facts *facts = &model->shared->facts;
    model->min_columns = facts->min_columns;
    model->stride = facts->stride;
    model->needs_softmax = facts->needs_softmax;
    if (!is_loose && narrow_for_upstream_digits(model, e) < 0)
        return -1;
    return dictionary_load(model, is_loose, facts->classes, e);
}

struct model *model_load_from(struct network_store *store, const char *path, struct error *e)
{
    struct model *model = model_new(e);
    const int status = model ? load(model, store, path, e) : -1;
    if (model && model->shared)
        shared_end_trial(model->shared);
    if (status == 0)
        return model;
    model_release(model);
    return NULL;
}

struct model *model_load(const char *path, const struct network_options *options, struct error *e)
{
    struct network_store store = {.options = options};
    struct model *model = model_load_from(&store, path, e);
    store_free(&store);
    return model;
}
