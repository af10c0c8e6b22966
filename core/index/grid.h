/* The grid hash: for boxes that move.
 *
 * It has a few levels, each with a cell size of its own. A box lives on the finest level whose
 * cells are larger than it, in the one cell that holds its min corner, so most moves only overwrite
 * four floats. Cell (x, y, z) maps to the bucket (x + y * stride + z * stride') modulo the bucket
 * count: neighbours stay neighbours in memory, and space has no edge. Cells that share a bucket are
 * told apart by the boxes themselves. The last level is one bucket, which takes what fits nowhere
 * else. */
#ifndef CAROM_INDEX_GRID_H
#define CAROM_INDEX_GRID_H

#include "index/grid_layout.h"
#include "index/search.h"

typedef struct grid {
    pool pool;
    const struct kernels *kernels;
    grid_layout layout;
} grid;

void grid_init(grid *grid, int dims, float cell, bool simd);
void grid_free(heap *heap, grid *grid);

/* Afterwards up to `room` boxes with handles below `handle_count` can come, move and go. */
bool grid_reserve(heap *heap, grid *grid, uint32_t room, uint32_t handle_count);

/* Keeps the memory and the layout. */
void grid_clear(grid *grid);

void grid_insert(grid *grid, uint32_t handle, const bounds *box);

enum { GRID_BATCH = 32 };

typedef struct grid_filing {
    uint32_t handle;
    bounds box;
} grid_filing;

/* Up to GRID_BATCH. It is quicker than one by one, since their blocks are fetched together. */
void grid_insert_many(grid *grid, const grid_filing *filings, size_t count);

void grid_remove(grid *grid, uint32_t handle);

/* Chooses the layout anew if the boxes have outgrown it. Call it after a run of changes: it is
 * amortised constant time for each. Without the memory, the grid stays as it is. */
void grid_settle(heap *heap, grid *grid);

/* These return false if stopped. What is left in a batch is the caller's to flush. */
bool grid_find(const grid *grid, finder *finder);
bool grid_cast(const grid *grid, cast *cast);

/* Takes a box out of its cell and files it anew. */
void grid_refile(grid *grid, uint32_t handle, corner min, corner max);

SPECIALISED void grid_move_corners(grid *grid, uint32_t handle, corner min, corner max, int dims)
{
    typedef int64_t halves __attribute__((vector_size(16)));
    uint32_t place = pool_places(&grid->pool)[handle];
    const grid_level *level = &grid->layout.levels[place >> PLACE_TAG_SHIFT];
    float *rows = (float *)pool_block(&grid->pool, place_block(place), dims)->rows + place % LANES;

    corner was = corner_of(rows, (size_t)2 * LANES, dims);
    halves leaves =
        (halves)((was * level->rate + GRID_ROUNDER != min * level->rate + GRID_ROUNDER) |
                 (level->reach < max - min));
    if (UNLIKELY(leaves[0] | (dims == 3 ? leaves[1] : 0))) {
        grid_refile(grid, handle, min, max);
        return;
    }
    for (size_t axis = 0; axis < (size_t)dims; axis++) {
        rows[2 * axis * LANES] = min[axis];
        rows[(2 * axis + 1) * LANES] = max[axis];
    }
}

SPECIALISED void grid_move(grid *grid, uint32_t handle, const bounds *box, int dims)
{
    grid_move_corners(grid, handle, corner_of(box->min, 1, dims), corner_of(box->max, 1, dims),
                      dims);
}

/* Asks ahead for the cells of the finest level that a search of a small region will begin with. */
void grid_prefetch(const grid *grid, const bounds *region);

/* Calls `visit` for each box of a level, with neighbours together, and `end_bucket` after those of
 * each bucket. Either returns false to stop, and then so does this. */
SPECIALISED bool grid_visit_level(const grid *grid, const grid_level *level,
                                  bool (*visit)(void *user, uint32_t handle),
                                  bool (*end_bucket)(void *user), void *user)
{
    for (uint32_t bucket = 0; bucket < level->buckets; bucket++) {
        for (uint32_t number = level->first + bucket; number != NO_BLOCK;) {
            const block *block = pool_block(&grid->pool, number, grid->pool.dims);
            for (uint32_t lane = 0; lane < block->count; lane++) {
                if (!visit(user, block->handles[lane])) return false;
            }
            number = block->next;
        }
        if (!end_bucket(user)) return false;
    }
    return true;
}

#endif
