#include "daemon/http/ocr_routes.h"

#include "render/reply.h"

static int start_batch(struct call *call, const struct item *items, size_t count, struct error *e)
{
    if (batch_start(&call->batch, count, &call->setup->settings.limits, e) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        struct batch_item *item = &call->batch.items[i];
        if (items[i].failure) {
            item->failure = *items[i].failure;
            continue;
        }
        item->options = &items[i].options;
        item->file = items[i].image.data;
        item->file_size = items[i].image.size;
        item->model = setup_model(call->setup, item->options->model, &item->failure);
        if (item->model)
            setup_detector(call->setup, item->options->detector, &item->detector, &item->failure);
    }
    return 0;
}

static int start_one(struct call *call, struct error *e)
{
    if (start_batch(call, &call->request.outer, 1, e) < 0)
        return -1;
    call->report.model = call->batch.items->model ? call->batch.items->model->name : NULL;
    return 0;
}

int ocr_route_prepare(struct job *job, struct error *e)
{
    struct call *call = (struct call *)job;
    if (request_parse(&call->request, &call->upload, &call->setup->settings, e) < 0)
        return -1;
    return start_one(call, e);
}

int ocr_route_start_screen(struct call *call, struct error *e)
{
    struct ocr_options *options = &call->request.outer.options;
    if (options->layout == OCR_LAYOUT_UNSET && !options->compat)
        options->layout = OCR_LAYOUT_SCREEN;
    return start_one(call, e);
}

const struct ocr_result *ocr_route_result(const struct call *call, struct error *e)
{
    const struct batch_item *item = call->batch.items;
    if (item->failure.cause == ERR_NONE)
        return &item->result;
    *e = item->failure;
    return NULL;
}

int ocr_route_answer(struct call *call, struct buffer *out, struct error *e)
{
    const struct batch_item *item = call->batch.items;
    if (!ocr_route_result(call, e))
        return -1;
    call->response.type = render_media_type(item->options->format);
    render_document(out, item->options->format, &item->result);
    return 0;
}

int batch_route_prepare(struct job *job, struct error *e)
{
    struct call *call = (struct call *)job;
    struct request *r = &call->request;
    const struct model *detector;
    if (request_parse_batch(r, &call->upload, &call->setup->settings, e) < 0 ||
        (r->outer.options.model && !setup_model(call->setup, r->outer.options.model, e)) ||
        setup_detector(call->setup, r->outer.options.detector, &detector, e) < 0 ||
        start_batch(call, r->items, r->item_count, e) < 0)
        return -1;
    return batch_share_file(&call->batch, r->outer.image.data, r->outer.image.size, e);
}

int batch_route_answer(struct call *call, struct buffer *out, struct error *e)
{
    (void)e;
    buffer_puts(out, "{\"items\":[");
    for (size_t i = 0; i < call->batch.count; i++) {
        const struct batch_item *item = &call->batch.items[i];
        buffer_puts(out, i ? "," : "");
        if (item->failure.cause != ERR_NONE)
            reply_error(out, &item->failure, NULL);
        else
            reply_result(out, &item->result, NULL);
    }
    buffer_puts(out, "]}\n");
    return 0;
}
