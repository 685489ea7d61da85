/* Every operator. Each file of this folder lists its own, ended by a row without a name. */
#pragma once

#include "nn/ops/op.h"

enum { NEWEST_OPSET = 21 };

extern const struct op batchnorm_ops[], binary_ops[], cast_ops[], constant_ops[], conv_ops[],
    deconv_ops[], gather_ops[], layernorm_ops[], list_ops[], logic_ops[], pad_ops[], pool_ops[],
    product_ops[], recurrent_ops[], reduce_ops[], reshape_ops[], resize_ops[], slice_ops[],
    softmax_ops[], unary_ops[];

/* No node has this one: the planner uses it to change a layout. */
extern const struct op op_copy;

/* NULL past the last. */
const struct op *op_at(size_t index);
const struct op *op_find(const char *name);
/* Checks a node's attributes and its number of inputs against the operator's row. */
int op_check_node(const struct op *op, const struct node *node, struct error *e);
