/* Rays, for the other queries that need one. */
#ifndef CAROM_QUERY_RAY_H
#define CAROM_QUERY_RAY_H

#include "query/selector.h"

/* Whether the ray hits any selected body but the one in the slot `ignored`. */
bool ray_is_blocked(const selector *selector, const narrow_ray *ray, uint32_t ignored, work *work);

#endif
