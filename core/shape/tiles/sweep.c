/* A sweep tries each cell along its path. Two things then make the cells one shape: a hit on a
 * hidden face is put right, and a mover thin enough to fit a seam also meets the cells in pairs. */
#include <float.h>

#include "shape/tiles/narrow.h"

typedef struct sweep_walk {
    cell_walk walk;
    const placed_shape *mover;
    const narrow_sweep *sweep;
    grid_box box;       /* the mover's at the start, */
    double dir[3];      /* and its way, in grid space */
    unsigned thin_axes; /* a bit for each */
    double instant;     /* the time that it takes to move by eps */
    double eps;
    double best_rank, earliest;
    narrow_impact first;
} sweep_walk;

/* ---- Hidden faces ---- */

static bool block_hides(tile_grid *grid, const cell_box *block, cell_face face)
{
    cell_box layer = *block;
    int32_t outermost = (face.side > 0 ? block->high : block->low).at[face.axis];
    layer.low.at[face.axis] = layer.high.at[face.axis] = outermost;
    cell_index cell = layer.low;
    do {
        if (!tile_grid_hides(grid, cell, face)) return false;
    } while (cell_box_next(&layer, &cell));
    return true;
}

/* A normal of the surface never leans toward a solid neighbour, which would stand further out.
 * Takes away what does, and returns whether anything did. That may leave zero. */
static bool drop_hidden_part(tile_grid *grid, const cell_box *block, dvec *normal)
{
    dvec kept = {0, 0, 0};
    bool any_hidden = false;
    for (int axis = 0; axis < grid->dims; axis++) {
        cell_face face;
        if (!tile_grid_leans(grid, *normal, axis, &face)) continue;
        if (block_hides(grid, block, face)) {
            any_hidden = true;
            continue;
        }
        double share = fabs(dvec_dot(*normal, grid->edges[axis])) * grid->density[axis];
        kept = dvec_along(kept, tile_grid_normal(grid, face), share);
    }
    if (any_hidden) *normal = dvec_unit(kept);
    return any_hidden;
}

/* Of the block's faces that are surface, the one that the mover is least far behind at `t`. */
static bool nearest_open_face(sweep_walk *state, const cell_box *block, double t,
                              cell_face *nearest)
{
    tile_grid *grid = &state->walk.grid;
    double least = state->instant * dvec_length(state->sweep->delta) * 2;
    bool found = false;
    for (int i = 0; i < 2 * grid->dims; i++) {
        cell_face face = {i / 2, i % 2 ? 1 : -1};
        double shift = state->dir[face.axis] * t;
        double behind = face.side > 0
                            ? block->high.at[face.axis] + 1 - (state->box.low[face.axis] + shift)
                            : state->box.high[face.axis] + shift - block->low.at[face.axis];
        behind /= grid->density[face.axis];
        if (behind >= least || block_hides(grid, block, face)) continue;
        least = behind;
        *nearest = face;
        found = true;
    }
    return found;
}

/* For a hit whose normal was all hidden. At the rim of a face that is surface, the mover hits that
 * face or slides along it. Anywhere else it has come right into a concave corner, and the hit
 * stands; but a one-way body has let it in. Returns whether it is a hit. */
static bool settle_hidden_hit(sweep_walk *state, const cell_box *block, narrow_impact *impact)
{
    cell_face face;
    if (!nearest_open_face(state, block, impact->t, &face)) {
        return dvec_is_zero(state->sweep->one_way);
    }
    impact->normal = tile_grid_normal(&state->walk.grid, face);
    return -dvec_dot(impact->normal, state->sweep->delta) >
           dvec_magnitude(state->sweep->delta) * RELATIVE_EPS;
}

/* ---- One cell, or a block of them ---- */

static uint32_t part_nearest(const sweep_walk *state, const cell_box *block, double t)
{
    cell_index cell;
    for (int axis = 0; axis < 3; axis++) {
        double middle = (state->box.low[axis] + state->box.high[axis]) / 2 + state->dir[axis] * t;
        cell.at[axis] = (middle < block->high.at[axis] ? block->low : block->high).at[axis];
    }
    return cell_number(state->walk.grid.tree, cell);
}

/* A block is found from its lowest cell, which the walk is sure to reach only if the hit is at the
 * seam. Any other hit is left to the single cell, so that how far the walk goes changes no bit. */
static bool is_at_seams(const sweep_walk *state, const cell_box *block, double t)
{
    for (int axis = 0; axis < 3; axis++) {
        if (block->low.at[axis] == block->high.at[axis]) continue;
        double beyond = state->box.low[axis] + state->dir[axis] * t - block->high.at[axis];
        if (beyond > 1.5 * state->eps * state->walk.grid.density[axis]) return false;
    }
    return true;
}

/* Returns false once the mover is known to overlap from the start. */
static bool sweep_at_block(sweep_walk *state, const cell_box *block, uint32_t value,
                           const placed_shape *placed)
{
    tile_grid *grid = &state->walk.grid;
    narrow_sweep sweep = *state->sweep;
    sweep.max_t = state->walk.limit;
    dvec own_way = tile_one_way(grid->map, value);
    if (!dvec_is_zero(own_way) && sweep.one_way_parts == ONE_WAY_PARTS_OBEYED) {
        sweep.one_way = own_way;
    }
    narrow_impact impact;
    if (!grid->narrow->sweep(state->mover, placed, &sweep, grid->work, &impact)) return true;
    if (!is_at_seams(state, block, impact.t)) return true;

    bool overlaps = dvec_is_zero(impact.normal);
    double lateness = impact.at_corner ? 0.5 : 0;
    dvec normal = impact.normal;
    if (!overlaps && tile_is_solid(grid->map, value) && drop_hidden_part(grid, block, &normal)) {
        if (dvec_dot(normal, sweep.delta) < 0) {
            impact.normal = normal;
        } else if (!settle_hidden_hit(state, block, &impact)) {
            return true;
        }
        impact.other_normal = (dvec){0, 0, 0};
        lateness = 1;
    }
    if (!one_way_blocks(state->sweep->one_way, impact.normal)) return true;

    state->earliest = lesser(state->earliest, impact.t);
    double rank = overlaps ? -1 : impact.t + state->instant * lateness;
    if (rank >= state->best_rank) return true;
    state->best_rank = rank;
    state->walk.limit = lesser(state->walk.limit, greater(rank, 0));
    state->first = impact;
    state->first.part = part_nearest(state, block, impact.t);
    return !overlaps;
}

static bool all_are_like(tile_grid *grid, const cell_box *block, uint32_t value)
{
    bool is_solid = tile_is_solid(grid->map, value);
    cell_index cell = block->low;
    do {
        uint32_t other = tile_grid_value(grid, cell);
        if (is_solid ? !tile_is_solid(grid->map, other) : other != value) return false;
    } while (cell_box_next(block, &cell));
    return true;
}

/* Each seam belongs to the lowest cell around it. */
static bool sweep_at_seams(sweep_walk *state, cell_index cell, uint32_t value)
{
    tile_grid *grid = &state->walk.grid;
    for (unsigned axes = state->thin_axes; axes; axes = (axes - 1) & state->thin_axes) {
        cell_box block = {cell, cell};
        for (int axis = 0; axis < 3; axis++) block.high.at[axis] += (int32_t)(axes >> axis & 1);
        if (!all_are_like(grid, &block, value)) continue;
        placed_shape placed;
        tile_grid_place_block(grid, &block, &placed);
        work_spend(grid->work, CELL_WORK);
        if (!sweep_at_block(state, &block, value, &placed)) return false;
    }
    return true;
}

static bool sweep_at_cell(cell_walk *walk, cell_index cell, uint32_t value)
{
    sweep_walk *state = (sweep_walk *)walk;
    const tile_map *map = walk->grid.map;
    if (state->sweep->one_way_parts == ONE_WAY_PARTS_PASSED &&
        !dvec_is_zero(tile_one_way(map, value))) {
        return true;
    }
    placed_shape placed;
    tile_grid_place_cell(&walk->grid, cell, value, &placed);
    return sweep_at_block(state, &(cell_box){cell, cell}, value, &placed) &&
           (tile_shape(map, value) || sweep_at_seams(state, cell, value));
}

static bool sweep_cells(const placed_shape *mover, const placed_shape *whole,
                        const narrow_sweep *sweep, work *work, narrow_impact *impact)
{
    sweep_walk state;
    cell_walk_open(&state.walk, whole, work, sweep_at_cell);
    const tile_grid *grid = &state.walk.grid;
    double length = dvec_length(sweep->delta);
    double own = placed_shape_magnitude(mover);
    double eps =
        tile_grid_eps(grid, greater(own, lesser(own + length, placed_shape_magnitude(whole))));

    state.eps = eps;
    state.mover = mover;
    state.sweep = sweep;
    state.box = tile_grid_box_of_shape(grid, mover);
    tile_grid_direction(grid, sweep->delta, state.dir);
    state.thin_axes = 0;
    for (int axis = 0; axis < grid->dims; axis++) {
        double width = state.box.high[axis] - state.box.low[axis];
        state.thin_axes |= (unsigned)(width <= 4 * eps * grid->density[axis]) << axis;
    }
    state.instant = eps / greater(length, eps + DBL_MIN);
    state.best_rank = state.earliest = INFINITY;
    state.walk.limit = lesser(sweep->max_t + state.instant, 1);

    grid_box reached = tile_grid_grow(grid, state.box, 2 * eps);
    cell_walk_along(&state.walk, &reached, state.dir, 0);
    if (!(state.earliest <= sweep->max_t)) return false;
    *impact = state.first;
    impact->t = state.earliest;
    return true;
}

static bool starts_inside(const placed_shape *mover, const placed_shape *whole, dvec delta,
                          work *work)
{
    const narrow_sweep start = {.delta = delta, .one_way_parts = ONE_WAY_PARTS_IGNORED};
    narrow_impact impact;
    return sweep_cells(mover, whole, &start, work, &impact) && dvec_is_zero(impact.normal);
}

/* A mover that is in any cell of a one-way body passes through all of it. */
bool tiles_sweep(const placed_shape *mover, const placed_shape *whole, const narrow_sweep *sweep,
                 work *work, narrow_impact *impact)
{
    return sweep_cells(mover, whole, sweep, work, impact) &&
           (dvec_is_zero(sweep->one_way) || !starts_inside(mover, whole, sweep->delta, work));
}
