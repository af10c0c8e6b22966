/* What the parts of the Tiled reader share. A failure sticks in the level, and a call that has
 * failed returns something harmless, so that a caller checks once after several. */
#ifndef CAROM_CLI_TILED_H
#define CAROM_CLI_TILED_H

#include <jansson.h>

#include "drawing.h"
#include "level.h"

/* What is being read, for messages. The last two may be NULL. */
typedef struct whereabouts {
    const char *path;
    const char *layer;
    const json_t *object;
} whereabouts;

typedef struct tiled {
    level *level;
    const level_options *options;
    size_t items_left;
    json_t *files;  /* the tilesets and templates read so far, by path */
    bytes tilesets; /* pointers to every tileset made, for freeing */
    bytes blocks;   /* upright boxes from the layer in hand, waiting to be merged */
    point grid;     /* the size of the map's cells */
    whereabouts at;
} tiled;

/* ---- tiled_fields.c ---- */

bool tiled_fail(tiled *tiled, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Takes `count` from the allowance of max_items. */
bool tiled_spend(tiled *tiled, double count);

/* `name` is for the message. */
double tiled_number_of(tiled *tiled, const json_t *value, const char *name);
double tiled_number(tiled *tiled, const json_t *node, const char *key, double fallback);

/* A whole number from 0 to UINT32_MAX. A missing key is 0. */
uint32_t tiled_whole_of(tiled *tiled, const json_t *value, const char *name);
uint32_t tiled_whole(tiled *tiled, const json_t *node, const char *key);

/* A missing key is "". */
const char *tiled_string(tiled *tiled, const json_t *node, const char *key);

/* An array of objects, or NULL if the key is missing. */
const json_t *tiled_list(tiled *tiled, const json_t *node, const char *key);

/* Which of the properties that speak of solidity are true, and which false: a bit for each name. */
typedef struct stance {
    unsigned yes, no;
} stance;

/* Each property of `properties` replaces the one of its name in `inherited`. */
stance tiled_stance(const json_t *properties, stance inherited);

/* The document that `relative` names from the file `from`, and in `path` where that is. Both last
 * as long as the reader. `kind` is "tileset" or "template". */
const json_t *tiled_open(tiled *tiled, const char *from, const char *relative, const char *kind,
                         const char **path);

/* ---- tiled_cells.c ---- */

/* The `count` gids of `data`, which belongs to `layer` or one of its chunks. Free the result. */
uint32_t *tiled_read_cells(tiled *tiled, const json_t *layer, const json_t *data, size_t count);

/* ---- tiled_objects.c ---- */

/* An object, with the template that fills in what it leaves out. */
typedef struct thing {
    const json_t *own, *inherited;
    const json_t *template_file;
    const char *template_path;
    stance stance;
} thing;

/* `path` is the file that holds the object. */
bool thing_resolve(tiled *tiled, const json_t *object, const char *path, thing *thing);
double thing_number(tiled *tiled, const thing *thing, const char *key);

/* From the object's own space to its layer's or tile's. */
frame thing_frame(tiled *tiled, const thing *thing);

/* Returns false for a point, a text or a failure. Free the sketch's points. */
bool thing_sketch(tiled *tiled, const thing *thing, sketch *sketch);

/* Adds a sketch to the level. With `merge`, an upright box waits in `blocks`. */
bool tiled_draw(tiled *tiled, const sketch *sketch, frame frame, bool merge);

/* ---- tiled_tiles.c ---- */

/* The tileset that a map's or template's entry holds or names. It lasts as long as the reader. */
typedef struct tileset tileset;
const tileset *tileset_open(tiled *tiled, const json_t *entry, const char *path);
void tilesets_free(tiled *tiled);

/* A tileset, as one file numbers its tiles. */
typedef struct numbering {
    uint32_t first_gid;
    const tileset *tileset;
} numbering;

typedef struct tile_use {
    uint32_t gid; /* with its flips */
    frame anchor; /* from the cell's bottom left corner, or the object's origin, to the level */
    bool marked;
    const thing *object; /* NULL in a tile layer */
} tile_use;

/* Adds what is solid of one tile. `sets` ascend by first gid. */
bool tiled_place_tile(tiled *tiled, const numbering *sets, size_t set_count, tile_use use);

#endif
