/* The daemon's main thread: it starts the rest, then attends to signals and the watchdog. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/utf8.h"
#include "cli/args.h"
#include "daemon/http/server.h"
#include "daemon/service/signals.h"
#include "daemon/service/systemd.h"
#include "daemon/zerorpc/router.h"
#include "sys/clock.h"
#include "sys/file.h"
#include "sys/heap.h"
#include "sys/program.h"

#define DEFAULT_CONFIG SYSCONFDIR "/cnocrd.conf"

extern const struct command command_serve;

struct serve_flags {
    const char *config;
    bool check;
};

static const struct option_spec flag_table[] = {
    {OPTION_FIELD(struct serve_flags, config), .type = &option_path, .value_name = "FILE",
     .help =
         "The config file. By default $CNOCRD_CONFIG, or else " DEFAULT_CONFIG " if it exists."},
    {OPTION_FIELD(struct serve_flags, check), .type = &option_bool,
     .help = "Load the settings and the models, print what is in force, and exit."},
    {0},
};

struct daemon {
    int argc;
    char **argv;
    struct listeners listeners;
    struct service *service;
    struct http *http;
    struct zerorpc *zerorpc;
    struct buffer fixed; /* the settings that only a restart changes, as they were at the start */
};

static int parse_flags(const struct daemon *d, struct settings *settings, struct serve_flags *flags,
                       struct error *e)
{
    struct args args = {
        .command = &command_serve,
        .details =
            "Each option from --listen on is also a variable, such as CNOCRD_MAX_BODY, and a\n"
            "key of the config file, such as max_body. Flags beat variables, which beat the\n"
            "file. SIGHUP reloads settings and models; SIGTERM finishes accepted work.",
        .targets = {{.table = flag_table, .values = flags, .pool = &settings->pool},
                    {.table = settings_table, .values = settings, .pool = &settings->pool}},
        .keep_values = true,
    };
    int status = args_parse(&args, d->argc, d->argv, e);
    args_free(&args);
    return status;
}

static const char *config_path(const struct serve_flags *flags)
{
    const char *variable = program_variable("CNOCRD_CONFIG");
    if (flags->config || (variable && *variable))
        return flags->config ? flags->config : variable;
    return access(DEFAULT_CONFIG, F_OK) == 0 ? DEFAULT_CONFIG : NULL;
}

static int read_config(struct settings *settings, const char *path, struct error *e)
{
    struct buffer text;
    if (!path)
        return 0;
    if (file_read(path, MIB, &text, e) < 0)
        return -1;
    int status = settings_parse(settings, path, text.data, text.size, e);
    buffer_free(&text);
    return status;
}

/* The flags are read first, as they name the file, and again last, as they win. */
static int load_settings(const struct daemon *d, struct settings *settings,
                         struct serve_flags *flags, struct error *e)
{
    int status = settings_preset(settings, e) < 0 ? -1 : parse_flags(d, settings, flags, e);
    if (status == 0)
        status = settings_check(settings, e);
    if (status == 0 && (read_config(settings, config_path(flags), e) < 0 ||
                        settings_read_environment(settings, e) < 0 ||
                        parse_flags(d, settings, flags, e) < 0 || settings_finish(settings, e) < 0))
        status = -1;
    if (status != 0)
        settings_free(settings);
    return status;
}

/* What it prints is a config file too. */
static int check(struct settings *settings, const struct serve_flags *flags, struct error *e)
{
    struct setup *setup = setup_new(settings, e);
    if (!setup)
        return -1;
    struct buffer out = {0};
    const char *config = config_path(flags);
    buffer_printf(&out, "# Config file: %s\n", config ? printable(config).text : "none");
    options_print(settings_table, &setup->settings, &out);
    buffer_printf(&out, "# Requests need %s token.\n", setup->settings.token ? "the" : "no");
    for (size_t i = 0; i < setup->catalog.count; i++) {
        const struct model *model = setup->catalog.models[i];
        buffer_printf(&out, "# Model %s: %s, %d classes, in %s\n", printable(model->name).text,
                      model->origin, model->labels->classes, printable(model->folder).text);
    }
    setup_release(setup);
    int status = out.failed ? fail_no_memory(e) : 0;
    if (status == 0)
        fputs(out.data, stdout);
    buffer_free(&out);
    return status;
}

static void print_fixed(const struct settings *s, struct buffer *out)
{
    buffer_printf(out, "%d %d %d %s", s->workers, s->network.isa, s->socket_mode,
                  s->zerorpc ? s->zerorpc : "");
    for (size_t i = 0; i < s->listen.count; i++)
        buffer_printf(out, "\n%s", s->listen.items[i]);
}

static void warn_if_fixed_changed(const struct daemon *d, const struct settings *settings)
{
    struct buffer now = {0};
    print_fixed(settings, &now);
    if (!now.failed && !d->fixed.failed && strcmp(now.data, d->fixed.data) != 0)
        log_warning("a change to listen, socket_mode, zerorpc, workers or isa needs a restart");
    buffer_free(&now);
}

static void describe_setup(const struct daemon *d, enum log_level level)
{
    struct setup *setup = service_setup(d->service);
    struct error e;
    for (size_t i = 0; i < setup->catalog.count; i++) {
        const struct model *model = setup->catalog.models[i];
        log_line(level, "model %s (%s) from %s", model->name, model->origin, model->folder);
    }
    for (size_t i = 0; i < setup->catalog.reasons.count; i++)
        log_warning("passed over: %s", setup->catalog.reasons.items[i]);
    if (!setup_model(setup, NULL, &e))
        log_warning("requests must name a model, as the default is missing: %s", e.text);
    for (size_t i = 0; i < d->listeners.count && !setup->settings.token; i++)
        if (!d->listeners.items[i].is_local)
            log_warning("%s is open beyond loopback and no token is set: anyone who can reach it "
                        "can use it; see token_file",
                        d->listeners.items[i].name);
    setup_release(setup);
}

static struct setup *load_again(const struct daemon *d, struct error *e)
{
    struct settings settings;
    struct serve_flags flags = {0};
    if (load_settings(d, &settings, &flags, e) != 0)
        return NULL;
    warn_if_fixed_changed(d, &settings);
    struct setup *old = service_setup(d->service);
    settings.network = old->settings.network; /* OpenBLAS cannot be loaded once threads run */
    setup_release(old);
    return setup_new(&settings, e);
}

static void reload(struct daemon *d)
{
    systemd_notify("RELOADING=1\nMONOTONIC_USEC=%.0f", clock_seconds() * 1e6);
    struct error e;
    struct setup *setup = load_again(d, &e);
    service_reload(d->service, setup);
    heap_trim();
    if (setup) {
        signals_allow_for_stop(setup->settings.work_timeout);
        describe_setup(d, LEVEL_DEBUG);
        log_info("reloaded the settings and %zu models", setup->catalog.count);
    } else {
        log_error("reload failed, so the old settings and models stay: %s", e.text);
    }
    systemd_notify("READY=1\nSTATUS=Serving%s", setup ? "" : ", but the last reload failed");
}

/* Silence makes systemd restart the daemon. */
static void feed_watchdog(const struct daemon *d)
{
    struct setup *setup = service_setup(d->service);
    double limit = setup->settings.stuck_timeout;
    setup_release(setup);
    double worker = service_longest_part(d->service), io = http_busy_for(d->http);
    if (MAX(worker, io) <= limit)
        systemd_notify("WATCHDOG=1");
    else
        log_error("%s has been stuck for %.1f s (stuck_timeout)",
                  worker > io ? "a worker" : "the I/O thread", MAX(worker, io));
}

static void attend(struct daemon *d)
{
    double period = systemd_watchdog_period();
    while (!signals_ask_to_stop()) {
        if (period > 0)
            feed_watchdog(d);
        if (signals_wait_for_hangup(period))
            reload(d);
    }
}

/* Takes the settings. The sockets come first: a taken port fails at once, and early clients wait
 * rather than being refused. */
static int start(struct daemon *d, struct settings *settings, struct error *e)
{
    sockets_prepare();
    print_fixed(settings, &d->fixed);
    if (listeners_open(&d->listeners, settings, e) < 0) {
        settings_free(settings);
        return -1;
    }
    struct setup *setup = setup_new(settings, e);
    heap_settle();
    d->service = setup ? service_new(setup, e) : NULL;
    if (!d->service)
        return -1;
    if (settings->zerorpc) {
        d->zerorpc = zerorpc_start(d->service, settings->zerorpc, e);
        if (!d->zerorpc)
            return -1;
    }
    d->http = http_start(d->service, &d->listeners, e);
    if (!d->http)
        return -1;

    describe_setup(d, LEVEL_INFO);
    for (const struct listener *l = d->listeners.items; l < d->listeners.items + d->listeners.count;
         l++)
        log_info("listening on %s%s", l->is_unix ? "" : "http://", l->name);
    log_info("ready: version %s, workers %d, isa %s", PACKAGE_VERSION, service_workers(d->service),
             isa_names[isa_resolve(settings->network.isa)]);
    systemd_notify("READY=1\nSTATUS=Serving");
    return 0;
}

static void stop(struct daemon *d)
{
    http_stop(d->http);
    listeners_close(&d->listeners);
    zerorpc_stop(d->zerorpc);
    service_free(d->service);
    buffer_free(&d->fixed);
}

static int run(struct daemon *d, struct settings *settings, struct error *e)
{
    if (signals_start(settings->work_timeout, e) < 0) {
        settings_free(settings);
        return -1;
    }
    int status = start(d, settings, e);
    if (status == 0) {
        attend(d);
        service_close_at(d->service, signals_work_deadline());
        log_info("stopping, once the accepted work is done");
        systemd_notify("STOPPING=1");
    }
    stop(d);
    return status;
}

static int serve(int argc, char **argv, struct error *e)
{
    heap_prepare();
    struct daemon daemon = {.argc = argc, .argv = argv};
    struct settings settings;
    struct serve_flags flags = {0};
    int status = load_settings(&daemon, &settings, &flags, e);
    if (status != 0)
        return status;
    log_set_level(settings.log_level);
    return flags.check ? check(&settings, &flags, e) : run(&daemon, &settings, e);
}

const struct command command_serve = {"serve", "Runs the daemon, in the foreground.", serve};
