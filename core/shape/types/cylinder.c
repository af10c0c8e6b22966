/* A round cylinder with flat ends. Placed, it has their centres in points[0] and points[1], and its
 * radius in points[2].x: `radius` would round off its rims. */
#include "shape/types/common.h"

static carom_status check(carom_context *context, const carom_shape *given, int dims)
{
    TRY(segment_check(context, given, dims));
    TRY(check_not_negative(context, "shape.radius", given->radius));
    if (!dvec_is_zero(dvec_sub(dvec_of(given->a), dvec_of(given->b)))) return CAROM_OK;
    return context_fail(context, CAROM_BAD_ARGS, "shape.a and shape.b of a cylinder must differ");
}

static void load(placed_shape *placed, const carom_shape *given, const shape *made)
{
    segment_load(placed, given, made);
    placed->points[2].x = given->radius;
}

static dvec half_axis(const placed_shape *placed)
{
    dvec axis = dvec_sub(dvec_of(placed->points[1]), dvec_of(placed->points[0]));
    return affine_direction(&placed->place, dvec_scale(axis, 0.5));
}

static double world_radius(const placed_shape *placed)
{
    return placed->points[2].x * dvec_length(placed->place.x);
}

static void fit(placed_shape *placed)
{
    dvec a = placed_shape_point(placed, 0);
    dvec b = placed_shape_point(placed, 1);
    dvec reach = convex3_disc_reach(dvec_unit(half_axis(placed)), world_radius(placed));
    placed_shape_set_box(placed, dvec_sub(dvec_lesser(a, b), reach),
                         dvec_add(dvec_greater(a, b), reach));
}

static void to_convex3(convex3 *convex, const placed_shape *placed)
{
    dvec half = half_axis(placed);
    convex3_of_cylinder(convex, dvec_add(placed_shape_point(placed, 0), half), half,
                        world_radius(placed));
}

const shape_descriptor cylinder_descriptor = {
    .name = "cylinder",
    .traits = SHAPE_IN_3D | SHAPE_INTERIOR | SHAPE_BOUNDED | SHAPE_PROBES | SHAPE_SLIDES |
              SHAPE_EVEN_SCALE,
    .fields = {SHAPE_FIELD(FIELD_VEC, a), SHAPE_FIELD(FIELD_VEC, b),
               SHAPE_FIELD(FIELD_REAL, radius)},
    .check = check,
    .load = load,
    .fit = fit,
    .convex3 = to_convex3,
};
