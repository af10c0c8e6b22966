/* The narrow phase of a tile map, `whole`, in both dimensions: each cell is tested as a shape by
 * itself, and the answers are then made those of the cells' union. */
#ifndef CAROM_SHAPE_TILES_NARROW_H
#define CAROM_SHAPE_TILES_NARROW_H

#include "shape/own_narrow.h"
#include "shape/parts.h"
#include "shape/tiles/grid.h"

bool tiles_touch(const placed_shape *whole, const placed_shape *other, double margin, work *work);
bool tiles_raycast(const placed_shape *whole, const narrow_ray *ray, work *work,
                   narrow_ray_hit *hit);
narrow_closest tiles_closest(const placed_shape *whole, dvec point, work *work);
bool tiles_sweep(const placed_shape *mover, const placed_shape *whole, const narrow_sweep *sweep,
                 work *work, narrow_impact *impact);
narrow_push tiles_push(const placed_shape *probe, const placed_shape *whole, work *work);
void tiles_each_cell(const placed_shape *whole, const carom_aabb3 *region, work *work,
                     narrow_part_visitor visit, void *user);
void tiles_solid_around(const placed_shape *whole, const narrow_ray_hit *hit, work *work,
                        placed_shape *solid);

/* Each cell as a solid, though one with no surface may be left out. A palette's shape that has
 * parts gives its edges. */
extern const shape_parts tiles_parts;

#endif
