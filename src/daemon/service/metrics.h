/* Counters and histograms, printed in Prometheus's text format. Any thread may call these. */
#pragma once

#include "base/buffer.h"
#include "daemon/service/report.h"
#include "daemon/service/setup.h"
#include "model/cache.h"
#include "ocr/queue.h"

struct metrics *metrics_new(void);
void metrics_free(struct metrics *metrics);

void metrics_count_request(struct metrics *metrics, const struct report *report);
void metrics_count_reload(struct metrics *metrics, bool succeeded);

void metrics_print(struct metrics *metrics, const struct setup *setup,
                   const struct queue_state *queue, struct cache *cache, struct buffer *out);
void metrics_print_gauge(struct buffer *out, const char *name, const char *help, double value);
