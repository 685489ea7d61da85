/* The text files of a model's folder. An input is model.json, the network's classes and the
 * model's labels, with a zero byte between them. */
#include <stdlib.h>
#include <string.h>

#include "model/spec.h"
#include "model/subset.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_spec(const char *text, size_t size)
{
    struct model_spec spec = spec_default(MARGINS_SNUG);
    struct pool pool = {0};
    struct error e;
    if (spec_parse(&spec, text, size, &pool, &e) < 0) {
        if (e.cause != ERR_BAD_MODEL)
            abort();
    } else if (spec.height < SPEC_MIN_HEIGHT || spec.height > SPEC_MAX_HEIGHT ||
               spec.margins.ink_percent < 1 || !(spec.std[SPEC_MAX_CHANNELS - 1] > 0) ||
               strchr(spec.labels, '/') || (spec.network && spec.network[0] == '/')) {
        abort();
    }
    pool_free(&pool);
}

/* A class goes whole to the label with its text, if there is one. */
static void check_fate(const struct subset *subset, const struct labels *all,
                       const struct labels *kept, int source)
{
    const struct class_fate fate = subset->fates[source];
    bool is_wanted = false;
    for (int label = 0; label < kept->classes; label++)
        is_wanted |= strcmp(kept->text[label], all->text[source]) == 0;
    if (fate.label >= kept->classes || is_wanted != (fate.share == 1) ||
        (is_wanted && subset->sources[fate.label] != source))
        abort();
}

static void check_subset(const char *classes, const char *labels, size_t choice)
{
    struct labels all = {0}, wanted = {0}, kept = {0};
    struct subset subset;
    struct error e;
    if (labels_parse(&all, classes, strlen(classes), 0, &e) == 0 &&
        labels_parse(&wanted, labels, strlen(labels), 0, &e) == 0 &&
        subset_make(&subset, &all, &wanted, &kept, &e) == 0 && subset.left_out > 0)
        check_fate(&subset, &all, &kept, (int)(choice % all.classes));
    labels_free(&all);
    labels_free(&wanted);
    labels_free(&kept);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *spec = calloc(size + 3, 1); /* a part that is missing is empty */
    if (!spec)
        return 0;
    memcpy(spec, data, size);
    const char *classes = strchr(spec, 0) + 1;
    check_spec((const char *)data, strlen(spec));
    check_subset(classes, strchr(classes, 0) + 1, size);
    free(spec);
    return 0;
}
