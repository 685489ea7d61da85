#include "ocr/pipeline.h"

#include <math.h>
#include <stdlib.h>

#include "image/resize.h"
#include "ocr/transcript.h"
#include "sys/clock.h"
#include "text/choices.h"

/* One pass over the regions. */
struct reading {
    struct pipeline *pipeline;
    struct model_spec spec; /* the model's, as the look changes it */
    float squeeze;
    struct evidence evidence;
    struct ocr_result *result;
};

/* Adds the time since the last lap to a stage. */
static void lap(struct pipeline *p, double *stage)
{
    double now = clock_seconds();
    *stage += now - p->lap_start;
    p->lap_start = now;
}

static struct letter_options letter_rule(const struct ocr_options *o)
{
    static const enum letter_mode modes[] = {
        [OCR_LETTER_AUTO] = LETTER_AUTO,
        [OCR_LETTER_NONE] = LETTER_NONE,
        [OCR_LETTER_WHITISH] = LETTER_WHITISH,
        [OCR_LETTER_COLOUR] = LETTER_COLOUR,
    };
    enum letter_mode default_mode = o->compat ? LETTER_NONE : LETTER_AUTO;
    return (struct letter_options){.mode = o->letter.given ? modes[o->letter.kind] : default_mode,
                                   .colour = {o->letter.rgb[0], o->letter.rgb[1], o->letter.rgb[2]},
                                   .threshold = o->threshold,
                                   .luma = o->luma,
                                   .compat = o->compat};
}

/* The one place that chooses a locator. */
static int locate(const struct pipeline *p, struct look look, struct located *out, struct error *e)
{
    const struct ocr_options *o = p->request->options;
    bool one_line = o->layout == OCR_LAYOUT_UNSET ? o->compat : o->layout == OCR_LAYOUT_LINE;
    if (one_line || look.framed)
        return locate_whole(&out->scene, &out->regions, e);
    return locate_rows(&out->scene, &out->regions, e);
}

int pipeline_locate(struct pipeline *p, struct look look, struct located *out, struct error *e)
{
    const struct ocr_options *o = p->request->options;
    const struct ocr_limits *limits = p->request->limits;
    struct box area = box_of_area(o->area);
    *out =
        (struct located){.scene = {p->picture, letter_rule(o), .polarity.reversed = look.reversed},
                         .regions.limit = limits->max_lines};
    p->lap_start = clock_seconds();
    int status = scene_open(&out->scene, o->area.given ? &area : NULL, limits->max_pixels, e);
    if (status == 0)
        status = locate(p, look, out, e);
    lap(p, &p->times.prepare);
    return status;
}

void located_free(struct located *located)
{
    scene_close(&located->scene);
    free(located->regions.items);
    located->regions = (struct regions){0};
}

static int decode(struct reading *r, const struct crop *crop, int columns, struct frames *frames,
                  struct error *e)
{
    const struct ocr_request *request = r->pipeline->request;
    struct guess *path = malloc(frames->count * sizeof *path);
    struct ctc_char *chars = malloc(frames->count * sizeof *chars);
    int count = path && chars ? decoder_run(&r->pipeline->decoder, frames, path, chars, e)
                              : fail_no_memory(e);
    int status =
        count > 0 ? transcript_add_line(r->result, request->model, crop, columns, chars, count, e)
                  : count;
    if (status == 0 && count > 0 && request->options->choices.count > 0)
        status = evidence_add_line(&r->evidence, request->model, frames, e);
    free(path);
    free(chars);
    return status;
}

static int read_crop(struct reading *r, const struct crop *crop, struct error *e)
{
    struct pipeline *p = r->pipeline;
    const struct model *model = p->request->model;
    size_t width = resize_width(&crop->pixels, r->spec.height);
    if (width > p->request->limits->max_columns)
        return fail(e, ERR_TOO_LARGE,
                    "a line is %zu columns wide at a height of %d; the limit is %zu "
                    "(max_columns), so read it in parts with 'area'",
                    width, r->spec.height, p->request->limits->max_columns);
    int columns = (int)lround((double)width * (1 - r->squeeze));
    if (columns < model->min_columns)
        return 0;
    if (r->result->previews && transcript_add_preview(r->result, model, crop, columns, e) < 0)
        return -1;
    float *input = malloc(sizeof *input * columns * r->spec.height * spec_channel_count(&r->spec));
    if (!input)
        return fail_no_memory(e);
    crop_to_tensor(crop, &r->spec, columns, input);
    lap(p, &p->times.prepare);

    struct frames frames;
    int status = model_run(model, p->runner, input, columns, &frames, e);
    lap(p, &p->times.network);
    if (status == 0)
        status = decode(r, crop, columns, &frames, e);
    lap(p, &p->times.search);
    free(input);
    return status;
}

static int read_region(struct reading *r, struct located *located, size_t index, struct error *e)
{
    struct crop crop;
    int status = crop_region(&located->scene, &located->regions, index, &r->spec, &crop, e);
    if (status == 0)
        status = read_crop(r, &crop, e);
    image_free(&crop.pixels);
    return status;
}

int pipeline_read(struct pipeline *p, struct look look, struct located *located,
                  struct ocr_result *result, struct error *e)
{
    const struct model *model = p->request->model;
    const struct ocr_options *o = p->request->options;
    struct reading r = {p, model->spec, look.squeeze, .result = result};
    if (look.snug)
        r.spec.margins = MARGINS_SNUG;
    p->lap_start = clock_seconds();
    int status = transcript_start(result, model, located->regions.count, o->preview, e);
    for (size_t i = 0; i < located->regions.count && status == 0; i++)
        status = read_region(&r, located, i, e);
    if (status == 0)
        status = transcript_join(result, e);
    if (status == 0 && o->choices.count > 0)
        status = choices_match(&o->choices, model->labels, &r.evidence, result, e);
    lap(p, &p->times.search);
    evidence_free(&r.evidence);
    if (status < 0)
        ocr_result_free(result);
    return status;
}
