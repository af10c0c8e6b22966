/* A small convex polytope that grows a corner at a time, in fixed room. */
#ifndef CAROM_GEOM_POLYTOPE_H
#define CAROM_GEOM_POLYTOPE_H

#include "geom/dvec.h"

enum { POLYTOPE_MAX_CORNERS = 128, POLYTOPE_MAX_FACES = 2 * POLYTOPE_MAX_CORNERS - 4 };

typedef struct polytope_face {
    dvec normal;           /* unit, outward */
    double offset;         /* of its plane from the origin; negative if that is outside */
    uint8_t corners[3];    /* counter-clockwise from outside */
    uint8_t neighbours[3]; /* across the edge from each corner to the next */
    bool removed;
} polytope_face;

typedef struct polytope {
    int corner_count, face_count;
    dvec corners[POLYTOPE_MAX_CORNERS];
    polytope_face faces[POLYTOPE_MAX_FACES];
} polytope;

/* False if the tetrahedron is flat. */
bool polytope_start(polytope *shape, const dvec corners[4]);

/* The face with the least offset. */
int polytope_nearest_face(const polytope *shape);

/* Adds a point that is above the face `seen`, in place of the faces that it is more than `slack`
 * above. False if there is no room, or rounding leaves no sound surface; it is then spoilt. */
bool polytope_add(polytope *shape, int seen, dvec point, double slack);

#endif
