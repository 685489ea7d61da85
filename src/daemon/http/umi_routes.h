/* POST /api/ocr and GET /api/ocr/get_options, for the clients of Umi-OCR. */
#pragma once

#include "daemon/http/call.h"

/* Fills the call's request, and its `context`. */
int umi_parse(struct call *call, struct error *e);
int umi_route_prepare(struct job *job, struct error *e);
int umi_route_answer(struct call *call, struct buffer *out, struct error *e);
/* Writes the call's failure in Umi-OCR's form, and returns the status to send. */
int umi_route_refuse(struct call *call, struct buffer *out);
int umi_route_options(struct call *call, struct buffer *out, struct error *e);
