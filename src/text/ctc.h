/* From frames to characters. A path gives each frame a class; merging its repeats and dropping its
 * blanks leaves the text. */
#pragma once

#include "text/pattern.h"

/* Each fills `path`, which has an entry for each frame. */
void ctc_path_free(const struct lattice *lattice, struct guess *path);
void ctc_path_within(const struct labels *labels, const struct lattice *lattice,
                     const struct charset *alphabet, struct guess *path);
/* The most probable path whose text matches, or blanks if the frames are too few for any. Time and
 * memory grow as frames times nodes. */
int ctc_path_matching(const struct labels *labels, const struct lattice *lattice,
                      const struct pattern *pattern, struct guess *path, struct error *e);
/* Upstream's rule. `allowed` is by class, or NULL for all. */
void ctc_path_compat(const struct lattice *lattice, const bool *allowed, struct guess *path);
/* Whether the path goes against the network anywhere, even if only by a look-alike. */
bool ctc_path_is_forced(const struct lattice *lattice, const struct guess *path);
/* About how many characters the network sees, whether or not it can name them. */
int ctc_count_glyphs(const struct labels *labels, const struct lattice *lattice);

struct ctc_char {
    int label;
    int first, last; /* frames */
    /* The chance that it stands there. Where the path goes against the network, in this character
     * or in a gap beside it, the score is no more than the ratio of what it took to what it left;
     * nor is it more than the chance that such a gap is empty. */
    float score;
    const struct charset *set; /* as in struct guess */
};

/* A line that has been decoded. */
struct lettered {
    const struct lattice *lattice;
    struct ctc_char *chars;
    int count;
};

/* `chars` has room for one a frame. Returns their count. */
int ctc_collapse(const struct lattice *lattice, const struct guess *path, struct ctc_char *chars);
/* The most that a class has in any frame of a character. */
float ctc_peak(const struct lattice *lattice, const struct ctc_char *c, int label);
