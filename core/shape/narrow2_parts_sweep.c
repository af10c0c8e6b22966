#include "shape/narrow2_parts_sweep.h"

#include "geom/edge2.h"
#include "shape/narrow2_parts.h"

/* ---- A convex probe against the parts of a shape ---- */

/* Its limit is the earliest t so far, and its box the probe's, grown by eps. */
typedef struct sweep_search {
    part_search search;
    const placed_shape *whole;
    bool reversed;     /* `whole` is the mover, held still while the obstacle moves the other way */
    sweep_rules rules; /* with `one_way` zero unless each part is judged by itself */
    dvec2 heading;     /* unit */
    bool found;
    sweep_result first;

    const convex2 *probe;
    const shape_part *probe_part; /* of the other shape */
    extent band; /* across the motion: an edge that ends in it is only grazed. Empty if wide */
} sweep_search;

/* -1, 0 or 1: to one side of the band, in it, or to the other. */
static int side_of_band(const sweep_search *sweep, dvec2 point)
{
    double across = dvec2_dot(point, dvec2_right(sweep->heading));
    return (across > sweep->band.high) - (across < sweep->band.low);
}

/* Follows the joints from the edge `index` until they leave the band. Returns the side on which
 * they do, or 0 if they never do; `last` gets the last one in the band. */
static int follow_band(const sweep_search *sweep, uint32_t index, bool forward, dvec2 *last)
{
    dvec2 next;
    while (parts_of(sweep->whole)->follow(sweep->whole, &index, forward, &next) &&
           work_spend(sweep->search.work, 1)) {
        if (side_of_band(sweep, next) != 0) return side_of_band(sweep, next);
        *last = next;
    }
    return 0;
}

/* A probe with no width can go through a joint while it only grazes the edges on either side. This
 * finds that, at the edge by which the outline finally leaves its path. */
static bool crosses_joint(const sweep_search *sweep, const shape_part *part, sweep_result *result)
{
    const dvec2 *edge = part->convex2.corners;
    int side_a = side_of_band(sweep, edge[0]);
    int side_b = side_of_band(sweep, edge[1]);
    if ((side_a == 0) == (side_b == 0)) return false;
    dvec2 joint = side_a == 0 ? edge[0] : edge[1];
    dvec2 other_end = joint;
    int other_side = follow_band(sweep, part->index, side_a != 0, &other_end);

    double eps = sweep->rules.eps;
    double speed = dvec2_length(sweep->rules.delta);
    double front = convex2_extent(sweep->probe, sweep->heading).high;
    double ahead = dvec2_dot(joint, sweep->heading) - front;
    double other_ahead = dvec2_dot(other_end, sweep->heading) - front;
    if (ahead < -eps || ahead >= speed - eps || other_ahead > ahead + eps) return false;
    if (placed_shape_is(sweep->whole, SHAPE_INTERIOR)) {
        /* A touch that runs along an edge leads inside only if the outline then turns across it. */
        dvec2 beyond = dvec2_along(joint, sweep->heading, eps);
        bool crosses = other_side == -(side_a + side_b) || other_ahead < ahead - eps;
        if (!crosses || !parts2_contain(sweep->whole, beyond, sweep->search.work)) return false;
    } else {
        /* A probe that starts on a chain is on neither side, unless it was stopped at this joint.
         */
        bool from_one_side = other_ahead >= 0 || ahead <= 8 * eps;
        if (other_side != -(side_a + side_b) || ahead < 0 || !from_one_side) return false;
    }
    result->impact = (impact2){.t = greater(ahead, 0) / speed,
                               .normal = edge2_normal_facing(edge[0], edge[1], sweep->heading)};
    result->point = joint;
    stop_short_if_thin(&sweep->rules, &result->impact);
    return true;
}

/* A probe with no thickness that lies on a polygon's edge is on its outer side, whichever side
 * rounding has put it. If it does lie so, this is the impact that pushing in would have. */
static bool lies_on_edge(const sweep_search *sweep, const dvec2 edge[2], sweep_result *result)
{
    if (!placed_shape_is(sweep->whole, SHAPE_INTERIOR)) return false;
    if (!dbox2_meet(sweep->search.box, dbox2_with((dbox2){edge[0], edge[0]}, edge[1])))
        return false;
    dvec2 normal = dvec2_unit(dvec2_right(dvec2_sub(edge[1], edge[0])));
    extent shadow = convex2_extent(sweep->probe, normal);
    double level = dvec2_dot(normal, edge[0]);
    if (greater(level - shadow.low, shadow.high - level) > sweep->rules.eps) return false;

    result->point = edge2_closest(edge[0], edge[1], convex2_middle(sweep->probe));
    result->impact = (impact2){.t = 0};
    return parts2_outward(sweep->whole, edge, result->point, sweep->search.work,
                          &result->impact.normal);
}

static bool meets_part(const sweep_search *sweep, const shape_part *part, sweep_result *result)
{
    work_spend(sweep->search.work, 2 * narrow2_walk_work(sweep->probe));
    if (part_is_edge(part) && !dvec2_is_zero(sweep->heading)) {
        if (!convex2_is_in_line(sweep->probe, sweep->heading, &part->convex2, sweep->rules.eps)) {
            return sweep->band.low <= sweep->band.high && crosses_joint(sweep, part, result);
        }
        if (lies_on_edge(sweep, part->convex2.corners, result)) {
            return -dvec2_dot(result->impact.normal, sweep->rules.delta) > sweep->rules.eps;
        }
    }
    return sweep_convex_forms(sweep->probe, &part->convex2, &sweep->rules, result);
}

/* At equal t: a face before a corner, and then the one met more squarely. */
static bool goes_before(const impact2 *impact, const impact2 *rival, dvec2 delta)
{
    if (impact->t != rival->t) return impact->t < rival->t;
    bool on_face = dvec2_is_zero(impact->corner_normal);
    if (on_face != dvec2_is_zero(rival->corner_normal)) return on_face;
    return dvec2_dot(impact->normal, delta) < dvec2_dot(rival->normal, delta);
}

static OUT_OF_LINE bool judge_part(sweep_search *sweep, const shape_part *part)
{
    sweep_result next = {.point = convex2_corner(&part->convex2, 0)};
    if (!meets_part(sweep, part, &next)) return true;
    const shape_part *of_obstacle = sweep->reversed ? sweep->probe_part : part;
    dvec2 own_way = dvec2_scale(dvec2_drop(of_obstacle->one_way), sweep->reversed ? -1 : 1);
    if (!dvec2_is_zero(own_way) && !one_way_admits(dvec2_unit(own_way), &next.impact)) return true;
    if (!is_overlap(&next.impact)) {
        if (!one_way_admits(sweep->rules.one_way, &next.impact)) return true;
        if (sweep->found && !goes_before(&next.impact, &sweep->first.impact, sweep->heading)) {
            return true;
        }
    }
    sweep->found = true;
    sweep->first = next;
    sweep->first.part = of_obstacle->number;
    sweep->search.limit = lesser(sweep->search.limit, next.impact.t);
    return !is_overlap(&next.impact);
}

static bool sweep_at_part(part_search *search, const shape_part *part)
{
    const dvec2 *ends = part->convex2.corners;
    dbox2 box = part_is_edge(part) ? dbox2_with((dbox2){ends[0], ends[0]}, ends[1])
                                   : convex2_bounds(&part->convex2);
    dbox2 shifts = dbox2_difference(search->box, box);
    return ray_enters_box2((dvec2){0, 0}, dvec2_drop(search->dir), shifts).t > search->limit ||
           judge_part((sweep_search *)search, part);
}

/* ---- Each part of the other shape as that probe ---- */

typedef struct probe_search {
    part_search search;
    sweep_search *sweep;
} probe_search;

static bool sweep_with_part(part_search *search, const shape_part *part)
{
    sweep_search *sweep = ((probe_search *)search)->sweep;
    extent width = convex2_extent(&part->convex2, dvec2_right(sweep->heading));
    sweep->probe = &part->convex2;
    sweep->probe_part = part;
    sweep->search.box = dbox2_grow(convex2_bounds(sweep->probe), sweep->rules.eps);
    sweep->band = (extent){width.high - sweep->rules.eps, width.low + sweep->rules.eps};
    return parts_of(sweep->whole)->along(sweep->whole, &sweep->search);
}

/* A point by one of its edges that is well inside the shape, if it has an interior. */
static dvec2 inner_point(const placed_shape *placed, const dvec2 edge[2], double eps, work *work)
{
    dvec2 middle = dbox2_centre((dbox2){edge[0], edge[1]});
    dvec2 outward;
    if (!placed_shape_is(placed, SHAPE_INTERIOR) ||
        !parts2_outward(placed, edge, middle, work, &outward)) {
        return middle;
    }
    dvec2 inner = dvec2_along(middle, outward, -1.5 * eps);
    return parts2_contain(placed, inner, work) ? inner : middle;
}

static bool is_deep_in(const placed_shape *outer, dvec2 point, double eps, work *work,
                       uint32_t *part)
{
    return parts_contain(outer, dvec2_lift(point), work, part) &&
           dvec2_length(dvec2_sub(parts2_find_nearest(outer, point, work).point, point)) > eps;
}

/* Whether `inner` starts inside `outer` in a way that the surface alone may not show. If so, `part`
 * is that of `outer` there. */
static bool is_buried(const placed_shape *inner, const placed_shape *outer, double eps, work *work,
                      uint32_t *part)
{
    if (!outer->by_parts || !placed_shape_is(outer, SHAPE_INTERIOR)) return false;
    if (!dbox2_meet(dbox2_drop(&inner->box), dbox2_drop(&outer->box))) return false;
    if (!inner->by_parts) {
        convex2 convex;
        narrow2_convex(&convex, inner, work);
        return is_deep_in(outer, convex2_middle(&convex), eps, work, part);
    }
    dvec2 edge[2];
    for (uint32_t ring = 0; parts_of(inner)->sample_edge(inner, ring, edge); ring++) {
        if (is_deep_in(outer, inner_point(inner, edge, eps, work), eps, work, part)) return true;
        if (work_is_spent(work)) break;
    }
    return false;
}

static bool starts_buried(const placed_shape *mover, const placed_shape *obstacle, double eps,
                          work *work, uint32_t *part)
{
    if (is_buried(mover, obstacle, eps, work, part)) return true;
    const placed_shape *inner = obstacle;
    const placed_shape *outer = mover;
    if (!is_buried(inner, outer, eps, work, part)) return false;
    *part = inner->by_parts ? parts2_find_nearest(inner, dvec2_drop(outer->place.origin), work).part
                            : CAROM_NONE;
    return true;
}

bool parts2_sweep(const placed_shape *mover, const placed_shape *obstacle, const sweep_rules *rules,
                  work *work, sweep_result *result)
{
    uint32_t part;
    if (starts_buried(mover, obstacle, rules->eps, work, &part)) {
        result->impact = (impact2){.t = 0};
        result->part = part;
        return true;
    }

    sweep_search sweep;
    sweep.reversed = parts2_searches_first(mover, obstacle);
    double sign = sweep.reversed ? -1 : 1;
    sweep.whole = sweep.reversed ? mover : obstacle;
    sweep.rules = *rules;
    sweep.rules.delta = dvec2_scale(rules->delta, sign);
    /* A mover that an interior lets in is inside from then on, so only its first edge counts. */
    bool judges_each = obstacle->by_parts && !placed_shape_is(obstacle, SHAPE_INTERIOR);
    sweep.rules.one_way = dvec2_scale(rules->one_way, judges_each ? sign : 0);
    sweep.heading = dvec2_unit(sweep.rules.delta);
    sweep.found = false;
    sweep.first = (sweep_result){.part = CAROM_NONE};
    part_search_start(&sweep.search, sweep_at_part, work, rules->max_t);
    sweep.search.origin = (dvec2){0, 0};
    sweep.search.dir = dvec2_lift(sweep.rules.delta);

    dbox2 box = dbox2_grow(dbox2_drop(&sweep.whole->box), 2 * rules->eps);
    dbox2 earlier = {dvec2_sub(box.min, sweep.rules.delta), dvec2_sub(box.max, sweep.rules.delta)};
    probe_search probes;
    part_search_start(&probes.search, sweep_with_part, work, 0);
    probes.sweep = &sweep;
    parts2_each(sweep.reversed ? obstacle : mover, dbox2_merge(box, earlier), &probes.search);

    *result = sweep.first;
    result->impact.normal = dvec2_scale(result->impact.normal, sign);
    result->impact.corner_normal = dvec2_scale(result->impact.corner_normal, sign);
    if (sweep.reversed) result->point = dvec2_along(result->point, rules->delta, result->impact.t);
    return sweep.found;
}
