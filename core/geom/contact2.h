/* What the 2D kernels report about two shapes, `a` and `b`. */
#ifndef CAROM_GEOM_CONTACT2_H
#define CAROM_GEOM_CONTACT2_H

#include "geom/dvec2.h"

/* Moving `a` by -normal * distance leaves the two just touching. */
typedef struct gap2 {
    dvec2 normal;    /* unit, out of `b` */
    double distance; /* negative where they overlap */
} gap2;

/* Where a moving `a` first enters `b`. */
typedef struct impact2 {
    double t;
    dvec2 normal;        /* unit, out of `b`; zero if they overlapped from the start */
    dvec2 corner_normal; /* zero, or the other face's if they meet corner to corner */
    double thickness;    /* of the two together, along the normal */
} impact2;

#endif
