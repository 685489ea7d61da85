#include "daemon/http/json.h"

#include <stdlib.h>
#include <string.h>

#include "daemon/http/base64.h"

/* An image that was set aside leaves a string of this mark and its number. */
#define IMAGE_MARK '#'

static int fail_allowance(struct error *e)
{
    return fail(e, ERR_TOO_LARGE,
                "the options are too large; besides its images, a request may hold 400 bytes and "
                "20 values for each of max_choices");
}

static int take(struct allowance *left, size_t bytes, size_t values, struct error *e)
{
    if (bytes > left->bytes || values > left->values)
        return fail_allowance(e);
    left->bytes -= bytes;
    left->values -= values;
    return 0;
}

int allowance_take(struct allowance *left, const char *text, size_t size, struct error *e)
{
    size_t values = 0;
    for (size_t i = 0; i < MIN(size, left->bytes); i++)
        values += text[i] == ',' || text[i] == '[' || text[i] == '{';
    return take(left, size, values + 1, e);
}

/* The quote that closes the string whose content starts at `start`, or `end`. */
static char *closing_quote(char *start, char *end)
{
    for (char *quote = start; (quote = memchr(quote, '"', end - quote)); quote++) {
        const char *escapes = quote;
        while (escapes > start && escapes[-1] == '\\')
            escapes--;
        if ((quote - escapes) % 2 == 0)
            return quote;
    }
    return end;
}

static char *skip_space(char *at, const char *end)
{
    while (at < end && (*at == ' ' || *at == '\n' || *at == '\r' || *at == '\t'))
        at++;
    return at;
}

/* If the string from `start` to `quote` is the key of an image, the content of its string value. */
static char *image_after(const char *key, const char *start, char *quote, const char *end)
{
    if ((size_t)(quote - start) != strlen(key) || memcmp(start, key, quote - start) != 0)
        return NULL;
    char *colon = skip_space(quote + 1, end);
    char *value = colon < end && *colon == ':' ? skip_space(colon + 1, end) : NULL;
    return value && value < end && *value == '"' ? value + 1 : NULL;
}

static int copy(struct buffer *rest, const char *from, const char *to, struct allowance *left,
                struct error *e)
{
    if (allowance_take(left, from, to - from, e) < 0)
        return -1;
    buffer_append(rest, from, to - from);
    return 0;
}

/* Copies all of the text to `rest` but the images. */
static int set_images_aside(struct document *d, char *text, char *end, struct buffer *rest,
                            struct allowance *left, struct error *e)
{
    char *copied = text;
    for (char *at = text; at < end && (at = memchr(at, '"', end - at));) {
        char *quote = closing_quote(at + 1, end);
        char *image = quote < end ? image_after(d->image_key, at + 1, quote, end) : NULL;
        if (image) {
            if (copy(rest, copied, image, left, e) < 0)
                return -1;
            copied = quote = closing_quote(image, end);
            buffer_printf(rest, "%c%zu", IMAGE_MARK, d->images.size / sizeof(struct bytes));
            buffer_append(&d->images, &(struct bytes){image, quote - image}, sizeof(struct bytes));
        }
        at = quote + (quote < end);
        if ((size_t)(at - copied) > left->bytes)
            return fail_allowance(e);
    }
    if (copy(rest, copied, end, left, e) < 0)
        return -1;
    return rest->failed || d->images.failed ? fail_no_memory(e) : 0;
}

int document_parse(struct document *d, const char *image_key, char *text, size_t size,
                   struct allowance *left, struct error *e)
{
    *d = (struct document){.image_key = image_key};
    struct buffer rest = {0};
    json_error_t fault;
    int status = set_images_aside(d, text, text + size, &rest, left, e);
    if (status == 0)
        d->root = json_loadb(rest.data, rest.size, JSON_REJECT_DUPLICATES, &fault);
    if (status == 0 && !d->root)
        status = fail(e, ERR_BAD_REQUEST, "not valid JSON on line %d: %s", fault.line, fault.text);
    buffer_free(&rest);
    return status;
}

/* What the escape after a backslash stands for; '?' if base64 has no use for it. */
static char read_escape(char **at, const char *end)
{
    char kind = *(*at)++;
    if (kind == 'n' || kind == 'r' || kind == 't')
        return ' ';
    if (kind != 'u' || end - *at < 4)
        return kind == '/' ? '/' : '?';
    char digits[5] = {0};
    memcpy(digits, *at, 4);
    *at += 4;
    long code = strspn(digits, "0123456789abcdefABCDEF") == 4 ? strtol(digits, NULL, 16) : 0;
    return code > 0 && code < 0x80 ? (char)code : '?';
}

/* Encoders differ: PHP writes '/' as \/, .NET '+' as \u002B, and Gson '=' as \u003d. */
static void unescape(struct bytes *text)
{
    char *end = text->data + text->size, *out = memchr(text->data, '\\', text->size);
    if (!out)
        return;
    for (char *at = out; at < end;) {
        char c = *at++;
        *out++ = c == '\\' && at < end ? read_escape(&at, end) : c;
    }
    text->size = out - text->data;
}

int document_image(struct document *d, const json_t *value, struct bytes *out, struct error *e)
{
    const char *mark = json_string_value(value);
    size_t index = mark && mark[0] == IMAGE_MARK ? strtoul(mark + 1, NULL, 10) : (size_t)-1;
    if (index >= d->images.size / sizeof *out)
        return fail(e, ERR_BAD_REQUEST, "'%s' must be a string: the file's bytes in base64",
                    d->image_key);
    struct bytes *text = (struct bytes *)d->images.data + index;
    *out = *text;
    text->size = 0; /* it is about to be overwritten */
    unescape(out);
    return base64_decode(out->data, &out->size, e) < 0 ? fail_in(e, "'%s'", d->image_key) : 0;
}

void document_free(struct document *d)
{
    json_decref(d->root);
    buffer_free(&d->images);
    d->root = NULL;
}
