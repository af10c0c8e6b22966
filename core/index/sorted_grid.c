#include "index/sorted_grid.h"

#include "index/kernels.h"

void sorted_grid_init(sorted_grid *grid, bool simd)
{
    *grid = (sorted_grid){.kernels = sorted_kernels_for(simd)};
}

void sorted_grid_free(heap *heap, sorted_grid *grid)
{
    buffer_free(heap, &grid->storage);
    buffer_free(heap, &grid->starts);
    buffer_free(heap, &grid->places);
    *grid = (sorted_grid){.kernels = grid->kernels};
}

void sorted_grid_remove(sorted_grid *grid, uint32_t handle)
{
    uint32_t at = ((const uint32_t *)grid->places.data)[handle];
    grid->columns.x[at] = grid->columns.y[at] = SORTED_NOWHERE;
    grid->count--;
}

static uint32_t population(const sorted_level *level)
{
    return level->end - level->begin;
}

bool sorted_grid_pairs(const sorted_grid *grid, uint32_t doubted, collector *collector)
{
    const sorted_level *end = grid->layout.levels + (grid->count ? grid->layout.level_count : 0);
    for (const sorted_level *a = grid->layout.levels; a < end; a++) {
        for (const sorted_level *b = a; b < end; b++) {
            /* The shapes of the emptier level look for their partners on the other. */
            bool a_asks = population(a) < population(b);
            if (!grid->kernels->pair(grid, a_asks ? a : b, grid, a_asks ? b : a, doubted,
                                     collector)) {
                return false;
            }
        }
    }
    return true;
}

bool sorted_grid_pairs_with(const sorted_grid *asking, const sorted_grid *grid, uint32_t doubted,
                            collector *collector)
{
    if (asking->count == 0 || grid->count == 0) return true;
    for (uint32_t a = 0; a < asking->layout.level_count; a++) {
        for (uint32_t b = 0; b < grid->layout.level_count; b++) {
            if (!grid->kernels->pair(asking, &asking->layout.levels[a], grid,
                                     &grid->layout.levels[b], doubted, collector)) {
                return false;
            }
        }
    }
    return true;
}
