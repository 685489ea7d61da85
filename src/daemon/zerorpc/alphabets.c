#include "daemon/zerorpc/alphabets.h"

#include <stdlib.h>
#include <string.h>

struct alphabet_entry {
    struct client_id client;
    double used_at;
    const char *alphabet; /* after the model's name */
    char model[];
};

static void remove_at(struct alphabets *table, size_t index)
{
    free(table->entries[index]);
    table->entries[index] = table->entries[--table->count];
}

static void expire(struct alphabets *table, double now)
{
    for (size_t i = table->count; i > 0; i--)
        if (now - table->entries[i - 1]->used_at > ALPHABET_IDLE_SECONDS)
            remove_at(table, i - 1);
}

/* `table->count` if there is none. */
static size_t find(const struct alphabets *table, const struct client_id *client, const char *model)
{
    for (size_t i = 0; i < table->count; i++) {
        const struct alphabet_entry *entry = table->entries[i];
        if (entry->client.size == client->size &&
            memcmp(entry->client.bytes, client->bytes, client->size) == 0 &&
            strcmp(entry->model, model) == 0)
            return i;
    }
    return table->count;
}

static size_t find_oldest(const struct alphabets *table)
{
    size_t oldest = 0;
    for (size_t i = 1; i < table->count; i++)
        if (table->entries[i]->used_at < table->entries[oldest]->used_at)
            oldest = i;
    return oldest;
}

static struct alphabet_entry *new_entry(const struct client_id *client, const char *model,
                                        const char *alphabet, double now)
{
    size_t model_size = strlen(model) + 1, alphabet_size = strlen(alphabet) + 1;
    struct alphabet_entry *entry = malloc(sizeof *entry + model_size + alphabet_size);
    if (!entry)
        return NULL;
    entry->client = *client;
    entry->used_at = now;
    memcpy(entry->model, model, model_size);
    entry->alphabet = memcpy(entry->model + model_size, alphabet, alphabet_size);
    return entry;
}

int alphabets_set(struct alphabets *table, const struct client_id *client, const char *model,
                  const char *alphabet, double now, struct error *e)
{
    struct alphabet_entry *entry = alphabet ? new_entry(client, model, alphabet, now) : NULL;
    if (alphabet && !entry)
        return fail_no_memory(e);
    expire(table, now);
    size_t old = find(table, client, model);
    if (old < table->count)
        remove_at(table, old);
    if (entry && table->count == ALPHABETS_MAX)
        remove_at(table, find_oldest(table));
    if (entry)
        table->entries[table->count++] = entry;
    return 0;
}

const char *alphabets_get(struct alphabets *table, const struct client_id *client,
                          const char *model, double now)
{
    expire(table, now);
    size_t index = find(table, client, model);
    if (index == table->count)
        return NULL;
    table->entries[index]->used_at = now;
    return table->entries[index]->alphabet;
}

void alphabets_free(struct alphabets *table)
{
    while (table->count > 0)
        remove_at(table, 0);
}
