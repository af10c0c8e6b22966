#include "shape/figure.h"

#include <float.h>

#include "shape/mesh.h"
#include "shape/outline.h"

static void set_box(figure *figure, dvec low, dvec high)
{
    figure->box.min = vec_in_dims(dvec_round(low), figure->dims);
    figure->box.max = vec_in_dims(dvec_round(high), figure->dims);
}

/* Sets `world_radius` and `stretched`, and returns how far the radius reaches along each axis. */
static inline dvec place_radius(figure *figure)
{
    const affine *place = &figure->place;
    dvec2 across = {place->x.x, place->y.x};
    dvec2 upward = {place->x.y, place->y.y};
    double scale_squared = dvec_dot(place->x, place->x);
    if (figure->dims == 2 && figure->radius > 0) {
        double uneven = fabs(dvec2_dot(across, across) - dvec2_dot(upward, upward));
        figure->stretched = uneven + fabs(dvec2_dot(across, upward)) > scale_squared * 0x1p-24;
    }
    if (UNLIKELY(figure->stretched)) {
        return dvec_scale((dvec){dvec2_length(across), dvec2_length(upward), 0}, figure->radius);
    }
    figure->world_radius =
        scale_squared == 1 ? figure->radius : (float)(figure->radius * sqrt(scale_squared));
    return (dvec){figure->world_radius, figure->world_radius, figure->world_radius};
}

static inline void fit_ball(figure *figure)
{
    dvec reach = place_radius(figure);
    dvec centre = figure_ball_centre(figure);
    set_box(figure, dvec_sub(centre, reach), dvec_add(centre, reach));
}

static inline void fit_box(figure *figure)
{
    const affine *place = &figure->place;
    carom_vec3 half = figure->points[0];
    dvec reach =
        dvec_along(dvec_scale(dvec_absolute(place->x), half.x), dvec_absolute(place->y), half.y);
    figure->upright = place->x.y == 0 && place->y.x == 0;
    if (figure->dims == 3) {
        reach = dvec_along(reach, dvec_absolute(place->z), half.z);
        figure->upright &= place->x.z == 0 && place->y.z == 0 && place->z.x == 0 && place->z.y == 0;
    }
    set_box(figure, dvec_sub(place->origin, reach), dvec_add(place->origin, reach));
}

static void fit_corners(figure *figure, int count)
{
    dvec low = affine_point(&figure->place, dvec_of(figure->points[0]));
    dvec high = low;
    for (int i = 1; i < count; i++) {
        dvec next = affine_point(&figure->place, dvec_of(figure->points[i]));
        low = (dvec){lesser(low.x, next.x), lesser(low.y, next.y), lesser(low.z, next.z)};
        high = (dvec){greater(high.x, next.x), greater(high.y, next.y), greater(high.z, next.z)};
    }
    dvec reach = figure->radius > 0 ? place_radius(figure) : (dvec){0, 0, 0};
    set_box(figure, dvec_sub(low, reach), dvec_add(high, reach));
}

static void fit_outline(figure *figure)
{
    dbox2 box = outline_bounds(figure->shape->outline, &figure->place);
    set_box(figure, dvec2_lift(box.min), dvec2_lift(box.max));
}

/* Sets the fields that follow from the shape and the place. */
static void fit(figure *figure)
{
    switch (figure->type) {
    case CAROM_SHAPE_NONE: set_box(figure, figure->place.origin, figure->place.origin); break;
    case CAROM_SHAPE_BOX: fit_box(figure); break;
    case CAROM_SHAPE_BALL: fit_ball(figure); break;
    case CAROM_SHAPE_CAPSULE:
    case CAROM_SHAPE_SEGMENT: fit_corners(figure, 2); break;
    case CAROM_SHAPE_TRIANGLE: fit_corners(figure, 3); break;
    case CAROM_SHAPE_CHAIN:
    case CAROM_SHAPE_POLYGON: fit_outline(figure); break;
    case CAROM_SHAPE_PLANE:
        figure->box = (carom_aabb3){{-FLT_MAX, -FLT_MAX, -FLT_MAX}, {FLT_MAX, FLT_MAX, FLT_MAX}};
        break;
    case CAROM_SHAPE_MESH: figure->box = mesh_bounds(figure->shape->mesh, &figure->place); break;
    }
}

/* Field by field: a compound literal would clear the whole struct first. */
static inline void start(figure *figure, carom_shape_type type, int dims, const affine *place)
{
    figure->type = type;
    figure->dims = dims;
    figure->place = *place;
    if (dims == 2) figure->place.origin.z = 0;
    for (int i = 0; i < 3; i++) figure->points[i] = (carom_vec3){0, 0, 0};
    figure->radius = 0;
    figure->shape = NULL;
    figure->world_radius = 0;
    figure->stretched = false;
    figure->upright = false;
}

void figure_of_ball(figure *figure, int dims, const affine *place, float radius)
{
    start(figure, CAROM_SHAPE_BALL, dims, place);
    figure->radius = radius;
    fit_ball(figure);
}

void figure_of_box(figure *figure, int dims, const affine *place, carom_vec3 half)
{
    start(figure, CAROM_SHAPE_BOX, dims, place);
    figure->points[0] = vec_in_dims(half, dims);
    fit_box(figure);
}

void figure_of_corners(figure *figure, int dims, carom_aabb3 box)
{
    carom_aabb3 kept = {vec_in_dims(box.min, dims), vec_in_dims(box.max, dims)};
    dvec half = dvec_scale(dvec_sub(dvec_of(kept.max), dvec_of(kept.min)), 0.5);
    affine place = affine_shift(dvec_add(dvec_of(kept.min), half));
    start(figure, CAROM_SHAPE_BOX, dims, &place);
    figure->points[0] = dvec_round(half);
    figure->box = kept;
    figure->upright = true;
}

void figure_of_shape(figure *figure, int dims, const affine *place, const carom_shape *given,
                     const shape *made)
{
    start(figure, given->type, dims, place);
    switch (given->type) {
    case CAROM_SHAPE_NONE: break;
    case CAROM_SHAPE_BOX: figure->points[0] = vec_in_dims(given->half, dims); break;
    case CAROM_SHAPE_BALL: figure->radius = given->radius; break;
    case CAROM_SHAPE_CAPSULE:
    case CAROM_SHAPE_SEGMENT:
    case CAROM_SHAPE_TRIANGLE:
        figure->points[0] = vec_in_dims(given->a, dims);
        figure->points[1] = vec_in_dims(given->b, dims);
        if (given->type == CAROM_SHAPE_CAPSULE) figure->radius = given->radius;
        if (given->type == CAROM_SHAPE_TRIANGLE) figure->points[2] = given->c;
        break;
    case CAROM_SHAPE_PLANE:
        figure->points[0] = given->normal;
        figure->points[1] = given->point;
        break;
    case CAROM_SHAPE_CHAIN:
    case CAROM_SHAPE_POLYGON:
    case CAROM_SHAPE_MESH: figure->shape = made; break;
    }
    fit(figure);
}

carom_aabb3 figure_tight_box(const figure *figure, work *work)
{
    if (figure->type != CAROM_SHAPE_MESH) return figure->box;
    return mesh_tight_bounds(figure->shape->mesh, &figure->place, work);
}

void figure_move_to(figure *figure, dvec origin)
{
    figure->place.origin = (dvec){origin.x, origin.y, figure->dims == 3 ? origin.z : 0};
    fit(figure);
}
