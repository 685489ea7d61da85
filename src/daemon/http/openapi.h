/* The OpenAPI 3.1 document behind GET /openapi.json. */
#pragma once

#include "base/buffer.h"

/* Appends the JSON; check `out->failed`. */
void openapi_document(struct buffer *out);
