/* What clients have set with set_cand_alphabet, by client and model. For one thread. */
#pragma once

#include <stdint.h>

#include "base/error.h"

/* A ROUTER socket does not say when a client leaves, so an entry goes after a day without use, or
 * when the table is full and it is the one that was used longest ago. */
enum { ALPHABETS_MAX = 1024, ALPHABET_IDLE_SECONDS = 24 * 60 * 60 };

/* ZeroMQ's name for a connection. */
struct client_id {
    uint8_t size, bytes[UINT8_MAX];
};

/* Start from {0}. */
struct alphabets {
    struct alphabet_entry *entries[ALPHABETS_MAX];
    size_t count;
};

/* NULL allows every character again. `now` is in seconds. */
int alphabets_set(struct alphabets *table, const struct client_id *client, const char *model,
                  const char *alphabet, double now, struct error *e);
/* NULL if none is set. It lasts until the table's next use. */
const char *alphabets_get(struct alphabets *table, const struct client_id *client,
                          const char *model, double now);
void alphabets_free(struct alphabets *table);
