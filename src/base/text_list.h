#pragma once

#include "base/pool.h"

/* Start from {0}. */
struct text_list {
    const char **items;
    size_t count;
};

/* Adds a copy. All of the list lives in the pool. False if memory runs out. */
bool text_list_add(struct text_list *list, const char *text, struct pool *pool);
