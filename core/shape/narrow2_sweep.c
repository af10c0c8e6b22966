/* Sweeps in 2D. */
#include "geom/box2.h"
#include "shape/narrow2.h"

/* A push shorter than this many eps is judged by where it is heading, not by how deep it gets. */
enum { SHORTEST_PUSH = 64 };

typedef struct sweep_rules {
    dvec2 delta;
    dvec2 one_way; /* unit, or zero */
    double max_t;
    double eps;
    double rounding; /* a little more than rounding the mover's position to float can move it */
    bool wants_point;
} sweep_rules;

typedef struct sweep_result {
    impact2 impact;
    dvec2 point;
} sweep_result;

static bool is_overlap(const impact2 *impact)
{
    return dvec2_is_zero(impact->normal);
}

/* Whether a one-way body blocks. A face that is square to its way but for rounding does not. */
static bool admits(dvec2 one_way, impact2 *impact)
{
    if (dvec2_is_zero(one_way) || dvec2_dot(impact->normal, one_way) > RELATIVE_EPS) return true;
    if (dvec2_dot(impact->corner_normal, one_way) <= RELATIVE_EPS) return false;
    dvec2 first = impact->normal;
    impact->normal = impact->corner_normal;
    impact->corner_normal = first;
    return true;
}

/* A gap that rounding could have made is a touch. */
static leeway leeway_of(const sweep_rules *rules)
{
    return (leeway){rules->eps, 2 * rules->rounding};
}

/* Where there is no thickness to tell one side from the other, the mover stops short, so that
 * rounding cannot carry it across. */
static void stop_short_if_thin(const sweep_rules *rules, impact2 *impact)
{
    if (impact->t == 0 || impact->thickness > 4 * rules->eps) return;
    double room = rules->rounding + impact->t * dvec2_magnitude(rules->delta) * 0x1p-22;
    impact->t = greater(impact->t + room / dvec2_dot(impact->normal, rules->delta), 0);
}

/* ---- Two convex shapes ---- */

/* Two boxes, each grown by a radius. */
static bool sweep_cores(dbox2 moving, double moving_radius, dbox2 still, double still_radius,
                        const sweep_rules *rules, sweep_result *result)
{
    dbox2 shifts = dbox2_difference(moving, still);
    double radius = moving_radius + still_radius;
    impact2 *impact = &result->impact;
    bool found = radius > 0
                     ? round_box2_sweep(shifts, radius, rules->delta, leeway_of(rules), impact)
                     : box2_sweep(shifts, rules->delta, leeway_of(rules), impact);
    if (!found) return false;
    dvec2 shift = dvec2_scale(rules->delta, impact->t);
    dbox2 facing = {dbox2_closest(still, dvec2_add(moving.min, shift)),
                    dbox2_closest(still, dvec2_add(moving.max, shift))};
    result->point = dvec2_along(dbox2_centre(facing), impact->normal, still_radius);
    stop_short_if_thin(rules, impact);
    return true;
}

static bool sweep_parts(const convex2 *a, const convex2 *b, const sweep_rules *rules,
                        sweep_result *result)
{
    if (!convex2_sweep(a, rules->delta, b, leeway_of(rules), &result->impact)) return false;
    if (rules->wants_point) {
        convex2_gap(a, dvec2_scale(rules->delta, result->impact.t), b, &result->point);
    }
    stop_short_if_thin(rules, &result->impact);
    return true;
}

static bool sweep_convex(const placed_shape *mover, const placed_shape *obstacle,
                         const sweep_rules *rules, work *work, sweep_result *result)
{
    convex2 a;
    convex2 b;
    narrow2_convex(&a, mover, work);
    narrow2_convex(&b, obstacle, work);
    return sweep_parts(&a, &b, rules, result);
}

/* ---- A convex part against the edges of an outline ---- */

/* Its limit is the earliest t so far. */
typedef struct edge_sweep {
    outline_search search;
    const placed_shape *edged;
    sweep_rules rules; /* with `one_way` zero unless each edge is judged by itself */
    dvec2 heading;     /* unit */
    work *work;
    bool found;
    sweep_result first;

    const convex2 *part;
    dbox2 part_box; /* grown by eps */
    extent band;    /* across the motion: an edge that ends in it is only grazed. Empty if wide */
} edge_sweep;

/* -1, 0 or 1: to one side of the band, in it, or to the other. */
static int side_of_band(const edge_sweep *sweep, dvec2 point)
{
    double across = dvec2_dot(point, dvec2_right(sweep->heading));
    return (across > sweep->band.high) - (across < sweep->band.low);
}

/* Follows the outline from the point `index`, `stride` at a time, until it leaves the band. Returns
 * the side on which it does, or 0 if it never does; `last` gets its last point in the band. */
static int follow_band(const edge_sweep *sweep, uint32_t index, uint32_t stride, dvec2 *last)
{
    const outline *outline = narrow2_outline(sweep->edged);
    uint32_t count = outline->point_count;
    uint32_t steps = outline->edge_count == count ? count : stride == 1 ? count - 1 - index : index;
    for (; steps > 0 && work_spend(sweep->work, 1); steps--) {
        index = (index + stride) % count;
        dvec2 next = outline_point(outline, &sweep->edged->place, index);
        if (side_of_band(sweep, next) != 0) return side_of_band(sweep, next);
        *last = next;
    }
    return 0;
}

/* A part with no width can go through a joint while it only grazes the edges on either side. This
 * finds that, at the edge by which the outline finally leaves its path. */
static bool crosses_joint(const edge_sweep *sweep, const outline_edge *edge, sweep_result *result)
{
    int side_a = side_of_band(sweep, edge->a);
    int side_b = side_of_band(sweep, edge->b);
    if ((side_a == 0) == (side_b == 0)) return false;
    const outline *outline = narrow2_outline(sweep->edged);
    dvec2 joint = side_a == 0 ? edge->a : edge->b;
    dvec2 other_end = joint;
    int other_side = side_a == 0
                         ? follow_band(sweep, edge->index, outline->point_count - 1, &other_end)
                         : follow_band(sweep, edge->index + 1, 1, &other_end);

    double eps = sweep->rules.eps;
    double speed = dvec2_length(sweep->rules.delta);
    double front = convex2_extent(sweep->part, sweep->heading).high;
    double ahead = dvec2_dot(joint, sweep->heading) - front;
    double other_ahead = dvec2_dot(other_end, sweep->heading) - front;
    if (ahead < -eps || ahead >= speed - eps || other_ahead > ahead + eps) return false;
    if (outline->has_interior) {
        /* A touch that runs along an edge leads inside only if the outline then turns across it. */
        dvec2 beyond = dvec2_along(joint, sweep->heading, eps);
        bool crosses = other_side == -(side_a + side_b) || other_ahead < ahead - eps;
        if (!crosses || !narrow2_outline_contains(sweep->edged, beyond, sweep->work)) return false;
    } else {
        /* A part that starts on a chain is on neither side, unless it was stopped at this joint. */
        bool from_one_side = other_ahead >= 0 || ahead <= 8 * eps;
        if (other_side != -(side_a + side_b) || ahead < 0 || !from_one_side) return false;
    }
    result->impact = (impact2){.t = greater(ahead, 0) / speed,
                               .normal = edge2_normal_facing(edge->a, edge->b, sweep->heading)};
    result->point = joint;
    stop_short_if_thin(&sweep->rules, &result->impact);
    return true;
}

/* A part with no thickness that lies on a polygon's edge is on its outer side, whichever side
 * rounding has put it. If it does lie so, this is the impact that pushing in would have. */
static bool lies_on_edge(const edge_sweep *sweep, const outline_edge *edge, sweep_result *result)
{
    if (!narrow2_outline(sweep->edged)->has_interior) return false;
    if (!dbox2_meet(sweep->part_box, dbox2_with((dbox2){edge->a, edge->a}, edge->b))) return false;
    dvec2 normal = dvec2_unit(dvec2_right(dvec2_sub(edge->b, edge->a)));
    extent shadow = convex2_extent(sweep->part, normal);
    double level = dvec2_dot(normal, edge->a);
    if (greater(level - shadow.low, shadow.high - level) > sweep->rules.eps) return false;

    result->point = edge2_closest(edge->a, edge->b, convex2_middle(sweep->part));
    result->impact = (impact2){.t = 0};
    return narrow2_outline_outward(sweep->edged, edge, result->point, sweep->work,
                                   &result->impact.normal);
}

static bool meets_edge(const edge_sweep *sweep, const outline_edge *edge, sweep_result *result)
{
    convex2 side;
    convex2_of_edge(&side, edge->a, edge->b, 0);
    work_spend(sweep->work, 2 * narrow2_walk_work(sweep->part));
    if (!dvec2_is_zero(sweep->heading)) {
        if (!convex2_is_in_line(sweep->part, sweep->heading, &side, sweep->rules.eps)) {
            return sweep->band.low <= sweep->band.high && crosses_joint(sweep, edge, result);
        }
        if (lies_on_edge(sweep, edge, result)) {
            return -dvec2_dot(result->impact.normal, sweep->rules.delta) > sweep->rules.eps;
        }
    }
    return sweep_parts(sweep->part, &side, &sweep->rules, result);
}

static double rank_by_arrival(const outline_search *search, dbox2 box)
{
    const edge_sweep *sweep = (const edge_sweep *)search;
    dbox2 shifts = dbox2_difference(sweep->part_box, box);
    return ray_enters_box2((dvec2){0, 0}, sweep->rules.delta, shifts).t;
}

/* At equal t: a face before a corner, and then the one met more squarely. */
static bool goes_before(const impact2 *impact, const impact2 *rival, dvec2 delta)
{
    if (impact->t != rival->t) return impact->t < rival->t;
    bool on_face = dvec2_is_zero(impact->corner_normal);
    if (on_face != dvec2_is_zero(rival->corner_normal)) return on_face;
    return dvec2_dot(impact->normal, delta) < dvec2_dot(rival->normal, delta);
}

static void sweep_at_edge(outline_search *search, const outline_edge *edge)
{
    edge_sweep *sweep = (edge_sweep *)search;
    sweep_result next = {.point = edge->a};
    if (rank_by_arrival(search, dbox2_with((dbox2){edge->a, edge->a}, edge->b)) > search->limit ||
        !meets_edge(sweep, edge, &next)) {
        return;
    }
    if (!is_overlap(&next.impact)) {
        if (!admits(sweep->rules.one_way, &next.impact)) return;
        if (sweep->found && !goes_before(&next.impact, &sweep->first.impact, sweep->heading)) {
            return;
        }
    }
    sweep->found = true;
    sweep->first = next;
    search->limit = is_overlap(&next.impact) ? -INFINITY : lesser(search->limit, next.impact.t);
}

static bool sweep_part(void *user, const convex2 *part)
{
    edge_sweep *sweep = user;
    extent width = convex2_extent(part, dvec2_right(sweep->heading));
    sweep->part = part;
    sweep->part_box = dbox2_grow(convex2_bounds(part), sweep->rules.eps);
    sweep->band = (extent){width.high - sweep->rules.eps, width.low + sweep->rules.eps};
    outline_run(narrow2_outline(sweep->edged), &sweep->edged->place, &sweep->search, sweep->work);
    return sweep->search.limit > -INFINITY;
}

/* ---- Any placed shape against an outline ---- */

/* A point that is well inside the placed shape, if it has an inside. */
static dvec2 inner_point(const placed_shape *placed, double eps, work *work)
{
    if (!narrow2_goes_by_edges(placed)) {
        convex2 whole;
        narrow2_convex(&whole, placed, work);
        return convex2_middle(&whole);
    }
    const outline *outline = narrow2_outline(placed);
    outline_edge edge = {outline_point(outline, &placed->place, outline->longest_edge),
                         outline_point(outline, &placed->place, outline->longest_edge + 1), 0};
    dvec2 middle = dbox2_centre((dbox2){edge.a, edge.b});
    dvec2 outward;
    if (!outline->has_interior || !narrow2_outline_outward(placed, &edge, middle, work, &outward)) {
        return middle;
    }
    dvec2 inner = dvec2_along(middle, outward, -1.5 * eps);
    return narrow2_outline_contains(placed, inner, work) ? inner : middle;
}

/* Whether `placed` starts inside `edged` in a way that its edges alone may not show. */
static bool is_buried(const placed_shape *placed, const struct placed_shape *edged, double eps,
                      work *work)
{
    if (!narrow2_goes_by_edges(edged) || !narrow2_outline(edged)->has_interior) return false;
    if (!dbox2_meet(dbox2_drop(&placed->box), dbox2_drop(&edged->box))) return false;
    dvec2 inner = inner_point(placed, eps, work);
    if (!narrow2_outline_contains(edged, inner, work)) return false;
    outline_edge edge;
    return dvec2_length(dvec2_sub(narrow2_outline_nearest(edged, inner, work, &edge), inner)) > eps;
}

static bool sweep_by_edges(const placed_shape *mover, const placed_shape *obstacle,
                           const sweep_rules *rules, work *work, sweep_result *result)
{
    if (is_buried(mover, obstacle, rules->eps, work) ||
        is_buried(obstacle, mover, rules->eps, work)) {
        result->impact = (impact2){.t = 0};
        return true;
    }

    /* To search the mover's edges, hold it still and move the obstacle the other way. */
    bool reversed = narrow2_searches_first(mover, obstacle);
    double sign = reversed ? -1 : 1;
    edge_sweep sweep = {.search = {rank_by_arrival, sweep_at_edge, rules->max_t},
                        .edged = reversed ? mover : obstacle,
                        .rules = *rules,
                        .work = work};
    sweep.rules.delta = dvec2_scale(rules->delta, sign);
    sweep.heading = dvec2_unit(sweep.rules.delta);
    /* A mover that a solid lets in is inside it from then on, so only its first edge counts. */
    sweep.rules.one_way =
        dvec2_scale(rules->one_way, obstacle->type == CAROM_SHAPE_CHAIN ? sign : 0);

    dbox2 box = dbox2_grow(dbox2_drop(&sweep.edged->box), 2 * rules->eps);
    dbox2 earlier = {dvec2_sub(box.min, sweep.rules.delta), dvec2_sub(box.max, sweep.rules.delta)};
    narrow2_each_part(reversed ? obstacle : mover, dbox2_merge(box, earlier), work, sweep_part,
                      &sweep);

    *result = sweep.first;
    result->impact.normal = dvec2_scale(result->impact.normal, sign);
    result->impact.corner_normal = dvec2_scale(result->impact.corner_normal, sign);
    if (reversed) result->point = dvec2_along(result->point, rules->delta, result->impact.t);
    return sweep.found;
}

/* ---- Any two shapes ---- */

static bool sweep_shapes(const placed_shape *mover, const placed_shape *obstacle,
                         const sweep_rules *rules, work *work, sweep_result *result)
{
    dbox2 moving;
    dbox2 still;
    if (narrow2_core_box(obstacle, &still) && narrow2_core_box(mover, &moving)) {
        return sweep_cores(moving, mover->world_radius, still, obstacle->world_radius, rules,
                           result);
    }
    dbox2 shifts = dbox2_difference(dbox2_drop(&mover->box), dbox2_drop(&obstacle->box));
    dbox2 reached = dbox2_grow(shifts, rules->eps);
    if (ray_enters_box2((dvec2){0, 0}, rules->delta, reached).t > rules->max_t) return false;
    if (narrow2_goes_by_edges(mover) || narrow2_goes_by_edges(obstacle)) {
        return sweep_by_edges(mover, obstacle, rules, work, result);
    }
    return sweep_convex(mover, obstacle, rules, work, result);
}

/* Pushing into what it touches is a hit even if the push is too short to get eps deep. */
static bool pushes_gently(const placed_shape *mover, const placed_shape *obstacle,
                          const sweep_rules *rules, work *work, sweep_result *result)
{
    double length = dvec2_magnitude(rules->delta);
    if (length == 0 || length >= SHORTEST_PUSH * rules->eps) return false;
    sweep_rules longer = *rules;
    longer.delta = dvec2_scale(rules->delta, SHORTEST_PUSH * rules->eps / length);
    longer.max_t = 0;
    return sweep_shapes(mover, obstacle, &longer, work, result) && result->impact.t == 0;
}

bool narrow2_sweep(const placed_shape *mover, const placed_shape *obstacle,
                   const narrow_sweep *sweep, work *work, narrow_impact *impact)
{
    const sweep_rules rules = {
        .delta = dvec2_drop(sweep->delta),
        .one_way =
            dvec2_drop(dvec_is_zero(sweep->one_way) ? sweep->one_way : dvec_unit(sweep->one_way)),
        .max_t = sweep->max_t,
        .eps = narrow2_eps(mover, obstacle),
        .rounding = narrow2_eps(mover, mover) / 4,
        .wants_point = sweep->wants_point,
    };
    sweep_result result = {.point = {0, 0}};
    bool found = sweep_shapes(mover, obstacle, &rules, work, &result) ||
                 pushes_gently(mover, obstacle, &rules, work, &result);
    if (!found || result.impact.t > rules.max_t || !admits(rules.one_way, &result.impact)) {
        return false;
    }
    *impact = (narrow_impact){
        .t = result.impact.t,
        .normal = dvec2_lift(result.impact.normal),
        .point = is_overlap(&result.impact) ? mover->place.origin : dvec2_lift(result.point),
        .at_corner = !dvec2_is_zero(result.impact.corner_normal),
        .other_normal = dvec2_lift(result.impact.corner_normal),
    };
    return true;
}
