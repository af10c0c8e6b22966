/* A host with its worlds in memory, for one thread, with no clock, disk, tokens or other nodes. An
 * idle_ttl is reported, but ends no world, and `info` counts neither time nor requests. */
#ifndef CAROM_PROTO_METHODS_PLAIN_HOST_H
#define CAROM_PROTO_METHODS_PLAIN_HOST_H

#include "proto/methods/dispatch.h"

typedef struct plain_host {
    host host; /* its limits start as a server's do, and may be changed between requests */
    size_t max_worlds;
    uint64_t last_epoch;  /* each new one is the next number */
    bool compact;         /* results are as in a batch with that key */
    proto_buffer replies; /* to the last plain_host_answer */

    /* ---- Private ---- */
    carom_allocator counted; /* for worlds and their shapes */
    size_t memory;           /* taken through it */
    proto_buffer entries;    /* ascending by name */
    session session;
    call call;
} plain_host;

/* The allocator must outlast the host, which must not move. False when out of memory, and then
 * there is nothing to free. */
bool plain_host_init(plain_host *plain, const carom_allocator *allocator);
void plain_host_free(plain_host *plain);

/* Runs the requests in `bytes`, as dispatch_bytes does. */
outcome plain_host_answer(plain_host *plain, const void *bytes, size_t size);

/* NULL if there is none. */
carom_world *plain_host_world(plain_host *plain, proto_text name);

#endif
