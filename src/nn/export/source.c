#include "nn/export/source.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "nn/ops/walk.h"

enum { NUMBERS_A_LINE = 6, SIZES_A_LINE = 5 };

void source_comment_text(struct buffer *out, const char *text)
{
    for (; *text; text++) {
        bool plain = *text >= ' ' && *text <= '~' && !strchr("*?\\", *text);
        buffer_append(out, plain ? text : "_", 1);
    }
}

void source_float(struct buffer *out, float value)
{
    if (isfinite(value))
        buffer_printf(out, "%.8ef", value);
    else
        buffer_puts(out, isnan(value) ? "NAN" : value < 0 ? "-INFINITY" : "INFINITY");
}

void source_scalar(struct buffer *out, const char *name, float value)
{
    buffer_printf(out, "    const float %s = ", name);
    source_float(out, value);
    buffer_puts(out, ";\n");
}

static void write_element(struct buffer *out, size_t index, float value)
{
    buffer_puts(out, index % NUMBERS_A_LINE ? " " : "\n        ");
    source_float(out, value);
    buffer_puts(out, ",");
}

void source_array(struct buffer *out, const char *name, const float *values, size_t count,
                  float absent)
{
    buffer_printf(out, "    static const float %s[] = {", name);
    for (size_t i = 0; i < MAX(count, 1); i++) /* C has no empty arrays */
        write_element(out, i, values && count ? values[i] : absent);
    buffer_puts(out, "\n    };\n");
}

void source_matrices(struct buffer *out, const char *name, const struct matrix *matrices,
                     size_t count)
{
    size_t index = 0;
    buffer_printf(out, "    static const float %s[] = {", name);
    for (size_t k = 0; k < matrices->depth; k++)
        for (const struct matrix *m = matrices; m < matrices + count; m++)
            for (size_t n = 0; n < m->columns; n++)
                write_element(out, index++, matrix_column(m, n)[k * m->panel]);
    buffer_puts(out, "\n    };\n");
}

void source_sizes(struct buffer *out, const struct source_size *sizes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buffer_printf(out, "%s%s = %" PRId64 "%s", i % SIZES_A_LINE ? ", " : "    enum { ",
                      sizes[i].name, sizes[i].value,
                      (i + 1) % SIZES_A_LINE && i + 1 < count ? "" : " };\n");
}

void source_loops(struct buffer *out, const struct view views[], size_t count, const char *body)
{
    struct loops loops = walk_loops(views, count);
    int indent = 4;
    for (int level = loops.depth - 1; level >= 0; level--, indent += 4)
        buffer_printf(out, "%*sfor (long n%d = 0; n%d < %" PRId64 "; n%d++)%s\n", indent, "", level,
                      level, loops.loop[level].count, level, level ? "" : " {");
    for (size_t v = 0; v < count; v++) {
        buffer_printf(out, "%*slong i%zu =", indent, "", v);
        for (int level = loops.depth - 1; level >= 0; level--)
            buffer_printf(out, " n%d * %td%s", level, loops.loop[level].step[v],
                          level ? " +" : ";\n");
    }
    buffer_printf(out, "%*s%s\n%*s}\n", indent, "", body, indent - 4, "");
}
