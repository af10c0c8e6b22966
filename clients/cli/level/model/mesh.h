/* Building a mesh from faces and their materials. */
#ifndef CAROM_CLI_MESH_H
#define CAROM_CLI_MESH_H

#include "clients/cli/level/reader.h"

static inline size_t mesh_vertex_count(const level_mesh *mesh)
{
    return mesh->vertices.size / sizeof(carom_vec3);
}

/* The level's number for the material that `key` stands for, counted in the order of asking. The
 * key "" is for faces that have none. */
uint32_t mesh_material(reader *reader, const char *key, const char *name);

/* Cuts a face of 3 to CAROM_MAX_POINTS of the mesh's vertices into triangles with its winding. */
bool mesh_add_face(level *level, level_mesh *mesh, const uint32_t *corners, size_t count,
                   uint32_t material);

/* Keeps one vertex for each place that a triangle uses. */
bool mesh_weld(level *level, level_mesh *mesh);

/* If no face of the level has a material, its meshes get none. */
void meshes_finish(reader *reader);

#endif
