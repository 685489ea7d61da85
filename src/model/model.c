#include "model/model.h"

#include <stdlib.h>

struct model *model_new(struct error *e)
{
    struct model *model = calloc(1, sizeof *model);
    if (!model) {
        (void)fail_no_memory(e);
        return NULL;
    }
    static atomic_ullong models_made;
    model->serial = ++models_made;
    atomic_init(&model->references, 1);
    return model;
}

struct model *model_alias(struct model *model, const char *name, struct error *e)
{
    struct model *alias = model_new(e);
    if (!alias)
        return NULL;
    alias->alias_of = model_retain(model);
    alias->name = pool_strdup(&alias->pool, name);
    alias->serial = model->serial;
    alias->folder = model->folder;
    alias->source = model->source;
    alias->origin = model->origin;
    alias->labels = model->labels;
    alias->spec = model->spec;
    alias->network = model->network;
    alias->shared = shared_retain(model->shared);
    alias->borrows_network = true;
    alias->subset = model->subset;
    alias->min_columns = model->min_columns;
    alias->stride = model->stride;
    alias->needs_softmax = model->needs_softmax;
    if (alias->name)
        return alias;
    model_release(alias);
    (void)fail_no_memory(e);
    return NULL;
}

struct model *model_retain(struct model *model)
{
    atomic_fetch_add(&model->references, 1);
    return model;
}

void model_release(struct model *model)
{
    if (!model || atomic_fetch_sub(&model->references, 1) > 1)
        return;
    model_release(model->alias_of);
    shared_release(model->shared);
    labels_free(&model->own_labels);
    pool_free(&model->pool);
    free(model);
}

int model_expect_kind(const struct model *model, enum model_kind kind, struct error *e)
{
    if (model->spec.kind == kind)
        return 0;
    return fail(e, ERR_BAD_OPTION, "model '%s' is a %s, not a %s", model->name,
                model_kind_names[model->spec.kind], model_kind_names[kind]);
}
