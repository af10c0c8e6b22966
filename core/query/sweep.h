/* Sweeps, for the other parts of the core that need one. Flush bodies act as one surface. */
#ifndef CAROM_QUERY_SWEEP_H
#define CAROM_QUERY_SWEEP_H

#include "query/obstacles.h"

/* The first hit. Returns the slot of the body, or NO_SLOT if the way is free. */
uint32_t sweep_first(const obstacles *obstacles, const placed_shape *probe, dvec delta,
                     carom_sweep_hit *hit);

/* Whether a point, swept from `from` as rounded to float, hits anything. It stops at any hit. */
bool sweep_is_blocked(const obstacles *obstacles, dvec from, dvec delta);

#endif
