#include "shape/tiles/grid.h"

#include "geom/convex3.h"
#include "shape/narrow2.h"

static void invert_edges(tile_grid *grid)
{
    dvec edges[3] = {grid->edges[0], grid->edges[1], grid->edges[2]};
    if (grid->dims == 2) edges[2] = (dvec){0, 0, 1};
    double volume = dvec_dot(edges[0], dvec_cross(edges[1], edges[2]));
    for (int axis = 0; axis < grid->dims; axis++) {
        dvec across = dvec_cross(edges[(axis + 1) % 3], edges[(axis + 2) % 3]);
        grid->rows[axis] = dvec_scale(across, 1 / volume);
        grid->density[axis] = dvec_length(grid->rows[axis]);
    }
}

/* In 2D every z in grid space is 0, which is in the one layer of cells. */
void tile_grid_open(tile_grid *grid, const placed_shape *whole, work *work)
{
    const affine *place = &whole->place;
    const tile_map *map = whole->shape->built;
    carom_vec3 cell = whole->shape->given.cell;
    grid->whole = whole;
    grid->map = map;
    grid->tree = &map->cells;
    grid->narrow = narrow_phase_of(whole->dims);
    grid->work = work;
    grid->dims = whole->dims;
    grid->cursor = cell_cursor_none();
    grid->edges[0] = dvec_scale(place->x, cell.x);
    grid->edges[1] = dvec_scale(place->y, cell.y);
    grid->edges[2] = dvec_scale(place->z, cell.z);
    grid->upright = affine_is_upright(place);
    grid->density[2] = 0;
    if (!grid->upright) {
        grid->rows[2] = (dvec){0, 0, 0};
        invert_edges(grid);
        return;
    }
    dvec_to_array(place->origin, grid->origin);
    grid->step[0] = grid->edges[0].x;
    grid->step[1] = grid->edges[1].y;
    grid->step[2] = grid->dims == 3 ? grid->edges[2].z : 1;
    for (int axis = 0; axis < grid->dims; axis++) grid->density[axis] = 1 / fabs(grid->step[axis]);
}

grid_box tile_grid_box(const tile_grid *grid, dvec low, dvec high)
{
    double centre[3];
    double half[3];
    dvec reach = dvec_scale(dvec_sub(high, low), 0.5);
    tile_grid_point(grid, dvec_add(low, reach), centre);
    dvec_to_array(reach, half);
    grid_box box;
    for (int axis = 0; axis < 3; axis++) {
        double extent = grid->upright ? half[axis] * grid->density[axis]
                                      : dvec_dot(dvec_absolute(grid->rows[axis]), reach);
        box.low[axis] = centre[axis] - extent;
        box.high[axis] = centre[axis] + extent;
    }
    return box;
}

grid_box tile_grid_box_of_shape(const tile_grid *grid, const placed_shape *placed)
{
    if (grid->upright || placed->by_parts) {
        return tile_grid_box(grid, dvec_of(placed->box.min), dvec_of(placed->box.max));
    }
    convex2 flat;
    convex3 solid;
    if (grid->dims == 2) {
        narrow2_convex(&flat, placed, grid->work);
    } else {
        placed->descriptor->convex3(&solid, placed);
    }
    grid_box box = {{0, 0, 0}, {0, 0, 0}};
    for (int axis = 0; axis < grid->dims; axis++) {
        dvec across = dvec_scale(grid->rows[axis], 1 / grid->density[axis]);
        span along;
        if (grid->dims == 2) {
            extent shadow = convex2_extent(&flat, dvec2_drop(across));
            along = (span){shadow.low, shadow.high};
        } else {
            along = convex3_span(&solid, across);
            along = (span){along.low - solid.radius, along.high + solid.radius};
        }
        double start = dvec_dot(across, grid->whole->place.origin);
        box.low[axis] = (along.low - start) * grid->density[axis];
        box.high[axis] = (along.high - start) * grid->density[axis];
    }
    return box;
}

dvec tile_grid_normal(const tile_grid *grid, cell_face face)
{
    if (!grid->upright) return dvec_scale(dvec_unit(grid->rows[face.axis]), face.side);
    double sign = grid->step[face.axis] > 0 ? face.side : -face.side;
    return (dvec){face.axis == 0 ? sign : 0, face.axis == 1 ? sign : 0, face.axis == 2 ? sign : 0};
}

/* ---- Cells as shapes ---- */

carom_aabb3 tile_grid_corners(const tile_grid *grid, const cell_box *block)
{
    float low[3] = {0, 0, 0};
    float high[3] = {0, 0, 0};
    for (int axis = 0; axis < grid->dims; axis++) {
        float first = tile_grid_plane(grid, axis, block->low.at[axis]);
        float last = tile_grid_plane(grid, axis, block->high.at[axis] + 1);
        low[axis] = first < last ? first : last;
        high[axis] = first < last ? last : first;
    }
    return (carom_aabb3){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
}

static affine place_at_centre(const tile_grid *grid, const cell_box *block)
{
    affine place = grid->whole->place;
    for (int axis = 0; axis < grid->dims; axis++) {
        double centre = (block->low.at[axis] + block->high.at[axis] + 1) / 2.0;
        place.origin = dvec_along(place.origin, grid->edges[axis], centre);
    }
    return place;
}

void tile_grid_place_block(const tile_grid *grid, const cell_box *block, placed_shape *placed)
{
    if (grid->upright) {
        placed_shape_of_corners(placed, grid->dims, tile_grid_corners(grid, block));
        return;
    }
    double half[3];
    dvec_to_array(dvec_of(grid->whole->shape->given.cell), half);
    for (int axis = 0; axis < 3; axis++) {
        half[axis] *= (block->high.at[axis] - block->low.at[axis] + 1) / 2.0;
    }
    affine place = place_at_centre(grid, block);
    placed_shape_of_box(placed, grid->dims, &place, dvec_round((dvec){half[0], half[1], half[2]}));
}

void tile_grid_place_cell(const tile_grid *grid, cell_index cell, uint32_t value,
                          placed_shape *placed)
{
    const cell_box block = {cell, cell};
    const shape *own = tile_shape(grid->map, value);
    work_spend(grid->work, CELL_WORK);
    if (!own) {
        tile_grid_place_block(grid, &block, placed);
        return;
    }
    affine place = place_at_centre(grid, &block);
    placed_shape_of_shape(placed, grid->dims, &place, &own->given, own);
}
