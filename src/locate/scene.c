#include "locate/scene.h"

#include "image/transparency.h"

int scene_open(struct scene *scene, const struct image *picture, const struct box *area,
               size_t max_pixels, struct error *e)
{
    const struct box whole = image_box(picture), asked = area ? *area : whole;
    const struct box seen = box_intersection(asked, whole);
    scene->area = scene->letter.compat ? asked : seen;
    if (box_is_empty(scene->area))
        return fail(e, ERR_BAD_AREA,
                    "area %d,%d,%d,%d holds no pixel of the %dx%d image; it is x1,y1,x2,y2 from "
                    "the top left corner",
                    asked.x1, asked.y1, asked.x2, asked.y2, whole.x2, whole.y2);
    if (image_check_size(box_width(scene->area), box_height(scene->area), max_pixels, e) < 0)
        return fail_in(e, "area");
    /* In compat an area may stick out, into black. */
    bool inside =
        box_width(seen) == box_width(scene->area) && box_height(seen) == box_height(scene->area);
    if (scene->letter.mode != LETTER_AUTO || !inside)
        return letters_extract(picture, scene->area, &scene->letter, &scene->surface, e);
    const struct image view = image_view(picture, seen);
    return make_opaque(&view, &scene->surface, e);
}

void scene_close(struct scene *scene)
{
    image_free(&scene->surface);
}
