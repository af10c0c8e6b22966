/* Geometry in the plane, as pure functions on values. These run the same code as a 2D world's
 * queries. Polygons of any shape are in <carom/polygon.h>.
 *
 * Coordinates must be finite. Angles are radians from +x toward +y, and "counter-clockwise" is with
 * y up. Touching counts: every test but the swept box is inclusive. A function that can find
 * nothing returns false, and then leaves its result alone. */
#ifndef CAROM_GEOM2_H
#define CAROM_GEOM2_H

#include <carom/base.h>

CAROM_BEGIN_DECLS

typedef struct carom_hit2 {
    float t; /* in units of the ray's `dir`, the segment or the velocity */
    carom_vec2 point;
    carom_vec2 normal; /* of unit length, facing back along the way; zero from inside */
} carom_hit2;

/* The shortest way to part two shapes: moving the first by normal * depth leaves them just
 * touching. A touch has depth 0. Between equal ways, x goes before y, and then the positive way. */
typedef struct carom_mtv {
    carom_vec2 normal; /* of unit length */
    float depth;
} carom_mtv;

/* ---- Boxes ---- */

CAROM_API carom_aabb2 carom_aabb2_make(carom_vec2 min, carom_vec2 max);
CAROM_API carom_aabb2 carom_aabb2_around(carom_vec2 center, carom_vec2 half);

/* The smallest box that holds the points. False if there are none. */
CAROM_API bool carom_aabb2_of_points(const carom_vec2 *points, size_t count, carom_aabb2 *box);

CAROM_API carom_vec2 carom_aabb2_center(carom_aabb2 box);
CAROM_API carom_vec2 carom_aabb2_size(carom_aabb2 box);
CAROM_API carom_vec2 carom_aabb2_half(carom_aabb2 box);

/* The smallest box that holds both. */
CAROM_API carom_aabb2 carom_aabb2_merge(carom_aabb2 a, carom_aabb2 b);

/* Grown by `margin` on every side. A negative one must not take min past max. */
CAROM_API carom_aabb2 carom_aabb2_expand(carom_aabb2 box, float margin);

CAROM_API bool carom_aabb2_contains(carom_aabb2 box, carom_vec2 point);
CAROM_API bool carom_aabb2_contains_aabb(carom_aabb2 box, carom_aabb2 inner);
CAROM_API bool carom_aabb2_overlaps(carom_aabb2 a, carom_aabb2 b);
CAROM_API bool carom_aabb2_equals(carom_aabb2 a, carom_aabb2 b);

/* `point` itself, if that is inside. */
CAROM_API carom_vec2 carom_aabb2_closest_point(carom_aabb2 box, carom_vec2 point);

/* How to push `a` out of `b`. False if they are apart. */
CAROM_API bool carom_aabb2_mtv(carom_aabb2 a, carom_aabb2 b, carom_mtv *mtv);

/* When `box`, moving by `velocity`, would begin to overlap `obstacle` with some area. The hit has t
 * in 0..1, the moving box's centre at that moment, and the normal of the face that it meets.
 *
 * Touching, sliding along, grazing a corner and arriving at t = 1 are no hit. Pushing into a box
 * that it touches hits at t = 0. So do boxes that already overlap, with a zero normal. Corner to
 * corner takes the x face. This is exact: unlike a world's sweep, it forgives no rounding. */
CAROM_API bool carom_aabb2_sweep(carom_aabb2 box, carom_vec2 velocity, carom_aabb2 obstacle,
                                 carom_hit2 *hit);

/* ---- Circles ---- */

typedef struct carom_circle {
    carom_vec2 center;
    float radius; /* >= 0 */
} carom_circle;

CAROM_API carom_circle carom_circle_make(carom_vec2 center, float radius);
CAROM_API bool carom_circle_contains(carom_circle circle, carom_vec2 point);
CAROM_API bool carom_circle_overlaps(carom_circle a, carom_circle b);
CAROM_API bool carom_circle_overlaps_aabb(carom_circle circle, carom_aabb2 box);
CAROM_API carom_aabb2 carom_circle_bounds(carom_circle circle);

/* How to push the first out of the second. False if they are apart. A circle whose centre is inside
 * the box leaves by the nearest face. */
CAROM_API bool carom_circle_mtv(carom_circle a, carom_circle b, carom_mtv *mtv);
CAROM_API bool carom_circle_mtv_aabb(carom_circle circle, carom_aabb2 box, carom_mtv *mtv);

/* ---- Rotated boxes ---- */

typedef struct carom_obb2 {
    carom_vec2 center, half;
    carom_vec2 axis; /* its local x axis, of unit length */
} carom_obb2;

CAROM_API carom_obb2 carom_obb2_make(carom_vec2 center, carom_vec2 half, float angle);

/* Counter-clockwise, from the local (-x, -y). */
CAROM_API void carom_obb2_corners(carom_obb2 box, carom_vec2 corners[4]);
CAROM_API bool carom_obb2_contains(carom_obb2 box, carom_vec2 point);
CAROM_API carom_aabb2 carom_obb2_bounds(carom_obb2 box);
CAROM_API bool carom_obb2_overlaps(carom_obb2 a, carom_obb2 b);

/* How to push `a` out of `b`. False if they are apart. */
CAROM_API bool carom_obb2_mtv(carom_obb2 a, carom_obb2 b, carom_mtv *mtv);

/* ---- Convex polygons ----
 *
 * Of either winding; repeated and collinear points are fine. One with fewer than 3 points overlaps
 * nothing, and a concave one gives a wrong answer. The time is linear in the points. */

CAROM_API bool carom_convex_overlaps(const carom_vec2 *a, size_t a_count, const carom_vec2 *b,
                                     size_t b_count);

/* How to push `a` out of `b`. False if they are apart. */
CAROM_API bool carom_convex_mtv(const carom_vec2 *a, size_t a_count, const carom_vec2 *b,
                                size_t b_count, carom_mtv *mtv);

/* ---- Segments ---- */

typedef struct carom_segment2 {
    carom_vec2 a, b;
} carom_segment2;

CAROM_API carom_segment2 carom_segment2_make(carom_vec2 a, carom_vec2 b);
CAROM_API float carom_segment2_length(carom_segment2 segment);
CAROM_API carom_vec2 carom_segment2_closest_point(carom_segment2 segment, carom_vec2 point);

/* Where `segment` crosses `other`: t is in 0..1 along `segment`, and the normal is that of `other`,
 * facing `segment.a`. Ends count. Segments on one line miss even where they overlap, and so does
 * one of zero length. */
CAROM_API bool carom_segment2_intersect(carom_segment2 segment, carom_segment2 other,
                                        carom_hit2 *hit);

/* ---- Rays ---- */

/* The points origin + dir * t, for t >= 0. `dir` may have any length. */
typedef struct carom_ray2 {
    carom_vec2 origin, dir;
} carom_ray2;

CAROM_API carom_ray2 carom_ray2_make(carom_vec2 origin, carom_vec2 dir);
CAROM_API carom_vec2 carom_ray2_at(carom_ray2 ray, float t);

/* A ray that starts in or on the shape hits it at t = 0 with a zero normal, and with a zero `dir`
 * it hits nothing else. At a box's corner the face is that of x, the local x if it is rotated. */
CAROM_API bool carom_ray2_cast_aabb(carom_ray2 ray, carom_aabb2 box, carom_hit2 *hit);
CAROM_API bool carom_ray2_cast_obb(carom_ray2 ray, carom_obb2 box, carom_hit2 *hit);
CAROM_API bool carom_ray2_cast_circle(carom_ray2 ray, carom_circle circle, carom_hit2 *hit);

/* A segment is hit from either side, and its ends count. A ray exactly parallel to it misses, and
 * no ray hits one of zero length. */
CAROM_API bool carom_ray2_cast_segment(carom_ray2 ray, carom_segment2 segment, carom_hit2 *hit);

CAROM_END_DECLS

#endif
