/* The 2D narrow phase where a shape, `whole`, has parts. */
#ifndef CAROM_SHAPE_NARROW2_PARTS_H
#define CAROM_SHAPE_NARROW2_PARTS_H

#include "shape/narrow2.h"
#include "shape/parts.h"

/* In or on it. A shape with no interior contains nothing. */
static inline bool parts2_contain(const placed_shape *whole, dvec2 point, work *work)
{
    uint32_t part;
    return parts_contain(whole, dvec2_lift(point), work, &part);
}

/* Visits the parts of any shape that are near `region`. One that is not `by_parts` is its own one
 * part, wherever it is. False if a visit stopped it. */
bool parts2_each(const placed_shape *placed, dbox2 region, part_search *search);

typedef struct parts2_nearest {
    dvec2 point;
    dvec2 edge[2]; /* the one that it is on; on any other part, the point twice */
    uint32_t part;
} parts2_nearest;

/* On the surface, from inside too. */
parts2_nearest parts2_find_nearest(const placed_shape *whole, dvec2 point, work *work);

/* Sets the unit normal that points out of the interior, where `edge` is nearest to `point`. Returns
 * false if either would do, as on a spike of no width. */
bool parts2_outward(const placed_shape *whole, const dvec2 edge[2], dvec2 point, work *work,
                    dvec2 *normal);

bool parts2_raycast(const placed_shape *whole, const narrow_ray *ray, work *work,
                    narrow_ray_hit *hit);

/* `other` is any shape. */
bool parts2_touch(const placed_shape *whole, const placed_shape *other, double margin, work *work);

/* Of two shapes, at least one of which is `by_parts`: whether to search `a` for each part of `b`,
 * rather than the other way round. */
bool parts2_searches_first(const placed_shape *a, const placed_shape *b);

#endif
