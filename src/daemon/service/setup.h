/* The settings and the models that are in force together. It is read-only, and a reload replaces
 * it as a whole: a request that holds one sees no change. */
#pragma once

#include "daemon/service/settings.h"
#include "model/catalog.h"

struct setup {
    struct settings settings;
    struct catalog catalog;
    atomic_int references;
};

/* Loads the models that the settings name. Takes the settings, also on failure. */
struct setup *setup_new(struct settings *settings, struct error *e);
struct setup *setup_retain(struct setup *setup);
/* Takes NULL too. */
void setup_release(struct setup *setup);

/* NULL names the default model. It lasts as long as the setup. */
const struct model *setup_model(const struct setup *setup, const char *name, struct error *e);
/* NULL names the default detector, and gives NULL if there is none. */
int setup_detector(const struct setup *setup, const char *name, const struct model **out,
                   struct error *e);
/* The `workers` setting; or for 0, one for each CPU, but past eight only as many as this memory
 * holds at the limits. */
int setup_workers(const struct setup *setup, int cpus, double bytes);
