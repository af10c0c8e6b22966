/* The public 3D functions: each widens its values, calls a kernel, and rounds the answer. */
#include <carom/geom3.h>

#include "geom/ball.h"
#include "geom/convex3.h"

static carom_aabb3 box_of_point(carom_vec3 point)
{
    return (carom_aabb3){point, point};
}

static carom_aabb3 box_grown(carom_aabb3 box, dvec by)
{
    return (carom_aabb3){dvec_round(dvec_sub(dvec_of(box.min), by)),
                         dvec_round(dvec_add(dvec_of(box.max), by))};
}

static dvec way_between(carom_vec3 from, carom_vec3 to)
{
    return dvec_sub(dvec_of(to), dvec_of(from));
}

carom_aabb3 carom_aabb3_make(carom_vec3 min, carom_vec3 max)
{
    return (carom_aabb3){min, max};
}

carom_aabb3 carom_aabb3_around(carom_vec3 center, carom_vec3 half)
{
    return box_grown(box_of_point(center), dvec_of(half));
}

bool carom_aabb3_of_points(const carom_vec3 *points, size_t count, carom_aabb3 *box)
{
    if (!count) return false;
    carom_aabb3 all = box_of_point(points[0]);
    for (size_t i = 1; i < count; i++) all = carom_aabb3_merge(all, box_of_point(points[i]));
    *box = all;
    return true;
}

carom_vec3 carom_aabb3_center(carom_aabb3 box)
{
    return dvec_round(dvec_scale(dvec_add(dvec_of(box.min), dvec_of(box.max)), 0.5));
}

carom_vec3 carom_aabb3_size(carom_aabb3 box)
{
    return dvec_round(way_between(box.min, box.max));
}

carom_vec3 carom_aabb3_half(carom_aabb3 box)
{
    return dvec_round(dvec_scale(way_between(box.min, box.max), 0.5));
}

carom_aabb3 carom_aabb3_merge(carom_aabb3 a, carom_aabb3 b)
{
    return (carom_aabb3){dvec_round(dvec_lesser(dvec_of(a.min), dvec_of(b.min))),
                         dvec_round(dvec_greater(dvec_of(a.max), dvec_of(b.max)))};
}

carom_aabb3 carom_aabb3_expand(carom_aabb3 box, float margin)
{
    return box_grown(box, (dvec){margin, margin, margin});
}

static bool none_above(carom_vec3 low, carom_vec3 high)
{
    return low.x <= high.x && low.y <= high.y && low.z <= high.z;
}

bool carom_aabb3_contains(carom_aabb3 box, carom_vec3 point)
{
    return carom_aabb3_contains_aabb(box, box_of_point(point));
}

bool carom_aabb3_contains_aabb(carom_aabb3 box, carom_aabb3 inner)
{
    return none_above(box.min, inner.min) && none_above(inner.max, box.max);
}

bool carom_aabb3_overlaps(carom_aabb3 a, carom_aabb3 b)
{
    return none_above(a.min, b.max) && none_above(b.min, a.max);
}

bool carom_aabb3_equals(carom_aabb3 a, carom_aabb3 b)
{
    return carom_aabb3_contains_aabb(a, b) && carom_aabb3_contains_aabb(b, a);
}

carom_vec3 carom_aabb3_closest_point(carom_aabb3 box, carom_vec3 point)
{
    return dvec_round(box_closest(&box, dvec_of(point)));
}

carom_sphere carom_sphere_make(carom_vec3 center, float radius)
{
    return (carom_sphere){center, radius};
}

bool carom_sphere_contains(carom_sphere sphere, carom_vec3 point)
{
    return balls_touch(dvec_of(sphere.center), dvec_of(point), sphere.radius);
}

bool carom_sphere_overlaps(carom_sphere a, carom_sphere b)
{
    return balls_touch(dvec_of(a.center), dvec_of(b.center), (double)a.radius + b.radius);
}

bool carom_sphere_overlaps_aabb(carom_sphere sphere, carom_aabb3 box)
{
    return ball_touches_box(dvec_of(sphere.center), sphere.radius, &box);
}

carom_aabb3 carom_sphere_bounds(carom_sphere sphere)
{
    return carom_aabb3_expand(box_of_point(sphere.center), sphere.radius);
}

carom_segment3 carom_segment3_make(carom_vec3 a, carom_vec3 b)
{
    return (carom_segment3){a, b};
}

float carom_segment3_length(carom_segment3 segment)
{
    return (float)dvec_length(way_between(segment.a, segment.b));
}

carom_vec3 carom_segment3_closest_point(carom_segment3 segment, carom_vec3 point)
{
    convex3 line;
    convex3_of_capsule(&line, dvec_of(segment.a), dvec_of(segment.b), 0);
    return dvec_round(convex3_closest(&line, dvec_of(point)));
}

static bool plane_through(dvec normal, carom_vec3 point, carom_plane *plane)
{
    carom_vec3 unit = dvec_round(dvec_unit(normal));
    float d = (float)dvec_dot(dvec_of(unit), dvec_of(point));
    if (dvec_is_zero(normal) || !isfinite(d)) return false;
    *plane = (carom_plane){unit, d};
    return true;
}

static dvec area_normal(carom_triangle triangle)
{
    return triangle_area_normal(dvec_of(triangle.a), dvec_of(triangle.b), dvec_of(triangle.c));
}

/* A float normal is a little off unit length, which `d` has been scaled by too. */
static convex3 convex3_from_plane(carom_plane plane)
{
    dvec normal = dvec_of(plane.normal);
    convex3 made;
    convex3_of_plane(&made, dvec_scale(normal, plane.d / dvec_dot(normal, normal)),
                     dvec_unit(normal));
    return made;
}

carom_status carom_plane_make(carom_vec3 normal, carom_vec3 point, carom_plane *plane)
{
    return plane_through(dvec_of(normal), point, plane) ? CAROM_OK : CAROM_BAD_ARGS;
}

bool carom_plane_from_points(carom_vec3 a, carom_vec3 b, carom_vec3 c, carom_plane *plane)
{
    return plane_through(area_normal((carom_triangle){a, b, c}), a, plane);
}

float carom_plane_distance(carom_plane plane, carom_vec3 point)
{
    return (float)(dvec_dot(dvec_of(plane.normal), dvec_of(point)) - plane.d);
}

carom_vec3 carom_plane_closest_point(carom_plane plane, carom_vec3 point)
{
    convex3 flat = convex3_from_plane(plane);
    return dvec_round(convex3_closest(&flat, dvec_of(point)));
}

static convex3 convex3_from_triangle(carom_triangle triangle)
{
    convex3 made;
    convex3_of_triangle(&made, dvec_of(triangle.a), dvec_of(triangle.b), dvec_of(triangle.c));
    return made;
}

carom_triangle carom_triangle_make(carom_vec3 a, carom_vec3 b, carom_vec3 c)
{
    return (carom_triangle){a, b, c};
}

carom_vec3 carom_triangle_normal(carom_triangle triangle)
{
    return dvec_round(dvec_unit(area_normal(triangle)));
}

carom_aabb3 carom_triangle_bounds(carom_triangle triangle)
{
    carom_aabb3 of_edge = carom_aabb3_merge(box_of_point(triangle.a), box_of_point(triangle.b));
    return carom_aabb3_merge(of_edge, box_of_point(triangle.c));
}

carom_vec3 carom_triangle_closest_point(carom_triangle triangle, carom_vec3 point)
{
    convex3 flat = convex3_from_triangle(triangle);
    return dvec_round(convex3_closest(&flat, dvec_of(point)));
}

carom_ray3 carom_ray3_make(carom_vec3 origin, carom_vec3 dir)
{
    return (carom_ray3){origin, dir};
}

static carom_vec3 point_of_ray(carom_ray3 ray, double t)
{
    return dvec_round(dvec_along(dvec_of(ray.origin), dvec_of(ray.dir), t));
}

carom_vec3 carom_ray3_at(carom_ray3 ray, float t)
{
    return point_of_ray(ray, t);
}

static bool cast(carom_ray3 ray, const convex3 *target, carom_hit3 *hit)
{
    convex3_hit found;
    if (!convex3_raycast(target, dvec_of(ray.origin), dvec_of(ray.dir), INFINITY, &found))
        return false;
    *hit = (carom_hit3){(float)found.t, point_of_ray(ray, found.t), dvec_round(found.normal)};
    return true;
}

bool carom_ray3_cast_aabb(carom_ray3 ray, carom_aabb3 box, carom_hit3 *hit)
{
    convex3 target;
    convex3_of_upright_box(&target, box);
    return cast(ray, &target, hit);
}

bool carom_ray3_cast_sphere(carom_ray3 ray, carom_sphere sphere, carom_hit3 *hit)
{
    convex3 target;
    convex3_of_ball(&target, dvec_of(sphere.center), sphere.radius);
    return cast(ray, &target, hit);
}

bool carom_ray3_cast_plane(carom_ray3 ray, carom_plane plane, carom_hit3 *hit)
{
    convex3 target = convex3_from_plane(plane);
    return cast(ray, &target, hit);
}

bool carom_ray3_cast_triangle(carom_ray3 ray, carom_triangle triangle, carom_hit3 *hit)
{
    convex3 target = convex3_from_triangle(triangle);
    return target.core == CONVEX3_TRIANGLE && cast(ray, &target, hit);
}
