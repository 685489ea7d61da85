#include "daemon/service/setup.h"

#include <stdlib.h>
#include <string.h>

#include "sys/heap.h"

/* The built-in default may be absent, but one that the operator chose is a mistake if it is. */
static int check_default_model(const struct setup *setup, struct error *e)
{
    if (strcmp(setup->settings.default_model, OCR_DEFAULT_MODEL) == 0 ||
        setup_model(setup, NULL, e))
        return 0;
    return fail_in(e, "default_model");
}

struct setup *setup_new(struct settings *settings, struct error *e)
{
    struct setup *setup = calloc(1, sizeof *setup);
    if (!setup) {
        settings_free(settings);
        error_format(e, ERR_NO_MEMORY, "out of memory");
        return NULL;
    }
    setup->settings = *settings;
    setup->references = 1;
    if (catalog_load(&setup->catalog, &settings->models, &settings->network, e) < 0 ||
        check_default_model(setup, e) < 0) {
        setup_release(setup);
        return NULL;
    }
    return setup;
}

struct setup *setup_retain(struct setup *setup)
{
    setup->references++;
    return setup;
}

void setup_release(struct setup *setup)
{
    if (!setup || --setup->references > 0)
        return;
    catalog_free(&setup->catalog);
    settings_free(&setup->settings);
    free(setup);
    heap_trim();
}

const struct model *setup_model(const struct setup *setup, const char *name, struct error *e)
{
    return catalog_find(&setup->catalog, name ? name : setup->settings.default_model, e);
}

int setup_detector(const struct setup *setup, const char *name, const struct model **out,
                   struct error *e)
{
    struct error ignored;
    if (!name) {
        *out = catalog_find(&setup->catalog, OCR_DEFAULT_DETECTOR, &ignored);
        if (*out && (*out)->spec.kind != KIND_DETECTOR)
            *out = NULL;
        return 0;
    }
    *out = catalog_find(&setup->catalog, name, e);
    if (!*out || model_expect_kind(*out, KIND_DETECTOR, e) < 0)
        return fail_in(e, "option 'detector'");
    return 0;
}
