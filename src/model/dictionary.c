#include "model/dictionary.h"

#include <stdio.h>
#include <string.h>

#include "model/paddle_dictionary.h"
#include "sys/file.h"

#define LABEL_FILE_MAX_BYTES (16 * MIB)
#define CHARACTERS_KEY "character" /* where RapidOCR's files have them */

/* `classes` is how many there must be, or 0 for any number. */
static int parse(const char *text, size_t size, const struct model_spec *spec, int classes,
                 struct labels *out, struct error *e)
{
    if (labels_parse(out, text, size, classes, e) < 0)
        return -1;
    const int found = out->classes;
    if (classes == 0 || found == classes)
        return 0;
    labels_free(out);
    if (spec->may_add_space && labels_parse(out, text, size, classes - 1, e) == 0 &&
        out->classes == classes - 1)
        return labels_add_space(out, e);
    return fail(e, ERR_BAD_MODEL,
                "%d labels, but the network has %d classes, which takes %d labels and the "
                "blank; use the label file that it was trained with",
                found - 1, classes, classes - 1);
}

/* Free `out` even after a failure. */
static int read_file(const struct model *model, const char *name, int classes, struct labels *out,
                     struct error *e)
{
    const struct path path = path_join(model->folder, name);
    struct buffer file;
    if (file_read(path.text, LABEL_FILE_MAX_BYTES, &file, e) < 0)
        return -1;
    struct buffer listed = {0};
    const struct buffer *lines = path_has_suffix(name, ".yml") ? &listed : &file;
    int status =
        lines == &listed ? paddle_dictionary_parse(file.size ? file.data : "", &listed, e) : 0;
    if (status == 0)
        status = parse(lines->data, lines->size, &model->spec, classes, out, e);
    buffer_free(&listed);
    buffer_free(&file);
    return status < 0 ? fail_in(e, "%s", path.text) : 0;
}

static int read_subset(struct model *model, int classes, struct error *e)
{
    struct labels all = {0}, wanted = {0};
    int status = read_file(model, model->spec.classes, classes, &all, e);
    if (status == 0)
        status = read_file(model, model->spec.labels, 0, &wanted, e);
    if (status == 0 && subset_make(&model->subset, &all, &wanted, &model->own_labels, e) < 0)
        status = fail_in(e, "%s", path_join(model->folder, model->spec.labels).text);
    labels_free(&all);
    labels_free(&wanted);
    return status;
}

static bool are_alike(const struct labels *a, const struct labels *b)
{
    for (int label = 1; label < a->classes; label++)
        if (strcmp(a->text[label], b->text[label]) != 0)
            return false;
    return true;
}

/* Dictionaries have names such as ppocr_keys_v1.txt, which say nothing of their models. */
static int read_fitting(struct model *model, const struct text_list *names, const char *usual,
                        int classes, struct error *e)
{
    const char *found = NULL;
    for (size_t i = 0; i < names->count; i++) {
        const char *name = names->items[i];
        struct labels labels = {0};
        struct error ignored;
        bool fits = name[0] != '.' && path_has_suffix(name, ".txt") &&
                    read_file(model, name, classes, &labels, &ignored) == 0;
        if (fits && !found) {
            found = name;
            model->own_labels = labels;
            continue;
        }
        bool is_rival = fits && !are_alike(&labels, &model->own_labels);
        labels_free(&labels);
        if (is_rival)
            return fail(e, ERR_BAD_MODEL,
                        "%s: both %s and %s fit its %d classes; call the right one %s",
                        model->source, found, name, classes, usual);
    }
    if (found)
        return 0;
    return fail(e, ERR_BAD_MODEL,
                "%s has no labels: no text file beside it fits its %d classes; put its dictionary "
                "there as %s",
                model->source, classes, usual);
}

int dictionary_load(struct model *model, bool is_loose, int classes, struct error *e)
{
    if (model->spec.classes)
        return read_subset(model, classes, e);
    struct path usual;
    snprintf(usual.text, sizeof usual.text, "%s%s", is_loose ? model->name : model->spec.labels,
             is_loose ? ".txt" : "");
    const bool is_named = strcmp(model->spec.labels, MODEL_LABEL_FILE) != 0;
    if (is_named || file_exists(path_join(model->folder, usual.text).text))
        return read_file(model, usual.text, classes, &model->own_labels, e);

    const char *text = graph_metadata(model->shared->graph, CHARACTERS_KEY);
    if (text && parse(text, strlen(text), &model->spec, classes, &model->own_labels, e) < 0)
        return fail_in(e, "%s: metadata '" CHARACTERS_KEY "'", model->source);
    if (text)
        return 0;
    if (file_exists(path_join(model->folder, PADDLE_SETTINGS_FILE).text) &&
        (!is_loose || strcmp(model->name, "inference") == 0))
        return read_file(model, PADDLE_SETTINGS_FILE, classes, &model->own_labels, e);

    struct pool pool = {0};
    struct text_list names;
    int status = file_list_folder(model->folder, &names, &pool, e);
    if (status == 0)
        status = read_fitting(model, &names, usual.text, classes, e);
    pool_free(&pool);
    return status;
}
