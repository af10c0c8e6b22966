#include "shape/narrow2_sweep.h"

#include "geom/box2.h"
#include "shape/narrow2_parts_sweep.h"
#include "shape/own_narrow.h"

/* A push shorter than this many eps is judged by where it is heading, not by how deep it gets. */
enum { SHORTEST_PUSH = 64 };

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

static bool sweep_convex(const placed_shape *mover, const placed_shape *obstacle,
                         const sweep_rules *rules, work *work, sweep_result *result)
{
    convex2 a;
    convex2 b;
    narrow2_convex(&a, mover, work);
    narrow2_convex(&b, obstacle, work);
    return sweep_convex_forms(&a, &b, rules, result);
}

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
    if (mover->by_parts || obstacle->by_parts) {
        return parts2_sweep(mover, obstacle, rules, work, result);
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
    if (either_has_own_narrow(mover, obstacle)) {
        return own_narrow_sweep(mover, obstacle, sweep, work, impact);
    }
    const sweep_rules rules = {
        .delta = dvec2_drop(sweep->delta),
        .one_way =
            dvec2_drop(dvec_is_zero(sweep->one_way) ? sweep->one_way : dvec_unit(sweep->one_way)),
        .max_t = sweep->max_t,
        .eps = narrow2_eps(mover, obstacle),
        .rounding = narrow2_eps(mover, mover) / 4,
        .wants_point = sweep->wants_point,
    };
    sweep_result result = {.part = CAROM_NONE};
    bool found = sweep_shapes(mover, obstacle, &rules, work, &result) ||
                 pushes_gently(mover, obstacle, &rules, work, &result);
    if (!found || result.impact.t > rules.max_t || !one_way_admits(rules.one_way, &result.impact)) {
        return false;
    }
    *impact = (narrow_impact){
        .t = result.impact.t,
        .normal = dvec2_lift(result.impact.normal),
        .point = is_overlap(&result.impact) ? mover->place.origin : dvec2_lift(result.point),
        .at_corner = !dvec2_is_zero(result.impact.corner_normal),
        .other_normal = dvec2_lift(result.impact.corner_normal),
        .part = result.part,
    };
    return true;
}
