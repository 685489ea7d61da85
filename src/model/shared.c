#include "model/shared.h"

#include <stdlib.h>
#include <string.h>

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

static int load(struct shared_network *shared, const char *path, bool is_checkpoint,
                const struct network_options *options, struct error *e)
{
    struct graph *graph = is_checkpoint ? mxnet_read_folder(path, -1, e) : onnx_read_file(path, e);
    if (!graph)
        return -1;
    shared->network = network_new(graph, options, e);
    return shared->network ? 0 : fail_in(e, "%s", path);
}

struct shared_network *store_open(struct network_store *store, const char *path, bool is_checkpoint,
                                  bool is_recogniser, struct error *e)
{
    char real[PATH_MAX];
    const char *key = file_resolve(path, real) ? real : path;
    for (size_t i = 0; i < stored_count(store); i++)
        if (strcmp(stored(store, i)->path, key) == 0)
            return shared_retain(stored(store, i));

    struct shared_network *shared = calloc(1, sizeof *shared);
    if (shared) {
        atomic_init(&shared->references, 1);
        shared->path = strdup(key);
    }
    struct network_options options = *store->options;
    options.keep_floats = is_recogniser;
    int status =
        shared && shared->path ? load(shared, path, is_checkpoint, &options, e) : fail_no_memory(e);
    if (status == 0) {
        buffer_append(&store->networks, &shared, sizeof(struct shared_network *));
        if (!store->networks.failed)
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

struct shared_network *shared_retain(struct shared_network *shared)
{
    atomic_fetch_add(&shared->references, 1);
    return shared;
}

void shared_release(struct shared_network *shared)
{
    if (!shared || atomic_fetch_sub(&shared->references, 1) > 1)
        return;
    network_free(shared->network);
    free(shared->path);
    free(shared);
}
