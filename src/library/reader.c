#include <stdlib.h>
#include <string.h>

#include "codec/decode.h"
#include "library/caller.h"
#include "library/outcome.h"
#include "library/strided.h"
#include "locate/upstream.h"
#include "model/cache.h"
#include "model/catalog.h"
#include "render/reply.h"
#include "sys/cpus.h"
#include "sys/file.h"
#include "sys/process.h"

#define FILE_MAX_BYTES (512 * MIB)

enum { MAX_THREADS = 1024 };

struct cnocrd_reader {
    struct text_list models;
    const char *default_model, *only;
    int threads;
    size_t cache_size;
    struct network_options network;
    struct ocr_limits limits;

    struct catalog catalog;
    struct buffer catalog_json;
    struct callers *callers;
    struct pool pool;
};

#define FIELD(name) OPTION_FIELD(struct cnocrd_reader, name)
static const struct option_spec setting_table[] = {
    {FIELD(models), .type = &option_paths},
    {FIELD(default_model), .type = &option_text},
    {FIELD(only), .type = &option_text},
    {FIELD(threads), .type = &option_int, .max = MAX_THREADS, .preset = "1"},
    {FIELD(cache_size), .type = &option_size, .max = 1048576.0 * MIB, .preset = CACHE_DEFAULT_SIZE},
    {.name = "isa",
     .offset = offsetof(struct cnocrd_reader, network.isa),
     .type = &option_word,
     .words = isa_names},
    {.name = "precision",
     .offset = offsetof(struct cnocrd_reader, network.precision),
     .type = &option_word,
     .words = precision_names},
    OCR_LIMIT_ROWS(offsetof(struct cnocrd_reader, limits)){0},
};

const char *cnocrd_version(void)
{
    return PACKAGE_VERSION;
}

static int set_pairs(struct option_target target, const char *const *pairs, struct error *e)
{
    for (; pairs && pairs[0]; pairs += 2) {
        if (!pairs[1])
            return fail(e, ERR_BAD_OPTION, "option '%.40s' has no value", pairs[0]);
        if (option_set(&target, pairs[0], pairs[1], strlen(pairs[1]), e) < 0)
            return -1;
    }
    return 0;
}

static int load_models(cnocrd_reader *reader, struct error *e)
{
    struct catalog *catalog = &reader->catalog;
    if (catalog_load_only(catalog, reader->only, &reader->models, &reader->network, e) < 0)
        return -1;
    if (catalog->count == 0)
        return fail(e, ERR_UNKNOWN_MODEL, "no model is installed; name a folder with 'models'");
    if (!reader->default_model)
        reader->default_model = reader->only ? reader->only : OCR_DEFAULT_MODEL;
    else if (!catalog_find(catalog, reader->default_model, e))
        return fail_in(e, "default_model");
    reply_catalog(&reader->catalog_json, catalog, reader->default_model);
    return reader->catalog_json.failed ? fail_no_memory(e) : 0;
}

static int open_reader(cnocrd_reader *reader, const char *const *settings, struct error *e)
{
    const struct option_target target = {
        .table = setting_table, .values = reader, .pool = &reader->pool};
    if (options_preset(setting_table, reader, &reader->pool, e) < 0 ||
        set_pairs(target, settings, e) < 0 || load_models(reader, e) < 0)
        return -1;
    reader->callers =
        callers_new(reader->threads ? reader->threads : cpus_usable(), reader->cache_size, e);
    return reader->callers ? 0 : -1;
}

cnocrd_reader *cnocrd_reader_new(const char *const *settings, cnocrd_error **error)
{
    struct error e;
    cnocrd_reader *reader = calloc(1, sizeof *reader);
    void *locale = process_enter_c_locale();
    int status = reader ? open_reader(reader, settings, &e) : fail_no_memory(&e);
    process_leave_c_locale(locale);
    if (status == 0)
        return reader;
    cnocrd_reader_free(reader);
    outcome_fail(error, &e);
    return NULL;
}

void cnocrd_reader_free(cnocrd_reader *reader)
{
    if (!reader)
        return;
    callers_free(reader->callers);
    buffer_free(&reader->catalog_json);
    catalog_free(&reader->catalog);
    pool_free(&reader->pool);
    free(reader);
}

const char *cnocrd_reader_models(const cnocrd_reader *reader)
{
    return reader->catalog_json.data;
}

const char *cnocrd_reader_isa(const cnocrd_reader *reader)
{
    return isa_names[isa_resolve(reader->network.isa)];
}

/* Gives the item its options, and the models that they name. */
static int open_item(const cnocrd_reader *reader, const char *const *pairs,
                     struct ocr_options *options, struct pool *pool, struct batch_item *item,
                     struct error *e)
{
    const struct option_target target = {
        .table = ocr_option_table, .values = options, .pool = pool};
    if (set_pairs(target, pairs, e) < 0)
        return -1;
    item->options = options;
    item->model =
        catalog_find(&reader->catalog, options->model ? options->model : reader->default_model, e);
    if (!item->model)
        return -1;
    return ocr_find_detector(&reader->catalog, options->detector, &item->detector, e);
}

static int open_pixels(const cnocrd_reader *reader, const struct strided *pixels,
                       struct batch_item *item, struct error *e)
{
    const struct box area = box_of_area(item->options->area);
    if (item->options->pixels.channels)
        return fail(e, ERR_BAD_OPTION, "option 'pixels' is for bytes, and these have a shape");
    return strided_open(pixels, item->options->area.given ? &area : NULL, reader->limits.max_pixels,
                        &item->picture, e);
}

/* The picture is `pixels`, or else the item's file. */
static cnocrd_reply *read_item(cnocrd_reader *reader, struct batch_item item,
                               const struct strided *pixels, const char *const *pairs,
                               cnocrd_error **error)
{
    struct ocr_options options = ocr_default_options;
    struct pool pool = {0};
    struct error e;
    cnocrd_reply *reply = NULL;
    void *locale = process_enter_c_locale();
    if (open_item(reader, pairs, &options, &pool, &item, &e) == 0 &&
        (!pixels || open_pixels(reader, pixels, &item, &e) == 0) &&
        callers_read(reader->callers, &item, &reader->limits, &e) == 0)
        reply = outcome_reply(&item.result, options.format, &e);
    process_leave_c_locale(locale);
    pool_free(&pool);
    if (!reply)
        outcome_fail(error, &e);
    return reply;
}

cnocrd_reply *cnocrd_read_pixels(cnocrd_reader *reader, const void *pixels, size_t width,
                                 size_t height, enum cnocrd_channels channels,
                                 const ptrdiff_t strides[3], const char *const *options,
                                 cnocrd_error **error)
{
    /* cv2.imencode gives a file as one column. */
    const size_t size = MAX(width, height);
    if (pixels && channels == CNOCRD_GREY && MIN(width, height) == 1 &&
        (!strides || strides[width > 1] == 1) && image_is_file(pixels, size))
        return cnocrd_read_bytes(reader, pixels, size, options, error);
    const struct strided strided = {pixels, width, height, channels, strides};
    return read_item(reader, (struct batch_item){0}, &strided, options, error);
}

size_t cnocrd_split_page(const cnocrd_reader *reader, const void *pixels, size_t width,
                         size_t height, enum cnocrd_channels channels, const ptrdiff_t strides[3],
                         unsigned char *grey, int *rows, cnocrd_error **error)
{
    const struct strided strided = {pixels, width, height, channels, strides};
    struct image page = {0}, ink = {0};
    struct error e;
    size_t count = 0;
    if (strided_open(&strided, NULL, reader->limits.max_pixels, &page, &e) < 0 ||
        upstream_page_grey(&page, &ink, &e) < 0) {
        outcome_fail(error, &e);
    } else {
        memcpy(grey, ink.pixels, width * height);
        for (struct box line = {0}; upstream_next_line(&ink, &line); count++) {
            rows[2 * count] = line.y1;
            rows[2 * count + 1] = line.y2;
        }
    }
    image_free(&page);
    image_free(&ink);
    return count;
}

cnocrd_reply *cnocrd_read_bytes(cnocrd_reader *reader, const void *file, size_t size,
                                const char *const *options, cnocrd_error **error)
{
    const struct batch_item item = {.file = file ? file : "", .file_size = file ? size : 0};
    return read_item(reader, item, NULL, options, error);
}

static int read_path(const char *path, struct buffer *out, struct error *e)
{
    if (!path || !*path)
        return fail(e, ERR_BAD_IMAGE, "the path is empty");
    /* A library leaves standard input alone. */
    return file_read(strcmp(path, "-") == 0 ? "./-" : path, FILE_MAX_BYTES, out, e);
}

cnocrd_reply *cnocrd_read_file(cnocrd_reader *reader, const char *path, const char *const *options,
                               cnocrd_error **error)
{
    struct buffer file;
    struct error e;
    if (read_path(path, &file, &e) < 0) {
        outcome_fail(error, &e);
        return NULL;
    }
    cnocrd_reply *reply = cnocrd_read_bytes(reader, file.data, file.size, options, error);
    buffer_free(&file);
    return reply;
}
