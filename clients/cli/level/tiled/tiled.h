/* What the parts of the Tiled reader share. */
#ifndef CAROM_CLI_TILED_H
#define CAROM_CLI_TILED_H

#include "clients/cli/level/flat/stamp.h"
#include "projection.h"

typedef struct tile tile;
typedef struct tileset tileset;

/* A tileset, as one file numbers its tiles. */
typedef struct numbering {
    uint32_t first_gid;
    const tileset *tileset;
} numbering;

typedef struct tiled {
    reader *reader;
    json_t *files;    /* the tilesets and templates read so far, by path */
    json_t *projects; /* by folder, the classes that hold there */

    /* Of the map in hand. */
    const json_t *classes; /* the members of each, by its name; may be NULL */
    bytes tilesets;        /* pointers to every tileset made, for freeing */
    projection projection;
} tiled;

/* ---- map.c ---- */

/* Reads the map at the reader's path, shifted by `offset` pixels. `name` is NULL unless it is one
 * of several. */
void tiled_add_map(tiled *tiled, const json_t *root, point offset, const char *name);

/* ---- files.c ---- */

tiled tiled_begin(reader *reader);
void tiled_end(tiled *tiled);

/* The document that `relative` names from the file `from`, and in `path` where that is. Both last
 * as long as the reader. `kind` is "tileset" or "template". */
const json_t *tiled_open(tiled *tiled, const char *from, const char *relative, const char *kind,
                         const char **path);

/* ---- project.c ---- */

/* The classes of the project nearest to a map. They last as long as the reader. */
const json_t *project_classes(tiled *tiled, const char *map_path);

/* ---- properties.c ---- */

/* Each property of the list replaces the one of its name in `inherited`. */
stance tiled_stance(json_t *list, stance inherited);

/* The class of a tile or an object, which may be NULL. "" if it has none. */
const char *tiled_class(const json_t *node);

/* Gives the subject, which has its class, its properties and what they say of solidity. Each of the
 * lists overrides the one before, and all may be NULL. Release the properties. */
void tiled_describe(tiled *tiled, subject *subject, json_t *of_tile, json_t *of_template,
                    json_t *own);

/* ---- cells.c ---- */

/* The `count` gids of `data`, which belongs to `layer` or one of its chunks. Free the result. */
uint32_t *tiled_read_cells(reader *reader, const json_t *layer, const json_t *data, size_t count);

/* ---- objects.c ---- */

/* An object, with the template that fills in what it leaves out. */
typedef struct object {
    const json_t *own, *inherited;
    const json_t *template_file;
    const char *template_path;
} object;

/* It is in the file that the reader is at. */
bool object_resolve(tiled *tiled, const json_t *own, object *object);
double object_number(tiled *tiled, const object *object, const char *key);

/* `tile` is the one that it shows, or NULL. Release the result's properties. */
subject object_subject(tiled *tiled, const object *object, const tile *tile);

/* From upright pixels at the object's origin to its layer or tile. `view` projects positions. */
frame object_frame(tiled *tiled, const object *object, frame view);

/* That of a point or a text is a mere point. Free the sketch's points. */
bool object_sketch(tiled *tiled, const object *object, frame view, sketch *sketch);

/* ---- tileset.c ---- */

/* One from the collision editor, on its tile's image. */
typedef struct tile_shape {
    sketch sketch;
    subject subject;
} tile_shape;

struct tile {
    uint32_t id;
    point size;
    const json_t *entry; /* may be NULL */
    json_t *properties;  /* as the file has them */
    bytes shapes;        /* tile_shape */
};

struct tileset {
    const json_t *source; /* NULL for one that is built into Tiled */
    tile plain;           /* stands for every tile that has no entry */
    tile *tiles;          /* by id */
    size_t tile_count;
    double id_count; /* one above the highest */
    point offset;
    point alignment;    /* where an object's origin is in its image, from 0 to 1 */
    frame view;         /* of its collision editor */
    double grid_height; /* of that, if it is isometric; or else 0 */
    bool fits_grid, keeps_aspect;
};

/* The tileset that a map's or template's entry holds or names. It lasts until tilesets_free. */
const tileset *tileset_open(tiled *tiled, const json_t *entry, const char *path);
const tile *tileset_tile(const tileset *set, uint32_t id);
void tilesets_free(tiled *tiled);

/* ---- tiles.c ---- */

#define GID_TURN_120 0x10000000u /* only on hexagonal maps */

/* A tile in a cell or an object. */
typedef struct tile_use {
    uint32_t gid;          /* with its flips */
    const numbering *sets; /* ascending by first gid */
    size_t set_count;
    const subject *layer;
} tile_use;

/* What the tile is in a cell, from the top left of the cell's bounds. */
void tile_stamp(tiled *tiled, const tile_use *use, stamp *stamp);

/* `layer` leads from the object's layer to the level's pixels. */
void tile_add_object(tiled *tiled, const tile_use *use, const object *object, frame layer);

#endif
