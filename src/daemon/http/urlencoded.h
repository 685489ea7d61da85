/* Splits a query or an application/x-www-form-urlencoded body where it lies. */
#pragma once

#include "daemon/http/json.h"
#include "daemon/http/multipart.h"

/* Whether it starts with a short name and "=". So does a GIF that is 61 pixels wide. */
bool urlencoded_looks_like(struct bytes text);

/* Takes the next field off the front of `rest`, with its value still escaped: 1, or 0 after the
 * last. A field without "=" has the empty value. */
int urlencoded_next_escaped(struct bytes *rest, struct part *part, struct error *e);
/* Unescapes the value over its own text. Base64 wants its plus signs kept: it has no use for a
 * space, and `curl -d` does not escape them. */
void urlencoded_unescape(struct part *part, bool keep_plus);
/* Whether a "+" in a value that is still escaped was more likely meant as itself than as a space.
 */
bool urlencoded_has_stray_plus(const struct part *part);
