/* The 3D narrow phase where one figure is a mesh: its tree finds the triangles to test. */
#ifndef CAROM_SHAPE_NARROW3_MESH_H
#define CAROM_SHAPE_NARROW3_MESH_H

#include "geom/solid.h"
#include "shape/narrow.h"

/* What a test costs, in units of work. */
enum { RAY_TEST_WORK = 6, SOLID_TEST_WORK = 40, SOLID_SWEEP_WORK = 100 };

bool mesh_touches(const figure *mesh, const solid *other, double margin, work *work);
bool mesh_raycast(const figure *mesh, const narrow_ray *ray, work *work, narrow_ray_hit *hit);
dvec mesh_closest(const figure *mesh, dvec point, work *work);

/* Also gives the triangle that was hit. */
bool mesh_sweep(const figure *mesh, const solid *mover, const narrow_sweep *sweep, work *work,
                solid_hit *hit, solid *triangle);

/* How to push `other` out of the mesh. */
solid_push mesh_push(const figure *mesh, const solid *other, work *work);

void mesh_each_piece(const figure *mesh, const carom_aabb3 *region, work *work,
                     narrow_piece_visitor visit, void *user);

/* A side face of a turned platform is not let through by rounding. */
static inline bool one_way_blocks(dvec one_way, dvec normal)
{
    return dvec_is_zero(one_way) ||
           dvec_dot(one_way, normal) > dvec_magnitude(one_way) * RELATIVE_EPS;
}

#endif
