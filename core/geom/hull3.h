/* The convex hull of points in space: its corners, the planes of its faces, and its edges. */
#ifndef CAROM_GEOM_HULL3_H
#define CAROM_GEOM_HULL3_H

#include "base/heap.h"
#include "geom/point_tree.h"

enum { HULL3_BROAD_FACES = 24 };

/* The two faces that meet there. */
typedef struct hull3_edge {
    uint16_t faces[2];
} hull3_edge;

typedef struct hull3 {
    point_tree corners; /* one for a point, two for a segment; a polygon keeps all its points */
    point_tree normals; /* of the faces: unit, outward. A polygon has two */
    double *offsets;    /* a point inside has dvec_dot(normal, point) <= offset for each face */
    hull3_edge *edges;  /* only a solid's */
    uint32_t edge_count;

    /* The faces with the most area, broadest first: those that other shapes are set flush with. */
    uint16_t broad_faces[HULL3_BROAD_FACES];
    uint32_t broad_count;

    dvec centre;     /* a point inside */
    double inradius; /* how far that is from the nearest face */
    /* Its planes do not tell what is inside: it is flat, or they meet at so fine an angle that
     * rounding moves the meeting a long way. */
    bool thin;
    size_t size; /* of the one block that holds all of this */
} hull3;

/* Of 1 to CAROM_MAX_HULL_POINTS points. NULL when out of memory. */
hull3 *hull3_create(heap *heap, const carom_vec3 *points, uint32_t count);
void hull3_destroy(heap *heap, hull3 *hull);

#endif
