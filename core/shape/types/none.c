/* No shape: a body that is only a place. It never reaches the narrow phase. */
#include "shape/types/common.h"

static carom_status check(carom_context *context, const carom_shape *given, int dims)
{
    (void)dims;
    (void)context;
    (void)given;
    return CAROM_OK;
}

static void load(placed_shape *placed, const carom_shape *given, const shape *made)
{
    (void)placed;
    (void)given;
    (void)made;
}

static void fit(placed_shape *placed)
{
    placed_shape_set_box(placed, placed->place.origin, placed->place.origin);
}

const shape_descriptor none_descriptor = {
    .name = "none",
    .traits = SHAPE_IN_2D | SHAPE_IN_3D | SHAPE_INLINE,
    .check = check,
    .load = load,
    .fit = fit,
};
