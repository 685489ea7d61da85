/* What the front ends share: the setup, the queue with its workers, and the metrics. Any thread
 * may call any of this. A front end answers a request so:
 *
 *     call->setup = service_setup(service);
 *     call->batch.job = (struct job){.prepare = make_items, .finish = answer};
 *     if (service_submit(service, &call->batch.job, &e) < 0)
 *         refuse(call, &e);
 *     ...
 *     service_report(service, &report);
 *     setup_release(call->setup);
 *
 * HTTP stops first, and drains the service as it does. So when another front end is stopped,
 * every job has finished, and it has only replies left to send. */
#pragma once

#include "daemon/service/report.h"
#include "daemon/service/setup.h"
#include "ocr/job.h"

/* Starts the workers. Takes the setup, also on failure. */
struct service *service_new(struct setup *setup, struct error *e);
void service_free(struct service *service);

/* The setup in force, retained. */
struct setup *service_setup(struct service *service);
/* Takes the new setup. NULL stands for a reload that failed, and is only counted. */
void service_reload(struct service *service, struct setup *setup);

/* These are ocr/queue.h's. */
int service_submit(struct service *service, struct job *job, struct error *e);
void service_expire(struct service *service);
void service_abandon(struct service *service, struct job *job);
void service_close_at(struct service *service, double time);
void service_drain(struct service *service);
void service_wait(struct service *service);
/* For how many seconds the part that has run longest has been running. */
double service_longest_part(struct service *service);
int service_workers(const struct service *service);

/* Counts the request, and logs it at request_log_level. */
void service_report(struct service *service, const struct report *report);
/* Appends the metrics in Prometheus's text format. */
void service_print_metrics(struct service *service, struct buffer *out);
