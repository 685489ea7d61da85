#include "nn/onnx/external.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "sys/file.h"

struct external {
    const char *model_path;
    size_t bytes_left;
    const char *name; /* of the file in `content`; exporters write one for all tensors */
    struct buffer content;
};

static const char *find_entry(const Pb__Tensor *tensor, const char *key)
{
    for (size_t i = 0; i < tensor->n_external_data; i++)
        if (tensor->external_data[i]->key && strcmp(tensor->external_data[i]->key, key) == 0)
            return tensor->external_data[i]->value;
    return NULL;
}

static struct path folder_of(const char *path)
{
    struct path folder = path_join(path, "");
    size_t length = MIN(strlen(path), PATH_MAX);
    while (length > 0 && !strchr("/\\", path[length - 1]))
        length--;
    if (length == 0)
        folder.text[length++] = '.';
    folder.text[length] = '\0';
    return folder;
}

/* A download cache makes both files links into one folder, which counts as beside too. */
static bool leads_elsewhere(const char *path, const char *model_path)
{
    char data[PATH_MAX], model[PATH_MAX], folder[PATH_MAX], own_folder[PATH_MAX];
    if (!file_resolve(path, data))
        return false; /* reading it will say why */
    if (file_resolve(model_path, model) && strcmp(folder_of(data).text, folder_of(model).text) == 0)
        return false;
    return !file_resolve(folder_of(data).text, folder) ||
           !file_resolve(folder_of(model_path).text, own_folder) || strcmp(folder, own_folder) != 0;
}

static int open_content(struct external *x, const char *name, struct error *e)
{
    if (!name)
        return fail(e, ERR_BAD_MODEL, "its data is in another file, which it does not name");
    name += strncmp(name, "./", 2) == 0 ? 2 : 0;
    if (x->name && strcmp(name, x->name) == 0)
        return 0;
    struct path folder = folder_of(x->model_path);
    size_t length = strlen(folder.text);
    if (folder.text[length - 1] == '/') /* path_join adds its own */
        folder.text[length - 1] = '\0';
    struct path path = path_join(folder.text, name);
    if (strpbrk(name, "/\\:") || !name[strspn(name, ".")] ||
        leads_elsewhere(path.text, x->model_path))
        return fail(e, ERR_UNSUPPORTED_MODEL,
                    "its data must be in a file beside the model, not in '%s'", name);
    buffer_free(&x->content);
    x->name = name;
    return file_read(path.text, x->bytes_left, &x->content, e);
}

static int read_number(const Pb__Tensor *tensor, const char *key, size_t most, size_t *number,
                       struct error *e)
{
    const char *text = find_entry(tensor, key);
    if (!text)
        return 0;
    char *end;
    unsigned long long value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || value > most)
        return fail(e, ERR_BAD_MODEL,
                    "the %s '%s' does not fit the file of its data, which may be cut short", key,
                    text);
    *number = (size_t)value;
    return 0;
}

static int load_tensor(struct external *x, Pb__Tensor *tensor, struct error *e)
{
    if (!tensor || tensor->data_location != DATA_IN_ANOTHER_FILE)
        return 0;
    size_t offset = 0;
    if (open_content(x, find_entry(tensor, "location"), e) < 0 ||
        read_number(tensor, "offset", x->content.size, &offset, e) < 0)
        return -1;
    size_t length = x->content.size - offset;
    if (read_number(tensor, "length", length, &length, e) < 0)
        return -1;
    if (length > x->bytes_left)
        return fail(e, ERR_UNSUPPORTED_MODEL, "the data in other files is past the limit");
    x->bytes_left -= length;
    uint8_t *data = malloc(length + 1);
    if (!data)
        return fail_no_memory(e);
    if (length > 0)
        memcpy(data, x->content.data + offset, length);
    free(tensor->raw_data.data);
    tensor->raw_data = (ProtobufCBinaryData){length, data};
    tensor->data_location = 0;
    return 0;
}

static int load_graph(struct external *x, Pb__Graph *graph, struct error *e)
{
    for (size_t i = 0; i < graph->n_initializer; i++) {
        Pb__Tensor *tensor = graph->initializer[i];
        if (load_tensor(x, tensor, e) < 0)
            return fail_in(e, "initializer '%s'", tensor->name ? tensor->name : "");
    }
    for (size_t i = 0; i < graph->n_node; i++) {
        const Pb__Node *node = graph->node[i];
        for (size_t a = 0; a < node->n_attribute; a++)
            if (load_tensor(x, node->attribute[a]->t, e) < 0)
                return fail_in(e, "node '%s'", node->name ? node->name : "");
    }
    return 0;
}

int external_load(Pb__Graph *graph, const char *model_path, size_t max_bytes, struct error *e)
{
    struct external x = {model_path, .bytes_left = max_bytes};
    int status = load_graph(&x, graph, e);
    buffer_free(&x.content);
    return status;
}
