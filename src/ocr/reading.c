#include "ocr/reading.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "image/resize.h"
#include "sys/clock.h"

void reader_lap(struct reader *reader, double *stage)
{
    double now = clock_seconds();
    *stage += now - reader->lap_start;
    reader->lap_start = now;
}

struct reader reader_for_thread(const struct reader *owner, struct runner *runner)
{
    return (struct reader){owner->request, runner, owner->decoder, owner->scene,
                           .lap_start = clock_seconds()};
}

void reader_lap_shared(struct reader *reader, const struct ocr_times *spent, size_t count)
{
    double lap = 0, prepare = 0, network = 0, search = 0;
    reader_lap(reader, &lap);
    for (size_t i = 0; i < count; i++) {
        prepare += spent[i].prepare;
        network += spent[i].network;
        search += spent[i].search;
    }
    const double all = prepare + network + search, scale = all > 0 ? lap / all : 0;
    reader->times.prepare += prepare * scale;
    reader->times.network += network * scale;
    reader->times.search += search * scale;
}

static void sum_up(struct reading *reading)
{
    float least = 1, sum = 0;
    for (int i = 0; i < reading->count; i++) {
        least = fminf(least, reading->chars[i].score);
        sum += reading->chars[i].score;
    }
    reading->score = reading->count ? least : 0;
    reading->mean_score = sum / (float)MAX(reading->count, 1);
}

static int decode(struct reader *reader, struct reading *out, struct error *e)
{
    struct decoded text;
    const int status = decoder_run(&reader->decoder, out->lattice, &text, e);
    out->chars = text.chars;
    out->count = text.count;
    out->glyphs = text.glyphs;
    out->forced = text.forced;
    sum_up(out);
    return status;
}

static int run_and_decode(struct reader *reader, const struct model_spec *spec, struct reading *out,
                          struct error *e)
{
    float *input = malloc(sizeof *input * out->columns * spec->height * spec_channel_count(spec));
    if (!input)
        return fail_no_memory(e);
    crop_to_tensor(&out->crop, spec, out->columns, input);
    reader_lap(reader, &reader->times.prepare);
    out->lattice = model_run(reader->request->model, reader->runner, input, out->columns,
                             reader->decoder.needs, e);
    reader_lap(reader, &reader->times.network);
    const int status = out->lattice ? decode(reader, out, e) : -1;
    reader_lap(reader, &reader->times.search);
    free(input);
    return status;
}

int reading_make_as(struct reader *reader, const struct region *region, bool tight,
                    struct look look, int width_percent, struct reading *out, struct error *e)
{
    const struct ocr_request *request = reader->request;
    struct model_spec spec = request->model->spec;
    if (request->options->compat) {
        spec.stretch = false;
        spec.widen_percent = 100;
    }
    if (tight && !look.margins.ink_percent)
        look.margins = spec.margins;
    *out = (struct reading){0};
    if (crop_region(&reader->scene, region, &spec, look, &out->crop, e) < 0)
        return -1;
    const size_t width = resize_width(&out->crop.pixels, spec.height);
    if (width > request->limits->max_columns)
        return fail(e, ERR_TOO_LARGE,
                    "a line is %zu columns wide at a height of %d; the limit is %zu "
                    "(max_columns), so read it in parts with 'area'",
                    width, spec.height, request->limits->max_columns);
    const long columns = lround((double)width * spec.widen_percent * width_percent / 1e4);
    out->columns = columns < request->model->min_columns ? 0 : (int)columns;
    int status = out->columns ? run_and_decode(reader, &spec, out, e) : 0;
    if (!request->options->preview)
        image_free(&out->crop.pixels);
    return status;
}

int reading_make(struct reader *reader, const struct region *region, bool tight,
                 struct reading *out, struct error *e)
{
    return reading_make_as(reader, region, tight, (struct look){0}, 100, out, e);
}

char *reading_text(const struct reading *reading, const struct labels *labels, struct pool *pool)
{
    size_t bytes = 1;
    for (int i = 0; i < reading->count; i++)
        bytes += strlen(decoded_text(labels, &reading->chars[i]));
    char *text = pool_alloc(pool, bytes, 1), *end = text;
    for (int i = 0; text && i < reading->count; i++)
        end = stpcpy(end, decoded_text(labels, &reading->chars[i]));
    return text;
}

void reading_cap_scores(struct reading *reading, float most)
{
    for (int i = 0; i < reading->count; i++)
        reading->chars[i].score = fminf(reading->chars[i].score, most);
    sum_up(reading);
}

void reading_free(struct reading *reading)
{
    image_free(&reading->crop.pixels);
    free(reading->chars);
    free(reading->lattice);
    *reading = (struct reading){0};
}
