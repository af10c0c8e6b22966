/* A triangle mesh's search tree, in the mesh's local space. */
#ifndef CAROM_SHAPE_MESH_H
#define CAROM_SHAPE_MESH_H

#include "geom/affine.h"
#include "shape/shape.h"

typedef struct mesh mesh;

/* The arrays of `given` must outlast the mesh. NULL when out of memory. */
mesh *mesh_create(heap *heap, const carom_shape *given);

/* Takes NULL. */
void mesh_destroy(heap *heap, mesh *mesh);

/* The tight box around the placed triangles. It searches the tree rather than every vertex. */
carom_aabb3 mesh_bounds(const mesh *mesh, const affine *place);

#endif
