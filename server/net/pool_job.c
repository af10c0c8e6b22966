#include "server/net/pool_job.h"

#include "server/base/clock.h"
#include "server/net/time_slice.h"
#include "server/net/worker_group.h"

typedef struct pool_job {
    task task;
    connection *connection;
    request request;
    proto_buffer reply;
    outcome outcome;
    gate_pass pass;
    uint64_t started;
} pool_job;

static void run_job(task *task)
{
    pool_job *job = (pool_job *)task;
    connection *connection = job->connection;
    job->pass.entry = connection->gate;
    job->outcome = server_answer(connection->worker->server, &connection->session, &job->pass,
                                 inbox_message(&connection->inbox), &job->reply);
    connection->gate = job->pass.entry;
    if (!job->pass.refused) time_slice_leave_gate(connection);
    worker_wake(connection->worker, connection);
}

bool pool_job_prepare(connection *connection, const request *request)
{
    memory *memory = &connection->worker->server->memory;
    pool_job *job = memory_take(&memory->vital, sizeof *job);
    if (!job) return false;
    *job = (pool_job){.task.run = run_job,
                      .connection = connection,
                      .request = *request,
                      .reply = proto_buffer_make(&memory->buffers),
                      .started = clock_now()};
    connection->job = job;
    return true;
}

void pool_job_submit(connection *connection)
{
    thread_pool_submit(&connection->worker->group->pool, &connection->job->task);
}

static connection_state deliver(pool_job *job)
{
    connection *connection = job->connection;
    const connection_state next =
        time_slice_finish_request(connection, connection->worker->workspace, &job->request,
                                  job->outcome, job->started, clock_now());
    connection_send(connection, &job->reply);
    return next == CONNECTION_RUNNING ? CONNECTION_READY : next;
}

/* A request that was refused at a gate stays in the inbox, and runs again from its start. */
static connection_state wait_at_gate(connection *connection)
{
    return world_entry_try_gate(connection->gate, &connection->waiter) ? CONNECTION_READY
                                                                       : CONNECTION_PARKED;
}

void pool_job_finish(connection *connection)
{
    pool_job *job = connection->job;
    const connection_state next = job->pass.refused ? wait_at_gate(connection) : deliver(job);
    proto_buffer_free(&job->reply);
    memory_give(&connection->worker->server->memory.vital, job, sizeof *job);
    connection->job = NULL;
    connection_enter(connection, next);
}

typedef struct session_job {
    task task;
    session session;
    const carom_allocator *allocator;
} session_job;

static void end_session(task *task)
{
    session_job *job = (session_job *)task;
    session_end(&job->session);
    memory_give(job->allocator, job, sizeof *job);
}

void pool_job_end_session(worker *worker, session *session)
{
    const carom_allocator *allocator = &worker->server->memory.vital;
    session_job *job = session->transfer ? memory_take(allocator, sizeof *job) : NULL;
    if (!job) {
        session_end(session);
        return;
    }
    *job = (session_job){.task.run = end_session, .session = *session, .allocator = allocator};
    session->transfer = NULL;
    thread_pool_submit(&worker->group->pool, &job->task);
}
