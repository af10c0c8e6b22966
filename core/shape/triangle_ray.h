/* A ray's first hit among the triangles of one shape. It works on bare corners, which saves making
 * a convex form for each. */
#ifndef CAROM_SHAPE_TRIANGLE_RAY_H
#define CAROM_SHAPE_TRIANGLE_RAY_H

#include "shape/local_frame.h"
#include "shape/narrow.h"

/* What the rays at one shape have in common. */
typedef struct triangle_target {
    local_frame frame;
    double magnitude;
} triangle_target;

static inline triangle_target triangle_target_of(const placed_shape *whole)
{
    return (triangle_target){local_frame_of(&whole->place), placed_shape_magnitude(whole)};
}

typedef struct triangle_ray {
    const narrow_ray *ray;
    const local_frame *frame;
    double hair;          /* how wide the triangles' edges are, in world space */
    narrow_ray_hit first; /* so far; its t bounds the search */
} triangle_ray;

static inline void triangle_ray_start(triangle_ray *cast, const triangle_target *target,
                                      const narrow_ray *ray)
{
    cast->ray = ray;
    cast->frame = &target->frame;
    cast->hair = greater(target->magnitude, dvec_magnitude(ray->origin)) * RELATIVE_HAIR;
    cast->first = (narrow_ray_hit){ray->max_t, {0, 0, 0}, CAROM_NONE, false};
}

/* In the shape's own space: how far to each side of the ray the triangles must be tried. */
static inline double triangle_ray_reach(const triangle_ray *cast)
{
    return cast->hair / HAIR_PER_EPS * cast->frame->shrink;
}

/* The corners are in the shape's own space. At equal t, the lowest part is kept. */
static inline void triangle_ray_try(triangle_ray *cast, const carom_vec3 local[3], uint32_t part)
{
    const narrow_ray *ray = cast->ray;
    dvec corners[3];
    for (int i = 0; i < 3; i++) {
        corners[i] = dvec_sub(world_point(cast->frame, dvec_of(local[i])), ray->origin);
    }
    double t = ray_meets_triangle(ray->dir, ray->max_t, corners, cast->hair);
    cast->first.grazes |= t == RAY_GRAZES;
    if (t < 0 || t > cast->first.t || (t == cast->first.t && part > cast->first.part)) return;
    cast->first.t = t;
    cast->first.normal = triangle_area_normal(corners[0], corners[1], corners[2]);
    cast->first.part = part;
}

/* Whether the search may stop, as any hit will do and there is one. */
static inline bool triangle_ray_is_done(const triangle_ray *cast)
{
    return cast->ray->stops_at_any && cast->first.part != CAROM_NONE;
}

/* False on a miss, when the hit's part is CAROM_NONE. */
static inline bool triangle_ray_finish(const triangle_ray *cast, narrow_ray_hit *hit)
{
    hit->part = cast->first.part;
    hit->grazes = cast->first.grazes;
    if (hit->part == CAROM_NONE) return false;
    hit->t = cast->first.t;
    hit->normal = normal_facing(cast->first.normal, cast->ray->dir);
    return true;
}

#endif
