/* Nearest points and rays on segments and triangles in space. Corners are given relative to the
 * point or the ray's origin, which keeps the digits that matter far from the world's origin. */
#ifndef CAROM_GEOM_TRIANGLE_H
#define CAROM_GEOM_TRIANGLE_H

#include "geom/dvec.h"

/* As a share of the coordinates: well above what double arithmetic loses and well below what float
 * can tell. Tests allow this much, so that rounding never undoes an exact touch. */
#define RELATIVE_HAIR 0x1p-32
#define HAIR_PER_EPS (RELATIVE_HAIR / RELATIVE_EPS)

/* The point nearest the origin, and the share that each corner has in it. */
typedef struct foot {
    dvec point;
    double shares[3];
} foot;

static inline foot segment_foot(dvec a, dvec b)
{
    dvec way = dvec_sub(b, a);
    double ahead = -dvec_dot(a, way);
    double length_squared = dvec_dot(way, way);
    if (ahead <= 0) return (foot){a, {1, 0, 0}};
    if (ahead >= length_squared) return (foot){b, {0, 1, 0}};

    /* Unlike a + way * share, this is square to the segment however short it comes out. */
    dvec point = dvec_scale(dvec_cross(way, dvec_cross(a, way)), 1 / length_squared);
    double share = ahead / length_squared;
    return (foot){point, {1 - share, share, 0}};
}

/* Toward the front, and as long as twice the area. Zero for a triangle so thin that rounding would
 * decide the direction: that one is degenerate, and acts as its edges. */
static inline dvec triangle_area_normal(dvec a, dvec b, dvec c)
{
    dvec ab = dvec_sub(b, a);
    dvec ac = dvec_sub(c, a);
    dvec normal = dvec_cross(ab, ac);
    double least = greater(dvec_dot(ab, ab), dvec_dot(ac, ac)) * RELATIVE_HAIR;
    return dvec_dot(normal, normal) > least * least ? normal : (dvec){0, 0, 0};
}

foot triangle_foot(dvec a, dvec b, dvec c);

/* When the ray from the origin meets the plane through `point`, by `max_t`; negative if it does
 * not. `normal` may have any length. Within `hair` of the plane is on it. */
double ray_meets_plane(dvec dir, double max_t, dvec point, dvec normal, double hair);

/* The same for a triangle. Its edges are `hair` wide, so no ray slips between two that meet. A miss
 * is RAY_GRAZES if the ray's line passes an edge by less than about GRAZE_WIDTH, or lies along the
 * plane. */
#define RAY_GRAZES (-2.0)
double ray_meets_triangle(dvec dir, double max_t, const dvec corners[3], double hair);

/* `normal` at unit length, on the side that `dir` comes from. */
static inline dvec normal_facing(dvec normal, dvec dir)
{
    return dvec_unit(dvec_dot(normal, dir) > 0 ? dvec_scale(normal, -1) : normal);
}

#endif
