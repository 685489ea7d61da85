#include "daemon/http/umi_layout.h"

#include "layout/page_views.h"
#include "layout/wording.h"
#include "render/spacing.h"

const struct umi_parser umi_parsers[] = {
    {"multi_para", "Columns: a line for each paragraph", false, BREAKS_PARAGRAPHS},
    {"multi_line", "Columns: a line for each row", false, BREAKS_ROWS},
    {"multi_none", "Columns: all in one line", false, BREAKS_NOTHING},
    {"single_para", "One column: a line for each paragraph", true, BREAKS_PARAGRAPHS},
    {"single_line", "One column: a line for each row", true, BREAKS_ROWS},
    {"single_none", "One column: all in one line", true, BREAKS_NOTHING},
    {"single_code", "One column: with its indentation", true, KEEPS_INDENTS},
    {"none", "A line for each run", true, BREAKS_RUNS},
    {0},
};

static struct umi_item *indented_rows(const struct ocr_line *runs, size_t *count, struct pool *pool)
{
    const struct spaced_row *rows = spacing_rows(runs, *count, pool, count);
    struct umi_item *items = rows ? pool_alloc(pool, *count, sizeof *items) : NULL;
    for (size_t i = 0; items && i < *count; i++)
        items[i] = (struct umi_item){{rows[i].text, rows[i].score, .box = rows[i].box}, "\n"};
    return items;
}

static const char *end_between(const struct umi_parser *parser, const struct ocr_line *runs,
                               const struct row_member *at)
{
    const struct ocr_line *run = &runs[at->index], *next = &runs[at[1].index];
    const bool reads_on = run->wraps && next == run + 1 && next->row == run->row + 1;
    if (parser->breaks != BREAKS_RUNS && at->row == at[1].row)
        return " ";
    return parser->breaks == BREAKS_NOTHING || (parser->breaks == BREAKS_PARAGRAPHS && reads_on)
               ? wrap_between(run, next)
               : "\n";
}

struct umi_item *umi_lay_out(const struct umi_parser *parser, const struct ocr_line *runs,
                             size_t *count, struct pool *pool)
{
    if (parser->breaks == KEEPS_INDENTS)
        return indented_rows(runs, count, pool);
    struct row_member *members = view_members(runs, *count, parser->across, pool);
    struct umi_item *items = members ? pool_alloc(pool, *count, sizeof *items) : NULL;
    for (size_t i = 0; items && i < *count; i++)
        items[i] = (struct umi_item){
            runs[members[i].index], i + 1 < *count ? end_between(parser, runs, &members[i]) : "\n"};
    return items;
}
