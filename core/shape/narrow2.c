/* The 2D narrow phase: closed forms for boxes and balls, and the general routine for the rest. */
#include "shape/narrow2.h"

#include "geom/ball.h"
#include "geom/box2.h"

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
    if (!narrow2_goes_by_edges(a) && !narrow2_goes_by_edges(b)) {
        return gap_between(a, b, work).distance <= reach;
    }
    return narrow2_searches_first(a, b) ? narrow2_outline_touches(b, a, reach, work)
                                        : narrow2_outline_touches(a, b, reach, work);
}

static bool box_touches_ball(const placed_shape *box, const placed_shape *ball, double margin,
                             work *work)
{
    dvec centre = placed_shape_ball_centre(ball);
    double reach = ball->world_radius + margin;
    if (box->upright) return ball_touches_box(centre, reach, &box->box);
    oriented_box turned = narrow2_oriented_box(box);
    if (!oriented_box_is_square(&turned)) return touch_in_general(box, ball, margin, work);
    return oriented_box_touches_ball(&turned, dvec2_drop(centre), reach);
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
    *hit = (narrow_ray_hit){t, dvec2_lift(normal), CAROM_NONE};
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
    oriented_box turned = narrow2_oriented_box(box);
    box2_entry entry = ray_enters_oriented_box(origin, dir, &turned);
    return entry.t < INFINITY && entry.t <= ray->max_t &&
           report(ray, entry.t, oriented_box_entry_normal(&turned, entry, dir), hit);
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
    dvec2 origin = dvec2_drop(ray->origin);
    dvec2 dir = dvec2_drop(ray->dir);
    impact2 impact;
    if (narrow2_outline(target)) {
        if (narrow2_outline_contains(target, origin, work)) return report_inside(ray, hit);
        return narrow2_outline_raycast(target, ray, work, &impact) &&
               report(ray, impact.t, impact.normal, hit);
    }
    convex2 whole;
    narrow2_convex(&whole, target, work);
    if (target->type == CAROM_SHAPE_SEGMENT) {
        const dvec2 *ends = whole.corners;
        double t = ray_meets_edge2(origin, dir, ends[0], ends[1]);
        return t >= 0 && report(ray, t, edge2_normal_facing(ends[0], ends[1], dir), hit);
    }
    convex2 start;
    convex2_of_point(&start, origin, 0);
    gap2 gap = convex2_gap(&start, no_shift, &whole, NULL);
    if (gap.distance <= narrow2_eps(target, target) * RELATIVE_EPS) return report_inside(ray, hit);
    return dvec2_dot(gap.normal, dir) < 0 && convex2_first_touch(&start, dir, &whole, &impact) &&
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

static dvec closest(const placed_shape *target, dvec point, work *work)
{
    if (target->upright) return box_closest(&target->box, point);
    dvec2 from = dvec2_drop(point);
    if (narrow2_outline(target)) {
        outline_edge edge;
        if (narrow2_outline_contains(target, from, work)) return point;
        return dvec2_lift(narrow2_outline_nearest(target, from, work, &edge));
    }
    convex2 start;
    convex2 whole;
    convex2_of_point(&start, from, 0);
    narrow2_convex(&whole, target, work);
    dvec2 nearest;
    gap2 gap = convex2_gap(&start, no_shift, &whole, &nearest);
    return gap.distance <= narrow2_eps(target, target) * RELATIVE_EPS ? point : dvec2_lift(nearest);
}

static narrow_push separation(const placed_shape *a, const placed_shape *b, work *work)
{
    gap2 gap = gap_between(a, b, work);
    return (narrow_push){dvec2_lift(gap.normal), -gap.distance};
}

static narrow_push push(const placed_shape *a, const placed_shape *b, work *work)
{
    gap2 gap = narrow2_is_convex(a) && narrow2_is_convex(b) ? gap_between(a, b, work)
                                                            : narrow2_outline_push(a, b, work);
    return (narrow_push){dvec2_lift(gap.normal), greater(-gap.distance, 0)};
}

/* ---- Pieces ---- */

typedef struct piece_call {
    const placed_shape *whole;
    narrow_piece_visitor visit;
    void *user;
} piece_call;

static bool visit_edge_as_piece(void *user, const outline_edge *edge)
{
    const piece_call *call = user;
    const outline *outline = narrow2_outline(call->whole);
    carom_vec2 a = outline->points[edge->index];
    carom_vec2 b = outline->points[(edge->index + 1) % outline->point_count];
    const carom_shape segment = {
        .type = CAROM_SHAPE_SEGMENT, .a = {a.x, a.y, 0}, .b = {b.x, b.y, 0}};
    placed_shape piece;
    placed_shape_of_shape(&piece, 2, &call->whole->place, &segment, NULL);
    return call->visit(call->user, &piece);
}

static void each_piece(const placed_shape *whole, const carom_aabb3 *region, work *work,
                       narrow_piece_visitor visit, void *user)
{
    if (narrow2_goes_by_edges(whole)) {
        piece_call call = {whole, visit, user};
        narrow2_each_edge(whole, dbox2_drop(region), work, visit_edge_as_piece, &call);
    } else if (dbox2_meet(dbox2_drop(&whole->box), dbox2_drop(region))) {
        visit(user, whole);
    }
}

const narrow_phase narrow_phase_2d = {
    .touches = touches,
    .raycast = raycast,
    .closest = closest,
    .sweep = narrow2_sweep,
    .push = push,
    .separation = separation,
    .each_piece = each_piece,
};
