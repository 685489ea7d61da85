/* Which place may follow which is never tabulated, as that is quadratic. For each frame, a sweep
 * over the nodes finds the best paths that enter each; a second one serves the repeats. */
#include "text/align.h"

#include <math.h>
#include <stdlib.h>

/* Of some paths, those that a next character may have to follow. */
struct align_leaders {
    const struct align_path *first, *second; /* in a character, with different labels */
    const struct align_path *blank;
};

static const struct align_path no_path = {.cost = INFINITY};

int aligner_reserve(struct aligner *aligner, int most, struct error *e)
{
    /* Paths are kept for two frames: the last, and the one at hand. */
    aligner->paths = malloc(2 * (1 + (size_t)most * ALIGN_STATES) * sizeof *aligner->paths);
    aligner->entering = malloc((most + 1) * sizeof *aligner->entering);
    return aligner->paths && aligner->entering ? 0 : fail_no_memory(e);
}

void aligner_free(struct aligner *aligner)
{
    free(aligner->paths);
    free(aligner->entering);
}

static const struct align_path *cheaper(const struct align_path *a, const struct align_path *b)
{
    return b->cost < a->cost ? b : a;
}

static void offer(struct align_leaders *leaders, const struct align_path *path)
{
    if (path->label == 0) {
        leaders->blank = cheaper(leaders->blank, path);
    } else if (path->cost < leaders->first->cost) {
        if (path->label != leaders->first->label)
            leaders->second = leaders->first;
        leaders->first = path;
    } else if (path->label != leaders->first->label) {
        leaders->second = cheaper(leaders->second, path);
    }
}

static void merge(struct align_leaders *to, struct align_leaders from)
{
    offer(to, from.first);
    offer(to, from.second);
    to->blank = cheaper(to->blank, from.blank);
}

static struct align_node node_at(const struct aligner *aligner, int index)
{
    return aligner->nodes ? aligner->nodes[index] : (struct align_node){ALIGN_PLACE, index};
}

static struct align_path *paths_of(const struct aligner *aligner, int node)
{
    return aligner->paths + 1 + (size_t)node * ALIGN_STATES;
}

void aligner_start(struct aligner *aligner, const struct align_node *nodes, int count)
{
    aligner->nodes = nodes;
    aligner->count = count;
    aligner->low = aligner->high = 0;
    for (int state = 0; state <= count * ALIGN_STATES; state++)
        aligner->paths[state] = no_path;
}

void aligner_open(struct aligner *aligner, float cost, int origin)
{
    if (cost > aligner->paths->cost || isinf(cost))
        return;
    *aligner->paths = (struct align_path){cost, .origin = origin};
    aligner->low = 0;
}

/* Fills `entering` from `low` to `high`, both included. */
static void find_entering(struct aligner *aligner, int low, int high)
{
    struct align_leaders *entering = aligner->entering;
    for (int i = low; i <= high; i++) {
        entering[i] = (struct align_leaders){&no_path, &no_path, i ? &no_path : aligner->paths};
        for (int k = 0; i > 0 && k < ALIGN_STATES; k++)
            offer(&entering[i], paths_of(aligner, i - 1) + k);
    }
    for (int sweep = 0; aligner->nodes && sweep < 2; sweep++)
        for (int i = 0; i < aligner->count; i++) {
            const struct align_node node = aligner->nodes[i];
            if (node.op == ALIGN_FORK)
                merge(&entering[i + 1], entering[i]);
            if (node.op != ALIGN_PLACE)
                merge(&entering[i + node.value], entering[i]);
        }
}

static bool may_follow(const struct align_path *path, const struct align_reading *reading)
{
    return path->label != reading->label && path->source != reading->source;
}

static struct align_path into_reading(const struct align_leaders *entering,
                                      const struct align_path *own,
                                      const struct align_reading *reading)
{
    const struct align_path *from = entering->blank;
    if (may_follow(entering->first, reading))
        from = cheaper(from, entering->first);
    else if (may_follow(entering->second, reading))
        from = cheaper(from, entering->second);
    struct align_path path = *from;
    path.cost += reading->enter;
    path.excused += reading->excused;
    for (int k = 0; k < ALIGN_READINGS; k++)
        if (own[k].label == reading->label && own[k].cost + reading->hold < path.cost) {
            path = own[k];
            path.cost += reading->hold;
        }
    path.label = reading->label;
    path.source = reading->source;
    return path;
}

static void advance_place(struct aligner *aligner, int node, struct align_path *next)
{
    const struct align_path *own = paths_of(aligner, node), *leaving = &no_path;
    struct align_prices prices = {0};
    aligner->price(aligner->context, node_at(aligner, node).value, &prices);
    for (int k = 0; k < ALIGN_READINGS; k++)
        next[k] = prices.readings[k].label
                      ? into_reading(&aligner->entering[node], own, &prices.readings[k])
                      : no_path;
    for (int k = ALIGN_STATES - 1; k >= 0; k--)
        leaving = cheaper(leaving, own + k);
    next[ALIGN_READINGS] = (struct align_path){leaving->cost + prices.blank, leaving->excused,
                                               leaving->origin, .state = leaving->state};
}

static bool keep(struct aligner *aligner, int state, struct align_path path, float limit,
                 uint16_t *came_from)
{
    const bool is_kept = path.cost - path.excused <= limit && path.cost < INFINITY;
    if (came_from)
        came_from[state] = path.state;
    path.state = state;
    aligner->paths[state] = is_kept ? path : no_path;
    return is_kept;
}

bool aligner_step(struct aligner *aligner, float blank, float limit, uint16_t *came_from)
{
    const int count = aligner->count, low = aligner->nodes ? 0 : aligner->low;
    const int high = aligner->nodes ? count : MIN(aligner->high + 1, count);
    struct align_path *next = paths_of(aligner, count), before = *aligner->paths;
    find_entering(aligner, low, high);
    for (int i = low; i < high; i++)
        if (node_at(aligner, i).op == ALIGN_PLACE)
            advance_place(aligner, i, next + (size_t)i * ALIGN_STATES);

    before.cost += blank;
    const bool may_begin = keep(aligner, 0, before, limit, came_from);
    aligner->low = may_begin ? 0 : count;
    aligner->high = 0;
    for (int i = low; i < high; i++)
        for (int k = 0; k < ALIGN_STATES && node_at(aligner, i).op == ALIGN_PLACE; k++)
            if (keep(aligner, 1 + i * ALIGN_STATES + k, next[i * ALIGN_STATES + k], limit,
                     came_from)) {
                aligner->low = MIN(aligner->low, i);
                aligner->high = i + 1;
            }
    aligner->work += 1 + MAX(high - low, 0);
    return may_begin || aligner->high > 0;
}

struct align_path aligner_close(struct aligner *aligner)
{
    find_entering(aligner, aligner->nodes ? 0 : aligner->count, aligner->count);
    const struct align_leaders *end = &aligner->entering[aligner->count];
    return *cheaper(end->blank, end->first);
}
