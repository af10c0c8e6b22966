/* A world's indexes, which answer as one. A box is in the grid, the quadtree or `sorted_movers`. */
#ifndef CAROM_INDEX_BROADPHASE_H
#define CAROM_INDEX_BROADPHASE_H

#include "index/packet.h"
#include "index/sorted_grid.h"

typedef struct broadphase {
    grid grid;
    quadtree tree;
    bool tree_is_static; /* then its boxes are never paired with each other */
    sorted_grid sorted_movers;
    sorted_grid sorted_statics; /* empty, or a copy of the tree at `sorted_version` */
    uint64_t sorted_version;
} broadphase;

static inline size_t broadphase_mover_count(const broadphase *index)
{
    return (size_t)index->grid.pool.count + index->sorted_movers.count;
}

/* Whether `sorted_statics` may be searched in place of the tree. */
static inline bool broadphase_has_tree_copy(const broadphase *index)
{
    return index->sorted_statics.count && index->sorted_version == index->tree.version;
}

static inline bool broadphase_pairs_with_copy(const broadphase *index)
{
    return broadphase_has_tree_copy(index) &&
           index->sorted_statics.has_filters == index->sorted_movers.has_filters;
}

/* Each of these searches to the end, and returns false if it was stopped. */

/* Leaves the last flush to the caller. */
static inline bool broadphase_find_movers(const broadphase *index, finder *finder)
{
    return (index->grid.pool.count == 0 || grid_find(&index->grid, finder)) &&
           sorted_grid_find(&index->sorted_movers, finder);
}

static inline bool broadphase_find(const broadphase *index, finder *finder)
{
    return broadphase_find_movers(index, finder) &&
           (index->tree.pool.count == 0 || quadtree_find(&index->tree, finder)) &&
           finder_flush(finder);
}

static inline bool broadphase_cast_movers(const broadphase *index, cast *cast)
{
    return (index->grid.pool.count == 0 || grid_cast(&index->grid, cast)) &&
           sorted_grid_cast(&index->sorted_movers, cast);
}

static inline bool broadphase_cast_tree(const broadphase *index, cast *cast)
{
    if (broadphase_has_tree_copy(index)) return sorted_grid_cast(&index->sorted_statics, cast);
    return index->tree.pool.count == 0 || quadtree_cast(&index->tree, cast);
}

/* The level goes first, since its walls cut most casts short. */
static inline bool broadphase_cast(const broadphase *index, cast *cast)
{
    return broadphase_cast_tree(index, cast) && broadphase_cast_movers(index, cast);
}

/* Many probes at once go to the sorted grids in batches, and to the rest one by one. */

static inline bool broadphase_cast_sorted(const broadphase *index, cast_batch *batch)
{
    return (!broadphase_has_tree_copy(index) ||
            sorted_grid_cast_batch(&index->sorted_statics, batch)) &&
           sorted_grid_cast_batch(&index->sorted_movers, batch);
}

static inline bool broadphase_has_unsorted(const broadphase *index)
{
    return index->grid.pool.count || (index->tree.pool.count && !broadphase_has_tree_copy(index));
}

static inline bool broadphase_cast_unsorted(const broadphase *index, cast *cast)
{
    return (broadphase_has_tree_copy(index) || quadtree_cast(&index->tree, cast)) &&
           (index->grid.pool.count == 0 || grid_cast(&index->grid, cast));
}

static inline bool broadphase_find_unsorted(const broadphase *index, finder *finder)
{
    return (broadphase_has_tree_copy(index) || quadtree_find(&index->tree, finder)) &&
           (index->grid.pool.count == 0 || grid_find(&index->grid, finder)) && finder_flush(finder);
}

/* Between them, these two find each pair once. The second takes those that are wholly within the
 * sorted grids, with `doubted` as in sorted_grid_pairs. */
bool broadphase_pairs(const broadphase *index, pairer *pairer);
bool broadphase_sorted_pairs(const broadphase *index, uint32_t doubted, collector *collector);

#endif
