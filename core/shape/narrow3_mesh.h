/* The 3D narrow phase where one placed shape is a mesh: its tree finds the triangles to test. */
#ifndef CAROM_SHAPE_NARROW3_MESH_H
#define CAROM_SHAPE_NARROW3_MESH_H

#include "geom/convex3.h"
#include "shape/narrow.h"

/* What a test costs, in units of work. */
enum { RAY_TEST_WORK = 6, CONVEX3_TEST_WORK = 40, CONVEX3_SWEEP_WORK = 100 };

bool mesh_touches(const placed_shape *mesh, const convex3 *other, double margin, work *work);
bool mesh_raycast(const placed_shape *mesh, const narrow_ray *ray, work *work, narrow_ray_hit *hit);
dvec mesh_closest(const placed_shape *mesh, dvec point, work *work);

/* Also gives the triangle that was hit. */
bool mesh_sweep(const placed_shape *mesh, const convex3 *mover, const narrow_sweep *sweep,
                work *work, convex3_hit *hit, convex3 *triangle);

/* How to push `other` out of the mesh. */
convex3_push mesh_push(const placed_shape *mesh, const convex3 *other, work *work);

void mesh_each_piece(const placed_shape *mesh, const carom_aabb3 *region, work *work,
                     narrow_piece_visitor visit, void *user);

/* A side face of a rotated platform is not let through by rounding. */
static inline bool one_way_blocks(dvec one_way, dvec normal)
{
    return dvec_is_zero(one_way) ||
           dvec_dot(one_way, normal) > dvec_magnitude(one_way) * RELATIVE_EPS;
}

#endif
