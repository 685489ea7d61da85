#include "daemon/service/service.h"

#include <stdlib.h>

#include "daemon/service/metrics.h"
#include "model/cache.h"
#include "ocr/queue.h"
#include "render/reply.h"
#include "sys/cpus.h"
#include "sys/program.h"
#include "sys/thread.h"

struct service {
    pthread_mutex_t setup_lock;
    struct setup *setup;
    struct queue *queue;
    struct metrics *metrics;
    struct cache *cache;
};

static void install(struct service *service, struct setup *setup)
{
    const struct settings *settings = &setup->settings;
    log_set_level(settings->log_level);
    queue_set_limits(service->queue, settings->max_queue, settings->queue_timeout);
    queue_set_work_limit(service->queue, settings->work_timeout);
    cache_set_limit(service->cache, settings->cache_size);
    pthread_mutex_lock(&service->setup_lock);
    struct setup *old = service->setup;
    service->setup = setup;
    pthread_mutex_unlock(&service->setup_lock);
    setup_release(old);
}

struct service *service_new(struct setup *setup, struct error *e)
{
    struct service *service = calloc(1, sizeof *service);
    if (service) {
        pthread_mutex_init(&service->setup_lock, NULL);
        service->metrics = metrics_new();
        service->cache = cache_new(0, e);
    }
    if (!service || !service->metrics || !service->cache)
        error_format(e, ERR_NO_MEMORY, "out of memory");
    else
        service->queue = queue_new(setup_workers(setup, cpus_usable(), program_memory_limit()), e);
    if (!service || !service->queue) {
        setup_release(setup);
        service_free(service);
        return NULL;
    }
    install(service, setup);
    return service;
}

void service_free(struct service *service)
{
    if (!service)
        return;
    queue_free(service->queue);
    cache_free(service->cache);
    metrics_free(service->metrics);
    setup_release(service->setup);
    pthread_mutex_destroy(&service->setup_lock);
    free(service);
}

struct setup *service_setup(struct service *service)
{
    pthread_mutex_lock(&service->setup_lock);
    struct setup *setup = setup_retain(service->setup);
    pthread_mutex_unlock(&service->setup_lock);
    return setup;
}

void service_reload(struct service *service, struct setup *setup)
{
    if (setup)
        install(service, setup);
    metrics_count_reload(service->metrics, setup != NULL);
}

int service_submit(struct service *service, struct job *job, struct error *e)
{
    job->cache = service->cache;
    return queue_submit(service->queue, job, e);
}

void service_expire(struct service *service)
{
    queue_expire(service->queue);
}

void service_abandon(struct service *service, struct job *job)
{
    queue_abandon(service->queue, job);
}

void service_close_at(struct service *service, double time)
{
    queue_close_at(service->queue, time);
}

double service_longest_part(struct service *service)
{
    return queue_state(service->queue).longest_part;
}

int service_workers(const struct service *service)
{
    return queue_state(service->queue).workers;
}

void service_drain(struct service *service)
{
    queue_drain(service->queue);
}

void service_wait(struct service *service)
{
    queue_wait(service->queue);
}

static void add_field(struct buffer *line, const char *key, const char *text)
{
    if (!text)
        return;
    buffer_printf(line, " %s=", key);
    reply_string(line, text);
}

/* With '+' for a space, so that it cannot pass for further fields. */
static void add_path(struct buffer *line, const char *path)
{
    buffer_puts(line, " ");
    for (size_t i = 0; path[i] && i < 128; i++)
        buffer_append(line, path[i] == ' ' ? "+" : &path[i], 1);
}

static void log_request(const struct settings *settings, const struct report *r)
{
    int status = error_http_status(r->failure.cause);
    enum log_level level = status == 500 ? LEVEL_ERROR : settings->request_log_level;
    if (!log_enabled(level))
        return;
    struct buffer line = {0};
    buffer_printf(&line, "%.64s", r->action ? r->action : r->route);
    if (r->path)
        add_path(&line, r->path);
    buffer_printf(&line, " status=%d ms=%.2f", status, r->seconds * 1e3);
    if (r->client)
        buffer_printf(&line, " client=%s", r->client);
    add_field(&line, "model", r->model);
    if (r->failure.cause != ERR_NONE) {
        buffer_printf(&line, " error=%s", error_code(r->failure.cause));
        add_field(&line, "message", r->failure.text);
    } else if (r->model) {
        buffer_printf(&line, " lines=%zu", r->lines);
    }
    add_field(&line, "text", settings->log_text ? r->text : NULL);
    if (!line.failed)
        log_line(level, "%s", line.data);
    buffer_free(&line);
}

void service_report(struct service *service, const struct report *report)
{
    metrics_count_request(service->metrics, report);
    struct setup *setup = service_setup(service);
    log_request(&setup->settings, report);
    setup_release(setup);
}

void service_print_metrics(struct service *service, struct buffer *out)
{
    struct setup *setup = service_setup(service);
    struct queue_state queue = queue_state(service->queue);
    metrics_print(service->metrics, setup, &queue, service->cache, out);
    setup_release(setup);
}
