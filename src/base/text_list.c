#include "base/text_list.h"

bool text_list_add(struct text_list *list, const char *text, struct pool *pool)
{
    if ((list->count & (list->count - 1)) == 0) { /* it is full at each power of two */
        const char **items = pool_alloc(pool, list->count ? 2 * list->count : 1, sizeof *items);
        if (!items)
            return false;
        for (size_t i = 0; i < list->count; i++)
            items[i] = list->items[i];
        list->items = items;
    }
    const char *copy = pool_strdup(pool, text);
    if (copy)
        list->items[list->count++] = copy;
    return copy;
}
