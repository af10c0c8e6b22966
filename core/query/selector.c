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
