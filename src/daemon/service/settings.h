/* What an operator can set. A setting is a flag, a CNOCRD_* variable and a key of the config file
 * under one name; flags beat variables, which beat the file. */
#pragma once

#include "daemon/service/log.h"
#include "nn/exec/network.h"
#include "ocr/request.h"

struct settings {
    struct text_list listen;
    int socket_mode;
    const char *zerorpc;
    struct text_list models;
    const char *default_model;
    int workers; /* 0: as many as there are CPUs to use */
    struct network_options network;
    size_t cache_size;

    const char *token_file;
    struct text_list cors_origins;

    struct ocr_limits limits;
    size_t max_body, max_in_flight;
    int max_items, max_queue, max_connections;
    double request_timeout, queue_timeout, work_timeout, idle_timeout, stuck_timeout;

    enum log_level log_level, request_log_level;
    bool log_text;

    const char *token; /* from settings_finish; NULL if none is needed */
    struct pool pool;  /* owns the texts */
};

enum { SETTINGS_MAX_TIMEOUT = 3600 };

extern const struct option_spec settings_table[];

/* The sources, in the order to apply them. Free the settings even if one fails. */
int settings_preset(struct settings *settings, struct error *e);
/* `text` is the content of a config file. Errors give its name and the line. */
int settings_parse(struct settings *settings, const char *name, const char *text, size_t size,
                   struct error *e);
int settings_read_environment(struct settings *settings, struct error *e);

/* The form of the addresses and origins. */
int settings_check(const struct settings *settings, struct error *e);
/* After the last source: checks the settings, and reads the token. */
int settings_finish(struct settings *settings, struct error *e);
void settings_free(struct settings *settings);
