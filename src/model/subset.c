#include "model/subset.h"

#include <string.h>

#include "model/lookalike.h"

/* False if no class has the label's text. */
static bool keep(const struct labels *all, const struct labels *wanted, int label,
                 struct class_fate *fates)
{
    const uint32_t code = wanted->code[label];
    int count = 0;
    if (code) {
        const int *classes = labels_between(all, code, code, &count);
        for (int i = 0; i < count; i++)
            fates[classes[i]].share = 1;
    }
    for (int i = 1; !code && i < all->classes; i++)
        if (!all->code[i] && strcmp(all->text[i], wanted->text[label]) == 0) {
            fates[i].share = 1;
            count++;
        }
    return count > 0;
}

int subset_make(struct subset *subset, const struct labels *all, const struct labels *wanted,
                struct labels *out, struct error *e)
{
    *out = (struct labels){0};
    struct class_fate *fates = pool_alloc(&out->pool, all->classes, sizeof *fates);
    int *sources = pool_alloc(&out->pool, all->classes, sizeof *sources), kept = 0;
    if (!fates || !sources)
        return fail_no_memory(e);
    fates[BLANK].share = 1;
    for (int label = 1; label < wanted->classes; label++)
        if (!keep(all, wanted, label, fates))
            return fail(e, ERR_BAD_MODEL, "line %d: '%s' is none of the network's classes", label,
                        wanted->text[label]);
    for (int i = 0; i < all->classes; i++) {
        fates[i].code = all->code[i];
        fates[i].label = fates[i].share > 0 ? kept : -1;
        if (fates[i].share > 0)
            sources[kept++] = i;
    }
    *subset = (struct subset){all->classes - kept, fates, sources};
    if (labels_pick(out, all, sources, kept, e) < 0)
        return -1;
    for (int i = 0; i < all->lookalike_count; i++) {
        struct class_fate *fate = &fates[all->lookalikes[i].label];
        const int closest = fate->share == 0 ? labels_closest(out, fate->code) : BLANK;
        const bool is_twin = twin_form(out->code[closest]) == twin_form(fate->code);
        if (closest != BLANK)
            *fate =
                (struct class_fate){closest, is_twin ? TWIN_WEIGHT : LOOKALIKE_WEIGHT, fate->code};
    }
    return 0;
}
