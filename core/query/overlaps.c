/* How to push a probe out of each body that it touches. */
#include <stdlib.h>

#include "query/probe.h"

typedef struct overlap_search {
    probe probe;
    scratch_array found;
    size_t count;
    bool out_of_memory;
} overlap_search;

static bool take_overlaps(void *user, uint32_t *handles, size_t count)
{
    overlap_search *search = user;
    const probe *probe = &search->probe;
    const carom_view *view = probe->selector.view;
    carom_overlap *found = scratch_reserve(search->found, search->count + count, sizeof *found);
    search->out_of_memory = !found;
    for (size_t i = 0; found && i < count; i++) {
        uint32_t slot = handles[i] & ~FOUND_SURELY;
        body_core storage;
        const body_core *core = selector_core(&probe->selector, slot, &storage);
        if (!core || !probe_touches(probe, handles[i], core)) continue;
        placed_shape body;
        view_placed_shape(view, slot, probe->work, &body);
        narrow_push push = view->world->narrow->push(&probe->placed, &body, probe->work);
        found[search->count++] =
            (carom_overlap){core->id, dvec_round(push.normal), (float)push.depth + 0.0f, push.part,
                            view_material(view, slot, push.part)};
        work_spend(probe->work, 32);
    }
    return found != NULL;
}

static int compare_overlaps(const void *first, const void *second)
{
    carom_id a = ((const carom_overlap *)first)->id;
    carom_id b = ((const carom_overlap *)second)->id;
    return (a > b) - (a < b);
}

carom_status carom_view_overlaps(carom_context *context, const carom_view *view,
                                 const carom_probe *probe, const carom_filter *filter,
                                 carom_overlaps *result)
{
    SCRATCH_SCOPE(scratch, context);
    RESULT_SCOPE(results, context);
    overlap_search search = {.found = scratch_array_in(results)};
    TRY(probe_open(scratch, &search.probe, view, probe, filter));
    finder finder;
    finder_init(&finder, take_overlaps, &search, &context->work);
    finder.region = bounds_of(search.probe.placed.box);
    view_search(view, &finder);
    probe_close(&search.probe);
    if (search.out_of_memory) return context_out_of_memory(context);
    TRY(context_check_work(context));

    carom_overlap *found = scratch_data(search.found);
    if (search.count > 1) qsort(found, search.count, sizeof *found, compare_overlaps);
    *result = (carom_overlaps){found, search.count};
    return context_check_result(context, search.count * sizeof *found);
}
