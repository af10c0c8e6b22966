/* The geometry that the mover needs, the same in 2D and 3D. All of it follows from one measure: the
 * signed gap between two convex shapes, which is a convex function of the first one's shift. */
#ifndef CAROM_SIM_SLIDE_CONVEX_H
#define CAROM_SIM_SLIDE_CONVEX_H

#include "geom/convex2.h"
#include "geom/convex3.h"

/* Directions whose sine is below this are the same but for the rounding of doubles. */
#define SAME_WAY 0x1p-32

/* Points to a form of either dimension, which must outlast it. */
typedef struct convex {
    const convex2 *in_2d; /* one of these is NULL */
    const convex3 *in_3d;
    dvec low, high; /* the box of its core; infinite for a plane */
    double radius;
    bool aligned; /* the core is that box */
} convex;

typedef struct gap {
    dvec normal;     /* unit, out of the second shape */
    double distance; /* negative where they overlap */
} gap;

void convex_of_2d(convex *convex, const convex2 *form);
void convex_of_3d(convex *convex, const convex3 *form);

/* Near two sharp corners the distance may be too small, but never too large or of the wrong sign.
 */
gap convex_gap(const convex *a, dvec shift, const convex *b);

/* The greatest dvec_dot(axis, point) over the shape, for a unit axis. */
double convex_reach(const convex *convex, dvec axis);

/* The gap between the two as seen along a unit axis, which points out of `b`. */
static inline double convex_clearance(const convex *a, dvec shift, const convex *b, dvec axis)
{
    return dvec_dot(axis, shift) - convex_reach(a, dvec_scale(axis, -1)) - convex_reach(b, axis);
}

/* A point of `b` that `a` touches, where `normal` is b's there. */
dvec convex_contact(const convex *a, dvec shift, const convex *b, dvec normal);

/* The outward normals of its flat faces, by number. One of no area has a zero normal. */
int convex_face_count(const convex *convex);
dvec convex_face(const convex *convex, int number);
bool convex_has_face(const convex *convex, dvec normal);

typedef struct convex_path {
    dvec from, delta; /* of the first shape's shift */
    double max_t;     /* a later touch is no hit */
    double horizon;   /* how far the path is followed to see whether it leads in */
    double allowance; /* a path that gets no deeper than this only grazes */
} convex_path;

typedef struct convex_hit {
    double t;      /* of the first touch */
    double deep_t; /* when it would be the allowance deep */
    dvec normal;   /* b's */
} convex_hit;

/* Whether the path leads into `b`. `start` is the gap at its start. One that starts too deep is
 * stopped only from going deeper. */
bool convex_sweep(const convex *a, const convex *b, const convex_path *path, gap start,
                  convex_hit *hit);

#endif
