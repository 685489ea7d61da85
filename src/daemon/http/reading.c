#include "daemon/http/reading.h"

#include "image/image.h"
#include "ocr/recognise.h"
#include "ocr/reply.h"
#include "sys/clock.h"

struct batch {
    struct image shared;
    atomic_size_t lines;
    struct answer {
        struct ocr_result result;
        struct error failure;
    } answers[];
};

static int start_request(const struct call *call, const struct item *item, struct ocr_request *out,
                         struct error *e)
{
    *out = (struct ocr_request){.model = setup_model(call->setup, item->options.model, e),
                                .options = &item->options,
                                .limits = &call->setup->settings.limits};
    return out->model ? 0 : -1;
}

static void keep_text_for_log(struct call *call, const char *text)
{
    if (call->setup->settings.log_text)
        call->report.text = pool_strdup(&call->request.pool, text);
}

static int read_single(struct call *call, struct runner *runner, struct error *e)
{
    const struct item *item = &call->request.outer;
    struct ocr_request request;
    struct ocr_result result;
    if (request_parse(&call->request, &call->upload, &call->setup->settings, e) < 0 ||
        start_request(call, item, &request, e) < 0)
        return -1;
    call->report.model = request.model->name;
    if (ocr_read(&request, item->image.data, item->image.size, runner, &result, e) < 0)
        return -1;

    if (item->options.format == OCR_FORMAT_TEXT) {
        call->response.type = "text/plain; charset=utf-8";
        buffer_puts(&call->response.body, result.text);
    } else {
        reply_result(&call->response.body, &result, NULL);
    }
    buffer_puts(&call->response.body, "\n");
    report_add(&call->report, &result);
    keep_text_for_log(call, result.text);
    ocr_result_free(&result);
    return 0;
}

void reading_run_single(struct job *job, size_t part, struct runner *runner)
{
    (void)part;
    struct call *call = (struct call *)job;
    struct error e;
    if (read_single(call, runner, &e) < 0)
        call->report.failure = e;
}

/* Raw pixels need no decoding, and each item may describe them in its own way. */
static bool uses_decoded_image(const struct item *item)
{
    return !item->failure && item->shares_image && item->options.pixels.width == 0;
}

static int decode_shared(struct call *call, struct error *e)
{
    const struct request *r = &call->request;
    struct ocr_options options = ocr_default_options;
    struct box wanted = {0};
    bool needed = false, whole = false;
    for (const struct item *item = r->items; item < r->items + r->item_count; item++) {
        if (!uses_decoded_image(item))
            continue;
        const struct ocr_area *area = &item->options.area;
        wanted = box_union(wanted, (struct box){area->x1, area->y1, area->x2, area->y2});
        whole |= !area->given;
        needed = true;
    }
    if (!needed)
        return 0;
    options.area = (struct ocr_area){!whole, wanted.x1, wanted.y1, wanted.x2, wanted.y2};
    double start = clock_seconds();
    int status = ocr_decode(r->outer.image.data, r->outer.image.size, &options,
                            &call->setup->settings.limits, &call->batch->shared, e);
    call->report.times.image += clock_seconds() - start;
    return status;
}

int reading_prepare_batch(struct job *job, struct error *e)
{
    struct call *call = (struct call *)job;
    struct request *r = &call->request;
    if (request_parse_batch(r, &call->upload, &call->setup->settings, e) < 0 ||
        (r->outer.options.model && !setup_model(call->setup, r->outer.options.model, e)))
        return -1;
    call->batch =
        pool_alloc(&r->pool, 1, sizeof(struct batch) + r->item_count * sizeof(struct answer));
    if (!call->batch)
        return fail_no_memory(e);
    job->parts = r->item_count;
    return decode_shared(call, e);
}

static bool has_too_many_lines(const struct call *call)
{
    return call->batch->lines > call->setup->settings.limits.max_lines;
}

static int read_item(const struct call *call, const struct item *item, struct runner *runner,
                     struct ocr_result *result, struct error *e)
{
    struct ocr_request request;
    if (item->failure)
        return fail(e, item->failure->cause, "%s", item->failure->text);
    if (start_request(call, item, &request, e) < 0)
        return -1;
    if (uses_decoded_image(item))
        return ocr_recognise(&request, &call->batch->shared, runner, result, e);
    return ocr_read(&request, item->image.data, item->image.size, runner, result, e);
}

void reading_run_item(struct job *job, size_t part, struct runner *runner)
{
    struct call *call = (struct call *)job;
    struct answer *answer = &call->batch->answers[part];
    struct error e;
    if (has_too_many_lines(call))
        return;
    if (read_item(call, &call->request.items[part], runner, &answer->result, &e) < 0)
        answer->failure = e;
    call->batch->lines += answer->result.lines_found;
}

/* A batch counts under the model of its first good item. */
static void report_item(struct call *call, const struct ocr_result *result, struct buffer *text)
{
    if (!call->report.model)
        call->report.model = pool_strdup(&call->request.pool, result->model);
    report_add(&call->report, result);
    if (call->setup->settings.log_text)
        buffer_printf(text, "%s%s", text->data ? "\n" : "", result->text);
}

static void join_answers(struct call *call)
{
    struct buffer *out = &call->response.body, text = {0};
    buffer_puts(out, "{\"items\":[");
    for (size_t i = 0; i < call->request.item_count; i++) {
        const struct answer *answer = &call->batch->answers[i];
        buffer_puts(out, i ? "," : "");
        if (answer->failure.cause != ERR_NONE) {
            reply_error(out, &answer->failure, NULL);
        } else {
            reply_result(out, &answer->result, NULL);
            report_item(call, &answer->result, &text);
        }
    }
    buffer_puts(out, "]}\n");
    if (text.data)
        keep_text_for_log(call, text.data);
    buffer_free(&text);
}

void reading_finish(struct call *call, const struct error *failure)
{
    call->report.waited = call->job.waited;
    if (failure)
        call->report.failure = *failure;
    if (!call->batch)
        return;
    if (has_too_many_lines(call))
        error_format(&call->report.failure, ERR_TOO_LARGE,
                     "the batch has more lines than the limit of %zu (max_lines); split it",
                     call->setup->settings.limits.max_lines);
    else if (!failure)
        join_answers(call);
    for (size_t i = 0; i < call->request.item_count; i++)
        ocr_result_free(&call->batch->answers[i].result);
    image_free(&call->batch->shared);
}
