/* From a folder to a model. */
#pragma once

#include "model/model.h"

#define MODEL_FILE "model.onnx"

/* Whether a folder holds model.onnx or an MXNet checkpoint. */
bool model_folder_has_weights(const char *folder);
/* The model is named after its folder, and a recogniser has read a line. Errors name the file. */
struct model *model_load(const char *folder, const struct network_options *options,
                         struct error *e);
