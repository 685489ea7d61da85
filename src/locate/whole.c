#include "ink/blank.h"
#include "locate/locators.h"

int locate_whole(struct scene *scene, struct regions *out, struct error *e)
{
    if (scene_extract_ink(scene, e) < 0 || regions_reserve(out, 1, e) < 0)
        return -1;
    if (scene->letter.compat || !is_blank(&scene->ink))
        out->items[out->count++] = region_of_box(scene->area);
    return 0;
}
