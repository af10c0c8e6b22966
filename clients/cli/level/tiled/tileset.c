/* Tilesets, and the collision shapes of their tiles. */
#include <math.h>

#include "tiled.h"

static void free_shape(tile_shape *shape)
{
    free(shape->sketch.points);
    json_decref(shape->subject.properties);
}

/* An isometric grid lies at the bottom of the tile's image. */
static void read_shapes(tiled *tiled, const tileset *set, tile *tile)
{
    frame view = set->view;
    if (set->grid_height > 0) view.origin.y = tile->size.y - set->grid_height;
    const json_t *group = json_object_get(tile->entry, "objectgroup");
    const json_t *objects = field_list(tiled->reader, group, "objects");
    for (size_t i = 0; i < json_array_size(objects); i++) {
        object object;
        tile_shape shape;
        if (!object_resolve(tiled, json_array_get(objects, i), &object) ||
            !object_sketch(tiled, &object, view, &shape.sketch)) {
            return;
        }
        shape.subject = object_subject(tiled, &object, NULL);
        /* A shape can be turned off, but cannot speak for its tile. */
        if (shape.subject.solid == TRUTH_TRUE) shape.subject.solid = TRUTH_UNSAID;
        if (sketch_is_point(&shape.sketch) ||
            !level_append(tiled->reader->level, &tile->shapes, &shape, sizeof shape)) {
            free_shape(&shape);
        }
    }
}

/* In a collection of images each tile has a size of its own, and may be a part of its image. */
static void read_tile(tiled *tiled, tileset *set, uint32_t id, const json_t *entry,
                      json_t *properties)
{
    tile *tile = &set->tiles[set->tile_count++];
    *tile = (struct tile){.id = id, .entry = entry, .properties = properties};
    set->id_count = fmax(set->id_count, id + 1.0);
    point image = set->plain.size;
    image.x = field_number(tiled->reader, entry, "imagewidth", image.x);
    image.y = field_number(tiled->reader, entry, "imageheight", image.y);
    tile->size.x = field_number(tiled->reader, entry, "width", image.x);
    tile->size.y = field_number(tiled->reader, entry, "height", image.y);
    read_shapes(tiled, set, tile);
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
            read_tile(tiled, set, field_whole_of(tiled->reader, id, "a tile's id"),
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
    const json_t *list =
        json_is_object(tiles) ? NULL : field_list(tiled->reader, set->source, "tiles");
    size_t most = json_array_size(list) + json_object_size(tiles) + json_object_size(properties);
    set->tiles = calloc(most + 1, sizeof *set->tiles);
    if (!set->tiles) {
        level_out_of_memory(tiled->reader->level);
        return;
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        read_tile(tiled, set, field_whole(tiled->reader, entry, "id"), entry,
                  json_object_get(entry, "properties"));
    }
    if (!list) read_keyed_tiles(tiled, set, tiles, properties);
    qsort(set->tiles, set->tile_count, sizeof *set->tiles, compare_ids);
}

static point alignment_of(const char *name, orientation orientation)
{
    if (!*name || strcmp(name, "unspecified") == 0) {
        return (point){orientation == ISOMETRIC ? 0.5 : 0, 1};
    }
    point alignment = {0.5, 0.5};
    if (strstr(name, "left")) alignment.x = 0;
    if (strstr(name, "right")) alignment.x = 1;
    if (strstr(name, "top")) alignment.y = 0;
    if (strstr(name, "bottom")) alignment.y = 1;
    return alignment;
}

static void read_grid(reader *reader, tileset *set)
{
    const json_t *grid = json_object_get(set->source, "grid");
    set->view = frame_shift(0, 0);
    if (strcmp(field_string(reader, grid, "orientation"), "isometric") != 0) return;
    point size;
    size.x = field_number(reader, grid, "width", set->plain.size.x);
    size.y = field_number(reader, grid, "height", set->plain.size.y);
    if (!(size.x > 0 && size.y > 0)) return;
    set->view = isometric_view(size, floor(size.x / 2));
    set->grid_height = size.y;
}

static void read_tileset(tiled *tiled, tileset *set)
{
    const json_t *source = set->source, *offset = json_object_get(source, "tileoffset");
    set->plain.size.x = field_number_of(tiled->reader, json_object_get(source, "tilewidth"),
                                        "a tileset's tilewidth");
    set->plain.size.y = field_number_of(tiled->reader, json_object_get(source, "tileheight"),
                                        "a tileset's tileheight");
    set->offset.x = field_number(tiled->reader, offset, "x", 0);
    set->offset.y = field_number(tiled->reader, offset, "y", 0);
    set->alignment = alignment_of(field_string(tiled->reader, source, "objectalignment"),
                                  tiled->projection.orientation);
    set->fits_grid = strcmp(field_string(tiled->reader, source, "tilerendersize"), "grid") == 0;
    set->keeps_aspect =
        strcmp(field_string(tiled->reader, source, "fillmode"), "preserve-aspect-fit") == 0;
    set->id_count = field_number(tiled->reader, source, "tilecount", 0);
    read_grid(tiled->reader, set);
    read_tiles(tiled, set);
}

static tileset **all_tilesets(const tiled *tiled, size_t *count)
{
    *count = tiled->tilesets.size / sizeof(tileset *);
    return (tileset **)(void *)tiled->tilesets.data;
}

const tileset *tileset_open(tiled *tiled, const json_t *entry, const char *path)
{
    static const tileset built_in;
    const char *file = field_string(tiled->reader, entry, "source");
    if (strncmp(file, ":/", 2) == 0 || strncmp(file, "qrc:/", 5) == 0) return &built_in;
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
        level_out_of_memory(tiled->reader->level);
        return NULL;
    }
    set->source = source;
    whereabouts outer = tiled->reader->at;
    tiled->reader->at = (whereabouts){.path = path};
    read_tileset(tiled, set);
    tiled->reader->at = outer;
    if (!reader_failed(tiled->reader)) return set;
    set->source = NULL; /* so that it is not found again */
    return NULL;
}

const tile *tileset_tile(const tileset *set, uint32_t id)
{
    const tile *found =
        bsearch(&(tile){.id = id}, set->tiles, set->tile_count, sizeof *set->tiles, compare_ids);
    return found ? found : &set->plain;
}

void tilesets_free(tiled *tiled)
{
    size_t count;
    tileset **sets = all_tilesets(tiled, &count);
    for (size_t i = 0; i < count; i++) {
        for (tile *tile = sets[i]->tiles; sets[i]->tile_count--; tile++) {
            tile_shape *shapes = (tile_shape *)(void *)tile->shapes.data;
            for (size_t s = 0; s < tile->shapes.size / sizeof *shapes; s++) free_shape(&shapes[s]);
            bytes_free(&tile->shapes);
        }
        free(sets[i]->tiles);
        free(sets[i]);
    }
    bytes_free(&tiled->tilesets);
}
