#include "daemon/service/settings.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "daemon/service/address.h"
#include "model/cache.h"
#include "sys/file.h"
#include "sys/process.h"
#include "sys/program.h"

#define DEFAULT_LISTEN "127.0.0.1:8501"
#define VARIABLE_PREFIX "CNOCRD_"

static int parse_mode(const struct option_spec *spec, const char *text, void *field,
                      struct pool *pool, struct error *e)
{
    (void)spec, (void)pool;
    char *end;
    long mode = strtol(text, &end, 8);
    if (end == text || *end || mode < 0 || mode > 0777)
        return fail(e, ERR_BAD_OPTION, "'%s' is no octal file mode, such as 0660", text);
    *(int *)field = (int)mode;
    return 0;
}

static void print_mode(const struct option_spec *spec, const void *field, struct buffer *out)
{
    (void)spec;
    buffer_printf(out, "%04o", *(const int *)field);
}

static const struct option_type option_mode = {
    .parse = parse_mode, .print = print_mode, .value_name = "MODE"};

#define FIELD(field) OPTION_FIELD(struct settings, field)
#define TIMEOUT(field) \
    FIELD(field), .type = &option_seconds, .min = 0.001, .max = SETTINGS_MAX_TIMEOUT

const struct option_spec settings_table[] = {
    {FIELD(listen), .type = &option_paths, .preset = DEFAULT_LISTEN, .value_name = "ADDRESS",
     .help = "Where to serve HTTP: HOST:PORT, [IPv6]:PORT or unix:PATH. Port 0 takes a free one."},
    {FIELD(socket_mode), .type = &option_mode, .preset = "0660",
     .help = "Who may connect to a Unix socket, as a file mode."},
    {FIELD(zerorpc), .type = &option_text, .value_name = "ENDPOINT",
     .help = "Also serve ALAS's OCR protocol here, such as tcp://127.0.0.1:22268. It has no "
             "authentication."},
    {FIELD(models), .type = &option_paths, .value_name = "DIR",
     .help = "A folder of models, searched before the installed ones."},
    {FIELD(default_model), .type = &option_text, .preset = OCR_DEFAULT_MODEL, .value_name = "NAME",
     .help = "The model for a request that names none."},
    {FIELD(workers), .type = &option_int, .max = 1024, .preset = "0",
     .help = "Threads that read images. 0 is one for each CPU that the process may use."},
    {.name = "isa",
     .offset = offsetof(struct settings, network.isa),
     .type = &option_word,
     .words = isa_names,
     .preset = "auto",
     .help = "The instruction set to compute with."},
    {.name = "precision",
     .offset = offsetof(struct settings, network.precision),
     .type = &option_word,
     .words = precision_names,
     .preset = "auto",
     .help = "With float, no model computes in 8 bits."},
    {FIELD(cache_size), .type = &option_size, .max = 1048576.0 * MIB, .preset = CACHE_DEFAULT_SIZE,
     .help = "Memory for what was read before. 0 is none. It never changes an answer."},

    {FIELD(token_file), .type = &option_path, .value_name = "FILE",
     .help = "A file with the bearer token that requests must carry. If unset, the systemd "
             "credential 'token' is used when there is one."},
    {FIELD(cors_origins), .type = &option_texts, .value_name = "ORIGIN",
     .help = "A web origin whose pages may call the daemon, such as https://example.org, or * for "
             "all."},

    {FIELD(max_body), .type = &option_size, .min = 1, .max = 1024.0 * MIB, .preset = "32MiB",
     .help = "The size of a request's body."},
    {FIELD(max_in_flight), .type = &option_size, .min = 1, .max = 1048576.0 * MIB,
     .preset = "256MiB", .help = "The size of all bodies that are held at one time."},
    // clang-format off
    OCR_LIMIT_ROWS(offsetof(struct settings, limits))
    // clang-format on
    {FIELD(max_items), .type = &option_int, .min = 1, .max = 65536, .preset = "256",
     .help = "The items of a batch."},
    {FIELD(max_queue), .type = &option_int, .min = 1, .max = 65536, .preset = "128",
     .help = "The requests that may wait for a worker. One more gets a 503."},
    {FIELD(max_connections), .type = &option_int, .min = 1, .max = 65536, .preset = "1024",
     .help = "Open connections. One more closes the one that has been idle or slow for longest."},

    {TIMEOUT(request_timeout), .preset = "10s",
     .help = "The time that a client has to send a whole request, and again to take the reply."},
    {TIMEOUT(queue_timeout), .preset = "10s", .help = "How long a request may wait for a worker."},
    {TIMEOUT(work_timeout), .preset = "30s",
     .help = "The workers' time on one request, and the most that stopping the daemon takes."},
    {TIMEOUT(idle_timeout), .preset = "60s",
     .help = "How long a connection stays open between requests."},
    {TIMEOUT(stuck_timeout), .preset = "300s",
     .help = "A worker that spends longer on one image counts as stuck, for systemd's watchdog."},

    {FIELD(log_level), .type = &option_word, .words = log_level_names, .preset = "info",
     .help = "The least important lines that are logged."},
    {FIELD(request_log_level), .type = &option_word, .words = log_level_names, .preset = "debug",
     .help = "The level of the line that is logged for each request."},
    {FIELD(log_text), .type = &option_bool, .preset = "false",
     .help = "Add the recognised text to that line."},
    {0},
};

int settings_preset(struct settings *settings, struct error *e)
{
    *settings = (struct settings){0};
    return options_preset(settings_table, settings, &settings->pool, e);
}

/* A variable cannot be repeated, so it separates the items of a list. */
static const char *separators_of(const struct option_spec *spec)
{
    if (spec->offset == offsetof(struct settings, models))
        return PATH_LIST_SEPARATOR;
    return spec->type == &option_paths || spec->type == &option_texts ? ", " : "";
}

static int set_variable(struct option_target *target, const char *key, const char *value,
                        struct error *e)
{
    const struct option_spec *spec = option_find(settings_table, key);
    if (!spec) {
        const char *nearest = option_nearest(settings_table, key);
        if (nearest)
            return fail(e, ERR_BAD_CONFIG, "no such setting; the nearest is '%s'", nearest);
        /* Kubernetes, for one, defines CNOCRD_PORT and more for a service of this name. */
        log_warning("ignoring " VARIABLE_PREFIX "%s, which is not a setting", key);
        return 0;
    }
    while (*value) {
        size_t length = strcspn(value, separators_of(spec));
        if (length > 0 && option_set(target, key, value, length, e) < 0)
            return -1;
        value += length + (value[length] != '\0');
    }
    return 0;
}

int settings_read_environment(struct settings *settings, struct error *e)
{
    struct option_target target = {settings_table, settings, &settings->pool, 0};
    for (char *const *entry = program_variables(); *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (!equals || strncmp(*entry, VARIABLE_PREFIX, strlen(VARIABLE_PREFIX)) != 0)
            continue;
        const char *variable = pool_strndup(&settings->pool, *entry, equals - *entry);
        if (!variable)
            return fail_no_memory(e);
        const char *key = variable + strlen(VARIABLE_PREFIX);
        if (strcmp(key, "CONFIG") != 0 && set_variable(&target, key, equals + 1, e) < 0) {
            e->cause = ERR_BAD_CONFIG;
            return fail_in(e, "%s", variable);
        }
    }
    return 0;
}

static int take_token(struct settings *settings, const struct buffer *file, struct error *e)
{
    const char *start = file->data, *end = start + file->size;
    if (strncmp(start, "\xef\xbb\xbf", 3) == 0)
        start += 3;
    while (start < end && isspace((unsigned char)*start))
        start++;
    while (start < end && isspace((unsigned char)end[-1]))
        end--;
    if (start == end)
        return fail(e, ERR_BAD_CONFIG, "it is empty; put the token in it");
    for (const char *c = start; c < end; c++)
        if (!isprint((unsigned char)*c))
            return fail(e, ERR_BAD_CONFIG, "it must hold the token alone, as one line of ASCII");
    settings->token = pool_strndup(&settings->pool, start, end - start);
    return settings->token ? 0 : fail_no_memory(e);
}

static int read_token(struct settings *settings, struct error *e)
{
    const char *path = settings->token_file,
               *credentials = program_variable("CREDENTIALS_DIRECTORY");
    char credential[PATH_MAX];
    if (!path && credentials) {
        snprintf(credential, sizeof credential, "%s/token", credentials);
        path = file_exists(credential) ? credential : NULL;
    }
    if (!path)
        return 0;
    struct buffer file;
    if (file_read(path, 4 * KIB, &file, e) < 0)
        return fail_in(e, "token_file");
    int status = take_token(settings, &file, e);
    buffer_free(&file);
    return status < 0 ? fail_in(e, "token_file: %s", path) : 0;
}

/* A browser's Origin header has no path, so an entry with one would never match. */
static int check_origin(const char *origin, struct error *e)
{
    const char *host = strstr(origin, "://");
    if (strcmp(origin, "*") == 0 || strcmp(origin, "null") == 0)
        return 0;
    if (host && !strpbrk(origin, ", *")) {
        const char *path = strchr(host + 3, '/');
        if (!path || !path[1])
            return 0;
    }
    return fail(e, ERR_BAD_CONFIG,
                "cors_origins: '%s' is not one origin, such as https://example.org:8443; repeat "
                "the setting to give several",
                origin);
}

int settings_check(const struct settings *settings, struct error *e)
{
    struct address address;
    for (size_t i = 0; i < settings->listen.count; i++)
        if (address_parse(settings->listen.items[i], &address, e) < 0)
            return fail_in(e, "listen");
    for (size_t i = 0; i < settings->cors_origins.count; i++)
        if (check_origin(settings->cors_origins.items[i], e) < 0)
            return -1;
    return 0;
}

int settings_finish(struct settings *settings, struct error *e)
{
    static const char *default_listen[] = {DEFAULT_LISTEN};
    if (settings->listen.count == 0)
        settings->listen = (struct text_list){default_listen, 1};
    if (!settings->default_model)
        settings->default_model = OCR_DEFAULT_MODEL;
    /* Else a body between the two would be told to retry, for ever. */
    settings->max_body = MIN(settings->max_body, settings->max_in_flight);
    return settings_check(settings, e) < 0 ? -1 : read_token(settings, e);
}

void settings_free(struct settings *settings)
{
    pool_free(&settings->pool);
}
