/* The narrow phase: exact tests on shapes of one dimension. It allocates nothing.
 *
 * Each call charges `work` for the parts that it visits, and gives up with any answer
 * once that is spent. Of two shapes, at most one is scenery. "eps" is RELATIVE_EPS times
 * the largest coordinate of the two.
 *
 * A result's `part` is the number of the part at that place, on the target, the obstacle or `b`.
 * It is CAROM_NONE if that shape does not number its parts. */
#ifndef CAROM_SHAPE_NARROW_H
#define CAROM_SHAPE_NARROW_H

#include "shape/placed_shape.h"

/* What a test costs, in units of work. */
enum { RAY_TEST_WORK = 6, CONVEX3_TEST_WORK = 40, CONVEX3_SWEEP_WORK = 100 };

typedef struct narrow_ray {
    dvec origin, dir;
    double max_t;
    bool skip_inside;  /* a shape whose interior holds the origin is missed, not hit at t = 0 */
    bool stops_at_any; /* a shape with parts may give any hit, not only the first */
} narrow_ray;

typedef struct narrow_ray_hit {
    double t;
    dvec normal; /* unit, facing the ray; zero from inside */
    uint32_t part;

    /* Of a shape with parts, and set on a miss too: the ray may have passed one of them by less
     * than GRAZE_WIDTH. */
    bool grazes;
} narrow_ray_hit;

enum { RAY_BUNDLE_SIZE = 64 };

/* Rays that are cast at one shape together, at least one and all in one mode. */
typedef struct ray_bundle {
    uint32_t count;
    narrow_ray rays[RAY_BUNDLE_SIZE];
    narrow_ray_hit hits[RAY_BUNDLE_SIZE]; /* the part of a miss is CAROM_NONE */
    void *room;                           /* as many bytes as the shape's type asks for */
} ray_bundle;

/* What a sweep makes of the obstacle's parts that have a `one_way` of their own. */
typedef enum one_way_parts {
    ONE_WAY_PARTS_OBEYED,
    ONE_WAY_PARTS_PASSED,  /* they are not there */
    ONE_WAY_PARTS_IGNORED, /* they block from every side */
} one_way_parts;

typedef struct narrow_sweep {
    dvec delta;
    double max_t;     /* at most 1. A hit later than this need not be found */
    dvec one_way;     /* unless zero, only hits whose normal points this way count */
    bool wants_point; /* false: the impact's `point` may be left unset */
    one_way_parts one_way_parts;
} narrow_sweep;

typedef struct narrow_impact {
    double t;
    dvec normal; /* the obstacle's, unit; zero if they overlap by more than eps at the start */
    dvec point;  /* where they touch at t */
    /* They meet only corner to corner (in 3D, edge to edge) within eps, as a box does at a seam
     * between tiles. At equal t, a hit that is not goes first. */
    bool at_corner;
    dvec other_normal; /* at such a corner, that of the other face, if it is known; else zero */
    uint32_t part;
} narrow_impact;

/* A side face of a rotated platform is not let through by rounding. */
static inline bool one_way_blocks(dvec one_way, dvec normal)
{
    return dvec_is_zero(one_way) ||
           dvec_dot(one_way, normal) > dvec_magnitude(one_way) * RELATIVE_EPS;
}

/* Moving the first shape by normal * depth leaves the two just touching. */
typedef struct narrow_push {
    dvec normal; /* unit */
    double depth;
    uint32_t part;
} narrow_push;

typedef struct narrow_closest {
    dvec point;
    uint32_t part;
} narrow_closest;

static inline narrow_closest narrow_closest_of_nothing(void)
{
    return (narrow_closest){{INFINITY, INFINITY, INFINITY}, CAROM_NONE};
}

/* Takes one part, with its number; returns false to stop. */
typedef bool (*narrow_part_visitor)(void *user, const placed_shape *part, uint32_t number);

typedef struct narrow_phase {
    /* Whether they are no more than `margin` apart; with 0, whether they touch. Symmetric. */
    bool (*touches)(const placed_shape *a, const placed_shape *b, double margin, work *work);

    bool (*raycast)(const placed_shape *target, const narrow_ray *ray, work *work,
                    narrow_ray_hit *hit);

    /* The shape's nearest point: `point` itself, if that is inside. A shape with nothing in it has
     * `narrow_closest_of_nothing`. */
    narrow_closest (*closest)(const placed_shape *target, dvec point, work *work);

    /* When `mover` would first enter `obstacle`, or cross it if it has no thickness. Touching,
     * sliding along, grazing, and arriving at t = 1 are no hit. */
    bool (*sweep)(const placed_shape *mover, const placed_shape *obstacle,
                  const narrow_sweep *sweep, work *work, narrow_impact *impact);

    /* For shapes that touch: the way out, with a depth of at least 0. */
    narrow_push (*push)(const placed_shape *a, const placed_shape *b, work *work);

    /* For convex shapes and planes, touching or not: as `push`, but where they are apart the depth
     * is minus their distance, and the normal points from b's nearest point to a's. */
    narrow_push (*separation)(const placed_shape *a, const placed_shape *b, work *work);

    /* Visits the convex parts whose boxes meet `region`, each as a shape by itself. A shape that is
     * not `by_parts` is its own one part. */
    void (*each_part)(const placed_shape *whole, const carom_aabb3 *region, work *work,
                      narrow_part_visitor visit, void *user);
} narrow_phase;

extern const narrow_phase narrow_phase_2d;
extern const narrow_phase narrow_phase_3d;

static inline const narrow_phase *narrow_phase_of(int dims)
{
    return dims == 2 ? &narrow_phase_2d : &narrow_phase_3d;
}

#endif
