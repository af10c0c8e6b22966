#include "world/remove.h"

#include "world/record.h"
#include "world/tree.h"

carom_status doom_subtree(carom_context *context, carom_world *world, uint32_t root, doomed *doomed)
{
    uint8_t *marks = world_marks(world);
    if (marks[root] & MARK_DOOMED) return CAROM_OK;
    for (uint32_t slot = root; slot != NO_SLOT; slot = tree_next(world, root, slot)) {
        if (marks[slot] & MARK_DOOMED) continue;
        uint32_t *slots = context_scratch(context, SCRATCH_SLOTS, doomed->count + 1, sizeof *slots);
        if (!slots) return context_out_of_memory(context);
        doomed->slots = slots;
        slots[doomed->count++] = slot;
        marks[slot] |= MARK_DOOMED;
    }
    return world_reserve(context, world,
                         &(needs){.touches = doomed->count, .copies = doomed->count});
}

void spare_doomed(carom_world *world, const doomed *doomed)
{
    for (size_t i = 0; i < doomed->count; i++) {
        world_marks(world)[doomed->slots[i]] &= (uint8_t)~MARK_DOOMED;
    }
}

void remove_doomed(carom_world *world, const doomed *doomed)
{
    uint8_t *marks = world_marks(world);
    for (size_t i = 0; i < doomed->count; i++) {
        uint32_t slot = doomed->slots[i];
        world_save(world, slot);
        marks[slot] |= MARK_JUMPED | MARK_REMOVED;
        uint32_t parent = world_extra(world, slot)->parent;
        if (parent != NO_SLOT && !(marks[parent] & MARK_DOOMED)) {
            tree_set_parent(world, slot, NO_SLOT);
        }
    }
    for (size_t i = 0; i < doomed->count; i++) world_drop_slot(world, doomed->slots[i]);
    spare_doomed(world, doomed);
    world_settle(world);
}

static carom_status doom_ids(carom_context *context, carom_world *world, const carom_id *ids,
                             size_t count, bool skip_missing, doomed *doomed)
{
    /* Walking a subtree is paid for by removing it, so no walk comes before a refusal. */
    for (size_t i = 0; i < count && !skip_missing; i++) {
        if (world_find(world, ids[i]) == NO_SLOT) return fail_unknown_id(context, ids[i]);
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = world_find(world, ids[i]);
        if (slot != NO_SLOT) TRY(doom_subtree(context, world, slot, doomed));
    }
    return CAROM_OK;
}

carom_status carom_world_remove(carom_context *context, carom_world *world, const carom_id *ids,
                                size_t count, unsigned options, size_t *removed)
{
    doomed doomed = {0};
    carom_status status =
        doom_ids(context, world, ids, count, options & CAROM_SKIP_MISSING, &doomed);
    if (status != CAROM_OK) {
        spare_doomed(world, &doomed);
        return status;
    }
    remove_doomed(world, &doomed);
    record_remove(world, ids, count);
    if (removed) *removed = doomed.count;
    return CAROM_OK;
}
