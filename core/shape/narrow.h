/* The narrow phase: exact tests on shapes of one dimension. It allocates nothing.
 *
 * Each call charges `work` for the edges and triangles that it visits, and gives up with any answer
 * once that is spent. Of two shapes, at most one is a plane or a mesh. "eps" is RELATIVE_EPS times
 * the largest coordinate of the two. */
#ifndef CAROM_SHAPE_NARROW_H
#define CAROM_SHAPE_NARROW_H

#include "shape/placed_shape.h"

typedef struct narrow_ray {
    dvec origin, dir;
    double max_t;
    bool skip_inside; /* a placed shape whose interior holds the origin is missed, not hit at t = 0
                       */
} narrow_ray;

typedef struct narrow_ray_hit {
    double t;
    dvec normal;   /* unit, facing the ray; zero from inside */
    uint32_t part; /* a mesh's triangle, otherwise CAROM_NONE */
} narrow_ray_hit;

typedef struct narrow_sweep {
    dvec delta;
    double max_t;     /* at most 1. A hit later than this need not be found */
    dvec one_way;     /* unless zero, only hits whose normal points this way count */
    bool wants_point; /* false: the impact's `point` may be left unset */
} narrow_sweep;

typedef struct narrow_impact {
    double t;
    dvec normal; /* the obstacle's, unit; zero if they overlap by more than eps at the start */
    dvec point;  /* where they touch at t */
    /* They meet only corner to corner (in 3D, edge to edge) within eps, as a box does at a seam
     * between tiles. At equal t, a hit that is not goes first. */
    bool at_corner;
    dvec other_normal; /* at such a corner, that of the other face, if it is known; else zero */
} narrow_impact;

/* Moving the first placed shape by normal * depth leaves the two just touching. */
typedef struct narrow_push {
    dvec normal; /* unit */
    double depth;
} narrow_push;

/* Takes one piece; returns false to stop. */
typedef bool (*narrow_piece_visitor)(void *user, const placed_shape *piece);

typedef struct narrow_phase {
    /* Whether they are no more than `margin` apart; with 0, whether they touch. Symmetric. */
    bool (*touches)(const placed_shape *a, const placed_shape *b, double margin, work *work);

    bool (*raycast)(const placed_shape *target, const narrow_ray *ray, work *work,
                    narrow_ray_hit *hit);

    /* The placed shape's nearest point: `point` itself, if that is inside. */
    dvec (*closest)(const placed_shape *target, dvec point, work *work);

    /* When `mover` would first enter `obstacle`, or cross it if it has no thickness. Touching,
     * sliding along, grazing, and arriving at t = 1 are no hit. */
    bool (*sweep)(const placed_shape *mover, const placed_shape *obstacle,
                  const narrow_sweep *sweep, work *work, narrow_impact *impact);

    /* For shapes that touch: the way out, with a depth of at least 0. */
    narrow_push (*push)(const placed_shape *a, const placed_shape *b, work *work);

    /* For convex shapes and planes, touching or not: as `push`, but where they are apart the depth
     * is minus their distance, and the normal points from b's nearest point to a's. */
    narrow_push (*separation)(const placed_shape *a, const placed_shape *b, work *work);

    /* Visits the convex pieces of the placed shape whose boxes meet `region`: the edges of a chain
     * or a concave or many-sided polygon as segments, a mesh's triangles, or else the placed shape
     * itself. */
    void (*each_piece)(const placed_shape *whole, const carom_aabb3 *region, work *work,
                       narrow_piece_visitor visit, void *user);
} narrow_phase;

extern const narrow_phase narrow_phase_2d;
extern const narrow_phase narrow_phase_3d;

static inline const narrow_phase *narrow_phase_of(int dims)
{
    return dims == 2 ? &narrow_phase_2d : &narrow_phase_3d;
}

#endif
