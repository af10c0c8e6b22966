/* The parts of one body that a probe touches. */
#include "base/sort.h"
#include "query/probe.h"

typedef struct parts_search {
    probe probe;
    const narrow_phase *narrow;
    scratch_array numbers;
    size_t count;
    bool out_of_memory;
} parts_search;

static bool keep_if_touched(void *user, const placed_shape *part, uint32_t number)
{
    parts_search *search = user;
    const probe *probe = &search->probe;
    work_spend(probe->work, CONVEX3_TEST_WORK);
    if (!search->narrow->touches(&probe->placed, part, 0, probe->work)) return true;
    uint32_t *numbers = scratch_reserve(search->numbers, search->count + 1, sizeof *numbers);
    search->out_of_memory = !numbers;
    if (numbers) numbers[search->count++] = number;
    return numbers != NULL;
}

static carom_status find_owner(carom_context *context, const carom_view *view, carom_id of,
                               uint32_t *slot)
{
    *slot = view_find(view, of);
    if (*slot == NO_SLOT) return fail_unknown_id(context, of);
    if (shape_is(body_type(view_keyed_core(view, *slot)), SHAPE_NUMBERED_PARTS)) return CAROM_OK;
    return context_fail(context, CAROM_BAD_ARGS,
                        "of must be a mesh, a height field or tiles, but body %u has no parts", of);
}

carom_status carom_view_query_parts(carom_context *context, const carom_view *view, carom_id of,
                                    const carom_probe *probe, carom_parts *result)
{
    uint32_t slot;
    TRY(find_owner(context, view, of, &slot));
    SCRATCH_SCOPE(scratch, context);
    RESULT_SCOPE(results, context);
    parts_search search = {.narrow = view->world->narrow, .numbers = scratch_array_in(results)};
    TRY(probe_open(scratch, &search.probe, view, probe, NULL));
    affine place;
    body owner = view_body(view, slot, &place);
    if (owner.core.flags & BODY_ACTIVE && place_is_in_range(&place)) {
        placed_shape whole;
        view_placed_shape(view, slot, &context->work, &whole);
        search.narrow->each_part(&whole, &search.probe.placed.box, &context->work, keep_if_touched,
                                 &search);
    }
    probe_close(&search.probe);
    if (search.out_of_memory) return context_out_of_memory(context);
    TRY(context_check_work(context));
    TRY(context_check_result(context, 2 * search.count * sizeof(uint32_t)));

    uint32_t *parts = scratch_data(search.numbers);
    uint32_t *materials = scratch_alloc(results, search.count, sizeof *materials);
    if (!materials) return context_out_of_memory(context);
    TRY(sort_ids(context, parts, search.count));
    size_t count = 0;
    for (size_t i = 0; i < search.count; i++) {
        if (count > 0 && parts[i] == parts[count - 1]) continue;
        parts[count] = parts[i];
        materials[count++] = view_material(view, slot, parts[i]);
    }
    *result = (carom_parts){parts, materials, count};
    return CAROM_OK;
}
