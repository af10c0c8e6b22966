/* A glTF document cut down to its geometry, and checked, for assimp to read.
 *
 * assimp passes over required extensions, fails on textures that it cannot make out, invents and
 * changes names, and trusts many of a file's numbers. So it gets a document with only the nodes of
 * the default scene and their triangles, in which each node and material has its number as its
 * name. */
#ifndef CAROM_CLI_GLTF_OUTLINE_H
#define CAROM_CLI_GLTF_OUTLINE_H

#include "clients/cli/level/reader.h"

/* Returns a new document, whose buffers have no `uri` yet, or NULL if it fails. Appends to
 * `triangle_counts` a size_t for each mesh. */
json_t *gltf_outline(reader *reader, const json_t *root, bytes *triangle_counts);

#endif
