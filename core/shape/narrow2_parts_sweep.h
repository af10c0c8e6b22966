/* Sweeps in 2D where at least one of the shapes is `by_parts`. */
#ifndef CAROM_SHAPE_NARROW2_PARTS_SWEEP_H
#define CAROM_SHAPE_NARROW2_PARTS_SWEEP_H

#include "shape/narrow2_sweep_rules.h"

bool parts2_sweep(const placed_shape *mover, const placed_shape *obstacle, const sweep_rules *rules,
                  work *work, sweep_result *result);

#endif
