#include "world/remove.h"

#include "world/record.h"
#include "world/tree.h"

carom_status pending_removal_add(carom_context *context, carom_world *world, uint32_t root,
                                 pending_removal *removal)
{
    uint8_t *marks = world_marks(world);
    if (marks[root] & MARK_PENDING_REMOVAL) return CAROM_OK;
    for (uint32_t slot = root; slot != NO_SLOT; slot = tree_next(world, root, slot)) {
        if (marks[slot] & MARK_PENDING_REMOVAL) continue;
        uint32_t *slots = scratch_reserve(removal->array, removal->count + 1, sizeof *slots);
        if (!slots) return context_out_of_memory(context);
        removal->slots = slots;
        slots[removal->count++] = slot;
        marks[slot] |= MARK_PENDING_REMOVAL;
    }
    return world_reserve(context, world,
                         &(needs){.touches = removal->count, .copies = removal->count});
}

void pending_removal_cancel(carom_world *world, const pending_removal *removal)
{
    for (size_t i = 0; i < removal->count; i++) {
        world_marks(world)[removal->slots[i]] &= (uint8_t)~MARK_PENDING_REMOVAL;
    }
}

void pending_removal_apply(carom_world *world, const pending_removal *removal)
{
    uint8_t *marks = world_marks(world);
    for (size_t i = 0; i < removal->count; i++) {
        uint32_t slot = removal->slots[i];
        world_save(world, slot);
        marks[slot] |= MARK_JUMPED | MARK_REMOVED;
        uint32_t parent = world_extra(world, slot)->parent;
        if (parent != NO_SLOT && !(marks[parent] & MARK_PENDING_REMOVAL)) {
            tree_set_parent(world, slot, NO_SLOT);
        }
    }
    for (size_t i = 0; i < removal->count; i++) world_drop_slot(world, removal->slots[i]);
    pending_removal_cancel(world, removal);
    world_settle(world);
}

static carom_status mark_for_removal(carom_context *context, carom_world *world,
                                     const carom_id *ids, size_t count, bool skip_missing,
                                     pending_removal *removal)
{
    /* Walking a subtree is paid for by removing it, so no walk comes before a refusal. */
    for (size_t i = 0; i < count && !skip_missing; i++) {
        if (world_find(world, ids[i]) == NO_SLOT) return fail_unknown_id(context, ids[i]);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = world_find(world, ids[i]);
        if (slot != NO_SLOT) TRY(pending_removal_add(context, world, slot, removal));
    }
    return CAROM_OK;
}

carom_status carom_world_remove(carom_context *context, carom_world *world, const carom_id *ids,
                                size_t count, unsigned options, size_t *removed)
{
    SCRATCH_SCOPE(scratch, context);
    pending_removal removal = {.array = scratch_array_in(scratch)};
    carom_status status =
        mark_for_removal(context, world, ids, count, options & CAROM_SKIP_MISSING, &removal);
    if (status != CAROM_OK) {
        pending_removal_cancel(world, &removal);
        return status;
    }
    pending_removal_apply(world, &removal);
    record_remove(world, ids, count);
    if (removed) *removed = removal.count;
    return CAROM_OK;
}
