/* Any label file is refused, or gives labels that are text and can be looked up. */
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "model/labels.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct labels labels;
    struct error e;
    if (labels_parse(&labels, (const char *)data, size, (int)(size % 8), &e) < 0)
        return 0;
    for (int label = 1; label < labels.classes; label++) {
        size_t length = strlen(labels.text[label]);
        if (length == 0 || !utf8_is_text(labels.text[label], length) ||
            (labels.code[label] && !labels_have(&labels, labels.code[label])))
            abort();
    }
    labels_free(&labels);
    return 0;
}
