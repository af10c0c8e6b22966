/* This node's worlds, by name. Any thread may use it. */
#ifndef CAROM_SERVER_WORLDS_REGISTRY_H
#define CAROM_SERVER_WORLDS_REGISTRY_H

#include "proto/wire/error.h"
#include "server/base/memory.h"
#include "server/worlds/world_entry.h"

typedef struct registry {
    uv_mutex_t mutex;
    memory *memory;
    world_entry **buckets;
    size_t bucket_count, count, limit;
    uint64_t seed, last_epoch;
} registry;

bool registry_init(registry *registry, memory *memory, size_t limit);

/* Destroys the worlds too. Nothing else may be using them. */
void registry_free(registry *registry);

/* With a reference for the caller, or NULL. */
world_entry *registry_find(registry *registry, proto_text name);

/* As registry_find, but blocks until it has the lock of a world that is not gone. */
world_entry *registry_acquire(registry *registry, proto_text name);

/* Unlocks and releases. */
void registry_leave(world_entry *entry);

/* Takes a name, for which requests then wait. The entry is locked, has a reference for the caller
 * and a new epoch, but no world: give it one or remove it, and then leave it. PROTO_EXISTS if the
 * name is taken, if only by another such entry. */
proto_code registry_reserve(registry *registry, proto_text name, world_entry **entry,
                            proto_error *error);

/* Frees the name and destroys the world, if any. The caller has the lock, has dealt with the
 * journal, and still has to leave. */
void registry_remove(registry *registry, world_entry *entry);

uint64_t registry_new_epoch(registry *registry);

size_t registry_count(registry *registry);

typedef struct world_list {
    world_entry **items; /* ascending by name, each with a reference */
    size_t count, capacity;
} world_list;

/* Leaves out the worlds that are being made. False when out of memory. */
bool registry_list(registry *registry, world_list *list);

/* In no order: those that have outlived their idle_ttl at the time `now`. */
bool registry_list_idle(registry *registry, uint64_t now, world_list *list);

/* In no order: those that hold more than one tick. */
bool registry_list_with_history(registry *registry, world_list *list);

void registry_list_free(registry *registry, world_list *list);

#endif
