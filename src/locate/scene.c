#include "locate/scene.h"

#include "ink/discover.h"

int scene_open(struct scene *scene, const struct box *area, size_t max_pixels, struct error *e)
{
    struct box whole = image_box(scene->picture), asked = area ? *area : whole;
    scene->area = scene->letter.compat ? asked : box_intersection(asked, whole);
    if (box_is_empty(scene->area))
        return fail(e, ERR_BAD_AREA,
                    "area %d,%d,%d,%d holds no pixel of the %dx%d image; it is x1,y1,x2,y2 from "
                    "the top left corner",
                    asked.x1, asked.y1, asked.x2, asked.y2, whole.x2, whole.y2);
    if (image_check_size(box_width(scene->area), box_height(scene->area), max_pixels, e) < 0)
        return fail_in(e, "area");
    return 0;
}

static int discover_in_area(struct scene *scene, struct error *e)
{
    struct box seen = box_intersection(scene->area, image_box(scene->picture));
    if (box_width(seen) == box_width(scene->area) && box_height(seen) == box_height(scene->area)) {
        struct image view = image_view(scene->picture, seen);
        return discover_letters(&view, &scene->polarity, &scene->ink, e);
    }
    /* In compat an area may stick out, into black. */
    const struct letter_options plain = {.mode = LETTER_NONE, .compat = true};
    struct image padded;
    if (letters_extract(scene->picture, scene->area, &plain, &padded, e) < 0)
        return -1;
    int status = discover_letters(&padded, &scene->polarity, &scene->ink, e);
    image_free(&padded);
    return status;
}

int scene_extract_ink(struct scene *scene, struct error *e)
{
    if (scene->ink.pixels)
        return 0;
    if (scene->letter.mode == LETTER_AUTO)
        return discover_in_area(scene, e);
    return letters_extract(scene->picture, scene->area, &scene->letter, &scene->ink, e);
}

void scene_close(struct scene *scene)
{
    image_free(&scene->ink);
    page_free(&scene->page);
}
