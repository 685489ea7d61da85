#include "nn/mxnet/checkpoint.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "nn/mxnet/translate.h"
#include "sys/file.h"

#define SYMBOL_SUFFIX "-symbol.json"
#define PARAMS_SUFFIX ".params"
#define MAX_SYMBOL_BYTES (16 * MIB)
#define MAX_PARAMS_BYTES (512 * MIB)

struct file_names {
    char symbol[NAME_MAX + 1], params[NAME_MAX + 1];
};

/* Hidden files are no checkpoints: archives made on macOS put a ._NAME beside each file. */
static bool has_suffix(const char *name, const char *suffix)
{
    size_t length = strlen(name), tail = strlen(suffix);
    return name[0] != '.' && length > tail && strcmp(name + length - tail, suffix) == 0;
}

bool mxnet_folder_has_checkpoint(const char *folder)
{
    struct pool pool = {0};
    struct text_list files;
    struct error ignored;
    bool found = false;
    file_list_folder(folder, &files, &pool, &ignored);
    for (size_t i = 0; i < files.count && !found; i++)
        found =
            has_suffix(files.items[i], SYMBOL_SUFFIX) || has_suffix(files.items[i], PARAMS_SUFFIX);
    pool_free(&pool);
    return found;
}

static int find_symbol(const struct text_list *files, struct file_names *names, struct error *e)
{
    for (size_t i = 0; i < files->count; i++) {
        if (!has_suffix(files->items[i], SYMBOL_SUFFIX))
            continue;
        if (names->symbol[0])
            return fail(e, ERR_BAD_MODEL, "it holds both %s and %s; give each a folder of its own",
                        names->symbol, files->items[i]);
        snprintf(names->symbol, sizeof names->symbol, "%s", files->items[i]);
    }
    if (!names->symbol[0])
        return fail(e, ERR_BAD_MODEL,
                    "it has no PREFIX" SYMBOL_SUFFIX
                    "; an MXNet checkpoint is that file and a PREFIX-NNNN" PARAMS_SUFFIX);
    return 0;
}

/* -1 unless the name is PREFIX-NNNN.params. */
static long epoch_of(const char *name, const char *prefix, size_t prefix_length)
{
    if (strncmp(name, prefix, prefix_length) != 0 || name[prefix_length] != '-')
        return -1;
    const char *number = name + prefix_length + 1;
    size_t digits = strspn(number, "0123456789");
    if (digits == 0 || digits > 9 || strcmp(number + digits, PARAMS_SUFFIX) != 0)
        return -1;
    return strtol(number, NULL, 10);
}

static int find_params(const struct text_list *files, int wanted, struct file_names *names,
                       struct error *e)
{
    size_t prefix_length = strlen(names->symbol) - strlen(SYMBOL_SUFFIX);
    long highest = -1;
    for (size_t i = 0; i < files->count; i++) {
        long epoch = epoch_of(files->items[i], names->symbol, prefix_length);
        if (wanted < 0 ? epoch > highest : epoch == wanted)
            snprintf(names->params, sizeof names->params, "%s", files->items[i]);
        highest = MAX(highest, epoch);
    }
    if (highest < 0)
        return fail(e, ERR_BAD_MODEL, "it has %s but not the weights, %.*s-NNNN" PARAMS_SUFFIX,
                    names->symbol, (int)prefix_length, names->symbol);
    if (!names->params[0])
        return fail(e, ERR_BAD_MODEL, "it has no epoch %d; the highest is %ld", wanted, highest);
    return 0;
}

static int find_files(const char *folder, int epoch, struct file_names *names, struct error *e)
{
    struct pool pool = {0};
    struct text_list files;
    if (file_list_folder(folder, &files, &pool, e) < 0) {
        pool_free(&pool);
        return -1;
    }
    int status = find_symbol(&files, names, e) < 0 ? -1 : find_params(&files, epoch, names, e);
    pool_free(&pool);
    return status < 0 ? fail_in(e, "%s", folder) : 0;
}

static int load_symbol(const char *path, struct mx_symbol *symbol, struct error *e)
{
    struct buffer text;
    if (file_read(path, MAX_SYMBOL_BYTES, &text, e) < 0)
        return -1;
    int status = symbol_read(text.data, text.size, symbol, e);
    buffer_free(&text);
    return status < 0 ? fail_in(e, "%s", path) : 0;
}

static int load_params(const char *path, struct params *params, struct error *e)
{
    struct buffer bytes;
    if (file_read(path, MAX_PARAMS_BYTES, &bytes, e) < 0)
        return -1;
    int status = params_read(bytes.data, bytes.size, params, e);
    buffer_free(&bytes);
    return status < 0 ? fail_in(e, "%s", path) : 0;
}

struct graph *mxnet_read_folder(const char *folder, int epoch, struct error *e)
{
    struct file_names names = {0};
    if (find_files(folder, epoch, &names, e) < 0)
        return NULL;
    char symbol_path[PATH_MAX + sizeof names.symbol], params_path[sizeof symbol_path];
    snprintf(symbol_path, sizeof symbol_path, "%s/%s", folder, names.symbol);
    snprintf(params_path, sizeof params_path, "%s/%s", folder, names.params);

    struct mx_symbol symbol = {0};
    struct params params = {0};
    struct graph *graph = NULL;
    if (load_symbol(symbol_path, &symbol, e) == 0 && load_params(params_path, &params, e) == 0) {
        graph = mxnet_translate(&symbol, &params, e);
        if (!graph)
            error_prefix(e, "%s", symbol_path);
    }
    symbol_free(&symbol);
    params_free(&params);

    utf8_repair(names.params);
    if (graph && graph_add_metadata(graph, "checkpoint", names.params, e) < 0) {
        graph_free(graph);
        return NULL;
    }
    return graph;
}
