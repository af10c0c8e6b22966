/* The first body in a moving probe's way. */
#include "query/sweep.h"

#include "query/probe.h"
#include "query/seam.h"

typedef struct sweep_search {
    const obstacles *obstacles;
    const placed_shape *probe;
    narrow_sweep sweep;
    bool stops_at_any;
    seam_candidates tested;
    double magnitude; /* of the largest of those */

    carom_id id;
    uint32_t slot;
    narrow_impact first;
    bool may_be_buried; /* that hit is at a rim, or on a sheet, whose rims are not told */
} sweep_search;

static void cast_probe(const sweep_search *search, double max_t, cast_visitor take, void *user)
{
    const selector *selector = search->obstacles->selector;
    cast cast;
    cast.take = take;
    cast.user = user;
    cast.work = selector->work;
    cast_aim_box(&cast, search->probe->box, (dvec){0, 0, 0}, search->sweep.delta);
    cast_shorten(&cast, max_t);
    view_cast(selector->view, &cast);
}

/* ---- Each body by itself ---- */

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
    const carom_view *view = search->obstacles->selector->view;
    work *work = search->obstacles->selector->work;
    for (size_t i = 0; i < count; i++) {
        if (!obstacles_take(search->obstacles, slots[i])) continue;
        placed_shape obstacle;
        view_placed_shape(view, slots[i], work, &obstacle);
        seam_candidates_add(&search->tested, slots[i], &obstacle.box);
        search->magnitude = greater(search->magnitude, seam_magnitude(&obstacle));
        search->sweep.one_way = obstacles_one_way(search->obstacles, slots[i]);
        carom_id id = view_keyed_core(view, slots[i])->id;
        narrow_impact impact;
        if (!view->world->narrow->sweep(search->probe, &obstacle, &search->sweep, work, &impact) ||
            !goes_first(search, &impact, id)) {
            continue;
        }
        search->id = id;
        search->slot = slots[i];
        search->first = impact;
        if (search->stops_at_any) return -1;
        search->may_be_buried =
            impact.at_corner || !placed_shape_is(&obstacle, SHAPE_INTERIOR) ||
            seam_may_admit(search->probe, search->sweep.delta, seam_magnitude(&obstacle));
        search->sweep.max_t = lesser(impact.t * (1 + 0x1p-22), 1);
    }
    return search->sweep.max_t;
}

/* ---- Between flush bodies ---- */

typedef struct first_pinch {
    pinch_search search;
    sweep_search *sweep;
    double rival_t; /* of the hit on one body, which wins if it is about as early */
    bool found;
} first_pinch;

static void take_pinch(pinch_search *search, const pinch *pinch)
{
    first_pinch *state = search->user;
    sweep_search *sweep = state->sweep;
    carom_id id = view_keyed_core(search->obstacles->selector->view, pinch->slot)->id;
    if (pinch->impact.t + 4 * pinch->instant >= state->rival_t) return;
    if (state->found && (pinch->impact.t > sweep->first.t ||
                         (pinch->impact.t == sweep->first.t && id >= sweep->id))) {
        return;
    }
    state->found = true;
    sweep->id = id;
    sweep->slot = pinch->slot;
    sweep->first = pinch->impact;
    sweep->may_be_buried = false;
    search->max_t = sweep->stops_at_any ? -1 : pinch->impact.t + 8 * pinch->instant;
}

static double take_grazed(void *user, uint32_t *slots, size_t count)
{
    pinch_search *search = user;
    const selector *selector = search->obstacles->selector;
    for (size_t i = 0; i < count && search->max_t >= 0; i++) {
        if (!obstacles_take(search->obstacles, slots[i])) continue;
        placed_shape obstacle;
        view_placed_shape(selector->view, slots[i], selector->work, &obstacle);
        seam_find_pinches(search, &obstacle);
    }
    return search->max_t;
}

static void find_pinch(sweep_search *search)
{
    seam_candidates *tested = &search->tested;
    dvec delta = search->sweep.delta;
    if (tested->count < 2 || !seam_may_admit(search->probe, delta, search->magnitude)) return;
    first_pinch state = {.search = {search->obstacles, search->probe, delta, search->sweep.max_t,
                                    take_pinch, &state},
                         .sweep = search,
                         .rival_t = search->id == CAROM_NONE ? INFINITY : search->first.t};
    if (tested->count > SEAM_CANDIDATES) {
        cast_probe(search, state.search.max_t, take_grazed, &state.search);
        return;
    }
    for (uint32_t i = 0; i < tested->count; i++) {
        if (seam_candidates_near(tested, tested->slots[i], tested->boxes[i])) {
            take_grazed(&state.search, &tested->slots[i], 1);
        }
    }
}

static void mend_buried_hit(sweep_search *search)
{
    narrow_impact *first = &search->first;
    if (!search->may_be_buried || dvec_is_zero(first->normal)) return;
    dvec delta = search->sweep.delta;
    /* A probe stops a hair short of a sheet, which along a steep path is well short of its rim. */
    double touch_t = greater(first->t, seam_time_to_reach(search->probe, delta, first->point));
    dvec shift = dvec_scale(delta, touch_t);
    carom_aabb3 there = {dvec_round(dvec_add(dvec_of(search->probe->box.min), shift)),
                         dvec_round(dvec_add(dvec_of(search->probe->box.max), shift))};
    if (!seam_candidates_near(&search->tested, search->slot, there)) return;
    double t = touch_t;
    if (!seam_mend_hit(search->obstacles, search->slot, search->probe, delta, false, &t,
                       &first->normal))
        return;
    first->t = lesser(t, 1);
    first->point = dvec_along(first->point, delta, first->t - touch_t);
}

/* ---- The calls ---- */

static void run(sweep_search *search, const obstacles *obstacles, const placed_shape *probe,
                dvec delta, bool stops_at_any)
{
    search->obstacles = obstacles;
    search->probe = probe;
    search->sweep = (narrow_sweep){.delta = delta, .max_t = 1, .wants_point = !stops_at_any};
    if (obstacles->two_way) search->sweep.one_way_parts = ONE_WAY_PARTS_IGNORED;
    search->stops_at_any = stops_at_any;
    search->tested.count = 0;
    search->magnitude = 0;
    search->id = CAROM_NONE;
    search->slot = NO_SLOT;
    cast_probe(search, 1, take_first, search);
    if (search->id == CAROM_NONE || !stops_at_any) find_pinch(search);
}

uint32_t sweep_point_any(const obstacles *obstacles, dvec from, dvec delta, narrow_impact *impact)
{
    placed_shape point;
    placed_shape_of_point(&point, obstacles->selector->view->world->dims,
                          dvec_of(dvec_round(from)));
    sweep_search search;
    run(&search, obstacles, &point, delta, true);
    if (search.slot != NO_SLOT) *impact = search.first;
    return search.slot;
}

uint32_t sweep_point_pinch(const obstacles *obstacles, dvec from, dvec delta, narrow_impact *impact)
{
    placed_shape point;
    placed_shape_of_point(&point, obstacles->selector->view->world->dims,
                          dvec_of(dvec_round(from)));
    sweep_search search = {
        .obstacles = obstacles, .probe = &point, .sweep.delta = delta, .slot = NO_SLOT};
    first_pinch state = {
        {obstacles, &point, delta, 1, take_pinch, &state}, &search, INFINITY, false};
    cast_probe(&search, 1, take_grazed, &state.search);
    *impact = search.first;
    return search.slot;
}

uint32_t sweep_first(const obstacles *obstacles, const placed_shape *probe, dvec delta,
                     carom_sweep_hit *hit)
{
    sweep_search search;
    run(&search, obstacles, probe, delta, false);
    *hit = (carom_sweep_hit){.id = search.id, .part = CAROM_NONE, .material = CAROM_NONE};
    if (search.id == CAROM_NONE) return NO_SLOT;
    mend_buried_hit(&search);
    hit->part = search.first.part;
    hit->material = view_material(obstacles->selector->view, search.slot, hit->part);
    hit->t = (float)search.first.t + 0.0f;
    hit->pos = dvec_round(dvec_along(probe->place.origin, delta, search.first.t));
    hit->normal = dvec_round(search.first.normal);
    hit->point = dvec_is_zero(search.first.normal) ? hit->pos : dvec_round(search.first.point);
    return search.slot;
}

carom_status carom_view_sweep(carom_context *context, const carom_view *view,
                              const carom_probe *probe, carom_vec3 delta,
                              const carom_filter *filter, carom_sweep_hit *hit)
{
    TRY(check_vec(context, "delta", delta, view->world->dims));
    SCRATCH_SCOPE(scratch, context);
    struct probe opened;
    TRY(probe_open(scratch, &opened, view, probe, filter));
    carom_sweep_hit first;
    sweep_first(&(obstacles){.selector = &opened.selector}, &opened.placed,
                dvec_of(vec_in_dims(delta, view->world->dims)), &first);
    probe_close(&opened);
    TRY(context_check_work(context));
    *hit = first;
    return CAROM_OK;
}
