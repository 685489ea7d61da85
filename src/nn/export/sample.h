/* What the exporters share: their three files, and an answer of the executor for one of them to
 * check. */
#pragma once

#include "base/buffer.h"
#include "nn/exec/network.h"

struct exported {
    struct exported_file {
        const char *name;
        struct buffer content;
    } files[3];
};

void exported_free(struct exported *exported);

/* Takes the graph, also on failure, and refuses it unless it has one input and one output. Only the
 * passes that export-c can write are on. */
struct network *export_network(struct graph *graph, struct error *e);

struct sample {
    struct tensor input, output;
    float relative, absolute; /* how far an output may be off */
};

/* Free it also after a failure. */
int sample_make(struct sample *sample, const struct network *network, const struct shape *shape,
                struct error *e);
void sample_free(struct sample *sample);
