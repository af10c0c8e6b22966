#include "shape/narrow2_parts.h"

#include <float.h>

#include "geom/edge2.h"

bool parts2_each(const placed_shape *placed, dbox2 region, part_search *search)
{
    if (placed->by_parts) return parts_in_region(placed, region, search);
    shape_part whole;
    whole.number = CAROM_NONE;
    whole.index = 0;
    whole.one_way = (dvec){0, 0, 0};
    narrow2_convex(&whole.convex2, placed, search->work);
    return search->visit(search, &whole);
}

/* Where edges cross, the inside changes sides along an edge, so the winding cannot tell. */
bool parts2_outward(const placed_shape *whole, const dvec2 edge[2], dvec2 point, work *work,
                    dvec2 *normal)
{
    dvec2 way = dvec2_sub(edge[1], edge[0]);
    *normal = dvec2_is_zero(way) ? (dvec2){1, 0} : dvec2_unit(dvec2_right(way));
    dvec2 on_edge = edge2_closest(dvec2_along(edge[0], way, 1.0 / 64),
                                  dvec2_along(edge[1], way, -1.0 / 64), point);
    double step = narrow2_eps(whole, whole) * 0x1p-16;
    bool ahead = parts2_contain(whole, dvec2_along(on_edge, *normal, step), work);
    bool behind = parts2_contain(whole, dvec2_along(on_edge, *normal, -step), work);
    if (ahead) *normal = dvec2_negate(*normal);
    return ahead != behind;
}

/* ---- Nearest point ---- */

typedef struct nearest_search {
    part_search search;
    double squared; /* the distance so far */
    parts2_nearest nearest;
} nearest_search;

static inline bool take_if_nearer(nearest_search *state, const shape_part *part, dvec2 foot)
{
    dvec2 way = dvec2_sub(foot, state->search.box.min);
    double squared = dvec2_dot(way, way);
    if (squared >= state->squared) return false;
    state->squared = squared;
    state->nearest.point = foot;
    state->nearest.part = part->number;
    /* Rounded up, so that the root's rounding hides no nearer part. */
    state->search.limit = sqrt(squared) * (1 + 0x1p-50);
    return true;
}

static OUT_OF_LINE bool measure_convex(nearest_search *state, const shape_part *part)
{
    convex2 start;
    convex2_of_point(&start, state->search.box.min, 0);
    work_spend(state->search.work, narrow2_walk_work(&part->convex2));
    dvec2 foot;
    convex2_gap(&start, (dvec2){0, 0}, &part->convex2, &foot);
    if (take_if_nearer(state, part, foot)) {
        state->nearest.edge[0] = foot;
        state->nearest.edge[1] = foot;
    }
    return true;
}

static bool measure_part(part_search *search, const shape_part *part)
{
    nearest_search *state = (nearest_search *)search;
    if (!part_is_edge(part)) return measure_convex(state, part);
    const dvec2 *ends = part->convex2.corners;
    if (take_if_nearer(state, part, edge2_closest(ends[0], ends[1], search->box.min))) {
        state->nearest.edge[0] = ends[0];
        state->nearest.edge[1] = ends[1];
    }
    return true;
}

parts2_nearest parts2_find_nearest(const placed_shape *whole, dvec2 point, work *work)
{
    nearest_search state;
    part_search_start(&state.search, measure_part, work, INFINITY);
    state.search.box = (dbox2){point, point};
    state.squared = INFINITY;
    state.nearest = (parts2_nearest){.part = CAROM_NONE};
    parts_of(whole)->near(whole, &state.search);
    return state.nearest;
}

/* ---- Rays ---- */

typedef struct ray_search {
    part_search search;
    double winding; /* its sign, for a convex shape, whose far side need not be tried; else 0 */
    double width;   /* GRAZE_WIDTH, as a cross product with the ray's direction */
    bool found, on_edge, grazes;
    dvec2 edge[2]; /* the one that was hit, */
    dvec2 normal;  /* or the normal on any other part */
    uint32_t part;
} ray_search;

static bool take_if_earlier(ray_search *state, const shape_part *part, double t)
{
    if (t < 0 || t > state->search.limit || (state->found && t == state->search.limit))
        return false;
    state->search.limit = t;
    state->found = true;
    state->on_edge = part_is_edge(part);
    state->part = part->number;
    return true;
}

static OUT_OF_LINE bool cast_at_convex(ray_search *state, const shape_part *part)
{
    const part_search *search = &state->search;
    work_spend(search->work, narrow2_walk_work(&part->convex2));
    impact2 impact;
    state->grazes = true;
    if (narrow2_cast_at_convex(&part->convex2, search->origin, dvec2_drop(search->dir), 0,
                               &impact) &&
        take_if_earlier(state, part, impact.t)) {
        state->normal = impact.normal;
    }
    return true;
}

static bool cast_at_part(part_search *search, const shape_part *part)
{
    ray_search *state = (ray_search *)search;
    if (!part_is_edge(part)) return cast_at_convex(state, part);
    const dvec2 *ends = part->convex2.corners;
    dvec2 dir = dvec2_drop(search->dir);
    double aside = lesser(fabs(dvec2_cross(dir, dvec2_sub(ends[0], search->origin))),
                          fabs(dvec2_cross(dir, dvec2_sub(ends[1], search->origin))));
    state->grazes |= aside <= state->width;
    if (dvec2_cross(dir, dvec2_sub(ends[1], ends[0])) * state->winding > 0) return true;
    if (take_if_earlier(state, part, ray_meets_edge2(search->origin, dir, ends[0], ends[1]))) {
        state->edge[0] = ends[0];
        state->edge[1] = ends[1];
    }
    return true;
}

bool parts2_raycast(const placed_shape *whole, const narrow_ray *ray, work *work,
                    narrow_ray_hit *hit)
{
    uint32_t part;
    hit->grazes = false;
    if (parts_contain(whole, ray->origin, work, &part)) {
        if (!ray->skip_inside) *hit = (narrow_ray_hit){.t = 0, .part = part};
        return !ray->skip_inside;
    }
    double padding = GRAZE_WIDTH *
                     greater(narrow2_eps(whole, whole), dvec_magnitude(ray->origin) * RELATIVE_EPS);
    const affine *place = &whole->place;
    ray_search state;
    part_search_start(&state.search, cast_at_part, work, lesser(ray->max_t, DBL_MAX));
    state.search.box = (dbox2){{-padding, -padding}, {padding, padding}};
    state.search.origin = dvec2_drop(ray->origin);
    state.search.dir = ray->dir;
    state.winding = whole->concave ? 0 : dvec2_cross(dvec2_drop(place->x), dvec2_drop(place->y));
    state.width = padding * dvec_magnitude(ray->dir);
    state.found = state.grazes = false;
    parts_of(whole)->along(whole, &state.search);
    hit->grazes = state.grazes;
    if (!state.found) return false;
    dvec2 normal = state.on_edge
                       ? edge2_normal_facing(state.edge[0], state.edge[1], dvec2_drop(ray->dir))
                       : state.normal;
    if (ray->skip_inside && dvec2_is_zero(normal)) return false;
    *hit = (narrow_ray_hit){state.search.limit, dvec2_lift(normal), state.part, state.grazes};
    return true;
}

/* ---- Touching ---- */

typedef struct touch_search {
    part_search search;
    const placed_shape *whole;
    double margin;
    const convex2 *probe;
} touch_search;

static bool part_is_clear(part_search *search, const shape_part *part)
{
    const touch_search *state = (touch_search *)search;
    work_spend(search->work, narrow2_walk_work(state->probe));
    return convex2_gap(state->probe, (dvec2){0, 0}, &part->convex2, NULL).distance > state->margin;
}

static bool surface_is_clear(const placed_shape *whole, const convex2 *probe, double margin,
                             work *work)
{
    touch_search state;
    part_search_start(&state.search, part_is_clear, work, 0);
    state.margin = margin;
    state.probe = probe;
    return parts_in_region(whole, dbox2_grow(convex2_bounds(probe), margin), &state.search);
}

static bool other_part_is_clear(part_search *search, const shape_part *part)
{
    const touch_search *state = (touch_search *)search;
    return surface_is_clear(state->whole, &part->convex2, state->margin, search->work);
}

static bool holds_a_point_of(const placed_shape *outer, const placed_shape *inner, work *work)
{
    dvec2 edge[2];
    for (uint32_t ring = 0; parts_of(inner)->sample_edge(inner, ring, edge); ring++) {
        if (parts2_contain(outer, edge[0], work)) return true;
        if (ring && !work_spend(work, 2)) break;
    }
    return false;
}

/* If their surfaces do not meet, either a ring of one is wholly inside the other or they are apart.
 */
bool parts2_touch(const placed_shape *whole, const placed_shape *other, double margin, work *work)
{
    if (!other->by_parts) {
        convex2 probe;
        narrow2_convex(&probe, other, work);
        return parts2_contain(whole, convex2_middle(&probe), work) ||
               !surface_is_clear(whole, &probe, margin, work);
    }
    if (holds_a_point_of(whole, other, work) || holds_a_point_of(other, whole, work)) return true;
    touch_search state = {
        .search = {.visit = other_part_is_clear, .work = work}, .whole = whole, .margin = margin};
    return !parts_in_region(other, dbox2_grow(dbox2_drop(&whole->box), margin), &state.search);
}

/* An interior tells which way is out, so a shape with one goes first; then the larger does. */
bool parts2_searches_first(const placed_shape *a, const placed_shape *b)
{
    if (!a->by_parts || !b->by_parts) return a->by_parts;
    if (placed_shape_is(a, SHAPE_INTERIOR) != placed_shape_is(b, SHAPE_INTERIOR))
        return placed_shape_is(a, SHAPE_INTERIOR);
    return dvec2_length(dbox2_half(dbox2_drop(&a->box))) >
           dvec2_length(dbox2_half(dbox2_drop(&b->box)));
}
