/* How much of a small grey picture is not plain margin. */
#pragma once

#include "image/image.h"

struct ink_extent {
    struct box box;     /* empty for a blank */
    bool several_lines; /* plain rows part it into pieces that could each be text */
    bool is_ruled;      /* an upright line crosses the whole picture, with ink on both sides */
};

struct ink_extent ink_extent_of(const struct image *grey);
