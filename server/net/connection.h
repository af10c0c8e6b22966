/* One client. connection.c moves its bytes and ends its life; time_slice.c runs its requests. */
#ifndef CAROM_SERVER_NET_CONNECTION_H
#define CAROM_SERVER_NET_CONNECTION_H

#include "server/net/inbox.h"
#include "server/net/worker.h"

typedef enum connection_state {
    CONNECTION_READING,   /* has no whole request */
    CONNECTION_RUNNING,   /* never entered: a step says so when the time slice goes on */
    CONNECTION_READY,     /* has had its time slice, and is in line for another */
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

    session session;
    inbox inbox;
    size_t unsent;      /* bytes of memory that hold replies for the client */
    size_t undelivered; /* bytes that the client had yet to take at the last check */
    uv_shutdown_t shutdown;

    /* The world of the last request, which is mostly that of the next. It stays locked from one
     * request to the next within a time slice. */
    world_entry *entry;
    bool has_lock;
    world_entry *gate; /* the world at whose gate its request waits, or which it has passed */
    world_entry_waiter waiter;

    uint64_t opened, last_input, last_output; /* by worker_now */
    uint64_t last_slice;                      /* by the loop's clock */
    uint64_t slice_ends;                      /* by clock_roughly */
} connection;

/* It has not given a token that is needed. */
static inline bool connection_is_unauthenticated(const connection *connection)
{
    return connection->session.access == ACCESS_NONE;
}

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

/* Runs requests until there are none, one has to wait, or its time slice is over. */
void connection_run_slice(connection *connection);

#endif
