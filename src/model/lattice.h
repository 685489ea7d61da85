/* What a recogniser saw in a line: for each frame, a strip of a few columns, the likely classes. */
#pragma once

#include "base/buffer.h"
#include "model/labels.h"

/* A frame lists the blank, and up to LATTICE_LIKELY classes that reach LATTICE_FLOOR. Of the
 * classes that were asked for, it lists up to LATTICE_WANTED more, however unlikely. */
enum { LATTICE_LIKELY = 12, LATTICE_WANTED = 20 };
#define LATTICE_FLOOR 1e-5F

struct chance {
    int label;
    float probability;
};

/* Its chances, `unknown` and `rest` add up to 1. Use it where it lies in its lattice. */
struct lattice_frame {
    uint32_t offset; /* from here to its chances, in bytes */
    uint16_t count;  /* of those */
    /* It stands between two runs, and is sure both of the blank and of the space. */
    uint16_t is_gap;
    float unknown;     /* of characters that the model may not say */
    uint32_t stranger; /* the likeliest of those: UNKNOWN_CODE if the network lacks it too; or 0 */
    float rest;        /* of the classes that are not listed */
};

/* One block of `size` bytes with no pointers: copy it with memcpy, and release it with free. */
struct lattice {
    uint32_t size;
    int count;
    struct lattice_frame frames[];
};

/* Likeliest first. The blank is among them. */
static inline const struct chance *frame_chances(const struct lattice_frame *frame)
{
    return (const struct chance *)((const char *)frame + frame->offset);
}

/* 0 for a class that is not listed. */
static inline float frame_chance(const struct lattice_frame *frame, int label)
{
    const struct chance *chances = frame_chances(frame);
    for (int i = 0; i < frame->count; i++)
        if (chances[i].label == label)
            return chances[i].probability;
    return 0;
}

/* A lattice in the making. Start from {0}; only lattice_finish can fail. */
struct lattice_draft {
    struct buffer frames, chances;
};

/* `chances` has `frame.count` entries, likeliest first. */
void lattice_add(struct lattice_draft *draft, struct lattice_frame frame,
                 const struct chance *chances);
/* The frames from `first` to just before `end`. */
void lattice_append(struct lattice_draft *draft, const struct lattice *from, int first, int end);
/* A frame in which a space may stand, or nothing. */
void lattice_add_gap(struct lattice_draft *draft, const struct labels *labels);
/* NULL on failure. The draft is left empty either way. */
struct lattice *lattice_finish(struct lattice_draft *draft, struct error *e);
void lattice_abandon(struct lattice_draft *draft);
