#include "model/labels.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/utf8.h"
#include "model/lookalike.h"

enum { LABEL_MAX_BYTES = 64 };

struct text_span {
    const char *start, *end;
};

static bool starts_with(struct text_span text, const char *prefix)
{
    size_t length = strlen(prefix);
    return (size_t)(text.end - text.start) >= length && memcmp(text.start, prefix, length) == 0;
}

static bool is_padding(char c)
{
    return c == ' ' || c == '\t';
}

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

/* Takes the next line off `rest`. */
static struct text_span take_line(struct text_span *rest)
{
    struct text_span line = {rest->start, rest->start};
    while (line.end < rest->end && !is_line_end(*line.end))
        line.end++;
    rest->start = line.end;
    if (starts_with(*rest, "\r\r\n")) /* CRLF that went through a conversion twice */
        rest->start += 3;
    else if (rest->start < rest->end)
        rest->start += starts_with(*rest, "\r\n") ? 2 : 1;
    return line;
}

static struct text_span trimmed(struct text_span line)
{
    while (line.start < line.end && is_padding(*line.start))
        line.start++;
    while (line.start < line.end && is_padding(line.end[-1]))
        line.end--;
    return line;
}

static bool is_one_space(struct text_span line)
{
    return line.end - line.start == 1 && *line.start == ' ';
}

static size_t count_labels(struct text_span rest, int classes)
{
    size_t count = 0;
    for (size_t number = 1; rest.start < rest.end; number++) {
        struct text_span line = take_line(&rest), label = trimmed(line);
        if (label.start < label.end || (is_one_space(line) && number + 1 == (size_t)classes))
            count = number;
    }
    return count;
}

static int set_label(struct labels *labels, int label, const char *text, size_t size,
                     struct error *e)
{
    labels->text[label] = pool_strndup(&labels->pool, text, size);
    if (!labels->text[label])
        return fail_no_memory(e);
    uint32_t code;
    if (utf8_decode(text, size, &code) == size) {
        labels->code[label] = code;
        labels->by_code[labels->coded_count++] = label;
    }
    if (labels->code[label] == ' ')
        labels->space = label;
    return 0;
}

static int add_label(struct labels *labels, int label, struct text_span line, struct error *e)
{
    struct text_span text = is_one_space(line) ? line : trimmed(line);
    size_t size = text.end - text.start;
    if (size == 0)
        return fail(e, ERR_BAD_MODEL, "empty; each line is one label, and <space> is a space");
    if (!utf8_is_text(text.start, size))
        return fail(e, ERR_BAD_MODEL, "not UTF-8; save the file in that encoding");
    bool is_word = size <= LABEL_MAX_BYTES;
    for (size_t i = 0; i < size; i++)
        is_word &= (unsigned char)text.start[i] > ' ' || is_one_space(text);
    if (!is_word)
        return fail(e, ERR_BAD_MODEL, "more than a label; put each on a line of its own");

    bool is_space = size == strlen("<space>") && starts_with(text, "<space>");
    return is_space ? set_label(labels, label, " ", 1, e)
                    : set_label(labels, label, text.start, size, e);
}

static int compare_codes(const void *a, const void *b, void *codes)
{
    int left = *(const int *)a, right = *(const int *)b;
    const uint32_t *code = codes;
    return code[left] == code[right] ? left - right : (int)code[left] - (int)code[right];
}

/* Sorts them by code, and pairs the look-alikes. */
static int index_labels(struct labels *labels, struct error *e)
{
    qsort_r(labels->by_code, labels->coded_count, sizeof(int), compare_codes, labels->code);
    struct buffer pairs = {0};
    struct lookalike_filter filter;
    lookalike_filter_fill(&filter);
    for (int label = 1; label < labels->classes; label++) {
        const uint32_t code = labels->code[label];
        uint32_t others[LOOKALIKES_MAX];
        const size_t count = lookalike_filter_has(&filter, code) ? lookalikes_of(code, others) : 0;
        const uint32_t form = count ? twin_form(code) : code;
        int *shape = &labels->shape[label];
        *shape = label;
        for (size_t i = 0; i < count; i++) {
            int found;
            const int *other = labels_between(labels, others[i], others[i], &found);
            if (found)
                buffer_append(&pairs, &(struct label_pair){label, *other},
                              sizeof(struct label_pair));
            if (found && others[i] < labels->code[*shape] && twin_form(others[i]) == form)
                *shape = *other;
        }
    }
    labels->lookalikes = pairs.failed ? NULL : pool_copy(&labels->pool, pairs.data, pairs.size);
    labels->lookalike_count = (int)(pairs.size / sizeof(struct label_pair));
    buffer_free(&pairs);
    return labels->lookalikes ? 0 : fail_no_memory(e);
}

/* And for one more, should a space be added. */
static int make_room(struct labels *labels, size_t count, struct error *e)
{
    labels->classes = (int)count + 1;
    labels->text = pool_alloc(&labels->pool, count + 2, sizeof *labels->text);
    labels->code = pool_alloc(&labels->pool, count + 2, sizeof *labels->code);
    labels->by_code = pool_alloc(&labels->pool, count + 1, sizeof *labels->by_code);
    labels->shape = pool_alloc(&labels->pool, count + 2, sizeof *labels->shape);
    if (!labels->text || !labels->code || !labels->shape || !labels->by_code)
        return fail_no_memory(e);
    labels->text[BLANK] = "";
    return 0;
}

static int parse_lines(struct labels *labels, struct text_span rest, int classes, struct error *e)
{
    if (starts_with(rest, "\xEF\xBB\xBF"))
        rest.start += 3;
    size_t count = count_labels(rest, classes);
    if (count == 0 || count > LABELS_MAX)
        return fail(e, ERR_BAD_MODEL, "%zu labels; there must be from 1 to %d", count, LABELS_MAX);
    if (make_room(labels, count, e) < 0)
        return -1;
    for (int label = 1; label < labels->classes; label++)
        if (add_label(labels, label, take_line(&rest), e) < 0)
            return fail_in(e, "line %d", label);
    return index_labels(labels, e);
}

/* What Notepad calls "Unicode". A lone surrogate becomes a NUL, for which its line is refused. */
static void utf16_to_utf8(const unsigned char *text, size_t size, struct buffer *out)
{
    size_t high = text[0] == 0xFF; /* the index of the high byte, by the byte order mark */
    for (size_t i = 0; i + 1 < size; i += 2) {
        uint32_t code = text[i + high] << 8 | text[i + !high];
        if (code >> 10 == 0xD800 >> 10 && i + 3 < size && text[i + 2 + high] >> 2 == 0xDC >> 2) {
            i += 2;
            code = 0x10000 + ((code & 0x3FF) << 10 | (text[i + high] & 3) << 8 | text[i + !high]);
        }
        char bytes[UTF8_MAX_BYTES];
        buffer_append(out, bytes, utf8_encode(code >> 11 == 0xD800 >> 11 ? 0 : code, bytes));
    }
}

int labels_parse(struct labels *labels, const char *text, size_t size, int classes, struct error *e)
{
    *labels = (struct labels){0};
    struct text_span all = {text, text + size};
    struct buffer converted = {0};
    if (starts_with(all, "\xFF\xFE") || starts_with(all, "\xFE\xFF")) {
        utf16_to_utf8((const unsigned char *)text, size, &converted);
        all = (struct text_span){converted.data, converted.data + converted.size};
    }
    int status = converted.failed ? fail_no_memory(e) : parse_lines(labels, all, classes, e);
    buffer_free(&converted);
    if (status < 0)
        labels_free(labels);
    return status;
}

int labels_pick(struct labels *out, const struct labels *all, const int *order, int classes,
                struct error *e)
{
    if (make_room(out, classes - 1, e) < 0)
        return -1;
    for (int label = 1; label < classes; label++) {
        const char *text = all->text[order[label]];
        if (set_label(out, label, text, strlen(text), e) < 0)
            return -1;
    }
    return index_labels(out, e);
}

int labels_add_space(struct labels *labels, struct error *e)
{
    return set_label(labels, labels->classes++, " ", 1, e) < 0 ? -1 : index_labels(labels, e);
}

void labels_free(struct labels *labels)
{
    pool_free(&labels->pool);
    *labels = (struct labels){0};
}

/* The place in by_code of the first class whose code point is `code` or more. */
static int lower_bound(const struct labels *labels, uint32_t code)
{
    int low = 0, high = labels->coded_count;
    while (low < high) {
        int middle = (low + high) / 2;
        if (labels->code[labels->by_code[middle]] < code)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const int *labels_between(const struct labels *labels, uint32_t first, uint32_t last, int *count)
{
    int start = lower_bound(labels, first);
    *count = lower_bound(labels, last + 1) - start;
    return labels->by_code + start;
}

bool labels_have(const struct labels *labels, uint32_t code)
{
    int place = lower_bound(labels, code);
    return place < labels->coded_count && labels->code[labels->by_code[place]] == code;
}

int labels_closest(const struct labels *labels, uint32_t code)
{
    int count, closest = BLANK, most = -1;
    const int *found = labels_between(labels, code, code, &count);
    if (count > 0)
        return *found;
    uint32_t others[LOOKALIKES_MAX];
    for (size_t i = 0, n = lookalikes_of(code, others); i < n; i++) {
        found = labels_between(labels, others[i], others[i], &count);
        if (count > 0 && lookalike_closeness(code, others[i]) > most) {
            most = lookalike_closeness(code, others[i]);
            closest = *found;
        }
    }
    return closest;
}

const struct label_pair *labels_lookalikes(const struct labels *labels, int label, int *count)
{
    int low = 0;
    for (int high = labels->lookalike_count; low < high;) {
        const int middle = (low + high) / 2;
        if (labels->lookalikes[middle].label < label)
            low = middle + 1;
        else
            high = middle;
    }
    *count = 0;
    while (low + *count < labels->lookalike_count &&
           labels->lookalikes[low + *count].label == label)
        ++*count;
    return labels->lookalikes + low;
}

bool labels_look_alike(const struct labels *labels, int label, int other)
{
    int count;
    const struct label_pair *pairs = labels_lookalikes(labels, label, &count);
    while (count > 0 && labels->code[pairs[count - 1].other] != labels->code[other])
        count--;
    return count > 0;
}
