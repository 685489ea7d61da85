/* From the query and the body of POST /ocr or /ocr/batch to images with their options. */
#pragma once

#include "daemon/http/json.h"
#include "daemon/service/settings.h"

struct upload {
    struct bytes query;       /* after the "?", as it was sent; overwritten */
    const char *content_type; /* may be NULL */
    struct bytes body;        /* overwritten, and referred to by the request */
};

struct item {
    struct ocr_options options;
    struct bytes image;
    struct error *failure; /* NULL if the item is well-formed */
};

/* Start from {0}, and free the pool even after a failure. */
struct request {
    struct item outer;
    struct item *items; /* of a batch */
    size_t item_count;
    struct pool pool;
};

/* Fills in `outer`. */
int request_parse(struct request *request, const struct upload *upload,
                  const struct settings *settings, struct error *e);
/* A fault within one item is left in that item, and is no failure here. */
int request_parse_batch(struct request *request, const struct upload *upload,
                        const struct settings *settings, struct error *e);

/* For routes with bodies of their own: the options of `outer`, and what the body may still hold. */
int request_parse_query(struct request *request, const struct upload *upload,
                        const struct settings *settings, struct allowance *left, struct error *e);
/* Whether its content type starts so. */
bool upload_has_type(const struct upload *upload, const char *type);
struct bytes without_bom(struct bytes text);
