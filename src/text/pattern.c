#include "text/pattern.h"

#include <ctype.h>
#include <string.h>

#include "base/buffer.h"
#include "base/utf8.h"
#include "text/words.h"

enum { UNBOUNDED = -1, LAST_CODE_POINT = 0x10FFFF };

struct source {
    const char *text;
    int length;
};

struct parser {
    const char *text, *at;
    const struct labels *labels;
    const bool *alphabet;
    bool *marks; /* by class: the set being read */
    struct buffer nodes, sets, sources;
    int node_count, place_count, set_count, depth;
    struct source first_empty_set;
    struct pool *pool;
    struct error *e;
};

static int fail_at(struct parser *p, const char *where, const char *problem)
{
    int position = 1;
    for (const char *c = p->text; c < where; c++)
        position += (*c & 0xC0) != 0x80;
    return fail(p->e, ERR_BAD_OPTION, "at character %d: %s", position, problem);
}

static int fail_too_big(struct parser *p, int limit, const char *what)
{
    return fail(p->e, ERR_TOO_LARGE, "past the limit of %d %s", limit, what);
}

static struct align_node *node_at(const struct parser *p, int index)
{
    return (struct align_node *)p->nodes.data + index;
}

/* Moves are relative, so that the nodes after it can make way. */
static int insert(struct parser *p, int index, struct align_node node)
{
    p->place_count += node.op == ALIGN_PLACE;
    if (p->place_count > PATTERN_MAX_PLACES)
        return fail_too_big(p, PATTERN_MAX_PLACES,
                            "states, with its repeats written out; use * or + for a long run");
    if (p->node_count == PATTERN_MAX_NODES)
        return fail_too_big(p, PATTERN_MAX_NODES,
                            "states and operators, with its repeats written out");
    buffer_append(&p->nodes, &node, sizeof node);
    if (p->nodes.failed)
        return fail_no_memory(p->e);
    memmove(node_at(p, index + 1), node_at(p, index), (p->node_count++ - index) * sizeof node);
    *node_at(p, index) = node;
    return 0;
}

static int push(struct parser *p, struct align_node node)
{
    return insert(p, p->node_count, node);
}

/* The index of the set that `marks` holds. Sets that were written alike are one. */
static int add_set(struct parser *p, struct source source)
{
    const struct source *sources = (const struct source *)p->sources.data;
    for (int i = 0; i < p->set_count; i++)
        if (sources[i].length == source.length &&
            memcmp(sources[i].text, source.text, source.length) == 0)
            return i;
    for (int label = 0; p->alphabet && label < p->labels->classes; label++)
        p->marks[label] &= p->alphabet[label];
    struct charset set;
    if (charset_make(&set, p->labels, p->marks, p->pool, p->e) < 0)
        return -1;
    if (p->set_count == PATTERN_MAX_PLACES)
        return fail_too_big(p, PATTERN_MAX_PLACES, "different classes");
    if (set.count == 0 && !p->first_empty_set.text)
        p->first_empty_set = source;
    buffer_append(&p->sets, &set, sizeof set);
    buffer_append(&p->sources, &source, sizeof source);
    return p->sets.failed || p->sources.failed ? fail_no_memory(p->e) : p->set_count++;
}

struct range {
    uint32_t first, last;
};

static void mark(struct parser *p, struct range range)
{
    int count;
    const int *labels = labels_between(p->labels, range.first, range.last, &count);
    for (int i = 0; i < count; i++)
        p->marks[labels[i]] = true;
}

static bool is_named_set(const char *at)
{
    return at[0] == '\\' && at[1] && strchr("dwsDWS", at[1]);
}

/* \d, \w or \s; in capitals, all else. */
static void parse_named_set(struct parser *p)
{
    int name = tolower((unsigned char)p->at[1]);
    bool negated = name != p->at[1];
    p->at += 2;
    for (int label = 1; label < p->labels->classes; label++) {
        uint32_t code = p->labels->code[label];
        bool is_member = name == 'd'   ? code >= '0' && code <= '9'
                         : name == 'w' ? is_word_code(code)
                                       : is_space_code(code);
        p->marks[label] |= code && is_member != negated;
    }
}

/* One character, perhaps escaped. */
static int parse_character(struct parser *p, struct range *out)
{
    const char *start = p->at;
    bool escaped = *p->at == '\\';
    p->at += escaped;
    if (!*p->at)
        return fail_at(p, start, "the pattern ends after a backslash; write \\\\ for one");
    uint32_t code;
    size_t length = utf8_decode(p->at, strnlen(p->at, UTF8_MAX_BYTES), &code);
    if (length == 0)
        return fail_at(p, start, "not UTF-8");
    p->at += length;
    if (escaped && code < 128 && isalnum((int)code))
        return fail_at(p, start,
                       "of the escapes only \\d, \\w, \\s, their capitals and those of "
                       "punctuation are known; write a class, such as [A-Z]");
    *out = (struct range){code, code};
    return 0;
}

static int parse_class_item(struct parser *p)
{
    const char *start = p->at;
    if (p->at[0] == '[' && p->at[1] == ':')
        return fail_at(p, start, "named classes are not supported; write a range, such as [0-9]");
    struct range from = {0}, to = {0};
    bool is_set = is_named_set(p->at);
    if (is_set)
        parse_named_set(p);
    else if (parse_character(p, &from) < 0)
        return -1;
    if (p->at[0] == '-' && p->at[1] && p->at[1] != ']') {
        p->at++;
        is_set |= is_named_set(p->at);
        if (!is_set && parse_character(p, &to) < 0)
            return -1;
        if (is_set || to.first < from.first)
            return fail_at(p, start, "a range runs from a character to a later one; \\- is a dash");
        from.last = to.last;
    }
    if (!is_set)
        mark(p, from);
    return 0;
}

static int parse_class(struct parser *p)
{
    const char *start = p->at++;
    bool negated = *p->at == '^';
    p->at += negated;
    do { /* a ] that comes first is a member */
        if (!*p->at)
            return fail_at(p, start, "this [ is never closed");
        if (parse_class_item(p) < 0)
            return -1;
    } while (*p->at != ']');
    p->at++;
    for (int label = 1; negated && label < p->labels->classes; label++)
        p->marks[label] = !p->marks[label] && p->labels->code[label];
    return 0;
}

static int parse_place(struct parser *p)
{
    const char *start = p->at;
    memset(p->marks, 0, p->labels->classes * sizeof *p->marks);
    if (*p->at == '[') {
        if (parse_class(p) < 0)
            return -1;
    } else if (is_named_set(p->at)) {
        parse_named_set(p);
    } else {
        struct range range = {0};
        if (parse_character(p, &range) < 0)
            return -1;
        mark(p, *start == '.' ? (struct range){1, LAST_CODE_POINT} : range);
    }
    int set = add_set(p, (struct source){start, (int)(p->at - start)});
    return set < 0 ? -1 : push(p, (struct align_node){ALIGN_PLACE, set});
}

static int parse_alternatives(struct parser *p);

static int parse_group(struct parser *p)
{
    const char *start = p->at++;
    if (*p->at == '?' && p->at[1] != ':')
        return fail_at(p, start, "look-around, flags and named groups are not supported");
    p->at += *p->at == '?' ? 2 : 0;
    if (++p->depth > PATTERN_MAX_DEPTH)
        return fail_too_big(p, PATTERN_MAX_DEPTH, "groups inside each other");
    if (parse_alternatives(p) < 0)
        return -1;
    if (*p->at != ')')
        return fail_at(p, start, "this ( is never closed");
    p->at++;
    p->depth--;
    return 0;
}

static bool is_quantifier(char c)
{
    return c && strchr("?*+{", c);
}

/* Large counts saturate: they meet the limit on states all the same. */
static int parse_count(struct parser *p, int if_absent)
{
    if (!isdigit((unsigned char)*p->at))
        return if_absent;
    int count = 0;
    for (; isdigit((unsigned char)*p->at); p->at++)
        count = MIN(count * 10 + (*p->at - '0'), 1000000);
    return count;
}

static int parse_quantifier(struct parser *p, int *min, int *max)
{
    const char *start = p->at++;
    *min = *start == '+';
    *max = *start == '?' ? 1 : UNBOUNDED;
    if (*start != '{')
        return 0;
    *min = *max = parse_count(p, UNBOUNDED);
    if (*p->at == ',') {
        p->at++;
        *max = parse_count(p, UNBOUNDED);
    }
    if (*p->at != '}' || (*min == UNBOUNDED && *max == UNBOUNDED))
        return fail_at(p, start, "a count is {n}, {m,} or {m,n}; write \\{ for a brace");
    p->at++;
    *min = MAX(*min, 0);
    return *max != UNBOUNDED && *max < *min ? fail_at(p, start, "in {m,n}, m is above n") : 0;
}

/* Writes out the nodes from `start` on: x{2,4} is x x x? x?, and x{2,} is x x+. */
static int repeat(struct parser *p, int start, int min, int max)
{
    const int size = p->node_count - start, copies = max == UNBOUNDED ? MAX(min, 1) : max;
    while (copies == 0 && p->node_count > start)
        p->place_count -= node_at(p, --p->node_count)->op == ALIGN_PLACE;
    p->nodes.size = p->node_count * sizeof(struct align_node);
    for (int copy = 0; copy < copies && size > 0; copy++) {
        const int first = copy ? p->node_count : start, original = start + (min == 0);
        for (int i = 0; copy > 0 && i < size; i++)
            if (push(p, *node_at(p, original + i)) < 0)
                return -1;
        if ((max == UNBOUNDED && copy == copies - 1 &&
             push(p, (struct align_node){ALIGN_FORK, -size}) < 0) ||
            (copy >= min &&
             insert(p, first, (struct align_node){ALIGN_FORK, p->node_count + 1 - first}) < 0))
            return -1;
    }
    return 0;
}

static int parse_term(struct parser *p)
{
    if (is_quantifier(*p->at))
        return fail_at(p, p->at,
                       "nothing to repeat (lazy repeats are not supported); put \\ before it for "
                       "the character itself");
    if (*p->at == '^' || *p->at == '$')
        return fail_at(p, p->at, "^ and $ may stand only at the ends; \\^ and \\$ are characters");
    const int start = p->node_count;
    if ((*p->at == '(' ? parse_group(p) : parse_place(p)) < 0)
        return -1;
    int min, max;
    if (!is_quantifier(*p->at))
        return 0;
    return parse_quantifier(p, &min, &max) < 0 ? -1 : repeat(p, start, min, max);
}

static bool ends_sequence(char c)
{
    return !c || c == '|' || c == ')';
}

static int parse_sequence(struct parser *p)
{
    p->at += p->depth == 0 && *p->at == '^';
    while (!ends_sequence(*p->at)) {
        if (p->depth == 0 && *p->at == '$' && ends_sequence(p->at[1]))
            p->at++;
        else if (parse_term(p) < 0)
            return -1;
    }
    return 0;
}

static int parse_alternatives(struct parser *p)
{
    const int start = p->node_count;
    if (parse_sequence(p) < 0)
        return -1;
    while (*p->at == '|') {
        p->at++;
        const int jump = p->node_count + 1;
        if (insert(p, start, (struct align_node){ALIGN_FORK, jump + 1 - start}) < 0 ||
            push(p, (struct align_node){ALIGN_JUMP, 0}) < 0 || parse_sequence(p) < 0)
            return -1;
        node_at(p, jump)->value = p->node_count - jump;
    }
    return 0;
}

/* Whether it matches some text of the model's characters. */
static bool is_possible(const struct parser *p)
{
    bool reached[PATTERN_MAX_NODES + 1] = {true};
    for (int i = 0; i < p->node_count; i++) {
        const struct align_node node = *node_at(p, i);
        if (node.op == ALIGN_PLACE)
            reached[i + 1] |= reached[i] && ((struct charset *)p->sets.data)[node.value].count > 0;
        else
            reached[i + node.value] |= reached[i];
        reached[i + 1] |= reached[i] && node.op == ALIGN_FORK;
    }
    return reached[p->node_count];
}

static int parse(struct parser *p, struct pattern *pattern)
{
    if (parse_alternatives(p) < 0)
        return -1;
    if (*p->at)
        return fail_at(p, p->at, "this ) closes nothing; write \\) for the character");
    struct source lacking = p->first_empty_set;
    if (!is_possible(p))
        return fail(p->e, ERR_UNKNOWN_CHARACTER,
                    "nothing can match, as the model%s has no character for '%.*s'%s",
                    p->alphabet ? ", within the alphabet," : "", MIN(lacking.length, 80),
                    lacking.text, *lacking.text == ' ' ? " (in a URL, write + as %2B)" : "");
    *pattern = (struct pattern){.nodes = pool_copy(p->pool, p->nodes.data, p->nodes.size),
                                .sets = pool_copy(p->pool, p->sets.data, p->sets.size),
                                .node_count = p->node_count,
                                .set_count = p->set_count};
    return pattern->nodes && pattern->sets ? 0 : fail_no_memory(p->e);
}

int pattern_compile(struct pattern *pattern, const char *text, const struct labels *labels,
                    const bool *alphabet, struct pool *pool, struct error *e)
{
    struct parser p = {.text = text,
                       .at = text,
                       .labels = labels,
                       .alphabet = alphabet,
                       .marks = pool_alloc(pool, labels->classes, sizeof(bool)),
                       .pool = pool,
                       .e = e};
    int status = p.marks ? parse(&p, pattern) : fail_no_memory(e);
    buffer_free(&p.nodes);
    buffer_free(&p.sets);
    buffer_free(&p.sources);
    return status < 0 ? fail_in(e, "option 'pattern'") : 0;
}
