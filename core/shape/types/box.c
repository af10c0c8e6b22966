/* A box about its origin. Placed, it has its half size in points[0]. */
#include "shape/narrow2.h"
#include "shape/types/common.h"

static carom_status check(carom_context *context, const carom_shape *given, int dims)
{
    carom_vec3 half = given->half;
    TRY(check_not_negative(context, "shape.half", half.x));
    TRY(check_not_negative(context, "shape.half", half.y));
    return check_not_negative(context, "shape.half", dims == 3 ? half.z : 0);
}

static void load(placed_shape *placed, const carom_shape *given, const shape *made)
{
    (void)made;
    placed->points[0] = vec_in_dims(given->half, placed->dims);
}

SPECIALISED void fit(placed_shape *placed)
{
    const affine *place = &placed->place;
    carom_vec3 half = placed->points[0];
    dvec reach =
        dvec_along(dvec_scale(dvec_absolute(place->x), half.x), dvec_absolute(place->y), half.y);
    placed->upright = place->x.y == 0 && place->y.x == 0;
    if (placed->dims == 3) {
        reach = dvec_along(reach, dvec_absolute(place->z), half.z);
        placed->upright &= place->x.z == 0 && place->y.z == 0 && place->z.x == 0 && place->z.y == 0;
    }
    placed_shape_set_box(placed, dvec_sub(place->origin, reach), dvec_add(place->origin, reach));
}

static void to_convex2(convex2 *convex, const placed_shape *placed)
{
    if (placed->upright) {
        convex2_of_box(convex, dbox2_drop(&placed->box));
        return;
    }
    oriented_box box = narrow2_oriented_box(placed);
    convex2_of_oriented_box(convex, &box);
}

static void to_convex3(convex3 *convex, const placed_shape *box)
{
    if (box->upright) {
        convex3_of_upright_box(convex, box->box);
        return;
    }
    const affine *place = &box->place;
    dvec scales = affine_scales(place);
    dvec axes[3] = {dvec_scale(place->x, 1 / scales.x), dvec_scale(place->y, 1 / scales.y),
                    dvec_scale(place->z, 1 / scales.z)};
    convex3_of_oriented_box(convex, place->origin, axes,
                            dvec_multiply(dvec_of(box->points[0]), scales));
}

const shape_descriptor box_descriptor = {
    .name = "box",
    .traits = SHAPE_IN_2D | SHAPE_IN_3D | SHAPE_INTERIOR | SHAPE_BOUNDED | SHAPE_PROBES |
              SHAPE_SLIDES | SHAPE_INLINE,
    .fields = {SHAPE_FIELD(FIELD_VEC, half)},
    .check = check,
    .load = load,
    .fit = fit,
    .convex2 = to_convex2,
    .convex3 = to_convex3,
};

void placed_shape_of_box(placed_shape *placed, int dims, const affine *place, carom_vec3 half)
{
    placed_shape_start(placed, CAROM_SHAPE_BOX, &box_descriptor, dims, place);
    placed->points[0] = vec_in_dims(half, dims);
    fit(placed);
}

void placed_shape_of_corners(placed_shape *placed, int dims, carom_aabb3 box)
{
    carom_aabb3 kept = {vec_in_dims(box.min, dims), vec_in_dims(box.max, dims)};
    dvec half = dvec_scale(dvec_sub(dvec_of(kept.max), dvec_of(kept.min)), 0.5);
    affine place = affine_shift(dvec_add(dvec_of(kept.min), half));
    placed_shape_start(placed, CAROM_SHAPE_BOX, &box_descriptor, dims, &place);
    placed->points[0] = dvec_round(half);
    placed->box = kept;
    placed->upright = true;
}
