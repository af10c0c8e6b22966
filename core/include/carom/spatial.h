/* The grid hash and the quadtree on their own, as a broad phase for your items.
 *
 * Each keeps a copy of every item, of the size given at creation, with a box. A handle names an
 * item until it is removed, and may then be used again; with no removals, handles count up from 0
 * after each clear. A handle that is not live is CAROM_UNKNOWN_ID. A box must have min <= max and
 * coordinates within CAROM_MAX_REAL, or it is CAROM_BAD_ARGS.
 *
 * Queries change nothing and allocate nothing, so they may nest and run on many threads. Insert,
 * move, remove and clear only between them. Boxes that touch overlap. */
#ifndef CAROM_SPATIAL_H
#define CAROM_SPATIAL_H

#include <carom/base.h>

CAROM_BEGIN_DECLS

typedef uint32_t carom_handle;

/* These return false to stop. In a pair, a < b. */
typedef bool (*carom_item_visitor)(void *user, carom_handle handle, const void *item);
typedef bool (*carom_pair_visitor)(void *user, carom_handle a, carom_handle b);

/* ---- The grid hash: for many things that move ---- */

typedef struct carom_grid carom_grid;

/* `cell_size` must be > 0; a few times the size of a typical item is best. The grid has no bounds.
 * Boxes too large for a cell go to coarser levels, and the largest few to a list that every query
 * reads. */
CAROM_API carom_status carom_grid_create(float cell_size, size_t item_size,
                                         const carom_allocator *allocator, carom_grid **grid);
CAROM_API void carom_grid_destroy(carom_grid *grid);

/* `item` may be one that carom_grid_get gave. `handle` may be NULL, and so may an item of size 0.
 */
CAROM_API carom_status carom_grid_insert(carom_grid *grid, const void *item, carom_aabb2 box,
                                         carom_handle *handle);
CAROM_API carom_status carom_grid_move(carom_grid *grid, carom_handle handle, carom_aabb2 box);

/* Copies the item to `item`, unless that is NULL. */
CAROM_API carom_status carom_grid_remove(carom_grid *grid, carom_handle handle, void *item);

/* Removes everything and keeps the memory, so filling it anew each frame allocates nothing. */
CAROM_API void carom_grid_clear(carom_grid *grid);

/* The item, until the next insert; NULL if the handle is not live. */
CAROM_API const void *carom_grid_get(const carom_grid *grid, carom_handle handle);
CAROM_API carom_status carom_grid_box_of(const carom_grid *grid, carom_handle handle,
                                         carom_aabb2 *box);
CAROM_API size_t carom_grid_count(const carom_grid *grid);
CAROM_API float carom_grid_cell_size(const carom_grid *grid);

/* Visits each item whose box overlaps `box`, once, in any order. */
CAROM_API carom_status carom_grid_query(const carom_grid *grid, carom_aabb2 box,
                                        carom_item_visitor visit, void *user);

/* Visits each pair of items whose boxes overlap, once, in any order. */
CAROM_API void carom_grid_pairs(const carom_grid *grid, carom_pair_visitor visit, void *user);

/* ---- The quadtree: for things that mostly stay put. Its calls act as the grid's do. ---- */

typedef struct carom_quadtree carom_quadtree;

/* A node with more than `capacity` items (at least 1) splits, down to `max_depth` (at most 20), and
 * a subtree that removals bring down to `capacity` merges back. Items outside `bounds` still work.
 */
CAROM_API carom_status carom_quadtree_create(carom_aabb2 bounds, uint32_t max_depth,
                                             uint32_t capacity, size_t item_size,
                                             const carom_allocator *allocator,
                                             carom_quadtree **tree);
CAROM_API void carom_quadtree_destroy(carom_quadtree *tree);
CAROM_API carom_status carom_quadtree_insert(carom_quadtree *tree, const void *item,
                                             carom_aabb2 box, carom_handle *handle);
CAROM_API carom_status carom_quadtree_move(carom_quadtree *tree, carom_handle handle,
                                           carom_aabb2 box);
CAROM_API carom_status carom_quadtree_remove(carom_quadtree *tree, carom_handle handle, void *item);
CAROM_API void carom_quadtree_clear(carom_quadtree *tree);
CAROM_API const void *carom_quadtree_get(const carom_quadtree *tree, carom_handle handle);
CAROM_API carom_status carom_quadtree_box_of(const carom_quadtree *tree, carom_handle handle,
                                             carom_aabb2 *box);
CAROM_API size_t carom_quadtree_count(const carom_quadtree *tree);

/* 1 for a tree that has not split. */
CAROM_API size_t carom_quadtree_node_count(const carom_quadtree *tree);

CAROM_API carom_status carom_quadtree_query(const carom_quadtree *tree, carom_aabb2 box,
                                            carom_item_visitor visit, void *user);
CAROM_API void carom_quadtree_pairs(const carom_quadtree *tree, carom_pair_visitor visit,
                                    void *user);

CAROM_END_DECLS

#endif
