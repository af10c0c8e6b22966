/* The inside of a carom_client: a queue of requests whose bytes are kept until they are answered,
 * so that one that a node turns away can be sent again. Calls go one way: receive.c to
 * transmit.c to client.c. */
#ifndef CAROM_CLIENT_CLIENT_H
#define CAROM_CLIENT_CLIENT_H

#include "cluster.h"
#include "writer.h"

typedef enum request_state {
    REQUEST_QUEUED,
    REQUEST_SENT,     /* at least in part */
    REQUEST_ANSWERED, /* out of turn: the reply is in `stash` */
    REQUEST_REFUSED,  /* the same, and the reply says to ask again */
    REQUEST_FAILED,   /* for the reason in its node's `failure` */
} request_state;

typedef struct request {
    uint64_t offset; /* of its bytes, counted from the first that the client ever queued */
    size_t size;
    world_key world;
    world_key source; /* the world that a `create` copies */
    node *node;
    char *stash;
    size_t stash_size;
    request_state state;
    bool writes;
    bool writes_if_asked;
    bool makes_world;
    bool drains;
    bool may_have_run; /* a write that took effect or may have, once it is no longer in flight */
} request;

/* How far the oldest request has come. It starts as all zero. */
typedef struct attempt {
    instant deadline;
    instant resume_at; /* nothing is sent before this */
    unsigned retries;
    node *awaited; /* whose socket to wait on; NULL while backing off */
} attempt;

struct carom_client {
    cluster cluster;
    int timeout_ms;
    bool retry;
    carom_error error;

    carom_writer output;  /* the pending requests' bytes, then the draft's */
    uint64_t output_base; /* the offset of its first byte */
    bytes queue;          /* an array of requests */
    size_t oldest;        /* the first in it that is pending */
    size_t unsent;        /* none before this one is REQUEST_QUEUED */
    uint32_t oldest_id;   /* ids count up from there */
    attempt attempt;

    bool drafting;
    request draft;
    size_t params_at, args_at; /* from the draft's start */

    msgpack_zone zone; /* holds the last result */
    char *held;        /* the stash that it points into, if any */
};

static inline request *queue_items(const carom_client *client)
{
    return (request *)(void *)client->queue.data;
}

static inline size_t queue_end(const carom_client *client)
{
    return client->queue.size / sizeof(request);
}

static inline char *output_at(const carom_client *client, uint64_t offset)
{
    return client->output.bytes.data + (offset - client->output_base);
}

static inline bool is_half_sent(const request *request)
{
    const node *node = request->node;
    return node->rest_size &&
           node->rest_offset + node->rest_size == request->offset + request->size;
}

void client_discard_draft(carom_client *client);

#endif
