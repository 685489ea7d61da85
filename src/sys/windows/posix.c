#define _SEARCH_PRIVATE /* for node_t */
#include <search.h>
#include <stdbool.h>
#include <string.h>

#include "base/macros.h"

void *memmem(const void *bytes, size_t size, const void *sought, size_t length)
{
    if (length == 0 || length > size)
        return length == 0 ? (void *)bytes : NULL;
    const char *end = (const char *)bytes + size - length + 1;
    for (const char *at = bytes; (at = memchr(at, *(const char *)sought, end - at)); at++)
        if (memcmp(at, sought, length) == 0)
            return (void *)at;
    return NULL;
}

char *stpcpy(char *to, const char *from)
{
    const size_t length = strlen(from);
    return (char *)memcpy(to, from, length + 1) + length;
}

char *strcasestr(const char *text, const char *sought)
{
    const size_t length = strlen(sought);
    while (strncasecmp(text, sought, length) != 0)
        if (!*text++)
            return NULL;
    return (char *)text;
}

char *strsep(char **rest, const char *separators)
{
    char *first = *rest;
    if (first && (*rest = strpbrk(first, separators)))
        *(*rest)++ = '\0';
    return first;
}

/* MinGW's tree is not balanced, so this turns it into a list rather than recurse. */
void tdestroy(void *root, void (*release)(void *key))
{
    for (node_t *node = root, *next; node; node = next) {
        next = node->llink ? node->llink : node->rlink;
        if (node->llink) {
            node->llink = next->rlink;
            next->rlink = node;
        } else {
            release(node->key);
            free(node);
        }
    }
}

struct sorting {
    size_t size;
    int (*compare)(const void *, const void *, void *);
    void *context;
    char *spare; /* room for half of the items */
};

static void merge_sort(const struct sorting *s, char *items, size_t count)
{
    if (count < 2)
        return;
    const size_t half = count / 2 * s->size;
    merge_sort(s, items, count / 2);
    merge_sort(s, items + half, count - count / 2);
    const char *left = memcpy(s->spare, items, half), *right = items + half;
    for (char *to = items; left < s->spare + half; to += s->size) {
        bool takes_right =
            right < items + count * s->size && s->compare(left, right, s->context) > 0;
        const char **from = takes_right ? &right : &left;
        memcpy(to, *from, s->size);
        *from += s->size;
    }
}

static int compare_context_first(void *sorting, const void *a, const void *b)
{
    const struct sorting *s = sorting;
    return s->compare(a, b, s->context);
}

void qsort_r(void *items, size_t count, size_t size,
             int (*compare)(const void *, const void *, void *), void *context)
{
    struct sorting sorting = {size, compare, context, malloc(count / 2 * size + 1)};
    if (sorting.spare)
        merge_sort(&sorting, items, count);
    else
        qsort_s(items, count, size, compare_context_first, &sorting);
    free(sorting.spare);
}

static int compare_without_context(const void *a, const void *b, void *compare)
{
    return (*(int (**)(const void *, const void *))compare)(a, b);
}

void stable_qsort(void *items, size_t count, size_t size,
                  int (*compare)(const void *, const void *))
{
    qsort_r(items, count, size, compare_without_context, &compare);
}
