/* Every surface of one shape that a ray crosses. */
#ifndef CAROM_SHAPE_SURFACES_H
#define CAROM_SHAPE_SURFACES_H

#include "base/scratch.h"
#include "shape/narrow.h"

typedef struct surface_crossing {
    narrow_ray_hit hit; /* its normal is never zero */
    bool enters;        /* into an interior; where there is none, through the front */
} surface_crossing;

/* Fills `crossings` in order along the ray, and sets `count`. False when out of memory. A ray that
 * only touches an interior enters and leaves it at once. */
bool surfaces_crossed(const placed_shape *target, const narrow_ray *ray, work *work,
                      scratch_array crossings, size_t *count);

#endif
