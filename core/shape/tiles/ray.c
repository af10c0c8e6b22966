/* A ray steps from cell to cell (Amanatides and Woo, 1987). Touching counts, so one that comes near
 * an edge of the grid must try the cells on every side of it, and goes on as a thin box's path. */
#include <float.h>

#include "shape/tiles/narrow.h"

/* As a share of the coordinates: what rounding can do to a time, or to a place along the ray. */
#define ROUNDING_SHARE 0x1p-44

typedef struct ray_walk {
    cell_walk walk;
    const narrow_ray *ray;
    double origin[3], dir[3]; /* in grid space */
    double slack[3];          /* more than rounding moves a cell's corners by, in cells */
    double instant;           /* times this close are the same */

    /* Where whole cells are tested: in the world if the grid is upright, and else in grid space. */
    double from[3], way[3];

    double passed; /* it passes through what it has entered by this time; negative for nothing */
    bool found, found_hidden;
    narrow_ray_hit first;
} ray_walk;

/* ---- One cell ---- */

typedef struct crossing {
    double enters[3]; /* between each axis's faces */
    double enter, leave;
} crossing;

/* Two cells work out the face between them alike, so no ray slips through it. */
static inline bool cross_whole_cell(const ray_walk *state, cell_index cell, crossing *times)
{
    const tile_grid *grid = &state->walk.grid;
    times->enter = 0;
    times->leave = INFINITY;
    for (int axis = 0; axis < grid->dims; axis++) {
        int32_t index = cell.at[axis];
        double first = grid->upright ? (double)tile_grid_plane(grid, axis, index) : index;
        double second = grid->upright ? (double)tile_grid_plane(grid, axis, index + 1) : index + 1;
        first -= state->from[axis];
        second -= state->from[axis];
        times->enters[axis] = -INFINITY;
        if (state->way[axis] == 0) {
            if (lesser(first, second) > 0 || greater(first, second) < 0) return false;
            continue;
        }
        first /= state->way[axis];
        second /= state->way[axis];
        times->enters[axis] = lesser(first, second);
        times->enter = greater(times->enter, times->enters[axis]);
        times->leave = lesser(times->leave, greater(first, second));
    }
    return times->enter <= times->leave;
}

/* At an edge of the cell, the earliest axis whose face is a surface. False if none is. */
static bool face_entered(ray_walk *state, cell_index cell, uint32_t value, const crossing *times,
                         cell_face *face)
{
    tile_grid *grid = &state->walk.grid;
    bool is_solid = tile_is_solid(grid->map, value);
    *face = (cell_face){0, 0};
    for (int axis = 0; axis < grid->dims; axis++) {
        if (times->enters[axis] < times->enter - state->instant) continue;
        cell_face next = {axis, state->dir[axis] > 0 ? -1 : 1};
        bool is_surface = !is_solid || !tile_grid_hides(grid, cell, next);
        if (is_surface || face->side == 0) *face = next;
        if (is_surface) return true;
    }
    return false;
}

/* At the same time, a surface goes before a hidden face, and then the lowest number. */
static bool goes_first(const ray_walk *state, const narrow_ray_hit *hit, bool hidden)
{
    if (!state->found) return true;
    if (hidden != state->found_hidden && fabs(hit->t - state->first.t) <= state->instant) {
        return !hidden;
    }
    return hit->t < state->first.t || (hit->t == state->first.t && hit->part < state->first.part);
}

static bool cast_at_cell(cell_walk *walk, cell_index cell, uint32_t value)
{
    ray_walk *state = (ray_walk *)walk;
    tile_grid *grid = &walk->grid;
    narrow_ray_hit hit;
    bool hidden = false;
    if (UNLIKELY(tile_shape(grid->map, value))) {
        placed_shape placed;
        tile_grid_place_cell(grid, cell, value, &placed);
        if (!grid->narrow->raycast(&placed, state->ray, grid->work, &hit)) return true;
    } else {
        crossing times;
        work_spend(grid->work, RAY_TEST_WORK);
        if (!cross_whole_cell(state, cell, &times) || times.enter > state->ray->max_t) return true;
        hit = (narrow_ray_hit){.t = times.enter};
        if (times.enter > 0) {
            cell_face face;
            hidden = !face_entered(state, cell, value, &times, &face);
            hit.normal = tile_grid_normal(grid, face);
        }
    }
    hit.part = cell_number(grid->tree, cell);
    if (hit.t <= state->passed || !goes_first(state, &hit, hidden)) return true;
    state->found = true;
    state->found_hidden = hidden;
    state->first = hit;
    walk->limit = lesser(walk->limit, hit.t + state->instant);
    return true;
}

static grid_box box_at(const ray_walk *state, double t)
{
    grid_box box;
    for (int axis = 0; axis < 3; axis++) {
        double at = state->origin[axis] + state->dir[axis] * t;
        box.low[axis] = at - state->slack[axis];
        box.high[axis] = at + state->slack[axis];
    }
    return box;
}

/* ---- Passing through the cells that it starts in ---- */

/* A shape is left where a ray from beyond the cell, going back, would hit it. */
static bool cross_shaped_cell(ray_walk *state, cell_index cell, uint32_t value, crossing *times)
{
    tile_grid *grid = &state->walk.grid;
    const narrow_ray *ray = state->ray;
    placed_shape placed;
    tile_grid_place_cell(grid, cell, value, &placed);
    narrow_ray_hit hit;
    const narrow_ray ahead = {ray->origin, ray->dir, DBL_MAX, false, false};
    if (!placed_shape_is(&placed, SHAPE_INTERIOR) ||
        !grid->narrow->raycast(&placed, &ahead, grid->work, &hit)) {
        return false;
    }
    times->enter = times->leave = hit.t;
    double speed = dvec_magnitude((dvec){state->dir[0], state->dir[1], state->dir[2]});
    double beyond = hit.t + 2 / speed;
    const narrow_ray back = {dvec_along(ray->origin, ray->dir, beyond), dvec_scale(ray->dir, -1),
                             DBL_MAX, false, false};
    if (grid->narrow->raycast(&placed, &back, grid->work, &hit)) times->leave = beyond - hit.t;
    return true;
}

/* Shapes in cells are flush with their neighbours only to within rounding. */
static double seam_time(const ray_walk *state)
{
    double least = INFINITY;
    for (int axis = 0; axis < state->walk.grid.dims; axis++) {
        if (state->dir[axis] != 0)
            least = lesser(least, state->slack[axis] / fabs(state->dir[axis]));
    }
    return least;
}

static bool pass_through_cell(cell_walk *walk, cell_index cell, uint32_t value)
{
    ray_walk *state = (ray_walk *)walk;
    crossing times;
    work_spend(walk->grid.work, RAY_TEST_WORK);
    bool crosses = tile_shape(walk->grid.map, value) ? cross_shaped_cell(state, cell, value, &times)
                                                     : cross_whole_cell(state, cell, &times);
    if (crosses && times.enter <= greater(state->passed, 0)) {
        state->passed = greater(state->passed, times.leave + seam_time(state));
    }
    return true;
}

static void pass_through_start(ray_walk *state)
{
    state->walk.visit = pass_through_cell;
    double before;
    do {
        before = state->passed;
        grid_box box = box_at(state, greater(before, 0));
        cell_walk_box(&state->walk, &box);
    } while (state->passed > before && state->passed < state->ray->max_t);
    state->walk.visit = cast_at_cell;
}

/* ---- Stepping ---- */

typedef struct stepper {
    cell_index cell;
    int32_t heading[3];
    double next[3]; /* when it crosses into the next cell along each axis */
    double pace[3]; /* the time between such crossings */
} stepper;

/* False if it is too near a face at that time to tell which cell it is in. */
SPECIALISED bool stepper_start(stepper *step, const ray_walk *state, double t, int dims)
{
    step->cell.at[2] = 0;
    for (int axis = 0; axis < dims; axis++) {
        double at = state->origin[axis] + state->dir[axis] * t;
        step->cell.at[axis] = cell_floor(at);
        double within = at - step->cell.at[axis];
        if (!(lesser(within, 1 - within) > state->slack[axis])) return false;
        step->next[axis] = t + (step->heading[axis] > 0 ? 1 - within : within) * step->pace[axis];
    }
    return true;
}

/* A time shortly before it leaves a box that it is in. */
SPECIALISED double time_near_exit(const stepper *step, const cell_box *box, int dims)
{
    double exit = INFINITY;
    double pace = 0;
    for (int axis = 0; axis < dims; axis++) {
        int32_t cells = step->heading[axis] > 0 ? box->high.at[axis] - step->cell.at[axis]
                                                : step->cell.at[axis] - box->low.at[axis];
        double leaving = cells ? step->next[axis] + cells * step->pace[axis] : step->next[axis];
        exit = lesser(exit, leaving);
        pace = axis == 0 ? step->pace[0] : lesser(pace, step->pace[axis]);
    }
    return exit - 0.382 * pace; /* no simple fraction, so that it seldom lands on another face */
}

typedef enum step_outcome { STEPPED_OUT, STEPPED_TO_END, STEPPED_NEAR_EDGE } step_outcome;

/* Through one chunk or stretch of zeros. `t` is when it entered the cell that it is in. */
SPECIALISED step_outcome step_through(stepper *step, ray_walk *state, const cell_cursor *cursor,
                                      double *t, double until, double tie, int dims)
{
    const cell_tree *tree = state->walk.grid.tree;
    const cell_node *chunk = cursor->chunk;
    uint32_t offset = chunk_offset(tree, step->cell);
    for (;;) {
        uint32_t value = chunk ? chunk_value(chunk, offset) : 0;
        if (value) {
            cast_at_cell(&state->walk, step->cell, value);
            if (state->found) return state->found_hidden ? STEPPED_NEAR_EDGE : STEPPED_TO_END;
        }
        double soonest = lesser(step->next[0], step->next[1]);
        if (dims == 3) soonest = lesser(soonest, step->next[2]);
        if (soonest > until) return STEPPED_TO_END;
        if (soonest - *t < tie) return STEPPED_NEAR_EDGE;
        *t = soonest;
#pragma GCC unroll 3
        for (int axis = 0; axis < dims; axis++) {
            if (axis < dims - 1 && step->next[axis] != soonest) continue;
            step->next[axis] += step->pace[axis];
            int32_t at = step->cell.at[axis] += step->heading[axis];
            if (at < cursor->box.low.at[axis] || at > cursor->box.high.at[axis]) return STEPPED_OUT;
            offset += (uint32_t)step->heading[axis] << tree->levels[0].shift[axis];
            break;
        }
    }
}

/* Returns false if it came too near an edge; nothing was then met before `*from`. */
SPECIALISED bool step_along(ray_walk *state, double *from, double until, int dims)
{
    const tile_grid *grid = &state->walk.grid;
    stepper step;
    double tie = 0;
    double shortest = INFINITY;
    for (int axis = 0; axis < dims; axis++) {
        step.heading[axis] = state->dir[axis] > 0 ? 1 : -1;
        step.pace[axis] = state->dir[axis] == 0 ? INFINITY : 1 / fabs(state->dir[axis]);
        if (state->dir[axis] != 0) tie += state->slack[axis] * step.pace[axis];
        shortest = lesser(shortest, step.pace[axis]);
    }
    double t = greater(*from - 0.382 * shortest, 0);
    if (!stepper_start(&step, state, t, dims)) return false;

    step_outcome outcome = STEPPED_OUT;
    while (outcome == STEPPED_OUT && work_spend(grid->work, 4 * RAY_TEST_WORK)) {
        cell_cursor cursor = {{step.cell, step.cell}, NULL};
        if (cell_tree_holds(grid->tree, step.cell)) cell_tree_seek(grid->tree, step.cell, &cursor);
        if (cursor.chunk) {
            state->walk.grid.cursor = cursor;
        } else if (time_near_exit(&step, &cursor.box, dims) > t + shortest) {
            *from = t = time_near_exit(&step, &cursor.box, dims);
            if (t > until) return true;
            if (!stepper_start(&step, state, t, dims)) return false;
        }
        outcome = step_through(&step, state, &cursor, &t, until + tie, tie, dims);
    }
    *from = greater(*from, t - tie);
    return outcome != STEPPED_NEAR_EDGE;
}

/* ---- The whole cast ---- */

static void aim(ray_walk *state, const narrow_ray *ray)
{
    const tile_grid *grid = &state->walk.grid;
    state->ray = ray;
    state->passed = -1;
    state->found = false;
    state->walk.limit = lesser(ray->max_t, DBL_MAX);
    tile_grid_point(grid, ray->origin, state->origin);
    tile_grid_direction(grid, ray->dir, state->dir);
    if (grid->upright) {
        dvec_to_array(ray->origin, state->from);
        dvec_to_array(ray->dir, state->way);
    } else {
        tile_grid_point(grid, ray->origin, state->from);
        tile_grid_direction(grid, ray->dir, state->way);
    }
    double magnitude = placed_shape_magnitude(grid->whole);
    double noise = (magnitude + dvec_magnitude(ray->origin)) * ROUNDING_SHARE;
    double speed = dvec_magnitude(ray->dir);
    state->instant = speed > 0 ? noise / speed : 0;
    for (int axis = 0; axis < 3; axis++) {
        state->slack[axis] = (magnitude * RELATIVE_EPS / 8 + noise) * grid->density[axis];
    }
}

bool tiles_raycast(const placed_shape *whole, const narrow_ray *ray, work *work,
                   narrow_ray_hit *hit)
{
    ray_walk state;
    cell_walk_open(&state.walk, whole, work, cast_at_cell);
    aim(&state, ray);
    bool moves = !dvec_is_zero(ray->dir);
    if (ray->skip_inside) {
        if (!moves) return false;
        pass_through_start(&state);
    }
    const grid_box start = box_at(&state, 0);
    double from = greater(state.passed, 0);
    double until = state.walk.limit;
    if (!tile_grid_clip(&state.walk.grid, &start, state.dir, &from, &until)) return false;
    bool is_done = moves && (whole->dims == 2 ? step_along(&state, &from, until, 2)
                                              : step_along(&state, &from, until, 3));
    if (!is_done) cell_walk_along(&state.walk, &start, state.dir, from);
    if (state.found) *hit = state.first;
    return state.found;
}
