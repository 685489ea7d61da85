/* From an image to its text. All front ends come through here. */
#pragma once

#include "model/model.h"
#include "ocr/request.h"
#include "ocr/result.h"

struct image; /* image/image.h */

struct ocr_request {
    const struct model *model;
    const struct ocr_options *options;
    const struct ocr_limits *limits;
};

/* Finds what is wrong with the options whatever the image. Reading checks the same. */
int ocr_check(const struct ocr_request *request, struct error *e);

/* Reads an image file, or raw pixels if the options say so. Free the result with ocr_result_free;
 * on failure it is left empty. The runner is trimmed afterwards. */
int ocr_read(const struct ocr_request *request, const void *bytes, size_t size,
             struct runner *runner, struct ocr_result *result, struct error *e);

/* The two halves of ocr_read, for an image that several requests share, on any threads. Of the
 * options, ocr_decode looks at `pixels`, and at `area`: pixels outside it may be left unset. Raw
 * pixels are not copied, so keep the bytes. Free the image with image_free. */
int ocr_decode(const void *bytes, size_t size, const struct ocr_options *options,
               const struct ocr_limits *limits, struct image *image, struct error *e);
int ocr_recognise(const struct ocr_request *request, const struct image *image,
                  struct runner *runner, struct ocr_result *result, struct error *e);
