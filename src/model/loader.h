/* From a folder, or a loose NAME.onnx, to a model. */
#pragma once

#include "model/model.h"

#define ONNX_SUFFIX ".onnx"
#define MODEL_FILE "model.onnx"
#define SHARED_FOLDER "shared-network" /* holds a network for the models beside it */

/* Whether a folder holds model.onnx or an MXNet checkpoint, or a model.json that names a network.
 */
bool model_folder_has_weights(const char *folder);
/* Whether the path names an ONNX file rather than a folder. */
bool model_is_loose(const char *path);
/* The model is named after its folder or file, and its network has run. Errors name the file. */
struct model *model_load(const char *path, const struct network_options *options, struct error *e);
/* The same, sharing the networks that the store has. */
struct model *model_load_from(struct network_store *store, const char *path, struct error *e);
