/* A circle or a sphere about its origin. */
#include "shape/types/common.h"

static carom_status check(carom_context *context, const carom_shape *given, int dims)
{
    (void)dims;
    return check_not_negative(context, "shape.radius", given->radius);
}

static void load(placed_shape *placed, const carom_shape *given, const shape *made)
{
    (void)made;
    placed->radius = given->radius;
}

static inline void fit(placed_shape *placed)
{
    dvec reach = placed_shape_fit_radius(placed);
    dvec centre = placed_shape_ball_centre(placed);
    placed_shape_set_box(placed, dvec_sub(centre, reach), dvec_add(centre, reach));
}

static void to_convex2(convex2 *convex, const placed_shape *placed)
{
    if (placed->stretched) {
        capsule_trace_stretched(convex, placed);
    } else {
        convex2_of_point(convex, dvec2_drop(placed_shape_ball_centre(placed)),
                         placed->world_radius);
    }
}

static void to_convex3(convex3 *convex, const placed_shape *placed)
{
    convex3_of_ball(convex, placed_shape_ball_centre(placed), placed->world_radius);
}

const shape_descriptor ball_descriptor = {
    .name = "ball",
    .traits = SHAPE_IN_2D | SHAPE_IN_3D | SHAPE_INTERIOR | SHAPE_BOUNDED | SHAPE_PROBES |
              SHAPE_SLIDES | SHAPE_INLINE | SHAPE_EVEN_SCALE,
    .fields = {SHAPE_FIELD(FIELD_REAL, radius)},
    .check = check,
    .load = load,
    .fit = fit,
    .convex2 = to_convex2,
    .convex3 = to_convex3,
};

void placed_shape_of_ball(placed_shape *placed, int dims, const affine *place, float radius)
{
    placed_shape_start(placed, CAROM_SHAPE_BALL, &ball_descriptor, dims, place);
    placed->radius = radius;
    fit(placed);
}
