/* A shape placed in the world: what the narrow phase works on. It is a plain value that
 * is quick to make and owns nothing. */
#ifndef CAROM_SHAPE_PLACED_SHAPE_H
#define CAROM_SHAPE_PLACED_SHAPE_H

#include "geom/affine.h"
#include "shape/shape.h"

typedef struct placed_shape {
    carom_shape_type type;
    int dims;
    const shape_descriptor *descriptor;
    affine place;

    /* In local space. A box has its half size in points[0]; a capsule, segment or triangle has its
     * corners; a plane has its normal and then its point. */
    carom_vec3 points[3];
    float radius;
    const shape *shape; /* of a type that is built; otherwise NULL */

    /* Tight in world space and rounded to nearest; z is 0 in 2D. A plane's is +-FLT_MAX, and
     * a rotated mesh's may be loose. */
    carom_aabb3 box;
    float world_radius; /* `radius` as scaled; 0 if stretched */
    bool stretched;     /* an uneven scale has made the radius an ellipse */
    bool upright;       /* an unrotated box, whose corners are exactly those of `box` */
    bool concave;       /* it has no convex form */
    bool by_parts;      /* it meets other shapes part by part: it is concave, or has many corners */
    bool simd;          /* of a mesh or a height field: its rays may use AVX2 */
} placed_shape;

static inline bool placed_shape_is(const placed_shape *placed, shape_trait trait)
{
    return placed->descriptor->traits & trait;
}

/* Its largest coordinate. */
static inline double placed_shape_magnitude(const placed_shape *placed)
{
    return greater(dvec_magnitude(dvec_of(placed->box.min)),
                   dvec_magnitude(dvec_of(placed->box.max)));
}

/* A ball is taken to be at its centre as rounded to float, which is all that a world keeps hot. */
static inline dvec placed_shape_ball_centre(const placed_shape *ball)
{
    return dvec_of(dvec_round(ball->place.origin));
}

/* These set every field. */
void placed_shape_of_ball(placed_shape *placed, int dims, const affine *place, float radius);
void placed_shape_of_box(placed_shape *placed, int dims, const affine *place, carom_vec3 half);
void placed_shape_of_corners(placed_shape *placed, int dims, carom_aabb3 box);
void placed_shape_of_triangle(placed_shape *placed, const affine *place, carom_vec3 a, carom_vec3 b,
                              carom_vec3 c);

/* A ball of no radius, which is therefore at `point` as rounded to float. */
static inline void placed_shape_of_point(placed_shape *placed, int dims, dvec point)
{
    const affine place = affine_shift(point);
    placed_shape_of_ball(placed, dims, &place, 0);
}

/* Any shape. `made` is the shape made from `given`; only a type that is built needs one. */
void placed_shape_of_shape(placed_shape *placed, int dims, const affine *place,
                           const carom_shape *given, const shape *made);

/* `box`, but always tight, which may take a search. */
carom_aabb3 placed_shape_tight_box(const placed_shape *placed, work *work);

/* Moves the placed shape's origin, and leaves it as making it there would. */
void placed_shape_move_to(placed_shape *placed, dvec origin);

#endif
