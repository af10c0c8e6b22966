/* The edges of a polygon or chain, under a hierarchy of boxes in its local space. Neighbours along
 * an outline are neighbours in space, so each box simply holds a run of edges. */
#ifndef CAROM_SHAPE_OUTLINE_H
#define CAROM_SHAPE_OUTLINE_H

#include <carom/body.h>

#include "base/heap.h"
#include "geom/dvec2.h"

enum { OUTLINE_MAX_LEVELS = 16 };

typedef struct outline_link {
    uint32_t next, previous;
} outline_link;

typedef struct outline {
    carom_vec2 *points; /* without repeats; if `convex`, just the corners, counter-clockwise */
    uint32_t point_count;
    uint32_t edge_count; /* edge i runs from point i to the next, or back to its ring's first */
    uint32_t ring_count;
    uint32_t *longest_edges; /* one for each ring */
    outline_link *links;     /* by point, round its own ring. NULL if there is just one */
    bool has_interior;       /* a polygon */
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

static inline dvec2 outline_point(const outline *outline, const affine *place, uint32_t index)
{
    return affine_point2(place, dvec2_of(outline->points[index]));
}

/* The point at which the edge `index` ends. */
static inline uint32_t outline_next(const outline *outline, uint32_t index)
{
    if (outline->links) return outline->links[index].next;
    return index + 1 < outline->point_count ? index + 1 : 0;
}

static inline uint32_t outline_previous(const outline *outline, uint32_t index)
{
    if (outline->links) return outline->links[index].previous;
    return (index ? index : outline->point_count) - 1;
}

/* The edges are shared out evenly, so no leaf is empty. */
static inline uint32_t outline_first_edge(const outline *outline, uint32_t leaf)
{
    return (leaf - outline->first_leaf) * outline->edge_count / outline->first_leaf;
}

/* The sums are those of affine_point2 and rounding keeps order, so the box holds every placed point
 * of the local one to the bit. It needs no inverse, which an extreme scale would spoil. */
static inline dbox2 outline_place_box(const affine *place, carom_aabb2 box)
{
    dvec2 x_low = dvec2_scale(dvec2_drop(place->x), box.min.x);
    dvec2 y_low = dvec2_scale(dvec2_drop(place->y), box.min.y);
    dbox2 x = dbox2_with((dbox2){x_low, x_low}, dvec2_scale(dvec2_drop(place->x), box.max.x));
    dbox2 y = dbox2_with((dbox2){y_low, y_low}, dvec2_scale(dvec2_drop(place->y), box.max.y));
    dvec2 origin = dvec2_drop(place->origin);
    return (dbox2){dvec2_add(origin, dvec2_add(x.min, y.min)),
                   dvec2_add(origin, dvec2_add(x.max, y.max))};
}

/* The tight box around the placed outline. It takes a few dozen steps however many points there
 * are, so it needs no work allowance. */
dbox2 outline_bounds(const outline *outline, const affine *place);

#endif
