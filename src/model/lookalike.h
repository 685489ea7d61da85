/* Characters that a picture hardly tells apart, such as 0 and O, or カ and 力. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { LOOKALIKES_MAX = 32 };

/* What a character's probability is worth to its look-alike: just under all of it, so that where
 * both are allowed, the one that the network saw wins. */
#define LOOKALIKE_WEIGHT 0.95F

/* Fills `out` with the look-alikes of a character, and returns their count. */
size_t lookalikes_of(uint32_t code, uint32_t out[LOOKALIKES_MAX]);
/* Ranks the look-alikes of `code`: its other width first, then letters of its own case. */
int lookalike_closeness(uint32_t code, uint32_t twin);
/* The ASCII character for a full-width one; any other stays. */
uint32_t narrow_form(uint32_t code);
