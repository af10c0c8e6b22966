/* Tests on one straight edge in the plane. */
#ifndef CAROM_GEOM_EDGE2_H
#define CAROM_GEOM_EDGE2_H

#include "geom/dvec2.h"

/* Positive when `point` is to the left of the line from `a` to `b`. */
static inline double edge2_side(dvec2 a, dvec2 b, dvec2 point)
{
    return dvec2_cross(dvec2_sub(b, a), dvec2_sub(point, a));
}

/* Positive if counter-clockwise. Measured from the first point, so that it keeps its digits far
 * from the origin. */
static inline double ring2_area(const carom_vec2 *points, size_t count)
{
    double twice = 0;
    for (size_t i = 2; i < count; i++) {
        twice += edge2_side(dvec2_of(points[0]), dvec2_of(points[i - 1]), dvec2_of(points[i]));
    }
    return twice / 2;
}

typedef enum edge2_crossing { EDGE2_MISSED, EDGE2_CROSSED, EDGE2_HOLDS_POINT } edge2_crossing;

/* One step of the even-odd rule: whether the way from `point` toward +x crosses the edge. An end
 * level with the point counts as below it, so a vertex is never counted for both of its edges. */
static inline edge2_crossing edge2_cross_from(dvec2 a, dvec2 b, dvec2 point)
{
    if (lesser(a.y, b.y) > point.y || greater(a.y, b.y) < point.y) return EDGE2_MISSED;
    double side = edge2_side(a, b, point);
    if (side == 0) {
        bool between = lesser(a.x, b.x) <= point.x && point.x <= greater(a.x, b.x);
        return between ? EDGE2_HOLDS_POINT : EDGE2_MISSED;
    }
    bool straddles = (a.y > point.y) != (b.y > point.y);
    return straddles && (side > 0) == (b.y > a.y) ? EDGE2_CROSSED : EDGE2_MISSED;
}

static inline dvec2 edge2_closest(dvec2 a, dvec2 b, dvec2 point)
{
    dvec2 way = dvec2_sub(b, a);
    double ahead = dvec2_dot(dvec2_sub(point, a), way);
    double length_squared = dvec2_dot(way, way);
    if (ahead <= 0) return a;
    return ahead >= length_squared ? b : dvec2_along(a, way, ahead / length_squared);
}

/* When a ray crosses the edge; negative if it never does, or is parallel. Each end is judged by
 * itself, so no ray slips between two edges that share one. */
static inline double ray_meets_edge2(dvec2 origin, dvec2 dir, dvec2 a, dvec2 b)
{
    double side_a = dvec2_cross(dir, dvec2_sub(a, origin));
    double side_b = dvec2_cross(dir, dvec2_sub(b, origin));
    if (lesser(side_a, side_b) > 0 || greater(side_a, side_b) < 0 || side_a == side_b) return -1;
    double approach = dvec2_cross(dir, dvec2_sub(b, a));
    return approach == 0 ? -1 : edge2_side(a, b, origin) / approach;
}

/* The edge's unit normal on the side that `dir` comes from. */
static inline dvec2 edge2_normal_facing(dvec2 a, dvec2 b, dvec2 dir)
{
    dvec2 normal = dvec2_unit(dvec2_right(dvec2_sub(b, a)));
    return dvec2_dot(normal, dir) > 0 ? dvec2_negate(normal) : normal;
}

#endif
