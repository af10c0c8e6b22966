/* A loop, and the connections that it serves.
 *
 * One thread at a time has the loop. It runs requests between polls, never inside a callback of
 * libuv's, and lets go of the loop meanwhile. If a request takes long, another thread takes the
 * loop over and serves the other connections. The first finishes its time slice undisturbed, and
 * sends the connection back. So no request has to be foreseen to be long, or be run twice. */
#ifndef CAROM_SERVER_NET_WORKER_H
#define CAROM_SERVER_NET_WORKER_H

#include "server/base/thread_pool.h"
#include "server/host/server.h"
#include "server/net/wakeup_pipe.h"

typedef union socket_handle {
    uv_handle_t handle;
    uv_stream_t stream;
    uv_tcp_t tcp;
    uv_pipe_t pipe;
} socket_handle;

/* A client that was just accepted. */
typedef struct accepted_socket {
    int descriptor;
    bool is_tcp, admitted;
} accepted_socket;

typedef struct connection_line {
    struct connection *first, *last;
} connection_line;

/* What a time slice works with. It stays with a slice that loses its loop. */
typedef struct workspace {
    call call;
    call_extras extras;
    proto_buffer out;
    struct connection *connection; /* whose slice it is in */
    proto_error fault;             /* for which the client is to be thrown out, if any */
    struct workspace *next;
    metrics metrics;
} workspace;

typedef struct worker {
    task takeover; /* runs the loop, if slice number `overdue` still has not ended */
    struct worker_group *group;
    server *server;
    uint64_t slow_request; /* in nanoseconds */
    bool keeps_time;       /* for /metrics */

    /* ---- For the thread that has the loop ---- */
    uv_loop_t loop;
    workspace *workspace, *spare_workspaces;
    char bin[16 << 10]; /* for input that is thrown away */

    struct connection *connections;
    connection_line round; /* those that have a time slice before the next poll */
    connection_line line;  /* and after it */
    uv_timer_t checker;
    uint64_t next_check, stop_deadline; /* by the loop's clock */
    uint64_t held_up;                   /* milliseconds by which all checks so far were late */
    size_t last_trim;                   /* the memory in use after it */
    bool polling, stopping;
    bool buffers_used; /* the large ones, since the last check */

    /* ---- For any thread ---- */
    _Atomic uint64_t slice; /* odd while no thread has the loop; whoever makes it even has it */
    _Atomic uint64_t overdue;
    atomic_bool takeover_queued;
    _Atomic uint64_t roll_call_answered; /* the number of the last */
    atomic_size_t admitted, refused;

    /* ---- What other threads hand over ---- */
    wakeup_pipe wakeup;
    uv_mutex_t mutex;
    proto_buffer new_sockets;
    connection_line woken;
    workspace *returned;
    bool check_wanted, stop_wanted;
} worker;

/* ---- From any thread ---- */

/* Returns 0, or an error of libuv's and leaves nothing to free. */
int worker_start(worker *worker, struct worker_group *group);

/* Hands it a client, whose descriptor it will close. */
void worker_adopt(worker *worker, accepted_socket accepted);

/* Whether a long request there would hold up another client. */
static inline bool worker_is_shared(const worker *worker)
{
    return worker->admitted + worker->refused > 1;
}

/* Has another thread take the loop, if `slice` is the number of a time slice that still runs. */
void worker_take_over(worker *worker, uint64_t slice);

/* A parked connection has been granted what it waited for, or its job in the pool is done. */
void worker_wake(worker *worker, struct connection *connection);

/* Has it look for a roll call. */
void worker_nudge(worker *worker);

/* Has it apply the timeouts; call this every WORKER_CHECK_MS. With a timer of its own running, the
 * kernel would set and cancel an alarm for each of its waits, and so for each lone request. */
void worker_check(worker *worker);

enum { WORKER_CHECK_MS = 500 };

/* It answers what has arrived, and then its loop ends. */
void worker_stop(worker *worker);

/* Once no thread can be using it. */
void worker_free(worker *worker);

/* How large an empty buffer may stay between time slices. */
size_t worker_keep_bytes(const worker *worker);

/* ---- From the thread that has the loop ---- */

/* Milliseconds, less those for which the loop was held up: clients could not be heard then, so
 * that time counts toward no timeout. It steps back when a check finds that it was late. */
static inline uint64_t worker_now(const worker *worker)
{
    return uv_now(&worker->loop) - worker->held_up;
}

/* For a time slice after the next poll. */
void worker_line_up(worker *worker, struct connection *connection);

/* A client that it was handed has gone. */
void worker_count_out(worker *worker, bool admitted);

/* Frees the large buffers of its workspaces. */
void worker_trim(worker *worker);

#endif
