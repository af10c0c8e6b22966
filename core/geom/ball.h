/* Closed forms for circles and spheres. They are inline because the query loops run on them; the
 * narrow phase and the public functions call the same ones, so all three agree to the bit. */
#ifndef CAROM_GEOM_BALL_H
#define CAROM_GEOM_BALL_H

#include "geom/dvec.h"

/* `reach` is the sum of the radii, and of any margin. */
static inline bool balls_touch(dvec a, dvec b, double reach)
{
    dvec apart = dvec_sub(a, b);
    return dvec_dot(apart, apart) <= reach * reach;
}

static inline dvec box_closest(const carom_aabb3 *box, dvec point)
{
    return (dvec){lesser(greater(point.x, box->min.x), box->max.x),
                  lesser(greater(point.y, box->min.y), box->max.y),
                  lesser(greater(point.z, box->min.z), box->max.z)};
}

static inline bool ball_touches_box(dvec centre, double radius, const carom_aabb3 *box)
{
    return balls_touch(centre, box_closest(box, centre), radius);
}

/* When a ray that starts outside the ball first meets it; negative if it never does. The cross
 * product keeps the digits that the textbook discriminant loses for a small ball far away. */
static inline double ray_meets_ball(dvec origin, dvec dir, dvec centre, double radius)
{
    dvec to_centre = dvec_sub(centre, origin);
    dvec aside = dvec_cross(to_centre, dir);
    double speed_squared = dvec_dot(dir, dir);
    double ahead = dvec_dot(to_centre, dir);
    double chord_squared = radius * radius * speed_squared - dvec_dot(aside, aside);
    if (ahead <= 0 || chord_squared < 0) return -1;
    return greater((ahead - sqrt(chord_squared)) / speed_squared, 0);
}

/* The normal where a ray met a ball at `t`. A point has none of its own, so it faces the ray. */
static inline dvec ball_normal(dvec origin, dvec dir, double t, dvec centre, double radius)
{
    dvec out = dvec_along(dvec_sub(origin, centre), dir, t);
    return dvec_unit(radius > 0 && !dvec_is_zero(out) ? out : dvec_scale(dir, -1));
}

#endif
