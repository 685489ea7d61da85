/* A model whose frames a test writes itself, to test what comes after the network. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/utf8.h"
#include "model/frames.h"

enum { SCRIPT_MAX_FRAMES = 2048, SCRIPT_MAX_CLASSES = 64 };

struct scripted {
    struct model model;
    struct labels labels;
    struct network *network; /* never run: it lends its argmax */
    struct frames frames;
    float probabilities[SCRIPT_MAX_FRAMES * SCRIPT_MAX_CLASSES];
};

static inline void must(bool condition)
{
    if (!condition)
        abort();
}

static inline struct network *scripted_network(void)
{
    struct error e;
    struct graph *graph = graph_new(13);
    must(graph);
    int input = graph_add_value(graph, "x", &e), output = graph_add_value(graph, "y", &e);
    graph->values[input].tensor = (struct tensor){.type = DTYPE_FLOAT32, .shape = {1, {-1}}};
    struct node relu = {"relu", "Relu", 1, 1, .inputs = &input, .outputs = &output};
    must(graph_add_input(graph, input, &e) == 0 && graph_add_node(graph, &relu, &e) == 0 &&
         graph_add_output(graph, output, &e) == 0);
    return network_new(graph, &(struct network_options){0}, &e);
}

static inline struct scripted *scripted_new(const char *characters)
{
    struct scripted *s = calloc(1, sizeof *s);
    struct buffer file = {0};
    struct error e;
    uint32_t code;
    for (size_t n; (n = utf8_decode(characters, strlen(characters), &code)); characters += n)
        buffer_printf(&file, "%.*s\n", code == ' ' ? 7 : (int)n,
                      code == ' ' ? "<space>" : characters);
    must(s && labels_parse(&s->labels, file.data, file.size, 0, &e) == 0);
    buffer_free(&file);
    s->network = scripted_network();
    must(s->network && s->labels.classes < SCRIPT_MAX_CLASSES);
    s->model.labels = &s->labels;
    s->model.spec = spec_default(MARGINS_SNUG);
    s->model.stride = 4;
    s->model.network = s->network;
    s->frames = (struct frames){0, s->labels.classes, s->probabilities, .left_out = 1};
    return s;
}

static inline void scripted_free(struct scripted *s)
{
    network_free(s->network);
    labels_free(&s->labels);
    free(s);
}

/* Takes a character off the script. '_' is the blank, and '?' one that the model lacks. */
static inline int script_label(const struct scripted *s, const char **script)
{
    uint32_t code = 0;
    *script += utf8_decode(*script, strlen(*script), &code);
    int count;
    const int *label = labels_between(&s->labels, code, code, &count);
    if (count == 0 && code == '?')
        return s->labels.classes;
    must(count > 0 || code == '_');
    return count ? *label : BLANK;
}

/* A character is a frame that is sure of it, and "(7=0.6,1=0.4)" one that is not. */
static inline void script_frames(struct scripted *s, const char *script)
{
    for (s->frames.count = 0; *script; s->frames.count++) {
        float *frame = frames_at(&s->frames, s->frames.count);
        for (int label = 0; label <= s->frames.classes; label++)
            frame[label] = label == BLANK ? 1e-6F : 1e-8F;
        if (*script != '(') {
            frame[script_label(s, &script)] = 0.9999F;
            continue;
        }
        while (*script++ != ')') {
            int label = script_label(s, &script);
            char *end;
            frame[label] = strtof(script + 1, &end);
            script = end;
        }
    }
}
