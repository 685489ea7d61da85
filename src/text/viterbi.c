/* The Viterbi search over frames and the places of a pattern.
 *
 * A place has three states: in the frame's best member of its set, in the second best, and in the
 * blanks that follow. Two members are needed because two equal characters must have a blank between
 * them. Which place may follow which is never tabulated, as that is quadratic: for each frame, one
 * pass up the tree finds the best paths that leave each node, and one pass down those that enter.
 */
#include "text/viterbi.h"

#include <math.h>

#include "text/ctc.h"

#define LEAST_PROBABILITY 1e-30F

/* State 0 is the blanks before the text; then come those of each place. */
enum { START = 0, MEMBERS = 2, AFTER = MEMBERS, STATES_PER_PLACE };
_Static_assert(1 + PATTERN_MAX_PLACES * STATES_PER_PLACE <= UINT16_MAX, "states are 16 bits");

/* The best path that ends in a state. */
struct token {
    float score;       /* a log-probability */
    int label, source; /* as in struct guess */
    uint16_t state;
};

/* Of some tokens, those that a next character may have to follow. */
struct leaders {
    struct token first, second; /* in a character, with different labels */
    struct token blank;
};

static const struct token no_token = {-INFINITY, -1, -1, START};
static const struct leaders no_leaders = {
    {-INFINITY, -1, -1, START}, {-INFINITY, -1, -1, START}, {-INFINITY, -1, -1, START}};

struct search {
    const struct pattern *pattern;
    const struct labels *labels;
    int state_count;
    struct token *tokens;               /* by state */
    struct leaders *leaving, *entering; /* by node */
    int *first_state;                   /* by node, for a place */
    int *set_of_place;
    struct token *emissions; /* by set: its best members in this frame */
    uint16_t *came_from;     /* by frame and state */
};

static struct token better(struct token a, struct token b)
{
    return b.score > a.score ? b : a;
}

static void offer(struct leaders *leaders, struct token token)
{
    if (token.label == BLANK) {
        leaders->blank = better(leaders->blank, token);
    } else if (token.score > leaders->first.score) {
        if (token.label != leaders->first.label)
            leaders->second = leaders->first;
        leaders->first = token;
    } else if (token.label != leaders->first.label) {
        leaders->second = better(leaders->second, token);
    }
}

static struct leaders merged(struct leaders a, struct leaders b)
{
    offer(&a, b.first);
    offer(&a, b.second);
    a.blank = better(a.blank, b.blank);
    return a;
}

static struct token best_of(const struct leaders *leaders)
{
    return better(leaders->blank, leaders->first);
}

static void pass_up(struct search *s)
{
    const struct pattern_node *nodes = s->pattern->nodes;
    for (int i = 0; i < s->pattern->node_count; i++) {
        enum pattern_op op = nodes[i].op;
        struct leaders leaders =
            op == PATTERN_EMPTY || op == PATTERN_PLACE ? no_leaders : s->leaving[i - 1];
        for (int k = 0; op == PATTERN_PLACE && k < STATES_PER_PLACE; k++)
            offer(&leaders, s->tokens[s->first_state[i] + k]);
        if (op == PATTERN_EITHER || (op == PATTERN_SEQUENCE && nodes[i - 1].nullable))
            leaders = merged(leaders, s->leaving[pattern_first_operand(s->pattern, i)]);
        s->leaving[i] = leaders;
    }
}

static void pass_down(struct search *s)
{
    const struct pattern_node *nodes = s->pattern->nodes;
    int root = s->pattern->node_count - 1;
    s->entering[root] = (struct leaders){no_token, no_token, s->tokens[START]};
    for (int i = root; i > 0; i--) {
        enum pattern_op op = nodes[i].op;
        struct leaders leaders = s->entering[i];
        if (op == PATTERN_EMPTY || op == PATTERN_PLACE)
            continue;
        if (op == PATTERN_REPEAT)
            leaders = merged(leaders, s->leaving[i - 1]);
        if (op == PATTERN_SEQUENCE || op == PATTERN_EITHER) {
            int first = pattern_first_operand(s->pattern, i);
            s->entering[first] = leaders;
            if (op == PATTERN_SEQUENCE)
                leaders = merged(s->leaving[first], nodes[first].nullable ? leaders : no_leaders);
        }
        s->entering[i - 1] = leaders;
    }
}

static struct token emission_of(struct guess guess)
{
    return (struct token){logf(fmaxf(guess.probability, LEAST_PROBABILITY)), guess.label,
                          guess.source, START};
}

static void extend(struct search *s, int state, struct token from, struct token emission,
                   uint16_t *came_from)
{
    came_from[state] = from.state;
    s->tokens[state] =
        (struct token){from.score + emission.score, emission.label, emission.source, state};
}

/* Whether they are two characters even with no blank between them. */
static bool may_follow(struct token before, struct token member)
{
    return before.label != member.label && before.source != member.source;
}

static void advance_place(struct search *s, int node, struct token blank, uint16_t *came_from)
{
    int state = s->first_state[node];
    const struct token old[] = {s->tokens[state], s->tokens[state + 1]};
    const struct leaders *entering = &s->entering[node];
    for (int k = 0; k < MEMBERS; k++) {
        struct token member = s->emissions[s->pattern->nodes[node].set * MEMBERS + k];
        struct token from = entering->blank;
        if (may_follow(entering->first, member))
            from = better(from, entering->first);
        else if (may_follow(entering->second, member))
            from = better(from, entering->second);
        for (int j = 0; j < MEMBERS; j++)
            if (old[j].label == member.label)
                from = better(from, old[j]);
        extend(s, state + k, from, member, came_from);
    }
    extend(s, state + AFTER, best_of(&s->leaving[node]), blank, came_from);
}

static void advance(struct search *s, const struct lattice_frame *frame, uint16_t *came_from)
{
    for (int set = 0; set < s->pattern->set_count; set++) {
        struct guess best[MEMBERS];
        charset_best(&s->pattern->sets[set], frame, best);
        for (int k = 0; k < MEMBERS; k++)
            s->emissions[set * MEMBERS + k] =
                best[k].label == BLANK ? no_token : emission_of(best[k]);
    }
    pass_up(s);
    pass_down(s);
    struct token blank = emission_of(ctc_blank(s->labels, frame));
    extend(s, START, s->tokens[START], blank, came_from);
    for (int i = 0; i < s->pattern->node_count; i++)
        if (s->pattern->nodes[i].op == PATTERN_PLACE)
            advance_place(s, i, blank, came_from);
}

static void trace_back(const struct search *s, const struct lattice *lattice, int state,
                       struct guess *path)
{
    for (int t = lattice->count - 1; t >= 0; t--) {
        const struct lattice_frame *frame = &lattice->frames[t];
        int place = (state - 1) / STATES_PER_PLACE, k = (state - 1) % STATES_PER_PLACE;
        if (state == START || k == AFTER) {
            path[t] = ctc_blank(s->labels, frame);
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
    s->tokens[START] = (struct token){.score = 0, .label = BLANK, .state = START};
    for (int state = 1; state < s->state_count; state++)
        s->tokens[state] = no_token;
    return true;
}

int viterbi_path(const struct pattern *pattern, const struct labels *labels,
                 const struct lattice *lattice, struct guess *path, struct error *e)
{
    struct pool pool = {0};
    struct search s = {.pattern = pattern, .labels = labels};
    if (!search_start(&s, lattice->count, &pool)) {
        pool_free(&pool);
        return fail_no_memory(e);
    }
    for (int t = 0; t < lattice->count; t++)
        advance(&s, &lattice->frames[t], s.came_from + (size_t)t * s.state_count);
    pass_up(&s);
    int root = pattern->node_count - 1;
    struct token end =
        best_of(&s.leaving[root]); /* no_token, if nothing fits, leads to all blanks */
    if (pattern->nodes[root].nullable)
        end = better(end, s.tokens[START]);
    trace_back(&s, lattice, end.state, path);
    pool_free(&pool);
    return 0;
}
