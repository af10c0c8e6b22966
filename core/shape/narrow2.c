/* The 2D narrow phase: closed forms for boxes and balls, and the general routine for the rest. */
#include "geom/ball.h"
#include "geom/box2.h"
#include "geom/edge2.h"
#include "shape/narrow2_parts.h"
#include "shape/narrow2_parts_push.h"
#include "shape/narrow2_sweep.h"
#include "shape/own_narrow.h"

static const dvec2 no_shift = {0, 0};

static bool is_round(const placed_shape *placed)
{
    return placed->type == CAROM_SHAPE_BALL && !placed->stretched;
}

/* For convex shapes. */
static gap2 gap_between(const placed_shape *a, const placed_shape *b, work *work)
{
    dbox2 core_a;
    dbox2 core_b;
    if (narrow2_core_box(a, &core_a) && narrow2_core_box(b, &core_b)) {
        return box2_gap(dbox2_difference(core_a, core_b),
                        (double)a->world_radius + b->world_radius);
    }
    convex2 first;
    convex2 second;
    narrow2_convex(&first, a, work);
    narrow2_convex(&second, b, work);
    return convex2_gap(&first, no_shift, &second, NULL);
}

/* ---- Touching ---- */

static OUT_OF_LINE bool touch_in_general(const placed_shape *a, const placed_shape *b,
                                         double margin, work *work)
{
    /* One rounding of a float is allowed for, so that a touch that is exact in floats counts. */
    double reach = margin + narrow2_eps(a, b) / 8;
    if (!dbox2_meet(dbox2_grow(dbox2_drop(&a->box), margin > 0 ? reach : 0), dbox2_drop(&b->box))) {
        return false;
    }
    if (a->upright && b->upright) return gap_between(a, b, work).distance <= margin;
    if (!a->by_parts && !b->by_parts) {
        return gap_between(a, b, work).distance <= reach;
    }
    if (either_has_own_narrow(a, b)) return own_narrow_touches(a, b, margin, work);
    return parts2_searches_first(a, b) ? parts2_touch(a, b, reach, work)
                                       : parts2_touch(b, a, reach, work);
}

static bool box_touches_ball(const placed_shape *box, const placed_shape *ball, double margin,
                             work *work)
{
    dvec centre = placed_shape_ball_centre(ball);
    double reach = ball->world_radius + margin;
    if (box->upright) return ball_touches_box(centre, reach, &box->box);
    oriented_box rotated = narrow2_oriented_box(box);
    if (!oriented_box_is_square(&rotated)) return touch_in_general(box, ball, margin, work);
    return oriented_box_touches_ball(&rotated, dvec2_drop(centre), reach);
}

static bool boxes_touch(const placed_shape *a, const placed_shape *b)
{
    if (!dbox2_meet(dbox2_drop(&a->box), dbox2_drop(&b->box))) return false;
    if (a->upright && b->upright) return true;
    oriented_box first = narrow2_oriented_box(a);
    oriented_box second = narrow2_oriented_box(b);
    return oriented_boxes_touch(&first, &second);
}

static bool touches(const placed_shape *a, const placed_shape *b, double margin, work *work)
{
    if (a->type == CAROM_SHAPE_BOX) {
        if (is_round(b)) return box_touches_ball(a, b, margin, work);
        if (b->type == CAROM_SHAPE_BOX && margin == 0) return boxes_touch(a, b);
    } else if (is_round(a)) {
        if (b->type == CAROM_SHAPE_BOX) return box_touches_ball(b, a, margin, work);
        if (is_round(b)) {
            return balls_touch(placed_shape_ball_centre(a), placed_shape_ball_centre(b),
                               (double)a->world_radius + b->world_radius + margin);
        }
    }
    return touch_in_general(a, b, margin, work);
}

/* ---- Rays ---- */

static bool report(const narrow_ray *ray, double t, dvec2 normal, narrow_ray_hit *hit)
{
    if (t > ray->max_t || (ray->skip_inside && dvec2_is_zero(normal))) return false;
    *hit = (narrow_ray_hit){t, dvec2_lift(normal), CAROM_NONE, false};
    return true;
}

static bool report_inside(const narrow_ray *ray, narrow_ray_hit *hit)
{
    return report(ray, 0, (dvec2){0, 0}, hit);
}

static bool cast_at_box(const placed_shape *box, const narrow_ray *ray, narrow_ray_hit *hit)
{
    dvec2 origin = dvec2_drop(ray->origin);
    dvec2 dir = dvec2_drop(ray->dir);
    if (box->upright) {
        box2_entry entry = ray_enters_box2(origin, dir, dbox2_drop(&box->box));
        return entry.t < INFINITY && report(ray, entry.t, box2_entry_normal(entry, dir), hit);
    }
    oriented_box rotated = narrow2_oriented_box(box);
    box2_entry entry = ray_enters_oriented_box(origin, dir, &rotated);
    return entry.t < INFINITY && entry.t <= ray->max_t &&
           report(ray, entry.t, oriented_box_entry_normal(&rotated, entry, dir), hit);
}

static bool cast_at_ball(const placed_shape *ball, const narrow_ray *ray, narrow_ray_hit *hit)
{
    dvec centre = placed_shape_ball_centre(ball);
    double radius = ball->world_radius;
    if (balls_touch(ray->origin, centre, radius)) return report_inside(ray, hit);
    double t = ray_meets_ball(ray->origin, ray->dir, centre, radius);
    if (t < 0 || t > ray->max_t) return false;
    return report(ray, t, dvec2_drop(ball_normal(ray->origin, ray->dir, t, centre, radius)), hit);
}

static OUT_OF_LINE bool cast_in_general(const placed_shape *target, const narrow_ray *ray,
                                        work *work, narrow_ray_hit *hit)
{
    if (parts_of(target)) {
        if (target->descriptor->raycast) return target->descriptor->raycast(target, ray, work, hit);
        return parts2_raycast(target, ray, work, hit);
    }
    dvec2 origin = dvec2_drop(ray->origin);
    dvec2 dir = dvec2_drop(ray->dir);
    convex2 whole;
    narrow2_convex(&whole, target, work);
    if (target->type == CAROM_SHAPE_SEGMENT) {
        const dvec2 *ends = whole.corners;
        double t = ray_meets_edge2(origin, dir, ends[0], ends[1]);
        return t >= 0 && report(ray, t, edge2_normal_facing(ends[0], ends[1], dir), hit);
    }
    impact2 impact;
    double noise = narrow2_eps(target, target) * RELATIVE_EPS;
    return narrow2_cast_at_convex(&whole, origin, dir, noise, &impact) &&
           report(ray, impact.t, impact.normal, hit);
}

static bool raycast(const placed_shape *target, const narrow_ray *ray, work *work,
                    narrow_ray_hit *hit)
{
    if (target->type == CAROM_SHAPE_BOX) return cast_at_box(target, ray, hit);
    if (is_round(target)) return cast_at_ball(target, ray, hit);
    return cast_in_general(target, ray, work, hit);
}

/* ---- Nearest points and ways out ---- */

static narrow_closest closest(const placed_shape *target, dvec point, work *work)
{
    if (target->upright) return (narrow_closest){box_closest(&target->box, point), CAROM_NONE};
    if (target->descriptor->narrow) return target->descriptor->narrow->closest(target, point, work);
    dvec2 from = dvec2_drop(point);
    if (parts_of(target)) {
        uint32_t part;
        if (parts_contain(target, point, work, &part)) return (narrow_closest){point, part};
        parts2_nearest nearest = parts2_find_nearest(target, from, work);
        return (narrow_closest){dvec2_lift(nearest.point), nearest.part};
    }
    convex2 start;
    convex2 whole;
    convex2_of_point(&start, from, 0);
    narrow2_convex(&whole, target, work);
    dvec2 nearest;
    gap2 gap = convex2_gap(&start, no_shift, &whole, &nearest);
    bool inside = gap.distance <= narrow2_eps(target, target) * RELATIVE_EPS;
    return (narrow_closest){inside ? point : dvec2_lift(nearest), CAROM_NONE};
}

static narrow_push separation(const placed_shape *a, const placed_shape *b, work *work)
{
    gap2 gap = gap_between(a, b, work);
    return (narrow_push){dvec2_lift(gap.normal), -gap.distance, CAROM_NONE};
}

static narrow_push push(const placed_shape *a, const placed_shape *b, work *work)
{
    if (either_has_own_narrow(a, b)) return own_narrow_push(a, b, work);
    if (a->concave || b->concave) return parts2_push(a, b, work);
    gap2 gap = gap_between(a, b, work);
    return (narrow_push){dvec2_lift(gap.normal), greater(-gap.distance, 0), CAROM_NONE};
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
    placed_shape placed;
    parts_of(state->whole)->place(state->whole, part, &placed);
    return state->visit(state->user, &placed, part->number);
}

static void each_part(const placed_shape *whole, const carom_aabb3 *region, work *work,
                      narrow_part_visitor visit, void *user)
{
    if (whole->descriptor->narrow) {
        whole->descriptor->narrow->each_part(whole, region, work, visit, user);
    } else if (whole->by_parts) {
        region_search state = {{.visit = visit_as_shape, .work = work}, whole, visit, user};
        parts_in_region(whole, dbox2_drop(region), &state.search);
    } else if (dbox2_meet(dbox2_drop(&whole->box), dbox2_drop(region))) {
        visit(user, whole, CAROM_NONE);
    }
}

const narrow_phase narrow_phase_2d = {
    .touches = touches,
    .raycast = raycast,
    .closest = closest,
    .sweep = narrow2_sweep,
    .push = push,
    .separation = separation,
    .each_part = each_part,
};
