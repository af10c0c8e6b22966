/* Making a world from the bodies of another. */
#include "world/insert.h"
#include "world/tree.h"
#include "world/view.h"

/* Without a store in common a world must owe nothing to another's allocator, so each shape is made
 * again, once. `remade` has those so far, by their originals' places in the source's set. */
static carom_status copy_body(carom_context *context, const carom_world *source, uint32_t slot,
                              carom_world *copy, shape **remade)
{
    carom_body body;
    view_keys(&source->now, slot, &body);
    shape *original = world_extra(source, slot)->shape;
    shape **known = &original;
    if (original && remade) known = &remade[shape_set_index_of(&source->shapes, original)];
    const shape_source made = shape_source_of(*known);
    TRY(world_insert(context, copy, &(put_list){&body, &made, 1}, 0));
    const uint32_t copied = world_find(copy, body.id);
    *known = world_extra(copy, copied)->shape;
    world_orders(copy)[copied] = world_orders(source)[slot];
    return CAROM_OK;
}

/* Parents go before their children, and then each body gets its place in the order back. */
static carom_status copy_bodies(carom_context *context, const carom_world *source,
                                carom_world *copy)
{
    SCRATCH_SCOPE(scratch, context);
    shape **remade = NULL;
    if (!copy->shapes.store || copy->shapes.store != source->shapes.store) {
        remade = (shape **)scratch_alloc(scratch, source->shapes.capacity, sizeof(shape *));
        if (!remade) return context_out_of_memory(context);
        for (size_t i = 0; i < source->shapes.capacity; i++) remade[i] = NULL;
    }
    for (uint32_t root = 0; root < source->slot_count; root++) {
        const body_core *core = &world_cores(source)[root];
        if (core->id == CAROM_NONE || core->flags & BODY_CHILD) continue;
        for (uint32_t slot = root; slot != NO_SLOT; slot = tree_next(source, root, slot)) {
            TRY(copy_body(context, source, slot, copy, remade));
        }
    }
    copy->next_order = source->next_order;
    return CAROM_OK;
}

carom_status carom_world_clone(carom_context *context, const carom_world *source,
                               const carom_settings *settings, const carom_allocator *allocator,
                               carom_world **world)
{
    if (settings->dims != source->dims) {
        return context_fail(context, CAROM_BAD_ARGS, "dims must be %d, as in the world copied",
                            source->dims);
    }
    carom_world *copy = NULL;
    TRY(carom_world_create(context, settings, allocator, &copy));

    /* A copy costs what the original did to fill, which was within the limits piece by piece. */
    work allowance = context->work;
    context->work.left = INT64_MAX;
    carom_status status = copy_bodies(context, source, copy);
    context->work = allowance;
    if (status != CAROM_OK) {
        carom_world_destroy(copy);
        return status;
    }
    *world = copy;
    return CAROM_OK;
}
