/* The job that reads pictures, for every front end; one picture is a batch of one. A front end
 * embeds a batch, sets its job's `finish`, and gives it items, before it is submitted or in the
 * job's `prepare`. Each item is a part. */
#pragma once

#include "ocr/job.h"
#include "ocr/recognise.h"

struct batch_item {
    const struct model *model; /* NULL to open the picture and read nothing */
    const struct ocr_options *options;
    /* The picture, which is freed once it is read; or else a file's bytes, which are borrowed. */
    struct image picture;
    const void *file;
    size_t file_size;
    const struct model *detector; /* NULL if there is none */

    struct ocr_result result;
    struct error failure; /* ERR_NONE for a success. If it is set beforehand, nothing is read. */
};

struct batch {
    struct job job; /* first, so that a job is its batch */
    const struct ocr_limits *limits;
    bool lines_by_item; /* max_lines holds for each item, not for all together */
    /* Optional, and on the item's worker: `open` completes an item just before it is read, so that
     * few pictures are in memory at a time, and `done` follows its result or failure. */
    int (*open)(struct batch *batch, struct batch_item *item, struct error *e);
    void (*done)(struct batch *batch, struct batch_item *item);

    struct batch_item *items;
    size_t count;
    double shared_seconds; /* that batch_share_file took */

    /* Private. */
    struct image shared;
    atomic_size_t lines, last_counted; /* of the items that are done, and the highest index */
};

/* Gives a zeroed batch its `count` zeroed items. */
int batch_start(struct batch *batch, size_t count, const struct ocr_limits *limits,
                struct error *e);
/* Decodes a file once for all the items that have these very bytes. */
int batch_share_file(struct batch *batch, const void *file, size_t size, struct error *e);
/* When all are done: fails the item with which the batch passes max_lines, and those after it.
 * Most of those were never read. */
void batch_limit_lines(struct batch *batch);
/* Frees the items with their results. Takes a batch that never started too. */
void batch_free(struct batch *batch);
