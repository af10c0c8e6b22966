/* A segment grown by a radius. */
#include "shape/types/common.h"

/* Half an ellipse is drawn with this many sides, which stay within 0.13% of its radius. */
enum { ARC_SIDES = CONVEX2_OWN_CORNERS / 2 - 1 };
static const dvec2 arc_step = {0.99518472667219693, 0.098017140329560604};
_Static_assert(ARC_SIDES == 32, "arc_step is the cosine and sine of pi / 32");

static carom_status check(carom_context *context, const carom_shape *given, int dims)
{
    TRY(segment_check(context, given, dims));
    return check_not_negative(context, "shape.radius", given->radius);
}

static void load(placed_shape *placed, const carom_shape *given, const shape *made)
{
    segment_load(placed, given, made);
    placed->radius = given->radius;
}

static dvec2 local_point(const placed_shape *placed, int index)
{
    return (dvec2){placed->points[index].x, placed->points[index].y};
}

void capsule_trace_stretched(convex2 *convex, const placed_shape *placed)
{
    dvec2 a = local_point(placed, 0);
    dvec2 b = local_point(placed, 1);
    dvec2 way = dvec2_unit(dvec2_sub(b, a));
    dvec2 out = dvec2_scale(dvec2_is_zero(way) ? (dvec2){0, -1} : dvec2_right(way), placed->radius);
    convex2_start(convex, 2 * (ARC_SIDES + 1), 0);
    convex->clockwise = affine2_is_mirrored(&placed->place);
    for (int i = 0; i <= ARC_SIDES; i++) {
        convex->corners[i] = affine_point2(&placed->place, dvec2_add(b, out));
        convex->corners[ARC_SIDES + 1 + i] = affine_point2(&placed->place, dvec2_sub(a, out));
        out = dvec2_along(dvec2_scale(out, arc_step.x), dvec2_right(out), -arc_step.y);
    }
}

static void to_convex2(convex2 *convex, const placed_shape *placed)
{
    if (placed->stretched) {
        capsule_trace_stretched(convex, placed);
    } else {
        segment_convex2(convex, placed);
    }
}

const shape_descriptor capsule_descriptor = {
    .name = "capsule",
    .traits = SHAPE_IN_2D | SHAPE_IN_3D | SHAPE_INTERIOR | SHAPE_BOUNDED | SHAPE_PROBES |
              SHAPE_SLIDES | SHAPE_EVEN_SCALE,
    .fields = {SHAPE_FIELD(FIELD_VEC, a), SHAPE_FIELD(FIELD_VEC, b),
               SHAPE_FIELD(FIELD_REAL, radius)},
    .check = check,
    .load = load,
    .fit = segment_fit,
    .convex2 = to_convex2,
    .convex3 = segment_convex3,
};
