#include "query/selector.h"

#include "base/sort.h"

carom_filter carom_filter_default(void)
{
    return (carom_filter){.mask = UINT32_MAX};
}

carom_status selector_init(scratch *scratch, selector *selector, const carom_view *view,
                           const carom_filter *filter)
{
    carom_context *context = scratch->context;
    carom_filter given = filter ? *filter : carom_filter_default();
    *selector = (struct selector){.view = view,
                                  .work = &context->work,
                                  .mask = given.mask,
                                  .refused_flags = given.sensors ? 0 : BODY_SENSOR,
                                  .skip = CAROM_NONE};
    if (given.exclude_count == 0) return CAROM_OK;

    uint64_t *ids = scratch_alloc(scratch, given.exclude_count, sizeof *ids);
    if (!ids) return context_out_of_memory(context);
    for (size_t i = 0; i < given.exclude_count; i++) ids[i] = given.exclude[i];
    selector->excluded = ids;
    selector->excluded_count = given.exclude_count;
    return sort_keys(context, ids, given.exclude_count);
}

bool selector_excludes(const selector *selector, uint32_t slot, const body_core *core)
{
    for (;;) {
        size_t at = keys_lower_bound(selector->excluded, selector->excluded_count, core->id);
        if (at < selector->excluded_count && selector->excluded[at] == core->id) return true;
        if (core->id == selector->skip) return true;
        if (!(core->flags & BODY_CHILD)) return false;
        slot = view_extra(selector->view, slot)->parent;
        core = view_keyed_core(selector->view, slot);
        work_spend(selector->work, 4);
    }
}
