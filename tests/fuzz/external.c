/* Whatever a graph says of its external data, only a file beside the model is asked for, and only
 * its bytes are taken. Files are stood in for, so none is opened. */
#define file_read read_stand_in
#define file_resolve resolve_stand_in
#include "nn/onnx/external.c" /* NOLINT(bugprone-suspicious-include) */

#define FOLDER "models/"
static const char content[] = "0123456789abcdefghijklmnopqrstuvwxyz";
enum { MAX_BYTES = 50 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

bool resolve_stand_in(const char *path, char out[PATH_MAX])
{
    (void)path;
    out[0] = '\0';
    return false;
}

int read_stand_in(const char *path, size_t max_bytes, struct buffer *out, struct error *e)
{
    const char *name = path + strlen(FOLDER);
    if (strncmp(path, FOLDER, strlen(FOLDER)) != 0 || strpbrk(name, "/\\") ||
        strcmp(name, "..") == 0)
        abort();
    *out = (struct buffer){0};
    if (strlen(content) > max_bytes)
        return fail(e, ERR_TOO_LARGE, "too large");
    buffer_puts(out, content);
    return out->failed ? fail_no_memory(e) : 0;
}

static void check_loaded(const Pb__Graph *graph)
{
    size_t total = 0;
    for (size_t i = 0; i < graph->n_initializer; i++) {
        const Pb__Tensor *tensor = graph->initializer[i];
        if (tensor->data_location == DATA_IN_ANOTHER_FILE)
            abort();
        total += tensor->raw_data.len;
    }
    if (total > MAX_BYTES)
        abort();
}

/* The input is a GraphProto. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error e;
    Pb__Graph *graph = message_unpack(&pb__graph__descriptor, data, size, &e);
    if (!graph)
        return 0;
    for (size_t i = 0; i < graph->n_initializer; i++)
        graph->initializer[i]->data_location = DATA_IN_ANOTHER_FILE;
    if (external_load(graph, FOLDER "model.onnx", MAX_BYTES, &e) == 0)
        check_loaded(graph);
    message_free(graph);
    return 0;
}
