/* Points under a balanced tree of boxes, which finds the furthest along a direction. Unlike a walk
 * over a hull's edges, the search cannot stall on a flat face, however the points were rounded. */
#ifndef CAROM_GEOM_POINT_TREE_H
#define CAROM_GEOM_POINT_TREE_H

#include "geom/dvec.h"

typedef struct point_box {
    dvec low, high;
} point_box;

typedef struct point_tree {
    dvec *points; /* in the order of point_tree_order */
    uint32_t count;
    point_box *boxes; /* the root is box 0, and the halves of box i are 2i + 1 and 2i + 2 */
} point_tree;

/* Fills `order` with the points' indices, so that each half of it, and of each half, is compact. */
void point_tree_order(const dvec *points, uint32_t count, uint32_t *order);

size_t point_tree_box_count(uint32_t point_count);

/* Sets the boxes. There is at least one point. */
void point_tree_fit(point_tree *tree);

uint32_t point_tree_furthest(const point_tree *tree, dvec dir);

/* About what a search costs, in units of work. */
static inline uint32_t point_tree_work(const point_tree *tree)
{
    return 2 + (tree->count < 128 ? tree->count / 3 : 40 + tree->count / 24);
}

#endif
