/* POST /ocr and POST /ocr/batch. On a worker, `prepare` turns a call's upload into its batch, and
 * once that is read, `answer` writes the response. */
#pragma once

#include "daemon/http/call.h"

int ocr_route_prepare(struct job *job, struct error *e);
int ocr_route_answer(struct call *call, struct buffer *out, struct error *e);

int batch_route_prepare(struct job *job, struct error *e);
int batch_route_answer(struct call *call, struct buffer *out, struct error *e);
