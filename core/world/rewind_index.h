/* A past tick, made searchable: the bodies that have changed since, and a grid of where they were.
 * All other bodies are found in the world's own index.
 *
 * Each player shoots at a moment of their own, so an index that blends holds its bodies' whole way
 * to the next tick, and serves every fraction. */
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
    uint32_t layers;  /* the grid has the entries on these; with every bit, those on none too */
    bool covers_grid; /* every body in the world's grid has changed since; that can only stay so */

    /* How far it has read the history. */
    uint64_t read_tick;
    uint32_t read_poses, read_copies;

    uint64_t used_rewind, used_tick;
    carom_view lent; /* what carom_world_rewind last pointed its caller to */
    heap heap;
} rewind_index;

/* NULL for a slot that has not changed. */
static inline const rewind_entry *rewind_index_find(const rewind_index *past, uint32_t slot)
{
    uint32_t number = ((const uint32_t *)past->entry_numbers.data)[slot];
    return number ? (const rewind_entry *)past->entries.data + (number - 1) : NULL;
}

SPECIALISED const pose_record *record_at(const carom_world *world, reference at, int dims)
{
    return frame_record(&world->history.frames[at.frame], at.number, dims);
}

static inline bool is_same_rotation(const float *a, const float *b, int dims)
{
    return a[0] == b[0] && (dims == 2 || (a[1] == b[1] && a[2] == b[2] && a[3] == b[3]));
}

/* A ball with no parent that has only moved is most of what a rewind index holds, and needs just
 * its two positions. Returns its core of now, or NULL for any other body. */
SPECIALISED const body_core *plain_ball_way(const carom_world *world, const rewind_entry *entry,
                                            carom_vec3 *from, carom_vec3 *to, int dims)
{
    const uint32_t plain = BODY_ROUND | BODY_ACTIVE;
    const body_core *core = &world_cores(world)[entry->slot & RECORD_SLOT];
    if (entry->keys.frame != NO_FRAME || (core->flags & (plain | BODY_CHILD)) != plain) return NULL;
    *from = vec_of_column(record_at(world, entry->pose, dims)->values, dims);
    if (entry->slot & RECORD_JUMPED) {
        *to = *from;
    } else if (entry->next_pose.frame == NO_FRAME) {
        *to = core->pos;
    } else {
        *to = vec_of_column(record_at(world, entry->next_pose, dims)->values, dims);
    }
    return core;
}

/* The body's keys and local pose. Its core is not yet derived. */
body rewind_index_body(const carom_world *world, const rewind_entry *entry, double share);

/* A short cut to the derived core of a ball that has only moved. False for any other body. */
bool rewind_index_plain_ball(const carom_world *world, const rewind_entry *entry, double share,
                             body_core *ball);

static inline const body_copy *copy_at(const carom_world *world, reference at)
{
    return (const body_copy *)world->history.frames[at.frame].copies.data + at.number;
}

/* The keys that the slot's body had, or NULL if they are still those of now. */
static inline const body_copy *rewind_index_copy(const carom_world *world, const rewind_index *past,
                                                 uint32_t slot)
{
    const rewind_entry *entry = rewind_index_find(past, slot);
    if (!entry || entry->keys.frame == NO_FRAME) return NULL;
    return copy_at(world, entry->keys);
}

/* A core with the id, layer and keyed flags that the entry's body had. */
static inline const body_core *rewind_entry_keys(const carom_world *world,
                                                 const rewind_entry *entry)
{
    if (entry->keys.frame == NO_FRAME) return &world_cores(world)[entry->slot & RECORD_SLOT];
    return &copy_at(world, entry->keys)->core;
}

/* The slot that the id had, or NO_SLOT. */
uint32_t rewind_index_find_id(const carom_world *world, const rewind_index *past, carom_id id);

#endif
