/* An outline as a shape with parts, for the descriptors of the polygon and the chain. The parts are
 * its edges, and have no numbers. */
#ifndef CAROM_SHAPE_OUTLINE_PARTS_H
#define CAROM_SHAPE_OUTLINE_PARTS_H

#include "shape/outline.h"
#include "shape/parts.h"

extern const shape_parts outline_parts;

/* NULL unless it is a polygon or a chain. */
static inline const outline *outline_of(const placed_shape *placed)
{
    return parts_of(placed) == &outline_parts ? placed->shape->built : NULL;
}

/* `least` is how many points it needs. */
carom_status outline_check(carom_context *context, const carom_shape *given, size_t least);
bool outline_build(heap *heap, shape *shape);
void outline_release(heap *heap, void *built);
void outline_fit(placed_shape *placed);

#endif
