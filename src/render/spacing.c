#include "render/spacing.h"

#include <limits.h>
#include <math.h>

void spacing_put(struct buffer *out, const struct ocr_line *runs, size_t count)
{
    double width = 0, chars = 0;
    int left = INT_MAX;
    for (size_t i = 0; i < count; i++) {
        width += box_width(runs[i].box);
        chars += (double)runs[i].char_count;
        left = MIN(left, runs[i].box.x1);
    }
    for (size_t i = 0, column = 0; i < count; i++) {
        const bool starts_row = i == 0 || runs[i].row != runs[i - 1].row;
        buffer_puts(out, i > 0 && starts_row ? "\n" : "");
        column = starts_row ? 0 : column;
        const size_t place =
            MAX((size_t)lround((runs[i].box.x1 - left) * chars / width), column + !starts_row);
        buffer_printf(out, "%*s%s", (int)(place - column), "", runs[i].text);
        column = place + runs[i].char_count;
    }
}
