#include "locate/dbnet.h"
#include "locate/locators.h"
#include "locate/pyramid.h"

int locate_runs(const struct scene *scene, const struct model *detector, struct runner *runner,
                const struct stop *stop, struct regions *out, struct error *e)
{
    int status = detector->spec.output == OUTPUT_BANDS
                     ? pyramid_locate(&scene->surface, detector, runner, stop, out, e)
                     : dbnet_locate(&scene->surface, detector, runner, stop, out, e);
    for (size_t i = 0; i < out->count; i++) {
        for (int k = 0; k < 4; k++) {
            out->items[i].corners[k].x += scene->area.x1;
            out->items[i].corners[k].y += scene->area.y1;
        }
    }
    return status;
}
