/* A polygon, convex or not. One that is concave or has holes is its edges and an inside test, so it
 * has no seams. */
#include "shape/outline_parts.h"
#include "shape/types/common.h"

/* A convex polygon with more corners than this is quicker to search than to walk round. */
enum { MAX_WALKED_CORNERS = 32 };

static carom_status check_holes(carom_context *context, const carom_rings *holes, size_t room)
{
    size_t given = holes->points && holes->sizes ? holes->point_count : 0;
    if (given > room) {
        return context_fail(context, CAROM_TOO_LARGE,
                            "shape.points and shape.holes must have at most %d points in all",
                            CAROM_MAX_POINTS);
    }
    uint64_t sum = 0;
    for (size_t i = 0; holes->sizes && i < holes->count && sum <= given; i++) {
        sum += holes->sizes[i];
        if (holes->sizes[i] >= 3) continue;
        return context_fail(context, CAROM_BAD_ARGS,
                            "shape.holes[%zu] must have at least 3 points, got %u", i,
                            (unsigned)holes->sizes[i]);
    }
    if (sum != holes->point_count || sum != given || (holes->count && !sum)) {
        return context_fail(context, CAROM_BAD_ARGS,
                            "the sizes of shape.holes must add up to their %zu points", given);
    }
    return check_reals(context, "shape.holes", (const float *)holes->points, 2 * given);
}

static carom_status check(carom_context *context, const carom_shape *given, int dims)
{
    (void)dims;
    TRY(outline_check(context, given, 3));
    return check_holes(context, &given->hole_rings, CAROM_MAX_POINTS - given->point_count);
}

/* A hole may lie outside the first ring, where it is an island. */
static bool build(heap *heap, shape *shape)
{
    const carom_rings *holes = &shape->given.hole_rings;
    for (size_t i = 0; i < holes->point_count; i++) {
        shape->reach = greater(shape->reach, dvec2_length(dvec2_of(holes->points[i])));
    }
    return outline_build(heap, shape);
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
    .fields = {SHAPE_ARRAY(FIELD_VEC2_ARRAY, points, point_count),
               SHAPE_LATER_ARRAY(FIELD_VEC2_ARRAY, hole_rings.points, hole_rings.point_count),
               SHAPE_LATER_ARRAY(FIELD_WORD_ARRAY, hole_rings.sizes, hole_rings.count)},
    .check = check,
    .build = build,
    .destroy = outline_release,
    .load = load,
    .fit = outline_fit,
    .convex2 = to_convex2,
    .parts = &outline_parts,
};
