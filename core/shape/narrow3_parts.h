/* The 3D narrow phase between a shape with parts, `whole`, and a convex one. */
#ifndef CAROM_SHAPE_NARROW3_PARTS_H
#define CAROM_SHAPE_NARROW3_PARTS_H

#include "shape/narrow.h"
#include "shape/parts.h"

bool parts3_touch(const placed_shape *whole, const convex3 *other, double margin, work *work);
bool parts3_raycast(const placed_shape *whole, const narrow_ray *ray, work *work,
                    narrow_ray_hit *hit);
narrow_closest parts3_closest(const placed_shape *whole, dvec point, work *work);

typedef struct parts3_impact {
    convex3_hit hit;
    convex3 convex; /* the part that was hit; unset if the hit has no normal */
    uint32_t part;
} parts3_impact;

bool parts3_sweep(const placed_shape *whole, const convex3 *mover, const narrow_sweep *sweep,
                  work *work, parts3_impact *impact);

/* How to push `other` out of `whole`. */
narrow_push parts3_push(const placed_shape *whole, const convex3 *other, work *work);

void parts3_each(const placed_shape *whole, const carom_aabb3 *region, work *work,
                 narrow_part_visitor visit, void *user);

#endif
