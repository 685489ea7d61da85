#include "model/lattice.h"

#include <stdlib.h>
#include <string.h>

void lattice_add(struct lattice_draft *draft, struct lattice_frame frame,
                 const struct chance *chances)
{
    buffer_append(&draft->frames, &frame, sizeof frame);
    buffer_append(&draft->chances, chances, frame.count * sizeof *chances);
}

void lattice_append(struct lattice_draft *draft, const struct lattice *from, int first, int end)
{
    for (int t = first; t < end; t++)
        lattice_add(draft, from->frames[t], frame_chances(&from->frames[t]));
}

void lattice_add_gap(struct lattice_draft *draft, const struct labels *labels)
{
    const struct chance chances[] = {{labels->space, 1}, {BLANK, 1}};
    lattice_add(draft, (struct lattice_frame){.count = labels->space ? 2 : 1, .is_gap = true},
                chances);
}

struct lattice *lattice_finish(struct lattice_draft *draft, struct error *e)
{
    const struct buffer *frames = &draft->frames, *chances = &draft->chances;
    const size_t size = sizeof(struct lattice) + frames->size + chances->size;
    const bool is_whole = !frames->failed && !chances->failed && size <= INT32_MAX;
    struct lattice *lattice = is_whole ? malloc(size) : NULL;
    if (lattice) {
        *lattice = (struct lattice){size, (int)(frames->size / sizeof *lattice->frames)};
        char *next = (char *)lattice->frames + frames->size;
        if (lattice->count > 0) {
            memcpy(lattice->frames, frames->data, frames->size);
            memcpy(next, chances->data, chances->size);
        }
        for (int t = 0; t < lattice->count; t++) {
            lattice->frames[t].offset = next - (char *)&lattice->frames[t];
            next += lattice->frames[t].count * sizeof(struct chance);
        }
    } else {
        (void)fail_no_memory(e);
    }
    lattice_abandon(draft);
    return lattice;
}

void lattice_abandon(struct lattice_draft *draft)
{
    buffer_free(&draft->frames);
    buffer_free(&draft->chances);
}
