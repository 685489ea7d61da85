/* What the readings of one picture share. */
#pragma once

#include "base/stop.h"
#include "locate/scene.h"
#include "model/cache.h"
#include "sys/clock.h"
#include "text/decoder.h"
#include "text/result.h"

/* Each thread has a copy, with its own runner and times. */
struct reader {
    const struct model *model;
    const struct decoder *decoder;
    const struct text_list *choices;
    const struct scene *scene;
    size_t max_columns;
    const struct stop *stop; /* may be NULL */
    struct cache *cache;     /* may be NULL */
    bool is_hurried; /* of the second looks, only the one that mends most is worth its time */

    struct runner *runner;
    struct ocr_times times;
    double lap_start;
};

/* Adds the time since the last lap to a stage. */
static inline void reader_lap(struct reader *reader, double *stage)
{
    const double now = clock_seconds();
    *stage += now - reader->lap_start;
    reader->lap_start = now;
}
