#include "daemon/http/connections.h"

#include <math.h>
#include <microhttpd.h>
#include <stdlib.h>

#include "daemon/http/routes.h"
#include "sys/clock.h"

enum { MAX_LINGERING = 128, SPARE_DESCRIPTORS = MAX_LINGERING + 128 };

#define LINGER_SECONDS 5.0
#define SWEEP_GAP_SECONDS 0.02
/* A connection is not closed for another until it has had this long to send something. */
#define EVICTION_AGE_SECONDS 0.25

static double time_allowed(const struct settings *settings, enum phase phase)
{
    switch (phase) {
    case PHASE_IDLE:
        return settings->idle_timeout;
    case PHASE_RECEIVING:
    case PHASE_SENDING:
        return settings->request_timeout;
    case PHASE_WORKING:
        return settings->queue_timeout + SWEEP_GAP_SECONDS; /* just after the job's own */
    case PHASE_LINGERING:
        return LINGER_SECONDS;
    default:
        return INFINITY;
    }
}

void connection_enter(struct connections *all, struct connection *c, enum phase phase)
{
    if (c->phase == PHASE_CLOSING)
        return;
    all->in_phase[c->phase]--;
    all->in_phase[phase]++;
    c->phase = phase;
    c->since = clock_seconds();
    struct setup *setup = service_setup(all->service);
    c->deadline = c->since + time_allowed(&setup->settings, phase);
    setup_release(setup);
    all->next_sweep = MIN(all->next_sweep, c->deadline);
    if (c->has_sent_all)
        all->next_sweep = MIN(all->next_sweep, c->since + SWEEP_GAP_SECONDS);
    if (c->is_gone && phase == PHASE_WORKING)
        service_abandon(all->service, c->job);
}

static struct connection *add(struct connections *all, int fd, enum phase phase,
                              enum poller_watch watch)
{
    struct connection *c = calloc(1, sizeof *c);
    if (!c || poller_add(all->poller, fd, watch, c) < 0) {
        free(c);
        return NULL;
    }
    c->fd = fd;
    c->next = all->first;
    if (c->next)
        c->next->previous = c;
    all->first = c;
    all->in_phase[c->phase]++;
    connection_enter(all, c, phase);
    return c;
}

struct connection *connection_add(struct connections *all, int fd)
{
    all->arriving -= all->arriving > 0;
    return add(all, fd, PHASE_RECEIVING, WATCH_END);
}

void connection_remove(struct connections *all, struct connection *c)
{
    poller_remove(all->poller, c->fd);
    if (c->phase == PHASE_LINGERING)
        socket_close(c->fd);
    buffer_free(&c->query);
    all->in_phase[c->phase]--;
    if (c == all->first)
        all->first = c->next;
    else
        c->previous->next = c->next;
    if (c->next)
        c->next->previous = c->previous;
    free(c);
}

/* A refusal is short, and the socket has nothing else to send, so one write takes it. */
static void send_last_response(int fd, const struct response *r)
{
    struct buffer out = {0};
    buffer_printf(&out, "HTTP/1.1 %d %s\r\nConnection: close\r\nContent-Length: %zu\r\n", r->status,
                  MHD_get_reason_phrase_for(r->status), r->body.size);
    for (size_t i = 0; i < r->header_count; i++)
        buffer_printf(&out, "%s: %s\r\n", r->headers[i].name, r->headers[i].value);
    buffer_puts(&out, "\r\n");
    buffer_append(&out, r->body.data, r->body.size);
    if (!out.failed)
        send(fd, out.data, out.size, 0);
    buffer_free(&out);
    shutdown(fd, SHUT_WR);
}

/* Closing a socket with unread data resets it, and many clients then never look at the reply. */
static void linger(struct connections *all, int fd)
{
    int copy = all->in_phase[PHASE_LINGERING] < MAX_LINGERING ? socket_duplicate(fd) : -1;
    if (copy >= 0 && !add(all, copy, PHASE_LINGERING, WATCH_INPUT))
        socket_close(copy);
}

void connections_hang_up(struct connections *all, int fd, const struct response *response)
{
    send_last_response(fd, response);
    linger(all, fd);
}

static void discard_input(struct connections *all, struct connection *c)
{
    char scrap[64 * KIB];
    ssize_t count = recv(c->fd, scrap, sizeof scrap, 0);
    if (count == 0 || (count < 0 && !socket_failure().may_pass))
        connection_remove(all, c);
}

/* Until something is sent to it, a TCP client that has closed looks like one that has half-closed
 * and waits for its answer. So only a reset stops its job. */
void connection_notice(struct connections *all, struct connection *c, bool is_reset)
{
    if (c->phase == PHASE_LINGERING) {
        discard_input(all, c);
        return;
    }
    c->has_sent_all = true;
    all->next_sweep = MIN(all->next_sweep, clock_seconds() + SWEEP_GAP_SECONDS);
    c->is_gone |= is_reset;
    if (c->is_gone && c->phase == PHASE_WORKING)
        service_abandon(all->service, c->job);
}

size_t connections_count(const struct connections *all)
{
    return all->in_phase[PHASE_IDLE] + all->in_phase[PHASE_RECEIVING] +
           all->in_phase[PHASE_WORKING] + all->in_phase[PHASE_SENDING];
}

/* Answers a client whose request is not complete, or not even begun. */
static void turn_away(struct connections *all, int fd, const char *client, enum error_cause cause)
{
    struct call call = {
        .service = all->service, .setup = service_setup(all->service), .report.client = client};
    const struct settings *settings = &call.setup->settings;
    if (cause == ERR_TIMEOUT)
        error_format(&call.report.failure, cause,
                     "the request was not complete within %g s (request_timeout); send it faster",
                     settings->request_timeout);
    else
        error_format(&call.report.failure, cause,
                     "too many connections are open (max_connections); try again shortly");
    route_finish(&call);
    send_last_response(fd, &call.response);
    buffer_free(&call.response.body);
    setup_release(call.setup);
}

static void cut_off(struct connections *all, struct connection *c, enum error_cause cause)
{
    if (c->phase == PHASE_RECEIVING)
        turn_away(all, c->fd, c->client, cause);
    poller_cut(all->poller, c->fd);
    connection_enter(all, c, PHASE_CLOSING);
}

static size_t connection_limit(struct connections *all)
{
    struct setup *setup = service_setup(all->service);
    size_t limit = setup->settings.max_connections;
    setup_release(setup);
    const size_t sockets = sockets_limit();
    return MIN(limit, sockets - MIN(SPARE_DESCRIPTORS, sockets / 2));
}

bool connections_admit(struct connections *all, int fd)
{
    if (connections_count(all) + all->arriving < connection_limit(all))
        return true;
    struct connection *oldest = NULL;
    for (struct connection *c = all->first; c; c = c->next)
        if ((c->phase == PHASE_IDLE || c->phase == PHASE_RECEIVING) &&
            (!oldest || c->since < oldest->since))
            oldest = c;
    if (oldest && clock_seconds() - oldest->since > EVICTION_AGE_SECONDS) {
        cut_off(all, oldest, ERR_BUSY);
        return true;
    }
    turn_away(all, fd, NULL, ERR_BUSY);
    linger(all, fd);
    return false;
}

void connections_sweep(struct connections *all, double now)
{
    if (now < all->next_sweep)
        return;
    double earliest = INFINITY;
    bool jobs_may_be_late = false;
    for (struct connection *c = all->first, *next; c; c = next) {
        next = c->next;
        /* libmicrohttpd misses the end of a stream that comes together with its last bytes. This
         * loses none of them, and makes it look again. */
        if (c->has_sent_all && (c->phase == PHASE_RECEIVING || c->phase == PHASE_IDLE)) {
            shutdown(c->fd, SHUT_RD);
            earliest = now;
        }
        if (c->deadline > now) {
            earliest = MIN(earliest, c->deadline);
        } else if (c->phase == PHASE_LINGERING) {
            connection_remove(all, c);
        } else if (c->phase == PHASE_WORKING) {
            c->deadline = INFINITY;
            jobs_may_be_late = true;
        } else {
            cut_off(all, c, ERR_TIMEOUT);
        }
    }
    all->next_sweep = MAX(earliest, now + SWEEP_GAP_SECONDS);
    if (jobs_may_be_late)
        service_expire(all->service);
}

void connections_free(struct connections *all)
{
    while (all->first)
        connection_remove(all, all->first);
}
