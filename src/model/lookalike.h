/* Characters that a picture hardly tells apart, such as 0 and O. Some look-alikes are twins, which
 * it does not tell apart at all: Latin B and Cyrillic В, or a sign in its two widths. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LOOKALIKES_MAX = 32 };

/* What a character's probability is worth to its look-alike: just under all of it, so that where
 * both are allowed, the one that the network saw wins. */
#define LOOKALIKE_WEIGHT 0.95F
#define TWIN_WEIGHT 0.999F

/* Fills `out` with the look-alikes of a character, and returns their count. */
size_t lookalikes_of(uint32_t code, uint32_t out[LOOKALIKES_MAX]);
/* Ranks the look-alikes of `code`: its twins first, then letters of its own case. */
int lookalike_closeness(uint32_t code, uint32_t twin);
/* The ASCII character for a full-width one; any other stays. */
uint32_t narrow_form(uint32_t code);
/* The same for a character and all its twins, and ASCII if one of them is. */
uint32_t twin_form(uint32_t code);
/* A set of characters, for a quick look whether one has any look-alike. */
struct lookalike_filter {
    uint8_t bits[0x10000 / 8];
};
void lookalike_filter_fill(struct lookalike_filter *filter);

static inline bool lookalike_filter_has(const struct lookalike_filter *filter, uint32_t code)
{
    return code / 8 < sizeof filter->bits && filter->bits[code / 8] >> code % 8 & 1;
}
