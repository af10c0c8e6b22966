/* What the convex3 files share about hulls and cylinders. Those have too many separating axes to
 * list, so a pair with one in it is known only by its support function: the furthest point along
 * any direction. */
#ifndef CAROM_GEOM_CONVEX3_GENERAL_H
#define CAROM_GEOM_CONVEX3_GENERAL_H

#include "geom/convex3.h"
#include "geom/hull3.h"

/* Unit vectors whose dot product is within this of 1 point the same way. */
#define SAME_WAY 0x1p-44

/* ---- In convex3_hull.c ---- */

dvec hull_furthest_point(const convex3 *hull, dvec dir);
dvec hull_face_normal(const convex3 *hull, uint32_t face);
bool hull_match_face(const convex3 *hull, dvec *normal);
bool hull_raycast(const convex3 *hull, dvec origin, dvec dir, double max_t, convex3_hit *hit);

/* The radius of some ball that fits inside. */
double hull_inradius(const convex3 *hull);

/* ---- In convex3_cylinder.c ---- */

dvec cylinder_furthest_point(const convex3 *cylinder, dvec dir);
bool cylinder_match_side(const convex3 *cylinder, dvec *normal);
bool cylinder_raycast(const convex3 *cylinder, dvec origin, dvec dir, double max_t,
                      convex3_hit *hit);

/* From `point` to the cylinder's nearest point. */
dvec cylinder_way_from(const convex3 *cylinder, dvec point);

/* The gap between two cores once each cylinder among them is shrunk to its axis. */
convex3_gap cylinder_axes_gap(const convex3 *a, dvec shift, const convex3 *b);

/* The gap between the cores, if they are apart and each cylinder is nearest at its side. */
bool cylinder_side_gap(const convex3 *a, dvec shift, const convex3 *b, convex3_gap *gap);

/* ---- Any core ---- */

/* The part of `v` that is square to a unit axis, however short that comes out. */
static inline dvec square_to(dvec axis, dvec v)
{
    return dvec_cross(axis, dvec_cross(v, axis));
}

/* The unit vector square to a unit axis that is nearest to +x, or else to +y. */
static inline dvec way_off_axis(dvec axis)
{
    dvec wanted = fabs(axis.x) < 1 - RELATIVE_EPS ? (dvec){1, 0, 0} : (dvec){0, 1, 0};
    return dvec_unit(square_to(axis, wanted));
}

/* A point of the core that is furthest along `dir`. */
static inline dvec furthest_point(const convex3 *convex, dvec dir)
{
    dvec point = convex->points[0];
    if (convex->core == CONVEX3_BOX) {
        for (int i = 0; i < 3; i++) {
            double ahead = dvec_dot(convex->faces[i], dir);
            if (ahead != 0)
                point = dvec_along(point, convex->faces[i], copysign(convex->half[i], ahead));
        }
        return point;
    }
    if (convex3_is_general(convex)) {
        return convex->core == CONVEX3_HULL ? hull_furthest_point(convex, dir)
                                            : cylinder_furthest_point(convex, dir);
    }
    for (int i = 1; i < convex3_point_count(convex); i++) {
        if (dvec_dot(dvec_sub(convex->points[i], point), dir) > 0) point = convex->points[i];
    }
    return point;
}

/* ---- Pairs ---- */

static inline bool either_is_general(const convex3 *a, const convex3 *b)
{
    return convex3_is_general(a) || convex3_is_general(b);
}

static inline bool either_is_cylinder(const convex3 *a, const convex3 *b)
{
    return a->core == CONVEX3_CYLINDER || b->core == CONVEX3_CYLINDER;
}

/* Charges for this many steps of a search, each of which finds a furthest point of both. Returns
 * false once the work is spent. */
static inline bool spend_steps(const convex3 *a, const convex3 *b, uint64_t steps)
{
    enum { STEP_WORK = 24 };
    work *work = a->work ? a->work : b->work;
    uint64_t each = STEP_WORK;
    if (a->core == CONVEX3_HULL) each += point_tree_work(&a->hull->corners);
    if (b->core == CONVEX3_HULL) each += point_tree_work(&b->hull->corners);
    return !work || work_spend(work, steps * each);
}

/* Whether the normal that b gives a is that of a face of either. If so it is made exactly that. */
static inline bool match_either_face(const convex3 *a, const convex3 *b, dvec *normal)
{
    if (convex3_match_face(b, normal)) return true;
    dvec back = dvec_scale(*normal, -1);
    if (!convex3_match_face(a, &back)) return false;
    *normal = dvec_scale(back, -1);
    return true;
}

/* ---- In convex3_depth.c ---- */

/* As convex3_separation, with a moved by `shift`. Once the depth is sure to be more than `enough`,
 * any answer that says so may come back. */
convex3_push general_separation(const convex3 *a, dvec shift, const convex3 *b, double enough);

/* Whether, seen along the unit vector `line`, the cores overlap by more than `depth` every way. */
bool outlines_overlap(const convex3 *a, const convex3 *b, dvec line, double depth);

/* Three unit axes at right angles, along which the two cores together are about their longest, and
 * last about their thinnest. */
void find_principal_axes(const convex3 *a, const convex3 *b, dvec axes[3]);

#endif
