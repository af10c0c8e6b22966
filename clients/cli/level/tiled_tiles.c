/* Tilesets, and where a tile's shapes land when it is sized, flipped and placed. */
#include <math.h>

#include "tiled.h"

#define FLIP_X 0x80000000u
#define FLIP_Y 0x40000000u
#define FLIP_DIAGONAL 0x20000000u
#define TILE_BITS 0x0FFFFFFFu /* the bit above turns tiles of hexagonal maps */

typedef struct tile {
    uint32_t id;
    point size;
    stance stance;
    bool has_shapes; /* even if a property turns each of them off */
    bytes sketches;
} tile;

struct tileset {
    const json_t *source;
    tile plain;  /* stands for every tile that has no entry */
    tile *tiles; /* by id */
    size_t tile_count;
    point offset;
    point alignment; /* where an object's origin is in its image, from 0 to 1 */
    bool fits_grid, keeps_aspect;
};

static size_t sketch_count(const tile *tile)
{
    return tile->sketches.size / sizeof(sketch);
}

static sketch *sketch_at(const tile *tile, size_t index)
{
    return (sketch *)(void *)tile->sketches.data + index;
}

static void read_shapes(tiled *tiled, const json_t *entry, tile *tile)
{
    const json_t *objects = tiled_list(tiled, json_object_get(entry, "objectgroup"), "objects");
    for (size_t i = 0; i < json_array_size(objects); i++) {
        thing thing;
        sketch sketch;
        if (!thing_resolve(tiled, json_array_get(objects, i), tiled->at.path, &thing)) return;
        if (!thing_sketch(tiled, &thing, &sketch)) continue;
        tile->has_shapes = true;
        if (!thing.stance.no && bytes_append(&tile->sketches, &sketch, sizeof sketch)) continue;
        free(sketch.points);
        if (!thing.stance.no) level_out_of_memory(tiled->level);
    }
}

/* In a collection of images each tile has a size of its own, and may be a part of its image. */
static void read_tile(tiled *tiled, tileset *set, uint32_t id, const json_t *entry,
                      const json_t *properties)
{
    tile *tile = &set->tiles[set->tile_count++];
    *tile = (struct tile){.id = id, .stance = tiled_stance(properties, (stance){0})};
    point image = set->plain.size;
    image.x = tiled_number(tiled, entry, "imagewidth", image.x);
    image.y = tiled_number(tiled, entry, "imageheight", image.y);
    tile->size.x = tiled_number(tiled, entry, "width", image.x);
    tile->size.y = tiled_number(tiled, entry, "height", image.y);
    read_shapes(tiled, entry, tile);
}

/* Before Tiled 1.2, JSON had tiles and their properties in two objects keyed by id. */
static void read_keyed_tiles(tiled *tiled, tileset *set, json_t *tiles, json_t *properties)
{
    json_t *both[] = {tiles, properties};
    for (int i = 0; i < 2; i++) {
        const char *key;
        json_t *unused;
        json_object_foreach(both[i], key, unused)
        {
            if (i == 1 && json_object_get(tiles, key)) continue;
            json_t *id = json_string(key);
            read_tile(tiled, set, tiled_whole_of(tiled, id, "a tile's id"),
                      json_object_get(tiles, key), json_object_get(properties, key));
            json_decref(id);
        }
    }
}

static int compare_ids(const void *a, const void *b)
{
    uint32_t left = ((const tile *)a)->id, right = ((const tile *)b)->id;
    return (left > right) - (left < right);
}

static void read_tiles(tiled *tiled, tileset *set)
{
    json_t *tiles = json_object_get(set->source, "tiles");
    json_t *properties = json_object_get(set->source, "tileproperties");
    const json_t *list = json_is_object(tiles) ? NULL : tiled_list(tiled, set->source, "tiles");
    size_t most = json_array_size(list) + json_object_size(tiles) + json_object_size(properties);
    set->tiles = calloc(most + 1, sizeof *set->tiles);
    if (!set->tiles) {
        level_out_of_memory(tiled->level);
        return;
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        read_tile(tiled, set, tiled_whole(tiled, entry, "id"), entry,
                  json_object_get(entry, "properties"));
    }
    if (!list) read_keyed_tiles(tiled, set, tiles, properties);
    qsort(set->tiles, set->tile_count, sizeof *set->tiles, compare_ids);
}

static point alignment_of(const char *name)
{
    if (!*name || strcmp(name, "unspecified") == 0) return (point){0, 1};
    point alignment = {0.5, 0.5};
    if (strstr(name, "left")) alignment.x = 0;
    if (strstr(name, "right")) alignment.x = 1;
    if (strstr(name, "top")) alignment.y = 0;
    if (strstr(name, "bottom")) alignment.y = 1;
    return alignment;
}

static void read_tileset(tiled *tiled, tileset *set)
{
    const json_t *source = set->source, *offset = json_object_get(source, "tileoffset");
    set->plain.size.x =
        tiled_number_of(tiled, json_object_get(source, "tilewidth"), "a tileset's tilewidth");
    set->plain.size.y =
        tiled_number_of(tiled, json_object_get(source, "tileheight"), "a tileset's tileheight");
    set->offset.x = tiled_number(tiled, offset, "x", 0);
    set->offset.y = tiled_number(tiled, offset, "y", 0);
    set->alignment = alignment_of(tiled_string(tiled, source, "objectalignment"));
    set->fits_grid = strcmp(tiled_string(tiled, source, "tilerendersize"), "grid") == 0;
    set->keeps_aspect = strcmp(tiled_string(tiled, source, "fillmode"), "preserve-aspect-fit") == 0;
    read_tiles(tiled, set);
}

static tileset **all_tilesets(const tiled *tiled, size_t *count)
{
    *count = tiled->tilesets.size / sizeof(tileset *);
    return (tileset **)(void *)tiled->tilesets.data;
}

const tileset *tileset_open(tiled *tiled, const json_t *entry, const char *path)
{
    const char *file = tiled_string(tiled, entry, "source");
    const json_t *source = *file ? tiled_open(tiled, path, file, "tileset", &path) : entry;
    if (!source) return NULL;
    size_t count;
    tileset **known = all_tilesets(tiled, &count);
    for (size_t i = 0; i < count; i++) {
        if (known[i]->source == source) return known[i];
    }
    tileset *set = calloc(1, sizeof *set);
    if (!set || !bytes_append(&tiled->tilesets, &set, sizeof(tileset *))) {
        free(set);
        level_out_of_memory(tiled->level);
        return NULL;
    }
    set->source = source;
    whereabouts outer = tiled->at;
    tiled->at = (whereabouts){.path = path};
    read_tileset(tiled, set);
    tiled->at = outer;
    return level_failed(tiled->level) ? NULL : set;
}

void tilesets_free(tiled *tiled)
{
    size_t count;
    tileset **sets = all_tilesets(tiled, &count);
    for (size_t i = 0; i < count; i++) {
        for (tile *tile = sets[i]->tiles; sets[i]->tile_count--; tile++) {
            for (size_t s = 0; s < sketch_count(tile); s++) free(sketch_at(tile, s)->points);
            bytes_free(&tile->sketches);
        }
        free(sets[i]->tiles);
        free(sets[i]);
    }
    bytes_free(&tiled->tilesets);
}

/* ---- Placing ---- */

static point drawn_size(tiled *tiled, const tileset *set, const tile *tile, const thing *object)
{
    if (!object) return set->fits_grid ? tiled->grid : tile->size;
    double width = thing_number(tiled, object, "width");
    double height = thing_number(tiled, object, "height");
    return (point){width != 0 ? width : tile->size.x, height != 0 ? height : tile->size.y};
}

/* From a tile's image to its anchor. Flips are about the image's centre, the diagonal one first,
 * and that one keeps the bottom left corner where it was. */
static frame image_frame(tiled *tiled, const tileset *set, const tile *tile, const tile_use *use)
{
    point size = drawn_size(tiled, set, tile, use->object);
    point scale = {size.x / tile->size.x, size.y / tile->size.y};
    if (set->keeps_aspect) scale.x = scale.y = fmin(scale.x, scale.y);
    point alignment = use->object ? set->alignment : (point){0, 1};
    point centre = {size.x * (0.5 - alignment.x) + set->offset.x * scale.x,
                    size.y * (0.5 - alignment.y) + set->offset.y * scale.y};

    frame frame = frame_within(frame_scale(scale.x, scale.y),
                               frame_shift(-tile->size.x / 2, -tile->size.y / 2));
    if (use->gid & FLIP_DIAGONAL) {
        double shift = (size.y - size.x) / 2;
        frame = frame_within((struct frame){{0, 1}, {1, 0}, {0, 0}}, frame);
        centre = (point){centre.x + shift, centre.y + shift};
    }
    struct frame flips = frame_scale(use->gid & FLIP_X ? -1 : 1, use->gid & FLIP_Y ? -1 : 1);
    flips.origin = centre;
    return frame_within(flips, frame);
}

/* The last of the sets that starts at or below `gid`. */
static const numbering *numbering_of(const numbering *sets, size_t count, uint32_t gid)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (sets[middle].first_gid <= gid) {
            low = middle + 1;
        } else {
            count = middle;
        }
    }
    return low ? &sets[low - 1] : NULL;
}

bool tiled_place_tile(tiled *tiled, const numbering *sets, size_t set_count, tile_use use)
{
    uint32_t gid = use.gid & TILE_BITS;
    if (gid == 0) return true;
    const numbering *numbering = numbering_of(sets, set_count, gid);
    if (!numbering) return tiled_fail(tiled, "no tileset has the tile with gid %u", gid);
    const tileset *set = numbering->tileset;
    const tile *tile = bsearch(&(struct tile){.id = gid - numbering->first_gid}, set->tiles,
                               set->tile_count, sizeof *set->tiles, compare_ids);
    if (!tile) tile = &set->plain;

    stance stance = use.object && use.object->stance.yes ? use.object->stance : tile->stance;
    if (stance.no || !(tile->has_shapes || stance.yes || use.marked)) return true;
    if (!(tile->size.x > 0 && tile->size.y > 0)) {
        return tiled_fail(tiled, "the tile with gid %u has no size", gid);
    }
    frame frame = frame_within(use.anchor, image_frame(tiled, set, tile, &use));
    if (!tile->has_shapes) {
        sketch image = {.kind = SKETCH_RECTANGLE, .frame = frame_shift(0, 0), .size = tile->size};
        return tiled_draw(tiled, &image, frame, !use.object);
    }
    for (size_t i = 0; i < sketch_count(tile); i++) {
        if (!tiled_draw(tiled, sketch_at(tile, i), frame, !use.object)) return false;
    }
    return true;
}
