#include "read/reading.h"

#include <stdlib.h>
#include <string.h>

#include "image/resize.h"

/* In heights of the line. A longer one goes through the network in pieces that overlap. */
enum { PIECE_LENGTH = 48, PIECE_OVERLAP = 4 };
/* Times max_columns, which is for the lines that compat reads whole. */
enum { LONGEST_IN_PIECES = 32 };

struct look look_as_usual(const struct model *model)
{
    return (struct look){model->spec.margins, .width_percent = 100};
}

/* The pixels that a look depends on, and the run in them. */
struct excerpt {
    struct image pixels;
    struct run run;
};

static struct excerpt view_of(const struct reader *reader, const struct run *run, struct look look)
{
    const struct image *surface = &reader->scene->surface;
    const struct run frame = crop_frame(run, look.margins);
    const int reach = run->along.x == 1 ? 0 : CROP_REACH;
    const struct box box =
        box_intersection(box_grown(run_bounds(&frame), reach, reach), image_box(surface));
    return (struct excerpt){image_view(surface, box), run_moved(*run, -box.x1, -box.y1)};
}

static struct cache_key key_of(const struct reader *reader, const struct excerpt *view,
                               struct look look)
{
    const struct run *run = &view->run;
    const struct letter_options *letter = &reader->scene->letter;
    const bool *wanted = reader->decoder->needs.wanted;
    const double facts[] = {
        run->middle.x,
        run->middle.y,
        run->along.x,
        run->along.y,
        run->length,
        run->thickness,
        run->is_tight,
        look.margins.ink_percent,
        look.margins.margin_percent,
        look.width_percent,
        look.grey,
        look.extends,
        look.reversed,
        look.stacked,
        look.evened,
        letter->mode,
        letter->compat,
        (double)reader->max_columns,
    };
    struct cache_key key = cache_key_of(reader->cache, reader->model);
    key = cache_key_with(cache_key_with_image(key, &view->pixels), facts, sizeof facts);
    return wanted ? cache_key_with(key, wanted, reader->model->labels->classes) : key;
}

/* Returns the columns that the crop is to be scaled to. Free it even if this fails. */
static int crop_view(const struct reader *reader, const struct excerpt *view, struct look look,
                     struct crop *crop, struct error *e)
{
    const struct model_spec *spec = &reader->model->spec;
    const struct letter_options *letter = &reader->scene->letter;
    if (crop_make(&view->pixels, letter->mode, &view->run, spec, look, crop, e) < 0)
        return -1;
    if (look.evened && !crop->pixels.pixels)
        return 0;
    if (!letter->compat && shrink_tall_line(&crop->pixels, spec->height, e) < 0)
        return -1;
    const size_t width = resize_width(&crop->pixels, spec->height);
    const size_t limit = reader->max_columns * (letter->compat ? 1 : LONGEST_IN_PIECES);
    if (width > limit)
        return fail(e, ERR_TOO_LARGE,
                    "a line is %zu columns wide at a height of %d; the limit is %s%zu "
                    "(max_columns), so read it in parts with 'area'",
                    width, spec->height, letter->compat ? "" : "32 times ", reader->max_columns);
    const int percent = letter->compat ? 100 : spec->widen_percent;
    return (int)lround((double)width * percent * look.width_percent / 1e4);
}

static struct lattice *run_network(struct reader *reader, const struct image *line, int columns,
                                   struct error *e)
{
    struct model_spec spec = reader->model->spec;
    spec.stretch &= !reader->scene->letter.compat;
    float *input = malloc(sizeof *input * columns * spec.height * spec_channel_count(&spec));
    if (!input) {
        (void)fail_no_memory(e);
        return NULL;
    }
    crop_to_tensor(line, &spec, columns, input);
    reader_lap(reader, &reader->times.prepare);
    struct lattice *lattice =
        model_run(reader->model, reader->runner, input, columns, reader->decoder->needs, e);
    reader_lap(reader, &reader->times.network);
    free(input);
    return lattice;
}

/* The frame from `first` to before `end` around which the network is surest to see nothing. */
static int emptiest_frame(const struct lattice *lattice, int first, int end)
{
    int best = first;
    float most = -1;
    for (int t = MAX(first, 1); t < MIN(end, lattice->count - 2); t++) {
        const float empty = frame_chance(&lattice->frames[t - 1], BLANK) / 2 +
                            frame_chance(&lattice->frames[t], BLANK) +
                            frame_chance(&lattice->frames[t + 1], BLANK) +
                            frame_chance(&lattice->frames[t + 2], BLANK) / 2;
        if (empty > most)
            most = empty, best = t;
    }
    return best + 1;
}

/* Each piece takes over from the one before at a seam between two characters. */
static int read_pieces(struct reader *reader, const struct crop *crop, int columns,
                       struct lattice_draft *draft, struct buffer *places, struct error *e)
{
    const struct image *line = &crop->pixels;
    const int overlap = PIECE_OVERLAP * line->height;
    const int length = reader->scene->letter.compat ? line->width : PIECE_LENGTH * line->height;
    double seam = 0; /* in pixels of the line */
    for (int from = 0, to = 0; to < line->width; from = (int)seam - overlap / 2) {
        to = line->width - from < length + overlap ? line->width : from + length;
        const struct image piece = image_view(line, (struct box){from, 0, to, line->height});
        const int wide = (int)lround((double)columns * piece.width / line->width);
        struct lattice *lattice =
            stop_check(reader->stop, e) < 0 ? NULL : run_network(reader, &piece, wide, e);
        if (!lattice)
            return -1;
        const double step = (double)reader->model->stride * piece.width / wide;
        const int first = (int)lround((seam - from) / step), spare = (int)(overlap / step);
        const int end = to == line->width ? lattice->count
                                          : emptiest_frame(lattice, lattice->count - spare,
                                                           lattice->count - spare / 2);
        lattice_append(draft, lattice, MIN(first, end), end);
        for (int t = first; t < end; t++) {
            const float place = (float)crop_place(crop, (from + (t + 0.5) * step) / line->width);
            buffer_append(places, &place, sizeof place);
        }
        seam = fmax(from + end * step, from + overlap);
        free(lattice);
    }
    return 0;
}

/* Leaves in `*out` a lattice and, after it in the same block, the places of its frames. */
static int look_at(struct reader *reader, const struct excerpt *view, struct look look,
                   struct lattice **out, struct error *e)
{
    struct crop crop;
    struct lattice_draft draft = {0};
    struct buffer places = {0};
    const int columns = crop_view(reader, view, look, &crop, e);
    int status = MIN(columns, 0);
    const bool is_readable = columns >= reader->model->min_columns;
    /* That there was nothing to even is worth keeping too, as a lattice without frames. */
    if (is_readable || (status == 0 && look.evened)) {
        status = is_readable ? read_pieces(reader, &crop, columns, &draft, &places, e) : 0;
        struct lattice *lattice = status == 0 ? lattice_finish(&draft, e) : NULL;
        *out = lattice && !places.failed ? realloc(lattice, lattice->size + places.size) : NULL;
        if (!*out) {
            free(lattice);
            status = status < 0 ? -1 : fail_no_memory(e);
        } else if (places.data) {
            memcpy((char *)*out + (*out)->size, places.data, places.size);
        }
    }
    lattice_abandon(&draft);
    buffer_free(&places);
    crop_free(&crop);
    return status;
}

int reading_make(struct reader *reader, const struct run *run, struct look look,
                 struct reading *out, struct error *e)
{
    const struct excerpt view = view_of(reader, run, look);
    const bool keeps = cache_is_on(reader->cache);
    const struct cache_key key = keeps ? key_of(reader, &view, look) : (struct cache_key){0};
    *out = (struct reading){*run, look, .lattice = cache_find(reader->cache, key, NULL)};
    const bool is_new = !out->lattice;
    if (is_new && look_at(reader, &view, look, &out->lattice, e) < 0)
        return -1;
    const struct lattice *lattice = out->lattice;
    if (!lattice)
        return 0;
    if (is_new)
        cache_keep(reader->cache, key, lattice, lattice->size + lattice->count * sizeof(float));
    out->places = (const float *)((const char *)lattice + lattice->size);
    reader_lap(reader, &reader->times.prepare);
    const int status = decoder_run(reader->decoder, lattice, &out->text, e);
    reader_lap(reader, &reader->times.search);
    return status;
}

int reading_picture(const struct reader *reader, const struct reading *reading, struct image *grey,
                    struct error *e)
{
    const struct excerpt view = view_of(reader, &reading->run, reading->look);
    struct crop crop;
    int status = crop_view(reader, &view, reading->look, &crop, e);
    const int green = crop.pixels.channels >= 3; /* stands for a colour crop */
    if (status >= 0)
        status = resize_to_image(&crop.pixels, green, status, reader->model->spec.height, grey, e);
    crop_free(&crop);
    return status;
}

void reading_cap_scores(struct reading *reading, float most)
{
    for (int i = 0; i < reading->text.count; i++)
        reading->text.chars[i].score = fminf(reading->text.chars[i].score, most);
    reading->text.score = fminf(reading->text.score, most);
}

void reading_free(struct reading *reading)
{
    free(reading->lattice);
    free(reading->text.chars);
    *reading = (struct reading){0};
}
