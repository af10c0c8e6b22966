/* A shape placed in the world: what the narrow phase works on. It is a plain value that
 * is quick to make and owns nothing. */
#ifndef CAROM_SHAPE_PLACED_SHAPE_H
#define CAROM_SHAPE_PLACED_SHAPE_H

#include "geom/affine.h"
#include "shape/shape.h"

typedef struct placed_shape {
    carom_shape_type type;
    int dims;
    affine place;

    /* In local space. A box has its half size in points[0]; a capsule, segment or triangle has its
     * corners; a plane has its normal and then its point. */
    carom_vec3 points[3];
    float radius;
    const shape *shape; /* of a polygon, chain or mesh */

    /* Tight in world space and rounded to nearest; z is 0 in 2D. A plane's is +-FLT_MAX, and
     * a rotated mesh's may be loose. */
    carom_aabb3 box;
    float world_radius; /* `radius` as scaled; 0 if stretched */
    bool stretched;     /* an uneven scale has made the radius an ellipse */
    bool upright;       /* an unrotated box, whose corners are exactly those of `box` */
} placed_shape;

/* A ball is taken to be at its centre as rounded to float, which is all that a world keeps hot. */
static inline dvec placed_shape_ball_centre(const placed_shape *ball)
{
    return dvec_of(dvec_round(ball->place.origin));
}

/* These set every field. */
void placed_shape_of_ball(placed_shape *placed, int dims, const affine *place, float radius);
void placed_shape_of_box(placed_shape *placed, int dims, const affine *place, carom_vec3 half);
void placed_shape_of_corners(placed_shape *placed, int dims, carom_aabb3 box);

/* Any shape. `made` is the shape made from `given`; only a polygon, chain or mesh needs one. */
void placed_shape_of_shape(placed_shape *placed, int dims, const affine *place,
                           const carom_shape *given, const shape *made);

/* `box`, but tight for a rotated mesh too, which takes a search. */
carom_aabb3 placed_shape_tight_box(const placed_shape *placed, work *work);

/* Moves the placed shape's origin, and leaves it as making it there would. */
void placed_shape_move_to(placed_shape *placed, dvec origin);

#endif
