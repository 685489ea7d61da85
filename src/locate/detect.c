#include <stdlib.h>

#include "locate/dbnet.h"
#include "locate/locators.h"
#include "locate/pyramid.h"
#include "locate/snap.h"
#include "model/cache.h"

static int detect(const struct scene *scene, const struct surveyor *by, struct runs *out,
                  struct error *e)
{
    if (by->detector->spec.output == OUTPUT_DBNET)
        return dbnet_locate(&scene->surface, by->detector, by->runner, by->stop, out, e);
    struct band_survey survey;
    struct runs rough = {.max_lines = out->max_lines};
    int status = survey_make(&scene->surface, by, &survey, e);
    if (status == 0)
        status = pyramid_runs(&survey, &rough, e);
    survey_free(&survey);
    if (status == 0)
        status = snap_runs(&scene->surface, &rough, by->stop, out, e);
    runs_join(out, 0);
    runs_free(&rough);
    return status;
}

/* A picture that has not changed at all is not even shrunk, nor its map put together from tiles. */
int locate_runs(const struct scene *scene, const struct surveyor *by, struct runs *out,
                struct error *e)
{
    if (!cache_is_on(by->cache))
        return detect(scene, by, out, e);
    struct cache_key key = cache_key_of(by->cache, by->detector);
    key = cache_key_with(key, &out->max_lines, sizeof out->max_lines);
    key = cache_key_with_image(key, &scene->surface);
    size_t size;
    struct run *kept = cache_find(by->cache, key, &size);
    int status = kept ? 0 : detect(scene, by, out, e);
    if (!kept && status == 0)
        cache_keep(by->cache, key, out->items, out->count * sizeof *out->items);
    for (size_t i = 0; kept && status == 0 && i < size / sizeof *kept; i++)
        status = runs_add(out, kept[i], e);
    free(kept);
    return status;
}
