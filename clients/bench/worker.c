#include "worker.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { PATROL_MS = 20 };

/* The client closes its sockets when it sees fit, which libuv cannot bear of one that it polls. So
 * libuv gets a duplicate. */
typedef struct watch {
    uv_poll_t poll;
    int descriptor, events;
    uint64_t serial;
} watch;

static void pump(connection *connection);

static const options *options_of(const worker *worker)
{
    return worker->schedule->options;
}

static uint64_t quota_of(const options *options)
{
    return (uint64_t)llround(options->rate * options->seconds);
}

static uint64_t due_time(const connection *connection, uint64_t request)
{
    const schedule *schedule = connection->worker->schedule;
    double periods = (double)request + connection->phase;
    return schedule->start + (uint64_t)(periods * 1e9 / schedule->options->rate);
}

static void give_up(connection *connection, const char *doing, const char *cause)
{
    worker *worker = connection->worker;
    connection->broken = true;
    uv_mutex_lock(&worker->lock);
    tally_fail(&worker->tally, "cannot %s: %s", doing, cause);
    uv_mutex_unlock(&worker->lock);
}

/* ---- Waiting ---- */

static void free_watch(uv_handle_t *handle)
{
    free(handle);
}

static void stop_watching(connection *connection)
{
    watch *watch = connection->watch;
    if (!watch) return;
    uv_close((uv_handle_t *)&watch->poll, free_watch);
    close(watch->descriptor);
    connection->watch = NULL;
}

static void on_socket(uv_poll_t *poll, int status, int events)
{
    (void)events;
    connection *connection = poll->data;
    /* With nothing asked this is a hang-up, which the client finds when it next sends. */
    if (status || !carom_client_pending(connection->client)) stop_watching(connection);
    pump(connection);
}

static void on_timer(uv_timer_t *timer)
{
    pump(timer->data);
}

static void on_idle(uv_idle_t *idle)
{
    pump(idle->data);
}

static int start_watching(connection *connection, carom_client_wait wait)
{
    watch *watch = calloc(1, sizeof *watch);
    if (!watch) return UV_ENOMEM;
    watch->serial = wait.connection;
    watch->descriptor = dup(wait.socket);
    int status = watch->descriptor < 0
                     ? uv_translate_sys_error(errno)
                     : uv_poll_init(&connection->worker->loop, &watch->poll, watch->descriptor);
    if (status) {
        if (watch->descriptor >= 0) close(watch->descriptor);
        free(watch);
        return status;
    }
    watch->poll.data = connection;
    connection->watch = watch;
    return 0;
}

static void await_answer(connection *connection)
{
    carom_client_wait wait = carom_client_waiting_for(connection->client);
    uv_timer_start(&connection->timer, on_timer, (uint64_t)wait.timeout_ms + 1, 0);
    if (connection->watch && (wait.socket < 0 || connection->watch->serial != wait.connection)) {
        stop_watching(connection);
    }
    if (wait.socket < 0) return;
    int status = connection->watch ? 0 : start_watching(connection, wait);
    int events = UV_READABLE | (wait.writable ? UV_WRITABLE : 0);
    if (!status && connection->watch && connection->watch->events != events) {
        connection->watch->events = events;
        status = uv_poll_start(&connection->watch->poll, events, on_socket);
    }
    if (status) give_up(connection, "watch a socket", uv_strerror(status));
}

/* ---- Asking and hearing ---- */

static bool has_more_to_ask(const connection *connection, uint64_t now)
{
    const schedule *schedule = connection->worker->schedule;
    if (connection->broken || *schedule->stop) return false;
    if (schedule->options->rate == 0) return now < schedule->end || connection->sent == 0;
    return connection->sent < quota_of(schedule->options) && now < schedule->cutoff;
}

static bool may_ask(const connection *connection, uint64_t now)
{
    const options *options = options_of(connection->worker);
    return connection->sent - connection->answered < options->pipeline &&
           (options->rate == 0 || due_time(connection, connection->sent) <= now) &&
           has_more_to_ask(connection, now);
}

static void ask(connection *connection)
{
    worker *worker = connection->worker;
    const options *options = options_of(worker);
    for (uint64_t now = uv_hrtime(); may_ask(connection, now);) {
        if (game_ask(&connection->game, connection->client, connection->sent)) {
            give_up(connection, "ask", carom_client_error(connection->client)->message);
            return;
        }
        now = uv_hrtime();
        uint64_t started = options->rate > 0 ? due_time(connection, connection->sent) : now;
        connection->started[connection->sent++ % options->pipeline] = started;
        if (options->rate == 0) continue;
        uv_mutex_lock(&worker->lock);
        histogram_add(&worker->tally.lag, now - started);
        uv_mutex_unlock(&worker->lock);
    }
}

static void hear(connection *connection)
{
    worker *worker = connection->worker;
    carom_client *client = connection->client;
    while (!connection->broken && carom_client_pending(client)) {
        const carom_value *result;
        carom_code code = carom_client_poll(client, &result);
        if (code == CAROM_CODE_NOT_READY) return;
        uint64_t request = connection->answered++;
        uint64_t taken = uv_hrtime() - connection->started[request % options_of(worker)->pipeline];
        verdict verdict;
        game_judge(&connection->game, request, code ? carom_client_error(client) : NULL, result,
                   &verdict);
        /* What the world holds is unknown after this, and each further try could take a timeout. */
        connection->broken = code > CAROM_CODE_OTHER || code == CAROM_CODE_UNAVAILABLE;

        uv_mutex_lock(&worker->lock);
        worker->tally.requests++;
        worker->tally.checked += verdict.checked;
        if (verdict.fault[0]) tally_fail(&worker->tally, "%s", verdict.fault);
        histogram_add(&worker->tally.latency, taken);
        uv_mutex_unlock(&worker->lock);
    }
}

static void retire(connection *connection)
{
    worker *worker = connection->worker;
    connection->closed = true;
    stop_watching(connection);
    uv_close((uv_handle_t *)&connection->timer, NULL);
    uv_close((uv_handle_t *)&connection->again, NULL);
    if (options_of(worker)->rate > 0 && !*worker->schedule->stop) {
        uv_mutex_lock(&worker->lock);
        worker->tally.missed += quota_of(options_of(worker)) - connection->sent;
        uv_mutex_unlock(&worker->lock);
    }
    if (--worker->open) return;
    uv_close((uv_handle_t *)&worker->patrol, NULL);
    alarm_close(&worker->pacer);
}

/* Asks once and no more, so that a connection whose answers come at once cannot starve the rest. */
static void pump(connection *connection)
{
    if (connection->closed) return;
    hear(connection);
    uint64_t sent = connection->sent;
    ask(connection);
    if (connection->sent > sent) hear(connection);

    bool waiting = !connection->broken && carom_client_pending(connection->client);
    uv_timer_stop(&connection->timer);
    uv_idle_stop(&connection->again);
    if (waiting) await_answer(connection);
    uint64_t now = uv_hrtime();
    if (may_ask(connection, now)) uv_idle_start(&connection->again, on_idle);
    if (connection->broken || (!waiting && !has_more_to_ask(connection, now))) retire(connection);
}

/* ---- The loop ---- */

/* Wakes each connection whose turn has come. One that is woken asks for all that is due, so when
 * the rate is out of reach, going round once makes up for every turn until now. */
static void pace(void *user)
{
    worker *worker = user;
    const options *options = options_of(worker);
    uint64_t now = uv_hrtime();
    for (size_t woken = 0; worker->open && worker->round < quota_of(options); woken++) {
        connection *next = &worker->connections[worker->turn];
        uint64_t when = due_time(next, worker->round);
        if (when > now || woken == worker->count) {
            if (when < now) worker->round += (uint64_t)((double)(now - when) / 1e9 * options->rate);
            if (worker->round >= quota_of(options)) worker->round = quota_of(options) - 1;
            alarm_set(&worker->pacer, when);
            return;
        }
        worker->turn = (worker->turn + 1) % worker->count;
        worker->round += worker->turn == 0;
        pump(next);
    }
}

static void on_patrol(uv_timer_t *timer)
{
    worker *worker = timer->data;
    if (!*worker->schedule->stop && uv_hrtime() < worker->schedule->cutoff) return;
    for (size_t i = 0; i < worker->count; i++) pump(&worker->connections[i]);
}

static void start(worker *worker)
{
    worker->open = worker->count;
    uv_timer_init(&worker->loop, &worker->patrol);
    worker->patrol.data = worker;
    uv_timer_start(&worker->patrol, on_patrol, PATROL_MS, PATROL_MS);
    for (size_t i = 0; i < worker->count; i++) {
        connection *connection = &worker->connections[i];
        connection->worker = worker;
        uv_timer_init(&worker->loop, &connection->timer);
        uv_idle_init(&worker->loop, &connection->again);
        connection->timer.data = connection->again.data = connection;
        uv_idle_start(&connection->again, on_idle);
    }
    if (options_of(worker)->rate > 0) alarm_set(&worker->pacer, worker->schedule->start);
}

void worker_run(void *argument)
{
    worker *worker = argument;
    int status = uv_loop_init(&worker->loop);
    if (!status) {
        status = alarm_init(&worker->pacer, &worker->loop, pace, worker);
        if (!status) start(worker);
        uv_run(&worker->loop, UV_RUN_DEFAULT);
        uv_loop_close(&worker->loop);
    }
    uv_mutex_lock(&worker->lock);
    if (status) tally_fail(&worker->tally, "cannot start a loop: %s", uv_strerror(status));
    worker->finished_at = uv_hrtime();
    uv_mutex_unlock(&worker->lock);
}
