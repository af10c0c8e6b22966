/* Most rays step to a whole cell and hit it. Any other goes on as a thin box's path, and tries each
 * cell along that. */
#include <float.h>
#include <string.h>

#include "shape/tiles/narrow.h"
#include "shape/tiles/ray_steps.h"

/* As a share of the coordinates: what rounding can do to a time, or to a place along the ray. */
#define ROUNDING_SHARE 0x1p-44

typedef struct ray_walk {
    cell_walk walk;
    const narrow_ray *ray;
    grid_ray in_grid;
    double instant; /* times this close are the same */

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
        cell_face next = {axis, state->in_grid.dir[axis] > 0 ? -1 : 1};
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
        double at = state->in_grid.origin[axis] + state->in_grid.dir[axis] * t;
        box.low[axis] = at - state->in_grid.slack;
        box.high[axis] = at + state->in_grid.slack;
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
    double speed =
        dvec_magnitude((dvec){state->in_grid.dir[0], state->in_grid.dir[1], state->in_grid.dir[2]});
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
        if (state->in_grid.dir[axis] != 0)
            least = lesser(least, state->in_grid.slack / fabs(state->in_grid.dir[axis]));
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

/* ---- The whole cast ---- */

static double noise_of(const placed_shape *whole, const narrow_ray *ray)
{
    return (placed_shape_magnitude(whole) + dvec_magnitude(ray->origin)) * ROUNDING_SHARE;
}

static OUT_OF_LINE bool walk_from(ray_walk *state, double clear, narrow_ray_hit *hit)
{
    const tile_grid *grid = &state->walk.grid;
    const narrow_ray *ray = state->ray;
    state->passed = -1;
    state->found = false;
    state->walk.limit = lesser(ray->max_t, DBL_MAX);
    if (grid->upright) {
        dvec_to_array(ray->origin, state->from);
        dvec_to_array(ray->dir, state->way);
    } else {
        memcpy(state->from, state->in_grid.origin, sizeof state->from);
        memcpy(state->way, state->in_grid.dir, sizeof state->way);
    }
    double speed = dvec_magnitude(ray->dir);
    state->instant = speed > 0 ? noise_of(grid->whole, ray) / speed : 0;
    if (ray->skip_inside && speed == 0) return false;
    if (ray->skip_inside && clear <= 0) pass_through_start(state);
    const grid_box start = box_at(state, 0);
    cell_walk_along(&state->walk, &start, state->in_grid.dir,
                    greater(greater(clear, state->passed), 0));
    if (state->found) *hit = state->first;
    return state->found;
}

/* The same time as cross_whole_cell gives. */
static bool hit_face(const ray_walk *state, const step_result *entry, narrow_ray_hit *hit)
{
    const tile_grid *grid = &state->walk.grid;
    const int axis = entry->axis;
    const cell_face face = {axis, state->in_grid.dir[axis] > 0 ? -1 : 1};
    const int32_t index = entry->cell.at[axis] + (face.side > 0);
    double t = (index - state->in_grid.origin[axis]) / state->in_grid.dir[axis];
    if (grid->upright) {
        double from[3];
        double way[3];
        dvec_to_array(state->ray->origin, from);
        dvec_to_array(state->ray->dir, way);
        t = (tile_grid_plane(grid, axis, index) - from[axis]) / way[axis];
    }
    if (t > state->ray->max_t) return false;
    *hit = (narrow_ray_hit){.t = t,
                            .normal = tile_grid_normal(grid, face),
                            .part = cell_number(grid->tree, entry->cell)};
    return true;
}

/* Whether the ray keeps to a plane between cells, where it may be just clear of a long face. */
static inline bool runs_along_faces(const grid_ray *ray, int dims)
{
    double speed = fabs(ray->dir[0]) + fabs(ray->dir[1]) + fabs(ray->dir[2]);
    for (int axis = 0; axis < dims; axis++) {
        if (LIKELY(fabs(ray->dir[axis]) > speed * 0x1p-12)) continue;
        double aside = fabs(ray->origin[axis] - cell_floor(ray->origin[axis] + 0.5));
        if (aside <= 8 * GRAZE_WIDTH * ray->slack) return true;
    }
    return false;
}

bool tiles_raycast(const placed_shape *whole, const narrow_ray *ray, work *work,
                   narrow_ray_hit *hit)
{
    ray_walk state;
    cell_walk_open(&state.walk, whole, work, cast_at_cell);
    const tile_grid *grid = &state.walk.grid;
    state.ray = ray;
    tile_grid_point(grid, ray->origin, state.in_grid.origin);
    tile_grid_direction(grid, ray->dir, state.in_grid.dir);
    const double density = greater(greater(grid->density[0], grid->density[1]), grid->density[2]);
    state.in_grid.slack =
        (placed_shape_magnitude(whole) * RELATIVE_EPS / 8 + noise_of(whole, ray)) * density;

    step_result steps = {.clear = 0};
    step_outcome outcome =
        dvec_is_zero(ray->dir)
            ? STEPS_UNSURE
            : ray_steps(grid->tree, &state.in_grid, ray->max_t, whole->dims, work, &steps);
    bool is_plain = outcome == STEPS_MISSED ||
                    (outcome == STEPS_ENTERED && !tile_shape(grid->map, steps.value));
    bool found = is_plain ? outcome == STEPS_ENTERED && hit_face(&state, &steps, hit)
                          : walk_from(&state, steps.clear, hit);
    hit->grazes = !is_plain || runs_along_faces(&state.in_grid, whole->dims);
    return found;
}
