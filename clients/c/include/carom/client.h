/* libcarom-client: a connection to a Carom server, or to the nodes of a cluster.
 *
 * Requests wait in a queue, and their answers come back in the order asked. One thread at a time
 * may use a client. Once its buffers have grown to fit the traffic, a call allocates nothing. */
#ifndef CAROM_CLIENT_H
#define CAROM_CLIENT_H

#include <carom/value.h>

CAROM_BEGIN_DECLS

typedef struct carom_client carom_client;

typedef enum carom_code {
    CAROM_CODE_OK,

    /* The server's answers, as the protocol names them. */
    CAROM_CODE_BAD_REQUEST,
    CAROM_CODE_UNKNOWN_METHOD,
    CAROM_CODE_UNKNOWN_WORLD,
    CAROM_CODE_UNKNOWN_ID,
    CAROM_CODE_BAD_ARGS,
    CAROM_CODE_EXISTS,
    CAROM_CODE_EXPIRED,
    CAROM_CODE_CONFLICT,
    CAROM_CODE_TOO_LARGE,
    CAROM_CODE_OUT_OF_MEMORY,
    CAROM_CODE_UNAUTHORIZED,
    CAROM_CODE_STORAGE,
    CAROM_CODE_MOVED,
    CAROM_CODE_UNAVAILABLE,

    /* The client's own. */
    CAROM_CODE_OTHER = 100,  /* a server's code that is newer than this library: see `name` */
    CAROM_CODE_UNREACHABLE,  /* no connection could be made */
    CAROM_CODE_DISCONNECTED, /* the connection was lost before the answer */
    CAROM_CODE_TIMEOUT,
    CAROM_CODE_BAD_REPLY, /* the peer does not speak the protocol */
    CAROM_CODE_MISUSE,    /* such as receiving with nothing asked */
    CAROM_CODE_NOT_READY, /* from carom_client_poll alone; no failure */
} carom_code;

typedef struct carom_error {
    carom_code code;
    bool outcome_unknown; /* a write that may or may not have happened; it was not repeated */
    char name[32];        /* the code as the wire spells it, such as "bad_args" */
    char message[512];
} carom_error;

/* All zero, or NULL, gives the defaults. */
typedef struct carom_client_options {
    /* "host", "host:port", "[::1]:port" or "unix:PATH"; or a cluster's nodes with commas in
     * between. The default is "127.0.0.1:7733". */
    const char *address;
    const char *token;
    /* How long to wait for a connection, and for each answer, retries included. The default is
     * 10000; negative is for ever. */
    int timeout_ms;
    /* True: report a lost connection, `moved` and `unavailable` instead of asking again. */
    bool no_retry;
} carom_client_options;

/* Connects to the first address that answers, and gives the token. Returns NULL on failure, and
 * fills in `error` unless that is NULL. */
CAROM_API carom_client *carom_client_connect(const carom_client_options *options,
                                             carom_error *error);

/* Abandons whatever is unanswered. Takes NULL. */
CAROM_API void carom_client_close(carom_client *client);

/* Why the last call that failed did. */
CAROM_API const carom_error *carom_client_error(const carom_client *client);

CAROM_API void carom_client_set_timeout(carom_client *client, int timeout_ms);

/* ---- Asking ---- */

/* Starts a request, in place of any that was started and not ended. `world` is NULL for a server
 * method. Write one map of arguments, or nothing, and end with carom_client_call or _send. */
CAROM_API carom_writer *carom_client_begin(carom_client *client, const char *method,
                                           const char *world);

/* Ends the request and waits for its answer. No other may be pending. `result` may be NULL.
 *
 * A result points into the client's buffers. It lasts until the next call that waits, polls or
 * flushes, so it can be written into the next request. */
CAROM_API carom_code carom_client_call(carom_client *client, const carom_value **result);

/* Ends the request and queues it, with no I/O: all that are queued leave together. */
CAROM_API carom_code carom_client_send(carom_client *client);

/* Waits for the answer to the oldest pending request, sending the queue meanwhile. Whatever it
 * returns, that request is no longer pending. */
CAROM_API carom_code carom_client_receive(carom_client *client, const carom_value **result);

/* Sends as much of the queue as the sockets take just now. Failures show when receiving. */
CAROM_API void carom_client_flush(carom_client *client);

/* The number of requests that were sent and not yet received. */
CAROM_API size_t carom_client_pending(const carom_client *client);

/* ---- In an event loop ---- */

/* As carom_client_receive, but gives CAROM_CODE_NOT_READY instead of waiting for an answer. It
 * does wait while it makes a new connection. */
CAROM_API carom_code carom_client_poll(carom_client *client, const carom_value **result);

typedef struct carom_client_wait {
    int socket;          /* poll again when it is readable; -1 for none */
    uint64_t connection; /* differs for each connection, even where the descriptor is reused */
    bool writable;       /* true: also when it is writable */
    int timeout_ms;      /* and at the latest after this long; -1 for never */
} carom_client_wait;

/* What to wait for after CAROM_CODE_NOT_READY. */
CAROM_API carom_client_wait carom_client_waiting_for(const carom_client *client);

CAROM_END_DECLS

#endif
