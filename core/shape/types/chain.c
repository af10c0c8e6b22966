/* Segments joined end to end in the plane. It has no interior, even when closed. */
#include "shape/outline_parts.h"

static carom_status check(carom_context *context, const carom_shape *given, int dims)
{
    (void)dims;
    return outline_check(context, given, 2);
}

const shape_descriptor chain_descriptor = {
    .name = "chain",
    .traits = SHAPE_IN_2D | SHAPE_BOUNDED | SHAPE_PROBES,
    .fields = {SHAPE_ARRAY(FIELD_VEC2_ARRAY, points, point_count), SHAPE_FIELD(FIELD_FLAG, closed)},
    .check = check,
    .build = outline_build,
    .destroy = outline_release,
    .load = load_by_parts,
    .fit = outline_fit,
    .parts = &outline_parts,
};
