/* A triangle mesh's search tree, in the mesh's local space. */
#ifndef CAROM_SHAPE_MESH_H
#define CAROM_SHAPE_MESH_H

#include "geom/affine.h"
#include "index/bvh.h"
#include "shape/shape.h"

typedef struct mesh {
    bvh tree; /* a handle is a triangle's number */
    const carom_vec3 *vertices;
    const uint32_t *indices;
} mesh;

static inline dvec mesh_corner(const mesh *mesh, uint32_t triangle, int corner)
{
    return dvec_of(mesh->vertices[mesh->indices[3 * (size_t)triangle + (size_t)corner]]);
}

/* The arrays of `given` must outlast the mesh. NULL when out of memory. */
mesh *mesh_create(heap *heap, const carom_shape *given);

/* Takes NULL. */
void mesh_destroy(heap *heap, mesh *mesh);

/* A box around the placed triangles, at no cost. It is tight unless they are turned. */
carom_aabb3 mesh_bounds(const mesh *mesh, const affine *place);

/* The tight box around the placed triangles. It searches the tree rather than every vertex. */
carom_aabb3 mesh_tight_bounds(const mesh *mesh, const affine *place, work *work);

#endif
