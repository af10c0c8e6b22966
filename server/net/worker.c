#include "server/net/worker.h"

#include <stdlib.h>
#include <unistd.h>

#include "server/base/clock.h"
#include "server/net/pool_job.h"
#include "server/net/time_slice.h"
#include "server/net/worker_group.h"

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

/* Has uv_run return once it has seen to the sockets that are ready. */
static void end_poll(worker *worker)
{
    if (worker->polling) uv_stop(&worker->loop);
}

void worker_line_up(worker *worker, connection *connection)
{
    join_line(&worker->line, connection);
    end_poll(worker);
}

/* ---- Workspaces ---- */

/* It lasts as long as the worker, since its counts do. */
static workspace *create_workspace(server *server)
{
    workspace *made = calloc(1, sizeof *made);
    if (!made || !call_init(&made->call, &server->host)) {
        free(made);
        return NULL;
    }
    made->out = proto_buffer_make(&server->memory.buffers);
    made->extras.metrics = &made->metrics;
    made->call.out = &made->out;
    made->call.user = &made->extras;
    metrics_enlist(&server->metrics, &made->metrics);
    return made;
}

static void keep_spare(worker *worker, workspace *spare)
{
    spare->next = worker->spare_workspaces;
    worker->spare_workspaces = spare;
}

/* A loop can do nothing without one. */
static workspace *take_spare(worker *worker)
{
    workspace *spare = worker->spare_workspaces;
    if (spare) worker->spare_workspaces = spare->next;
    while (!spare && !(spare = create_workspace(worker->server))) uv_sleep(10);
    return spare;
}

static void trim(workspace *workspace, size_t keep_bytes)
{
    call_trim(&workspace->call, keep_bytes);
    if (workspace->out.capacity > keep_bytes) proto_buffer_free(&workspace->out);
}

static void trim_spares(worker *worker)
{
    for (workspace *each = worker->spare_workspaces; each; each = each->next) {
        trim(each, KEEP_UNUSED);
    }
}

void worker_trim(worker *worker)
{
    trim(worker->workspace, KEEP_UNUSED);
    trim_spares(worker);
}

size_t worker_keep_bytes(const worker *worker)
{
    return memory_is_tight(&worker->server->memory) ? KEEP_UNUSED : KEEP_IN_USE;
}

/* ---- Time slices ---- */

static void end_slice(worker *worker, workspace *workspace)
{
    const connection *connection = workspace->connection;
    const size_t scale = connection->inbox.bytes.size + workspace->out.size +
                         (connection->entry ? connection->entry->memory : 0);
    if (scale > KEEP_UNUSED / 2) worker->buffers_used = true;
    time_slice_end(workspace);

    /* Nothing can have grown unless the server's memory has. */
    const memory *memory = &worker->server->memory;
    if (memory_used(memory) == worker->last_trim) return;
    trim(workspace, worker_keep_bytes(worker));
    worker->last_trim = memory_used(memory);
}

static void send_back(worker *worker, workspace *workspace)
{
    call_trim(&workspace->call, worker_keep_bytes(worker));
    uv_mutex_lock(&worker->mutex);
    workspace->next = worker->returned;
    worker->returned = workspace;
    wakeup_pipe_unlock_and_send(&worker->wakeup, &worker->mutex);
}

/* Its buffers suit the longest requests, so it becomes the loop's again. */
static void take_back(worker *worker, workspace *returned)
{
    keep_spare(worker, worker->workspace);
    worker->workspace = returned;
    end_slice(worker, returned);
}

/* False if another thread has the loop by its end. */
static bool run_slice(worker *worker, connection *connection)
{
    workspace *workspace = worker->workspace;
    if (!time_slice_begin(connection, workspace)) return true;
    uint64_t slice = ++worker->slice;
    watchdog_alert(&worker->group->watchdog, worker);
    time_slice_run(workspace);
    if (!atomic_compare_exchange_strong(&worker->slice, &slice, slice + 1)) {
        send_back(worker, workspace);
        return false;
    }
    end_slice(worker, workspace);
    return true;
}

/* ---- The loop ---- */

/* False once the loop has ended. */
static bool poll_sockets(worker *worker)
{
    roll_call *roll_call = &worker->group->roll_call;
    if (roll_call_is_due(roll_call, worker)) roll_call_answer(roll_call, worker);
    const bool has_work = worker->line.first || roll_call_is_due(roll_call, worker);
    worker->polling = true;
    const bool alive = uv_run(&worker->loop, has_work ? UV_RUN_NOWAIT : UV_RUN_DEFAULT);
    worker->polling = false;
    worker->round = worker->line;
    worker->line = (connection_line){0};
    return alive;
}

/* Until the loop ends, or is another thread's. */
static void run_loop(worker *worker)
{
    do {
        for (connection *next; (next = worker->round.first);) {
            worker->round.first = next->next_in_line;
            if (!run_slice(worker, next)) return;
        }
    } while (poll_sockets(worker));
    uv_sem_post(&worker->group->loop_ended);
}

static void take_over(task *task)
{
    worker *worker = (struct worker *)task;
    uint64_t slice = worker->overdue;
    worker->takeover_queued = false;
    if (!atomic_compare_exchange_strong(&worker->slice, &slice, slice + 1)) return;
    if (worker->workspace->connection) {
        connection_stop_reading(worker->workspace->connection);
        worker->workspace = take_spare(worker);
    }
    run_loop(worker);
}

void worker_take_over(worker *worker, uint64_t slice)
{
    if (slice % 2 == 0) return;
    worker->overdue = slice;
    if (atomic_exchange(&worker->takeover_queued, true)) return;
    thread_pool_submit(&worker->group->loop_threads, &worker->takeover);
}

/* ---- Timeouts and stopping ---- */

static void continue_stop(worker *worker)
{
    const bool at_once = uv_now(&worker->loop) >= worker->stop_deadline;
    for (connection *each = worker->connections; each; each = each->next) {
        connection_stop(each, at_once);
    }
    if (worker->connections) return;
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
    if (!worker->buffers_used) trim(worker->workspace, KEEP_UNUSED);
    trim_spares(worker);
    worker->buffers_used = false;
}

/* ---- Messages from other threads ---- */

/* A grant may overtake the end of the time slice that asked for it. */
static void wake(worker *worker, connection *connection)
{
    if (connection->state == CONNECTION_IN_POOL) {
        pool_job_finish(connection);
        return;
    }
    connection->granted = true;
    if (connection->state == CONNECTION_PARKED) worker_line_up(worker, connection);
}

static void on_wakeup(void *user)
{
    worker *worker = user;
    uv_mutex_lock(&worker->mutex);
    proto_buffer new_sockets = worker->new_sockets;
    connection *woken = worker->woken.first;
    workspace *returned = worker->returned;
    const bool stop = worker->stop_wanted;
    const bool check = worker->check_wanted;
    worker->check_wanted = false;
    worker->new_sockets = proto_buffer_make(new_sockets.allocator);
    worker->woken = (connection_line){0};
    worker->returned = NULL;
    uv_mutex_unlock(&worker->mutex);

    for (size_t at = 0; at < new_sockets.size; at += sizeof(accepted_socket)) {
        accepted_socket accepted;
        memcpy(&accepted, new_sockets.data + at, sizeof accepted);
        connection_open(worker, accepted);
    }
    proto_buffer_free(&new_sockets);
    for (connection *each; (each = woken);) {
        woken = each->next_in_line;
        wake(worker, each);
    }
    for (workspace *each; (each = returned);) {
        returned = each->next;
        take_back(worker, each);
    }
    if (roll_call_is_due(&worker->group->roll_call, worker)) end_poll(worker);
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
    watchdog_alert(&worker->group->watchdog, worker);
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

void worker_nudge(worker *worker)
{
    uv_mutex_lock(&worker->mutex);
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

/* ---- Starting and ending ---- */

static void close_handle(uv_handle_t *handle, void *user)
{
    (void)user;
    if (!uv_is_closing(handle)) uv_close(handle, NULL);
}

void worker_free(worker *worker)
{
    uv_walk(&worker->loop, close_handle, NULL);
    uv_run(&worker->loop, UV_RUN_DEFAULT);
    uv_loop_close(&worker->loop);
    wakeup_pipe_free(&worker->wakeup);
    uv_mutex_destroy(&worker->mutex);
    if (worker->workspace) keep_spare(worker, worker->workspace);
    while (worker->spare_workspaces) {
        workspace *freed = take_spare(worker);
        call_free(&freed->call);
        proto_buffer_free(&freed->out);
        free(freed);
    }
}

int worker_start(worker *worker, worker_group *group)
{
    server *server = group->server;
    worker->takeover.run = take_over;
    worker->group = group;
    worker->server = server;
    worker->slow_request = clock_span(server->options.slow_request);
    worker->keeps_time = server->options.http_port != OPTIONS_NO_PORT;
    worker->new_sockets = proto_buffer_make(&server->memory.vital);
    int status = uv_mutex_init(&worker->mutex);
    if (status != 0) return status;
    status = uv_loop_init(&worker->loop);
    if (status != 0) {
        uv_mutex_destroy(&worker->mutex);
        return status;
    }
    uv_timer_init(&worker->loop, &worker->checker);
    worker->checker.data = worker;
    worker->next_check = uv_now(&worker->loop) + WORKER_CHECK_MS;
    status = wakeup_pipe_init(&worker->wakeup, &worker->loop, on_wakeup, worker);
    if (status == 0) worker->workspace = create_workspace(server);
    if (!worker->workspace) {
        worker_free(worker);
        return status ? status : UV_ENOMEM;
    }
    /* Its first thread gets the loop as any later one does. */
    worker_take_over(worker, ++worker->slice);
    return 0;
}
