#include "load_thread.h"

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

static const options *options_of(const load_thread *thread)
{
    return thread->schedule->options;
}

static uint64_t quota_of(const options *options)
{
    return (uint64_t)llround(options->rate * options->seconds);
}

static uint64_t due_time(const connection *connection, uint64_t request)
{
    const schedule *schedule = connection->thread->schedule;
    double periods = (double)request + connection->phase;
    return schedule->start + (uint64_t)(periods * 1e9 / schedule->options->rate);
}

static void give_up(connection *connection, const char *doing, const char *cause)
{
    load_thread *thread = connection->thread;
    connection->broken = true;
    uv_mutex_lock(&thread->lock);
    tally_fail(&thread->tally, "cannot %s: %s", doing, cause);
    uv_mutex_unlock(&thread->lock);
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
                     : uv_poll_init(&connection->thread->loop, &watch->poll, watch->descriptor);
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
    const schedule *schedule = connection->thread->schedule;
    if (connection->broken || *schedule->stop) return false;
    if (schedule->options->rate == 0) return now < schedule->end || connection->sent == 0;
    return connection->sent < quota_of(schedule->options) && now < schedule->cutoff;
}

static bool may_ask(const connection *connection, uint64_t now)
{
    const options *options = options_of(connection->thread);
    return connection->sent - connection->answered < options->pipeline &&
           (options->rate == 0 || due_time(connection, connection->sent) <= now) &&
           has_more_to_ask(connection, now);
}

static void ask(connection *connection)
{
    load_thread *thread = connection->thread;
    const options *options = options_of(thread);
    for (uint64_t now = uv_hrtime(); may_ask(connection, now);) {
        if (game_ask(&connection->game, connection->client, connection->sent)) {
            give_up(connection, "ask", carom_client_error(connection->client)->message);
            return;
        }
        now = uv_hrtime();
        uint64_t started = options->rate > 0 ? due_time(connection, connection->sent) : now;
        connection->started[connection->sent++ % options->pipeline] = started;
        if (options->rate == 0) continue;
        uv_mutex_lock(&thread->lock);
        histogram_add(&thread->tally.lag, now - started);
        uv_mutex_unlock(&thread->lock);
    }
}

static void hear(connection *connection)
{
    load_thread *thread = connection->thread;
    carom_client *client = connection->client;
    while (!connection->broken && carom_client_pending(client)) {
        const carom_value *result;
        carom_code code = carom_client_poll(client, &result);
        if (code == CAROM_CODE_NOT_READY) return;
        uint64_t request = connection->answered++;
        uint64_t taken = uv_hrtime() - connection->started[request % options_of(thread)->pipeline];
        verdict verdict;
        game_judge(&connection->game, request, code ? carom_client_error(client) : NULL, result,
                   &verdict);
        /* What the world holds is unknown after this, and each further try could take a timeout. */
        connection->broken = code > CAROM_CODE_OTHER || code == CAROM_CODE_UNAVAILABLE;

        uv_mutex_lock(&thread->lock);
        thread->tally.requests++;
        thread->tally.checked += verdict.checked;
        if (verdict.fault[0]) tally_fail(&thread->tally, "%s", verdict.fault);
        histogram_add(&thread->tally.latency, taken);
        uv_mutex_unlock(&thread->lock);
    }
}

static void retire(connection *connection)
{
    load_thread *thread = connection->thread;
    connection->closed = true;
    stop_watching(connection);
    uv_close((uv_handle_t *)&connection->timer, NULL);
    uv_close((uv_handle_t *)&connection->again, NULL);
    if (options_of(thread)->rate > 0 && !*thread->schedule->stop) {
        uv_mutex_lock(&thread->lock);
        thread->tally.missed += quota_of(options_of(thread)) - connection->sent;
        uv_mutex_unlock(&thread->lock);
    }
    if (--thread->open) return;
    uv_close((uv_handle_t *)&thread->patrol, NULL);
    alarm_close(&thread->pacer);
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

/* Wakes each connection that is due. One that is woken asks for all that is due, so when
 * the rate is out of reach, going round once makes up for every request that was due until now. */
static void pace(void *user)
{
    load_thread *thread = user;
    const options *options = options_of(thread);
    uint64_t now = uv_hrtime();
    for (size_t woken = 0; thread->open && thread->round < quota_of(options); woken++) {
        connection *next = &thread->connections[thread->next_due];
        uint64_t when = due_time(next, thread->round);
        if (when > now || woken == thread->count) {
            if (when < now) thread->round += (uint64_t)((double)(now - when) / 1e9 * options->rate);
            if (thread->round >= quota_of(options)) thread->round = quota_of(options) - 1;
            alarm_set(&thread->pacer, when);
            return;
        }
        thread->next_due = (thread->next_due + 1) % thread->count;
        thread->round += thread->next_due == 0;
        pump(next);
    }
}

static void on_patrol(uv_timer_t *timer)
{
    load_thread *thread = timer->data;
    if (!*thread->schedule->stop && uv_hrtime() < thread->schedule->cutoff) return;
    for (size_t i = 0; i < thread->count; i++) pump(&thread->connections[i]);
}

static void start(load_thread *thread)
{
    thread->open = thread->count;
    uv_timer_init(&thread->loop, &thread->patrol);
    thread->patrol.data = thread;
    uv_timer_start(&thread->patrol, on_patrol, PATROL_MS, PATROL_MS);
    for (size_t i = 0; i < thread->count; i++) {
        connection *connection = &thread->connections[i];
        connection->thread = thread;
        uv_timer_init(&thread->loop, &connection->timer);
        uv_idle_init(&thread->loop, &connection->again);
        connection->timer.data = connection->again.data = connection;
        uv_idle_start(&connection->again, on_idle);
    }
    if (options_of(thread)->rate > 0) alarm_set(&thread->pacer, thread->schedule->start);
}

void load_thread_run(void *argument)
{
    load_thread *thread = argument;
    int status = uv_loop_init(&thread->loop);
    if (!status) {
        status = alarm_init(&thread->pacer, &thread->loop, pace, thread);
        if (!status) start(thread);
        uv_run(&thread->loop, UV_RUN_DEFAULT);
        uv_loop_close(&thread->loop);
    }
    uv_mutex_lock(&thread->lock);
    if (status) tally_fail(&thread->tally, "cannot start a loop: %s", uv_strerror(status));
    thread->finished_at = uv_hrtime();
    uv_mutex_unlock(&thread->lock);
}
