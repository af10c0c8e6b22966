/* How the grid picks its levels, cell sizes and strides, and when it picks them again. It looks at
 * nothing but the boxes, so the same changes always give the same layout. */
#ifndef CAROM_INDEX_GRID_LAYOUT_H
#define CAROM_INDEX_GRID_LAYOUT_H

#include "index/grid.h"

/* The level that takes any box, with its one bucket at `first`. */
static inline grid_level grid_last_level(uint32_t first)
{
    return (grid_level){.limit = INFINITY, .first = first, .buckets = 1};
}

grid_health grid_examine(const grid *grid);

/* Takes constant time, amortised over the grid's changes. */
bool grid_is_outgrown(grid *grid);

/* Sets the levels of `planned` to suit the boxes of `current`. False when out of memory. */
bool grid_choose_layout(heap *heap, const grid *current, grid *planned);

#endif
