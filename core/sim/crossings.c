#include "sim/crossings.h"

#include "base/sort.h"
#include "query/pairs.h"
#include "sim/contacts.h"
#include "world/view.h"

typedef struct crossing {
    uint64_t key;
    float t;
} crossing;

typedef struct flights {
    carom_context *context;
    const carom_world *world;
    const closing *closing;
    carom_status status;
    size_t count; /* crossings, in SCRATCH_CALL_2; a pair may be there more than once */

    /* The body in flight. Most meet nothing, so its figure is made only when one does. */
    uint32_t slot;
    dvec start;
    narrow_sweep sweep;
    bool has_figure;
    figure figure;
} flights;

static bool was_or_is_in_contact(const flights *flights, uint64_t key)
{
    const carom_world *world = flights->world;
    if (contact_with_key(flights->closing->contacts, flights->closing->contact_count, key))
        return true;
    const contact *old = contact_with_key(world->contacts.data, world->contact_count, key);
    return old && !contact_is_severed(world, old);
}

static carom_status try_crossing(flights *flights, uint32_t other)
{
    carom_context *context = flights->context;
    const carom_world *world = flights->world;
    if (!flights->has_figure) {
        view_figure(&world->now, flights->slot, &context->work, &flights->figure);
        figure_move_to(&flights->figure, flights->start);
        flights->has_figure = true;
    }
    figure obstacle;
    view_figure(&world->now, other, &context->work, &obstacle);
    narrow_impact impact;
    if (!world->narrow->sweep(&flights->figure, &obstacle, &flights->sweep, &context->work,
                              &impact)) {
        return CAROM_OK;
    }
    uint64_t key = pair_key(world_cores(world)[flights->slot].id, world_cores(world)[other].id);
    if (was_or_is_in_contact(flights, key)) return CAROM_OK;

    /* Each of the two may find the pair, and a cast may find a body twice. */
    if (flights->count / 4 > context->max_pairs) return fail_too_many_pairs(context);
    crossing *found = context_scratch(context, SCRATCH_CALL_2, flights->count + 1, sizeof *found);
    if (!found) return context_out_of_memory(context);
    found[flights->count++] = (crossing){key, (float)impact.t + 0.0f};
    return CAROM_OK;
}

static double take_crossed(void *user, uint32_t *slots, size_t count)
{
    flights *flights = user;
    const carom_world *world = flights->world;
    for (size_t i = 0; i < count && flights->status == CAROM_OK; i++) {
        if (slots[i] == flights->slot || world_marks(world)[slots[i]] & MARK_DOOMED) continue;
        if (may_pair(world, flights->slot, slots[i]))
            flights->status = try_crossing(flights, slots[i]);
    }
    return flights->status == CAROM_OK ? 1 : -1;
}

static void fly(flights *flights, uint32_t slot)
{
    const carom_world *world = flights->world;
    const body_core *core = &world_cores(world)[slot];
    dvec start = dvec_of(vec_of_column(world_start(world, slot, world->dims), world->dims));
    dvec way = dvec_sub(dvec_of(core->pos), start);
    if (dvec_is_zero(way) || !isfinite(dvec_dot(way, way))) return;
    flights->slot = slot;
    flights->start = start;
    flights->sweep = (narrow_sweep){.delta = way, .max_t = 1};
    flights->has_figure = false;

    cast cast;
    cast.take = take_crossed;
    cast.user = flights;
    cast.work = &flights->context->work;
    cast_aim_box(&cast, bounds_to_aabb(world_bounds(world, slot)), dvec_scale(way, -1), way);
    broadphase_cast(&world->index, &cast);
}

/* Sorts the crossings into columns, with the earliest t of each pair. */
static carom_status report_crossings(carom_context *context, size_t count, carom_tick *report)
{
    const crossing *found = context->scratch[SCRATCH_CALL_2].data;
    uint64_t *keys = context_scratch(context, SCRATCH_PAIRS, count, sizeof *keys);
    carom_id *ids = context_scratch(context, SCRATCH_RESULT_3, count, 2 * sizeof *ids);
    float *times = context_scratch(context, SCRATCH_RESULT_4, count, sizeof *times);
    if (!keys || !ids || !times) return context_out_of_memory(context);
    for (size_t i = 0; i < count; i++) keys[i] = found[i].key;
    TRY(sort_keys(context, keys, count));

    size_t distinct = 0;
    for (size_t i = 0; i < count; i++) {
        if (distinct && keys[distinct - 1] == keys[i]) continue;
        pair_key_to_column(keys[i], ids + 2 * distinct);
        times[distinct] = 1;
        keys[distinct++] = keys[i];
    }
    if (distinct > context->max_pairs) return fail_too_many_pairs(context);
    for (size_t i = 0; i < count; i++) {
        float *t = &times[keys_lower_bound(keys, distinct, found[i].key)];
        *t = found[i].t < *t ? found[i].t : *t;
    }
    report->crossed = (carom_pairs){ids, distinct};
    report->crossed_t = times;
    return CAROM_OK;
}

carom_status take_crossings(carom_context *context, const carom_world *world, closing *closing)
{
    if (world->fast_count == 0) return CAROM_OK;
    flights flights = {.context = context, .world = world, .closing = closing};
    const uint32_t *touched = world->touched.data;
    for (uint32_t i = 0; i < world->touched_count; i++) {
        uint32_t flags = world_cores(world)[touched[i]].flags;
        if (!(flags & BODY_FAST) || !(flags & BODY_INDEXED)) continue;
        if (world_marks(world)[touched[i]] & MARK_DOOMED) continue;
        fly(&flights, touched[i]);
        TRY(flights.status);
        TRY(context_check_work(context));
    }
    return report_crossings(context, flights.count, &closing->report);
}
