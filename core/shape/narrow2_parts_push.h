/* The way out in 2D, where a shape is concave. */
#ifndef CAROM_SHAPE_NARROW2_PARTS_PUSH_H
#define CAROM_SHAPE_NARROW2_PARTS_PUSH_H

#include "shape/narrow.h"

/* For shapes that touch, and are not both convex. */
narrow_push parts2_push(const placed_shape *a, const placed_shape *b, work *work);

#endif
