/* The way out of a tile map is that of the cell which the probe is deepest in. Where that way would
 * end at a hidden face, the cell is first merged with those behind the face. A probe whose middle
 * is in a solid cell is taken all the way outside. */
#include "shape/tiles/narrow.h"

enum { BURIED_ROUNDS = 3 };

typedef struct push_walk {
    cell_walk walk;
    const placed_shape *probe;
    double eps;
    cell_box bounds;     /* no block grows beyond these */
    cell_box last_block; /* its cells need no push of their own */
    uint32_t touched;    /* the number of any cell that the probe touches */
    bool is_deep;        /* it is in a cell that has no surface nearby */
    narrow_push deepest; /* the depth is negative if no way out was found */
} push_walk;

/* ---- Near the surface ---- */

static bool all_are_solid(tile_grid *grid, const cell_box *cells)
{
    cell_index cell = cells->low;
    do {
        if (!tile_is_solid(grid->map, tile_grid_value(grid, cell))) return false;
    } while (work_spend(grid->work, 2) && cell_box_next(cells, &cell));
    return true;
}

/* Adds a layer of solid cells on a side that `normal` leans toward. False if there is none. */
static bool grow_block(tile_grid *grid, cell_box *block, dvec normal)
{
    for (int axis = 0; axis < grid->dims; axis++) {
        cell_face face;
        if (!tile_grid_leans(grid, normal, axis, &face)) continue;
        int32_t *end = &(face.side > 0 ? &block->high : &block->low)->at[axis];
        cell_box layer = *block;
        layer.low.at[axis] = layer.high.at[axis] = *end + face.side;
        if (!all_are_solid(grid, &layer)) continue;
        *end += face.side;
        return true;
    }
    return false;
}

/* False if the surface is not nearby. */
static bool push_past_hidden_faces(push_walk *state, cell_index cell, narrow_push *push)
{
    tile_grid *grid = &state->walk.grid;
    cell_box *block = &state->last_block;
    *block = (cell_box){cell, cell};
    while (grow_block(grid, block, push->normal) && work_spend(grid->work, CELL_WORK)) {
        if (!cell_box_holds_box(&state->bounds, block)) return false;
        placed_shape placed;
        tile_grid_place_block(grid, block, &placed);
        *push = grid->narrow->push(state->probe, &placed, grid->work);
    }
    return true;
}

static bool is_enclosed(tile_grid *grid, cell_index cell)
{
    for (int i = 0; i < 2 * grid->dims; i++) {
        if (!tile_grid_hides(grid, cell, (cell_face){i / 2, i % 2 ? 1 : -1})) return false;
    }
    return true;
}

static bool push_from_cell(cell_walk *walk, cell_index cell, uint32_t value)
{
    push_walk *state = (push_walk *)walk;
    tile_grid *grid = &walk->grid;
    bool is_solid = tile_is_solid(grid->map, value);
    if (cell_box_holds(&state->last_block, cell)) return true;
    placed_shape placed;
    tile_grid_place_cell(grid, cell, value, &placed);
    if (!grid->narrow->touches(state->probe, &placed, 0, grid->work)) return true;
    state->touched = cell_number(grid->tree, cell);

    narrow_push push = grid->narrow->push(state->probe, &placed, grid->work);
    if (is_solid && is_enclosed(grid, cell) && push.depth > state->eps) {
        state->is_deep = true;
        return true;
    }
    if (is_solid && !push_past_hidden_faces(state, cell, &push)) {
        state->is_deep |= push.depth > state->eps;
        return true;
    }
    push.part = state->touched;
    if (push.depth > state->deepest.depth) state->deepest = push;
    return true;
}

static void find_deepest(push_walk *state, const placed_shape *probe)
{
    const tile_grid *grid = &state->walk.grid;
    grid_box box = tile_grid_grow(grid, tile_grid_box_of_shape(grid, probe), state->eps);
    for (int axis = 0; axis < 3; axis++) {
        state->bounds.low.at[axis] = cell_floor(box.low[axis]) - 1;
        state->bounds.high.at[axis] = cell_floor(box.high[axis]) + 1;
    }
    state->probe = probe;
    state->last_block = cell_cursor_none().box;
    state->touched = CAROM_NONE;
    state->is_deep = false;
    state->deepest = (narrow_push){{1, 0, 0}, -1, CAROM_NONE};
    cell_walk_box(&state->walk, &box);
}

/* Goes on from the deepest push with a few more, as a concave corner takes. False if they do not
 * bring the probe outside. */
static bool push_in_rounds(push_walk *state, const placed_shape *probe, dvec *shift)
{
    placed_shape moved = *probe;
    *shift = (dvec){0, 0, 0};
    for (int round = 0; round < BURIED_ROUNDS && state->deepest.depth > state->eps; round++) {
        *shift = dvec_along(*shift, state->deepest.normal, state->deepest.depth);
        placed_shape_move_to(&moved, dvec_add(probe->place.origin, *shift));
        find_deepest(state, &moved);
    }
    return !state->is_deep && state->deepest.depth <= state->eps;
}

/* ---- From deep inside: along an axis of the grid, to the first place with room ---- */

typedef struct escape_walk {
    cell_walk walk;
    cell_face way;
    int32_t furthest; /* of the cells in the way, times `way.side` */
} escape_walk;

static bool note_furthest(cell_walk *walk, cell_index cell, uint32_t value)
{
    (void)value;
    escape_walk *state = (escape_walk *)walk;
    int32_t along = cell.at[state->way.axis] * state->way.side;
    if (along > state->furthest) state->furthest = along;
    return true;
}

/* The cells that a box is in once it has gone `shift` cells that way. Those that it only touches do
 * not count, unless it lies in their seam. */
static cell_box cells_entered(const tile_grid *grid, const grid_box *box, cell_face way,
                              double shift, double eps)
{
    cell_box cells = {{{0, 0, 0}}, {{0, 0, 0}}};
    for (int axis = 0; axis < grid->dims; axis++) {
        double moved = axis == way.axis ? shift * way.side : 0;
        double slack = lesser(eps * grid->density[axis], 0.25);
        int32_t low = cell_floor(box->low[axis] + moved + slack);
        int32_t high = cell_floor(box->high[axis] + moved - slack);
        if (low > high && axis == way.axis) low = high = way.side > 0 ? low : high;
        cells.low.at[axis] = low < high ? low : high;
        cells.high.at[axis] = low < high ? high : low;
    }
    return cells;
}

/* All ways are tried together, so the cost goes by the shortest. False if none is under `most`. */
static bool escape(const placed_shape *probe, const placed_shape *whole, double eps, double most,
                   work *work, dvec *shift)
{
    escape_walk state;
    cell_walk_open(&state.walk, whole, work, note_furthest);
    const tile_grid *grid = &state.walk.grid;
    const grid_box box = tile_grid_box_of_shape(grid, probe);
    double shifts[6] = {0};
    double lengths[6] = {0};
    while (work_spend(work, CELL_WORK)) {
        int next = 0;
        for (int i = 1; i < 2 * grid->dims; i++) next = lengths[i] < lengths[next] ? i : next;
        if (lengths[next] >= most) return false;
        cell_face way = state.way = (cell_face){next / 2, next % 2 ? -1 : 1};
        state.furthest = INT32_MIN;
        cell_walk_cells(&state.walk, cells_entered(grid, &box, way, shifts[next], eps));
        if (state.furthest == INT32_MIN) {
            *shift = dvec_scale(grid->edges[way.axis], shifts[next] * way.side);
            return true;
        }
        shifts[next] = way.side > 0 ? state.furthest + 1 - box.low[way.axis]
                                    : box.high[way.axis] + state.furthest;
        lengths[next] = shifts[next] * dvec_length(grid->edges[way.axis]);
    }
    return false;
}

/* An escape makes room for the probe's box among whole cells, which may be more than it needs. */
static dvec shorten(const placed_shape *probe, const placed_shape *whole, dvec shift, work *work)
{
    placed_shape moved = *probe;
    placed_shape_move_to(&moved, dvec_add(probe->place.origin, shift));
    const narrow_sweep back = {
        .delta = dvec_scale(shift, -1), .max_t = 1, .one_way_parts = ONE_WAY_PARTS_IGNORED};
    narrow_impact impact;
    return tiles_sweep(&moved, whole, &back, work, &impact) ? dvec_scale(shift, 1 - impact.t)
                                                            : shift;
}

static bool is_buried(tile_grid *grid, const placed_shape *probe)
{
    double middle[3];
    dvec corners = dvec_add(dvec_of(probe->box.min), dvec_of(probe->box.max));
    tile_grid_point(grid, dvec_scale(corners, 0.5), middle);
    cell_index cell = {{cell_floor(middle[0]), cell_floor(middle[1]), cell_floor(middle[2])}};
    return tile_is_solid(grid->map, tile_grid_value(grid, cell));
}

narrow_push tiles_push(const placed_shape *probe, const placed_shape *whole, work *work)
{
    push_walk state;
    cell_walk_open(&state.walk, whole, work, push_from_cell);
    state.eps = tile_grid_eps(&state.walk.grid, placed_shape_magnitude(probe));
    find_deepest(&state, probe);
    narrow_push push = state.deepest;
    if (push.depth < 0) push = (narrow_push){push.normal, 0, state.touched};
    bool has_way_out = push.depth > state.eps;
    if (has_way_out ? !is_buried(&state.walk.grid, probe) : !state.is_deep) return push;

    dvec shift;
    bool is_out = has_way_out && push_in_rounds(&state, probe, &shift);
    double most = is_out ? dvec_length(shift) - state.eps : INFINITY;
    if (escape(probe, whole, state.eps, most, work, &shift)) {
        shift = shorten(probe, whole, shift, work);
    } else if (!is_out) {
        return push;
    }
    if (dvec_is_zero(shift)) return push;
    return (narrow_push){dvec_unit(shift), dvec_length(shift), push.part};
}
