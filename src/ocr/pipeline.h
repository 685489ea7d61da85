/* The four stages for one picture: locate, and then for each region crop, run and decode. */
#pragma once

#include "locate/locators.h"
#include "ocr/request.h"
#include "text/decoder.h"
#include "text/result.h"

/* What all looks at one picture share. */
struct pipeline {
    const struct ocr_request *request;
    const struct image *picture;
    struct runner *runner;
    struct decoder decoder;
    struct ocr_times times; /* of them all */
    double lap_start;
};

/* A way to look at the picture. {0} is what the options ask for. */
struct look {
    /* For locating. */
    bool reversed; /* with text and background swapped */
    bool framed;   /* as one line, with the picture's own margins */
    /* For cropping. */
    bool snug;     /* with narrow margins, whatever the model */
    float squeeze; /* the share of each line's width to take away */
};

/* The first stage's outcome, which any number of readings may use. */
struct located {
    struct scene scene;
    struct regions regions;
};

/* Free `out` even if it fails. */
int pipeline_locate(struct pipeline *p, struct look look, struct located *out, struct error *e);
void located_free(struct located *located);
/* The other three stages. On failure the result is left empty. */
int pipeline_read(struct pipeline *p, struct look look, struct located *located,
                  struct ocr_result *result, struct error *e);
