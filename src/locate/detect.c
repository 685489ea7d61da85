#include "locate/dbnet.h"
#include "locate/locators.h"
#include "locate/pyramid.h"
#include "locate/snap.h"

int locate_runs(const struct scene *scene, const struct surveyor *by, struct runs *out,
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
    for (size_t i = 0; status == 0 && i < rough.count; i++)
        status =
            stop_check(by->stop, e) < 0 ? -1 : snap_run(&scene->surface, rough.items[i], out, e);
    runs_join(out, 0);
    runs_free(&rough);
    return status;
}
