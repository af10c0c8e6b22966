#include "world/move.h"

#include <string.h>

#include "world/body_keys.h"
#include "world/bulk_moves.h"
#include "world/record.h"
#include "world/tree.h"

enum {
    LOOK_AHEAD = 12,     /* bodies between asking for a block and writing to it */
    FITS_IN_CACHE = 4096 /* bodies in the grid, below which asking ahead is wasted */
};

/* Counts the relatives that the moves bear on into `needs` and the work. */
static carom_status count_relatives(carom_context *context, const carom_world *world,
                                    const uint32_t *slots, size_t count, needs *needs)
{
    for (size_t i = 0; i < count && !work_is_spent(&context->work); i++) {
        if (slots[i] == NO_SLOT) continue;
        size_t descendants = tree_size(world, slots[i]) - 1;
        needs->touches += descendants;
        work_spend(&context->work, REFRESH_WORK * descendants);
        for (uint32_t above = slots[i]; (above = world_extra(world, above)->parent) != NO_SLOT;) {
            work_spend(&context->work, 4);
        }
    }
    return context_check_work(context);
}

carom_status world_prepare_moves(carom_context *context, carom_world *world, const uint32_t *slots,
                                 size_t count)
{
    needs needs = {.touches = count};
    TRY(count_relatives(context, world, slots, count, &needs));
    return world_reserve(context, world, &needs);
}

OUT_OF_LINE static void shift_any_body(carom_world *world, uint32_t slot, carom_vec3 pos)
{
    if (world_cores(world)[slot].flags & BODY_CHILD) {
        world_own_extra(world, slot)->pos = pos;
    } else {
        world_cores(world)[slot].pos = pos;
    }
    world_refresh(world, slot);
}

/* The body has been touched, and has these `flags`. A lone ball or aligned box needs no matrix for
 * its new bounds. */
SPECIALISED void shift(carom_world *world, uint32_t slot, uint32_t flags, const float *pos,
                       int dims)
{
    if (UNLIKELY(flags & (BODY_CHILD | BODY_PARENT) || !(flags & (BODY_ROUND | BODY_ALIGNED)))) {
        shift_any_body(world, slot, vec_of_column(pos, dims));
        return;
    }
    body_core *core = &world_cores(world)[slot];
    corner centre = corner_of(pos, 1, dims);
    corner half = {core->radius, core->radius, dims == 3 ? core->radius : 0, 0};
    if (!(flags & BODY_ROUND)) {
        carom_vec3 size = ((const body_form *)world->forms.data)[slot].size;
        half = (corner){size.x, size.y, size.z, 0};
    }
    memcpy(&core->pos, pos, (size_t)dims * sizeof *pos);
    if (LIKELY(flags & BODY_IN_GRID)) {
        grid_move_corners(&world->index.grid, slot, centre - half, centre + half, dims);
    } else if (flags & BODY_IN_TREE) {
        bounds box = bounds_between(centre - half, centre + half);
        quadtree_move(&world->heap, &world->index.tree, slot, &box);
    } else if (flags & BODY_IN_SORTED) {
        bounds box = bounds_between(centre - half, centre + half);
        world_unsort(world, slot, &box);
    }
}

void world_shift(carom_world *world, uint32_t slot, carom_vec3 pos)
{
    if (slot == NO_SLOT) return;
    world_touch(world, slot, world->dims);
    const float column[] = {pos.x, pos.y, pos.z};
    if (world->dims == 2) {
        shift(world, slot, world_cores(world)[slot].flags, column, 2);
    } else {
        shift(world, slot, world_cores(world)[slot].flags, column, 3);
    }
}

void world_finish_moves(carom_world *world, const uint32_t *slots, size_t count)
{
    record_positions(world, slots, count);
    world_settle(world);
}

SPECIALISED void prefetch_block(const pool *pool, uint32_t slot, int dims)
{
    const block *holder = pool_block(pool, place_block(pool_places(pool)[slot]), dims);
    for (int axis = 0; axis < dims; axis++) __builtin_prefetch(holder->rows[2 * axis], 1);
}

/* For bodies that all have the same `flags`, so that the loop need not look at each one's. */
SPECIALISED void shift_alike(carom_world *world, const uint32_t *slots, const float *pos,
                             size_t count, uint32_t flags, int dims)
{
    const pool *pool = &world->index.grid.pool;
    size_t i = 0;
    for (; pool->count > FITS_IN_CACHE && i + LOOK_AHEAD < count; i++) {
        prefetch_block(pool, slots[i + LOOK_AHEAD], dims);
        shift(world, slots[i], flags, pos + i * (size_t)dims, dims);
    }
    for (; i < count; i++) shift(world, slots[i], flags, pos + i * (size_t)dims, dims);
}

SPECIALISED void shift_all(carom_world *world, const movers *movers, const float *pos, size_t count,
                           int dims)
{
    const uint32_t *slots = movers->slots;
    if (world->touched_count < world->slot_count) world_touch_all(world, slots, count, dims);

    const uint32_t balls = BODY_ROUND | BODY_IN_GRID;
    const uint32_t boxes = BODY_ALIGNED | BODY_IN_GRID;
    bool all_alone = movers->found == count && !(movers->flags & (BODY_CHILD | BODY_PARENT));
    if (all_alone && (movers->shared_flags & balls) == balls) {
        shift_alike(world, slots, pos, count, balls, dims);
    } else if (all_alone && (movers->shared_flags & boxes) == boxes) {
        shift_alike(world, slots, pos, count, boxes, dims);
    } else {
        for (size_t i = 0; i < count; i++) {
            if (slots[i] == NO_SLOT) continue;
            shift(world, slots[i], world_cores(world)[slots[i]].flags, pos + i * (size_t)dims,
                  dims);
        }
    }
}

static void turn(carom_world *world, uint32_t slot, body_rotation rotation)
{
    world_touch(world, slot, world->dims);
    ((body_form *)world->forms.data)[slot].rotation = rotation;
    if (!rotation_is_none(rotation, world->dims))
        world_cores(world)[slot].flags &= ~(uint32_t)BODY_ALIGNED;
}

void world_turn_and_shift(carom_world *world, uint32_t slot, body_rotation rotation, carom_vec3 pos)
{
    turn(world, slot, rotation);
    world_shift(world, slot, pos);
}

/* The body has been touched. If the sort will see to all else, it takes only its new place. */
SPECIALISED void shift_in_bulk(carom_world *world, uint32_t slot, const float *pos)
{
    body_core *core = &world_cores(world)[slot];
    if (body_is_sortable(core->flags) && !(core->flags & (BODY_CHILD | BODY_PARENT))) {
        memcpy(&core->pos, pos, 2 * sizeof *pos);
    } else {
        shift(world, slot, core->flags, pos, 2);
    }
}

/* Four at a time, since a processor may hold back a read until it knows where earlier writes go. */
static void set_places(body_core *cores, const uint32_t *slots, const float *pos, size_t count)
{
    size_t i = 0;
    for (; i + 4 <= count; i += 4) {
        const size_t group[] = {slots[i], slots[i + 1], slots[i + 2], slots[i + 3]};
        for (size_t j = 0; j < 4; j++)
            memcpy(&cores[group[j]].pos, pos + 2 * (i + j), 2 * sizeof *pos);
    }
    for (; i < count; i++) memcpy(&cores[slots[i]].pos, pos + 2 * i, 2 * sizeof *pos);
}

static void shift_all_in_bulk(carom_world *world, const movers *movers, carom_moves moves)
{
    const uint32_t *slots = movers->slots;
    if (world->touched_count < world->slot_count) world_touch_all(world, slots, moves.count, 2);
    if (bulk_move_in_place(world, movers, moves)) return;
    if (movers_are_sorted(movers, moves.count)) {
        set_places(world_cores(world), slots, moves.pos, moves.count);
        bulk_move_end(world, NULL, 0);
        return;
    }
    for (size_t i = 0; i < moves.count; i++) {
        if (slots[i] != NO_SLOT) shift_in_bulk(world, slots[i], moves.pos + 2 * i);
    }
    bulk_move_end(world, slots, moves.count);
}

static void rotate_and_shift_all(carom_world *world, const uint32_t *slots, carom_moves moves,
                                 bool in_bulk)
{
    int dims = world->dims;
    for (size_t i = 0; i < moves.count; i++) {
        uint32_t slot = slots[i];
        if (slot == NO_SLOT) continue;
        carom_vec3 pos = moves.pos ? vec_of_column(moves.pos + i * (size_t)dims, dims)
                                   : world_body(world, slot).pos;
        body_rotation rotation = rotation_of_column(moves.turns + i * rotation_width(dims), dims);
        turn(world, slot, rotation);
        if (in_bulk) {
            shift_in_bulk(world, slot, (const float[]){pos.x, pos.y});
        } else {
            world_shift(world, slot, pos);
        }
    }
    if (in_bulk) bulk_move_end(world, slots, moves.count);
}

carom_status check_moves(carom_context *context, carom_moves moves, int dims)
{
    if (moves.pos) TRY(check_reals(context, "pos", moves.pos, moves.count * (size_t)dims));
    if (!moves.turns) return CAROM_OK;
    if (dims == 2) {
        return check_reals(context, moves.count > 1 ? "angles" : "angle", moves.turns, moves.count);
    }
    for (const float *q = moves.turns; q < moves.turns + 4 * moves.count; q += 4) {
        TRY(check_rotation(context, moves.count > 1 ? "rotations" : "rotation",
                           (carom_quat){q[0], q[1], q[2], q[3]}));
    }
    return CAROM_OK;
}

static void teleport_all(carom_world *world, const uint32_t *slots, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (slots[i] != NO_SLOT) tree_teleport(world, slots[i]);
    }
}

carom_status carom_world_move(carom_context *context, carom_world *world, carom_moves moves,
                              unsigned options, size_t *moved)
{
    TRY(check_moves(context, moves, world->dims));
    SCRATCH_SCOPE(scratch, context);
    uint32_t few_slots[LONG_MOVE];
    movers movers = {.slots = few_slots};
    TRY(resolve_movers(scratch, world, moves, options & CAROM_SKIP_MISSING, &movers));
    needs needs = {.touches = movers.found, .forms = moves.turns && movers.found};
    if (movers.flags & (BODY_CHILD | BODY_PARENT)) {
        TRY(count_relatives(context, world, movers.slots, moves.count, &needs));
    }
    if (needs.forms || world->history.open) TRY(world_reserve(context, world, &needs));

    bool in_bulk = moves.count >= LONG_MOVE && moves.pos && bulk_move_begin(world, movers.found);
    if (moves.turns) {
        rotate_and_shift_all(world, movers.slots, moves, in_bulk);
    } else if (in_bulk) {
        shift_all_in_bulk(world, &movers, moves);
    } else if (moves.pos && world->dims == 2) {
        shift_all(world, &movers, moves.pos, moves.count, 2);
    } else if (moves.pos) {
        shift_all(world, &movers, moves.pos, moves.count, 3);
    }
    if (options & CAROM_TELEPORT) teleport_all(world, movers.slots, moves.count);
    world_settle(world);
    record_move(world, moves, options);
    if (moved) *moved = movers.found;
    return CAROM_OK;
}
