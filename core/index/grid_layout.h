/* A grid's levels, cell sizes and strides: what they are, how they are picked, and when they are
 * picked again. That depends on nothing but the boxes, so the same changes give the same layout. */
#ifndef CAROM_INDEX_GRID_LAYOUT_H
#define CAROM_INDEX_GRID_LAYOUT_H

#include "index/blocks.h"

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
    float occupancy;  /* boxes to a cell in use */
} grid_health;

typedef struct grid_layout {
    float cell; /* of the first level, as the user set it; 0 to follow the boxes */
    uint32_t level_count;
    grid_level levels[GRID_MAX_LEVELS];
    grid_health tuned; /* just after it was chosen */
    uint32_t changes;  /* of cell, since its health was last looked at */
} grid_layout;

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

/* Just the last level. */
grid_layout grid_layout_initial(float cell);

/* In these, `pool` has the boxes that are filed by `layout`. */

grid_health grid_layout_examine(const grid_layout *layout, const pool *pool);

/* Takes constant time, amortised over the grid's changes. */
bool grid_layout_is_outgrown(grid_layout *layout, const pool *pool);

/* Sets the levels of `planned` to suit the boxes. False when out of memory. */
bool grid_layout_choose(heap *heap, const pool *pool, grid_layout *planned);

#endif
