/* POST /ocr and POST /ocr/batch. On a worker, `prepare` turns a call's upload into its batch, and
 * once that is read, `answer` writes the response. */
#pragma once

#include "daemon/http/call.h"

int ocr_route_prepare(struct job *job, struct error *e);
int ocr_route_answer(struct call *call, struct buffer *out, struct error *e);

int batch_route_prepare(struct job *job, struct error *e);
int batch_route_answer(struct call *call, struct buffer *out, struct error *e);

/* For other servers' routes: starts the request's one picture, whose layout defaults to screen. */
int ocr_route_start_screen(struct call *call, struct error *e);
/* What was read in that picture, or NULL. */
const struct ocr_result *ocr_route_result(const struct call *call, struct error *e);
