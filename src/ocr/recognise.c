#include "ocr/recognise.h"

#include <string.h>

#include "codec/decode.h"
#include "ocr/transcript.h"
#include "sys/clock.h"
#include "text/sighting.h"

int ocr_decode(const void *bytes, size_t size, const struct ocr_options *options,
               const struct ocr_limits *limits, struct image *image, struct error *e)
{
    struct ocr_pixels raw = options->pixels;
    if (raw.channels)
        return image_from_pixels(bytes, size, raw.width, raw.height, raw.channels,
                                 limits->max_pixels, image, e);
    struct box area = box_of_area(options->area);
    return image_decode(bytes, size, limits->max_pixels, options->area.given ? &area : NULL, image,
                        e);
}

int ocr_find_detector(const struct catalog *catalog, const char *name, const struct model **out,
                      struct error *e)
{
    struct error ignored;
    if (!name) {
        *out = catalog_find(catalog, OCR_DEFAULT_DETECTOR, &ignored);
        if (*out && (*out)->spec.kind != KIND_DETECTOR)
            *out = NULL;
        return 0;
    }
    *out = catalog_find(catalog, name, e);
    if (!*out || model_expect_kind(*out, KIND_DETECTOR, e) < 0)
        return fail_in(e, "option 'detector'");
    return 0;
}

static int check_limits(const struct ocr_options *options, const struct ocr_limits *limits,
                        struct error *e)
{
    if (options->pattern && strlen(options->pattern) > limits->max_pattern)
        return fail(e, ERR_TOO_LARGE, "the pattern has %zu bytes; the limit is %zu (max_pattern)",
                    strlen(options->pattern), limits->max_pattern);
    if (options->choices.count > limits->max_choices)
        return fail(e, ERR_TOO_LARGE, "there are %zu choices; the limit is %zu (max_choices)",
                    options->choices.count, limits->max_choices);
    if (options->find.count > limits->max_find)
        return fail(e, ERR_TOO_LARGE, "there are %zu texts to find; the limit is %zu (max_find)",
                    options->find.count, limits->max_find);
    if (symbols_check(&options->find, "find", e) < 0)
        return -1;
    return symbols_check(&options->choices, "choices", e);
}

static int make_decoder(const struct ocr_request *request, struct decoder *decoder,
                        struct pool *pool, struct error *e)
{
    const struct ocr_options *o = request->options;
    if (model_expect_kind(request->model, KIND_RECOGNISER, e) < 0 ||
        (request->detector && model_expect_kind(request->detector, KIND_DETECTOR, e) < 0) ||
        check_limits(o, request->limits, e) < 0)
        return -1;
    const struct constraints constraints = {o->alphabet, o->pattern, o->compat};
    return decoder_init(decoder, request->model, &constraints, pool, e);
}

int ocr_check(const struct ocr_request *request, struct error *e)
{
    struct pool pool = {0};
    struct decoder decoder;
    int status = make_decoder(request, &decoder, &pool, e);
    pool_free(&pool);
    return status;
}

static int open_scene(const struct ocr_request *request, const struct image *picture,
                      struct scene *scene, struct error *e)
{
    static const enum letter_mode modes[] = {
        [OCR_LETTER_AUTO] = LETTER_AUTO,
        [OCR_LETTER_NONE] = LETTER_NONE,
        [OCR_LETTER_WHITISH] = LETTER_WHITISH,
        [OCR_LETTER_COLOUR] = LETTER_COLOUR,
    };
    const struct ocr_options *o = request->options;
    const enum letter_mode default_mode = o->compat ? LETTER_NONE : LETTER_AUTO;
    const struct box area = box_of_area(o->area);
    scene->letter =
        (struct letter_options){.mode = o->letter.given ? modes[o->letter.kind] : default_mode,
                                .colour = {o->letter.rgb[0], o->letter.rgb[1], o->letter.rgb[2]},
                                .threshold = o->threshold,
                                .luma = o->luma,
                                .compat = o->compat};
    return scene_open(scene, picture, o->area.given ? &area : NULL, request->limits->max_pixels, e);
}

int ocr_recognise(const struct ocr_request *request, const struct image *image,
                  struct runner *runner, struct ocr_result *result, struct error *e)
{
    *result = (struct ocr_result){.width = image->width, .height = image->height};
    struct pool pool = {0};
    struct decoder decoder;
    struct scene scene = {0};
    struct readings readings = {0};
    struct reader reader = {request->model,
                            &decoder,
                            &request->options->choices,
                            &scene,
                            request->limits->max_columns,
                            request->stop,
                            request->cache,
                            .runner = runner,
                            .lap_start = clock_seconds()};
    int status = make_decoder(request, &decoder, &pool, e);
    reader_lap(&reader, &reader.times.search);
    if (status == 0)
        status = open_scene(request, image, &scene, e);
    if (status == 0)
        status = pipeline_read(request, &reader, &readings, e);
    if (status == 0)
        status = transcript_make(request, &reader, &readings, result, e);
    reader_lap(&reader, &reader.times.search);
    if (status == 0)
        result->times = reader.times;
    else
        ocr_result_free(result);
    readings_free(&readings);
    scene_close(&scene);
    runner_trim(runner);
    pool_free(&pool);
    return status;
}
