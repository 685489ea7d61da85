#include "model/places.h"

#include <errno.h>
#include <string.h>

#include "model/loader.h"
#include "sys/file.h"
#include "sys/process.h"

/* How far above the program its source tree may be: make distcheck builds two folders down. */
enum { BUILD_DEPTH = 3 };

struct place_search {
    struct places *found;
    const char *only;
};

static bool holds(const char *folder, const char *name)
{
    return file_exists(path_join(folder, name).text);
}

static int add_place(struct place_search *search, const char *path, const char *name, bool is_loose,
                     struct error *e)
{
    struct places *found = search->found;
    const size_t length = strlen(name) - (is_loose ? strlen(ONNX_SUFFIX) : 0);
    struct place place = {.name = pool_strndup(&found->pool, name, length),
                          .path = pool_strdup(&found->pool, path),
                          .directory = found->directories,
                          .is_loose = is_loose};
    buffer_append(&found->list, &place, sizeof place);
    return place.name && place.path && !found->list.failed ? 0 : fail_no_memory(e);
}

static bool is_shared_folder(const char *path, const char *name)
{
    return strcmp(name, SHARED_FOLDER) == 0 && !holds(path, MODEL_LABEL_FILE) &&
           !holds(path, SPEC_FILE);
}

/* In a user's directory, what looks like a model but cannot be one is an error: passing over it
 * would silently leave its name to a bundled model. */
static int visit(struct place_search *search, const char *directory, const char *name,
                 bool is_users, struct error *e)
{
    const struct path joined = path_join(directory, name);
    const char *path = joined.text;
    if (name[0] == '.' || is_shared_folder(path, name))
        return 0;
    if (model_folder_has_weights(path))
        return add_place(search, path, name, false, e);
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

static int add_folders(struct place_search *search, const char *directory,
                       const struct text_list *names, bool is_users, struct error *e)
{
    for (size_t i = 0; i < names->count; i++)
        if (visit(search, directory, names->items[i], is_users, e) < 0)
            return -1;
    return 0;
}

static int add_loose_files(struct place_search *search, const char *directory,
                           const struct text_list *names, struct error *e)
{
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        const struct path path = path_join(directory, name);
        if (name[0] != '.' && strcmp(name, MODEL_FILE) != 0 && model_is_loose(path.text) &&
            add_place(search, path.text, name, true, e) < 0)
            return -1;
    }
    return 0;
}

static int scan_installed(struct place_search *search, const char *directory, struct error *e)
{
    struct text_list names;
    search->found->directories++;
    if (file_list_folder(directory, &names, &search->found->pool, e) < 0)
        return 0;
    return add_folders(search, directory, &names, false, e);
}

static int scan_users(struct place_search *search, const char *directory, struct error *e)
{
    struct places *found = search->found;
    const size_t before = places_count(found);
    struct text_list names;
    char real[PATH_MAX];
    found->directories++;
    if (model_is_loose(directory) && file_exists(directory))
        return add_place(search, directory, path_last_part(directory), true, e);
    if (file_list_folder(directory, &names, &found->pool, e) < 0)
        return fail(e, ERR_BAD_CONFIG, "models folder %s", e->text);
    if (add_folders(search, directory, &names, true, e) < 0)
        return -1;
    if (places_count(found) == before && model_folder_has_weights(directory) &&
        file_resolve(directory, real))
        return add_place(search, directory, path_last_part(real), false, e);
    if (add_loose_files(search, directory, &names, e) < 0)
        return -1;
    if (places_count(found) > before)
        return 0;
    return fail(e, ERR_BAD_CONFIG,
                "models folder %s holds no model: that is a folder with " MODEL_FILE
                " and " MODEL_LABEL_FILE ", or a file NAME" ONNX_SUFFIX,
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
 * of the prefix that it was moved to, or of the zip that it was unpacked from. */
static struct path own_models(void)
{
    char folder[PATH_MAX];
    bool known = process_path(folder);
    for (int depth = 0; known && depth <= BUILD_DEPTH && go_up(folder); depth++) {
        if (depth == 0 && holds(folder, "models/" SHARED_FOLDER))
            return path_join(folder, "models");
        if (depth == 1 && holds(folder, "share/" PACKAGE_NAME "/models"))
            return path_join(folder, "share/" PACKAGE_NAME "/models");
        if (holds(folder, "configure.ac") && holds(folder, "src/cli/main.c"))
            return path_join(folder, "models");
    }
    return (struct path){""};
}

static int scan_all(struct place_search *search, const struct text_list *folders, struct error *e)
{
    for (size_t i = 0; folders && i < folders->count; i++)
        if (scan_users(search, folders->items[i], e) < 0)
            return -1;
    const struct path own = own_models();
    if (own.text[0] && scan_installed(search, own.text, e) < 0)
        return -1;
    const char *installed = PKGDATADIR "/models";
    return strcmp(own.text, installed) == 0 ? 0 : scan_installed(search, installed, e);
}

int places_find(struct places *places, const struct text_list *folders, const char *only,
                struct error *e)
{
    return scan_all(&(struct place_search){places, only}, folders, e);
}

void places_free(struct places *places)
{
    buffer_free(&places->list);
    pool_free(&places->pool);
    *places = (struct places){0};
}
