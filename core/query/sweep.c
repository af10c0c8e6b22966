/* The first body in a moving probe's way. */
#include "query/probe.h"

typedef struct sweep_search {
    probe probe;
    narrow_sweep sweep;
    carom_id id;
    uint32_t slot;
    narrow_impact first;
} sweep_search;

/* By t as it is reported, then a face before a corner, then by id. */
static bool goes_first(const sweep_search *search, const narrow_impact *impact, carom_id id)
{
    if (search->id == CAROM_NONE) return true;
    if ((float)impact->t != (float)search->first.t) return impact->t < search->first.t;
    if (impact->at_corner != search->first.at_corner) return !impact->at_corner;
    return id < search->id;
}

static double take_first(void *user, uint32_t *slots, size_t count)
{
    sweep_search *search = user;
    const probe *probe = &search->probe;
    const carom_view *view = probe->selector.view;
    for (size_t i = 0; i < count; i++) {
        body_core storage;
        const body_core *core = selector_core(&probe->selector, slots[i], &storage);
        if (!core) continue;
        placed_shape obstacle;
        view_placed_shape(view, slots[i], probe->work, &obstacle);
        search->sweep.one_way = dvec_of(view_extra(view, slots[i])->one_way);
        narrow_impact impact;
        if (!view->world->narrow->sweep(&probe->placed, &obstacle, &search->sweep, probe->work,
                                        &impact) ||
            !goes_first(search, &impact, core->id)) {
            continue;
        }
        search->id = core->id;
        search->slot = slots[i];
        search->first = impact;
        search->sweep.max_t = lesser(impact.t * (1 + 0x1p-22), 1);
    }
    return search->sweep.max_t;
}

carom_status carom_view_sweep(carom_context *context, const carom_view *view,
                              const carom_probe *probe, carom_vec3 delta,
                              const carom_filter *filter, carom_sweep_hit *hit)
{
    TRY(check_vec(context, "delta", delta, view->world->dims));
    dvec way = dvec_of(vec_in_dims(delta, view->world->dims));
    sweep_search search = {.sweep = {.delta = way, .max_t = 1, .wants_point = true},
                           .id = CAROM_NONE};
    SCRATCH_SCOPE(scratch, context);
    TRY(probe_open(scratch, &search.probe, view, probe, filter));
    cast cast = {.take = take_first, .user = &search, .work = &context->work};
    cast_aim_box(&cast, search.probe.placed.box, (dvec){0, 0, 0}, way);
    view_cast(view, &cast);
    probe_close(&search.probe);
    TRY(context_check_work(context));

    *hit = (carom_sweep_hit){.id = search.id, .part = CAROM_NONE, .material = CAROM_NONE};
    if (search.id == CAROM_NONE) return CAROM_OK;
    hit->part = search.first.part;
    hit->material = view_material(view, search.slot, hit->part);
    hit->t = (float)search.first.t + 0.0f;
    hit->pos = dvec_round(dvec_along(search.probe.placed.place.origin, way, search.first.t));
    hit->normal = dvec_round(search.first.normal);
    hit->point = dvec_is_zero(search.first.normal) ? hit->pos : dvec_round(search.first.point);
    return CAROM_OK;
}
