/* How the surfaces that a mover touches turn its way aside. This is vector algebra alone. */
#ifndef CAROM_SIM_SLIDE_PLANES_H
#define CAROM_SIM_SLIDE_PLANES_H

#include "geom/dvec.h"

enum { MAX_PLANES = 48 };

/* The points with dvec_dot(normal, point) >= offset. The normal need not be unit. */
typedef struct half_space {
    dvec normal;
    double offset;
} half_space;

/* Moves `point` to the nearest that is in them all, to within `slack`. False if there is none. */
bool nearest_within(const half_space *spaces, int count, double slack, dvec *point);

/* Unit normals. */
typedef struct planes {
    int count;
    dvec normals[MAX_PLANES];
} planes;

/* False if it was there already, or there is no room. */
bool planes_add(planes *planes, dvec normal);

static inline dvec level_part(dvec v, dvec up)
{
    return dvec_along(v, up, -dvec_dot(v, up));
}

/* The push that undoes a depth along `normal`. In a wedge it would undo part of the last push, so
 * there it goes along the last surface instead. */
dvec way_out(dvec normal, double depth, dvec last_normal);

/* The nearest to `wish` that leads into none of them. */
dvec planes_clip(const planes *walls, dvec wish);

/* The same, but pushing into a bank adds nothing along `up`: a rise is at most the one wished for,
 * and a fall at least what it would be with no push. */
dvec planes_clip_in_air(const planes *walls, dvec wish, dvec up);

/* The way over ground for a wish that does not point down. Seen along `up`, only walls turn it.
 * A slope lifts it, and slows it as dropping the part into the slope would. With no `grounds` it
 * stays level. */
dvec planes_clip_on_ground(const planes *walls, const planes *grounds, dvec wish, dvec up);

#endif
