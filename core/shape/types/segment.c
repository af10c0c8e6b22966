/* A straight line between two points. Placed, it has them in points[0] and points[1]. */
#include "shape/types/common.h"

carom_status segment_check(carom_context *context, const carom_shape *given, int dims)
{
    TRY(check_vec(context, "shape.a", given->a, dims));
    return check_vec(context, "shape.b", given->b, dims);
}

void segment_load(placed_shape *placed, const carom_shape *given, const shape *made)
{
    (void)made;
    placed->points[0] = vec_in_dims(given->a, placed->dims);
    placed->points[1] = vec_in_dims(given->b, placed->dims);
}

void segment_fit(placed_shape *placed)
{
    placed_shape_fit_points(placed, 2);
}

void segment_convex2(convex2 *convex, const placed_shape *placed)
{
    convex2_of_edge(convex, affine_point2(&placed->place, dvec2_drop(dvec_of(placed->points[0]))),
                    affine_point2(&placed->place, dvec2_drop(dvec_of(placed->points[1]))),
                    placed->world_radius);
}

void segment_convex3(convex3 *convex, const placed_shape *placed)
{
    convex3_of_capsule(convex, placed_shape_point(placed, 0), placed_shape_point(placed, 1),
                       placed->world_radius);
}

const shape_descriptor segment_descriptor = {
    .name = "segment",
    .traits = SHAPE_IN_2D | SHAPE_IN_3D | SHAPE_BOUNDED | SHAPE_PROBES,
    .fields = {SHAPE_FIELD(FIELD_VEC, a), SHAPE_FIELD(FIELD_VEC, b)},
    .check = segment_check,
    .load = segment_load,
    .fit = segment_fit,
    .convex2 = segment_convex2,
    .convex3 = segment_convex3,
};
