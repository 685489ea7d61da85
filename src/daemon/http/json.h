/* JSON bodies. jansson would copy a base64 image byte by byte, and turn a body of tiny values into
 * a tree a hundred times its size; so the images are first set aside, and the rest is bounded. */
#pragma once

#include <jansson.h>

#include "base/buffer.h"
#include "base/error.h"

/* How much a request may hold besides its images. Each use takes from it. */
struct allowance {
    size_t bytes, values;
};

struct bytes {
    char *data;
    size_t size;
};

struct document {
    json_t *root;
    const char *image_key;
    struct buffer images; /* a struct bytes for each string that was set aside */
};

/* Takes a text that may be parsed as JSON out of the allowance. */
int allowance_take(struct allowance *left, const char *text, size_t size, struct error *e);

/* The document refers to `text`. Free it even after a failure. */
int document_parse(struct document *document, const char *image_key, char *text, size_t size,
                   struct allowance *left, struct error *e);
/* Decodes the value of an image's key, over its own text. */
int document_image(struct document *document, const json_t *value, struct bytes *out,
                   struct error *e);
void document_free(struct document *document);
