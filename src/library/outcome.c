#include "library/outcome.h"

#include <stdlib.h>

#include "render/reply.h"

struct cnocrd_reply {
    struct ocr_result result;
    struct buffer json, formatted; /* the second is empty if JSON was asked for */
};

struct cnocrd_error {
    struct error error;
};

/* For when there is no memory for an error. */
static const cnocrd_error no_memory = {{ERR_NO_MEMORY, "out of memory"}};

cnocrd_reply *outcome_reply(struct ocr_result *result, enum ocr_format format, struct error *e)
{
    cnocrd_reply *reply = calloc(1, sizeof *reply);
    if (reply) {
        reply->result = *result;
        *result = (struct ocr_result){0};
        reply_result(&reply->json, &reply->result, NULL);
        if (format != OCR_FORMAT_JSON)
            render_document(&reply->formatted, format, &reply->result);
    }
    if (reply && !reply->json.failed && !reply->formatted.failed)
        return reply;
    cnocrd_reply_free(reply);
    ocr_result_free(result);
    *e = no_memory.error;
    return NULL;
}

void cnocrd_reply_free(cnocrd_reply *reply)
{
    if (!reply)
        return;
    ocr_result_free(&reply->result);
    buffer_free(&reply->json);
    buffer_free(&reply->formatted);
    free(reply);
}

const char *cnocrd_reply_json(const cnocrd_reply *reply)
{
    return reply->json.data;
}

const char *cnocrd_reply_formatted(const cnocrd_reply *reply)
{
    return reply->formatted.data ? reply->formatted.data : reply->json.data;
}

const char *cnocrd_reply_text(const cnocrd_reply *reply)
{
    return reply->result.text;
}

double cnocrd_reply_score(const cnocrd_reply *reply)
{
    return *reply->result.text ? reply->result.score : 0;
}

static void give(double *score_out, float score, int *box_out, const int box[4])
{
    if (score_out)
        *score_out = score;
    for (int i = 0; box_out && i < 4; i++)
        box_out[i] = box[i];
}

const char *cnocrd_reply_result(const cnocrd_reply *reply, size_t index, double *score, int box[4])
{
    if (index >= reply->result.line_count)
        return NULL;
    const struct ocr_line *line = &reply->result.lines[index];
    give(score, line->score, box, (int[]){line->box.x1, line->box.y1, line->box.x2, line->box.y2});
    return line->text;
}

const char *cnocrd_reply_found(const cnocrd_reply *reply, size_t index, double *score, int box[4])
{
    if (index >= reply->result.found_count)
        return NULL;
    const struct ocr_found *found = &reply->result.found[index];
    give(score, found->score, box, (int[]){found->x1, found->y1, found->x2, found->y2});
    return found->query;
}

void outcome_fail(cnocrd_error **out, const struct error *e)
{
    if (!out)
        return;
    *out = malloc(sizeof **out);
    if (*out)
        (*out)->error = *e;
    else
        *out = (cnocrd_error *)&no_memory;
}

void cnocrd_error_free(cnocrd_error *error)
{
    if (error != &no_memory)
        free(error);
}

const char *cnocrd_error_code(const cnocrd_error *error)
{
    return error_code(error->error.cause);
}

const char *cnocrd_error_message(const cnocrd_error *error)
{
    return error->error.text;
}
