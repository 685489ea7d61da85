#include "daemon/http/rapidocr_route.h"

#include <string.h>

#include "daemon/http/base64.h"
#include "daemon/http/ocr_routes.h"
#include "daemon/http/urlencoded.h"
#include "render/reply.h"

/* That server's `text_score`: what it detects and reads at a lower mean score, it leaves out. */
#define LEAST_MEAN_SCORE 0.5

struct rapidocr_form {
    struct bytes image_file, image_data;
    bool use_det, use_cls, use_rec;
};

static const struct option_spec switches[] = {
    {OPTION_FIELD(struct rapidocr_form, use_det), .type = &option_bool},
    {OPTION_FIELD(struct rapidocr_form, use_cls), .type = &option_bool},
    {OPTION_FIELD(struct rapidocr_form, use_rec), .type = &option_bool},
    {0},
};

/* As in that server, a field that is blank or unknown says nothing. */
static int add_field(struct rapidocr_form *form, const struct part *field, struct allowance *left,
                     struct error *e)
{
    struct option_target target = {.table = switches, .values = form};
    const struct bytes content = {field->data, field->size};
    if (field->size == 0)
        return 0;
    if (strcmp(field->name, "image_file") == 0)
        form->image_file = content;
    else if (strcmp(field->name, "image_data") == 0)
        form->image_data = content;
    else if (option_find(switches, field->name))
        return allowance_take(left, field->data, field->size, e) < 0
                   ? -1
                   : option_set(&target, field->name, field->data, field->size, e);
    return 0;
}

static int read_form(struct rapidocr_form *form, const struct upload *upload,
                     struct allowance *left, struct error *e)
{
    const bool is_multipart = upload_has_type(upload, "multipart/");
    struct bytes rest = upload->body;
    struct multipart multipart;
    struct part field;
    if (rest.size == 0 || (!is_multipart && !urlencoded_looks_like(rest)))
        return 0;
    if (is_multipart &&
        multipart_open(&multipart, upload->content_type, rest.data, rest.size, e) < 0)
        return -1;
    int status;
    while ((status = is_multipart ? multipart_next(&multipart, &field, e)
                                  : urlencoded_next_escaped(&rest, &field, e)) > 0) {
        if (!is_multipart)
            urlencoded_unescape(&field, true);
        if (add_field(form, &field, left, e) < 0)
            return -1;
    }
    return status;
}

int rapidocr_parse(struct call *call, struct error *e)
{
    struct item *item = &call->request.outer;
    struct rapidocr_form form = {.use_det = true};
    struct allowance left;
    if (request_parse_query(&call->request, &call->upload, &call->setup->settings, &left, e) < 0 ||
        read_form(&form, &call->upload, &left, e) < 0)
        return -1;
    if (!form.use_det)
        item->options.layout = OCR_LAYOUT_LINE;
    item->image = form.image_file.data ? form.image_file : form.image_data;
    if (!item->image.data)
        return fail(e, ERR_BAD_REQUEST,
                    "send a form with a file in 'image_file', or base64 in 'image_data'");
    if (!form.image_file.data && base64_decode(item->image.data, &item->image.size, e) < 0)
        return fail_in(e, "'image_data'");
    return 0;
}

int rapidocr_route_prepare(struct job *job, struct error *e)
{
    struct call *call = (struct call *)job;
    return rapidocr_parse(call, e) < 0 ? -1 : ocr_route_start_screen(call, e);
}

static double mean_score(const struct ocr_line *line)
{
    double sum = 0;
    for (size_t i = 0; i < line->char_count; i++)
        sum += line->chars[i].score;
    return sum / (double)line->char_count;
}

int rapidocr_route_answer(struct call *call, struct buffer *out, struct error *e)
{
    const struct ocr_result *result = ocr_route_result(call, e);
    if (!result)
        return -1;
    buffer_puts(out, "{");
    const bool detects = ocr_layout_of(&call->request.outer.options) != OCR_LAYOUT_LINE;
    for (size_t i = 0, number = 0; i < result->line_count; i++) {
        if (detects && mean_score(&result->lines[i]) < LEAST_MEAN_SCORE)
            continue;
        buffer_printf(out, "%s\"%zu\":{\"rec_txt\":", number ? "," : "", number);
        number++;
        reply_string(out, result->lines[i].text);
        buffer_puts(out, ",\"dt_boxes\":");
        reply_corners(out, &result->lines[i]);
        buffer_printf(out, ",\"score\":%.4f}", result->lines[i].score);
    }
    buffer_puts(out, "}\n");
    return 0;
}
