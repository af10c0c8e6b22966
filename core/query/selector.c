#include "query/selector.h"

#include "base/sort.h"

carom_filter carom_filter_default(void)
{
    return (carom_filter){.mask = UINT32_MAX};
}

carom_status selector_exclude(scratch *scratch, selector *selector, const carom_id *excluded,
                              size_t count)
{
    carom_context *context = scratch->context;
    uint64_t *ids = scratch_alloc(scratch, count, sizeof *ids);
    if (!ids) return context_out_of_memory(context);
    for (size_t i = 0; i < count; i++) ids[i] = excluded[i];
    selector->excluded = ids;
    selector->excluded_count = count;
    return sort_keys(context, ids, count);
}

carom_status selector_start_from(carom_context *context, selector *selector, carom_id id,
                                 carom_vec3 *offset)
{
    const carom_world *world = selector->view->world;
    uint32_t slot;
    TRY(world_require(context, world, id, &slot));
    carom_vec3 pos = world_cores(world)[slot].pos;
    if (world_cores(world)[slot].flags & BODY_CHILD) {
        affine place;
        view_body(&world->now, slot, &place);
        work_spend(selector->work, view_placing_work(&world->now, slot));
        if (!place_is_in_range(&place)) {
            return context_fail(context, CAROM_BAD_ARGS,
                                "from names id %u, which is scaled out of float's range", id);
        }
        pos = dvec_round(place.origin);
    }
    *offset = dvec_round(dvec_add(dvec_of(pos), dvec_of(*offset)));
    selector->from = id;
    return CAROM_OK;
}

bool selector_excludes(const selector *selector, uint32_t slot, const body_core *core)
{
    for (;;) {
        size_t at = keys_lower_bound(selector->excluded, selector->excluded_count, core->id);
        if (at < selector->excluded_count && selector->excluded[at] == core->id) return true;
        if (core->id == selector->skip || core->id == selector->from) return true;
        if (!(core->flags & BODY_CHILD)) return false;
        slot = view_extra(selector->view, slot)->parent;
        core = view_keyed_core(selector->view, slot);
        work_spend(selector->work, 4);
    }
}
