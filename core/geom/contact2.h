/* What the 2D kernels report about two shapes, `a` and `b`. */
#ifndef CAROM_GEOM_CONTACT2_H
#define CAROM_GEOM_CONTACT2_H

#include "geom/dvec2.h"

/* Moving `a` by -normal * distance leaves the two just touching. */
typedef struct gap2 {
    dvec2 normal;    /* unit, out of `b` */
    double distance; /* negative where they overlap */
} gap2;

/* What a sweep takes for touching. */
typedef struct leeway {
    double inside; /* being inside by no more than this: eps */
    double apart;  /* starting apart by no more than this, which hits at t = 0 */
} leeway;

/* Where a moving `a` first enters `b`. */
typedef struct impact2 {
    double t;
    dvec2 normal;        /* unit, out of `b`; zero if they overlapped from the start */
    dvec2 corner_normal; /* zero, or the other face's if they meet corner to corner */
    double thickness;    /* of the two together, along the normal */
} impact2;

/* Of a straight move by `delta`, the gap is a convex function of time. So the gap at the start
 * bounds how soon they can meet. */
static inline bool gap2_may_close(gap2 start, dvec2 delta)
{
    return -dvec2_dot(start.normal, delta) > greater(start.distance, 0);
}

/* And if it is still shrinking at the end, the end is as deep as they get; while if it has begun to
 * grow again, they have passed through each other. */
static inline bool gap2_went_in(gap2 end, dvec2 delta, double eps)
{
    return end.distance < -eps || dvec2_dot(end.normal, delta) > 0;
}

#endif
