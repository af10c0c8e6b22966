/* A triangle in space, with two sides and no thickness. Placed, it has its corners in `points`. */
#include "shape/types/common.h"

static carom_status check(carom_context *context, const carom_shape *given, int dims)
{
    TRY(segment_check(context, given, dims));
    return check_vec(context, "shape.c", given->c, dims);
}

static void load(placed_shape *placed, const carom_shape *given, const shape *made)
{
    (void)made;
    placed->points[0] = given->a;
    placed->points[1] = given->b;
    placed->points[2] = given->c;
}

static void fit(placed_shape *placed)
{
    placed_shape_fit_points(placed, 3);
}

static void to_convex3(convex3 *convex, const placed_shape *placed)
{
    convex3_of_triangle(convex, placed_shape_point(placed, 0), placed_shape_point(placed, 1),
                        placed_shape_point(placed, 2));
}

const shape_descriptor triangle_descriptor = {
    .name = "triangle",
    .traits = SHAPE_IN_3D | SHAPE_BOUNDED | SHAPE_PROBES,
    .fields = {SHAPE_FIELD(FIELD_VEC, a), SHAPE_FIELD(FIELD_VEC, b), SHAPE_FIELD(FIELD_VEC, c)},
    .check = check,
    .load = load,
    .fit = fit,
    .convex3 = to_convex3,
};

void placed_shape_of_triangle(placed_shape *placed, const affine *place, carom_vec3 a, carom_vec3 b,
                              carom_vec3 c)
{
    placed_shape_start(placed, CAROM_SHAPE_TRIANGLE, &triangle_descriptor, 3, place);
    placed->points[0] = a;
    placed->points[1] = b;
    placed->points[2] = c;
    fit(placed);
}
