/* What the sweeps share. A sweep has two moments: when the solids first touch, and when they would
 * be more than the allowance deep. Only a way that reaches the second is a hit, which lets a mover
 * pass along faces and over seams; the hit is then reported at the first. */
#ifndef CAROM_GEOM_CONVEX3_MOTION_H
#define CAROM_GEOM_CONVEX3_MOTION_H

#include "geom/convex3_general.h"

enum {
    /* A grazing way halves its distance with each step; any other needs two or three. */
    MAX_SWEEP_STEPS = 64,
    /* A push at something already touched is judged as if it were at least this many allowances
     * long, so that many tiny ones cannot add up to a way in. */
    SHORTEST_PUSH = 16,
    /* A face approached this many times more slowly than another forms no corner with it. */
    CORNER_SPEED_RATIO = 1024,
};

/* Faces whose normals have a dot product above this form no corner either. */
#define NEARLY_PARALLEL 0.999

typedef struct motion {
    const convex3 *a, *b;
    dvec delta;
    double length;
    double max_t;
    double eps;
    double allowance; /* eps, or less for solids too thin ever to be that deep */
    double instant;   /* the time that the mover takes to go one allowance */
    double horizon;   /* how far the way is followed: 1, or more for a tiny push */
} motion;

static inline void set_allowance(motion *move, double most)
{
    move->allowance = lesser(move->eps, most);
    move->instant = move->length > 0 ? move->allowance / move->length : 0;
    move->horizon = greater(1, SHORTEST_PUSH * move->instant);
}

static inline bool report_overlap(convex3_hit *hit)
{
    *hit = (convex3_hit){0, {0, 0, 0}, false};
    return true;
}

/* `deep_t` is when the mover would be more than the allowance deep. Arriving is no hit, so that
 * must come before the end of the way, unless it touches from the start. */
static inline bool report(const motion *move, convex3_hit touch, double deep_t, convex3_hit *hit)
{
    /* Only a gap that rounding the mover's place can leave is a touch. With all of eps, a small
     * mover would come to rest well above a wide floor. */
    double rounding = lesser(move->allowance, move->a->magnitude * RELATIVE_EPS);
    if (touch.t * move->length <= rounding) touch.t = 0;
    if (touch.t > move->max_t || (deep_t >= 1 && touch.t > 0)) return false;
    *hit = touch;
    return true;
}

/* Turns the slab so that the mover goes from `low` toward `high`, and returns how fast. */
static inline double face_motion(slab *way, dvec delta)
{
    double speed = dvec_dot(way->axis, delta);
    if (speed < 0) *way = (slab){dvec_scale(way->axis, -1), -way->high, -way->low};
    return fabs(speed);
}

static inline convex3_gap gap_at(const motion *move, double t)
{
    return convex3_core_gap(move->a, dvec_scale(move->delta, t), move->b, INFINITY);
}

static inline double closing_speed(const motion *move, const convex3_gap *gap)
{
    return -dvec_dot(gap->apart, move->delta) / gap->distance;
}

/* Most triangles near a way are ruled out by their planes alone. */
static inline bool kept_off_by_a_face(const motion *move)
{
    for (int i = 0; i < move->b->face_count; i++) {
        slab way = convex3_slab(move->a, move->b, move->b->faces[i]);
        double speed = face_motion(&way, move->delta);
        if (way.high <= move->allowance || way.low + move->allowance >= speed * move->horizon ||
            way.low > speed * (move->max_t + move->instant)) {
            return true;
        }
    }
    return false;
}

/* For solids too thin to be inside each other, which `sheet` lies across. */
bool sweep_across(const motion *move, slab sheet, double speed, convex3_hit *hit);

/* For solids with next to no radius, of which one is a hull or a cylinder and neither a plane. */
bool sweep_general(motion *move, convex3_hit *hit);

#endif
