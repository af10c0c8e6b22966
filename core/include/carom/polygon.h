/* Polygons given as `count` points in order, convex or not. Counter-clockwise is with y up: on a
 * screen whose y points down, the same polygon looks clockwise. */
#ifndef CAROM_POLYGON_H
#define CAROM_POLYGON_H

#include <carom/base.h>

CAROM_BEGIN_DECLS

typedef enum carom_winding {
    CAROM_WINDING_CLOCKWISE = -1,
    CAROM_WINDING_DEGENERATE = 0, /* the area is 0 */
    CAROM_WINDING_COUNTER_CLOCKWISE = 1,
} carom_winding;

/* Positive for a counter-clockwise polygon, negative for a clockwise one. */
CAROM_API float carom_polygon_area(const carom_vec2 *points, size_t count);

CAROM_API carom_winding carom_polygon_winding(const carom_vec2 *points, size_t count);

/* The centre of the area. Returns false if there is no area, and leaves `centroid` alone. */
CAROM_API bool carom_polygon_centroid(const carom_vec2 *points, size_t count, carom_vec2 *centroid);

/* Whether `point` is inside or on an edge, for either winding. Where edges cross, the inside is by
 * the even-odd rule. */
CAROM_API bool carom_polygon_contains(const carom_vec2 *points, size_t count, carom_vec2 point);

/* The next two write indices into `points`, and their number to `index_count`. They decide exactly
 * whether points are on one line. A coordinate that is not finite is CAROM_BAD_ARGS, and more than
 * 2^27 points are CAROM_TOO_LARGE. */

/* The corners of the convex hull of points in any order. `indices` needs room for `count`.
 *
 * They run counter-clockwise from the lowest of the leftmost points. Points along an edge are left
 * out, and of equal points the first stands for all. So points on one line give its two ends. */
CAROM_API carom_status carom_polygon_convex_hull(const carom_vec2 *points, size_t count,
                                                 const carom_allocator *allocator,
                                                 uint32_t *indices, size_t *index_count);

/* Cuts a polygon of either winding into triangles, three indices each, by clipping ears. `indices`
 * needs room for 3 * (count - 2).
 *
 * Every triangle is counter-clockwise and has some area, so a repeated point, or one in line with
 * its neighbours, may be in none. The outline may touch itself, as where a slit leads to a hole.
 * One that crosses itself still gets triangles, but they may overlap. */
CAROM_API carom_status carom_polygon_triangulate(const carom_vec2 *points, size_t count,
                                                 const carom_allocator *allocator,
                                                 uint32_t *indices, size_t *index_count);

CAROM_END_DECLS

#endif
