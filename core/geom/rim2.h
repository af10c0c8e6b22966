/* The rim of a capsule under any placement, which makes its ends halves of an ellipse. */
#ifndef CAROM_GEOM_RIM2_H
#define CAROM_GEOM_RIM2_H

#include "base/work.h"
#include "geom/dvec2.h"

/* Whether the rim comes within `distance` of `point`, from inside or outside. `a`, `b` and `radius`
 * are in local space, the rest in world space. It errs toward yes, by under 2^-24 of the ellipse's
 * longer radius. */
bool rim2_is_within(const affine *place, dvec2 a, dvec2 b, double radius, dvec2 point,
                    double distance, work *work);

#endif
