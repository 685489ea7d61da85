#include "model/catalog.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "model/loader.h"
#include "nn/onnx/read.h"
#include "sys/file.h"
#include "sys/process.h"

#define ALIASES_KEY "cnocrd.aliases"
#define ALIAS_SEPARATORS ", "

/* How far above the program its source tree may be: make distcheck builds two folders down. */
enum { BUILD_DEPTH = 3 };

/* A folder that holds a model. */
struct place {
    const char *name, *path;
    size_t directory; /* the same for the places that were found side by side */
    struct model *model;
};

/* Places in the order of precedence, and the catalog being made of them. */
struct catalog_search {
    struct buffer places;
    size_t directories;
    const char *only; /* the one name that is wanted, or NULL for all */
    struct network_store store;
    struct catalog found;
    struct pool pool;
};

static size_t place_count(const struct catalog_search *search)
{
    return search->places.size / sizeof(struct place);
}

static struct place *place_at(const struct catalog_search *search, size_t index)
{
    return (struct place *)search->places.data + index;
}

static bool holds(const char *folder, const char *name)
{
    return file_exists(path_join(folder, name).text);
}

static int add_place(struct catalog_search *search, const char *path, const char *name,
                     struct error *e)
{
    struct place place = {.name = pool_strdup(&search->pool, name),
                          .path = pool_strdup(&search->pool, path),
                          .directory = search->directories};
    buffer_append(&search->places, &place, sizeof place);
    return place.name && place.path && !search->places.failed ? 0 : fail_no_memory(e);
}

static bool is_shared_folder(const char *path, const char *name)
{
    return strcmp(name, SHARED_FOLDER) == 0 && !holds(path, MODEL_LABEL_FILE) &&
           !holds(path, SPEC_FILE);
}

/* In a user's directory, what looks like a model but cannot be one is an error: passing over it
 * would silently leave its name to a bundled model. */
static int visit(struct catalog_search *search, const char *directory, const char *name,
                 bool is_users, struct error *e)
{
    const struct path joined = path_join(directory, name);
    const char *path = joined.text;
    if (name[0] == '.' || is_shared_folder(path, name))
        return 0;
    if (model_folder_has_weights(path))
        return add_place(search, path, name, e);
    if (!is_users || (search->only && strcmp(search->only, name) != 0))
        return 0;
    if (holds(path, MODEL_LABEL_FILE))
        return fail(e, ERR_BAD_MODEL,
                    "%s holds no model: it has labels, but no " MODEL_FILE " or MXNet checkpoint",
                    path);
    if (errno == EACCES && strcmp(name, "lost+found") != 0)
        return fail(e, ERR_BAD_MODEL, "%s: %s", path, strerror(errno));
    return 0;
}

static int scan(struct catalog_search *search, const char *directory, bool is_users,
                struct error *e)
{
    struct text_list names;
    if (file_list_folder(directory, &names, &search->pool, e) < 0 && is_users)
        return fail(e, ERR_BAD_CONFIG, "models folder %s", e->text);
    search->directories++;
    int status = 0;
    for (size_t i = 0; i < names.count && status == 0; i++)
        status = visit(search, directory, names.items[i], is_users, e);
    return status;
}

static int scan_users(struct catalog_search *search, const char *directory, struct error *e)
{
    size_t before = place_count(search);
    if (scan(search, directory, true, e) < 0)
        return -1;
    if (place_count(search) > before)
        return 0;
    char real[PATH_MAX];
    if (model_folder_has_weights(directory) && file_resolve(directory, real))
        return add_place(search, directory, strrchr(real, '/') + 1, e);
    return fail(e, ERR_BAD_CONFIG,
                "models folder %s holds no model: that is a folder with " MODEL_FILE
                " and " MODEL_LABEL_FILE,
                directory);
}

static bool go_up(char *path)
{
    char *slash = strrchr(path, '/');
    if (slash)
        *slash = '\0';
    return slash;
}

/* The models that came with this very program: those of the source tree that it was built in, or
 * of the prefix that it was moved or unpacked to. */
static struct path own_models(void)
{
    char folder[PATH_MAX];
    bool known = process_path(folder);
    for (int depth = 0; known && depth <= BUILD_DEPTH && go_up(folder); depth++) {
        if (depth == 1 && holds(folder, "share/" PACKAGE_NAME "/models"))
            return path_join(folder, "share/" PACKAGE_NAME "/models");
        if (holds(folder, "configure.ac") && holds(folder, "src/cli/main.c"))
            return path_join(folder, "models");
    }
    return (struct path){""};
}

static int scan_all(struct catalog_search *search, const struct text_list *folders, struct error *e)
{
    for (size_t i = 0; folders && i < folders->count; i++)
        if (scan_users(search, folders->items[i], e) < 0)
            return -1;
    const struct path own = own_models();
    if (own.text[0] && scan(search, own.text, false, e) < 0)
        return -1;
    const char *installed = PKGDATADIR "/models";
    return strcmp(own.text, installed) == 0 ? 0 : scan(search, installed, false, e);
}

static struct model *find(const struct catalog *catalog, const char *name)
{
    for (size_t i = 0; i < catalog->count; i++)
        if (strcmp(catalog->models[i]->name, name) == 0)
            return catalog->models[i];
    return NULL;
}

static bool is_wanted(const struct catalog_search *search, const char *name)
{
    return (!search->only || strcmp(search->only, name) == 0) && !find(&search->found, name);
}

/* Enters the model of a place under a name, which is its own or an alias. */
static int enter(struct catalog_search *search, struct place *place, const char *name,
                 struct error *e)
{
    struct catalog *found = &search->found;
    struct model **models = realloc(found->models, (found->count + 1) * sizeof(struct model *));
    if (!models)
        return fail_no_memory(e);
    found->models = models;
    bool is_new = !place->model;
    if (is_new && !(place->model = model_load_from(&search->store, place->path, e)))
        return -1;
    /* A model whose own name is taken goes by its first alias. */
    if (is_new && !(place->model->name = pool_strdup(&place->model->pool, name)))
        return fail_no_memory(e);
    struct model *model = is_new ? model_retain(place->model) : model_alias(place->model, name, e);
    if (!model)
        return -1;
    models[found->count++] = model;
    return 0;
}

/* Those of the folder's own model.onnx, or NULL. A model that is not in use need not be readable.
 */
static char *aliases_of(struct catalog_search *search, const struct place *place)
{
    struct error ignored;
    struct graph *unloaded = NULL;
    if (!holds(place->path, MODEL_FILE))
        return NULL;
    if (!place->model)
        unloaded = onnx_read_file(path_join(place->path, MODEL_FILE).text, &ignored);
    const struct graph *graph = place->model ? network_graph(place->model->network) : unloaded;
    const char *text = graph ? graph_metadata(graph, ALIASES_KEY) : NULL;
    char *copy = text ? pool_strdup(&search->pool, text) : NULL;
    if (unloaded)
        graph_free(unloaded);
    return copy;
}

static int enter_aliases(struct catalog_search *search, struct place *place, struct error *e)
{
    char *rest = aliases_of(search, place);
    for (const char *name; (name = strsep(&rest, ALIAS_SEPARATORS));)
        if (*name && is_wanted(search, name) && enter(search, place, name, e) < 0)
            return -1;
    return 0;
}

static bool is_done(const struct catalog_search *search)
{
    return search->only && search->found.count > 0;
}

/* Directory by directory: first the names of its folders, then their aliases. */
static int enter_all(struct catalog_search *search, struct error *e)
{
    for (size_t first = 0, end = 0; first < place_count(search); first = end) {
        size_t directory = place_at(search, first)->directory;
        for (; end < place_count(search) && place_at(search, end)->directory == directory; end++) {
            struct place *place = place_at(search, end);
            if (is_wanted(search, place->name) && enter(search, place, place->name, e) < 0)
                return -1;
        }
        for (size_t i = first; i < end && !is_done(search); i++)
            if (enter_aliases(search, place_at(search, i), e) < 0)
                return -1;
    }
    return 0;
}

static void search_free(struct catalog_search *search)
{
    for (size_t i = 0; i < place_count(search); i++)
        model_release(place_at(search, i)->model);
    catalog_free(&search->found);
    store_free(&search->store);
    buffer_free(&search->places);
    pool_free(&search->pool);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(struct model *const *)a)->name, (*(struct model *const *)b)->name);
}

int catalog_load(struct catalog *out, const struct text_list *folders,
                 const struct network_options *options, struct error *e)
{
    struct catalog_search search = {.store.options = options};
    *out = (struct catalog){0};
    int status = scan_all(&search, folders, e) < 0 ? -1 : enter_all(&search, e);
    if (status == 0 && search.found.count > 0) {
        *out = search.found;
        search.found = (struct catalog){0};
        qsort(out->models, out->count, sizeof(struct model *), compare_names);
    }
    search_free(&search);
    return status;
}

void catalog_free(struct catalog *catalog)
{
    for (size_t i = 0; i < catalog->count; i++)
        model_release(catalog->models[i]);
    free(catalog->models);
    *catalog = (struct catalog){0};
}

static void say_unknown(const char *name, size_t known, struct error *e)
{
    error_format(e, ERR_UNKNOWN_MODEL, "there is no model '%.80s'; %s", name,
                 known ? "the models are" : "none is installed, so name a folder with --models");
}

static void list_name(const char *name, size_t index, struct error *e)
{
    error_format(e, e->cause, "%s%s %s", e->text, index ? "," : "", name);
}

struct model *catalog_find(const struct catalog *catalog, const char *name, struct error *e)
{
    struct model *model = find(catalog, name);
    if (model)
        return model;
    say_unknown(name, catalog->count, e);
    for (size_t i = 0; i < catalog->count; i++)
        list_name(catalog->models[i]->name, i, e);
    return NULL;
}

static bool is_first_of_its_name(const struct catalog_search *search, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (strcmp(place_at(search, i)->name, place_at(search, index)->name) == 0)
            return false;
    return true;
}

struct model *catalog_load_one(const char *name, const struct text_list *folders,
                               const struct network_options *options, struct error *e)
{
    struct catalog_search search = {.only = name, .store.options = options};
    int status = scan_all(&search, folders, e) < 0 ? -1 : enter_all(&search, e);
    struct model *model = NULL;
    if (status == 0 && search.found.count > 0) {
        model = model_retain(search.found.models[0]);
    } else if (status == 0) {
        say_unknown(name, place_count(&search), e);
        for (size_t i = 0; i < place_count(&search); i++)
            if (is_first_of_its_name(&search, i))
                list_name(place_at(&search, i)->name, i, e);
    }
    search_free(&search);
    return model;
}
