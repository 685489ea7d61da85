/* From one image to its text. Front ends come here through ocr/batch.h. */
#pragma once

#include "model/catalog.h"
#include "model/frames.h"
#include "ocr/request.h"
#include "text/result.h"

/* NULL names the default detector, and gives NULL if there is none. */
int ocr_find_detector(const struct catalog *catalog, const char *name, const struct model **out,
                      struct error *e);
/* Finds what is wrong with the options whatever the image. Reading checks the same. */
int ocr_check(const struct ocr_request *request, struct error *e);

/* Decodes an image file, or takes raw pixels if the options say so. Those are not copied, so keep
 * the bytes. Pixels outside the options' `area` may be left unset. Free it with image_free. */
int ocr_decode(const void *bytes, size_t size, const struct ocr_options *options,
               const struct ocr_limits *limits, struct image *image, struct error *e);
/* Several threads may read one image. Free the result with ocr_result_free; on failure it is left
 * empty. The runner is trimmed afterwards. */
int ocr_recognise(const struct ocr_request *request, const struct image *image,
                  struct runner *runner, struct ocr_result *result, struct error *e);
