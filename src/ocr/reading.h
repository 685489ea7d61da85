/* The last three stages for one region: crop, run and decode, and again if the answer is unsure. */
#pragma once

#include "crop/crop.h"
#include "ocr/request.h"
#include "text/decoder.h"
#include "text/result.h"

#define SURE_SCORE 0.9F

/* What the readings of one picture share. */
struct reader {
    const struct ocr_request *request;
    struct runner *runner;
    struct decoder decoder;
    struct scene scene;
    struct ocr_times times;
    double lap_start;
    bool has_many_runs; /* then only the look that mends most is worth its time */
};

/* Start from {0}, which is a reading of nothing. */
struct reading {
    struct crop crop; /* it keeps its pixels only for a preview */
    int columns;      /* that the crop was scaled to; 0 if the network did not run */
    struct ctc_char *chars;
    int count;
    float score, mean_score; /* of its characters; 0 if it has none */
    int glyphs;              /* that the network saw, named or not */
    bool forced;             /* into the pattern */
    struct lattice *lattice; /* NULL if the network did not run */
};

/* Adds the time since the last lap to a stage. */
void reader_lap(struct reader *reader, double *stage);
/* For reading some of the regions on another thread. It borrows all else, and has no time yet. */
struct reader reader_for_thread(const struct reader *owner, struct runner *runner);
/* Divides the time since the last lap between the stages, as such readers spent theirs. */
void reader_lap_shared(struct reader *reader, const struct ocr_times *spent, size_t count);

/* A `tight` region gets the model's margins. Free the reading even if it fails. */
int reading_make(struct reader *reader, const struct region *region, bool tight,
                 struct reading *out, struct error *e);
/* The same in another look, and at a share of the usual width. */
int reading_make_as(struct reader *reader, const struct region *region, bool tight,
                    struct look look, int width_percent, struct reading *out, struct error *e);
void reading_cap_scores(struct reading *reading, float most);
/* NULL if there is no memory. */
char *reading_text(const struct reading *reading, const struct labels *labels, struct pool *pool);
void reading_free(struct reading *reading);
