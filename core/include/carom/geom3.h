/* Geometry in space, as pure functions on values. These run the same code as a 3D world's queries.
 *
 * Coordinates are right-handed, and must be finite. Touching counts: every test is inclusive. A
 * function that can find nothing returns false, and then leaves its result alone. */
#ifndef CAROM_GEOM3_H
#define CAROM_GEOM3_H

#include <carom/base.h>

CAROM_BEGIN_DECLS

/* ---- Boxes ---- */

CAROM_API carom_aabb3 carom_aabb3_make(carom_vec3 min, carom_vec3 max);
CAROM_API carom_aabb3 carom_aabb3_around(carom_vec3 center, carom_vec3 half);

/* The smallest box that holds the points. False if there are none. */
CAROM_API bool carom_aabb3_of_points(const carom_vec3 *points, size_t count, carom_aabb3 *box);

CAROM_API carom_vec3 carom_aabb3_center(carom_aabb3 box);
CAROM_API carom_vec3 carom_aabb3_size(carom_aabb3 box);
CAROM_API carom_vec3 carom_aabb3_half(carom_aabb3 box);

/* The smallest box that holds both. */
CAROM_API carom_aabb3 carom_aabb3_merge(carom_aabb3 a, carom_aabb3 b);

/* Grown by `margin` on every side. A negative one must not take min past max. */
CAROM_API carom_aabb3 carom_aabb3_expand(carom_aabb3 box, float margin);

CAROM_API bool carom_aabb3_contains(carom_aabb3 box, carom_vec3 point);
CAROM_API bool carom_aabb3_contains_aabb(carom_aabb3 box, carom_aabb3 inner);
CAROM_API bool carom_aabb3_overlaps(carom_aabb3 a, carom_aabb3 b);
CAROM_API bool carom_aabb3_equals(carom_aabb3 a, carom_aabb3 b);

/* `point` itself, if that is inside. */
CAROM_API carom_vec3 carom_aabb3_closest_point(carom_aabb3 box, carom_vec3 point);

/* ---- Spheres ---- */

typedef struct carom_sphere {
    carom_vec3 center;
    float radius; /* >= 0 */
} carom_sphere;

CAROM_API carom_sphere carom_sphere_make(carom_vec3 center, float radius);
CAROM_API bool carom_sphere_contains(carom_sphere sphere, carom_vec3 point);
CAROM_API bool carom_sphere_overlaps(carom_sphere a, carom_sphere b);
CAROM_API bool carom_sphere_overlaps_aabb(carom_sphere sphere, carom_aabb3 box);
CAROM_API carom_aabb3 carom_sphere_bounds(carom_sphere sphere);

/* ---- Segments ---- */

typedef struct carom_segment3 {
    carom_vec3 a, b;
} carom_segment3;

CAROM_API carom_segment3 carom_segment3_make(carom_vec3 a, carom_vec3 b);
CAROM_API float carom_segment3_length(carom_segment3 segment);
CAROM_API carom_vec3 carom_segment3_closest_point(carom_segment3 segment, carom_vec3 point);

/* ---- Planes ---- */

/* The points whose dot product with `normal` is `d`. */
typedef struct carom_plane {
    carom_vec3 normal; /* of unit length */
    float d;
} carom_plane;

/* Through `point`. `normal` may have any length. CAROM_BAD_ARGS if it is zero, or if either is not
 * finite. */
CAROM_API carom_status carom_plane_make(carom_vec3 normal, carom_vec3 point, carom_plane *plane);

/* With the front of the triangle a, b, c. False if they lie on one line. */
CAROM_API bool carom_plane_from_points(carom_vec3 a, carom_vec3 b, carom_vec3 c,
                                       carom_plane *plane);

/* How far `point` is in front of the plane; negative behind it. */
CAROM_API float carom_plane_distance(carom_plane plane, carom_vec3 point);
CAROM_API carom_vec3 carom_plane_closest_point(carom_plane plane, carom_vec3 point);

/* ---- Triangles ---- */

/* Its front faces along (b - a) x (c - a). One whose corners lie on a line is degenerate. */
typedef struct carom_triangle {
    carom_vec3 a, b, c;
} carom_triangle;

CAROM_API carom_triangle carom_triangle_make(carom_vec3 a, carom_vec3 b, carom_vec3 c);

/* The front's, of unit length; zero if the triangle is degenerate. */
CAROM_API carom_vec3 carom_triangle_normal(carom_triangle triangle);
CAROM_API carom_aabb3 carom_triangle_bounds(carom_triangle triangle);

/* A degenerate triangle gives the nearest point of its edges. */
CAROM_API carom_vec3 carom_triangle_closest_point(carom_triangle triangle, carom_vec3 point);

/* ---- Rays ---- */

/* A ray misses a plane or a triangle when the sine of the angle between them is at most this. */
#define CAROM_EPSILON 1e-6

/* The points origin + dir * t, for t >= 0. `dir` may have any length. */
typedef struct carom_ray3 {
    carom_vec3 origin, dir;
} carom_ray3;

typedef struct carom_hit3 {
    float t; /* in units of the ray's `dir` */
    carom_vec3 point;
    carom_vec3 normal; /* of unit length, facing the ray; zero from inside */
} carom_hit3;

CAROM_API carom_ray3 carom_ray3_make(carom_vec3 origin, carom_vec3 dir);
CAROM_API carom_vec3 carom_ray3_at(carom_ray3 ray, float t);

/* A ray that starts in or on the box or the sphere hits it at t = 0 with a zero normal, and with a
 * zero `dir` it hits nothing else. At a box's edge or corner the earlier axis gives the face. */
CAROM_API bool carom_ray3_cast_aabb(carom_ray3 ray, carom_aabb3 box, carom_hit3 *hit);
CAROM_API bool carom_ray3_cast_sphere(carom_ray3 ray, carom_sphere sphere, carom_hit3 *hit);

/* These are hit from either side. A triangle's edges and corners count, and no ray slips between
 * two triangles that share an edge. A degenerate triangle is never hit. */
CAROM_API bool carom_ray3_cast_plane(carom_ray3 ray, carom_plane plane, carom_hit3 *hit);
CAROM_API bool carom_ray3_cast_triangle(carom_ray3 ray, carom_triangle triangle, carom_hit3 *hit);

CAROM_END_DECLS

#endif
