/* A translator for each MXNet operator: it reads `b->in` and sets `*b->out`. */
#pragma once

#include "nn/mxnet/builder.h"

/* layers.c */
int translate_activation(struct builder *b);
int translate_batchnorm(struct builder *b);
int translate_concat(struct builder *b);
int translate_convolution(struct builder *b);
int translate_fully_connected(struct builder *b);
int translate_pooling(struct builder *b);

/* views.c */
int translate_dropout(struct builder *b);
int translate_expand_dims(struct builder *b);
int translate_reshape(struct builder *b);
int translate_squeeze(struct builder *b);
int translate_transpose(struct builder *b);

/* rnn.c */
int translate_rnn(struct builder *b);
int translate_rnn_param_concat(struct builder *b);
int translate_zeros(struct builder *b);
