/* Between the world and a 3D shape's own space. Parts are searched for in the shape's space, but
 * tested in the world's, where each gives the same answer as it would as a body by itself. */
#ifndef CAROM_SHAPE_LOCAL_FRAME_H
#define CAROM_SHAPE_LOCAL_FRAME_H

#include "base/work.h"
#include "geom/affine.h"
#include "geom/convex3.h"

typedef struct local_frame {
    const affine *place;
    bool shifted_only; /* neither rotated nor scaled */
    dvec shrinks;      /* 1 / scale, along each local axis; never negative */
    double shrink; /* the greatest: no world distance is longer than this times in local space */
} local_frame;

typedef struct local_box {
    dvec centre, half;
} local_box;

static inline local_frame local_frame_of(const affine *place)
{
    bool shifted_only = place->x.x == 1 && place->y.y == 1 && place->z.z == 1 && place->x.y == 0 &&
                        place->x.z == 0 && place->y.z == 0;
    if (shifted_only) return (local_frame){place, true, {1, 1, 1}, 1};
    dvec scales = affine_scales(place);
    dvec shrinks = {1 / scales.x, 1 / scales.y, 1 / scales.z};
    return (local_frame){place, false, shrinks, dvec_magnitude(shrinks)};
}

/* Takes the dot products of a world vector with the place's axes to its local coordinates. */
static inline dvec local_of_products(const local_frame *frame, dvec products)
{
    return dvec_multiply(products, dvec_multiply(frame->shrinks, frame->shrinks));
}

static inline dvec local_direction(const local_frame *frame, dvec v)
{
    if (frame->shifted_only) return v;
    const affine *place = frame->place;
    return local_of_products(
        frame, (dvec){dvec_dot(place->x, v), dvec_dot(place->y, v), dvec_dot(place->z, v)});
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
    dvec ends = local_of_products(frame, (dvec){x.high + x.low, y.high + y.low, z.high + z.low});
    dvec size = local_of_products(frame, (dvec){x.high - x.low, y.high - y.low, z.high - z.low});
    return (local_box){
        dvec_sub(dvec_scale(ends, 0.5), local_direction(frame, frame->place->origin)),
        dvec_along(dvec_scale(size, 0.5), frame->shrinks, reach)};
}

/* Around the world's box `centre` +- `half`. */
static inline local_box local_box_around(const local_frame *frame, dvec centre, dvec half)
{
    const affine *place = frame->place;
    if (!frame->shifted_only) {
        half = local_of_products(frame, (dvec){dvec_dot(dvec_absolute(place->x), half),
                                               dvec_dot(dvec_absolute(place->y), half),
                                               dvec_dot(dvec_absolute(place->z), half)});
    }
    return (local_box){local_point(frame, centre), half};
}

static inline dvec world_point(const local_frame *frame, dvec local)
{
    return frame->shifted_only ? dvec_add(frame->place->origin, local)
                               : affine_point(frame->place, local);
}

/* Around the placed box, so loose for what is in it if the place is rotated. */
carom_aabb3 world_box_around(const affine *place, carom_aabb3 local);

/* The greatest dvec_dot(dir, point) over a shape, in its own space; infinite if it is empty. */
typedef double (*local_reach)(const void *shape, dvec dir, work *work);

/* The tight box of the placed shape. */
carom_aabb3 world_box_by_reach(const affine *place, local_reach reach, const void *shape,
                               work *work);

#endif
