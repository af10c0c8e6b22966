/* Sweeps, for the other parts of the core that need one. Flush bodies act as one surface. */
#ifndef CAROM_QUERY_SWEEP_H
#define CAROM_QUERY_SWEEP_H

#include "query/obstacles.h"

/* The first hit. Returns the slot of the body, or NO_SLOT if the way is free. */
uint32_t sweep_first(const obstacles *obstacles, const placed_shape *probe, dvec delta,
                     carom_sweep_hit *hit);

/* Any hit of a point that is swept from `from`, as rounded to float. Returns the slot of the body,
 * or NO_SLOT. The impact's `point` is not set. */
uint32_t sweep_point_any(const obstacles *obstacles, dvec from, dvec delta, narrow_impact *impact);

/* The first place where flush bodies pinch that point, whatever it would hit on the way. */
uint32_t sweep_point_pinch(const obstacles *obstacles, dvec from, dvec delta,
                           narrow_impact *impact);

#endif
