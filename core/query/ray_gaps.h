/* Whether a ray may have slipped between flush bodies. It then misses both by a hair, so the bodies
 * that it misses are compared with each other, and only a pair that it grazes costs a search. */
#ifndef CAROM_QUERY_RAY_GAPS_H
#define CAROM_QUERY_RAY_GAPS_H

#include "geom/box2.h"
#include "query/seam.h"

typedef struct ray_gaps {
    seam_candidates passed; /* the bodies that it may have grazed; none is overwritten */
    uint32_t sifted;        /* the first so many of those are known to be near it */
    double until;           /* it is past every gap by this time; negative if there is none */
} ray_gaps;

static inline void ray_gaps_clear(ray_gaps *gaps)
{
    gaps->passed.count = gaps->sifted = 0;
    gaps->until = -1;
}

/* For a body that the ray is known to graze. */
void ray_gaps_add_grazed(ray_gaps *gaps, const selector *selector, const narrow_ray *ray,
                         uint32_t slot);

/* For one with no parts, which the ray misses by any distance. */
void ray_gaps_add_missed(ray_gaps *gaps, const selector *selector, const narrow_ray *ray,
                         uint32_t slot, const placed_shape *body);

/* These two are for a ray that misses. */

static inline bool ray_grazes_ball(const narrow_ray *ray, dvec centre, double radius)
{
    dvec aside = dvec_cross(dvec_sub(centre, ray->origin), ray->dir);
    double reach = radius + (dvec_magnitude(centre) + radius) * (GRAZE_WIDTH * RELATIVE_EPS);
    double speed_squared = dvec_dot(ray->dir, ray->dir);
    double aside_squared = dvec_dot(aside, aside);
    return aside_squared <= reach * reach * speed_squared &&
           aside_squared > radius * radius * speed_squared;
}

static inline bool ray_grazes_oriented_box(const narrow_ray *ray, const oriented_box *box)
{
    dvec2 dir = dvec2_drop(ray->dir);
    double aside = fabs(dvec2_cross(dir, dvec2_sub(box->centre, dvec2_drop(ray->origin))));
    double reach =
        box->half.x * fabs(dvec2_cross(dir, box->x)) + box->half.y * fabs(dvec2_cross(dir, box->y));
    double size = dvec2_magnitude(box->centre) + box->half.x + box->half.y;
    return fabs(aside - reach) <= size * (GRAZE_WIDTH * RELATIVE_EPS) * dvec2_magnitude(dir);
}

/* Where flush bodies first pinch the ray, if that is by `until`. The slot, or NO_SLOT. */
uint32_t ray_find_pinch(const selector *selector, const narrow_ray *ray, double until,
                        narrow_ray_hit *hit);

#endif
