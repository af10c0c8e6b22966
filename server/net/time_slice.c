#include "server/net/time_slice.h"

#include "server/base/clock.h"
#include "server/base/log.h"
#include "server/net/pool_job.h"

#define SLICE_LENGTH MILLISECOND

enum {
    SLICE_OUTPUT = 256 << 10,
    /* With a small reply more, it fits a buffer that is never refused. */
    SMALL_SLICE_OUTPUT = 1 << 10,
    /* More input than this may take milliseconds to parse, for which no world is kept locked. */
    QUICK_PARSE = 512 << 10,
};

/* Only /metrics needs the exact clock, which would be a fifth of the cost of a small request. */
static uint64_t read_clock(const worker *worker)
{
    return worker->keeps_time ? clock_now() : clock_roughly();
}

static void log_slow(const request *request, uint64_t took)
{
    log_line(LOG_WARNING, "slow request: %s%s%s took %.0f ms", request->method->name.data,
             request->name.data ? " on " : "",
             request->name.data ? proto_quote(request->name).text : "", (double)took / MILLISECOND);
}

static inline connection_state finish_request(connection *connection, workspace *workspace,
                                              const request *request, outcome outcome,
                                              uint64_t started, uint64_t ended)
{
    const worker *worker = connection->worker;
    method_metrics *counts = metrics_of(&workspace->metrics, outcome.method);
    metrics_add(&counts->outcomes[outcome.code], 1);
    if (worker->keeps_time) metrics_time(counts, ended - connection->arrived);
    if (ended - started >= worker->slow_request && request->method) {
        log_slow(request, ended - started);
    }
    inbox_advance(&connection->inbox);
    return outcome.hang_up ? CONNECTION_ENDING : CONNECTION_RUNNING;
}

connection_state time_slice_finish_request(connection *connection, workspace *workspace,
                                           const request *request, outcome outcome,
                                           uint64_t started, uint64_t ended)
{
    return finish_request(connection, workspace, request, outcome, started, ended);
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
            if (!world_entry_try_lock(connection->entry, &connection->waiter)) return false;
            connection->has_lock = true;
        }
        if (connection->entry->world) return true;
        forget_world(connection);
    }
}

/* False if the connection must wait. */
static bool pass_gate(connection *connection, const request *request)
{
    if (connection->gate || !request->name.data) return true;
    connection->gate = registry_find(&connection->worker->server->registry, request->name);
    return !connection->gate || world_entry_try_gate(connection->gate, &connection->waiter);
}

void time_slice_leave_gate(connection *connection)
{
    if (!connection->gate) return;
    world_entry_leave_gate(connection->gate);
    world_entry_release(connection->gate);
    connection->gate = NULL;
}

/* ---- Short memory ---- */

static bool make_room(connection *connection, memory_refusal refusal, unsigned attempt)
{
    if (connection_is_unauthenticated(connection)) return false;
    unlock_world(connection);
    /* No room would do for a message that announces more than there is. */
    if (connection->inbox.scan.size > refusal.size) refusal.size = connection->inbox.scan.size;
    return shedding_make_room(connection->worker->server,
                              &(shortage){.refusal = refusal,
                                          .attempt = attempt,
                                          .session = &connection->session,
                                          .is_urgent = connection_is_urgent(connection)});
}

static proto_scan_result scan_again(connection *connection, const call *call)
{
    proto_scan_reset(&connection->inbox.scan);
    return inbox_scan(&connection->inbox, dispatch_message_limit(call));
}

/* The next message is whole, but there was no memory for its tokens. */
__attribute__((cold)) static void parse_or_skip(connection *connection, const call *call)
{
    for (unsigned attempt = 0; make_room(connection, memory_last_refusal(), attempt); attempt++) {
        if (scan_again(connection, call) == PROTO_SCAN_DONE) return;
    }
    memory_set_mode(MEMORY_URGENT, connection_is_urgent(connection));
    if (scan_again(connection, call) != PROTO_SCAN_DONE) inbox_skip_whole(&connection->inbox);
    memory_set_mode(MEMORY_URGENT, false);
}

/* ---- The time slice ---- */

/* Answers the next message, or sets it waiting and says how. */
static connection_state answer(connection *connection, call *call, request *request,
                               outcome *outcome)
{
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
        if (pool_job_prepare(connection, request)) return CONNECTION_IN_POOL;
        time_slice_leave_gate(connection);
        code = proto_fail(&call->error, PROTO_OUT_OF_MEMORY, "out of memory");
    }
    call_set_world(call, (host_world){entry ? entry->world : NULL, entry});
    *outcome = code ? dispatch_refuse(call, request) : dispatch_answer(call, request);
    return CONNECTION_RUNNING;
}

/* What to do when there is no whole message. */
static connection_state run_dry(connection *connection, workspace *workspace,
                                proto_scan_result scan)
{
    if (scan == PROTO_SCAN_MORE && !connection->input_ended) return CONNECTION_READING;
    if (!inbox_is_empty(&connection->inbox)) {
        dispatch_describe_fault(&workspace->call, scan, &workspace->fault);
    }
    return CONNECTION_ENDING;
}

/* At the limit on memory replies leave a few at a time, so that none is refused for want of room
 * behind the others. */
static bool has_written_enough(const connection *connection, size_t size)
{
    return size >= SMALL_SLICE_OUTPUT &&
           (size >= SLICE_OUTPUT || connection_is_unauthenticated(connection) ||
            !memory_has_room(&connection->worker->server->memory, 4 * size));
}

static connection_state run_requests(connection *connection, workspace *workspace)
{
    const worker *worker = connection->worker;
    inbox *inbox = &connection->inbox;
    call *call = &workspace->call;
    uint64_t started = read_clock(worker);
    const uint64_t slice_ends = started + SLICE_LENGTH;
    for (;;) {
        const proto_scan_result scan = inbox_scan(inbox, dispatch_message_limit(call));
        if (scan != PROTO_SCAN_DONE) {
            if (scan != PROTO_SCAN_NO_MEMORY) return run_dry(connection, workspace, scan);
            parse_or_skip(connection, call);
        }
        if (started >= slice_ends || has_written_enough(connection, workspace->out.size)) {
            return CONNECTION_READY;
        }
        atomic_store_explicit(&connection->following, inbox->start + inbox->scan.size,
                              memory_order_relaxed);
        request request;
        outcome outcome;
        connection_state next = answer(connection, call, &request, &outcome);
        if (next != CONNECTION_RUNNING) return next;
        const uint64_t ended = read_clock(worker);
        next = finish_request(connection, workspace, &request, outcome, started, ended);
        if (next != CONNECTION_RUNNING) return next;
        if (inbox->bytes.size - inbox->start > QUICK_PARSE) unlock_world(connection);
        started = ended;
    }
}

bool time_slice_begin(connection *connection, workspace *workspace)
{
    if (connection->granted && !connection->gate) connection->has_lock = true;
    connection->granted = false;
    if (connection->broken || connection_is_backed_up(connection)) {
        unlock_world(connection);
        time_slice_leave_gate(connection);
        connection->starved.size = 0;
        connection_enter(connection, connection->broken ? CONNECTION_ENDING : CONNECTION_BACKED_UP);
        return false;
    }
    connection->state = CONNECTION_RUNNING;
    atomic_store_explicit(&connection->following, connection->inbox.start, memory_order_relaxed);
    workspace->connection = connection;
    workspace->call.session = &connection->session;
    workspace->fault.code = PROTO_OK;
    return true;
}

void time_slice_run(workspace *workspace)
{
    connection *connection = workspace->connection;
    if (connection->starved.size) {
        connection->out_of_room =
            !make_room(connection, connection->starved, connection->shortages++);
        connection->starved.size = 0;
    }
    const connection_state next = connection->next_state = run_requests(connection, workspace);
    unlock_world(connection);
    if (next == CONNECTION_PARKED || next == CONNECTION_IN_POOL) return;
    time_slice_leave_gate(connection);
    inbox_trim_tokens(&connection->inbox, worker_keep_bytes(connection->worker));
}

void time_slice_end(workspace *workspace)
{
    connection *connection = workspace->connection;
    worker *worker = connection->worker;
    connection_state next = connection->next_state;
    if (next == CONNECTION_READING && worker->stopping) next = CONNECTION_ENDING;
    connection_send(connection, &workspace->out);
    if (workspace->fault.code != PROTO_OK) {
        connection_throw_out(connection, &workspace->fault);
        return;
    }
    connection_enter(connection, next);
    if (next == CONNECTION_IN_POOL) {
        pool_job_submit(connection);
        return;
    }
    inbox_trim(&connection->inbox, worker_keep_bytes(worker));
    if (connection->granted) worker_line_up(worker, connection);
}
