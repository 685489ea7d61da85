#include "daemon/service/report.h"

void report_add(struct report *report, const struct batch *batch, size_t count, struct pool *pool)
{
    struct buffer text = {0};
    for (const struct batch_item *item = batch->items; item < batch->items + count; item++) {
        const struct ocr_result *result = &item->result;
        if (item->failure.cause != ERR_NONE)
            continue;
        if (!report->model && item->model)
            report->model = item->model->name;
        report->lines += result->lines_found;
        report->times.image += result->times.image;
        report->times.prepare += result->times.prepare;
        report->times.network += result->times.network;
        report->times.search += result->times.search;
        if (pool)
            buffer_printf(&text, "%s%s", text.data ? "\n" : "", result->text ? result->text : "");
    }
    if (text.data)
        report->text = pool_strdup(pool, text.data);
    buffer_free(&text);
}
