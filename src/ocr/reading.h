/* One reading of an image: its lines, through the network and the decoder, into a result. */
#pragma once

#include "image/image.h"
#include "ocr/recognise.h"
#include "text/decoder.h"

/* A way to look at the image. {0} is what the options ask for. */
struct view {
    bool reversed; /* with text and background swapped */
    bool framed;   /* as one line, with the image's own margins */
    bool snug;     /* with narrow margins, whatever the model */
    float squeeze; /* the share of each line's width to take away */
};

/* What the readings of one image share. */
struct reader {
    const struct ocr_request *request;
    const struct decoder *decoder;
    const struct image *image;
    struct runner *runner;
    struct ocr_times times; /* of them all */
    bool doubtful;          /* whether the last may have taken the wrong part for the text */
};

static inline struct box box_of_area(struct ocr_area area)
{
    return (struct box){area.x1, area.y1, area.x2, area.y2};
}

/* On failure the result is left empty. */
int reader_read(struct reader *reader, struct view view, struct ocr_result *result,
                struct error *e);
