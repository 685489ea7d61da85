#include "daemon/zerorpc/reading.h"

#include "daemon/zerorpc/pickle.h"
#include "ocr/recognise.h"
#include "sys/clock.h"

/* Of one image, or of one line of a page. */
struct outcome {
    struct ocr_result result;
    struct error failure;
};

static int unpickle(const struct call *call, size_t index, struct image *image, struct error *e)
{
    const msgpack_object_bin *pickle = &call->images[index].via.bin;
    size_t max_pixels = call->setup->settings.limits.max_pixels;
    return pickle_read_image(pickle->ptr, pickle->size, max_pixels, image, e);
}

static int make_outcomes(struct call *call, size_t count, struct error *e)
{
    call->outcomes = pool_alloc(&call->pool, count, sizeof *call->outcomes);
    if (!call->outcomes)
        return fail_no_memory(e);
    call->job.parts = count;
    return 0;
}

static int split_page(struct job *job, struct error *e)
{
    struct call *call = (struct call *)job;
    const struct ocr_limits *limits = &call->setup->settings.limits;
    const struct line_options options = {
        .letter = {.mode = LETTER_NONE, .threshold = ocr_default_options.threshold, .compat = true},
        .layout = LAYOUT_UPSTREAM,
        .max_pixels = limits->max_pixels,
        .max_lines = limits->max_lines,
    };
    struct image image;
    if (unpickle(call, 0, &image, e) < 0)
        return -1;
    call->page_too_small = image.width < 2 || image.height < 2;
    int status = call->page_too_small ? 0 : lines_cut(&image, &options, &call->page, e);
    image_free(&image);
    return status < 0 ? -1 : make_outcomes(call, call->page.count, e);
}

static void read_line(const struct call *call, const struct image *line, struct runner *runner,
                      struct outcome *outcome)
{
    if (line->width == 0 || line->height == 0) {
        error_format(&outcome->failure, ERR_BAD_IMAGE, "the array is empty");
        return;
    }
    if (call->reading == READ_NOTHING)
        return;
    struct ocr_options options = ocr_default_options;
    options.compat = true;
    options.alphabet = call->alphabet;
    const struct ocr_request request = {call->model, &options, &call->setup->settings.limits};
    struct error e;
    if (ocr_recognise(&request, line, runner, &outcome->result, &e) < 0)
        outcome->failure = e;
}

static void run_part(struct job *job, size_t part, struct runner *runner)
{
    const struct call *call = (struct call *)job;
    struct outcome *outcome = &call->outcomes[part];
    if (call->reading == READ_PAGE) {
        read_line(call, &call->page.items[part].grey, runner, outcome);
        return;
    }
    struct image image;
    double start = clock_seconds();
    if (unpickle(call, part, &image, &outcome->failure) < 0)
        return;
    double unpickling = clock_seconds() - start;
    read_line(call, &image, runner, outcome);
    outcome->result.times.image = unpickling;
    image_free(&image);
}

static void pack_characters(msgpack_packer *out, const struct ocr_result *result)
{
    size_t count = result->line_count ? result->lines[0].char_count : 0;
    msgpack_pack_array(out, count);
    for (size_t i = 0; i < count; i++)
        event_pack_text(out, result->lines[0].chars[i].text);
}

static void pack_result(struct call *call, size_t count)
{
    msgpack_packer out = event_answer(&call->event, &call->reply);
    if (call->reading == READ_NOTHING) {
        msgpack_pack_nil(&out);
    } else if (call->page_too_small) {
        event_pack_text(&out, "");
    } else {
        if (call->reading != READ_LINE)
            msgpack_pack_array(&out, count);
        for (size_t i = 0; i < count; i++)
            pack_characters(&out, &call->outcomes[i].result);
    }
}

/* The first failure is the whole call's, as an exception would be. */
static int sum_up(struct call *call, size_t count)
{
    struct report *report = &call->report;
    for (size_t i = 0; i < count; i++) {
        report_add(report, &call->outcomes[i].result);
        if (call->outcomes[i].failure.cause == ERR_NONE)
            continue;
        report->failure = call->outcomes[i].failure;
        if (count > 1)
            error_prefix(&report->failure, "%s %zu of %zu",
                         call->reading == READ_PAGE ? "line" : "image", i + 1, count);
        return -1;
    }
    return 0;
}

static void keep_text(struct call *call, size_t count)
{
    struct buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        const char *line = call->outcomes[i].result.text;
        buffer_printf(&text, "%s%s", i ? "\n" : "", line ? line : "");
    }
    if (text.data)
        call->report.text = pool_strdup(&call->pool, text.data);
    buffer_free(&text);
}

static void finish(struct job *job, const struct error *failure)
{
    struct call *call = (struct call *)job;
    size_t count = failure ? 0 : job->parts;
    call->report.waited = job->waited;
    if (failure)
        call->report.failure = *failure;
    bool answered = !failure && sum_up(call, count) == 0;
    if (answered)
        pack_result(call, count);
    if (answered && call->setup->settings.log_text)
        keep_text(call, count);
    for (size_t i = 0; i < count; i++)
        ocr_result_free(&call->outcomes[i].result);
    lines_free(&call->page);
    if (answered)
        call->done(call);
    else
        call_refuse(call);
}

int reading_submit(struct call *call, struct service *service, struct error *e)
{
    /* Patient, because a refusal makes ALAS load models of its own. The server bounds the calls. */
    call->job = (struct job){.run = run_part, .finish = finish, .patient = true};
    if (call->reading == READ_PAGE)
        call->job.prepare = split_page;
    else if (make_outcomes(call, call->image_count, e) < 0)
        return -1;
    return service_submit(service, &call->job, e);
}
