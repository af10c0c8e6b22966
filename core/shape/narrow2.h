/* What the files of the 2D narrow phase share. A placed shape is worked on either whole, as one
 * convex shape, or edge by edge through its outline. */
#ifndef CAROM_SHAPE_NARROW2_H
#define CAROM_SHAPE_NARROW2_H

#include "geom/convex2.h"
#include "shape/narrow.h"
#include "shape/outline.h"

/* A convex polygon with more corners than this is quicker to search than to walk round. */
enum { NARROW2_MAX_WALKED = 32 };

static inline const outline *narrow2_outline(const placed_shape *placed)
{
    bool has_one = placed->type == CAROM_SHAPE_POLYGON || placed->type == CAROM_SHAPE_CHAIN;
    return has_one ? placed->shape->outline : NULL;
}

static inline bool narrow2_is_convex(const placed_shape *placed)
{
    return !narrow2_outline(placed) || narrow2_outline(placed)->convex;
}

static inline bool narrow2_goes_by_edges(const placed_shape *placed)
{
    const outline *outline = narrow2_outline(placed);
    return outline && (!outline->convex || outline->point_count > NARROW2_MAX_WALKED);
}

static inline double narrow2_eps(const placed_shape *a, const placed_shape *b)
{
    return RELATIVE_EPS *
           greater(dbox2_magnitude(dbox2_drop(&a->box)), dbox2_magnitude(dbox2_drop(&b->box)));
}

/* Whether the placed shape is an upright box grown by its `world_radius`, as a ball and an upright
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

/* ---- narrow2_parts.c ---- */

/* For a convex placed shape, which must outlast the result. */
void narrow2_convex(convex2 *convex, const placed_shape *placed, work *work);

/* Takes one edge or part; returns false to stop. */
typedef bool (*narrow2_edge_visitor)(void *user, const outline_edge *edge);
typedef bool (*narrow2_part_visitor)(void *user, const convex2 *part);

/* Visits the edges of a polygon or chain whose boxes meet `region`. False if it was stopped. */
bool narrow2_each_edge(const placed_shape *placed, dbox2 region, work *work,
                       narrow2_edge_visitor visit, void *user);

/* The same for any placed shape: those edges if it goes by edges, or else the whole of it. */
bool narrow2_each_part(const placed_shape *placed, dbox2 region, work *work,
                       narrow2_part_visitor visit, void *user);

/* The cost of one walk round a part and an edge. */
static inline uint64_t narrow2_walk_work(const convex2 *part)
{
    return 4 * (uint64_t)part->count + 8;
}

/* ---- narrow2_outline.c: each `edged` is a polygon or a chain ---- */

/* In or on a polygon, by the even-odd rule. A chain contains nothing. */
bool narrow2_outline_contains(const placed_shape *edged, dvec2 point, work *work);

/* The nearest point of the edges. `edge` gets the one that it is on. */
dvec2 narrow2_outline_nearest(const placed_shape *edged, dvec2 point, work *work,
                              outline_edge *edge);

/* Sets the unit normal that points out of a polygon, where `edge` is nearest to `point`. Returns
 * false if either would do, as on a spike of no width. */
bool narrow2_outline_outward(const placed_shape *edged, const outline_edge *edge, dvec2 point,
                             work *work, dvec2 *normal);

/* The edges alone. `normal` faces the ray. */
bool narrow2_outline_raycast(const placed_shape *edged, const narrow_ray *ray, work *work,
                             impact2 *hit);

bool narrow2_outline_touches(const placed_shape *other, const placed_shape *edged, double margin,
                             work *work);

/* Of two shapes, at least one of which goes by edges: whether to search the edges of `a` for each
 * part of `b`, rather than the other way round. */
bool narrow2_searches_first(const placed_shape *a, const placed_shape *b);

/* ---- narrow2_push.c ---- */

/* For shapes that touch, and are not both convex. */
gap2 narrow2_outline_push(const placed_shape *a, const placed_shape *b, work *work);

/* ---- narrow2_sweep.c ---- */

bool narrow2_sweep(const placed_shape *mover, const placed_shape *obstacle,
                   const narrow_sweep *sweep, work *work, narrow_impact *impact);

#endif
