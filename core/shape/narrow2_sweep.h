/* Sweeps in 2D. */
#ifndef CAROM_SHAPE_NARROW2_SWEEP_H
#define CAROM_SHAPE_NARROW2_SWEEP_H

#include "shape/narrow.h"

bool narrow2_sweep(const placed_shape *mover, const placed_shape *obstacle,
                   const narrow_sweep *sweep, work *work, narrow_impact *impact);

#endif
