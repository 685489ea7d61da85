#include "cli/models.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "cli/args.h"
#include "model/catalog.h"
#include "sys/process.h"
#include "sys/program.h"

const struct option_spec models_flag[] = {
    {.name = "models",
     .type = &option_paths,
     .value_name = "DIR",
     .help = "A folder of models, searched before the installed ones."},
    {0},
};

int models_from_environment(struct text_list *folders, struct pool *pool, struct error *e)
{
    struct option_target target = {.table = models_flag, .values = folders, .pool = pool};
    const char *rest = folders->count ? NULL : program_variable("CNOCRD_MODELS");
    while (rest && *rest) {
        size_t length = strcspn(rest, PATH_LIST_SEPARATOR);
        if (option_set(&target, "models", rest, length, e) < 0)
            return -1;
        rest += length + (rest[length] != '\0');
    }
    return 0;
}

static void print_catalog(const struct catalog *catalog)
{
    int name_width = (int)strlen("NAME"), folder_width = (int)strlen("FOLDER");
    for (size_t i = 0; i < catalog->count; i++) {
        name_width = MAX(name_width, (int)strlen(printable(catalog->models[i]->name).text));
        folder_width = MAX(folder_width, (int)strlen(printable(catalog->models[i]->folder).text));
    }
    printf("%-*s  %-8s  %-*s  %7s  %9s  %s\n", name_width, "NAME", "ORIGIN", folder_width, "FOLDER",
           "CLASSES", "SIZE", "KIND");
    for (size_t i = 0; i < catalog->count; i++) {
        const struct model *model = catalog->models[i];
        printf("%-*s  %-8s  %-*s  %7d  %5.1f MiB  %s\n", name_width, printable(model->name).text,
               model->origin, folder_width, printable(model->folder).text, model->labels->classes,
               (double)shared_bytes(model->shared) / MIB, model_kind_names[model->spec.kind]);
    }
    for (size_t i = 0; i < catalog->reasons.count; i++)
        fprintf(stderr, PACKAGE_NAME ": passed over: %s\n", catalog->reasons.items[i]);
}

static int run_models(int argc, char **argv, struct error *e);

const struct command command_models = {"models", "Lists the models, after checking each.",
                                       run_models};

static int run_models(int argc, char **argv, struct error *e)
{
    struct text_list folders = {0};
    struct network_options network = {0};
    struct args args = {
        .command = &command_models,
        .details = "SIZE is the memory that a model's weights take once loaded.",
        .targets = {{.table = models_flag, .values = &folders},
                    {.table = args_isa, .values = &network}},
    };
    struct catalog catalog = {0};
    int status = args_parse(&args, argc, argv, e);
    if (status == 0)
        status = models_from_environment(&folders, &args.pool, e);
    if (status == 0)
        status = catalog_load(&catalog, &folders, &network, e);
    if (status == 0 && catalog.count == 0)
        status = fail(e, ERR_UNKNOWN_MODEL, "no model is installed; name a folder with --models");
    if (status == 0)
        print_catalog(&catalog);
    catalog_free(&catalog);
    args_free(&args);
    return status;
}
