/* The public 2D functions: floats in, the narrow phase's kernels in double, floats out. */
#include <carom/geom2.h>

#include "geom/ball.h"
#include "geom/box2.h"
#include "geom/convex2.h"

static const dvec2 zero = {0, 0};

static dvec lifted(carom_vec2 v)
{
    return dvec2_lift(dvec2_of(v));
}

static dbox2 spot(carom_vec2 point)
{
    return (dbox2){dvec2_of(point), dvec2_of(point)};
}

static carom_aabb2 rounded(dbox2 box)
{
    return (carom_aabb2){dvec2_round(box.min), dvec2_round(box.max)};
}

/* Each `touching` comes from the matching overlap test, so the two never disagree. */
static bool report_mtv(bool touching, gap2 gap, carom_mtv *mtv)
{
    if (touching) *mtv = (carom_mtv){dvec2_round(gap.normal), (float)greater(-gap.distance, 0)};
    return touching;
}

static bool report_hit(dvec2 origin, dvec2 dir, double t, dvec2 normal, carom_hit2 *hit)
{
    if (t < 0 || t == INFINITY) return false;
    *hit = (carom_hit2){(float)t + 0.0f, dvec2_round(dvec2_along(origin, dir, t)),
                        dvec2_round(normal)};
    return true;
}

/* ---- Boxes ---- */

carom_aabb2 carom_aabb2_make(carom_vec2 min, carom_vec2 max)
{
    return (carom_aabb2){min, max};
}

carom_aabb2 carom_aabb2_around(carom_vec2 center, carom_vec2 half)
{
    return rounded(dbox2_around(dvec2_of(center), dvec2_of(half)));
}

bool carom_aabb2_of_points(const carom_vec2 *points, size_t count, carom_aabb2 *box)
{
    if (count == 0) return false;
    dbox2 around = spot(points[0]);
    for (size_t i = 1; i < count; i++) around = dbox2_with(around, dvec2_of(points[i]));
    *box = rounded(around);
    return true;
}

carom_vec2 carom_aabb2_center(carom_aabb2 box)
{
    return dvec2_round(dbox2_centre(dbox2_of(box)));
}

carom_vec2 carom_aabb2_size(carom_aabb2 box)
{
    return (carom_vec2){box.max.x - box.min.x, box.max.y - box.min.y};
}

carom_vec2 carom_aabb2_half(carom_aabb2 box)
{
    return dvec2_round(dbox2_half(dbox2_of(box)));
}

carom_aabb2 carom_aabb2_merge(carom_aabb2 a, carom_aabb2 b)
{
    return rounded(dbox2_merge(dbox2_of(a), dbox2_of(b)));
}

carom_aabb2 carom_aabb2_expand(carom_aabb2 box, float margin)
{
    return rounded(dbox2_grow(dbox2_of(box), margin));
}

bool carom_aabb2_contains(carom_aabb2 box, carom_vec2 point)
{
    return dbox2_meet(dbox2_of(box), spot(point));
}

bool carom_aabb2_contains_aabb(carom_aabb2 box, carom_aabb2 inner)
{
    return carom_aabb2_contains(box, inner.min) && carom_aabb2_contains(box, inner.max);
}

bool carom_aabb2_overlaps(carom_aabb2 a, carom_aabb2 b)
{
    return dbox2_meet(dbox2_of(a), dbox2_of(b));
}

bool carom_aabb2_equals(carom_aabb2 a, carom_aabb2 b)
{
    return a.min.x == b.min.x && a.min.y == b.min.y && a.max.x == b.max.x && a.max.y == b.max.y;
}

carom_vec2 carom_aabb2_closest_point(carom_aabb2 box, carom_vec2 point)
{
    return dvec2_round(dbox2_closest(dbox2_of(box), dvec2_of(point)));
}

bool carom_aabb2_mtv(carom_aabb2 a, carom_aabb2 b, carom_mtv *mtv)
{
    gap2 gap = box2_gap(dbox2_difference(dbox2_of(a), dbox2_of(b)), 0);
    return report_mtv(carom_aabb2_overlaps(a, b), gap, mtv);
}

bool carom_aabb2_sweep(carom_aabb2 box, carom_vec2 velocity, carom_aabb2 obstacle, carom_hit2 *hit)
{
    dbox2 moving = dbox2_of(box);
    dvec2 delta = dvec2_of(velocity);
    impact2 impact;
    return box2_sweep(dbox2_difference(moving, dbox2_of(obstacle)), delta, (leeway){0, 0},
                      &impact) &&
           report_hit(dbox2_centre(moving), delta, impact.t, impact.normal, hit);
}

/* ---- Circles ---- */

carom_circle carom_circle_make(carom_vec2 center, float radius)
{
    return (carom_circle){center, radius};
}

bool carom_circle_contains(carom_circle circle, carom_vec2 point)
{
    return balls_touch(lifted(circle.center), lifted(point), circle.radius);
}

bool carom_circle_overlaps(carom_circle a, carom_circle b)
{
    return balls_touch(lifted(a.center), lifted(b.center), (double)a.radius + b.radius);
}

bool carom_circle_overlaps_aabb(carom_circle circle, carom_aabb2 box)
{
    return carom_circle_contains(circle, carom_aabb2_closest_point(box, circle.center));
}

carom_aabb2 carom_circle_bounds(carom_circle circle)
{
    return rounded(dbox2_grow(spot(circle.center), circle.radius));
}

bool carom_circle_mtv(carom_circle a, carom_circle b, carom_mtv *mtv)
{
    dbox2 shifts = dbox2_difference(spot(a.center), spot(b.center));
    return report_mtv(carom_circle_overlaps(a, b), box2_gap(shifts, (double)a.radius + b.radius),
                      mtv);
}

bool carom_circle_mtv_aabb(carom_circle circle, carom_aabb2 box, carom_mtv *mtv)
{
    gap2 gap = box2_gap(dbox2_difference(spot(circle.center), dbox2_of(box)), circle.radius);
    return report_mtv(carom_circle_overlaps_aabb(circle, box), gap, mtv);
}

/* ---- Turned boxes ---- */

static oriented_box oriented(carom_obb2 box)
{
    dvec2 axis = dvec2_of(box.axis);
    return (oriented_box){dvec2_of(box.center), axis, {-axis.y, axis.x}, dvec2_of(box.half)};
}

static void trace_obb(convex2 *convex, carom_obb2 box)
{
    oriented_box whole = oriented(box);
    convex2_of_oriented_box(convex, &whole);
}

carom_obb2 carom_obb2_make(carom_vec2 center, carom_vec2 half, float angle)
{
    return (carom_obb2){center, half, dvec2_round(dvec2_drop(direction_of_angle(angle)))};
}

void carom_obb2_corners(carom_obb2 box, carom_vec2 corners[4])
{
    convex2 convex;
    trace_obb(&convex, box);
    for (int i = 0; i < 4; i++) corners[i] = dvec2_round(convex.corners[i]);
}

bool carom_obb2_contains(carom_obb2 box, carom_vec2 point)
{
    return carom_obb2_overlaps(box, (carom_obb2){point, {0, 0}, box.axis});
}

carom_aabb2 carom_obb2_bounds(carom_obb2 box)
{
    convex2 convex;
    trace_obb(&convex, box);
    return rounded(convex2_bounds(&convex));
}

bool carom_obb2_overlaps(carom_obb2 a, carom_obb2 b)
{
    oriented_box first = oriented(a);
    oriented_box second = oriented(b);
    return oriented_boxes_touch(&first, &second);
}

bool carom_obb2_mtv(carom_obb2 a, carom_obb2 b, carom_mtv *mtv)
{
    if (!carom_obb2_overlaps(a, b)) return false;
    convex2 first;
    convex2 second;
    trace_obb(&first, a);
    trace_obb(&second, b);
    return report_mtv(true, convex2_gap(&first, zero, &second, NULL), mtv);
}

/* ---- Convex polygons ---- */

/* Returns its largest coordinate. */
static double trace_polygon(convex2 *convex, const carom_vec2 *points, size_t count)
{
    static const affine in_place = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}};
    convex2_of_ring(convex, points, (uint32_t)count, &in_place);
    convex->clockwise = ring2_area(points, count) < 0;
    return dbox2_magnitude(convex2_bounds(convex));
}

bool carom_convex_mtv(const carom_vec2 *a, size_t a_count, const carom_vec2 *b, size_t b_count,
                      carom_mtv *mtv)
{
    if (a_count < 3 || b_count < 3 || a_count > UINT32_MAX || b_count > UINT32_MAX) return false;
    convex2 first;
    convex2 second;
    double magnitude =
        greater(trace_polygon(&first, a, a_count), trace_polygon(&second, b, b_count));
    gap2 gap = convex2_gap(&first, zero, &second, NULL);
    /* An exact touch on a slanted edge comes out a few roundings of a double from zero. */
    return report_mtv(gap.distance <= magnitude * 0x1p-48, gap, mtv);
}

bool carom_convex_overlaps(const carom_vec2 *a, size_t a_count, const carom_vec2 *b, size_t b_count)
{
    carom_mtv unused;
    return carom_convex_mtv(a, a_count, b, b_count, &unused);
}

/* ---- Segments ---- */

static dvec2 way_of(carom_segment2 segment)
{
    return dvec2_sub(dvec2_of(segment.b), dvec2_of(segment.a));
}

static bool cast_at_segment(dvec2 origin, dvec2 dir, double max_t, carom_segment2 segment,
                            carom_hit2 *hit)
{
    dvec2 a = dvec2_of(segment.a);
    dvec2 b = dvec2_of(segment.b);
    double t = ray_meets_edge2(origin, dir, a, b);
    return t <= max_t && report_hit(origin, dir, t, edge2_normal_facing(a, b, dir), hit);
}

carom_segment2 carom_segment2_make(carom_vec2 a, carom_vec2 b)
{
    return (carom_segment2){a, b};
}

float carom_segment2_length(carom_segment2 segment)
{
    return (float)dvec2_length(way_of(segment));
}

carom_vec2 carom_segment2_closest_point(carom_segment2 segment, carom_vec2 point)
{
    return dvec2_round(edge2_closest(dvec2_of(segment.a), dvec2_of(segment.b), dvec2_of(point)));
}

bool carom_segment2_intersect(carom_segment2 segment, carom_segment2 other, carom_hit2 *hit)
{
    return cast_at_segment(dvec2_of(segment.a), way_of(segment), 1, other, hit);
}

/* ---- Rays ---- */

carom_ray2 carom_ray2_make(carom_vec2 origin, carom_vec2 dir)
{
    return (carom_ray2){origin, dir};
}

carom_vec2 carom_ray2_at(carom_ray2 ray, float t)
{
    return dvec2_round(dvec2_along(dvec2_of(ray.origin), dvec2_of(ray.dir), t));
}

bool carom_ray2_cast_aabb(carom_ray2 ray, carom_aabb2 box, carom_hit2 *hit)
{
    dvec2 dir = dvec2_of(ray.dir);
    box2_entry entry = ray_enters_box2(dvec2_of(ray.origin), dir, dbox2_of(box));
    return report_hit(dvec2_of(ray.origin), dir, entry.t, box2_entry_normal(entry, dir), hit);
}

bool carom_ray2_cast_obb(carom_ray2 ray, carom_obb2 box, carom_hit2 *hit)
{
    oriented_box target = oriented(box);
    dvec2 dir = dvec2_of(ray.dir);
    box2_entry entry = ray_enters_oriented_box(dvec2_of(ray.origin), dir, &target);
    dvec2 normal = oriented_box_entry_normal(&target, entry, dir);
    return report_hit(dvec2_of(ray.origin), dir, entry.t, normal, hit);
}

bool carom_ray2_cast_circle(carom_ray2 ray, carom_circle circle, carom_hit2 *hit)
{
    dvec origin = lifted(ray.origin);
    dvec dir = lifted(ray.dir);
    dvec centre = lifted(circle.center);
    bool inside = carom_circle_contains(circle, ray.origin);
    double t = inside ? 0 : ray_meets_ball(origin, dir, centre, circle.radius);
    dvec2 normal = inside ? zero : dvec2_drop(ball_normal(origin, dir, t, centre, circle.radius));
    return report_hit(dvec2_drop(origin), dvec2_drop(dir), t, normal, hit);
}

bool carom_ray2_cast_segment(carom_ray2 ray, carom_segment2 segment, carom_hit2 *hit)
{
    return cast_at_segment(dvec2_of(ray.origin), dvec2_of(ray.dir), INFINITY, segment, hit);
}
