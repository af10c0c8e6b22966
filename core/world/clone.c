/* Making a world from the bodies of another. */
#include "world/tree.h"

/* Parents go before their children, and then each body gets its place in the order back. */
static carom_status copy_bodies(carom_context *context, const carom_world *source,
                                carom_world *copy)
{
    for (uint32_t root = 0; root < source->slot_count; root++) {
        const body_core *core = &world_cores(source)[root];
        if (core->id == CAROM_NONE || core->flags & BODY_CHILD) continue;
        for (uint32_t slot = root; slot != NO_SLOT; slot = tree_next(source, root, slot)) {
            carom_body_state state;
            TRY(carom_view_get(context, &source->now, world_cores(source)[slot].id, &state));
            TRY(carom_world_insert(context, copy, &state.body, 1, 0));
            world_orders(copy)[world_find(copy, state.body.id)] = world_orders(source)[slot];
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
