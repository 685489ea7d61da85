/* The models of all places (model/places.h), by name. The first place to hold a name wins. */
#pragma once

#include "base/text_list.h"
#include "model/model.h"

struct catalog {
    struct model **models; /* by name; an alias is a model of its own here */
    size_t count;
    struct text_list passed_over,
        reasons; /* the names of loose files that are no models, and why */
    struct pool pool;
};

/* Loads and checks every model, or none: on failure `out` is empty. */
int catalog_load(struct catalog *out, const struct text_list *folders,
                 const struct network_options *options, struct error *e);
/* Releases its models; those that were retained live on. */
void catalog_free(struct catalog *catalog);
/* The model is not retained. The error is ERR_UNKNOWN_MODEL, and lists the names there are. */
struct model *catalog_find(const struct catalog *catalog, const char *name, struct error *e);

/* As catalog_load, but with a `name` the catalogue holds that model alone. */
int catalog_load_only(struct catalog *out, const char *name, const struct text_list *folders,
                      const struct network_options *options, struct error *e);
/* Loads only the model that catalog_load would give this name. Release it afterwards. */
struct model *catalog_load_one(const char *name, const struct text_list *folders,
                               const struct network_options *options, struct error *e);
