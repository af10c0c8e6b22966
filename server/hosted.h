/* A world as the server holds it: named, counted by reference, and used by one thread at a time.
 *
 * A loop never waits for one: it queues a waiter, and goes on with other connections. Any other
 * thread just blocks. Both are served in the order in which they came. */
#ifndef CAROM_SERVER_HOSTED_H
#define CAROM_SERVER_HOSTED_H

#include <carom/world.h>
#include <stdatomic.h>
#include <uv.h>

#include "proto/wire/text.h"

enum { HOSTED_MAX_NAME = 128 };

typedef struct hosted_waiter {
    struct hosted_waiter *next;
    /* The waiter now has what it asked for. This runs on the thread that gave it up. */
    void (*granted)(struct hosted_waiter *waiter);
} hosted_waiter;

/* Held by one at a time, and passed on in the order of asking. */
typedef struct hosted_queue {
    bool held;
    hosted_waiter *first, *last;
} hosted_queue;

typedef struct hosted {
    proto_text name; /* never changes; `data` is also a C string */

    /* ---- For whoever has the lock ---- */
    carom_world *world; /* NULL once it is gone: look the name up again */
    uint64_t epoch;
    struct journal *journal; /* NULL unless it is durable */
    int64_t claim;           /* in a cluster, the revision of its key in etcd */
    bool in_transit;         /* a hand-over may or may not have moved it */

    /* ---- For any thread ---- */
    _Atomic uint64_t idle_ttl; /* in nanoseconds, or 0 */
    _Atomic uint64_t last_used;
    /* As of the last unlock, so that reports wait for no world. */
    _Atomic uint64_t bodies, tick, memory;
    atomic_int dims; /* 0 while it is being made, and once it is gone */
    atomic_bool durable;
    _Atomic int64_t lease; /* in a cluster, the one on which it is known to be this node's */

    /* ---- Private ---- */
    atomic_size_t references;
    const carom_allocator *allocator;
    struct hosted *next_in_bucket;
    uv_mutex_t mutex;
    hosted_queue lock, gate;
    char name_bytes[];
} hosted;

/* Locked, with one reference and no world. NULL when out of memory. */
hosted *hosted_create(const carom_allocator *allocator, proto_text name);

hosted *hosted_retain(hosted *hosted);
void hosted_release(hosted *hosted);

/* Takes the lock if it is free. If not, queues `waiter`, unless that is NULL. */
bool hosted_try_lock(hosted *hosted, hosted_waiter *waiter);

/* Blocks, so it is never called on a loop. */
void hosted_lock(hosted *hosted);

void hosted_unlock(hosted *hosted);

/* A request passes the gate before it goes to the pool to wait for the lock, so that a busy world
 * ties up one of those threads at most. The gate guards no data. */
bool hosted_try_gate(hosted *hosted, hosted_waiter *waiter);
void hosted_leave_gate(hosted *hosted);

/* Notes a request, at a time from clock_roughly. */
static inline void hosted_touch(hosted *hosted, uint64_t now)
{
    atomic_store_explicit(&hosted->last_used, now, memory_order_relaxed);
}

bool hosted_is_idle(const hosted *hosted, uint64_t now);

#endif
