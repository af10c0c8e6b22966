#include "shape/narrow3_parts.h"

#include <float.h>

#include <carom/geom3.h>

static const dvec no_shift = {0, 0, 0};

static double magnitude_of_both(const placed_shape *whole, const convex3 *other)
{
    return greater(placed_shape_magnitude(whole), other->magnitude);
}

/* The search's limit is a distance from the probe's core. */
static bool search_near(const placed_shape *whole, const convex3 *probe, part_search *search)
{
    search->probe = probe;
    search->reach = probe->magnitude * RELATIVE_EPS;
    search->skips_convex = false;
    return parts_of(whole)->near(whole, search);
}

static void search_along(const placed_shape *whole, const convex3 *probe, double reach, dvec dir,
                         part_search *search)
{
    search->probe = probe;
    search->reach = reach;
    search->skips_convex = false;
    search->dir = dir;
    parts_of(whole)->along(whole, search);
}

/* Whether the middle of `other` is inside; if so, `middle` and `part` say where. */
static inline bool holds_middle(const placed_shape *whole, const convex3 *other, work *work,
                                dvec *middle, uint32_t *part)
{
    if (!placed_shape_is(whole, SHAPE_INTERIOR)) return false;
    int count = convex3_point_count(other);
    dvec sum = other->points[0];
    for (int i = 1; i < count; i++) sum = dvec_add(sum, other->points[i]);
    *middle = dvec_scale(sum, 1.0 / count);
    return parts_contain(whole, *middle, work, part);
}

/* ---- Touching ---- */

typedef struct touch_search {
    part_search search;
    double margin;
} touch_search;

static bool part_is_clear(part_search *search, const shape_part *part)
{
    work_spend(search->work, CONVEX3_TEST_WORK);
    return !convex3_touches(search->probe, &part->convex3, ((touch_search *)search)->margin);
}

bool parts3_touch(const placed_shape *whole, const convex3 *other, double margin, work *work)
{
    dvec middle;
    uint32_t part;
    if (holds_middle(whole, other, work, &middle, &part)) return true;
    touch_search state;
    part_search_start(&state.search, part_is_clear, work, other->radius + margin);
    state.margin = margin;
    return !search_near(whole, other, &state.search);
}

/* ---- Nearest point ---- */

typedef struct nearest_search {
    part_search search;
    narrow_closest nearest;
} nearest_search;

static bool keep_if_nearer(part_search *search, const shape_part *part)
{
    work_spend(search->work, CONVEX3_TEST_WORK);
    const convex3 *convex = &part->convex3;
    convex3_gap gap = convex3_core_gap(search->probe, no_shift, convex, INFINITY);
    double distance = greater(gap.distance - convex->radius, 0);
    if (distance >= search->limit) return true;
    search->limit = distance;
    dvec point = convex->radius > 0 ? convex3_closest(convex, search->probe->points[0]) : gap.on_b;
    ((nearest_search *)search)->nearest = (narrow_closest){point, part->number};
    return true;
}

static narrow_closest nearest_on_surface(const placed_shape *whole, dvec point, work *work)
{
    convex3 probe;
    convex3_of_ball(&probe, point, 0);
    nearest_search state;
    part_search_start(&state.search, keep_if_nearer, work, INFINITY);
    state.nearest = narrow_closest_of_nothing();
    search_near(whole, &probe, &state.search);
    return state.nearest;
}

narrow_closest parts3_closest(const placed_shape *whole, dvec point, work *work)
{
    uint32_t part;
    if (parts_contain(whole, point, work, &part)) return (narrow_closest){point, part};
    return nearest_on_surface(whole, point, work);
}

/* ---- Rays ---- */

typedef struct ray_search {
    part_search search;
    const narrow_ray *ray;
    bool found;
    narrow_ray_hit first;
} ray_search;

/* At equal t, the lowest number. */
static bool keep_if_earlier(part_search *search, const shape_part *part)
{
    ray_search *state = (ray_search *)search;
    const narrow_ray *ray = state->ray;
    const convex3 *convex = &part->convex3;
    work_spend(search->work, RAY_TEST_WORK);
    convex3_hit hit;
    bool has_surface = convex->face_count || convex->radius > 0;
    if (!has_surface || !convex3_raycast(convex, ray->origin, ray->dir, search->limit, &hit))
        return true;
    if (ray->skip_inside && dvec_is_zero(hit.normal)) return true;
    if (state->found && hit.t == state->first.t && part->number > state->first.part) return true;
    state->found = true;
    state->first = (narrow_ray_hit){hit.t, hit.normal, part->number, false};
    search->limit = hit.t;
    return true;
}

bool parts3_raycast(const placed_shape *whole, const narrow_ray *ray, work *work,
                    narrow_ray_hit *hit)
{
    uint32_t part;
    hit->grazes = false;
    if (parts_contain(whole, ray->origin, work, &part)) {
        if (!ray->skip_inside) *hit = (narrow_ray_hit){.t = 0, .part = part};
        return !ray->skip_inside;
    }
    convex3 start;
    convex3_of_ball(&start, ray->origin, 0);
    ray_search state = {.ray = ray};
    part_search_start(&state.search, keep_if_earlier, work, ray->max_t);
    search_along(whole, &start, magnitude_of_both(whole, &start) * RELATIVE_HAIR, ray->dir,
                 &state.search);
    if (state.found) *hit = state.first;
    return state.found;
}

/* ---- Sweeps ---- */

typedef struct sweep_search {
    part_search search;
    dvec one_way;
    double eps;
    double instant; /* the time that it takes to move by eps */
    double best_rank, earliest;
    parts3_impact *impact;
} sweep_search;

/* A rim that is met less than eps before a face is a seam, so it ranks that much later. A face that
 * is met at its very edge comes between the two. */
static double lateness(const convex3 *part, convex3_hit hit)
{
    if (!hit.at_corner) return 0;
    return convex3_match_face(part, &hit.normal) ? 0.5 : 1;
}

static bool sweep_at_part(part_search *search, const shape_part *part)
{
    sweep_search *state = (sweep_search *)search;
    work_spend(search->work, CONVEX3_SWEEP_WORK);
    convex3_hit found;
    if (!convex3_sweep(search->probe, &part->convex3, search->dir, search->limit, state->eps,
                       &found) ||
        !one_way_blocks(part->one_way, found.normal)) {
        return true;
    }
    bool overlaps = dvec_is_zero(found.normal);
    if (!overlaps && !one_way_blocks(state->one_way, found.normal)) return true;
    state->earliest = lesser(state->earliest, found.t);
    double rank = found.t + state->instant * lateness(&part->convex3, found);
    if (rank >= state->best_rank && !overlaps) return true;
    state->best_rank = rank;
    search->limit = lesser(search->limit, rank);
    state->impact->hit = found;
    state->impact->convex = part->convex3;
    state->impact->part = part->number;
    return !overlaps;
}

/* Whether `mover` starts inside in a way that the surface alone may not show. */
static bool is_buried(const placed_shape *whole, const convex3 *mover, double eps, work *work,
                      uint32_t *part)
{
    dvec middle;
    return holds_middle(whole, mover, work, &middle, part) &&
           dvec_length(dvec_sub(nearest_on_surface(whole, middle, work).point, middle)) > eps;
}

bool parts3_sweep(const placed_shape *whole, const convex3 *mover, const narrow_sweep *sweep,
                  work *work, parts3_impact *impact)
{
    sweep_search state;
    state.eps = magnitude_of_both(whole, mover) * RELATIVE_EPS;
    if (is_buried(whole, mover, state.eps, work, &impact->part)) {
        impact->hit = (convex3_hit){.t = 0};
        return true;
    }
    state.one_way = sweep->one_way;
    state.instant = state.eps / greater(dvec_length(sweep->delta), state.eps + DBL_MIN);
    state.best_rank = INFINITY;
    state.earliest = INFINITY;
    state.impact = impact;
    part_search_start(&state.search, sweep_at_part, work, lesser(sweep->max_t + state.instant, 1));
    search_along(whole, mover, mover->radius + state.eps, sweep->delta, &state.search);
    impact->hit.t = state.earliest;
    return state.earliest <= sweep->max_t;
}

/* ---- Ways out ---- */

/* Whether `other` reaches through the part, and more than `eps` out on both sides. Its depth
 * would not tell, since a segment is never deep near an edge. */
static bool pierces(const convex3 *other, const convex3 *part, double eps)
{
    if (!part->face_count) return false;
    slab across = convex3_slab(other, part, part->faces[0]);
    return lesser(-across.low, across.high) > eps && convex3_touches(other, part, 0);
}

/* Its probe is a point on a rim, and its limit is eps. */
typedef struct seam_search {
    part_search search;
    convex3 pushed;
} seam_search;

static bool part_lets_go(part_search *search, const shape_part *part)
{
    work_spend(search->work, CONVEX3_TEST_WORK);
    return !convex3_touches(search->probe, &part->convex3, search->limit) ||
           !pierces(&((seam_search *)search)->pushed, &part->convex3, search->limit);
}

/* Whether the push only takes `other` off the edge of one part and leaves it in the next. */
static bool crosses_seam(const placed_shape *whole, const convex3 *other, const convex3 *from,
                         convex3_push push, work *work)
{
    double eps = magnitude_of_both(whole, other) * RELATIVE_EPS;
    seam_search state;
    part_search_start(&state.search, part_lets_go, work, eps);
    state.pushed = *other;
    convex3_shift(&state.pushed, dvec_scale(push.normal, push.depth));
    convex3 contact;
    convex3_of_ball(&contact, convex3_contact(&state.pushed, no_shift, from, push.normal), 0);
    /* A little further, it is clear of the edge, and of all that ends there. */
    convex3_shift(&state.pushed, dvec_scale(push.normal, eps));
    return !search_near(whole, &contact, &state.search);
}

/* Where triangles meet, a shape that has barely gone in is in each by a little, and along another
 * way. Several times the push then takes it clear of them all, which it cannot do at a seam in less
 * than the way out by the face. */
static bool only_grazes(const placed_shape *whole, const convex3 *other, convex3_push push,
                        double by_face, work *work)
{
    const double further = 8 * push.depth;
    if (further >= by_face / 2) return false;
    convex3 pushed = *other;
    convex3_shift(&pushed, dvec_scale(push.normal, further));
    return !parts3_touch(whole, &pushed, 0, work);
}

typedef struct push_search {
    part_search search;
    double hair, best_rank;
    convex3_push deepest;
    convex3 from;
    uint32_t part;
} push_search;

/* Among equals, by a face rather than a rim. */
static bool keep_if_deeper(part_search *search, const shape_part *part)
{
    push_search *state = (push_search *)search;
    work_spend(search->work, CONVEX3_TEST_WORK);
    convex3_push push = convex3_separation(search->probe, &part->convex3);
    double rank = push.depth + (convex3_match_face(&part->convex3, &push.normal) ? state->hair : 0);
    if (rank <= state->best_rank) return true;
    state->best_rank = rank;
    state->deepest = push;
    state->from = part->convex3;
    state->part = part->number;
    return true;
}

/* For a shape whose middle is inside: to the nearest point of the surface, and out. False if it is
 * not inside by enough to tell the way. */
static bool push_from_inside(const placed_shape *whole, const convex3 *other, double hair,
                             work *work, narrow_push *push)
{
    dvec middle;
    if (!holds_middle(whole, other, work, &middle, &push->part)) return false;
    dvec nearest = nearest_on_surface(whole, middle, work).point;
    dvec way = dvec_sub(nearest, middle);
    if (dvec_length(way) <= hair) return false;
    push->normal = dvec_unit(way);
    push->depth =
        dvec_dot(push->normal, nearest) - convex3_span(other, push->normal).low + other->radius;
    return true;
}

/* Out of the part that it is deepest in. */
narrow_push parts3_push(const placed_shape *whole, const convex3 *other, work *work)
{
    push_search state;
    state.hair = magnitude_of_both(whole, other) * RELATIVE_HAIR;
    narrow_push buried;
    if (push_from_inside(whole, other, state.hair, work, &buried)) return buried;

    part_search_start(&state.search, keep_if_deeper, work, other->radius);
    state.best_rank = -INFINITY;
    state.deepest = (convex3_push){{1, 0, 0}, 0};
    state.from.face_count = 0;
    state.part = CAROM_NONE;
    search_near(whole, other, &state.search);

    /* Less deep than its radius, it leaves from the nearest point, and that is no seam. */
    convex3_push push = state.deepest;
    if (state.from.face_count && push.depth >= other->radius &&
        !convex3_match_face(&state.from, &push.normal) &&
        crosses_seam(whole, other, &state.from, push, work)) {
        const convex3_push by_face =
            slab_way_out(convex3_slab(other, &state.from, state.from.faces[0]), state.hair);
        if (!only_grazes(whole, other, push, by_face.depth, work)) push = by_face;
    }
    return (narrow_push){push.normal, push.depth, state.part};
}

/* ---- Parts as shapes ---- */

typedef struct region_search {
    part_search search;
    const placed_shape *whole;
    narrow_part_visitor visit;
    void *user;
} region_search;

static bool visit_as_shape(part_search *search, const shape_part *part)
{
    const region_search *state = (region_search *)search;
    work_spend(search->work, RAY_TEST_WORK);
    placed_shape placed;
    parts_of(state->whole)->place(state->whole, part, &placed);
    return !carom_aabb3_overlaps(placed.box, search->probe->box) ||
           state->visit(state->user, &placed, part->number);
}

void parts3_each(const placed_shape *whole, const carom_aabb3 *region, work *work,
                 narrow_part_visitor visit, void *user)
{
    convex3 probe;
    convex3_of_upright_box(&probe, *region);
    region_search state = {.search = {visit_as_shape, work, .probe = &probe,
                                      .reach = probe.magnitude * RELATIVE_EPS,
                                      .skips_convex = true},
                           .whole = whole,
                           .visit = visit,
                           .user = user};
    parts_of(whole)->near(whole, &state.search);
}
