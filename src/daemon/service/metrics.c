#include "daemon/service/metrics.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "sys/program.h"

#define STAGE_METRIC "cnocrd_stage_duration_seconds"
#define REQUEST_METRIC "cnocrd_request_duration_seconds"

static const double bucket_bounds[] = {0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025,
                                       0.05,   0.1,     0.25,   0.5,   1,      2.5,   10};
static const char *const stage_names[] = {"queue", "image", "prepare", "network", "search"};

struct time_histogram {
    unsigned long long counts[COUNT_OF(bucket_bounds) + 1]; /* not cumulative */
    double sum;
};

struct request_counter {
    struct request_counter *next;
    const char *route, *model;
    int status;
    unsigned long long count;
};

struct metrics {
    pthread_mutex_t lock;
    struct request_counter *requests;
    struct time_histogram whole, stages[COUNT_OF(stage_names)];
    unsigned long long lines, reloads, failed_reloads;
    time_t started;
    struct pool pool;
};

struct metrics *metrics_new(void)
{
    struct metrics *m = calloc(1, sizeof *m);
    if (m) {
        pthread_mutex_init(&m->lock, NULL);
        m->started = time(NULL);
    }
    return m;
}

void metrics_free(struct metrics *m)
{
    if (!m)
        return;
    pthread_mutex_destroy(&m->lock);
    pool_free(&m->pool);
    free(m);
}

static void observe(struct time_histogram *h, double seconds)
{
    size_t bucket = 0;
    while (bucket < COUNT_OF(bucket_bounds) && seconds > bucket_bounds[bucket])
        bucket++;
    h->counts[bucket]++;
    h->sum += seconds;
}

static struct request_counter *find_counter(struct metrics *m, const char *route, const char *model,
                                            int status)
{
    struct request_counter **link = &m->requests, *c;
    for (; (c = *link); link = &c->next)
        if (c->status == status && strcmp(c->route, route) == 0 && strcmp(c->model, model) == 0)
            return c;
    c = pool_alloc(&m->pool, 1, sizeof *c);
    if (!c)
        return NULL;
    c->route = pool_strdup(&m->pool, route);
    c->model = pool_strdup(&m->pool, model);
    c->status = status;
    return *link = c->route && c->model ? c : NULL;
}

void metrics_count_request(struct metrics *m, const struct report *r)
{
    const double stages[COUNT_OF(stage_names)] = {r->waited, r->times.image, r->times.prepare,
                                                  r->times.network, r->times.search};
    pthread_mutex_lock(&m->lock);
    struct request_counter *counter =
        find_counter(m, r->route, r->model ? r->model : "", error_http_status(r->failure.cause));
    if (counter)
        counter->count++;
    m->lines += r->lines;
    /* Health checks and quick refusals would drown the times of real work. */
    if (r->model && r->failure.cause == ERR_NONE) {
        observe(&m->whole, r->seconds);
        for (size_t i = 0; i < COUNT_OF(stages); i++)
            observe(&m->stages[i], stages[i]);
    }
    pthread_mutex_unlock(&m->lock);
}

void metrics_count_reload(struct metrics *m, bool succeeded)
{
    pthread_mutex_lock(&m->lock);
    ++*(succeeded ? &m->reloads : &m->failed_reloads);
    pthread_mutex_unlock(&m->lock);
}

static void print_heading(struct buffer *out, const char *name, const char *type, const char *help)
{
    buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

void metrics_print_gauge(struct buffer *out, const char *name, const char *help, double value)
{
    print_heading(out, name, "gauge", help);
    buffer_printf(out, "%s %.15g\n", name, value);
}

/* A model is named after its folder, which may be called anything. */
static void print_model_label(struct buffer *out, const char *name)
{
    buffer_puts(out, "model=\"");
    size_t start = out->size;
    for (const char *c = name; *c; c++) {
        if (*c == '\\' || *c == '"' || *c == '\n')
            buffer_puts(out, "\\");
        buffer_append(out, *c == '\n' ? "n" : c, 1);
    }
    buffer_puts(out, "\"");
    if (!out->failed)
        utf8_repair(out->data + start);
}

static void print_histogram(struct buffer *out, const char *name, const char *stage,
                            const struct time_histogram *h)
{
    char label[32] = "", braced[32] = "";
    if (stage) {
        snprintf(label, sizeof label, "stage=\"%s\",", stage);
        snprintf(braced, sizeof braced, "{stage=\"%s\"}", stage);
    }
    unsigned long long total = 0;
    for (size_t i = 0; i < COUNT_OF(bucket_bounds); i++) {
        total += h->counts[i];
        buffer_printf(out, "%s_bucket{%sle=\"%g\"} %llu\n", name, label, bucket_bounds[i], total);
    }
    total += h->counts[COUNT_OF(bucket_bounds)];
    buffer_printf(out, "%s_bucket{%sle=\"+Inf\"} %llu\n", name, label, total);
    buffer_printf(out, "%s_sum%s %.6f\n%s_count%s %llu\n", name, braced, h->sum, name, braced,
                  total);
}

static void print_counts(const struct metrics *m, struct buffer *out)
{
    print_heading(out, "cnocrd_requests_total", "counter", "Requests answered.");
    for (const struct request_counter *c = m->requests; c; c = c->next) {
        buffer_puts(out, "cnocrd_requests_total{");
        print_model_label(out, c->model);
        buffer_printf(out, ",route=\"%s\",status=\"%d\"} %llu\n", c->route, c->status, c->count);
    }
    print_heading(out, "cnocrd_lines_total", "counter", "Lines of text read.");
    buffer_printf(out, "cnocrd_lines_total %llu\n", m->lines);
    print_heading(out, "cnocrd_reloads_total", "counter", "Reloads of the settings and models.");
    buffer_printf(out, "cnocrd_reloads_total{result=\"ok\"} %llu\n", m->reloads);
    buffer_printf(out, "cnocrd_reloads_total{result=\"failed\"} %llu\n", m->failed_reloads);
    print_heading(out, "cnocrd_log_lines_dropped_total", "counter",
                  "Log lines for which stderr had no room.");
    buffer_printf(out, "cnocrd_log_lines_dropped_total %zu\n", log_dropped_lines());

    print_heading(out, REQUEST_METRIC, "histogram",
                  "Time from a request's last byte to its answer, for successful readings.");
    print_histogram(out, REQUEST_METRIC, NULL, &m->whole);
    print_heading(out, STAGE_METRIC, "histogram", "Time that those spent in each stage.");
    for (size_t i = 0; i < COUNT_OF(stage_names); i++)
        print_histogram(out, STAGE_METRIC, stage_names[i], &m->stages[i]);
}

static void print_models(const struct catalog *catalog, struct buffer *out)
{
    print_heading(out, "cnocrd_model_bytes", "gauge", "Memory that a model's weights take.");
    for (size_t i = 0; i < catalog->count; i++) {
        const struct model *model = catalog->models[i];
        buffer_puts(out, "cnocrd_model_bytes{");
        print_model_label(out, model->name);
        buffer_printf(out, ",origin=\"%s\"} %zu\n", model->origin,
                      model->borrows_network ? 0 : shared_bytes(model->shared));
    }
}

static void print_process(const struct metrics *m, struct buffer *out)
{
    const struct program_usage usage = program_usage();
    print_heading(out, "process_cpu_seconds_total", "counter", "CPU time used.");
    buffer_printf(out, "process_cpu_seconds_total %.6f\n", usage.cpu_seconds);
    metrics_print_gauge(out, "process_start_time_seconds", "When the daemon started, in Unix time.",
                        (double)m->started);
    if (usage.resident_bytes >= 0)
        metrics_print_gauge(out, "process_resident_memory_bytes", "Resident memory.",
                            usage.resident_bytes);
    if (usage.open_files >= 0)
        metrics_print_gauge(out, "process_open_fds", "Open file descriptors.", usage.open_files);
}

static void print_cache(struct cache_state cache, struct buffer *out)
{
    print_heading(out, "cnocrd_cache_hits_total", "counter",
                  "Tiles of pictures and runs of text that were found in the cache.");
    buffer_printf(out, "cnocrd_cache_hits_total %llu\n", cache.hits);
    print_heading(out, "cnocrd_cache_misses_total", "counter", "Those that were not.");
    buffer_printf(out, "cnocrd_cache_misses_total %llu\n", cache.misses);
    metrics_print_gauge(out, "cnocrd_cache_bytes", "Memory that the cache takes.",
                        (double)cache.bytes);
}

void metrics_print(struct metrics *m, const struct setup *setup, const struct queue_state *queue,
                   struct cache *cache, struct buffer *out)
{
    pthread_mutex_lock(&m->lock);
    print_counts(m, out);
    pthread_mutex_unlock(&m->lock);

    metrics_print_gauge(out, "cnocrd_queue_length", "Requests waiting for a worker.",
                        (double)queue->waiting);
    metrics_print_gauge(out, "cnocrd_queue_capacity", "Requests that may wait.",
                        setup->settings.max_queue);
    metrics_print_gauge(out, "cnocrd_workers", "Threads that read images.", queue->workers);
    metrics_print_gauge(out, "cnocrd_workers_busy", "Those at work now.", queue->busy_workers);
    print_cache(cache_state(cache), out);
    print_models(&setup->catalog, out);
    print_heading(out, "cnocrd_build_info", "gauge",
                  "The version, and the instruction set in use.");
    buffer_printf(out, "cnocrd_build_info{isa=\"%s\",version=\"%s\"} 1\n",
                  isa_names[isa_resolve(setup->settings.network.isa)], PACKAGE_VERSION);
    print_process(m, out);
}
