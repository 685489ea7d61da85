#include "nn/exec/passes.h"

#include <string.h>

int passes_add(unsigned *set, const char *name, struct error *e)
{
#define AS_NAME(id, name) name,
    static const char *const names[] = {PASSES(AS_NAME) "all"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(name, names[i]) == 0) {
            *set |= i < PASS_COUNT ? 1U << i : ALL_PASSES;
            return 0;
        }
    }
    return fail(e, ERR_BAD_OPTION, "unknown pass '%s'; there are" PASS_NAMES " and all", name);
}
