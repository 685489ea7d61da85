/* A model whose frames a test writes itself, to test what comes after the network. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/utf8.h"
#include "model/frames.h"

enum { SCRIPT_MAX_FRAMES = 2048, SCRIPT_MAX_CLASSES = 80 };

struct scripted {
    struct model model;
    struct labels labels;
    struct frames frames;
    float probabilities[SCRIPT_MAX_FRAMES * SCRIPT_MAX_CLASSES];
};

static inline void must(bool condition)
{
    if (!condition)
        abort();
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
    buffer_puts(&file, "\uFFFD\n");
    must(s && labels_parse(&s->labels, file.data, file.size, 0, &e) == 0);
    buffer_free(&file);
    must(s->labels.classes < SCRIPT_MAX_CLASSES);
    s->model.labels = &s->labels;
    s->model.spec = spec_default(MARGINS_SNUG);
    s->model.stride = 4;
    s->frames = (struct frames){0, s->labels.classes, s->probabilities};
    return s;
}

static inline void scripted_free(struct scripted *s)
{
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
        return s->labels.classes - 1;
    must(count > 0 || code == '_');
    return count ? *label : BLANK;
}

/* A character is a frame that is sure of it, and "(7=0.6,1=0.4)" one that is not. */
static inline void script_frames(struct scripted *s, const char *script)
{
    for (s->frames.count = 0; *script; s->frames.count++) {
        float *frame = frames_at(&s->frames, s->frames.count);
        for (int label = 0; label < s->frames.classes; label++)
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

/* Of the frames as they stand. Free it. */
static inline struct lattice *scripted_lattice(const struct scripted *s, const bool *wanted)
{
    struct lattice_draft draft = {0};
    struct error e;
    for (int t = 0; t < s->frames.count; t++)
        frames_note(&draft, &s->model, frames_at(&s->frames, t), wanted);
    struct lattice *lattice = lattice_finish(&draft, &e);
    must(lattice);
    return lattice;
}

/* A '|' in the script is the gap between two runs. */
static inline struct lattice *script_lattice(struct scripted *s, const char *script,
                                             const bool *wanted)
{
    struct lattice_draft draft = {0};
    struct error e;
    char *runs = strdup(script), *rest = runs;
    for (const char *run; (run = strsep(&rest, "|"));) {
        script_frames(s, run);
        struct lattice *part = scripted_lattice(s, wanted);
        lattice_append(&draft, part, 0, part->count);
        if (rest)
            lattice_add_gap(&draft, &s->labels);
        free(part);
    }
    free(runs);
    struct lattice *lattice = lattice_finish(&draft, &e);
    must(lattice);
    return lattice;
}
