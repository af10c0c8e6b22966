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

#include "index/search.h"

enum { GRID_MAX_LEVELS = 10 };

/* Cell coordinates stop here. Up to it float places a corner to a sixteenth of a cell, so a box no
 * wider than GRID_FILL cells never reaches past the next cell. */
#define GRID_MAX_CELL 0x1p21f
#define GRID_FILL 0.85f

/* Adding this to a float within GRID_MAX_CELL rounds it to a whole number. */
#define GRID_ROUNDER 0x1.8p23f

typedef struct grid_level {
    float rate;  /* cells to a unit; 0 on the last level */
    float reach; /* the size of the largest box that it has held */
    float limit; /* the size of the largest that it takes */
    uint32_t count;
    uint32_t first, buckets; /* its heads are these blocks */
    uint32_t strides[3];
    int32_t low[3], high[3]; /* the cells that it has used */
} grid_level;

/* Signs of how well the layout suits the boxes. */
typedef struct grid_health {
    uint32_t count;
    uint32_t misfits; /* boxes on the last level */
    float overflow;   /* overflow blocks to a box */
    float companions; /* boxes to a cell in use */
} grid_health;

typedef struct grid {
    pool pool;
    const struct kernels *kernels;
    float cell; /* of the first level, as the user set it; 0 to follow the boxes */
    uint32_t level_count;
    grid_level levels[GRID_MAX_LEVELS];
    grid_health tuned; /* just after the layout was chosen */
    uint32_t changes;  /* of cell, since its health was last looked at */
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
bool grid_pairs(const grid *grid, pairer *pairer);

/* Cell n is centred on n / rate. */
static inline int32_t grid_cell(const grid_level *level, float coordinate)
{
    float cell = coordinate * level->rate;
    cell = cell > -GRID_MAX_CELL ? cell : -GRID_MAX_CELL;
    cell = cell < GRID_MAX_CELL ? cell : GRID_MAX_CELL;
    return (int32_t)((cell + GRID_ROUNDER) - GRID_ROUNDER);
}

/* Counted from the level's first. */
SPECIALISED uint32_t grid_bucket(const grid_level *level, const int32_t cell[3], int dims)
{
    uint64_t sum = 0;
    for (int axis = 0; axis < dims; axis++) {
        sum += (uint64_t)(cell[axis] + 2 * (int32_t)GRID_MAX_CELL) * level->strides[axis];
    }
    return (uint32_t)(sum % level->buckets);
}

/* Takes a box out of its cell and files it anew. */
void grid_refile(grid *grid, uint32_t handle, corner min, corner max);

SPECIALISED void grid_move_corners(grid *grid, uint32_t handle, corner min, corner max, int dims)
{
    typedef int64_t halves __attribute__((vector_size(16)));
    uint32_t place = pool_places(&grid->pool)[handle];
    const grid_level *level = &grid->levels[place >> PLACE_TAG_SHIFT];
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

#endif
