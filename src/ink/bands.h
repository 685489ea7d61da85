/* Groups the blobs of a black-on-white picture into lines of horizontal text. */
#pragma once

#include "image/blobs.h"

struct text_line {
    struct box ink;
    int height; /* of its type: more than the ink's for a line such as 一 or = */
    int tag;    /* of its blobs; those tagged 0 belong to no line in particular */
};

/* Lines are in reading order. Start from {0}. */
struct page {
    struct blobs blobs;
    struct text_line *lines;
    int count;
};

/* May darken and erase parts of `grey`. Free the page even if this fails. */
int page_find_lines(const struct image *grey, struct page *page, struct error *e);
void page_free(struct page *page);
