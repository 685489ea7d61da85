#pragma once

#include "nn/export/sample.h"

/* A C program that expects the sample's answer of model_run. */
void write_check(struct buffer *out, const struct sample *sample);
