/* How the commands that work without the daemon are told where models are. */
#pragma once

#include "base/options.h"

/* --models, stored in a struct text_list. */
extern const struct option_spec models_flag[];

/* If no folder was given, takes those of CNOCRD_MODELS, as the daemon does. */
int models_from_environment(struct text_list *folders, struct pool *pool, struct error *e);
