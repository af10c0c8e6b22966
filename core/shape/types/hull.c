/* The convex hull of points in space. */
#include "geom/hull3.h"
#include "shape/types/common.h"

static carom_status check(carom_context *context, const carom_shape *given, int dims)
{
    (void)dims;
    size_t count = given->vertices ? given->vertex_count : 0;
    if (count == 0) {
        return context_fail(context, CAROM_BAD_ARGS, "shape.points must have at least 1 point");
    }
    if (count > CAROM_MAX_HULL_POINTS) {
        return context_fail(context, CAROM_TOO_LARGE,
                            "shape.points must have at most %d points, got %zu",
                            CAROM_MAX_HULL_POINTS, count);
    }
    return check_reals(context, "shape.points", (const float *)given->vertices, 3 * count);
}

static bool build(heap *heap, shape *shape)
{
    shape->built = hull3_create(heap, shape->given.vertices, (uint32_t)shape->given.vertex_count);
    return shape->built != NULL;
}

static void destroy(heap *heap, void *built)
{
    hull3_destroy(heap, built);
}

static void load(placed_shape *placed, const carom_shape *given, const shape *made)
{
    (void)given;
    placed->shape = made;
}

/* How far the placed hull reaches from its origin along each world axis, the way `sign` says. */
static dvec reaches(const point_tree *corners, const affine *place, double sign)
{
    const dvec rows[3] = {{place->x.x, place->y.x, place->z.x},
                          {place->x.y, place->y.y, place->z.y},
                          {place->x.z, place->y.z, place->z.z}};
    double along[3];
    for (int i = 0; i < 3; i++) {
        uint32_t corner = point_tree_furthest(corners, dvec_scale(rows[i], sign));
        along[i] = dvec_dot(rows[i], corners->points[corner]);
    }
    return (dvec){along[0], along[1], along[2]};
}

static void fit(placed_shape *placed)
{
    const hull3 *hull = placed->shape->built;
    const affine *place = &placed->place;
    if (affine_is_upright(place)) {
        dvec one = affine_point(place, hull->corners.boxes[0].low);
        dvec other = affine_point(place, hull->corners.boxes[0].high);
        placed_shape_set_box(placed, dvec_lesser(one, other), dvec_greater(one, other));
        return;
    }
    placed_shape_set_box(placed, dvec_add(place->origin, reaches(&hull->corners, place, -1)),
                         dvec_add(place->origin, reaches(&hull->corners, place, 1)));
}

static void to_convex3(convex3 *convex, const placed_shape *placed)
{
    convex3_of_hull(convex, placed->shape->built, &placed->place, placed_shape_magnitude(placed));
}

const shape_descriptor hull_descriptor = {
    .name = "hull",
    .traits = SHAPE_IN_3D | SHAPE_INTERIOR | SHAPE_BOUNDED | SHAPE_PROBES | SHAPE_SLIDES,
    .fields = {SHAPE_ARRAY(FIELD_VEC3_ARRAY, vertices, vertex_count)},
    .check = check,
    .build = build,
    .destroy = destroy,
    .load = load,
    .fit = fit,
    .convex3 = to_convex3,
};
