/* A figure is a shape placed in the world: what the narrow phase works on. It is a plain value that
 * is quick to make and owns nothing. */
#ifndef CAROM_SHAPE_FIGURE_H
#define CAROM_SHAPE_FIGURE_H

#include "geom/affine.h"
#include "shape/shape.h"

typedef struct figure {
    carom_shape_type type;
    int dims;
    affine place;

    /* In local space. A box has its half size in points[0]; a capsule, segment or triangle has its
     * corners; a plane has its normal and then its point. */
    carom_vec3 points[3];
    float radius;
    const shape *shape; /* of a polygon, chain or mesh */

    /* Tight in world space and rounded to nearest; z is 0 in 2D. A plane's is +-FLT_MAX, and
     * a turned mesh's may be loose. */
    carom_aabb3 box;
    float world_radius; /* `radius` as scaled; 0 if stretched */
    bool stretched;     /* an uneven scale has made the radius an ellipse */
    bool upright;       /* an unturned box, whose corners are exactly those of `box` */
} figure;

/* A ball is taken to be at its centre as rounded to float, which is all that a world keeps hot. */
static inline dvec figure_ball_centre(const figure *ball)
{
    return dvec_of(dvec_round(ball->place.origin));
}

/* These set every field. */
void figure_of_ball(figure *figure, int dims, const affine *place, float radius);
void figure_of_box(figure *figure, int dims, const affine *place, carom_vec3 half);
void figure_of_corners(figure *figure, int dims, carom_aabb3 box);

/* Any shape. `made` is the shape made from `given`; only a polygon, chain or mesh needs one. */
void figure_of_shape(figure *figure, int dims, const affine *place, const carom_shape *given,
                     const shape *made);

/* `box`, but tight for a turned mesh too, which takes a search. */
carom_aabb3 figure_tight_box(const figure *figure, work *work);

/* Moves the figure's origin, and leaves it as making it there would. */
void figure_move_to(figure *figure, dvec origin);

#endif
