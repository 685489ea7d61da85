/* MXNet checkpoints, PREFIX-symbol.json with PREFIX-NNNN.params, as graphs. */
#pragma once

#include "nn/graph/graph.h"

enum { MXNET_HIGHEST_EPOCH = -1 };

/* True for half a checkpoint too, so that reading it can say which file is missing. */
bool mxnet_folder_has_checkpoint(const char *folder);
/* The graph takes `data` [N,1,32,W] and gives `softmax_output` [T*N,C]. Its metadata
 * "checkpoint" is the name of the .params file. Errors name the file and the node. */
struct graph *mxnet_read_folder(const char *folder, int epoch, struct error *e);
