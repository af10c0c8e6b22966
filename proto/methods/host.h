/* What the methods need of the program that runs them: somewhere to keep worlds, and a few limits.
 *
 * A host has this struct as its first member. plain_host.c is the least that one can be. A function
 * that fails fills in `call->error`. */
#ifndef CAROM_PROTO_METHODS_HOST_H
#define CAROM_PROTO_METHODS_HOST_H

#include <carom/world.h>

#include "proto/schema/schema.h"
#include "proto/wire/buffer.h"

typedef struct call call;
typedef struct host host;

typedef enum access_level { ACCESS_NONE, ACCESS_READ, ACCESS_WRITE } access_level;

/* A world that the calling thread has to itself. */
typedef struct host_world {
    carom_world *world; /* NULL for none, and once it is gone */
    void *entry;        /* the host's own record of it */
} host_world;

/* How a world is kept. */
typedef struct host_terms {
    bool durable;
    uint64_t idle_ttl; /* in nanoseconds, or 0 */
} host_terms;

/* The figures of `info` that change. */
typedef struct host_report {
    double uptime; /* in seconds */
    uint64_t memory, connections, worlds, requests, threads;
} host_report;

/* What only one node of several does. All but `confirm` may block. */
typedef struct host_cluster {
    /* Whether this node may serve the world at this instant. */
    proto_code (*confirm)(call *call, void *entry);
    /* The error for `call->name`, which is not here: PROTO_MOVED with `call->address`,
     * PROTO_UNAVAILABLE or PROTO_UNKNOWN_WORLD. */
    proto_code (*locate)(call *call);
    /* Fails if `call->name` is another node's, or this one takes no new world. */
    proto_code (*admit)(call *call, bool durable);
    /* Copies a world that is not here from its owner. */
    proto_code (*fetch)(call *call, proto_text name, carom_world **copy);

    /* Writes an array, and each item with reply_node. */
    proto_code (*nodes)(call *call);
    /* Clears `call->world` if it has left, even after a failure. */
    proto_code (*migrate)(call *call, proto_text to);
    proto_code (*drain)(call *call, uint64_t *moved);
    proto_code (*adopt)(call *call, const adopt_args *args, proto_text dump);
} host_cluster;

struct host {
    const carom_allocator *worlds, *buffers;
    carom_shape_store *shapes; /* that all its worlds share */
    const char *node_name, *address;
    bool simd;
    uint64_t max_message, max_work, max_pairs;
    uint64_t max_memory; /* only reported, since the allocators keep to it; 0 for none */

    /* ---- Worlds, by name ---- */
    host_world (*find)(call *call, proto_text name);
    /* Serves `world` as `call->name`, or destroys it. */
    proto_code (*add)(call *call, carom_world *world, host_terms terms);
    /* Destroys the call's world and frees its name. */
    proto_code (*drop)(call *call);
    /* Writes an array of their names, ascending. */
    proto_code (*list)(call *call);
    host_report (*report)(host *host);

    /* ---- The call's world. Its epoch is new whenever it starts afresh. ---- */
    host_terms (*terms)(const call *call);
    uint64_t (*epoch)(const call *call);
    void (*renew_epoch)(call *call);

    /* ---- Each of the rest may be NULL ---- */

    /* Ends the use of a world that `find` gave, even one that has been dropped since. */
    void (*release)(void *entry);
    /* Before `find` for the source of a copy. Nothing has changed yet, so a host may fail this in
     * order to run the request again later. */
    proto_code (*before_copy)(call *call, proto_text source);
    /* Before any use of a world that `find` gave, but for dropping it. */
    proto_code (*before_use)(call *call, void *entry);
    /* Before each method that writes to the call's world. */
    proto_code (*before_write)(call *call);
    /* After each request to a world, and before its reply: stores all that it changed, as one unit.
     * Without it no world is durable. */
    proto_code (*commit)(call *call);
    /* The call's tick closed without its events. */
    void (*on_overflow)(call *call);
    /* An op of a batch has run, or was refused. `method` is NULL if it named none. */
    void (*on_op)(call *call, const proto_method *method, proto_code code);
    /* The call's method ran out of memory, and changed nothing. True if some has been freed, which
     * may be history of the call's world, so that it is worth running again. `attempt` counts from
     * 0. A method that may block is not run again: for it, the allocators must make room. */
    bool (*make_room)(call *call, unsigned attempt);
    /* While set, the calling thread may use the memory that is kept for such a method as the
     * call's, which either only reads or is PROTO_URGENT. */
    void (*use_reserve)(const call *call, bool use);
    /* While set, the calling thread may pass the limit on memory. */
    void (*set_freeing)(bool freeing);
    /* Without it, any token may write. */
    access_level (*check_token)(host *host, proto_text token);
    const host_cluster *cluster;
};

#endif
