#include "shape/placed_shape.h"

#include <float.h>

#include "shape/mesh.h"
#include "shape/outline.h"

static void set_box(placed_shape *placed, dvec low, dvec high)
{
    placed->box.min = vec_in_dims(dvec_round(low), placed->dims);
    placed->box.max = vec_in_dims(dvec_round(high), placed->dims);
}

/* Sets `world_radius` and `stretched`, and returns how far the radius reaches along each axis. */
static inline dvec place_radius(placed_shape *placed)
{
    const affine *place = &placed->place;
    dvec2 across = {place->x.x, place->y.x};
    dvec2 upward = {place->x.y, place->y.y};
    double scale_squared = dvec_dot(place->x, place->x);
    if (placed->dims == 2 && placed->radius > 0) {
        double uneven = fabs(dvec2_dot(across, across) - dvec2_dot(upward, upward));
        placed->stretched = uneven + fabs(dvec2_dot(across, upward)) > scale_squared * 0x1p-24;
    }
    if (UNLIKELY(placed->stretched)) {
        return dvec_scale((dvec){dvec2_length(across), dvec2_length(upward), 0}, placed->radius);
    }
    placed->world_radius =
        scale_squared == 1 ? placed->radius : (float)(placed->radius * sqrt(scale_squared));
    return (dvec){placed->world_radius, placed->world_radius, placed->world_radius};
}

static inline void fit_ball(placed_shape *placed)
{
    dvec reach = place_radius(placed);
    dvec centre = placed_shape_ball_centre(placed);
    set_box(placed, dvec_sub(centre, reach), dvec_add(centre, reach));
}

static inline void fit_box(placed_shape *placed)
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
    set_box(placed, dvec_sub(place->origin, reach), dvec_add(place->origin, reach));
}

static void fit_corners(placed_shape *placed, int count)
{
    dvec low = affine_point(&placed->place, dvec_of(placed->points[0]));
    dvec high = low;
    for (int i = 1; i < count; i++) {
        dvec next = affine_point(&placed->place, dvec_of(placed->points[i]));
        low = (dvec){lesser(low.x, next.x), lesser(low.y, next.y), lesser(low.z, next.z)};
        high = (dvec){greater(high.x, next.x), greater(high.y, next.y), greater(high.z, next.z)};
    }
    dvec reach = placed->radius > 0 ? place_radius(placed) : (dvec){0, 0, 0};
    set_box(placed, dvec_sub(low, reach), dvec_add(high, reach));
}

static void fit_outline(placed_shape *placed)
{
    dbox2 box = outline_bounds(placed->shape->outline, &placed->place);
    set_box(placed, dvec2_lift(box.min), dvec2_lift(box.max));
}

/* Sets the fields that follow from the shape and the place. */
static void fit(placed_shape *placed)
{
    switch (placed->type) {
    case CAROM_SHAPE_NONE: set_box(placed, placed->place.origin, placed->place.origin); break;
    case CAROM_SHAPE_BOX: fit_box(placed); break;
    case CAROM_SHAPE_BALL: fit_ball(placed); break;
    case CAROM_SHAPE_CAPSULE:
    case CAROM_SHAPE_SEGMENT: fit_corners(placed, 2); break;
    case CAROM_SHAPE_TRIANGLE: fit_corners(placed, 3); break;
    case CAROM_SHAPE_CHAIN:
    case CAROM_SHAPE_POLYGON: fit_outline(placed); break;
    case CAROM_SHAPE_PLANE:
        placed->box = (carom_aabb3){{-FLT_MAX, -FLT_MAX, -FLT_MAX}, {FLT_MAX, FLT_MAX, FLT_MAX}};
        break;
    case CAROM_SHAPE_MESH: placed->box = mesh_bounds(placed->shape->mesh, &placed->place); break;
    }
}

/* Field by field: a compound literal would clear the whole struct first. */
static inline void start(placed_shape *placed, carom_shape_type type, int dims, const affine *place)
{
    placed->type = type;
    placed->dims = dims;
    placed->place = *place;
    if (dims == 2) placed->place.origin.z = 0;
    for (int i = 0; i < 3; i++) placed->points[i] = (carom_vec3){0, 0, 0};
    placed->radius = 0;
    placed->shape = NULL;
    placed->world_radius = 0;
    placed->stretched = false;
    placed->upright = false;
}

void placed_shape_of_ball(placed_shape *placed, int dims, const affine *place, float radius)
{
    start(placed, CAROM_SHAPE_BALL, dims, place);
    placed->radius = radius;
    fit_ball(placed);
}

void placed_shape_of_box(placed_shape *placed, int dims, const affine *place, carom_vec3 half)
{
    start(placed, CAROM_SHAPE_BOX, dims, place);
    placed->points[0] = vec_in_dims(half, dims);
    fit_box(placed);
}

void placed_shape_of_corners(placed_shape *placed, int dims, carom_aabb3 box)
{
    carom_aabb3 kept = {vec_in_dims(box.min, dims), vec_in_dims(box.max, dims)};
    dvec half = dvec_scale(dvec_sub(dvec_of(kept.max), dvec_of(kept.min)), 0.5);
    affine place = affine_shift(dvec_add(dvec_of(kept.min), half));
    start(placed, CAROM_SHAPE_BOX, dims, &place);
    placed->points[0] = dvec_round(half);
    placed->box = kept;
    placed->upright = true;
}

void placed_shape_of_shape(placed_shape *placed, int dims, const affine *place,
                           const carom_shape *given, const shape *made)
{
    start(placed, given->type, dims, place);
    switch (given->type) {
    case CAROM_SHAPE_NONE: break;
    case CAROM_SHAPE_BOX: placed->points[0] = vec_in_dims(given->half, dims); break;
    case CAROM_SHAPE_BALL: placed->radius = given->radius; break;
    case CAROM_SHAPE_CAPSULE:
    case CAROM_SHAPE_SEGMENT:
    case CAROM_SHAPE_TRIANGLE:
        placed->points[0] = vec_in_dims(given->a, dims);
        placed->points[1] = vec_in_dims(given->b, dims);
        if (given->type == CAROM_SHAPE_CAPSULE) placed->radius = given->radius;
        if (given->type == CAROM_SHAPE_TRIANGLE) placed->points[2] = given->c;
        break;
    case CAROM_SHAPE_PLANE:
        placed->points[0] = given->normal;
        placed->points[1] = given->point;
        break;
    case CAROM_SHAPE_CHAIN:
    case CAROM_SHAPE_POLYGON:
    case CAROM_SHAPE_MESH: placed->shape = made; break;
    }
    fit(placed);
}

carom_aabb3 placed_shape_tight_box(const placed_shape *placed, work *work)
{
    if (placed->type != CAROM_SHAPE_MESH) return placed->box;
    return mesh_tight_bounds(placed->shape->mesh, &placed->place, work);
}

void placed_shape_move_to(placed_shape *placed, dvec origin)
{
    placed->place.origin = (dvec){origin.x, origin.y, placed->dims == 3 ? origin.z : 0};
    fit(placed);
}
