/* Which part of its run each piece of a rearranged line shows. */
#pragma once

/* The pieces are equally wide in the line. */
struct cuts {
    int *places; /* along the run, in pixels: one more than there are pieces; free it */
    int pieces;
    int margin; /* columns of the line, before the first and after the last */
};
