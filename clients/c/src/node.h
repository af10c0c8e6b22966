/* One server, and the connection to it: bytes out, whole replies in. */
#ifndef CAROM_CLIENT_NODE_H
#define CAROM_CLIENT_NODE_H

#include <msgpack.h>

#include "bytes.h"
#include "proto/wire/scan.h"
#include "socket.h"

typedef struct node {
    char address[ADDRESS_CAPACITY];
    int socket;          /* -1 while closed */
    uint64_t connection; /* the client's number for this socket */
    carom_error failure; /* why it last could not be opened, read or written */
    instant shunned_until;
    instant heard_at;
    bool has_spoken; /* on any connection so far */

    size_t in_flight;
    uint64_t rest_offset; /* where in the queue the rest of a half-sent request is */
    size_t rest_size;

    bytes input;
    size_t consumed; /* the front of `input` that was handed out already */
    proto_scan scan;

    double load; /* as last told, and raised by each world placed since; negative if unknown */
} node;

typedef struct reply {
    const char *bytes;
    size_t size;
    bool has_id; /* false: an error after which the server closes the connection */
    uint32_t id;
    const carom_value *error, *result;
} reply;

/* Feeds a scan, within the limits that any reply keeps. */
proto_scan_result message_scan(proto_scan *scan, const char *message, size_t available);

/* Clears the zone and unpacks a whole message into it. */
carom_code reply_unpack(const char *message, size_t size, msgpack_zone *zone, reply *reply);

/* Connects, and says hello if there is a token. The calls below set `failure` when they fail. */
carom_code node_open(node *node, const char *token, msgpack_zone *zone, instant deadline);

/* Keeps the input's memory, into which a result may still point. */
void node_close(node *node);

/* Returns how much the socket took. A broken connection shows at the next read. */
size_t node_write(node *node, const char *data, size_t size);

/* The next reply, or CAROM_CODE_NOT_READY. It lasts until the next read. */
carom_code node_read(node *node, msgpack_zone *zone, reply *reply);

/* Words to end a timeout's message with: a likely cause, or none. */
const char *node_silence_hint(const node *node);

/* Whether node_read has bytes to look at even if the socket has none. */
bool node_has_input(const node *node);

/* Whether a connection with nothing in flight was closed from the other end. */
bool node_hung_up(const node *node);

/* Calls a server method, with `token` as its argument unless that is NULL, and waits for the
 * result. Nothing else may be in flight. */
carom_code node_ask(node *node, const char *method, const char *token, msgpack_zone *zone,
                    instant deadline, const carom_value **result);

#endif
