/* Where models lie: in the user's folders, in order, then in the installed ones. Nothing is loaded
 * here. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/text_list.h"

/* A model's folder, or a loose NAME.onnx. */
struct place {
    const char *name, *path;
    size_t directory; /* the same for the places that were found side by side */
    bool is_loose;    /* it may turn out to be no model */
};

/* In the order of precedence. Start from {0}, and free them even after a failure. */
struct places {
    struct buffer list;
    size_t directories;
    struct pool pool;
};

/* A user's folder that is missing or holds no model is an error. With `only`, a faulty folder of
 * another name is none. */
int places_find(struct places *places, const struct text_list *folders, const char *only,
                struct error *e);
void places_free(struct places *places);

static inline size_t places_count(const struct places *places)
{
    return places->list.size / sizeof(struct place);
}

static inline const struct place *places_at(const struct places *places, size_t index)
{
    return (const struct place *)places->list.data + index;
}
