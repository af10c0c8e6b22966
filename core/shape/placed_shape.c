#include "shape/placed_shape.h"

#include "shape/types/common.h"

void placed_shape_of_shape(placed_shape *placed, int dims, const affine *place,
                           const carom_shape *given, const shape *made)
{
    const shape_descriptor *descriptor = shape_descriptor_of(given->type);
    placed_shape_start(placed, given->type, descriptor, dims, place);
    descriptor->load(placed, given, made);
    descriptor->fit(placed);
}

carom_aabb3 placed_shape_tight_box(const placed_shape *placed, work *work)
{
    return placed->descriptor->tight_box ? placed->descriptor->tight_box(placed, work)
                                         : placed->box;
}

void placed_shape_move_to(placed_shape *placed, dvec origin)
{
    placed->place.origin = (dvec){origin.x, origin.y, placed->dims == 3 ? origin.z : 0};
    placed->descriptor->fit(placed);
}
