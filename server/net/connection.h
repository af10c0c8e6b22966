/* One client. connection.c moves its bytes and ends its life; time_slice.c runs its requests. */
#ifndef CAROM_SERVER_NET_CONNECTION_H
#define CAROM_SERVER_NET_CONNECTION_H

#include "server/net/inbox.h"
#include "server/net/worker.h"

typedef enum connection_state {
    CONNECTION_READING,   /* has no whole request */
    CONNECTION_RUNNING,   /* is in its time slice */
    CONNECTION_READY,     /* is in line for a time slice */
    CONNECTION_PARKED,    /* waits for a world's lock, or at its gate */
    CONNECTION_IN_POOL,   /* its request runs on a thread that may block */
    CONNECTION_BACKED_UP, /* waits for the client to read its replies */
    CONNECTION_ENDING,    /* runs nothing more, and waits for the client to see its last reply */
    CONNECTION_CLOSING,
} connection_state;

typedef struct connection {
    socket_handle socket;
    worker *worker;
    struct connection *previous, *next; /* among the worker's */
    struct connection *next_in_line;

    connection_state state;
    bool admitted;    /* counts toward --max-connections */
    bool reading;     /* libuv is watching for input */
    bool input_ended; /* nothing more will be read */
    bool shut_down;   /* all output is with the system */
    bool broken;      /* to be closed as soon as nothing waits on its behalf */
    bool granted;     /* the lock or gate that its time slice asked for has been passed to it */

    size_t unsent;      /* bytes of memory that hold replies for the client */
    size_t undelivered; /* bytes that the client had yet to take at the last check */
    uv_shutdown_t shutdown;
    uint64_t opened, last_input, last_output; /* by worker_now */

    /* ---- The rest is its time slice's while it runs, or its job's. The loop may still read the
     * inbox's bytes from `following` on. ---- */
    session session;
    inbox inbox;
    atomic_size_t following; /* where the message after the one that runs or waits begins */
    uint64_t arrived;        /* by clock_now, with keeps_time: since when its messages wait */
    connection_state next_state;
    struct pool_job *job;

    /* The world of the last request, which is mostly that of the next. It stays locked from one
     * request to the next within a time slice. */
    world_entry *entry;
    bool has_lock;
    world_entry *gate; /* the world at whose gate its request waits, or which it has passed */
    world_entry_waiter waiter;

    /* The inbox could not grow. The loop may not wait, so a time slice makes room for it. */
    memory_refusal starved; /* of size 0 unless that is to be done */
    unsigned shortages;     /* in a row */
    bool out_of_room;       /* none could be made */
} connection;

/* It has not given a token that is needed. */
static inline bool connection_is_unauthenticated(const connection *connection)
{
    return connection->session.access == ACCESS_NONE;
}

/* Whether the next message, which need not be whole, names a method that is PROTO_URGENT. */
bool connection_is_urgent(const connection *connection);

/* Takes over the descriptor. One that is not admitted is told so, and closed. */
void connection_open(worker *worker, accepted_socket accepted);

/* For when too many are being refused already: writes the error, and closes the descriptor without
 * waiting for the client to see it. Any thread may call it. */
void connection_reject(server *server, int descriptor);

/* Sends the bytes, and leaves the buffer empty. */
void connection_send(connection *connection, proto_buffer *out);

/* Whether so much is unsent that no more requests should run. */
bool connection_is_backed_up(const connection *connection);

/* Reads or not, as the state needs. A broken connection is closed instead, if it can be. */
void connection_enter(connection *connection, connection_state state);

/* Sends a last error, in answer to the next message if that has a msgid, and ends. */
void connection_throw_out(connection *connection, const proto_error *error);

/* Applies the timeouts, and frees what has lain unused. */
void connection_check(connection *connection);

/* The server is stopping: answers what has arrived, and ends. With `at_once`, just closes.
 * It is called again and again until the connection has gone. */
void connection_stop(connection *connection, bool at_once);

/* Its time slice goes on without the loop, which must not hear from it meanwhile. */
void connection_stop_reading(connection *connection);

/* Touches the worlds of the request that it is held up at, and of the one after. */
void connection_touch_awaited(connection *connection);

/* ---- When memory is short ---- */

/* Frees the buffers that it is not using, and returns their size. */
size_t connection_free_idle(connection *connection);

/* The bytes of unfinished messages and unread replies that connection_evict would free. */
size_t connection_hoard(const connection *connection);

/* Whether the client has for a while neither sent more of a message nor read any of its replies. */
bool connection_is_stalled(connection *connection);

void connection_evict(connection *connection);

#endif
