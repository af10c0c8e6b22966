#include "world/move.h"

#include <string.h>

#include "world/body_keys.h"
#include "world/bulk_moves.h"
#include "world/record.h"
#include "world/tree.h"

enum {
    LONG_MOVE = 32,      /* shorter ones are not worth remembering */
    LOOK_AHEAD = 12,     /* bodies between asking for a block and writing to it */
    FITS_IN_CACHE = 4096 /* bodies in the grid, below which asking ahead is wasted */
};

/* What a move's ids came to. */
typedef struct movers {
    uint32_t *slots;
    size_t found;
    uint32_t flags;        /* that any of them has */
    uint32_t shared_flags; /* that all of them have */
} movers;

/* A game sends the same ids in the same order each tick, and often in the order of insertion.
 * Either guess is checked against the core, which is about to be written anyway. */
OUT_OF_LINE static carom_status find_movers(carom_context *context, const carom_world *world,
                                            carom_moves moves, size_t guesses, bool skip_missing,
                                            movers *movers)
{
    const body_core *cores = world_cores(world);
    const uint32_t slot_count = world->slot_count;
    uint32_t *slots = movers->slots;
    uint32_t flags = 0;
    uint32_t shared_flags = UINT32_MAX;
    size_t missing = 0;
    for (size_t i = 0; i < moves.count; i++) {
        carom_id id = moves.ids[i];
        uint32_t slot = i < guesses ? slots[i] : NO_SLOT;
        if (UNLIKELY(slot >= slot_count || cores[slot].id != id || id == CAROM_NONE)) {
            slot = i ? slots[i - 1] + 1 : NO_SLOT;
            if (slot >= slot_count || cores[slot].id != id || id == CAROM_NONE) {
                slot = world_find(world, id);
            }
            slots[i] = slot;
            if (slot == NO_SLOT && !skip_missing) return fail_unknown_id(context, id);
            missing += slot == NO_SLOT;
            if (slot == NO_SLOT) continue;
        }
        flags |= cores[slot].flags;
        shared_flags &= cores[slot].flags;
    }
    movers->found = moves.count - missing;
    movers->flags = flags;
    movers->shared_flags = shared_flags;
    return CAROM_OK;
}

/* The usual case, in a loop with no branch. The slots that `movers` has are all in the world. */
static bool are_same_movers(const carom_world *world, carom_moves moves, movers *movers)
{
    const body_core *cores = world_cores(world);
    uint32_t differing = 0;
    uint32_t flags = 0;
    uint32_t shared_flags = UINT32_MAX;
#pragma GCC unroll 4
    for (size_t i = 0; i < moves.count; i++) {
        const body_core *core = &cores[movers->slots[i]];
        differing |= core->id ^ moves.ids[i];
        flags |= core->flags;
        shared_flags &= core->flags;
    }
    *movers = (struct movers){movers->slots, moves.count, flags, shared_flags};
    return !differing && shared_flags; /* a free slot has no flags */
}

/* A short move's slots go where `movers` already points. */
static carom_status resolve(scratch *scratch, carom_world *world, carom_moves moves,
                            bool skip_missing, movers *movers)
{
    carom_context *context = scratch->context;
    size_t guesses = 0;
    if (moves.count >= LONG_MOVE) {
        bool remembered =
            moves.count <= world->slot_count &&
            buffer_reserve(&world->heap, &world->moved, moves.count, sizeof(uint32_t));
        movers->slots =
            remembered ? world->moved.data : scratch_alloc(scratch, moves.count, sizeof(uint32_t));
        if (!movers->slots) return context_out_of_memory(context);
        guesses = remembered ? world->moved_count : 0;
    }
    bool is_remembered = movers->slots == world->moved.data;
    if (is_remembered && world->moved_are_found && guesses >= moves.count &&
        world_cores(world)[movers->slots[0]].id == moves.ids[0] &&
        are_same_movers(world, moves, movers)) {
        return CAROM_OK;
    }
    if (is_remembered) world->moved_are_found = false;
    TRY(find_movers(context, world, moves, guesses, skip_missing, movers));
    if (!is_remembered) return CAROM_OK;
    world->moved_count = (uint32_t)moves.count;
    world->moved_are_found = movers->found == moves.count;
    return CAROM_OK;
}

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
    if (movers->found == moves.count && movers->shared_flags & BODY_IN_SORTED &&
        !(movers->flags & (BODY_CHILD | BODY_PARENT))) {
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
    TRY(resolve(scratch, world, moves, options & CAROM_SKIP_MISSING, &movers));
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
