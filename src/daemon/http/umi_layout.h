/* Umi-OCR's `tbpu.parser`: the order of the runs, and what ends each. */
#pragma once

#include "text/result.h"

struct umi_parser {
    const char *name, *title;
    bool across; /* rows run right across the picture, whatever its columns */
    enum { BREAKS_PARAGRAPHS, BREAKS_ROWS, BREAKS_NOTHING, BREAKS_RUNS, KEEPS_INDENTS } breaks;
};

/* The default comes first, and one without a name last. */
extern const struct umi_parser umi_parsers[];

struct umi_item {
    struct ocr_line line;
    const char *end;
};

/* The runs are in reading order. `count` becomes that of the items. NULL for lack of memory. */
struct umi_item *umi_lay_out(const struct umi_parser *parser, const struct ocr_line *runs,
                             size_t *count, struct pool *pool);
