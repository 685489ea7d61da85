#include "model/shared.h"

#include <stdlib.h>
#include <string.h>

#include "nn/exec/passes.h"
#include "nn/mxnet/checkpoint.h"
#include "nn/onnx/read.h"
#include "sys/file.h"

static size_t stored_count(const struct network_store *store)
{
    return store->networks.size / sizeof(struct shared_network *);
}

static struct shared_network *stored(const struct network_store *store, size_t index)
{
    return ((struct shared_network **)store->networks.data)[index];
}

struct shared_network *store_open(struct network_store *store, const char *path, bool is_checkpoint,
                                  struct error *e)
{
    char real[PATH_MAX];
    const char *key = file_resolve(path, real) ? real : path;
    for (size_t i = 0; i < stored_count(store); i++)
        if (strcmp(stored(store, i)->path, key) == 0)
            return shared_retain(stored(store, i));

    struct shared_network *shared = calloc(1, sizeof *shared);
    if (!shared) {
        (void)fail_no_memory(e);
        return NULL;
    }
    atomic_init(&shared->references, 1);
    thread_lock_init(&shared->lock);
    shared->options = *store->options;
    shared->is_lazy = store->is_lazy;
    shared->graph = is_checkpoint ? mxnet_read_folder(path, -1, e) : onnx_read_file(path, e);
    if (shared->graph) {
        shared->bytes = graph_bytes(shared->graph);
        shared->pairs = pairs_of(shared->graph);
        shared->is_eight_bit = network_is_eight_bit(shared->graph, store->options);
        shared->path = strdup(key);
        if (shared->path)
            buffer_append(&store->networks, &shared, sizeof(struct shared_network *));
        if (shared->path && !store->networks.failed)
            return shared_retain(shared);
        (void)fail_no_memory(e);
    }
    shared_release(shared);
    return NULL;
}

void store_free(struct network_store *store)
{
    for (size_t i = 0; i < stored_count(store); i++)
        shared_release(stored(store, i));
    buffer_free(&store->networks);
}

static struct network *make_form(struct shared_network *shared, enum network_form form,
                                 struct error *e)
{
    static const unsigned disabled[FORM_COUNT] = {[FORM_FLOATS] = PASS_EIGHT_BIT,
                                                  [FORM_TRIAL] = PASS_EIGHT_BIT | PASS_SHORTLIST |
                                                                 PASS_WINOGRAD};
    struct network_options options = shared->options;
    options.disabled_passes |= disabled[form];
    struct graph *copy = graph_copy(shared->graph, e);
    struct network *network = copy ? network_new(copy, &options, e) : NULL;
    if (!network || form == FORM_TRIAL)
        return network;
    shared->bytes += network_bytes(network);
    if (!shared->is_eight_bit || shared->forms[form == FORM_FAST ? FORM_FLOATS : FORM_FAST]) {
        shared->bytes -= graph_bytes(shared->graph);
        graph_drop_constants(shared->graph);
    }
    return network;
}

const struct network *shared_form(struct shared_network *shared, enum network_form form,
                                  struct error *e)
{
    if (form == FORM_TRIAL ? !shared->is_lazy || shared->forms[FORM_FAST] : !shared->is_eight_bit)
        form = FORM_FAST;
    if (shared->forms[form])
        return shared->forms[form];
    if (!thread_lock(&shared->lock)) {
        error_format(e, ERR_SYSTEM, "the process forked while another thread first used the model");
        return NULL;
    }
    if (!shared->forms[form])
        shared->forms[form] = make_form(shared, form, e);
    thread_unlock(&shared->lock);
    return shared->forms[form];
}

void shared_end_trial(struct shared_network *shared)
{
    network_free(atomic_exchange(&shared->forms[FORM_TRIAL], NULL));
}

size_t shared_bytes(const struct shared_network *shared)
{
    return shared->bytes;
}

struct shared_network *shared_retain(struct shared_network *shared)
{
    atomic_fetch_add(&shared->references, 1);
    return shared;
}

void shared_release(struct shared_network *shared)
{
    if (!shared || atomic_fetch_sub(&shared->references, 1) > 1)
        return;
    for (int form = 0; form < FORM_COUNT; form++)
        network_free(shared->forms[form]);
    graph_free(shared->graph);
    thread_lock_free(&shared->lock);
    free(shared->path);
    free(shared);
}
