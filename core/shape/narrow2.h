/* Single convex shapes in the 2D narrow phase. Its files stand on this one, and each calls only
 * those after it: narrow2.c, narrow2_sweep.c, narrow2_parts_sweep.c and narrow2_parts_push.c,
 * narrow2_parts.c. */
#ifndef CAROM_SHAPE_NARROW2_H
#define CAROM_SHAPE_NARROW2_H

#include "geom/convex2.h"
#include "shape/narrow.h"

static inline double narrow2_eps(const placed_shape *a, const placed_shape *b)
{
    return RELATIVE_EPS *
           greater(dbox2_magnitude(dbox2_drop(&a->box)), dbox2_magnitude(dbox2_drop(&b->box)));
}

/* Whether the shape is an upright box grown by its `world_radius`, as a ball and an upright
 * capsule are. If so, `core` gets that box. */
static inline bool narrow2_core_box(const placed_shape *placed, dbox2 *core)
{
    if (placed->upright) {
        *core = dbox2_drop(&placed->box);
        return true;
    }
    if (placed->stretched) return false;
    if (placed->type == CAROM_SHAPE_BALL) {
        dvec2 centre = dvec2_drop(placed_shape_ball_centre(placed));
        *core = (dbox2){centre, centre};
        return true;
    }
    if (placed->type != CAROM_SHAPE_CAPSULE) return false;
    dvec2 a = affine_point2(&placed->place, dvec2_drop(dvec_of(placed->points[0])));
    dvec2 b = affine_point2(&placed->place, dvec2_drop(dvec_of(placed->points[1])));
    *core = dbox2_with((dbox2){a, a}, b);
    return a.x == b.x || a.y == b.y;
}

static inline oriented_box narrow2_oriented_box(const placed_shape *box)
{
    const affine *place = &box->place;
    return (oriented_box){dvec2_drop(place->origin), dvec2_drop(place->x), dvec2_drop(place->y),
                          dvec2_drop(dvec_of(box->points[0]))};
}

/* For a shape that is not `concave`, which must outlast the result. */
static inline void narrow2_convex(convex2 *convex, const placed_shape *placed, work *work)
{
    placed->descriptor->convex2(convex, placed);
    work_spend(work, 4 * (uint64_t)convex->count);
}

/* The cost of one walk round a convex shape and an edge. */
static inline uint64_t narrow2_walk_work(const convex2 *convex)
{
    return 4 * (uint64_t)convex->count + 8;
}

/* From no further than `noise` outside, a ray starts inside: t is 0, and so is the normal. */
static inline bool narrow2_cast_at_convex(const convex2 *convex, dvec2 origin, dvec2 dir,
                                          double noise, impact2 *impact)
{
    convex2 start;
    convex2_of_point(&start, origin, 0);
    gap2 gap = convex2_gap(&start, (dvec2){0, 0}, convex, NULL);
    if (gap.distance <= noise) {
        *impact = (impact2){.t = 0};
        return true;
    }
    return dvec2_dot(gap.normal, dir) < 0 && convex2_first_touch(&start, dir, convex, impact);
}

#endif
