/* Reads a picture for a caller who waits for it. Any number of threads may call at once. */
#pragma once

#include "ocr/batch.h"

/* With 1 thread, each call runs on its caller's. With more, the callers share that many workers. */
struct callers *callers_new(int threads, size_t cache_size, struct error *e);
/* Takes NULL too. */
void callers_free(struct callers *callers);

/* Frees the item's picture, and on success leaves it its result. */
int callers_read(struct callers *callers, struct batch_item *item, const struct ocr_limits *limits,
                 struct error *e);
