#include "layout/page_views.h"

#include <math.h>
#include <string.h>

#include "layout/wording.h"
#include "text/words.h"

char *view_text(const struct ocr_line *lines, size_t count, bool spaced, struct pool *pool)
{
    size_t bytes = 1;
    for (size_t i = 0; i < count; i++)
        bytes += strlen(lines[i].text) + 1;
    char *text = pool_alloc(pool, bytes, 1), *end = text;
    for (size_t i = 0; text && i < count; i++) {
        if (i > 0 && lines[i].row != lines[i - 1].row)
            *end++ = '\n';
        else if (i > 0 && (spaced || lines[i].after_rule))
            *end++ = ' ';
        end = stpcpy(end, lines[i].text);
    }
    return text;
}

static struct ocr_char space_between(struct box before, struct box after, bool vertical)
{
    struct box box = box_union(before, after);
    if (vertical) {
        box.y1 = MIN(before.y2, after.y1);
        box.y2 = MAX(after.y1, box.y1 + 1);
    } else {
        box.x1 = MIN(before.x2, after.x1);
        box.x2 = MAX(after.x1, box.x1 + 1);
    }
    return (struct ocr_char){" ", 1, box};
}

int view_row(const struct ocr_line *runs, size_t count, bool spaced, struct pool *pool,
             struct ocr_line *row, struct error *e)
{
    *row = *runs;
    if (count == 1)
        return 0;
    size_t room = count;
    for (size_t i = 0; i < count; i++)
        room += runs[i].char_count;
    row->text = view_text(runs, count, spaced, pool);
    row->chars = pool_alloc(pool, room, sizeof *row->chars);
    if (!row->text || !row->chars)
        return fail_no_memory(e);
    row->char_count = 0;
    row->slanted = false;
    for (const struct ocr_line *run = runs; run < runs + count; run++) {
        if (run > runs && (spaced || run->after_rule)) {
            const struct box before = row->chars[row->char_count - 1].box;
            row->chars[row->char_count++] = space_between(before, run->chars->box, row->vertical);
        }
        memcpy(row->chars + row->char_count, run->chars, run->char_count * sizeof *row->chars);
        row->char_count += run->char_count;
        row->score = fminf(row->score, run->score);
        row->box = box_union(row->box, run->box);
        row->wraps = run->wraps;
        row->ruby_count += run > runs ? run->ruby_count : 0; /* the page has them in one array */
    }
    return view_words(row, pool, e);
}

bool is_mostly_turned(const struct ocr_line *runs, size_t count)
{
    size_t chars[2] = {0};
    for (size_t i = 0; i < count; i++)
        chars[runs[i].vertical || runs[i].slanted] += runs[i].char_count;
    return chars[1] > chars[0];
}

struct row_member *view_members(const struct ocr_line *runs, size_t count, bool across,
                                struct pool *pool)
{
    struct row_member *members = pool_alloc(pool, count, sizeof *members);
    for (size_t i = 0, row = 0; members && i < count; i++) {
        row += i > 0 && runs[i].row != runs[i - 1].row;
        members[i] = (struct row_member){runs[i].band, i, row};
    }
    if (members && across && !is_mostly_turned(runs, count))
        rows_sort(members, count);
    return members;
}

static bool is_space(const struct ocr_char *c)
{
    return is_space_code(code_of(c));
}

int view_words(struct ocr_line *line, struct pool *pool, struct error *e)
{
    const struct ocr_char *chars = line->chars;
    size_t count = 0, bytes = 0;
    for (size_t i = 0; i < line->char_count; i++) {
        count += !is_space(&chars[i]) && (i == 0 || is_space(&chars[i - 1]));
        bytes += strlen(chars[i].text);
    }
    struct ocr_word *word = line->words = pool_alloc(pool, count, sizeof *word);
    char *text = pool_alloc(pool, bytes + count, 1);
    if (!word || !text)
        return fail_no_memory(e);
    line->word_count = count;
    for (size_t i = 0; word < line->words + count; word++, text++) {
        while (is_space(&chars[i]))
            i++;
        *word = (struct ocr_word){.text = text, .score = 1};
        for (; i < line->char_count && !is_space(&chars[i]); i++) {
            text = stpcpy(text, chars[i].text);
            word->score = fminf(word->score, chars[i].score);
            word->box = box_union(word->box, chars[i].box);
        }
    }
    return 0;
}
