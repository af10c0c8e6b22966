/* A past tick, made searchable: the bodies that have changed since, and a grid of where they were.
 * All other bodies are found in the world's own index.
 *
 * Each player shoots at a moment of their own, so a rewind index that blends indexes its bodies'
 * whole way to the next tick, and serves every fraction. Rewind indexes are kept while they are in
 * use, and catch up with later changes, so a game that rewinds a dozen ticks builds one new rewind
 * index a tick. */
#ifndef CAROM_WORLD_REWIND_INDEX_H
#define CAROM_WORLD_REWIND_INDEX_H

#include "world/world.h"

/* A record or a copy in the history. */
typedef struct reference {
    uint32_t frame; /* in the ring */
    uint32_t number;
} reference;

#define NO_FRAME UINT32_MAX

/* Where a reference is NO_FRAME, that part of the body is still as the world has it. */
typedef struct rewind_entry {
    uint32_t slot; /* and the RECORD_ bits of `pose`; RECORD_JUMPED wherever it is not blended */
    reference pose, next_pose, keys;
} rewind_entry;

typedef struct rewind_index {
    uint64_t tick; /* 0 if it holds none */
    bool blends;

    buffer entries;
    uint32_t entry_count;
    buffer entry_numbers; /* by slot; 0 for none, else one more than the entry's */
    uint32_t slot_count;
    buffer former_ids; /* sorted keys, id over slot, of the entries that have `keys` */
    uint32_t former_count;
    grid grid;
    bool covers_grid; /* every body in the world's grid has changed since; that can only stay so */

    /* How far it has read the history. */
    uint64_t read_tick;
    uint32_t read_poses, read_copies;

    uint64_t used_rewind, used_tick;
    heap heap;
} rewind_index;

/* NULL for a slot that has not changed. */
static inline const rewind_entry *rewind_index_find(const rewind_index *past, uint32_t slot)
{
    uint32_t number = ((const uint32_t *)past->entry_numbers.data)[slot];
    return number ? (const rewind_entry *)past->entries.data + (number - 1) : NULL;
}

/* The body's keys and local pose. Its core is not yet derived. */
body rewind_index_body(const carom_world *world, const rewind_entry *entry, double share);

/* A short cut to the derived core of a ball that has only moved. False for any other body. */
bool rewind_index_plain_ball(const carom_world *world, const rewind_entry *entry, double share,
                             body_core *ball);

/* The keys that the slot's body had, or NULL if they are still those of now. */
static inline const body_copy *rewind_index_copy(const carom_world *world, const rewind_index *past,
                                                 uint32_t slot)
{
    const rewind_entry *entry = rewind_index_find(past, slot);
    if (!entry || entry->keys.frame == NO_FRAME) return NULL;
    const body_copy *copies = world->history.frames[entry->keys.frame].copies.data;
    return &copies[entry->keys.number];
}

/* The slot that the id had, or NO_SLOT. */
uint32_t rewind_index_find_id(const carom_world *world, const rewind_index *past, carom_id id);

/* Lets go of the rewind indexes that have not been used for a while. Call when a tick closes. */
void rewind_indexes_age(carom_world *world);

void rewind_indexes_free(carom_world *world);
size_t rewind_indexes_memory(const carom_world *world);

#endif
