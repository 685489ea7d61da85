#include "daemon/service/setup.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "ocr/recognise.h"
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
    return ocr_find_detector(&setup->catalog, name, out, e);
}

/* The sum in docs/operations.md. A smaller cap than the unit's is taken to mean small pictures, and
 * costs no workers. */
int setup_workers(const struct setup *setup, int cpus, double bytes)
{
    enum { ALWAYS_ALLOWED = 8, DECODED_BYTES_PER_PIXEL = 4, WORKING_BYTES_PER_PIXEL = 15 };
    const double least_working = 100e6, connection = 96 * KIB;
    const struct settings *s = &setup->settings;
    if (s->workers > 0)
        return s->workers;
    const double pixels = (double)s->limits.max_pixels, batch = DECODED_BYTES_PER_PIXEL * pixels;
    double room = bytes - (s->zerorpc ? 2 : 1) * (double)s->max_in_flight -
                  connection * s->max_connections - batch;
    for (size_t i = 0; i < setup->catalog.count; i++)
        room -= 2 * (double)shared_bytes(setup->catalog.models[i]->shared);
    const double held = room / (fmax(WORKING_BYTES_PER_PIXEL * pixels, least_working) + batch);
    return (int)fmin(cpus, fmax(held, ALWAYS_ALLOWED));
}
