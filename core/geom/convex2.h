/* The one general routine of the plane. A convex shape is a ring of corners grown by a radius: one
 * corner makes a ball and two a capsule. Every question about two of them is answered by walking
 * once round their Minkowski difference, which is exact, never iterates and needs no memory. */
#ifndef CAROM_GEOM_CONVEX2_H
#define CAROM_GEOM_CONVEX2_H

#include "geom/box2.h"

enum { CONVEX2_OWN_CORNERS = 66 };

/* Too large to clear or copy: fill one in place. Repeated and collinear corners are fine. */
typedef struct convex2 {
    uint32_t count;
    bool clockwise;
    double radius;
    const carom_vec2 *ring; /* unless NULL, the corners are these, placed by `place` */
    const affine *place;
    dvec2 corners[CONVEX2_OWN_CORNERS];
} convex2;

/* The caller then writes that many `corners`. */
static inline void convex2_start(convex2 *convex, uint32_t count, double radius)
{
    convex->count = count;
    convex->clockwise = false;
    convex->radius = radius;
    convex->ring = NULL;
}

static inline void convex2_of_point(convex2 *convex, dvec2 centre, double radius)
{
    convex2_start(convex, 1, radius);
    convex->corners[0] = centre;
}

static inline void convex2_of_edge(convex2 *convex, dvec2 a, dvec2 b, double radius)
{
    convex2_start(convex, 2, radius);
    convex->corners[0] = a;
    convex->corners[1] = b;
}

static inline void convex2_of_box(convex2 *convex, dbox2 box)
{
    convex2_start(convex, 4, 0);
    convex->corners[0] = box.min;
    convex->corners[1] = (dvec2){box.max.x, box.min.y};
    convex->corners[2] = box.max;
    convex->corners[3] = (dvec2){box.min.x, box.max.y};
}

void convex2_of_oriented_box(convex2 *convex, const oriented_box *box);

/* `ring` and `place` must outlast it. */
void convex2_of_ring(convex2 *convex, const carom_vec2 *ring, uint32_t count, const affine *place);

/* Counter-clockwise, whichever way they are stored. */
static inline dvec2 convex2_corner(const convex2 *convex, uint32_t index)
{
    if (convex->clockwise) index = convex->count - 1 - index;
    if (!convex->ring) return convex->corners[index];
    return affine_point2(convex->place, dvec2_of(convex->ring[index]));
}

typedef struct extent {
    double low, high;
} extent;

/* Its shadow on a unit axis. */
extent convex2_extent(const convex2 *convex, dvec2 axis);

dbox2 convex2_bounds(const convex2 *convex);

/* The mean of the corners, which is inside. */
dvec2 convex2_middle(const convex2 *convex);

/* The gap once `a` is moved by `shift`. Equal ways out prefer x to y, then the positive way. Unless
 * NULL, `point` gets the point of `b`'s outline where the gap is measured. */
gap2 convex2_gap(const convex2 *a, dvec2 shift, const convex2 *b, dvec2 *point);

/* When `a`, moving along `dir` without end, first touches `b`. They must start apart and closing.
 * Sets `t` and `normal` alone. */
bool convex2_first_touch(const convex2 *a, dvec2 dir, const convex2 *b, impact2 *impact);

/* Whether the line of motion, which must not be zero, does more than graze `b` by `eps`. */
bool convex2_is_in_line(const convex2 *a, dvec2 delta, const convex2 *b, double eps);

/* `a` moving by `delta`. Touching is no hit; passing right
 * through is a hit however thin they are. */
bool convex2_sweep(const convex2 *a, dvec2 delta, const convex2 *b, leeway leeway, impact2 *impact);

#endif
