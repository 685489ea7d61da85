/* The jobs behind POST /ocr and POST /ocr/batch. Each job is that of a struct call. */
#pragma once

#include "daemon/http/call.h"

void reading_run_single(struct job *job, size_t part, struct runner *runner);

int reading_prepare_batch(struct job *job, struct error *e);
void reading_run_item(struct job *job, size_t part, struct runner *runner);

/* After the job's last part, or its failure: joins a batch's answers, and frees what it held. */
void reading_finish(struct call *call, const struct error *failure);
