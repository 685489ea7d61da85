#include "layout/page.h"

#include "layout/row_order.h"

int page_make(const struct ocr_line *lines, size_t count, struct backdrop backdrop,
              struct pool *pool, struct page *page, struct error *e)
{
    (void)backdrop;
    struct row_member *members = pool_alloc(pool, count, sizeof *members);
    struct ocr_line *runs = pool_alloc(pool, count, sizeof *runs);
    if (!members || !runs)
        return fail_no_memory(e);
    for (size_t i = 0; i < count; i++)
        members[i] = (struct row_member){.box = lines[i].box, .index = i};
    *page = (struct page){runs, count, rows_sort(members, count)};
    struct box above = {0}, row = {0};
    for (size_t first = 0, end = 0, block = 0; first < count; first = end, above = row) {
        for (row = (struct box){0}; end < count && members[end].row == members[first].row; end++)
            row = box_union(row, members[end].box);
        block += first > 0 && row.y1 - above.y2 > MIN(box_height(row), box_height(above));
        for (size_t i = first; i < end; i++) {
            runs[i] = lines[members[i].index];
            runs[i].source = members[i].index;
            runs[i].row = members[i].row;
            runs[i].block = block;
        }
    }
    return 0;
}
