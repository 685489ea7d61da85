#include "model/catalog.h"

#include <stdlib.h>
#include <string.h>

#include "model/loader.h"
#include "model/places.h"
#include "nn/onnx/read.h"
#include "sys/file.h"

#define ALIASES_KEY "cnocrd.aliases"
#define ALIAS_SEPARATORS ", "

/* Places, and the catalog being made of them. */
struct catalog_search {
    struct places places;
    struct model **loaded; /* by place */
    const char *only;      /* the one name that is wanted, or NULL for all */
    struct network_store store;
    struct catalog found;
    struct pool pool;
};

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

/* A file that merely lies in a folder of models, and is none, must not keep those from being
 * served. */
static int pass_over(struct catalog *found, const char *name, struct error *e)
{
    if (e->cause == ERR_NO_MEMORY || !text_list_add(&found->passed_over, name, &found->pool) ||
        !text_list_add(&found->reasons, e->text, &found->pool))
        return fail_no_memory(e);
    return 0;
}

/* Enters the model of a place under a name, which is its own or an alias. */
static int enter(struct catalog_search *search, size_t index, const char *name, struct error *e)
{
    const struct place *place = places_at(&search->places, index);
    struct catalog *found = &search->found;
    struct model **models = realloc(found->models, (found->count + 1) * sizeof(struct model *));
    if (!models)
        return fail_no_memory(e);
    found->models = models;
    struct model *model = search->loaded[index];
    if (model) {
        model = model_alias(model, name, e);
    } else {
        model = search->loaded[index] = model_load_from(&search->store, place->path, e);
        if (!model)
            return place->is_loose ? pass_over(found, name, e) : -1;
        /* A model whose own name is taken goes by its first alias. */
        model->name = pool_strdup(&model->pool, name);
        if (!model->name)
            return fail_no_memory(e);
        model_retain(model);
    }
    if (!model)
        return -1;
    models[found->count++] = model;
    return 0;
}

/* Those of a folder's own model.onnx, or NULL. A model that is not in use need not be readable. */
static char *aliases_of(struct catalog_search *search, size_t index)
{
    const struct path path = path_join(places_at(&search->places, index)->path, MODEL_FILE);
    const struct model *model = search->loaded[index];
    struct error ignored;
    if (!file_exists(path.text))
        return NULL;
    struct graph *unloaded = model ? NULL : onnx_read_file(path.text, &ignored);
    const struct graph *graph = model ? model->shared->graph : unloaded;
    const char *text = graph ? graph_metadata(graph, ALIASES_KEY) : NULL;
    char *copy = text ? pool_strdup(&search->pool, text) : NULL;
    if (unloaded)
        graph_free(unloaded);
    return copy;
}

static bool gives_alias(struct catalog_search *search, size_t index, const char *alias)
{
    char *rest = aliases_of(search, index);
    for (const char *name; (name = strsep(&rest, ALIAS_SEPARATORS));)
        if (strcmp(name, alias) == 0)
            return true;
    return false;
}

/* A renamed copy has its original's aliases, but they stay with a model of the original's name. */
static bool owns_alias(struct catalog_search *search, size_t index, const char *alias)
{
    const struct place *own = places_at(&search->places, index);
    bool is_anothers = false;
    for (size_t i = index + 1; i < places_count(&search->places); i++) {
        const struct place *later = places_at(&search->places, i);
        if (later->directory == own->directory || !gives_alias(search, i, alias))
            continue;
        if (strcmp(later->name, own->name) == 0)
            return true;
        is_anothers = true;
    }
    return !is_anothers;
}

static int enter_aliases(struct catalog_search *search, size_t index, struct error *e)
{
    char *rest = aliases_of(search, index);
    for (const char *name; (name = strsep(&rest, ALIAS_SEPARATORS));)
        if (*name && is_wanted(search, name) && owns_alias(search, index, name) &&
            enter(search, index, name, e) < 0)
            return -1;
    return 0;
}

static bool is_done(const struct catalog_search *search)
{
    return search->only && search->found.count > 0;
}

/* First the names of its places, then their aliases. */
static int enter_directory(struct catalog_search *search, size_t first, size_t end, struct error *e)
{
    const struct text_list *reasons = &search->found.reasons;
    const size_t passed_before = reasons->count;
    for (size_t i = first; i < end; i++) {
        const char *name = places_at(&search->places, i)->name;
        if (is_wanted(search, name) && enter(search, i, name, e) < 0)
            return -1;
    }
    if (reasons->count - passed_before == end - first) /* it holds no model at all */
        return fail(e, ERR_BAD_MODEL, "%s", reasons->items[passed_before]);
    for (size_t i = first; i < end && !is_done(search); i++)
        if (enter_aliases(search, i, e) < 0)
            return -1;
    return 0;
}

static int search_run(struct catalog_search *search, const struct text_list *folders,
                      struct error *e)
{
    const struct places *places = &search->places;
    if (places_find(&search->places, folders, search->only, e) < 0)
        return -1;
    const size_t count = places_count(places);
    search->loaded = pool_alloc(&search->pool, count + 1, sizeof(struct model *));
    if (!search->loaded)
        return fail_no_memory(e);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count &&
               places_at(places, end)->directory == places_at(places, first)->directory)
            end++;
        if (enter_directory(search, first, end, e) < 0)
            return -1;
    }
    return 0;
}

static void search_free(struct catalog_search *search)
{
    for (size_t i = 0; search->loaded && i < places_count(&search->places); i++)
        model_release(search->loaded[i]);
    catalog_free(&search->found);
    store_free(&search->store);
    places_free(&search->places);
    pool_free(&search->pool);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(struct model *const *)a)->name, (*(struct model *const *)b)->name);
}

int catalog_load(struct catalog *out, const struct text_list *folders,
                 const struct network_options *options, struct error *e)
{
    struct catalog_search search = {.store = {options, .is_lazy = true}};
    *out = (struct catalog){0};
    int status = search_run(&search, folders, e);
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
    pool_free(&catalog->pool);
    *catalog = (struct catalog){0};
}

static bool say_why_not(const struct catalog *catalog, const char *name, struct error *e)
{
    for (size_t i = 0; i < catalog->passed_over.count; i++) {
        if (strcmp(catalog->passed_over.items[i], name) == 0) {
            error_format(e, ERR_UNKNOWN_MODEL,
                         "there is no model '%.80s', as its file was passed over: %s", name,
                         catalog->reasons.items[i]);
            return true;
        }
    }
    return false;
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
    if (model || say_why_not(catalog, name, e))
        return model;
    say_unknown(name, catalog->count, e);
    for (size_t i = 0; i < catalog->count; i++)
        list_name(catalog->models[i]->name, i, e);
    return NULL;
}

static bool is_first_of_its_name(const struct catalog_search *search, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (strcmp(places_at(&search->places, i)->name, places_at(&search->places, index)->name) ==
            0)
            return false;
    return true;
}

struct model *catalog_load_one(const char *name, const struct text_list *folders,
                               const struct network_options *options, struct error *e)
{
    struct catalog_search search = {.only = name, .store.options = options};
    int status = search_run(&search, folders, e);
    struct model *model = NULL;
    if (status == 0 && search.found.count > 0) {
        model = model_retain(search.found.models[0]);
    } else if (status == 0 && !say_why_not(&search.found, name, e)) {
        say_unknown(name, places_count(&search.places), e);
        for (size_t i = 0; i < places_count(&search.places); i++)
            if (is_first_of_its_name(&search, i))
                list_name(places_at(&search.places, i)->name, i, e);
    }
    search_free(&search);
    return model;
}

int catalog_load_only(struct catalog *out, const char *name, const struct text_list *folders,
                      const struct network_options *options, struct error *e)
{
    if (!name)
        return catalog_load(out, folders, options, e);
    *out = (struct catalog){0};
    struct model *model = catalog_load_one(name, folders, options, e);
    if (!model)
        return -1;
    out->models = malloc(sizeof(struct model *));
    if (!out->models) {
        model_release(model);
        return fail_no_memory(e);
    }
    out->models[out->count++] = model;
    return 0;
}
