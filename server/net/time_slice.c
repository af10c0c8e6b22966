/* A connection's time slice: its requests run one after another, and their replies leave in one
 * write. */
#include <stddef.h>

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/net/connection.h"

#define SLICE_LENGTH MILLISECOND

enum {
    SLICE_OUTPUT = 256 << 10,
    SMALL_SLICE_OUTPUT =
        1 << 10, /* with a small reply more, it fits a buffer that is never refused */
};

/* Only /metrics needs the exact clock, which would be a fifth of the cost of a small request. */
static uint64_t read_clock(const server *server)
{
    return server->options.http_port == OPTIONS_NO_PORT ? clock_roughly() : clock_now();
}

static void log_slow(const request *request, uint64_t took)
{
    log_line(LOG_WARNING, "slow request: %s%s%s took %.0f ms", request->method->name.data,
             request->name.data ? " on " : "",
             request->name.data ? proto_quote(request->name).text : "", (double)took / MILLISECOND);
}

static inline connection_state finish_request(connection *connection, const request *request,
                                              outcome outcome, uint64_t took)
{
    worker *worker = connection->worker;
    const size_t counted_as = outcome.method ? outcome.method->id : METRICS_OTHER;
    metrics_count(&worker->metrics->methods[counted_as], outcome.code, took);
    if (took >= worker->slow_request && request->method) log_slow(request, took);
    inbox_advance(&connection->inbox);
    return outcome.hang_up ? CONNECTION_ENDING : CONNECTION_RUNNING;
}

/* ---- Worlds ---- */

static void unlock_world(connection *connection)
{
    if (!connection->has_lock) return;
    connection->has_lock = false;
    if (connection->entry->idle_ttl) world_entry_touch(connection->entry, clock_roughly());
    world_entry_unlock(connection->entry);
}

static void forget_world(connection *connection)
{
    unlock_world(connection);
    world_entry_release(connection->entry);
    connection->entry = NULL;
}

static void on_granted(world_entry_waiter *waiter)
{
    connection *connection = (void *)((char *)waiter - offsetof(struct connection, waiter));
    worker_wake(connection->worker, connection);
}

/* False if the connection must wait. Otherwise it has that world's lock, or there is no such world
 * and `entry` is NULL. */
static bool lock_world(connection *connection, proto_text name)
{
    for (;;) {
        if (!connection->entry || !proto_text_equal(connection->entry->name, name)) {
            forget_world(connection);
            connection->entry = registry_find(&connection->worker->server->registry, name);
            if (!connection->entry) return true;
        }
        if (!connection->has_lock) {
            connection->waiter.granted = on_granted;
            if (!world_entry_try_lock(connection->entry, &connection->waiter)) return false;
            connection->has_lock = true;
        }
        if (connection->entry->world) return true;
        forget_world(connection);
    }
}

/* ---- Requests that may block ---- */

/* False if the connection must wait. */
static bool pass_gate(connection *connection, const request *request)
{
    if (connection->gate || !request->name.data) return true;
    connection->gate = registry_find(&connection->worker->server->registry, request->name);
    connection->waiter.granted = on_granted;
    return !connection->gate || world_entry_try_gate(connection->gate, &connection->waiter);
}

static void leave_gate(connection *connection)
{
    if (!connection->gate) return;
    world_entry_leave_gate(connection->gate);
    world_entry_release(connection->gate);
    connection->gate = NULL;
}

/* The connection neither reads nor runs meanwhile, so its message, session and gate are the
 * job's. */
typedef struct pool_job {
    uv_work_t work;
    connection *connection;
    request request;
    proto_buffer reply;
    outcome outcome;
    gate_pass pass;
    uint64_t started;
} pool_job;

static void run_pool_job(uv_work_t *work)
{
    pool_job *job = (struct pool_job *)work;
    connection *connection = job->connection;
    job->pass.entry = connection->gate;
    job->outcome = server_answer(connection->worker->server, &connection->session, &job->pass,
                                 inbox_message(&connection->inbox), &job->reply);
    connection->gate = job->pass.entry;
    if (!job->pass.refused) leave_gate(connection);
}

/* The request stays in the inbox, and runs again from its start. */
static connection_state wait_at_gate(connection *connection)
{
    connection->waiter.granted = on_granted;
    return world_entry_try_gate(connection->gate, &connection->waiter) ? CONNECTION_READY
                                                                       : CONNECTION_PARKED;
}

static connection_state deliver(pool_job *job)
{
    const connection_state next =
        finish_request(job->connection, &job->request, job->outcome, clock_now() - job->started);
    connection_send(job->connection, &job->reply);
    return next == CONNECTION_RUNNING ? CONNECTION_READY : next;
}

static void on_pool_job_done(uv_work_t *work, int status)
{
    (void)status;
    pool_job *job = (struct pool_job *)work;
    connection *connection = job->connection;
    const connection_state next = job->pass.refused ? wait_at_gate(connection) : deliver(job);
    proto_buffer_free(&job->reply);
    memory_give(&connection->worker->server->memory.vital, job, sizeof *job);
    connection_enter(connection, next);
}

static bool start_pool_job(connection *connection, const request *request)
{
    memory *memory = &connection->worker->server->memory;
    pool_job *job = memory_take(&memory->vital, sizeof *job);
    if (!job) return false;
    job->connection = connection;
    job->request = *request;
    job->reply = proto_buffer_make(&memory->buffers);
    job->started = clock_now();
    uv_queue_work(&connection->worker->loop, &job->work, run_pool_job, on_pool_job_done);
    return true;
}

/* ---- The time slice ---- */

/* Answers the next message, or sets it waiting and says how. */
static connection_state answer(connection *connection, request *request, outcome *outcome)
{
    call *call = &connection->worker->call;
    proto_code code;
    if (connection->inbox.skipping) {
        *request = (struct request){.message = inbox_peek(&connection->inbox)};
        code = proto_fail(&call->error, PROTO_OUT_OF_MEMORY, "out of memory for the request");
    } else {
        code = dispatch_read(call, inbox_message(&connection->inbox), request);
    }

    bool blocks = !code && (request->method->flags & PROTO_MAY_BLOCK);
    if (blocks && !pass_gate(connection, request)) return CONNECTION_PARKED;
    world_entry *entry = NULL;
    if (!code && !blocks && request->name.data) {
        if (!lock_world(connection, request->name)) return CONNECTION_PARKED;
        entry = connection->entry;
        blocks = !entry && call->host->cluster;
        if (!entry && !blocks) code = dispatch_miss(call, request);
    }
    if (blocks) {
        if (start_pool_job(connection, request)) return CONNECTION_IN_POOL;
        leave_gate(connection);
        code = proto_fail(&call->error, PROTO_OUT_OF_MEMORY, "out of memory");
    }
    call_set_world(call, (host_world){entry ? entry->world : NULL, entry});
    *outcome = code ? dispatch_refuse(call, request) : dispatch_answer(call, request);
    return CONNECTION_RUNNING;
}

/* What to do when there is no whole message. It sets `fault` if the client is to be thrown out. */
static connection_state run_dry(connection *connection, proto_scan_result scan, proto_error *fault)
{
    if (scan == PROTO_SCAN_MORE && !connection->input_ended) {
        return connection->worker->stopping ? CONNECTION_ENDING : CONNECTION_READING;
    }
    if (!inbox_is_empty(&connection->inbox))
        dispatch_describe_fault(&connection->worker->call, scan, fault);
    return CONNECTION_ENDING;
}

/* At the limit on memory replies leave a few at a time, so that none is refused for want of room
 * behind the others. */
static bool has_written_enough(const connection *connection)
{
    const size_t size = connection->worker->out.size;
    return size >= SMALL_SLICE_OUTPUT &&
           (size >= SLICE_OUTPUT || connection_is_unauthenticated(connection) ||
            !memory_has_room(&connection->worker->server->memory, 4 * size));
}

static connection_state run_requests(connection *connection, proto_error *fault)
{
    worker *worker = connection->worker;
    if (connection->broken) return CONNECTION_ENDING;
    if (connection_is_backed_up(connection)) return CONNECTION_BACKED_UP;

    /* libuv may read many times before it looks at other sockets: all of that is one time slice. */
    uint64_t started = read_clock(worker->server);
    if (connection->state != CONNECTION_READING ||
        connection->last_slice != uv_now(&worker->loop)) {
        connection->last_slice = uv_now(&worker->loop);
        connection->slice_ends = started + SLICE_LENGTH;
    }
    for (;;) {
        const proto_scan_result scan =
            inbox_scan(&connection->inbox, dispatch_message_limit(&worker->call));
        if (scan != PROTO_SCAN_DONE) return run_dry(connection, scan, fault);
        if (started >= connection->slice_ends || has_written_enough(connection)) {
            return CONNECTION_READY;
        }
        request request;
        outcome outcome;
        connection_state next = answer(connection, &request, &outcome);
        if (next != CONNECTION_RUNNING) return next;
        const uint64_t ended = read_clock(worker->server);
        next = finish_request(connection, &request, outcome, ended - started);
        if (next != CONNECTION_RUNNING) return next;
        started = ended;
    }
}

void connection_run_slice(connection *connection)
{
    worker *worker = connection->worker;
    if (connection->state == CONNECTION_PARKED && !connection->gate) connection->has_lock = true;
    worker->call.session = &connection->session;

    proto_error fault;
    fault.code = PROTO_OK;
    const connection_state next = run_requests(connection, &fault);
    unlock_world(connection);
    if (next != CONNECTION_PARKED && next != CONNECTION_IN_POOL) leave_gate(connection);
    const size_t scale = connection->inbox.bytes.size + worker->out.size +
                         (connection->entry ? connection->entry->memory : 0);
    if (fault.code != PROTO_OK) {
        connection_throw_out(connection, &fault);
    } else {
        connection_send(connection, &worker->out);
        connection_enter(connection, next);
    }
    if (next != CONNECTION_IN_POOL) inbox_trim(&connection->inbox, worker_keep_bytes(worker));
    worker_end_slice(worker, scale);
}
