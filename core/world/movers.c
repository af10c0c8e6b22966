#include "world/movers.h"

#include <string.h>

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
    movers->step = INFINITY;
    return CAROM_OK;
}

/* Of two bodies, along both axes. */
SPECIALISED corner steps_of(const body_core *a, const body_core *b, const float *pos)
{
    typedef uint64_t halves __attribute__((vector_size(16)));
    uint64_t old[2];
    memcpy(&old[0], &a->pos, sizeof *old);
    memcpy(&old[1], &b->pos, sizeof *old);
    corner ways;
    memcpy(&ways, pos, sizeof ways);
    return (corner)((halves)(ways - (corner)(halves){old[0], old[1]}) & 0x7FFFFFFF7FFFFFFF);
}

/* The usual case, two bodies at a time with no branch. The slots that `movers` has are all in the
 * world. While the cores are at hand it can measure the steps too. */
SPECIALISED bool are_same_movers(const carom_world *world, carom_moves moves, bool measures,
                                 movers *movers)
{
    const body_core *cores = world_cores(world);
    uint32_t differing = 0;
    uint32_t flags = 0;
    uint32_t shared_flags = UINT32_MAX;
    corner steps = {0};
    for (size_t next = 0; next < moves.count; next += 2) {
        const size_t i = next < moves.count - 2 ? next : moves.count - 2;
        const body_core *a = &cores[movers->slots[i]];
        const body_core *b = &cores[movers->slots[i + 1]];
        differing |= (a->id ^ moves.ids[i]) | (b->id ^ moves.ids[i + 1]);
        flags |= a->flags | b->flags;
        shared_flags &= a->flags & b->flags;
        if (measures) steps = corner_max(steps, steps_of(a, b, moves.pos + 2 * i));
    }
    float step = float_max(float_max(steps[0], steps[1]), float_max(steps[2], steps[3]));
    *movers = (struct movers){movers->slots, moves.count, flags, shared_flags,
                              measures ? step : INFINITY};
    return !differing && shared_flags; /* a free slot has no flags */
}

carom_status resolve_movers(scratch *scratch, carom_world *world, carom_moves moves,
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
        (moves.pos && world->index.sorted_movers.count
             ? are_same_movers(world, moves, true, movers)
             : are_same_movers(world, moves, false, movers))) {
        return CAROM_OK;
    }
    if (is_remembered) world->moved_are_found = false;
    TRY(find_movers(context, world, moves, guesses, skip_missing, movers));
    if (!is_remembered) return CAROM_OK;
    world->moved_count = (uint32_t)moves.count;
    world->moved_are_found = movers->found == moves.count;
    return CAROM_OK;
}
