/* What needs only the cells in a region: touching, containing, and handing them out as parts. */
#include <carom/geom3.h>

#include "shape/tiles/narrow.h"

/* Around a box of the world, with room for rounding. */
static grid_box box_near(const tile_grid *grid, dvec low, dvec high, double margin)
{
    double magnitude = lesser(greater(dvec_magnitude(low), dvec_magnitude(high)) + margin,
                              placed_shape_magnitude(grid->whole));
    return tile_grid_grow(grid, tile_grid_box(grid, low, high),
                          margin + tile_grid_eps(grid, magnitude));
}

/* ---- Touching ---- */

typedef struct touch_walk {
    cell_walk walk;
    const placed_shape *other;
    double margin;
    uint32_t part;
} touch_walk;

static bool cell_is_clear(cell_walk *walk, cell_index cell, uint32_t value)
{
    touch_walk *state = (touch_walk *)walk;
    const tile_grid *grid = &walk->grid;
    placed_shape placed;
    tile_grid_place_cell(grid, cell, value, &placed);
    state->part = cell_number(grid->tree, cell);
    return !grid->narrow->touches(state->other, &placed, state->margin, grid->work);
}

bool tiles_touch(const placed_shape *whole, const placed_shape *other, double margin, work *work)
{
    touch_walk state;
    cell_walk_open(&state.walk, whole, work, cell_is_clear);
    state.other = other;
    state.margin = margin;
    const tile_grid *grid = &state.walk.grid;
    double eps = tile_grid_eps(grid, placed_shape_magnitude(other) + margin);
    grid_box box = tile_grid_grow(grid, tile_grid_box_of_shape(grid, other), margin + eps);
    return !cell_walk_box(&state.walk, &box);
}

typedef struct point_walk {
    cell_walk walk;
    dvec point;
    double at[3]; /* in grid space */
    uint32_t part;
} point_walk;

static bool cell_lacks_point(cell_walk *walk, cell_index cell, uint32_t value)
{
    point_walk *state = (point_walk *)walk;
    const tile_grid *grid = &walk->grid;
    state->part = cell_number(grid->tree, cell);
    if (!grid->upright && !tile_shape(grid->map, value)) {
        for (int axis = 0; axis < grid->dims; axis++) {
            if (state->at[axis] < cell.at[axis] || state->at[axis] > cell.at[axis] + 1) return true;
        }
        return false;
    }
    placed_shape placed;
    tile_grid_place_cell(grid, cell, value, &placed);
    const narrow_ray still = {.origin = state->point};
    narrow_ray_hit hit;
    return !grid->narrow->raycast(&placed, &still, grid->work, &hit);
}

static bool contains(const placed_shape *whole, dvec point, work *work, uint32_t *number)
{
    point_walk state;
    cell_walk_open(&state.walk, whole, work, cell_lacks_point);
    const tile_grid *grid = &state.walk.grid;
    state.point = point;
    tile_grid_point(grid, point, state.at);
    const double eps = tile_grid_eps(grid, dvec_magnitude(point));
    cell_box cells = {{{0, 0, 0}}, {{0, 0, 0}}};
    bool is_one_cell = true;
    for (int axis = 0; axis < grid->dims; axis++) {
        cells.low.at[axis] = cell_floor(state.at[axis] - eps * grid->density[axis]);
        cells.high.at[axis] = cell_floor(state.at[axis] + eps * grid->density[axis]);
        is_one_cell &= cells.low.at[axis] == cells.high.at[axis];
    }
    if (is_one_cell && !cell_tree_get(grid->tree, cells.low, &state.walk.cursor)) return false;
    if (cell_walk_cells(&state.walk, cells)) return false;
    *number = state.part;
    return true;
}

/* ---- Cells as shapes ---- */

typedef struct shape_walk {
    cell_walk walk;
    const carom_aabb3 *region;
    narrow_part_visitor visit;
    void *user;
} shape_walk;

static bool visit_as_shape(cell_walk *walk, cell_index cell, uint32_t value)
{
    const shape_walk *state = (shape_walk *)walk;
    placed_shape placed;
    tile_grid_place_cell(&walk->grid, cell, value, &placed);
    return !carom_aabb3_overlaps(placed.box, *state->region) ||
           state->visit(state->user, &placed, cell_number(walk->grid.tree, cell));
}

void tiles_each_cell(const placed_shape *whole, const carom_aabb3 *region, work *work,
                     narrow_part_visitor visit, void *user)
{
    shape_walk state = {.region = region, .visit = visit, .user = user};
    cell_walk_open(&state.walk, whole, work, visit_as_shape);
    grid_box box = box_near(&state.walk.grid, dvec_of(region->min), dvec_of(region->max), 0);
    cell_walk_box(&state.walk, &box);
}

/* ---- Cells as convex parts ---- */

typedef struct part_walk {
    cell_walk walk;
    part_search *search;
    bool along;
    shape_part part;
} part_walk;

/* Passes on the edges of a palette's shape as parts of its cell. */
typedef struct edge_relay {
    part_search search;
    part_walk *cells;
} edge_relay;

static bool relay_edge(part_search *search, const shape_part *edge)
{
    part_walk *state = ((edge_relay *)search)->cells;
    convex2_of_edge(&state->part.convex2, edge->convex2.corners[0], edge->convex2.corners[1], 0);
    bool goes_on = state->search->visit(state->search, &state->part);
    search->limit = state->walk.limit = state->search->limit;
    return goes_on;
}

/* A part may be kept for longer than the placed shape that its ring points to. */
static void copy_ring(convex2 *convex)
{
    if (!convex->ring) return;
    for (uint32_t i = 0; i < convex->count; i++) {
        convex->corners[i] = affine_point2(convex->place, dvec2_of(convex->ring[i]));
    }
    convex->ring = NULL;
}

/* Looking into the next chunk would cost more than handing out a cell that nothing can reach. */
static bool is_enclosed_in_chunk(const cell_walk *walk, cell_index cell)
{
    const tile_grid *grid = &walk->grid;
    const cell_level *level = &grid->tree->levels[0];
    const uint32_t offset = chunk_offset(grid->tree, cell);
    for (int axis = grid->dims - 1; axis >= 0; axis--) {
        const int within = cell.at[axis] & level->mask[axis];
        const uint32_t stride = 1u << level->shift[axis];
        if (within == 0 || within == level->mask[axis] ||
            !tile_is_solid(grid->map, chunk_value(walk->chunk, offset + stride)) ||
            !tile_is_solid(grid->map, chunk_value(walk->chunk, offset - stride))) {
            return false;
        }
    }
    return true;
}

static bool visit_as_part(cell_walk *walk, cell_index cell, uint32_t value)
{
    part_walk *state = (part_walk *)walk;
    const tile_grid *grid = &walk->grid;
    if (tile_is_solid(grid->map, value) && is_enclosed_in_chunk(walk, cell)) return true;
    shape_part *part = &state->part;
    part->number = part->index = cell_number(grid->tree, cell);
    part->one_way = tile_one_way(grid->map, value);
    if (grid->upright && !tile_shape(grid->map, value)) {
        carom_aabb3 box = tile_grid_corners(grid, &(cell_box){cell, cell});
        if (grid->dims == 2) convex2_of_box(&part->convex2, dbox2_drop(&box));
        if (grid->dims == 3) convex3_of_upright_box(&part->convex3, box);
    } else {
        placed_shape placed;
        tile_grid_place_cell(grid, cell, value, &placed);
        if (placed.by_parts) {
            edge_relay relay = {*state->search, state};
            relay.search.visit = relay_edge;
            const shape_parts *edges = parts_of(&placed);
            return (state->along ? edges->along : edges->near)(&placed, &relay.search);
        }
        if (grid->dims == 3) {
            placed.descriptor->convex3(&part->convex3, &placed);
        } else {
            placed.descriptor->convex2(&part->convex2, &placed);
            copy_ring(&part->convex2);
        }
    }
    bool goes_on = state->search->visit(state->search, part);
    walk->limit = state->search->limit;
    return goes_on;
}

static bool search_cells(const placed_shape *whole, part_search *search, bool along)
{
    part_walk state;
    cell_walk_open(&state.walk, whole, search->work, visit_as_part);
    state.search = search;
    state.along = along;
    state.walk.limit = search->limit;
    double margin = along ? 0 : lesser(search->limit, 0x1p100);
    dvec low;
    dvec high;
    if (whole->dims == 2) {
        dvec2 shift = along ? search->origin : (dvec2){0, 0};
        low = dvec2_lift(dvec2_add(search->box.min, shift));
        high = dvec2_lift(dvec2_add(search->box.max, shift));
    } else {
        span x = convex3_span(search->probe, (dvec){1, 0, 0});
        span y = convex3_span(search->probe, (dvec){0, 1, 0});
        span z = convex3_span(search->probe, (dvec){0, 0, 1});
        low = (dvec){x.low, y.low, z.low};
        high = (dvec){x.high, y.high, z.high};
        margin += search->reach;
    }
    grid_box box = box_near(&state.walk.grid, low, high, margin);
    if (!along) return cell_walk_box(&state.walk, &box);
    double dir[3];
    tile_grid_direction(&state.walk.grid, search->dir, dir);
    return cell_walk_along(&state.walk, &box, dir, 0);
}

static bool cells_near(const placed_shape *whole, part_search *search)
{
    return search_cells(whole, search, false);
}

static bool cells_along(const placed_shape *whole, part_search *search)
{
    return search_cells(whole, search, true);
}

static void place_part(const placed_shape *whole, const shape_part *part, placed_shape *placed)
{
    work unlimited = {INT64_MAX};
    tile_grid grid;
    tile_grid_open(&grid, whole, &unlimited);
    cell_index cell = cell_of_number(grid.tree, part->index);
    tile_grid_place_cell(&grid, cell, tile_grid_value(&grid, cell), placed);
}

const shape_parts tiles_parts = {
    .near = cells_near,
    .along = cells_along,
    .place = place_part,
    .contains = contains,
};
