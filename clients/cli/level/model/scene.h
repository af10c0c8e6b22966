/* From a scene that assimp has read to a body for each node. */
#ifndef CAROM_CLI_SCENE_H
#define CAROM_CLI_SCENE_H

#include <assimp/scene.h>

#include "clients/cli/level/reader.h"
#include "transform.h"

/* What the file itself says of a node. */
typedef struct node_label {
    const char *name;   /* NULL for a node that assimp made up; its transform still counts */
    json_t *properties; /* a new reference, or NULL */
    size_t face_count;  /* that assimp must have given it; 0 if that is not known */
} node_label;

/* What differs between formats. */
typedef struct scene_format {
    node_label (*label)(void *user, const struct aiNode *node);
    /* The name of the material that assimp calls `key`, or NULL if it stands for none. */
    const char *(*material_name)(void *user, const char *key);
    void *user;
} scene_format;

/* A file that assimp may open. */
typedef struct scene_file {
    const char *name;
    const char *data;
    size_t size;
} scene_file;

/* Reads the first of the files, whose name gives its format. Release the result with
 * aiReleaseImport. Returns NULL if it fails. */
const struct aiScene *scene_load(reader *reader, const scene_file *files, size_t count);

/* `root` is the place of the root node, in metres with y up. */
void scene_add(reader *reader, const struct aiScene *scene, const transform *root,
               const scene_format *format);

transform transform_of_node(const struct aiNode *node);

#endif
