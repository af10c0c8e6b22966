/* A polygon, convex or not. A concave one is its edges and an inside test, so it has no seams. */
#include "shape/outline_parts.h"
#include "shape/types/common.h"

/* A convex polygon with more corners than this is quicker to search than to walk round. */
enum { MAX_WALKED_CORNERS = 32 };

static carom_status check(carom_context *context, const carom_shape *given, int dims)
{
    (void)dims;
    return outline_check(context, given, 3);
}

static void load(placed_shape *placed, const carom_shape *given, const shape *made)
{
    (void)given;
    const outline *outline = made->built;
    placed->shape = made;
    placed->concave = !outline->convex;
    placed->by_parts = !outline->convex || outline->point_count > MAX_WALKED_CORNERS;
}

static void to_convex2(convex2 *convex, const placed_shape *placed)
{
    const outline *outline = placed->shape->built;
    convex2_of_ring(convex, outline->points, outline->point_count, &placed->place);
    convex->clockwise = affine2_is_mirrored(&placed->place);
}

const shape_descriptor polygon_descriptor = {
    .name = "polygon",
    .traits = SHAPE_IN_2D | SHAPE_INTERIOR | SHAPE_BOUNDED | SHAPE_PROBES,
    .fields = {SHAPE_ARRAY(FIELD_VEC2_ARRAY, points, point_count)},
    .check = check,
    .build = outline_build,
    .destroy = outline_release,
    .load = load,
    .fit = outline_fit,
    .convex2 = to_convex2,
    .parts = &outline_parts,
};
