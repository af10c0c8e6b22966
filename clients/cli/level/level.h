/* Level files, read into bodies. Nothing here touches a file or a socket: the bytes come from the
 * caller, and so do those of the files that they name. */
#ifndef CAROM_CLI_LEVEL_H
#define CAROM_CLI_LEVEL_H

#include <carom/base.h>
#include <jansson.h>

#include "clients/c/src/bytes.h"
#include "rules.h"

typedef struct level_mesh {
    bytes vertices;  /* carom_vec3 */
    bytes indices;   /* uint32_t, three a triangle */
    bytes materials; /* uint32_t, one a triangle; empty if the file has no materials */
} level_mesh;

typedef struct level_grid {
    uint32_t width, height;
    carom_vec2 cell;
    uint32_t *cells;
    json_t *palette;
    json_t *source; /* its layer, and its map or level, for the summary */
} level_grid;

typedef enum level_shape_type {
    LEVEL_NO_SHAPE,
    LEVEL_BOX,
    LEVEL_CIRCLE,
    LEVEL_CAPSULE,
    LEVEL_CHAIN,
    LEVEL_POLYGON,
    LEVEL_TILES,
    LEVEL_MESH,
    LEVEL_HULL,
} level_shape_type;

/* It owns its points and its grid. */
typedef struct level_shape {
    level_shape_type type;
    float radius;
    carom_vec2 half, a, b;
    carom_vec2 *points;
    size_t point_count;
    level_grid *grid;
    size_t mesh; /* which of the level's; a hull takes just its vertices */
} level_shape;

typedef struct level_body {
    level_shape shape;
    carom_vec3 pos, scale;
    float angle;
    carom_quat rotation;
    json_t *keys; /* `data` and what rules gave it, which win over all the above; may be NULL */
} level_body;

/* Start from all zero, and free it whether or not reading succeeds. */
typedef struct level {
    int dims;
    bool has_tiles; /* it was read with --tiles */
    level_body *bodies;
    size_t count, capacity;
    level_mesh *meshes;
    size_t mesh_count, mesh_capacity;
    json_t *materials; /* their names by number, or NULL */

    /* These may hold any bytes of the file. */
    json_t *warnings; /* an array of lines, or NULL */
    char error[2048]; /* the first thing that went wrong */
} level;

typedef struct name_list {
    const char **names;
    size_t count;
} name_list;

/* How to reach the files that a level names. Those that return text return NULL, or the reason why
 * they cannot. */
typedef struct level_files {
    /* Appends the file's bytes. */
    const char *(*load)(void *user, const char *path, bytes *contents);
    /* Appends the names in a folder, in order, each with its final zero. */
    const char *(*list)(void *user, const char *folder, bytes *names);
    /* Appends a folder's path with no link or "..", and its final zero. */
    const char *(*resolve)(void *user, const char *folder, bytes *path);
    void *user;
} level_files;

typedef struct level_options {
    double scale;
    double offset[3]; /* added after the scale */
    name_list solid;  /* if there are any, only these layers or nodes count */
    name_list levels; /* likewise, for the levels of an LDtk project */
    const rule *rules;
    size_t rule_count;
    bool tiles;
    /* The most tiles, shapes and points to go through, since a few bytes can unpack to any number.
     */
    size_t max_items;
    level_files files;
    /* Unless NULL, is told now and then what share of the work is done. */
    void (*progress)(void *user, double share);
    void *progress_user;
} level_options;

/* `path` chooses the format, and is for messages and for finding the files that this one names. */
bool level_read(level *level, const char *path, const char *data, size_t size,
                const level_options *options);

bool level_needs_assimp(const char *path);

void level_free(level *level);

/* ---- For the readers. A failure sticks in the level, so one check does for several calls. ---- */

/* Keeps the message unless there is one already. Returns false. */
bool level_fail(level *level, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool level_out_of_memory(level *level);
void level_warn(level *level, const char *format, ...) __attribute__((format(printf, 2, 3)));

static inline bool level_failed(const level *level)
{
    return level->error[0] != '\0';
}

/* With no shape, not turned and not scaled. */
level_body level_body_at(double x, double y, double z);

/* These take over what they are given, even when they fail. A NULL value is out of memory. */
bool level_add(level *level, level_body body);
bool level_add_mesh(level *level, level_mesh mesh);
bool level_put(level *level, json_t *object, const char *key, json_t *value);
bool level_push(level *level, json_t *array, json_t *value);

bool level_append(level *level, bytes *array, const void *item, size_t size);

void level_shape_free(level_shape *shape);
void level_mesh_free(level_mesh *mesh);

#endif
