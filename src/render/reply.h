/* The JSON that clients get. Each function appends one compact value, with no newline; check
 * `out->failed` at the end. It is written directly, as building a tree first would cost a short
 * line more than its decoding does. */
#pragma once

#include "base/buffer.h"
#include "model/catalog.h"
#include "text/result.h"

/* {"model", "origin", "text", "score", "results", ...}; with a `file`, that comes first. */
void reply_result(struct buffer *out, const struct ocr_result *result, const char *file);
/* {"error": {"code", "message"}} */
void reply_error(struct buffer *out, const struct error *error, const char *file);
/* {"name", "kind", "origin", "classes", "bytes", "alias_of"?, "characters"?} */
void reply_model(struct buffer *out, const struct model *model, bool with_characters);
/* {"default", "models"} */
void reply_catalog(struct buffer *out, const struct catalog *catalog, const char *default_model);
/* [[x,y], ...], clockwise from the text's top left. */
void reply_corners(struct buffer *out, const struct ocr_line *line);
/* A JSON string. Bytes that are not UTF-8 become U+FFFD. */
void reply_string(struct buffer *out, const char *text);
