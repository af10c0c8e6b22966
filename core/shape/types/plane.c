/* An endless plane with no thickness. Placed, it has its normal and then its point in `points`. */
#include <float.h>

#include "shape/types/common.h"

static carom_status check(carom_context *context, const carom_shape *given, int dims)
{
    TRY(check_vec(context, "shape.normal", given->normal, dims));
    TRY(check_vec(context, "shape.point", given->point, dims));
    if (!dvec_is_zero(dvec_of(given->normal))) return CAROM_OK;
    return context_fail(context, CAROM_BAD_ARGS, "shape.normal must not be zero");
}

static void load(placed_shape *placed, const carom_shape *given, const shape *made)
{
    (void)made;
    placed->points[0] = given->normal;
    placed->points[1] = given->point;
}

static void fit(placed_shape *placed)
{
    placed->box = (carom_aabb3){{-FLT_MAX, -FLT_MAX, -FLT_MAX}, {FLT_MAX, FLT_MAX, FLT_MAX}};
}

static void to_convex3(convex3 *convex, const placed_shape *placed)
{
    convex3_of_plane(convex, placed_shape_point(placed, 1),
                     dvec_unit(affine_direction(&placed->place, dvec_of(placed->points[0]))));
}

const shape_descriptor plane_descriptor = {
    .name = "plane",
    .traits = SHAPE_IN_3D | SHAPE_SCENERY | SHAPE_EVEN_SCALE,
    .fields = {SHAPE_FIELD(FIELD_VEC, normal), SHAPE_FIELD(FIELD_VEC, point)},
    .check = check,
    .load = load,
    .fit = fit,
    .convex3 = to_convex3,
};
