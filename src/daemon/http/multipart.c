#include "daemon/http/multipart.h"

#include <string.h>
#include <strings.h>

struct header_span {
    const char *at, *end;
};

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r';
}

static struct header_span trimmed(const char *at, const char *end)
{
    while (at < end && is_blank(*at))
        at++;
    while (at < end && is_blank(end[-1]))
        end--;
    return (struct header_span){at, end};
}

static bool span_is(struct header_span s, const char *word)
{
    return (size_t)(s.end - s.at) == strlen(word) && strncasecmp(s.at, word, strlen(word)) == 0;
}

/* The next semicolon outside quotes, or the end. */
static const char *parameter_end(const char *at, const char *end)
{
    for (bool quoted = false; at < end && (quoted || *at != ';'); at++) {
        if (*at == '"')
            quoted = !quoted;
        else if (*at == '\\' && quoted && at + 1 < end)
            at++;
    }
    return at;
}

/* Finds `key` in a header like: form-data; name="image"; filename=a.png */
static bool find_parameter(struct header_span header, const char *key, struct header_span *value)
{
    for (const char *at = header.at, *end;; at = end + 1) {
        end = parameter_end(at, header.end);
        const char *equals = memchr(at, '=', end - at);
        if (equals && span_is(trimmed(at, equals), key)) {
            *value = trimmed(equals + 1, end);
            if (value->end - value->at >= 2 && value->at[0] == '"' && value->end[-1] == '"')
                *value = (struct header_span){value->at + 1, value->end - 1};
            return true;
        }
        if (end == header.end)
            return false;
    }
}

/* Whether what follows a boundary's text makes it a delimiter: "--", or the end of the line. */
static bool ends_delimiter(const char *at, const char *end)
{
    if (end - at >= 2 && at[0] == '-' && at[1] == '-')
        return true;
    while (at < end && is_blank(*at))
        at++;
    return at < end && *at == '\n';
}

static char *find_delimiter(const struct multipart *m, char *from)
{
    char *found;
    while ((found = memmem(from, m->end - from, m->delimiter, m->delimiter_size)) &&
           !ends_delimiter(found + m->delimiter_size, m->end))
        from = found + 1;
    return found;
}

int multipart_open(struct multipart *m, const char *content_type, char *body, size_t size,
                   struct error *e)
{
    struct header_span boundary, header = {content_type, content_type + strlen(content_type)};
    if (!find_parameter(header, "boundary", &boundary) || boundary.at == boundary.end)
        return fail(e, ERR_BAD_REQUEST,
                    "the multipart Content-Type has no boundary; let your HTTP client set that "
                    "header itself");
    size_t length = boundary.end - boundary.at;
    if (length > MULTIPART_MAX_BOUNDARY)
        return fail(e, ERR_BAD_REQUEST, "the multipart boundary is longer than %d characters",
                    MULTIPART_MAX_BOUNDARY);
    *m = (struct multipart){.end = body + size, .delimiter = "\n--", .delimiter_size = length + 3};
    memcpy(m->delimiter + 3, boundary.at, length);

    /* The first delimiter needs no line break before it. */
    char *first;
    if (size >= length + 2 && memcmp(body, m->delimiter + 1, length + 2) == 0 &&
        ends_delimiter(body + length + 2, m->end))
        m->at = body + length + 2;
    else if ((first = find_delimiter(m, body)))
        m->at = first + m->delimiter_size;
    else
        return fail(e, ERR_BAD_REQUEST,
                    "the body does not hold the multipart boundary that Content-Type names");
    return 0;
}

static void read_header(struct header_span line, struct part *part)
{
    const char *colon = memchr(line.at, ':', line.end - line.at);
    if (!colon || !span_is(trimmed(line.at, colon), "Content-Disposition"))
        return;
    struct header_span header = {colon + 1, line.end}, value;
    part->is_file =
        find_parameter(header, "filename", &value) || find_parameter(header, "filename*", &value);
    part->has_file_name = part->is_file && value.at < value.end;
    if (!find_parameter(header, "name", &value))
        return;
    size_t length = MIN(value.end - value.at, MULTIPART_MAX_NAME);
    for (size_t i = 0; i < length; i++)
        part->name[i] = value.at[i] ? value.at[i] : '?';
    part->name[length] = '\0';
}

static int fail_cut_short(struct error *e)
{
    return fail(e, ERR_BAD_REQUEST, "the multipart body ends before its closing boundary");
}

int multipart_next(struct multipart *m, struct part *part, struct error *e)
{
    if (m->at[0] == '-')
        return 0;
    *part = (struct part){0};
    char *line_end = memchr(m->at, '\n', m->end - m->at);
    bool crlf = line_end[-1] == '\r'; /* a hand-made body may end its lines with LF alone */
    for (;;) {
        char *start = line_end + 1;
        line_end = memchr(start, '\n', m->end - start);
        if (!line_end)
            return fail_cut_short(e);
        struct header_span line = trimmed(start, line_end);
        if (line.at == line.end)
            break;
        read_header(line, part);
    }

    char *next = find_delimiter(m, line_end);
    if (!next)
        return fail_cut_short(e);
    part->data = line_end + 1;
    part->size = next > line_end ? next - part->data : 0;
    if (crlf && part->size > 0 && next[-1] == '\r')
        part->size--;
    m->at = next + m->delimiter_size;
    return 1;
}
