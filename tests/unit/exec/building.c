#include "unit/exec/building.h"

#include <math.h>

#include "unit/exec/support.h"

static struct error error;

int node(struct builder *b, const char *op, int *inputs, size_t input_count,
         const struct attribute *attributes, size_t attribute_count)
{
    int output = graph_add_value(b->graph, op, &error);
    struct node added = {op, op, input_count, 1, attribute_count, inputs, &output, attributes};
    assert_int_equal(graph_add_node(b->graph, &added, &error), 0);
    return output;
}

int weights(struct builder *b, struct shape shape, float offset)
{
    int value =
        graph_add_constant(b->graph, "", &(struct tensor){DTYPE_FLOAT32, shape, NULL}, &error);
    float *data = b->graph->values[value].tensor.data;
    float scale = shape.rank == 1
                      ? 0.4F
                      : 2 / sqrtf((float)shape_span(&shape, shape.rank == 3 ? 2 : 1, shape.rank));
    for (size_t i = 0; i < shape_elements(&shape); i++)
        data[i] = *b->noise++ * scale + offset;
    return value;
}
