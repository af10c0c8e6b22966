#include "server/net/worker.h"

#include <unistd.h>

#include "server/base/clock.h"
#include "server/net/connection.h"

enum {
    STOP_CHECK_MS = 20,
    STOP_GRACE_MS = 3000, /* for clients to read their last replies */

    /* A steady tick finds its buffers as it left them, unless they are huge. */
    KEEP_IN_USE = 8 << 20,
    KEEP_UNUSED = 32 << 10,
};

static void join_line(connection_line *line, connection *connection)
{
    connection->next_in_line = NULL;
    *(line->first ? &line->last->next_in_line : &line->first) = connection;
    line->last = connection;
}

static void serve_line(connection_line line)
{
    for (connection *next = line.first; next;) {
        connection *served = next;
        next = served->next_in_line;
        connection_run_slice(served);
    }
}

/* Those who want still more join a new line, which is served after the sockets have been read. */
static void on_line_due(uv_idle_t *idle)
{
    worker *worker = idle->data;
    const connection_line line = worker->line;
    worker->line = (connection_line){0};
    uv_idle_stop(idle);
    serve_line(line);
}

void worker_line_up(worker *worker, connection *connection)
{
    join_line(&worker->line, connection);
    uv_idle_start(&worker->line_runner, on_line_due);
}

/* ---- Memory ---- */

static void trim(worker *worker, size_t keep_bytes)
{
    call_trim(&worker->call, keep_bytes);
    if (worker->out.capacity > keep_bytes) proto_buffer_free(&worker->out);
}

size_t worker_keep_bytes(const worker *worker)
{
    return memory_is_tight(&worker->server->memory) ? KEEP_UNUSED : KEEP_IN_USE;
}

/* Nothing can have grown unless the server's memory has. */
void worker_end_slice(worker *worker, size_t scale)
{
    const size_t used = memory_used(&worker->server->memory);
    if (scale > KEEP_UNUSED / 2) worker->buffers_used = true;
    if (used == worker->last_trim) return;
    trim(worker, worker_keep_bytes(worker));
    worker->last_trim = memory_used(&worker->server->memory);
}

/* ---- Timeouts and stopping ---- */

static void continue_stop(worker *worker)
{
    const bool at_once = uv_now(&worker->loop) >= worker->stop_deadline;
    for (connection *each = worker->connections; each; each = each->next) {
        connection_stop(each, at_once);
    }
    if (worker->connections) return;
    uv_close((uv_handle_t *)&worker->line_runner, NULL);
    uv_close((uv_handle_t *)&worker->checker, NULL);
    uv_close((uv_handle_t *)&worker->wakeup.poll, NULL);
}

static void on_check_due(uv_timer_t *timer)
{
    worker *worker = timer->data;
    if (worker->stopping) {
        continue_stop(worker);
        return;
    }
    const uint64_t now = uv_now(&worker->loop);
    if (now > worker->next_check) worker->held_up += now - worker->next_check;
    worker->next_check = now + WORKER_CHECK_MS;
    for (connection *each = worker->connections; each; each = each->next) connection_check(each);
    if (!worker->buffers_used) trim(worker, KEEP_UNUSED);
    worker->buffers_used = false;
}

/* ---- Messages from other threads ---- */

static void on_wakeup(void *user)
{
    worker *worker = user;
    uv_mutex_lock(&worker->mutex);
    proto_buffer new_sockets = worker->new_sockets;
    const connection_line woken = worker->woken;
    const bool stop = worker->stop_wanted;
    const bool check = worker->check_wanted;
    worker->check_wanted = false;
    worker->new_sockets = proto_buffer_make(new_sockets.allocator);
    worker->woken = (connection_line){0};
    uv_mutex_unlock(&worker->mutex);

    for (size_t at = 0; at < new_sockets.size; at += sizeof(accepted_socket)) {
        accepted_socket accepted;
        memcpy(&accepted, new_sockets.data + at, sizeof accepted);
        connection_open(worker, accepted);
    }
    proto_buffer_free(&new_sockets);
    serve_line(woken);
    if (worker->stopping) return;
    if (stop) {
        worker->stopping = true;
        worker->stop_deadline = uv_now(&worker->loop) + STOP_GRACE_MS;
        uv_timer_start(&worker->checker, on_check_due, 1, STOP_CHECK_MS);
    } else if (check) {
        uv_timer_start(&worker->checker, on_check_due, 0, 0);
    }
}

void worker_adopt(worker *worker, accepted_socket accepted)
{
    atomic_fetch_add(accepted.admitted ? &worker->admitted : &worker->refused, 1);
    atomic_fetch_add(&worker->server->connections, accepted.admitted);
    uv_mutex_lock(&worker->mutex);
    const bool queued = proto_buffer_append(&worker->new_sockets, &accepted, sizeof accepted);
    worker->new_sockets.failure = PROTO_OK;
    wakeup_pipe_unlock_and_send(&worker->wakeup, &worker->mutex);
    if (queued) return;
    close(accepted.descriptor);
    worker_count_out(worker, accepted.admitted);
}

void worker_count_out(worker *worker, bool admitted)
{
    atomic_fetch_sub(admitted ? &worker->admitted : &worker->refused, 1);
    atomic_fetch_sub(&worker->server->connections, admitted);
}

void worker_wake(worker *worker, connection *connection)
{
    uv_mutex_lock(&worker->mutex);
    join_line(&worker->woken, connection);
    wakeup_pipe_unlock_and_send(&worker->wakeup, &worker->mutex);
}

void worker_check(worker *worker)
{
    uv_mutex_lock(&worker->mutex);
    worker->check_wanted = true;
    wakeup_pipe_unlock_and_send(&worker->wakeup, &worker->mutex);
}

void worker_stop(worker *worker)
{
    uv_mutex_lock(&worker->mutex);
    worker->stop_wanted = true;
    wakeup_pipe_unlock_and_send(&worker->wakeup, &worker->mutex);
}

/* ---- The thread ---- */

static void run_loop(void *user)
{
    worker *worker = user;
    uv_run(&worker->loop, UV_RUN_DEFAULT);
}

static void close_handle(uv_handle_t *handle, void *user)
{
    (void)user;
    if (!uv_is_closing(handle)) uv_close(handle, NULL);
}

static void free_worker(worker *worker)
{
    uv_walk(&worker->loop, close_handle, NULL);
    uv_run(&worker->loop, UV_RUN_DEFAULT);
    uv_loop_close(&worker->loop);
    wakeup_pipe_free(&worker->wakeup);
    uv_mutex_destroy(&worker->mutex);
    call_free(&worker->call);
    proto_buffer_free(&worker->out);
}

int worker_start(worker *worker, server *server, metrics *metrics)
{
    worker->server = server;
    worker->metrics = metrics;
    worker->slow_request = clock_span(server->options.slow_request);
    worker->out = proto_buffer_make(&server->memory.buffers);
    worker->new_sockets = proto_buffer_make(&server->memory.vital);
    int status = uv_mutex_init(&worker->mutex);
    if (status != 0) return status;
    status = uv_loop_init(&worker->loop);
    if (status != 0) {
        uv_mutex_destroy(&worker->mutex);
        return status;
    }
    uv_idle_init(&worker->loop, &worker->line_runner);
    uv_timer_init(&worker->loop, &worker->checker);
    worker->next_check = uv_now(&worker->loop) + WORKER_CHECK_MS;
    status = wakeup_pipe_init(&worker->wakeup, &worker->loop, on_wakeup, worker);
    worker->line_runner.data = worker->checker.data = worker;
    if (!call_init(&worker->call, &server->host)) status = UV_ENOMEM;
    worker->call.out = &worker->out;
    if (status == 0) status = uv_thread_create(&worker->thread, run_loop, worker);
    if (status != 0) free_worker(worker);
    return status;
}

void worker_join(worker *worker)
{
    uv_thread_join(&worker->thread);
    free_worker(worker);
}
