/* The plane's own vectors and boxes in double precision, so that 2D work does not carry a z. */
#ifndef CAROM_GEOM_DVEC2_H
#define CAROM_GEOM_DVEC2_H

#include "geom/affine.h"

typedef struct dvec2 {
    double x, y;
} dvec2;

typedef struct dbox2 {
    dvec2 min, max;
} dbox2;

static inline dvec2 dvec2_of(carom_vec2 v)
{
    return (dvec2){v.x, v.y};
}

static inline dvec2 dvec2_drop(dvec v)
{
    return (dvec2){v.x, v.y};
}

static inline dvec dvec2_lift(dvec2 v)
{
    return (dvec){v.x, v.y, 0};
}

static inline carom_vec2 dvec2_round(dvec2 v)
{
    carom_vec3 rounded = dvec_round(dvec2_lift(v));
    return (carom_vec2){rounded.x, rounded.y};
}

static inline dvec2 dvec2_add(dvec2 a, dvec2 b)
{
    return (dvec2){a.x + b.x, a.y + b.y};
}

static inline dvec2 dvec2_sub(dvec2 a, dvec2 b)
{
    return (dvec2){a.x - b.x, a.y - b.y};
}

static inline dvec2 dvec2_scale(dvec2 v, double factor)
{
    return (dvec2){v.x * factor, v.y * factor};
}

static inline dvec2 dvec2_negate(dvec2 v)
{
    return (dvec2){-v.x, -v.y};
}

/* from + way * t */
static inline dvec2 dvec2_along(dvec2 from, dvec2 way, double t)
{
    return dvec2_add(from, dvec2_scale(way, t));
}

static inline double dvec2_dot(dvec2 a, dvec2 b)
{
    return a.x * b.x + a.y * b.y;
}

/* Positive when `b` points to the left of `a`, with y up. */
static inline double dvec2_cross(dvec2 a, dvec2 b)
{
    return a.x * b.y - a.y * b.x;
}

/* A quarter turn clockwise: the way out from an edge of a counter-clockwise ring. */
static inline dvec2 dvec2_right(dvec2 v)
{
    return (dvec2){v.y, -v.x};
}

static inline double dvec2_length(dvec2 v)
{
    return sqrt(dvec2_dot(v, v));
}

/* Zero stays zero. */
static inline dvec2 dvec2_unit(dvec2 v)
{
    double length = dvec2_length(v);
    return length > 0 ? (dvec2){v.x / length, v.y / length} : v;
}

static inline bool dvec2_is_zero(dvec2 v)
{
    return v.x == 0 && v.y == 0;
}

/* The largest magnitude of a coordinate. */
static inline double dvec2_magnitude(dvec2 v)
{
    return greater(fabs(v.x), fabs(v.y));
}

static inline dvec2 affine_point2(const affine *place, dvec2 point)
{
    dvec2 rotated =
        dvec2_along(dvec2_scale(dvec2_drop(place->x), point.x), dvec2_drop(place->y), point.y);
    return dvec2_add(dvec2_drop(place->origin), rotated);
}

static inline dbox2 dbox2_of(carom_aabb2 box)
{
    return (dbox2){dvec2_of(box.min), dvec2_of(box.max)};
}

static inline dbox2 dbox2_drop(const carom_aabb3 *box)
{
    return (dbox2){{box->min.x, box->min.y}, {box->max.x, box->max.y}};
}

static inline dbox2 dbox2_around(dvec2 centre, dvec2 half)
{
    return (dbox2){dvec2_sub(centre, half), dvec2_add(centre, half)};
}

static inline dvec2 dbox2_centre(dbox2 box)
{
    return dvec2_scale(dvec2_add(box.min, box.max), 0.5);
}

static inline dvec2 dbox2_half(dbox2 box)
{
    return dvec2_scale(dvec2_sub(box.max, box.min), 0.5);
}

static inline dbox2 dbox2_merge(dbox2 a, dbox2 b)
{
    return (dbox2){{lesser(a.min.x, b.min.x), lesser(a.min.y, b.min.y)},
                   {greater(a.max.x, b.max.x), greater(a.max.y, b.max.y)}};
}

static inline dbox2 dbox2_with(dbox2 box, dvec2 point)
{
    return dbox2_merge(box, (dbox2){point, point});
}

static inline dbox2 dbox2_grow(dbox2 box, double margin)
{
    dvec2 both = {margin, margin};
    return (dbox2){dvec2_sub(box.min, both), dvec2_add(box.max, both)};
}

static inline bool dbox2_meet(dbox2 a, dbox2 b)
{
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y;
}

static inline dvec2 dbox2_closest(dbox2 box, dvec2 point)
{
    return (dvec2){lesser(greater(point.x, box.min.x), box.max.x),
                   lesser(greater(point.y, box.min.y), box.max.y)};
}

static inline double dbox2_magnitude(dbox2 box)
{
    return greater(greater(-box.min.x, box.max.x), greater(-box.min.y, box.max.y));
}

/* The shifts of `a` that make it meet `b`. */
static inline dbox2 dbox2_difference(dbox2 a, dbox2 b)
{
    return (dbox2){dvec2_sub(b.min, a.max), dvec2_sub(b.max, a.min)};
}

#endif
