/* A world's index: a grid and a quadtree that answer as one. */
#ifndef CAROM_INDEX_BROADPHASE_H
#define CAROM_INDEX_BROADPHASE_H

#include "index/packet.h"

typedef struct broadphase {
    grid grid;
    quadtree tree;
    bool tree_is_static; /* then its boxes are never paired with each other */
} broadphase;

static inline target_index target_index_of(const broadphase *index)
{
    return (target_index){&index->grid, 0, index->grid.layout.level_count, &index->tree};
}

/* Each of these searches to the end, flushes, and returns false if it was stopped. */

static inline bool broadphase_find(const broadphase *index, finder *finder)
{
    return (index->grid.pool.count == 0 || grid_find(&index->grid, finder)) &&
           (index->tree.pool.count == 0 || quadtree_find(&index->tree, finder)) &&
           finder_flush(finder);
}

/* The level goes first, since its walls cut most casts short. */
static inline bool broadphase_cast(const broadphase *index, cast *cast)
{
    return (index->tree.pool.count == 0 || quadtree_cast(&index->tree, cast)) &&
           (index->grid.pool.count == 0 || grid_cast(&index->grid, cast));
}

bool broadphase_pairs(const broadphase *index, pairer *pairer);

#endif
