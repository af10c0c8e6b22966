/* The distinct shapes of one world, with how many of its bodies, past ones included, use each. The
 * set has one reference to each shape, so a world's own comings and goings need no atomics. */
#ifndef CAROM_SHAPE_SHAPE_SET_H
#define CAROM_SHAPE_SHAPE_SET_H

#include "shape/charges.h"
#include "shape/shape.h"

typedef struct shape_use {
    shape *shape; /* NULL in an empty entry */
    uint32_t count;
    carom_id holder;  /* for the journal: a body that had it, and may still */
    uint32_t account; /* in `charges`, for a tile map */
} shape_use;

/* Open addressing with linear probing, at most half full. */
typedef struct shape_set {
    heap *heap;               /* its world's */
    carom_shape_store *store; /* NULL if the world shares with no other */
    hash_key secret;
    int dims;
    shape_use *entries;
    size_t capacity, count;
    size_t bytes; /* of the shapes, each once */

    charges charges;       /* what `bytes` leaves out: the cells of edited tile maps */
    uint32_t edited_count; /* of those, which are not found by content */
} shape_set;

shape_set shape_set_make(heap *heap, carom_shape_store *store, int dims);

/* For a set whose uses have all been released. It can be used again. */
void shape_set_free(shape_set *set);

/* Where its shapes' memory must come from. */
const carom_allocator *shape_set_allocator(const shape_set *set);

/* Each of these three gives one use, or fails for want of memory. */

/* The shape with this content, which passed shape_check. It is built only if neither the set nor
 * its store has one. */
shape *shape_set_intern(shape_set *set, const carom_shape *given);

/* As shape_set_intern, for a shape that is new from shape_create. It takes over the reference. */
shape *shape_set_intern_made(shape_set *set, shape *made);

/* This very shape: one of the set's, one of another set with the same store, or one that is new
 * from shape_create, and will then never be found by content. The caller keeps its reference. */
bool shape_set_hold(shape_set *set, shape *shape);

/* The entry of a shape that is in the set. It lasts until the set next changes. */
shape_use *shape_set_use_of(const shape_set *set, const shape *shape);

/* Below `capacity`, and different for each shape in the set. */
static inline size_t shape_set_index_of(const shape_set *set, const shape *shape)
{
    return (size_t)(shape_set_use_of(set, shape) - set->entries);
}

/* One use more or less of a shape that is in the set. They take NULL. */
void shape_set_retain(shape_set *set, const shape *shape);
void shape_set_release(shape_set *set, shape *shape);

/* The account of the tile map with this address and hash, which may have been freed. NO_ACCOUNT if
 * it is not in the set. */
uint32_t shape_set_account_of(const shape_set *set, uintptr_t address, uint64_t hash);

#endif
