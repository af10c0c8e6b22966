/* The edges of a polygon or chain, under a hierarchy of boxes in its local space. Neighbours along
 * an outline are neighbours in space, so each box simply holds a run of edges. */
#ifndef CAROM_SHAPE_OUTLINE_H
#define CAROM_SHAPE_OUTLINE_H

#include <carom/body.h>

#include "base/heap.h"
#include "base/work.h"
#include "geom/dvec2.h"

typedef struct outline {
    carom_vec2 *points; /* without repeats; if `convex`, just the corners, counter-clockwise */
    uint32_t point_count;
    uint32_t edge_count; /* edge i runs from point i to the next, or back to the first */
    uint32_t longest_edge;
    bool has_interior; /* a polygon */
    bool convex;

    /* Indices of the convex hull's corners, counter-clockwise from the leftmost. An outline of few
     * points has none. */
    uint32_t *hull;
    uint32_t hull_count;
    uint32_t hull_rightmost; /* where in `hull` the bottom ends and the top begins */

    carom_aabb2 *boxes;  /* the root is box 1, and the halves of box i are 2i and 2i + 1 */
    uint32_t first_leaf; /* a power of two */
    size_t size;         /* of the one block that holds all of this */
} outline;

/* NULL when out of memory. */
outline *outline_create(heap *heap, const carom_shape *given);

/* Takes NULL. */
void outline_destroy(heap *heap, outline *outline);

/* `index` may be one past the last point, which means the first. */
static inline dvec2 outline_point(const outline *outline, const affine *place, uint32_t index)
{
    return affine_point2(place,
                         dvec2_of(outline->points[index < outline->point_count ? index : 0]));
}

/* In world space. */
typedef struct outline_edge {
    dvec2 a, b;
    uint32_t index;
} outline_edge;

/* The first member of a struct that holds the rest of one search's state. */
typedef struct outline_search {
    /* No more than the score of any edge in this world-space box. The lower is opened first. */
    double (*rank)(const struct outline_search *search, dbox2 box);
    void (*visit)(struct outline_search *search, const outline_edge *edge);
    double limit; /* boxes that rank above it are skipped. Visits lower it; -INFINITY stops */
} outline_search;

void outline_run(const outline *outline, const affine *place, outline_search *search, work *work);

/* The tight box around the placed outline. It takes a few dozen steps however many points there
 * are, so it needs no work allowance. */
dbox2 outline_bounds(const outline *outline, const affine *place);

#endif
