/* The Viterbi search over frames and the places of a pattern.
 *
 * A place has three states: in the frame's best member of its set, in the second best, and in the
 * blanks that follow. Two members are needed because two equal characters must have a blank between
 * them. Which place may follow which is never tabulated, as that is quadratic: for each frame, one
 * pass up the tree finds the best paths that leave each node, and one pass down those that enter.
 */
#include "ocr/viterbi.h"

#include <math.h>

#include "ocr/ctc.h"

#define LEAST_PROBABILITY 1e-30F

/* State 0 is the blanks before the text; then come those of each place. */
enum { START = 0, MEMBERS = 2, AFTER = MEMBERS, STATES_PER_PLACE };
_Static_assert(1 + PATTERN_MAX_PLACES * STATES_PER_PLACE <= UINT16_MAX, "states are 16 bits");

/* The best path that ends in a state. */
struct token {
    float score; /* a log-probability */
    int label;
    uint16_t state;
};

/* The best token, and the best with another label. */
struct pair {
    struct token first, second;
};

static const struct token no_token = {-INFINITY, -1, START};
static const struct pair no_pair = {{-INFINITY, -1, START}, {-INFINITY, -1, START}};

struct search {
    const struct pattern *pattern;
    int state_count;
    struct token *tokens;            /* by state */
    struct pair *leaving, *entering; /* by node */
    int *first_state;                /* by node, for a place */
    int *set_of_place;
    struct token *emissions; /* by set: its best members in this frame */
    uint16_t *came_from;     /* by frame and state */
};

static void offer(struct pair *pair, struct token token)
{
    if (token.score > pair->first.score) {
        if (token.label != pair->first.label)
            pair->second = pair->first;
        pair->first = token;
    } else if (token.score > pair->second.score && token.label != pair->first.label) {
        pair->second = token;
    }
}

static struct pair merged(struct pair a, struct pair b)
{
    offer(&a, b.first);
    offer(&a, b.second);
    return a;
}

static struct token better(struct token a, struct token b)
{
    return b.score > a.score ? b : a;
}

static void pass_up(struct search *s)
{
    const struct pattern_node *nodes = s->pattern->nodes;
    for (int i = 0; i < s->pattern->node_count; i++) {
        enum pattern_op op = nodes[i].op;
        struct pair pair = op == PATTERN_EMPTY || op == PATTERN_PLACE ? no_pair : s->leaving[i - 1];
        for (int k = 0; op == PATTERN_PLACE && k < STATES_PER_PLACE; k++)
            offer(&pair, s->tokens[s->first_state[i] + k]);
        if (op == PATTERN_EITHER || (op == PATTERN_SEQUENCE && nodes[i - 1].nullable))
            pair = merged(pair, s->leaving[pattern_first_operand(s->pattern, i)]);
        s->leaving[i] = pair;
    }
}

static void pass_down(struct search *s)
{
    const struct pattern_node *nodes = s->pattern->nodes;
    int root = s->pattern->node_count - 1;
    s->entering[root] = (struct pair){s->tokens[START], no_token};
    for (int i = root; i > 0; i--) {
        enum pattern_op op = nodes[i].op;
        struct pair pair = s->entering[i];
        if (op == PATTERN_EMPTY || op == PATTERN_PLACE)
            continue;
        if (op == PATTERN_REPEAT)
            pair = merged(pair, s->leaving[i - 1]);
        if (op == PATTERN_SEQUENCE || op == PATTERN_EITHER) {
            int first = pattern_first_operand(s->pattern, i);
            s->entering[first] = pair;
            if (op == PATTERN_SEQUENCE)
                pair = merged(s->leaving[first], nodes[first].nullable ? pair : no_pair);
        }
        s->entering[i - 1] = pair;
    }
}

static float log_of(float probability)
{
    return logf(fmaxf(probability, LEAST_PROBABILITY));
}

static void extend(struct search *s, int state, struct token from, struct token emission,
                   uint16_t *came_from)
{
    came_from[state] = from.state;
    s->tokens[state] = (struct token){from.score + emission.score, emission.label, state};
}

static void advance_place(struct search *s, int node, struct token blank, uint16_t *came_from)
{
    int state = s->first_state[node];
    const struct token old[] = {s->tokens[state], s->tokens[state + 1]};
    const struct pair *entering = &s->entering[node];
    for (int k = 0; k < MEMBERS; k++) {
        struct token member = s->emissions[s->pattern->nodes[node].set * MEMBERS + k];
        struct token from =
            entering->first.label == member.label ? entering->second : entering->first;
        for (int j = 0; j < MEMBERS; j++)
            if (old[j].label == member.label)
                from = better(from, old[j]);
        extend(s, state + k, from, member, came_from);
    }
    extend(s, state + AFTER, s->leaving[node].first, blank, came_from);
}

static void advance(struct search *s, const struct labels *labels, const float *frame,
                    uint16_t *came_from)
{
    for (int set = 0; set < s->pattern->set_count; set++) {
        struct guess best[MEMBERS];
        charset_best(&s->pattern->sets[set], frame, best);
        for (int k = 0; k < MEMBERS; k++)
            s->emissions[set * MEMBERS + k] =
                best[k].label == BLANK
                    ? no_token
                    : (struct token){log_of(best[k].probability), best[k].label, 0};
    }
    pass_up(s);
    pass_down(s);
    struct token blank = {log_of(ctc_blank_or_space(labels, frame)), BLANK, 0};
    extend(s, START, s->tokens[START], blank, came_from);
    for (int i = 0; i < s->pattern->node_count; i++)
        if (s->pattern->nodes[i].op == PATTERN_PLACE)
            advance_place(s, i, blank, came_from);
}

static void trace_back(const struct search *s, const struct labels *labels,
                       const struct frames *frames, int state, struct guess *path)
{
    for (int t = frames->count - 1; t >= 0; t--) {
        const float *frame = frames_at(frames, t);
        int place = (state - 1) / STATES_PER_PLACE, k = (state - 1) % STATES_PER_PLACE;
        if (state == START || k == AFTER) {
            path[t] = (struct guess){BLANK, ctc_blank_or_space(labels, frame)};
        } else {
            struct guess best[MEMBERS];
            charset_best(&s->pattern->sets[s->set_of_place[place]], frame, best);
            path[t] = best[k];
        }
        state = s->came_from[(size_t)t * s->state_count + state];
    }
}

static bool search_start(struct search *s, int frame_count, struct pool *pool)
{
    const struct pattern *pattern = s->pattern;
    s->state_count = 1 + pattern->place_count * STATES_PER_PLACE;
    s->tokens = pool_alloc(pool, s->state_count, sizeof *s->tokens);
    s->leaving = pool_alloc(pool, pattern->node_count, sizeof *s->leaving);
    s->entering = pool_alloc(pool, pattern->node_count, sizeof *s->entering);
    s->first_state = pool_alloc(pool, pattern->node_count, sizeof *s->first_state);
    s->set_of_place = pool_alloc(pool, pattern->place_count, sizeof *s->set_of_place);
    s->emissions = pool_alloc(pool, pattern->set_count, MEMBERS * sizeof *s->emissions);
    s->came_from = pool_alloc(pool, frame_count, s->state_count * sizeof *s->came_from);
    if (!s->tokens || !s->leaving || !s->entering || !s->first_state || !s->set_of_place ||
        !s->emissions || !s->came_from)
        return false;
    for (int i = 0, place = 0; i < pattern->node_count; i++) {
        if (pattern->nodes[i].op != PATTERN_PLACE)
            continue;
        s->first_state[i] = 1 + place * STATES_PER_PLACE;
        s->set_of_place[place++] = pattern->nodes[i].set;
    }
    s->tokens[START] = (struct token){0, BLANK, START};
    for (int state = 1; state < s->state_count; state++)
        s->tokens[state] = no_token;
    return true;
}

int viterbi_path(const struct pattern *pattern, const struct labels *labels,
                 const struct frames *frames, struct guess *path, struct error *e)
{
    struct pool pool = {0};
    struct search s = {.pattern = pattern};
    if (!search_start(&s, frames->count, &pool)) {
        pool_free(&pool);
        return fail_no_memory(e);
    }
    for (int t = 0; t < frames->count; t++)
        advance(&s, labels, frames_at(frames, t), s.came_from + (size_t)t * s.state_count);
    pass_up(&s);
    int root = pattern->node_count - 1;
    struct token end = s.leaving[root].first; /* no_token, if nothing fits, leads to all blanks */
    if (pattern->nodes[root].nullable)
        end = better(end, s.tokens[START]);
    trace_back(&s, labels, frames, end.state, path);
    pool_free(&pool);
    return 0;
}
