/* Each axis along which the ray goes backward is mirrored within the root's box, so that every step
 * is forward. Mirroring a cell's index, or its key, flips its bits.
 *
 * The loops over axes are all unrolled, and index only by constants, to keep the state in
 * registers. */
#include "shape/tiles/ray_steps.h"

#include <float.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name to declare */
#define EACH_AXIS(axis) _Pragma("GCC unroll 3") for (int axis = 0; axis < dims; axis++)
/* NOLINTEND(bugprone-macro-parentheses) */

enum { CHUNK_STEP_WORK = 2, CELL_STEPS_WORK = 12, JUMP_WORK = 16 };

/* Stepping chunk by chunk is quicker than a jump across an empty node that is lower than this. */
enum { JUMP_HEIGHT = 2 };

typedef struct stepper {
    const cell_tree *tree;
    double origin[3], speed[3];
    double pace[3]; /* the time that it takes to cross a cell */
    int32_t flips[3];
    uint32_t key_flips;
    double slack;
    double tie; /* two crossings this close in time may be in either order */
    double until;

    /* The chunk that it is in, */
    uint32_t key;
    double exits[3];
    double starts[3]; /* the origin, from the chunk's corner */
    /* and when and how it entered that. */
    double t;
    int axis; /* -1 if it started there */
} stepper;

SPECIALISED void aim(stepper *step, const cell_tree *tree, const grid_ray *ray, int dims)
{
    step->tree = tree;
    step->slack = ray->slack;
    step->key_flips = 0;
    double paces = 0;
    EACH_AXIS(axis)
    {
        const bool is_mirrored = ray->dir[axis] < 0;
        const int32_t extent = tree->extent[axis];
        step->origin[axis] = is_mirrored ? extent - ray->origin[axis] : ray->origin[axis];
        step->flips[axis] = is_mirrored ? extent - 1 : 0;
        step->key_flips |= is_mirrored ? tree->key_bits[axis] : 0;
        step->speed[axis] = fabs(ray->dir[axis]);
        step->pace[axis] = step->speed[axis] > 0 ? 1 / step->speed[axis] : INFINITY;
        paces += step->speed[axis] > 0 ? step->pace[axis] : 0;
    }
    step->tie = step->slack * paces;
}

/* The cell that it is in as it enters the chunk, and how far across that. False if it is too near
 * a face to tell. */
SPECIALISED bool locate(const stepper *step, int axis, int32_t *index, double *across)
{
    const double at = step->origin[axis] + step->speed[axis] * step->t;
    const bool is_entering = axis == step->axis;
    *index = (int32_t)(is_entering ? at + 0.5 : at);
    *across = at - *index;
    return is_entering || fabs(*across - 0.5) < 0.5 - step->slack;
}

/* Finds the chunk from the time alone. */
SPECIALISED bool enter_anew(stepper *step, cell_index *cell, int dims)
{
    const cell_tree *tree = step->tree;
    cell->at[2] = 0;
    EACH_AXIS(axis)
    {
        double across;
        if (!locate(step, axis, &cell->at[axis], &across)) return false;
        const int32_t end = (cell->at[axis] | tree->levels[0].mask[axis]) + 1;
        step->starts[axis] = step->origin[axis] - (end - 1 - tree->levels[0].mask[axis]);
        step->exits[axis] = (end - step->origin[axis]) * step->pace[axis];
    }
    step->key = cell_key(tree, *cell, dims) & ~(uint32_t)(CHUNK_CELLS - 1);
    return true;
}

/* To the first time at which it is in the root's box, and the last at which it is in the grid. */
SPECIALISED step_outcome clip(stepper *step, double max_t, int dims)
{
    double leaving = DBL_MAX;
    step->t = 0;
    step->axis = -1;
    EACH_AXIS(axis)
    {
        const double from = step->origin[axis];
        const int32_t end = step->flips[axis] ? step->tree->extent[axis] : step->tree->size[axis];
        leaving = lesser(leaving, (end + step->slack - from) * step->pace[axis]);
        if (from >= 0) continue;
        if (from > -step->slack) return STEPS_UNSURE;
        if (-from * step->pace[axis] <= step->t) continue;
        step->t = -from * step->pace[axis];
        step->axis = axis;
    }
    step->until = lesser(max_t + step->tie, leaving);
    return step->t <= step->until ? STEPS_ENTERED : STEPS_MISSED;
}

/* ---- Within a chunk ---- */

SPECIALISED double soonest(const double times[3], int dims)
{
    const double least = lesser(times[0], times[1]);
    return dims == 3 ? lesser(least, times[2]) : least;
}

/* False if, along some axis, it crosses only empty bands. Up is tried first, as the likeliest. */
SPECIALISED bool may_meet_cells(const stepper *step, const cell_node *chunk, int dims)
{
    const double leaving = lesser(soonest(step->exits, dims), step->until);
    EACH_AXIS(turn)
    {
        const int axis = (turn + 1) % dims;
        const double first = step->starts[axis] + step->speed[axis] * step->t - step->slack;
        const double last = step->starts[axis] + step->speed[axis] * leaving + step->slack;
        const int bits = step->tree->band_bits[axis];
        const uint32_t crossed = (2u << ((int)last >> bits)) - (1u << ((int)first >> bits));
        if (!(crossed & chunk->bands[axis][step->flips[axis] != 0])) return false;
    }
    return true;
}

SPECIALISED void report(const stepper *step, const cell_index *first, uint32_t offset,
                        step_result *result, int dims)
{
    const cell_level *level = &step->tree->levels[0];
    result->cell.at[2] = 0;
    EACH_AXIS(axis)
    {
        result->cell.at[axis] = ((first->at[axis] ^ step->flips[axis]) & ~level->mask[axis]) |
                                (int32_t)(offset >> level->shift[axis] & level->mask[axis]);
    }
}

SPECIALISED step_outcome step_through_cells(const stepper *step, const cell_node *chunk, bool wide,
                                            step_result *result, int dims)
{
    const cell_level *level = &step->tree->levels[0];
    const uint32_t flips = step->key_flips & (CHUNK_CELLS - 1);
    cell_index first = {{0, 0, 0}};
    double next[3] = {0, 0, 0};
    uint32_t strides[3] = {0, 0, 0};
    uint32_t offset = 0;
    EACH_AXIS(axis)
    {
        double across;
        if (!locate(step, axis, &first.at[axis], &across)) return STEPS_UNSURE;
        next[axis] = step->t + (1 - across) * step->pace[axis];
        strides[axis] = 1u << level->shift[axis];
        offset += (uint32_t)(first.at[axis] & level->mask[axis]) * strides[axis];
    }
    const double limit = lesser(soonest(step->exits, dims) - step->tie / 2, step->until);
    double t = step->t;
    int axis_crossed = step->axis;
    for (;;) {
        const void *values = chunk + 1;
        const uint32_t value = wide ? ((const uint16_t *)values)[offset ^ flips]
                                    : ((const uint8_t *)values)[offset ^ flips];
        if (UNLIKELY(value)) {
            report(step, &first, offset ^ flips, result, dims);
            result->value = value;
            result->axis = axis_crossed;
            result->clear = t - step->tie;
            bool is_sure = axis_crossed >= 0 && soonest(next, dims) >= t + step->tie;
            return is_sure ? STEPS_ENTERED : STEPS_UNSURE;
        }
        const double earliest = t + step->tie;
        if (next[0] < next[1] && (dims == 2 || next[0] < next[2])) {
            t = next[0], next[0] += step->pace[0], offset += 1, axis_crossed = 0;
        } else if (dims == 2 || next[1] < next[2]) {
            t = next[1], next[1] += step->pace[1], offset += strides[1], axis_crossed = 1;
        } else {
            t = next[2], next[2] += step->pace[2], offset += strides[2], axis_crossed = 2;
        }
        if (UNLIKELY(t < earliest)) return STEPS_UNSURE;
        if (t >= limit) return soonest(next, dims) < t + step->tie ? STEPS_UNSURE : STEPS_MISSED;
    }
}

/* ---- From chunk to chunk ---- */

/* The chunk, or NULL and the height of the empty node that it is in. */
static inline const cell_node *find_chunk(const stepper *step, int *height)
{
    const uint32_t key = (step->key ^ step->key_flips) >> (CHUNK_BITS - BRANCH_BITS);
    const cell_node *node = step->tree->root;
    int shift = step->tree->height * BRANCH_BITS;
    for (; shift && node; shift -= BRANCH_BITS) {
        node = ((const cell_branch *)node)->children[key >> shift & (BRANCH_CHILDREN - 1)];
    }
    *height = shift / BRANCH_BITS;
    return node;
}

/* False if that takes it out of the root. With the other axes' bits set, a carry passes them. */
SPECIALISED bool step_to_next_chunk(stepper *step, int dims)
{
    const double t = soonest(step->exits, dims);
    uint32_t bits = 0;
    EACH_AXIS(axis)
    {
        if (axis < dims - 1 && step->exits[axis] != t) continue;
        step->exits[axis] += step->pace[axis] * (step->tree->levels[0].mask[axis] + 1);
        step->starts[axis] -= step->tree->levels[0].mask[axis] + 1;
        step->axis = axis;
        bits = step->tree->key_bits[axis] & ~(uint32_t)(CHUNK_CELLS - 1);
        break;
    }
    const uint32_t moved = ((step->key | ~bits) + 1) & bits;
    step->key = (step->key & ~bits) | moved;
    step->t = t;
    return moved != 0;
}

/* To where it leaves the empty node of that height. False if that is out of the root. */
SPECIALISED bool jump(stepper *step, int height, int dims)
{
    const cell_level *level = &step->tree->levels[height];
    const double now = step->t + step->tie / 2;
    bool is_within = false;
    step->t = INFINITY;
    EACH_AXIS(axis)
    {
        const int32_t index = (int32_t)(step->origin[axis] + step->speed[axis] * now);
        const int32_t end = (index | (((level->mask[axis] + 1) << level->item_bits[axis]) - 1)) + 1;
        const double exit = (end - step->origin[axis]) * step->pace[axis];
        if (exit >= step->t) continue;
        step->t = exit;
        step->axis = axis;
        is_within = end < step->tree->extent[axis];
    }
    return is_within;
}

SPECIALISED step_outcome step_along(const cell_tree *tree, const grid_ray *ray, double max_t,
                                    work *work, step_result *result, int dims)
{
    stepper step;
    aim(&step, tree, ray, dims);
    step_outcome outcome = clip(&step, max_t, dims);
    if (outcome != STEPS_ENTERED) return outcome;
    for (cell_index cell; work_spend(work, JUMP_WORK);) {
        if (!enter_anew(&step, &cell, dims)) return STEPS_UNSURE;
        EACH_AXIS(axis)
        {
            if (cell.at[axis] >= tree->extent[axis]) return STEPS_UNSURE;
        }
        int height;
        for (const cell_node *chunk;
             (chunk = find_chunk(&step, &height)) || height < JUMP_HEIGHT;) {
            result->clear = step.t - step.tie;
            if (chunk && may_meet_cells(&step, chunk, dims)) {
                outcome = UNLIKELY(chunk->wide)
                              ? step_through_cells(&step, chunk, true, result, dims)
                              : step_through_cells(&step, chunk, false, result, dims);
                if (outcome != STEPS_MISSED) return outcome;
            }
            const double earliest = step.t + step.tie;
            if (!step_to_next_chunk(&step, dims) || step.t > step.until) {
                return soonest(step.exits, dims) < step.t + step.tie ? STEPS_UNSURE : STEPS_MISSED;
            }
            if (step.t < earliest) return STEPS_UNSURE;
            if (!work_spend(work, chunk ? CELL_STEPS_WORK : CHUNK_STEP_WORK)) return STEPS_MISSED;
        }
        result->clear = step.t - step.tie;
        if (soonest(step.exits, dims) < step.t + step.tie) return STEPS_UNSURE;
        const bool is_within = jump(&step, height, dims);
        if (step.t > step.until) break;
        result->clear = step.t - step.tie;
        if (!is_within) return STEPS_UNSURE;
    }
    return STEPS_MISSED;
}

step_outcome ray_steps(const cell_tree *tree, const grid_ray *ray, double max_t, int dims,
                       work *work, step_result *result)
{
    result->clear = 0;
    if (!(ray->slack < 0.125)) return STEPS_UNSURE;
    return dims == 2 ? step_along(tree, ray, max_t, work, result, 2)
                     : step_along(tree, ray, max_t, work, result, 3);
}
