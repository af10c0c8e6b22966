#include "query/seam_site.h"

/* In eps: how far from the probe a larger neighbour is looked for, and how much longer than the
 * path to the site a nudged path is, at its start and at its end. */
enum { SEARCH_REACH = 64, LEAD_IN = 64, RUN_ON = 4096 };

dvec seam_across(dvec heading, int dims)
{
    if (dims == 2 || fabs(heading.z) < 0.5) return dvec_unit((dvec){heading.y, -heading.x, 0});
    return dvec_unit((dvec){0, heading.z, -heading.y});
}

dvec seam_site_nudge(const seam_site *site, int side)
{
    static const double cosines[SEAM_MAX_SIDES] = {1,      0.924,  0.707, 0.383,  0,      -0.383,
                                                   -0.707, -0.924, -1,    -0.924, -0.707, -0.383,
                                                   0,      0.383,  0.707, 0.924};
    int step = side * SEAM_MAX_SIDES / seam_site_sides(site);
    double sine = cosines[(step + 3 * SEAM_MAX_SIDES / 4) % SEAM_MAX_SIDES];
    dvec way = dvec_along(dvec_scale(site->across, cosines[step]),
                          dvec_cross(site->heading, site->across), sine);
    return dvec_scale(way, SEAM_NUDGE * site->eps);
}

/* ---- The parts ---- */

typedef struct gathering {
    part_search search;
    seam_site *site;
    placed_shape probe; /* at the site */
    double least_eps;

    const placed_shape *whole;
    double eps; /* with that body */
    seam_part next;
} gathering;

static carom_aabb3 box_grown(carom_aabb3 box, double margin, int dims)
{
    dvec by = {margin, margin, dims == 3 ? margin : 0};
    return (carom_aabb3){dvec_round(dvec_sub(dvec_of(box.min), by)),
                         dvec_round(dvec_add(dvec_of(box.max), by))};
}

static bool goes_before(const seam_part *a, const seam_part *b)
{
    if (a->id != b->id) return a->id < b->id;
    return a->number != b->number ? a->number < b->number : a->index < b->index;
}

/* The order makes the answer the same whichever way the index is walked. */
static void keep_if_touched(gathering *state)
{
    seam_site *site = state->site;
    const selector *selector = site->obstacles->selector;
    work_spend(selector->work, CONVEX3_TEST_WORK);
    if (!selector->view->world->narrow->touches(&state->probe, &state->next.placed,
                                                site->reach * state->eps, selector->work)) {
        return;
    }
    site->eps = greater(site->eps, state->eps);
    if (site->count == SEAM_MAX_PARTS) {
        if (!goes_before(&state->next, &site->parts[site->count - 1])) return;
        site->count--;
    }
    size_t at = site->count++;
    for (; at > 0 && goes_before(&state->next, &site->parts[at - 1]); at--) {
        site->parts[at] = site->parts[at - 1];
    }
    site->parts[at] = state->next;
}

static bool take_part(part_search *search, const shape_part *part)
{
    gathering *state = (gathering *)search;
    const placed_shape *whole = state->whole;
    seam_part *next = &state->next;
    next->number = part->number;
    next->index = part->index;
    if (!state->site->obstacles->two_way) next->part_way = part->one_way;
    parts_of(whole)->place(whole, part, &next->placed);
    next->bounds_interior = whole->dims == 2 && placed_shape_is(whole, SHAPE_INTERIOR) &&
                            !placed_shape_is(&next->placed, SHAPE_INTERIOR);
    keep_if_touched(state);
    return true;
}

static void take_parts(gathering *state, const placed_shape *whole, work *work)
{
    carom_aabb3 region =
        box_grown(state->probe.box, (state->site->reach + 1) * state->eps, whole->dims);
    state->whole = whole;
    part_search_start(&state->search, take_part, work, 0);
    if (whole->dims == 2) {
        parts_in_region(whole, dbox2_drop(&region), &state->search);
        return;
    }
    convex3 box;
    convex3_of_upright_box(&box, region);
    state->search.probe = &box;
    state->search.reach = state->eps;
    state->search.skips_convex = true;
    parts_of(whole)->near(whole, &state->search);
    state->search.probe = NULL;
}

static bool take_bodies(void *user, uint32_t *handles, size_t count)
{
    gathering *state = user;
    const obstacles *obstacles = state->site->obstacles;
    const carom_view *view = obstacles->selector->view;
    work *work = obstacles->selector->work;
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = handles[i] & ~FOUND_SURELY;
        if (!obstacles_take(obstacles, slot)) continue;
        placed_shape whole;
        view_placed_shape(view, slot, work, &whole);
        state->eps = greater(state->least_eps, seam_magnitude(&whole) * RELATIVE_EPS);
        state->next = (seam_part){.id = view_keyed_core(view, slot)->id,
                                  .slot = slot,
                                  .number = CAROM_NONE,
                                  .body_way = obstacles_one_way(obstacles, slot),
                                  .placed = whole};
        if (whole.concave && parts_of(&whole)) {
            take_parts(state, &whole, work);
        } else {
            keep_if_touched(state);
        }
    }
    return true;
}

bool seam_site_gather(seam_site *site)
{
    const selector *selector = site->obstacles->selector;
    gathering state = {.site = site, .probe = *site->probe, .least_eps = site->eps};
    placed_shape_move_to(&state.probe,
                         dvec_along(site->probe->place.origin, site->heading, site->distance));
    site->count = 0;
    finder finder;
    finder_init(&finder, take_bodies, &state, selector->work);
    finder.region = bounds_of(
        box_grown(state.probe.box, (SEARCH_REACH + site->reach) * site->eps, state.probe.dims));
    view_search(selector->view, &finder);
    return site->count > 1 && site->parts[0].id != site->parts[site->count - 1].id;
}

bool seam_part_blocks(const seam_part *part, dvec normal)
{
    return one_way_blocks(part->body_way, normal) && one_way_blocks(part->part_way, normal);
}

bool seam_part_body_holds(const seam_site *site, const seam_part *part, dvec point)
{
    const selector *selector = site->obstacles->selector;
    placed_shape whole;
    view_placed_shape(selector->view, part->slot, selector->work, &whole);
    uint32_t number;
    return parts_contain(&whole, point, selector->work, &number);
}

/* ---- The surface ---- */

/* Nothing else would show that a nudge has taken the probe behind a sheet. */
static bool nudge_crosses_sheet(const seam_site *site, const placed_shape *nudged, dvec nudge)
{
    const selector *selector = site->obstacles->selector;
    const narrow_sweep back = {.delta = dvec_scale(nudge, -1), .max_t = 1};
    for (const seam_part *part = site->parts; part < site->parts + site->count; part++) {
        narrow_impact impact;
        if (!placed_shape_is(&part->placed, SHAPE_INTERIOR) &&
            selector->view->world->narrow->sweep(nudged, &part->placed, &back, selector->work,
                                                 &impact)) {
            return true;
        }
    }
    return false;
}

bool seam_site_survey(const seam_site *site, int side, seam_surface *surface)
{
    const selector *selector = site->obstacles->selector;
    dvec origin = site->probe->place.origin;
    dvec start = dvec_add(origin, seam_site_nudge(site, side));
    start = dvec_of(dvec_round(dvec_along(start, site->heading, -LEAD_IN * site->eps)));
    placed_shape nudged = *site->probe;
    placed_shape_move_to(&nudged, start);
    narrow_sweep sweep = {
        .delta = dvec_scale(site->heading, site->distance + (LEAD_IN + RUN_ON) * site->eps),
        .max_t = 1,
        .wants_point = true};

    const seam_part *met = NULL;
    narrow_impact first = {.t = INFINITY};
    for (const seam_part *part = site->parts; part < site->parts + site->count; part++) {
        narrow_impact impact;
        work_spend(selector->work, CONVEX3_TEST_WORK);
        if (selector->view->world->narrow->sweep(&nudged, &part->placed, &sweep, selector->work,
                                                 &impact) &&
            impact.t < first.t && seam_part_blocks(part, impact.normal)) {
            first = impact;
            met = part;
        }
    }
    if (!met || dvec_is_zero(first.normal)) return false;
    if (nudge_crosses_sheet(site, &nudged, seam_site_nudge(site, side))) return false;
    dvec before = dvec_along(first.point, first.normal, 2 * site->eps);
    if (met->bounds_interior && seam_part_body_holds(site, met, before)) return false;

    dvec at_site = dvec_along(origin, site->heading, site->distance);
    dvec at_surface = dvec_along(start, sweep.delta, first.t);
    *surface = (seam_surface){met, first.normal, first.point,
                              dvec_dot(first.normal, dvec_sub(at_surface, at_site))};
    return true;
}
