/* A thread with a loop, and the connections that it serves. */
#ifndef CAROM_SERVER_NET_WORKER_H
#define CAROM_SERVER_NET_WORKER_H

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

typedef struct worker {
    server *server;
    metrics *metrics;
    uint64_t slow_request; /* in nanoseconds */
    uv_thread_t thread;
    uv_loop_t loop;

    /* What each connection uses in its time slice. */
    call call;
    proto_buffer out;
    char bin[16 << 10]; /* for input that is thrown away */

    struct connection *connections;
    connection_line line; /* for another time slice */
    uv_idle_t line_runner;
    uv_timer_t checker;
    uint64_t next_check, stop_deadline; /* by the loop's clock */
    uint64_t held_up;                   /* milliseconds by which all checks so far were late */
    size_t last_trim;                   /* the memory in use after it */
    bool stopping;
    bool buffers_used; /* the large ones, since the last check */

    /* What other threads hand over. */
    wakeup_pipe wakeup;
    uv_mutex_t mutex;
    proto_buffer new_sockets;
    connection_line woken;
    bool check_wanted, stop_wanted;
    atomic_size_t admitted, refused;
} worker;

/* ---- From any thread ---- */

/* Returns 0, or an error of libuv's and leaves nothing to free. */
int worker_start(worker *worker, server *server, metrics *metrics);

/* Hands it a client, whose descriptor it will close. */
void worker_adopt(worker *worker, accepted_socket accepted);

/* Gives a time slice to a parked connection. */
void worker_wake(worker *worker, struct connection *connection);

/* Has it apply the timeouts; call this every WORKER_CHECK_MS. With a timer of its own running, the
 * kernel would set and cancel an alarm for each of its waits, and so for each lone request. */
void worker_check(worker *worker);

enum { WORKER_CHECK_MS = 500 };

/* It answers what has arrived, and then its thread ends. */
void worker_stop(worker *worker);
void worker_join(worker *worker);

/* ---- From its own ---- */

/* Milliseconds, less those for which the loop was held up: clients could not be heard then, so
 * that time counts toward no timeout. It steps back when a check finds that it was late. */
static inline uint64_t worker_now(const worker *worker)
{
    return uv_now(&worker->loop) - worker->held_up;
}

void worker_line_up(worker *worker, struct connection *connection);

/* A client that it was handed has gone. */
void worker_count_out(worker *worker, bool admitted);

/* How large an empty buffer may stay between time slices. */
size_t worker_keep_bytes(const worker *worker);

/* `scale` is the bytes of the time slice's requests, replies and world: how large its buffers may
 * be. */
void worker_end_slice(worker *worker, size_t scale);

#endif
