/* Undoes PNG's row filters in place. */
#pragma once

#include "image/image.h"

/* This many bytes after the last row must be readable. */
enum { UNFILTER_OVERREAD = 8 };

/* The byte before each row names its filter; false if one is unknown. Only `wanted`, and what it
 * was predicted from, is restored. */
bool unfilter(const struct image *image, struct box wanted);
