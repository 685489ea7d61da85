#pragma once

#include "nn/graph/graph.h"
#include "nn/mxnet/params.h"
#include "nn/mxnet/symbol.h"

/* The nodes from `data` to `pred_fc`, then Softmax. Errors name the node. */
struct graph *mxnet_translate(const struct mx_symbol *symbol, const struct params *params,
                              struct error *e);
