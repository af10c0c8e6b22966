/* What the files of the 2D narrow phase share. A figure is worked on either whole, as one convex
 * shape, or edge by edge through its outline. */
#ifndef CAROM_SHAPE_FLAT_H
#define CAROM_SHAPE_FLAT_H

#include "geom/convex2.h"
#include "shape/narrow.h"
#include "shape/outline.h"

/* A convex polygon with more corners than this is quicker to search than to walk round. */
enum { FLAT_MOST_WALKED = 32 };

static inline const outline *flat_outline(const figure *figure)
{
    bool has_one = figure->type == CAROM_SHAPE_POLYGON || figure->type == CAROM_SHAPE_CHAIN;
    return has_one ? figure->shape->outline : NULL;
}

static inline bool flat_is_convex(const figure *figure)
{
    return !flat_outline(figure) || flat_outline(figure)->convex;
}

static inline bool flat_goes_by_edges(const figure *figure)
{
    const outline *outline = flat_outline(figure);
    return outline && (!outline->convex || outline->point_count > FLAT_MOST_WALKED);
}

static inline double flat_eps(const figure *a, const figure *b)
{
    return RELATIVE_EPS *
           greater(dbox2_magnitude(dbox2_drop(&a->box)), dbox2_magnitude(dbox2_drop(&b->box)));
}

/* Whether the figure is an upright box grown by its `world_radius`, as a ball and an upright
 * capsule are. If so, `core` gets that box. */
static inline bool flat_core_box(const figure *figure, dbox2 *core)
{
    if (figure->upright) {
        *core = dbox2_drop(&figure->box);
        return true;
    }
    if (figure->stretched) return false;
    if (figure->type == CAROM_SHAPE_BALL) {
        dvec2 centre = dvec2_drop(figure_ball_centre(figure));
        *core = (dbox2){centre, centre};
        return true;
    }
    if (figure->type != CAROM_SHAPE_CAPSULE) return false;
    dvec2 a = affine_point2(&figure->place, dvec2_drop(dvec_of(figure->points[0])));
    dvec2 b = affine_point2(&figure->place, dvec2_drop(dvec_of(figure->points[1])));
    *core = dbox2_with((dbox2){a, a}, b);
    return a.x == b.x || a.y == b.y;
}

static inline turned_box flat_turned_box(const figure *box)
{
    const affine *place = &box->place;
    return (turned_box){dvec2_drop(place->origin), dvec2_drop(place->x), dvec2_drop(place->y),
                        dvec2_drop(dvec_of(box->points[0]))};
}

/* ---- flat_parts.c ---- */

/* For a convex figure, which must outlast the result. */
void flat_convex(convex2 *convex, const figure *figure, work *work);

/* Takes one edge or part; returns false to stop. */
typedef bool (*flat_edge_visitor)(void *user, const outline_edge *edge);
typedef bool (*flat_part_visitor)(void *user, const convex2 *part);

/* Visits the edges of a polygon or chain whose boxes meet `region`. False if it was stopped. */
bool flat_each_edge(const figure *figure, dbox2 region, work *work, flat_edge_visitor visit,
                    void *user);

/* The same for any figure: those edges if it goes by edges, or else the whole of it. */
bool flat_each_part(const figure *figure, dbox2 region, work *work, flat_part_visitor visit,
                    void *user);

/* The cost of one walk round a part and an edge. */
static inline uint64_t flat_walk_work(const convex2 *part)
{
    return 4 * (uint64_t)part->count + 8;
}

/* ---- flat_outline.c: each `edged` is a polygon or a chain ---- */

/* In or on a polygon, by the even-odd rule. A chain contains nothing. */
bool flat_outline_contains(const figure *edged, dvec2 point, work *work);

/* The nearest point of the edges. `edge` gets the one that it is on. */
dvec2 flat_outline_nearest(const figure *edged, dvec2 point, work *work, outline_edge *edge);

/* Sets the unit normal that points out of a polygon, where `edge` is nearest to `point`. Returns
 * false if either would do, as on a spike of no width. */
bool flat_outline_outward(const figure *edged, const outline_edge *edge, dvec2 point, work *work,
                          dvec2 *normal);

/* The edges alone. `normal` faces the ray. */
bool flat_outline_raycast(const figure *edged, const narrow_ray *ray, work *work, impact2 *hit);

bool flat_outline_touches(const figure *other, const figure *edged, double margin, work *work);

/* Of two figures, at least one of which goes by edges: whether to search the edges of `a` for each
 * part of `b`, rather than the other way round. */
bool flat_searches_first(const figure *a, const figure *b);

/* ---- flat_push.c ---- */

/* For figures that touch, and are not both convex. */
gap2 flat_outline_push(const figure *a, const figure *b, work *work);

/* ---- flat_sweep.c ---- */

bool flat_sweep(const figure *mover, const figure *obstacle, const narrow_sweep *sweep, work *work,
                narrow_impact *impact);

#endif
