/* What the files of the shape types share. */
#ifndef CAROM_SHAPE_TYPES_COMMON_H
#define CAROM_SHAPE_TYPES_COMMON_H

#include "geom/convex2.h"
#include "geom/convex3.h"
#include "shape/placed_shape.h"

/* Field by field: a compound literal would clear the whole struct first. */
static inline void placed_shape_start(placed_shape *placed, carom_shape_type type,
                                      const shape_descriptor *descriptor, int dims,
                                      const affine *place)
{
    placed->type = type;
    placed->dims = dims;
    placed->descriptor = descriptor;
    placed->place = *place;
    if (dims == 2) placed->place.origin.z = 0;
    for (int i = 0; i < 3; i++) placed->points[i] = (carom_vec3){0, 0, 0};
    placed->radius = 0;
    placed->shape = NULL;
    placed->world_radius = 0;
    placed->stretched = false;
    placed->upright = false;
    placed->concave = false;
    placed->by_parts = false;
}

static inline void placed_shape_set_box(placed_shape *placed, dvec low, dvec high)
{
    placed->box.min = vec_in_dims(dvec_round(low), placed->dims);
    placed->box.max = vec_in_dims(dvec_round(high), placed->dims);
}

/* Sets `world_radius` and `stretched`, and returns how far the radius reaches along each axis. */
static inline dvec placed_shape_fit_radius(placed_shape *placed)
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

static inline dvec placed_shape_point(const placed_shape *placed, int number)
{
    return affine_point(&placed->place, dvec_of(placed->points[number]));
}

/* Around its first `count` points, and its radius. */
static inline void placed_shape_fit_points(placed_shape *placed, int count)
{
    dvec low = affine_point(&placed->place, dvec_of(placed->points[0]));
    dvec high = low;
    for (int i = 1; i < count; i++) {
        dvec next = affine_point(&placed->place, dvec_of(placed->points[i]));
        low = (dvec){lesser(low.x, next.x), lesser(low.y, next.y), lesser(low.z, next.z)};
        high = (dvec){greater(high.x, next.x), greater(high.y, next.y), greater(high.z, next.z)};
    }
    dvec reach = placed->radius > 0 ? placed_shape_fit_radius(placed) : (dvec){0, 0, 0};
    placed_shape_set_box(placed, dvec_sub(low, reach), dvec_add(high, reach));
}

static inline bool affine2_is_mirrored(const affine *place)
{
    return dvec2_cross(dvec2_drop(place->x), dvec2_drop(place->y)) < 0;
}

/* ---- In segment.c, for any shape that runs from `a` to `b` ---- */

carom_status segment_check(carom_context *context, const carom_shape *given, int dims);
void segment_load(placed_shape *placed, const carom_shape *given, const shape *made);
void segment_fit(placed_shape *placed);

/* With the placed shape's radius. */
void segment_convex2(convex2 *convex, const placed_shape *placed);
void segment_convex3(convex3 *convex, const placed_shape *placed);

/* ---- In capsule.c ---- */

/* A ball or capsule under an uneven scale. A ball's two ends are both its origin. */
void capsule_trace_stretched(convex2 *convex, const placed_shape *placed);

#endif
