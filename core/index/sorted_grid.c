#include "index/sorted_grid.h"

#include "index/kernels.h"

enum { MOST_REFITS = 64 };

/* How far shapes may drift, in the heights of a row where each has its cell almost to itself. */
#define SKIN 0.15f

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

static float skin_of(const sorted_layout *layout)
{
    float row_height = layout->levels[0].row_height;
    for (uint32_t i = 1; i < layout->level_count; i++) {
        row_height = float_min(row_height, layout->levels[i].row_height);
    }
    return SKIN * row_height / float_max(layout->mates, 1);
}

float sorted_grid_leeway(const sorted_grid *grid)
{
    return skin_of(&grid->layout) - grid->layout.levels[0].drift;
}

/* Sums are rounded outward. A least step bounds how often that happens between two sorts. */
void sorted_grid_widen(sorted_grid *grid, float step)
{
    sorted_layout *layout = &grid->layout;
    step = nextafterf(float_max(step, skin_of(layout) / MOST_REFITS), INFINITY);
    for (sorted_level *level = layout->levels; level < layout->levels + layout->level_count;
         level++) {
        level->drift = nextafterf(level->drift + step, INFINITY);
        level->reach = nextafterf(level->reach + step, INFINITY);
        for (int axis = 0; axis < 2 && level->begin < level->end; axis++) {
            level->low[axis] = nextafterf(level->low[axis] - step, -INFINITY);
            level->high[axis] = nextafterf(level->high[axis] + step, INFINITY);
            level->magnitude =
                float_max(level->magnitude, float_max(-level->low[axis], level->high[axis]));
        }
    }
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
