/* A probe is pinched where it grazes several parts, and no nudge to any side frees it of them all.
 * That can only begin as it comes to one of them, so those are the places that are tried. */
#include "query/seam_site.h"
#include "shape/narrow2_parts.h"

/* In eps. A probe this thick grazes both sides of a seam, and enters neither. */
#define THICKEST 3.0

/* In eps: how far along the path a nudge is tried each way, and how far a pinch must last to be the
 * inside of something, and not only a waist between corners or sheets. */
enum { WINDOW = 256, WAIST = 8 };

/* A part that is left at a steeper slope than this is behind the probe. */
#define PARTING_SLOPE 0x1p-11

/* ---- How thin a probe is ---- */

typedef struct profile {
    double thickness, breadth; /* across its path: the least and the most */
    dvec across;               /* the way that it is thinnest */
    dvec tip;                  /* of a probe with no breadth, its leading point */
} profile;

static profile profile2(const placed_shape *probe, dvec heading)
{
    convex2 convex;
    probe->descriptor->convex2(&convex, probe);
    dvec across = seam_across(heading, 2);
    extent wide = convex2_extent(&convex, dvec2_drop(across));
    double front = convex2_extent(&convex, dvec2_drop(heading)).high;
    return (profile){wide.high - wide.low, wide.high - wide.low, across,
                     dvec_along(dvec_scale(heading, front), across, (wide.low + wide.high) / 2)};
}

static double width3(const convex3 *convex, dvec axis)
{
    span shadow = convex3_span(convex, axis);
    return shadow.high - shadow.low + 2 * convex->radius;
}

/* Seen along its path a flat probe is a line, whose slope its widths give but for the sign. */
static profile profile3(const placed_shape *probe, dvec heading)
{
    convex3 convex;
    probe->descriptor->convex3(&convex, probe);
    dvec u = seam_across(heading, 3);
    dvec v = dvec_cross(heading, u);
    span on_u = convex3_span(&convex, u);
    span on_v = convex3_span(&convex, v);
    dvec tip = dvec_scale(heading, convex3_span(&convex, heading).high);
    tip = dvec_along(dvec_along(tip, u, (on_u.low + on_u.high) / 2), v, (on_v.low + on_v.high) / 2);
    double wide = on_u.high - on_u.low;
    double high = on_v.high - on_v.low;
    profile result = {wide + 2 * convex.radius, greater(wide, high) + 2 * convex.radius, u, tip};
    for (int sign = -1; wide > 0 && sign <= 1; sign += 2) {
        dvec across = dvec_unit(dvec_along(dvec_scale(u, high), v, sign * wide));
        double thickness = width3(&convex, across);
        if (thickness >= result.thickness) continue;
        result.thickness = thickness;
        result.across = across;
    }
    return result;
}

static profile profile_of(const placed_shape *probe, dvec heading)
{
    return probe->dims == 2 ? profile2(probe, heading) : profile3(probe, heading);
}

bool seam_may_admit(const placed_shape *probe, dvec delta, double magnitude)
{
    double most = THICKEST * greater(magnitude, seam_magnitude(probe)) * RELATIVE_EPS;
    if (2 * probe->world_radius > most || dvec_is_zero(delta)) return false;
    if (!placed_shape_is(probe, SHAPE_PROBES)) return false;
    return probe->concave || profile_of(probe, dvec_unit(delta)).thickness <= most;
}

double seam_time_to_reach(const placed_shape *probe, dvec delta, dvec point)
{
    if (probe->concave || dvec_is_zero(delta)) return 0;
    dvec tip = profile_of(probe, dvec_unit(delta)).tip;
    return dvec_dot(dvec_sub(point, tip), delta) / dvec_dot(delta, delta);
}

/* ---- The probe and one convex part ---- */

/* The probe is a point, or in 3D a blade. */
typedef struct passage {
    part_search search;
    pinch_search *pinches;
    placed_shape probe;
    bool is_blade;
    dvec heading, across;
    double length, eps;
    shape_part form; /* of the probe */
} passage;

static void form_of(const placed_shape *placed, work *work, shape_part *form)
{
    if (placed->dims == 2) {
        narrow2_convex(&form->convex2, placed, work);
    } else {
        placed->descriptor->convex3(&form->convex3, placed);
        form->convex3.work = work;
    }
}

/* With the probe moved by `shift`; 0 from inside. */
static double gap_to(const passage *way, const shape_part *part, dvec shift)
{
    work_spend(way->search.work, CONVEX3_TEST_WORK);
    if (way->probe.dims == 2) {
        return greater(
            convex2_gap(&way->form.convex2, dvec2_drop(shift), &part->convex2, NULL).distance, 0);
    }
    const convex3 *probe = &way->form.convex3;
    double apart = convex3_core_gap(probe, shift, &part->convex3, INFINITY).distance;
    return greater(apart - probe->radius - part->convex3.radius, 0);
}

/* How far the probe, moved by `shift`, goes before it grazes the part. INFINITY if past `most`. */
static double way_to_graze(const passage *way, const shape_part *part, dvec shift, double most,
                           double eps)
{
    work_spend(way->search.work, CONVEX3_SWEEP_WORK);
    if (way->probe.dims == 2) {
        convex2 grown;
        convex2_of_point(&grown, dvec2_add(way->form.convex2.corners[0], dvec2_drop(shift)),
                         SEAM_GRAZE * eps);
        gap2 gap = convex2_gap(&grown, (dvec2){0, 0}, &part->convex2, NULL);
        if (gap.distance <= 0) return 0;
        dvec2 heading = dvec2_drop(way->heading);
        impact2 impact;
        bool meets = dvec2_dot(gap.normal, heading) < 0 &&
                     convex2_first_touch(&grown, heading, &part->convex2, &impact);
        return meets && impact.t <= most ? impact.t : INFINITY;
    }
    convex3 grown = way->form.convex3;
    convex3_shift(&grown, shift);
    grown.radius += SEAM_GRAZE * eps;
    convex3_hit hit;
    return convex3_sweep(&grown, &part->convex3, dvec_scale(way->heading, most), 1, eps / 16, &hit)
               ? hit.t * most
               : INFINITY;
}

/* ---- One site ---- */

typedef struct grip {
    uint32_t all;                   /* a bit for each side */
    uint32_t sides[SEAM_MAX_PARTS]; /* those that each part closes; none if it plays no part */
    bool lasts[SEAM_MAX_PARTS];     /* it is still there past a waist */
} grip;

static uint32_t sides_closed_by(const passage *way, const seam_site *site, const seam_part *part,
                                const shape_part *form)
{
    dvec here = dvec_scale(site->heading, site->distance);
    dvec behind = dvec_along(here, site->heading, -WINDOW * site->eps);
    uint32_t sides = 0;
    for (int side = 0; side < seam_site_sides(site); side++) {
        dvec shift = dvec_add(behind, seam_site_nudge(site, side));
        if (way_to_graze(way, form, shift, 2 * WINDOW * site->eps, site->eps) < INFINITY)
            sides |= 1u << side;
    }
    if (sides || !part->bounds_interior) return sides;

    /* An edge that runs along the path closes the side that its interior is on. */
    dvec ahead = dvec_along(dvec_add(site->probe->place.origin, here), site->heading,
                            SEAM_SLACK * site->eps);
    for (int side = 0; side < 2; side++) {
        if (seam_part_body_holds(site, part, dvec_add(ahead, seam_site_nudge(site, side))))
            sides |= 1u << side;
    }
    return sides;
}

/* A part that closes every side by itself lies across the path, and is the narrow phase's. */
static void measure_grip(const passage *way, const seam_site *site, grip *grip)
{
    grip->all = (1u << seam_site_sides(site)) - 1;
    double step = site->eps / 8;
    for (size_t i = 0; i < site->count; i++) {
        shape_part form;
        form_of(&site->parts[i].placed, way->search.work, &form);
        double gap = gap_to(way, &form, dvec_scale(site->heading, site->distance));
        double next = gap_to(way, &form, dvec_scale(site->heading, site->distance + step));
        bool is_behind = next > gap + step * PARTING_SLOPE;
        uint32_t sides = is_behind ? 0 : sides_closed_by(way, site, &site->parts[i], &form);
        grip->sides[i] = sides == grip->all ? 0 : sides;
        dvec past = dvec_scale(site->heading, site->distance + WAIST * site->eps);
        grip->lasts[i] = grip->sides[i] && gap_to(way, &form, past) <= SEAM_REACH * site->eps;
    }
}

/* A blade can touch two bodies at places far apart, and those are not flush. */
static bool blade_is_between_flush_parts(const seam_site *site, const grip *grip, work *work)
{
    for (size_t i = 0; i < site->count; i++) {
        for (size_t k = 0; grip->sides[i] & 1 && k < site->count; k++) {
            const placed_shape *a = &site->parts[i].placed;
            const placed_shape *b = &site->parts[k].placed;
            if (k == i || !(grip->sides[k] >> SEAM_MAX_SIDES / 2 & 1)) continue;
            if (!placed_shape_is(a, SHAPE_BOUNDED) && !placed_shape_is(b, SHAPE_BOUNDED)) continue;
            if (narrow_phase_3d.touches(a, b, SEAM_SLACK * site->eps, work)) return true;
        }
    }
    return false;
}

static bool grip_holds(const seam_site *site, const grip *grip, bool past_a_waist)
{
    uint32_t closed = 0;
    for (size_t i = 0; i < site->count; i++) {
        if (!past_a_waist || grip->lasts[i]) closed |= grip->sides[i];
    }
    return closed == grip->all;
}

/* Most sites are on a floor that the probe runs along, which shows from a test or two of each part.
 */
static bool has_open_side(const passage *way, const seam_site *site)
{
    if (site->probe->dims == 2) return false;
    dvec behind = dvec_scale(site->heading, site->distance - WINDOW * site->eps);
    for (int side = 0; side < SEAM_MAX_SIDES; side += SEAM_MAX_SIDES / 4) {
        dvec shift = dvec_add(behind, seam_site_nudge(site, side));
        bool is_open = true;
        for (size_t i = 0; is_open && i < site->count; i++) {
            shape_part form;
            form_of(&site->parts[i].placed, way->search.work, &form);
            is_open =
                way_to_graze(way, &form, shift, 2 * WINDOW * site->eps, site->eps) == INFINITY;
        }
        if (is_open) return true;
    }
    return false;
}

/* The face that is met more squarely, and of one face the earlier sighting. */
static bool is_better(const seam_surface *a, const seam_surface *b, dvec heading)
{
    if (dvec_dot(a->normal, b->normal) > SAME_FACE) return a->depth > b->depth;
    return dvec_dot(a->normal, heading) < dvec_dot(b->normal, heading);
}

static bool find_surface(const seam_site *site, seam_surface *best)
{
    best->part = NULL;
    for (int side = 0; side < seam_site_sides(site); side++) {
        seam_surface surface;
        if (!seam_site_survey(site, side, &surface)) continue;
        if (fabs(surface.depth) > SEAM_SLACK * site->eps) continue;
        if (best->part && !is_better(&surface, best, site->heading)) continue;
        *best = surface;
        best->point = dvec_sub(surface.point, seam_site_nudge(site, side));
    }
    return best->part;
}

/* Sets `surface` and how far along the path it is. False if the probe does not go through it. */
static bool meets_surface(const passage *way, const seam_site *site, const grip *grip,
                          seam_surface *surface, double *distance)
{
    bool is_waist = !grip_holds(site, grip, true);
    *distance = site->distance;
    double short_by = 0;
    if (find_surface(site, surface)) {
        double approach = greater(-dvec_dot(surface->normal, site->heading), 0.25);
        *distance -= surface->depth / approach;
        /* Past a waist nothing would stop it, so rounding must not carry it there. */
        if (is_waist) short_by = site->eps / (2 * approach);
    } else {
        if (site->distance == 0 && is_waist) return false;
        size_t first = 0;
        while (!grip->sides[first]) first++;
        dvec place = dvec_along(site->probe->place.origin, site->heading, site->distance);
        *surface = (seam_surface){&site->parts[first],
                                  dvec_scale(site->heading, site->distance > 0 ? -1 : 0), place, 0};
    }
    bool starts_there = *distance <= site->eps / 4;
    if (!starts_there && way->length - *distance <= (is_waist ? site->eps / 16 : site->eps))
        return false;
    *distance = starts_there ? 0 : greater(*distance - short_by, 0);
    return true;
}

static void report_pinch(const passage *way, const seam_site *site, const grip *grip,
                         const seam_surface *surface, double distance)
{
    uint32_t slots[SEAM_MAX_PARTS];
    pinch found = {.slot = surface->part->slot, .instant = site->eps / way->length, .slots = slots};
    for (size_t i = 0; i < site->count; i++) {
        if (grip->sides[i]) slots[found.count++] = site->parts[i].slot;
    }
    dvec point =
        way->is_blade
            ? narrow_phase_3d.closest(&surface->part->placed, surface->point, way->search.work)
                  .point
            : dvec_along(site->probe->place.origin, site->heading, distance);
    found.impact = (narrow_impact){.t = distance / way->length,
                                   .normal = surface->normal,
                                   .point = point,
                                   .part = surface->part->number};
    way->pinches->visit(way->pinches, &found);
}

static OUT_OF_LINE void try_site(const passage *way, double distance)
{
    seam_site site;
    site.obstacles = way->pinches->obstacles;
    site.probe = &way->probe;
    site.heading = way->heading;
    site.across = way->across;
    site.distance = distance;
    site.eps = way->eps;
    site.reach = SEAM_REACH;
    if (!seam_site_gather(&site) || has_open_side(way, &site)) return;
    grip grip;
    measure_grip(way, &site, &grip);
    seam_surface surface;
    if (!grip_holds(&site, &grip, false) || !meets_surface(way, &site, &grip, &surface, &distance))
        return;
    for (size_t i = 0; i < site.count; i++) {
        if (!seam_part_blocks(&site.parts[i], surface.normal)) grip.sides[i] = 0;
    }
    if (!grip_holds(&site, &grip, false)) return;
    if (way->is_blade && !blade_is_between_flush_parts(&site, &grip, way->search.work)) return;
    report_pinch(way, &site, &grip, &surface, distance);
}

/* ---- Along the path ---- */

/* The search's limit is a distance. */
static double furthest_site(const passage *way)
{
    return lesser(way->pinches->max_t * way->length + SEAM_SLACK * way->eps, way->length);
}

static bool come_to_part(part_search *search, const shape_part *part)
{
    passage *way = (passage *)search;
    /* Always the whole way, so that the answer's rounding does not depend on what was met before.
     */
    double distance = way_to_graze(way, part, (dvec){0, 0, 0}, way->length, way->eps);
    if (distance <= search->limit) try_site(way, distance);
    search->limit = furthest_site(way);
    return way->pinches->max_t >= 0 && !work_is_spent(search->work);
}

static void come_to_body(passage *way, const placed_shape *obstacle)
{
    part_search *search = &way->search;
    if (!obstacle->concave) {
        shape_part whole;
        form_of(obstacle, search->work, &whole);
        come_to_part(search, &whole);
        return;
    }
    double reach = SEAM_REACH * way->eps;
    search->dir = way->heading;
    if (obstacle->dims == 2) {
        search->box = (dbox2){{-reach, -reach}, {reach, reach}};
        search->origin = way->form.convex2.corners[0];
    } else {
        search->probe = &way->form.convex3;
        search->reach = way->form.convex3.radius + reach;
        search->skips_convex = false;
    }
    parts_of(obstacle)->along(obstacle, search);
}

typedef struct probe_parts {
    pinch_search *pinches;
    const placed_shape *obstacle;
} probe_parts;

static bool pass_with(void *user, const placed_shape *probe, uint32_t number)
{
    (void)number;
    const probe_parts *state = user;
    pinch_search *pinches = state->pinches;
    work *work = pinches->obstacles->selector->work;
    passage way;
    way.pinches = pinches;
    way.heading = dvec_unit(pinches->delta);
    way.length = dvec_length(pinches->delta);
    way.eps = greater(seam_magnitude(probe), seam_magnitude(state->obstacle)) * RELATIVE_EPS;
    profile shadow = profile_of(probe, way.heading);
    work_spend(work, RAY_TEST_WORK);
    if (way.eps == 0 || shadow.thickness > THICKEST * way.eps) return true;

    way.across = shadow.across;
    way.is_blade = shadow.breadth > THICKEST * way.eps;
    if (way.is_blade) {
        way.probe = *probe;
    } else {
        placed_shape_of_point(&way.probe, probe->dims, dvec_of(dvec_round(shadow.tip)));
    }
    form_of(&way.probe, work, &way.form);
    part_search_start(&way.search, come_to_part, work, furthest_site(&way));
    come_to_body(&way, state->obstacle);
    return pinches->max_t >= 0;
}

void seam_find_pinches(pinch_search *search, const placed_shape *obstacle)
{
    const placed_shape *probe = search->probe;
    probe_parts state = {search, obstacle};
    if (probe->concave) {
        narrow_phase_2d.each_part(probe, &probe->box, search->obstacles->selector->work, pass_with,
                                  &state);
    } else {
        pass_with(&state, probe, CAROM_NONE);
    }
}
