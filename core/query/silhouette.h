/* Points spread over a target as an eye sees it. The first lie on its silhouette, so that whatever
 * shows past a straight edge of cover has one of them in it; the rest fill the middle. Each is a
 * point of the target, grown by the margin, so none of a hidden target is in sight. */
#ifndef CAROM_QUERY_SILHOUETTE_H
#define CAROM_QUERY_SILHOUETTE_H

#include "geom/convex3.h"
#include "shape/narrow.h"

enum { SILHOUETTE_MAX_RIM = 48 };

/* An eye that is outside a target. */
typedef struct sight_target {
    const placed_shape *placed;
    convex3 convex; /* in 3D; its radius includes the margin */
    double margin;
    dvec eye;
    dvec axis;       /* unit, toward the nearest point */
    double distance; /* to that point, less the margin; above 0 */
    work *work;
} sight_target;

/* In 3D: a unit vector across the line of sight. It is level if it can be, since most targets are
 * upright. */
static inline dvec sight_target_sideways(const sight_target *target)
{
    dvec pole = fabs(target->axis.y) < 0.9 ? (dvec){0, 1, 0} : (dvec){1, 0, 0};
    return dvec_unit(dvec_cross(target->axis, pole));
}

/* All points are measured from the eye. */
typedef struct silhouette {
    const sight_target *target;
    uint32_t count, rim_count;
    dvec rim[SILHOUETTE_MAX_RIM]; /* in order around it */

    double angles[2]; /* 2D: of the two rim points from the axis, as pseudo-angles */

    dvec middle;                      /* 3D: of the rim */
    double areas[SILHOUETTE_MAX_RIM]; /* 3D: running sums over the fan from `middle` */
} silhouette;

void silhouette_trace(silhouette *silhouette, const sight_target *target, uint32_t count);

/* The way to a sample, which is cheaper to find than the sample. On the rim it is the sample. */
dvec silhouette_way(const silhouette *silhouette, uint32_t number);

/* The sample on that way: where the eye would see the target. */
dvec silhouette_sample(const silhouette *silhouette, uint32_t number, dvec way);

#endif
