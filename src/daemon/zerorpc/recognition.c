#include "daemon/zerorpc/recognition.h"

#include <stdlib.h>

#include "daemon/zerorpc/pickle.h"
#include "locate/upstream.h"

static int unpickle(const struct rpc_call *call, size_t index, struct image *image, struct error *e)
{
    const msgpack_object_bin *pickle = &call->images[index].via.bin;
    size_t max_pixels = call->setup->settings.limits.max_pixels;
    return pickle_read_image(pickle->ptr, pickle->size, max_pixels, image, e);
}

static int open_image(struct batch *batch, struct batch_item *item, struct error *e)
{
    if (unpickle((struct rpc_call *)batch, item - batch->items, &item->picture, e) < 0)
        return -1;
    return box_is_empty(image_box(&item->picture)) ? fail(e, ERR_BAD_IMAGE, "the array is empty")
                                                   : 0;
}

static int start_batch(struct rpc_call *call, size_t count, struct error *e)
{
    if (batch_start(&call->batch, count, &call->setup->settings.limits, e) < 0)
        return -1;
    for (size_t i = 0; i < count; i++) {
        call->batch.items[i].model = call->nesting == READ_NOTHING ? NULL : call->model;
        call->batch.items[i].options = &call->options;
    }
    return 0;
}

/* Each line of a page is an item, since the reply has a list even for one without text. */
static int start_lines(struct rpc_call *call, struct error *e)
{
    const size_t limit = call->setup->settings.limits.max_lines;
    size_t count = 0;
    for (struct box line = {0}; upstream_next_line(&call->page, &line);)
        count++;
    if (count > limit)
        return fail(e, ERR_TOO_LARGE,
                    "the image has %zu lines, over the limit of %zu (max_lines); send it in parts",
                    count, limit);
    if (start_batch(call, count, e) < 0)
        return -1;
    struct batch_item *item = call->batch.items;
    for (struct box line = {0}; upstream_next_line(&call->page, &line); item++)
        item->picture = image_view(&call->page, line);
    return 0;
}

static int split_page(struct job *job, struct error *e)
{
    struct rpc_call *call = (struct rpc_call *)job;
    struct image image;
    if (unpickle(call, 0, &image, e) < 0)
        return -1;
    call->page_too_small = image.width < 2 || image.height < 2;
    int status = call->page_too_small ? 0 : upstream_page_grey(&image, &call->page, e);
    image_free(&image);
    return status < 0 || call->page_too_small ? status : start_lines(call, e);
}

static void pack_characters(msgpack_packer *out, const struct ocr_result *result)
{
    size_t count = result->line_count ? result->lines[0].char_count : 0;
    msgpack_pack_array(out, count);
    for (size_t i = 0; i < count; i++)
        event_pack_text(out, result->lines[0].chars[i].text);
}

static void pack_result(struct rpc_call *call, size_t count)
{
    msgpack_packer out = event_answer(&call->event, &call->reply);
    if (call->nesting == READ_NOTHING) {
        msgpack_pack_nil(&out);
    } else if (call->page_too_small) {
        event_pack_text(&out, "");
    } else {
        if (call->nesting != READ_LINE)
            msgpack_pack_array(&out, count);
        for (size_t i = 0; i < count; i++)
            pack_characters(&out, &call->batch.items[i].result);
    }
}

/* The first failure is the whole call's, as an exception would be. */
static int sum_up(struct rpc_call *call)
{
    const struct batch *batch = &call->batch;
    struct report *report = &call->report;
    size_t good = 0;
    while (good < batch->count && batch->items[good].failure.cause == ERR_NONE)
        good++;
    bool answered = good == batch->count;
    report_add(report, batch, good,
               answered && call->setup->settings.log_text ? &call->pool : NULL);
    if (answered)
        return 0;
    report->failure = batch->items[good].failure;
    if (batch->count > 1)
        error_prefix(&report->failure, "%s %zu of %zu",
                     call->nesting == READ_PAGE ? "line" : "image", good + 1, batch->count);
    return -1;
}

static void finish(struct job *job, const struct error *failure)
{
    struct rpc_call *call = (struct rpc_call *)job;
    call->report.waited = job->waited;
    if (failure)
        call->report.failure = *failure;
    bool answered = !failure && sum_up(call) == 0;
    if (answered)
        pack_result(call, call->batch.count);
    batch_free(&call->batch);
    image_free(&call->page);
    if (answered)
        call->done(call);
    else
        call_refuse(call);
}

int recognition_submit(struct rpc_call *call, struct service *service, struct error *e)
{
    /* Patient, because a refusal makes ALAS load models of its own. The server bounds the calls. */
    call->batch.job = (struct job){.finish = finish, .patient = true};
    if (call->nesting == READ_PAGE) {
        call->batch.job.prepare = split_page;
    } else {
        call->batch.open = open_image;
        if (start_batch(call, call->image_count, e) < 0)
            return -1;
    }
    return service_submit(service, &call->batch.job, e);
}
