/* The triangles of a convex hull, by the Quickhull method of Barber, Dobkin and Huhdanpaa. The
 * points are whole numbers and every test on them is exact, so there is no tolerance to tune, and
 * no input can fold the surface. */
#ifndef CAROM_GEOM_QUICKHULL_H
#define CAROM_GEOM_QUICKHULL_H

#include "base/heap.h"
#include "geom/dvec.h"

/* Coordinates run from 0 to 2 to the power of this. */
enum { QUICKHULL_BITS = 30 };

typedef struct ivec {
    int64_t x, y, z;
} ivec;

static inline dvec dvec_of_ivec(ivec v)
{
    return (dvec){(double)v.x, (double)v.y, (double)v.z};
}

typedef struct quickhull_face {
    uint32_t corners[3];    /* counter-clockwise from outside */
    uint32_t neighbours[3]; /* across the edge from each corner to the next */
    ivec normal;            /* outward, and as long as twice the area */
    uint32_t outside;       /* while building: the first of the points that wait above it */
    bool in_use, queued;
} quickhull_face;

typedef struct quickhull {
    /* 0 for a point, 1 for a segment, 2 for a polygon and 3 for a solid. That many points and one
     * more, in `simplex`, span it; a segment's are its ends. */
    int rank;
    uint32_t simplex[4];
    ivec flat_normal; /* of a polygon */

    quickhull_face *faces; /* of a solid. Only those `in_use` count */
    uint32_t face_count;
    size_t size;
} quickhull;

/* There is at least one point. Returns false when out of memory. */
bool quickhull_build(heap *heap, quickhull *hull, const ivec *points, uint32_t count);
void quickhull_free(heap *heap, quickhull *hull);

/* Positive for a point above the face, and zero only for one exactly in its plane. */
double quickhull_height(const quickhull_face *face, const ivec *points, uint32_t point);

#endif
