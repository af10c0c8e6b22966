/* A block of solid cells around one of them. */
#include "shape/tiles/narrow.h"

/* How many cells a block may grow by on each side. */
enum { REACH_IN_2D = 16, REACH_IN_3D = 6 };

static bool is_all_solid(tile_grid *grid, const cell_box *cells)
{
    cell_index cell;
    for (cell.at[2] = cells->low.at[2]; cell.at[2] <= cells->high.at[2]; cell.at[2]++) {
        for (cell.at[1] = cells->low.at[1]; cell.at[1] <= cells->high.at[1]; cell.at[1]++) {
            for (cell.at[0] = cells->low.at[0]; cell.at[0] <= cells->high.at[0]; cell.at[0]++) {
                work_spend(grid->work, 1);
                if (!tile_is_solid(grid->map, tile_grid_value(grid, cell))) return false;
            }
        }
    }
    return true;
}

/* By one layer of cells, if they are all solid. */
static bool grow(tile_grid *grid, cell_box *block, int axis, bool upward)
{
    int32_t *side = upward ? &block->high.at[axis] : &block->low.at[axis];
    cell_box layer = *block;
    layer.low.at[axis] = layer.high.at[axis] = *side + (upward ? 1 : -1);
    if (!is_all_solid(grid, &layer)) return false;
    *side = layer.low.at[axis];
    return true;
}

void tiles_solid_around(const placed_shape *whole, const narrow_ray_hit *hit, work *work,
                        placed_shape *solid)
{
    tile_grid grid;
    tile_grid_open(&grid, whole, work);
    const cell_index cell = cell_of_number(grid.tree, hit->part);
    uint32_t value = tile_grid_value(&grid, cell);
    if (!tile_is_solid(grid.map, value)) {
        tile_grid_place_cell(&grid, cell, value, solid);
        return;
    }
    unsigned growing = 0; /* a bit for each side */
    for (int axis = 0; axis < grid.dims; axis++) {
        cell_face face;
        if (!tile_grid_leans(&grid, hit->normal, axis, &face)) growing |= 3u << 2 * axis;
    }
    cell_box block = {cell, cell};
    for (int step = grid.dims == 2 ? REACH_IN_2D : REACH_IN_3D; growing && step > 0; step--) {
        for (unsigned sides = growing; sides; sides &= sides - 1) {
            int side = __builtin_ctz(sides);
            if (!grow(&grid, &block, side / 2, side % 2)) growing &= ~(1u << side);
        }
    }
    tile_grid_place_block(&grid, &block, solid);
}
