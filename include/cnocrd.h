/* cnocrd reads the text in pictures. The manual is docs/library.md.
 *
 * Any number of threads may use one reader, or one reply, at the same time. Texts are UTF-8.
 *
 * A call that can fail returns NULL and stores a new error in `*error`, unless `error` is NULL.
 * A returned text or array lasts as long as the handle that it came from. Each _free takes NULL.
 *
 * Settings and options are arrays of names and values in turn, ended by NULL. NULL is none:
 *
 *     const char *options[] = {"model", "en", "find", "OK", "find", "Cancel", NULL};
 */
#ifndef CNOCRD_H
#define CNOCRD_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cnocrd_reader cnocrd_reader;
typedef struct cnocrd_reply cnocrd_reply;
typedef struct cnocrd_error cnocrd_error;

const char *cnocrd_version(void);

/* Loads the models. Among the settings are "models", a folder to search before the installed ones,
 * and "threads". */
cnocrd_reader *cnocrd_reader_new(const char *const *settings, cnocrd_error **error);
/* No call on it may still be running. Its replies live on. */
void cnocrd_reader_free(cnocrd_reader *reader);
/* JSON, as from GET /models. */
const char *cnocrd_reader_models(const cnocrd_reader *reader);
/* The instruction set that it computes with, such as "avx2". */
const char *cnocrd_reader_isa(const cnocrd_reader *reader);

/* Each reads one picture, with the options of POST /ocr. A file is PNG, JPEG, BMP, GIF or WebP. */
cnocrd_reply *cnocrd_read_file(cnocrd_reader *reader, const char *path, const char *const *options,
                               cnocrd_error **error);
cnocrd_reply *cnocrd_read_bytes(cnocrd_reader *reader, const void *file, size_t size,
                                const char *const *options, cnocrd_error **error);

/* A fourth channel is alpha only where it looks like it: screen grabbers leave anything there.
 * Samples that are all 0 or 1 are black and white. */
enum cnocrd_channels { CNOCRD_GREY, CNOCRD_RGB, CNOCRD_RGBA, CNOCRD_BGR, CNOCRD_BGRA };

/* `pixels` is the first 8-bit sample of the top left pixel. `strides` are the bytes to the next
 * row, pixel and channel, of any sign; NULL means no gaps. The pixels are never changed. */
cnocrd_reply *cnocrd_read_pixels(cnocrd_reader *reader, const void *pixels, size_t width,
                                 size_t height, enum cnocrd_channels channels,
                                 const ptrdiff_t strides[3], const char *const *options,
                                 cnocrd_error **error);

/* While this thread waits for a long reading, `should_stop` is called on it about 20 times a
 * second. Once that returns nonzero, the reading fails as "abandoned". NULL, as at first, is for
 * none. */
void cnocrd_interrupt_with(int (*should_stop)(void *context), void *context);

/* Splits a page at its blank rows, as AzurLaneAutoScript does before it reads with "compat". `grey`
 * gets the page as width x height bytes, dark on light. `rows`, with room for 2 x height numbers,
 * gets the top and bottom of each line. Returns the number of lines, which is 0 only on failure. */
size_t cnocrd_split_page(const cnocrd_reader *reader, const void *pixels, size_t width,
                         size_t height, enum cnocrd_channels channels, const ptrdiff_t strides[3],
                         unsigned char *grey, int *rows, cnocrd_error **error);

void cnocrd_reply_free(cnocrd_reply *reply);
/* All of it, as from POST /ocr. The calls below give its main fields. */
const char *cnocrd_reply_json(const cnocrd_reply *reply);
/* In the format that the option "format" named, such as "layout", "tsv" or "hocr". */
const char *cnocrd_reply_formatted(const cnocrd_reply *reply);
/* The rows, joined by '\n'. */
const char *cnocrd_reply_text(const cnocrd_reply *reply);
/* That of the weakest character, from 0 to 1. It is 0 if there is no text. */
double cnocrd_reply_score(const cnocrd_reply *reply);
/* The text of a row, or with layout=screen of a run; NULL past the last. `box` gets its left, top,
 * right and bottom. `score` and `box` may be NULL. */
const char *cnocrd_reply_result(const cnocrd_reply *reply, size_t index, double *score, int box[4]);
/* Likewise, the query of a place that "find" found. */
const char *cnocrd_reply_found(const cnocrd_reply *reply, size_t index, double *score, int box[4]);

void cnocrd_error_free(cnocrd_error *error);
/* For programs: a code of the HTTP API, such as "bad_image". */
const char *cnocrd_error_code(const cnocrd_error *error);
/* For people. */
const char *cnocrd_error_message(const cnocrd_error *error);

#ifdef __cplusplus
}
#endif

#endif
