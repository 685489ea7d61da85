/* POST /rapidocr/ocr, for the clients of rapidocr_api. */
#pragma once

#include "daemon/http/call.h"

/* Fills the call's request. */
int rapidocr_parse(struct call *call, struct error *e);
int rapidocr_route_prepare(struct job *job, struct error *e);
int rapidocr_route_answer(struct call *call, struct buffer *out, struct error *e);
