/* What a tiles shape is built into: its cells, and what their values stand for. */
#ifndef CAROM_SHAPE_TILES_MAP_H
#define CAROM_SHAPE_TILES_MAP_H

#include "geom/dvec.h"
#include "shape/shape.h"
#include "shape/tiles/cell_tree.h"

typedef struct tile_kind {
    shape *shape; /* NULL for the whole cell */
    carom_vec3 one_way;
    bool is_solid; /* whole and two-way */
} tile_kind;

/* It never changes, so all versions of a map share one. */
typedef struct tile_palette {
    atomic_uint references;
    uint32_t count;
    size_t bytes;      /* with its shapes */
    uint32_t traits;   /* that any of its shapes has */
    carom_vec3 cell;   /* that its shapes fit */
    carom_tile *given; /* after `kinds`, in the same block */
    tile_kind kinds[];
} tile_palette;

/* What a cell was before an edit. */
typedef struct cell_change {
    uint32_t number, value;
} cell_change;

/* A map that is found by content never changes: its first edit makes a copy, which shares its
 * chunks. While one body alone has that copy, it is changed in place. When the history needs it as
 * it was, the cells go on to a new version, and the old one keeps only what undoes the edits. It
 * gets cells of its own again if it is rewound to. */
typedef struct tile_map {
    cell_tree cells; /* all zeros while `newer` is set */
    tile_palette *palette;
    const shape *shape;        /* whose `built` it is */
    carom_allocator allocator; /* of its nodes and palette, which may outlive its shape's heap */

    /* The rest is for copies, and only the world whose set is `editor` may use the links. */
    const struct shape_set *editor;
    shape *newer;           /* counted */
    struct tile_map *older; /* the one whose `newer` this is */
    buffer undo;            /* cell_changes, oldest first */
    size_t undo_count;
    _Atomic uint64_t content_hash; /* under the editor's secret; 0 until asked for since an edit */

    /* For counting memory: the shape that it has its other nodes from, and the bytes of its own. */
    uintptr_t source;
    uint64_t source_hash;
    size_t own_bytes;
} tile_map;

/* For a value other than 0. */
static inline const shape *tile_shape(const tile_map *map, uint32_t value)
{
    return value <= map->palette->count ? map->palette->kinds[value - 1].shape : NULL;
}

/* For a value other than 0. It is in world space. */
static inline dvec tile_one_way(const tile_map *map, uint32_t value)
{
    return value <= map->palette->count ? dvec_of(map->palette->kinds[value - 1].one_way)
                                        : (dvec){0, 0, 0};
}

/* The face between two solid cells is no surface. */
static inline bool tile_is_solid(const tile_map *map, uint32_t value)
{
    return value > map->palette->count || (value && map->palette->kinds[value - 1].is_solid);
}

/* A carom_shape has its cells in one of three forms: in `cells`; in a map, which `stored` points
 * to; or, with its palette too, in the `stored_size` words of a dump or record at `stored`. */
static inline const tile_map *tiles_map_of(const carom_shape *given)
{
    return given->stored_size ? NULL : given->stored;
}

carom_status tiles_check(carom_context *context, const carom_shape *given, int dims);

/* Names `key` if a value is above CAROM_MAX_TILE_VALUE. */
carom_status tiles_check_values(carom_context *context, const char *key, const uint32_t *values,
                                size_t count);

/* The traits that any shape in its palette has. */
uint32_t tiles_palette_traits(const carom_shape *given, int dims);

bool tiles_create(heap *heap, shape *made, const carom_shape *given, int dims);
void tiles_destroy(heap *heap, void *built);
void tiles_hash(const shape *shape, hasher *hasher);
bool tiles_differ_only_in_cells(const shape *a, const shape *b);
bool tiles_are_equal(const shape *a, const shape *b);

#endif
