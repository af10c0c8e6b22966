/* Between the world and a 3D shape's own space. Parts are searched for in the shape's space, but
 * tested in the world's, where each gives the same answer as it would as a body by itself. */
#ifndef CAROM_SHAPE_LOCAL_FRAME_H
#define CAROM_SHAPE_LOCAL_FRAME_H

#include "geom/affine.h"
#include "geom/convex3.h"

typedef struct local_frame {
    const affine *place;
    bool shifted_only; /* neither rotated nor scaled */
    double shrink;     /* 1 / scale */
} local_frame;

typedef struct local_box {
    dvec centre, half;
} local_box;

static inline local_frame local_frame_of(const affine *place)
{
    bool shifted_only = place->x.x == 1 && place->y.y == 1 && place->z.z == 1 && place->x.y == 0 &&
                        place->x.z == 0 && place->y.z == 0;
    return (local_frame){place, shifted_only, shifted_only ? 1 : 1 / dvec_length(place->x)};
}

static inline dvec local_direction(const local_frame *frame, dvec v)
{
    if (frame->shifted_only) return v;
    const affine *place = frame->place;
    dvec rotated = {dvec_dot(place->x, v), dvec_dot(place->y, v), dvec_dot(place->z, v)};
    return dvec_scale(rotated, frame->shrink * frame->shrink);
}

static inline dvec local_point(const local_frame *frame, dvec point)
{
    return local_direction(frame, dvec_sub(point, frame->place->origin));
}

/* Around the convex shape's core, grown by `reach`, which is in world units. */
static inline local_box local_box_of(const local_frame *frame, const convex3 *convex, double reach)
{
    span x = convex3_span(convex, frame->place->x);
    span y = convex3_span(convex, frame->place->y);
    span z = convex3_span(convex, frame->place->z);
    double halve = frame->shrink * frame->shrink / 2;
    dvec centre = dvec_scale((dvec){x.high + x.low, y.high + y.low, z.high + z.low}, halve);
    dvec half = dvec_scale((dvec){x.high - x.low, y.high - y.low, z.high - z.low}, halve);
    return (local_box){dvec_sub(centre, local_direction(frame, frame->place->origin)),
                       dvec_along(half, (dvec){1, 1, 1}, reach * frame->shrink)};
}

static inline dvec world_point(const local_frame *frame, dvec local)
{
    return frame->shifted_only ? dvec_add(frame->place->origin, local)
                               : affine_point(frame->place, local);
}

#endif
