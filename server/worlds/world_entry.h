/* A world as the server holds it: named, counted by reference, and used by one thread at a time.
 *
 * A loop never waits for one: it queues a waiter, and goes on with other connections. Any other
 * thread just blocks. Both are served in the order in which they came. */
#ifndef CAROM_SERVER_WORLDS_WORLD_ENTRY_H
#define CAROM_SERVER_WORLDS_WORLD_ENTRY_H

#include <carom/world.h>
#include <stdatomic.h>
#include <uv.h>

#include "proto/wire/text.h"

typedef struct world_entry_waiter {
    struct world_entry_waiter *next;
    /* The waiter now has what it asked for. This runs on the thread that gave it up. */
    void (*granted)(struct world_entry_waiter *waiter);
} world_entry_waiter;

/* Held by one at a time, and passed on in the order of asking. */
typedef struct world_entry_queue {
    bool held;
    world_entry_waiter *first, *last;
} world_entry_queue;

typedef struct world_entry {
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
    _Atomic uint32_t ticks_to_keep; /* unless 0, the next unlock cuts the history to this */
    /* As of the last unlock, so that reports wait for no world. */
    _Atomic uint64_t bodies, tick, memory, history_memory;
    _Atomic uint32_t ticks_held;
    atomic_int dims; /* 0 while it is being made, and once it is gone */
    atomic_bool durable;
    _Atomic int64_t lease; /* in a cluster, the one on which it is known to be this node's */

    /* ---- Private ---- */
    atomic_size_t references;
    const carom_allocator *allocator;
    struct world_entry *next_in_bucket;
    uv_mutex_t mutex;
    world_entry_queue lock, gate;
    char name_bytes[];
} world_entry;

/* Locked, with one reference and no world. NULL when out of memory. */
world_entry *world_entry_create(const carom_allocator *allocator, proto_text name);

world_entry *world_entry_retain(world_entry *entry);
void world_entry_release(world_entry *entry);

/* Takes the lock if it is free. If not, queues `waiter`, unless that is NULL. */
bool world_entry_try_lock(world_entry *entry, world_entry_waiter *waiter);

/* Blocks, so it is never called on a loop. */
void world_entry_lock(world_entry *entry);

void world_entry_unlock(world_entry *entry);

/* For whoever has the lock: brings the figures up to date, as an unlock does. */
void world_entry_publish(world_entry *entry);

/* For whoever has the lock: forgets all but `keep` ticks. Returns the bytes freed. */
size_t world_entry_trim_history(world_entry *entry, uint32_t keep);

/* A request passes the gate before it goes to the pool to wait for the lock, so that a busy world
 * ties up one of those threads at most. The gate guards no data. */
bool world_entry_try_gate(world_entry *entry, world_entry_waiter *waiter);
void world_entry_leave_gate(world_entry *entry);

/* Notes a request, at a time from clock_roughly. */
static inline void world_entry_touch(world_entry *entry, uint64_t now)
{
    atomic_store_explicit(&entry->last_used, now, memory_order_relaxed);
}

bool world_entry_is_idle(const world_entry *entry, uint64_t now);

#endif
