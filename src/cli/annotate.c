#include "cli/annotate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "codec/encode.h"
#include "sys/file.h"

enum { PIXELS_PER_STROKE = 900 }; /* of the shorter side: a larger picture gets thicker lines */

/* The levels and colours are those of the daemon's page. */
#define SURE_SCORE 0.9F
#define UNSURE_SCORE 0.6F
static const uint8_t sure[] = {0x22, 0xC5, 0x5E, 0xFF}, unsure[] = {0xFF, 0xA0, 0x10, 0xFF},
                     doubtful[] = {0xFF, 0x45, 0x3A, 0xFF}, wanted[] = {0xFF, 0x3D, 0xCB, 0xFF};

static int copy_in_colour(const struct image *from, struct image *to, struct error *e)
{
    if (image_new(to, from->width, from->height, image_has_alpha(from) ? 4 : 3, e) < 0)
        return -1;
    for (int y = 0; y < from->height; y++) {
        const uint8_t *in = image_row(from, y);
        uint8_t *out = image_row(to, y);
        for (int x = 0; x < from->width; x++, in += from->channels)
            for (int c = 0; c < to->channels; c++)
                *out++ = in[c == 3 ? from->channels - 1 : from->channels < 3 ? 0 : c];
    }
    return 0;
}

/* A box that reaches past the picture is pushed back in, so that a text at the edge has one too. */
static void paint(const struct image *canvas, struct box box, const uint8_t *colour)
{
    box = box_moved(box, MAX(-box.x1, MIN(canvas->width - box.x2, 0)),
                    MAX(-box.y1, MIN(canvas->height - box.y2, 0)));
    box = box_intersection(box, image_box(canvas));
    for (int y = box.y1; y < box.y2; y++)
        for (int x = box.x1; x < box.x2; x++)
            memcpy(image_row(canvas, y) + (size_t)x * canvas->channels, colour, canvas->channels);
}

/* Lines lie `distance` outside the box, off the text. */
static void draw_box(const struct image *canvas, struct box box, int distance, int stroke,
                     const uint8_t *colour)
{
    struct box in = box_grown(box, distance, distance), out = box_grown(in, stroke, stroke);
    struct box sides[] = {{out.x1, out.y1, out.x2, in.y1},
                          {out.x1, in.y2, out.x2, out.y2},
                          {out.x1, out.y1, in.x1, out.y2},
                          {in.x2, out.y1, out.x2, out.y2}};
    for (size_t i = 0; i < COUNT_OF(sides); i++)
        paint(canvas, sides[i], colour);
}

static void draw_corners(const struct image *canvas, const struct ocr_point corners[4], int stroke,
                         const uint8_t *colour)
{
    for (int i = 0; i < 4; i++) {
        struct ocr_point a = corners[i], b = corners[(i + 1) % 4];
        int steps = MAX(MAX(abs(b.x - a.x), abs(b.y - a.y)), 1);
        for (int k = 0; k <= steps; k++) {
            int x = a.x + (int)lround((double)(b.x - a.x) * k / steps) - stroke / 2;
            int y = a.y + (int)lround((double)(b.y - a.y) * k / steps) - stroke / 2;
            paint(canvas, (struct box){x, y, x + stroke, y + stroke}, colour);
        }
    }
}

static void draw_result(const struct image *canvas, const struct ocr_result *result)
{
    int stroke = 1 + MIN(canvas->width, canvas->height) / PIXELS_PER_STROKE;
    for (const struct ocr_line *l = result->lines; l < result->lines + result->line_count; l++) {
        const uint8_t *colour = l->score >= SURE_SCORE     ? sure
                                : l->score >= UNSURE_SCORE ? unsure
                                                           : doubtful;
        if (l->slanted)
            draw_corners(canvas, l->corners, stroke, colour);
        else
            draw_box(canvas, l->box, stroke, stroke, colour);
    }
    for (size_t i = 0; i < result->found_count; i++) {
        const struct ocr_found *f = &result->found[i];
        draw_box(canvas, (struct box){f->x1, f->y1, f->x2, f->y2}, stroke, stroke + 2, wanted);
    }
}

int annotate_to_file(const struct image *picture, const struct ocr_result *result, const char *path,
                     struct error *e)
{
    struct image canvas = {0};
    struct buffer png = {0};
    int status = copy_in_colour(picture, &canvas, e);
    if (status == 0) {
        draw_result(&canvas, result);
        status = image_encode_png(&canvas, &png, e);
    }
    if (status == 0)
        status = file_write(path, &png, e);
    buffer_free(&png);
    image_free(&canvas);
    return status;
}
