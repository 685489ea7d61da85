/* What a client may ask for. An option is a field here and a row of ocr_option_table. */
#pragma once

#include <stdint.h>

#include "base/stop.h"
#include "image/image.h"
#include "ocr/bounds.h"
#include "render/document.h"

#define OCR_DEFAULT_MODEL "auto"
#define OCR_DEFAULT_DETECTOR "detector"

enum ocr_letter { OCR_LETTER_AUTO, OCR_LETTER_NONE, OCR_LETTER_WHITISH, OCR_LETTER_COLOUR };
enum ocr_layout {
    OCR_LAYOUT_UNSET = -1,
    OCR_LAYOUT_AUTO,
    OCR_LAYOUT_LINE,
    OCR_LAYOUT_SCREEN,
    OCR_LAYOUT_TABLE,
};

/* Start from ocr_default_options, and set fields through ocr_option_table or directly. A copy
 * shares the original's texts: that is how the items of a batch inherit. */
struct ocr_options {
    const char *model;    /* NULL for the front end's default */
    const char *detector; /* NULL for OCR_DEFAULT_DETECTOR, if there is one */
    struct ocr_area {
        bool given;
        int x1, y1, x2, y2;
    } area;
    struct ocr_letter_option {
        bool given; /* if not, `compat` decides */
        enum ocr_letter kind;
        uint8_t rgb[3];
    } letter;
    int threshold;
    bool luma;
    enum ocr_layout layout; /* see ocr_layout_of */
    const char *alphabet, *pattern;
    struct {
        const char *alphabet, *pattern;
    } lost_plus; /* the same pointers, where a URL made a space of what was likely a plus sign */
    struct text_list choices, find;
    double min_score;
    bool compat;
    struct ocr_pixels {
        int width, height, channels; /* all 0 for an image file */
    } pixels;
    enum ocr_format format;
    bool preview; /* keep the lines as the network saw them */
};

extern const struct ocr_options ocr_default_options;
extern const struct option_spec ocr_option_table[];

/* How the area is read. A table is read as a screen, and only its reply has more. */
static inline enum ocr_layout ocr_layout_of(const struct ocr_options *options)
{
    if (options->layout == OCR_LAYOUT_TABLE)
        return OCR_LAYOUT_SCREEN;
    if (options->layout != OCR_LAYOUT_UNSET)
        return options->layout;
    if (options->find.count > 0)
        return OCR_LAYOUT_SCREEN;
    return options->compat ? OCR_LAYOUT_LINE : OCR_LAYOUT_AUTO;
}

static inline struct box box_of_area(struct ocr_area area)
{
    return (struct box){area.x1, area.y1, area.x2, area.y2};
}

/* One picture's worth of work. */
struct ocr_request {
    const struct model *model;
    const struct ocr_options *options;
    const struct ocr_limits *limits;
    const struct model *detector; /* NULL if there is none */
    const struct stop *stop;      /* may be NULL */
    struct cache *cache;          /* may be NULL */
};
