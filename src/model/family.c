#include "model/family.h"

#include <string.h>

#include "model/probe.h"

enum { PPOCR_HEIGHT = 48 };
#define MARGINS_PPOCR ((struct margins){80, 15})

static const struct shape *declared(const struct graph *graph, int value)
{
    return &graph->values[value].tensor.shape;
}

static void as_ppocr(struct model_spec *spec)
{
    spec->channels = CHANNELS_BGR;
    for (int c = 0; c < SPEC_MAX_CHANNELS; c++)
        spec->mean[c] = spec->std[c] = 0.5F;
    spec->dark_on_white = false;
}

void family_defaults(struct shared_network *shared, struct model_spec *spec)
{
    const struct graph *graph = shared->graph;
    if (graph->input_count == 0 || graph->output_count == 0)
        return;
    const struct shape *input = declared(graph, graph->inputs[0]);
    if (graph->input_count == 2)
        spec->blank = BLANK_LAST;
    if (graph->input_count != 1 || input->rank != 4 || input->dim[1] != 3)
        return;
    as_ppocr(spec);
    const bool has_height = input->dim[2] >= SPEC_MIN_HEIGHT && input->dim[2] <= SPEC_MAX_HEIGHT;
    const int height = has_height ? (int)input->dim[2] : PPOCR_HEIGHT;
    int rank = declared(graph, graph->outputs[0])->rank;
    if (rank <= 0) /* some exporters declare a scalar for what they do not know */
        rank = probe_output_rank(shared);
    if (rank == 4) {
        /* ImageNet's, which PP-OCR applies in this order to blue, green and red. */
        static const float mean[] = {0.485F, 0.456F, 0.406F}, std[] = {0.229F, 0.224F, 0.225F};
        spec->kind = KIND_DETECTOR;
        memcpy(spec->mean, mean, sizeof mean);
        memcpy(spec->std, std, sizeof std);
    } else {
        spec->height = height;
        spec->margins = MARGINS_PPOCR;
        spec->may_add_space = spec->in_screen_order = true;
    }
}
