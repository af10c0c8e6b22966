/* Walking a Tiled map's layers. */
#include <math.h>

#include "clients/cli/level/flat/palette.h"
#include "clients/cli/level/flat/tile_layer.h"
#include "tiled.h"

typedef struct map {
    tiled *tiled;
    reader *reader;
    const json_t *root;
    const char *name;
    numbering *sets; /* ascending by first gid */
    size_t set_count;
} map;

typedef struct layer {
    map *map;
    const json_t *source;
    subject subject;
    point offset; /* with those of the groups above */
} layer;

static tile_use use_of(const layer *layer, uint32_t gid)
{
    return (tile_use){gid, layer->map->sets, layer->map->set_count, &layer->subject};
}

/* ---- Objects ---- */

static void read_tile_object(const layer *layer, const object *object, frame frame)
{
    tiled *tiled = layer->map->tiled;
    reader *reader = tiled->reader;
    if (json_object_get(object->own, "gid")) {
        tile_use use = use_of(layer, field_whole(reader, object->own, "gid"));
        tile_add_object(tiled, &use, object, frame);
        return;
    }
    /* A template numbers its tile by a tileset entry of its own. */
    const json_t *entry = json_object_get(object->template_file, "tileset");
    if (!entry) {
        reader_fail(reader, "the template %s has a tile but no tileset", object->template_path);
        return;
    }
    numbering own = {.first_gid = field_whole(reader, entry, "firstgid")};
    own.tileset = tileset_open(tiled, entry, object->template_path);
    tile_use use = {field_whole(reader, object->inherited, "gid"), &own, 1, &layer->subject};
    if (own.tileset) tile_add_object(tiled, &use, object, frame);
}

static void read_object(const layer *layer, const json_t *source)
{
    tiled *tiled = layer->map->tiled;
    object object;
    if (!object_resolve(tiled, source, &object)) return;
    frame frame = frame_shift(layer->offset.x, layer->offset.y);
    sketch sketch;
    if (object_number(tiled, &object, "gid") != 0) {
        read_tile_object(layer, &object, frame);
    } else if (object_sketch(tiled, &object, tiled->projection.view, &sketch)) {
        subject subject = object_subject(tiled, &object, NULL);
        subject.within = &layer->subject;
        canvas_offer(tiled->reader, &subject, "objects", &sketch, frame);
        json_decref(subject.properties);
        free(sketch.points);
    }
}

static void read_objects(const layer *layer)
{
    reader *reader = layer->map->reader;
    const json_t *objects = field_list(reader, layer->source, "objects");
    for (size_t i = 0; i < json_array_size(objects) && reader_spend(reader, 1); i++) {
        reader->at.object = json_array_get(objects, i);
        read_object(layer, reader->at.object);
    }
    reader->at.object = NULL;
}

/* ---- Tiles ---- */

/* In cells. */
typedef struct area {
    double left, top, width, height;
} area;

/* `source` is a chunk of an infinite map's layer, or else the layer itself. */
static area area_of(const map *map, const json_t *source)
{
    reader *reader = map->reader;
    area area;
    area.left = floor(field_number(reader, source, "x", 0));
    area.top = floor(field_number(reader, source, "y", 0));
    area.width =
        field_whole(reader, json_object_get(source, "width") ? source : map->root, "width");
    area.height =
        field_whole(reader, json_object_get(source, "height") ? source : map->root, "height");
    if (fabs(area.left) > INT32_MAX || fabs(area.top) > INT32_MAX) {
        reader_fail(reader, "its tiles start at (%g, %g), beyond any map", area.left, area.top);
    }
    return area;
}

static area bounds_of(const layer *layer, const json_t *chunks)
{
    area all = area_of(layer->map, chunks ? json_array_get(chunks, 0) : layer->source);
    for (size_t i = 1; i < json_array_size(chunks); i++) {
        area next = area_of(layer->map, json_array_get(chunks, i));
        double right = fmax(all.left + all.width, next.left + next.width);
        double bottom = fmax(all.top + all.height, next.top + next.height);
        all.left = fmin(all.left, next.left);
        all.top = fmin(all.top, next.top);
        all.width = right - all.left;
        all.height = bottom - all.top;
    }
    return all;
}

static point corner_of(const layer *layer, double column, double row)
{
    point corner = projection_corner(&layer->map->tiled->projection, column, row);
    return (point){layer->offset.x + corner.x, layer->offset.y + corner.y};
}

static void read_area(const layer *layer, const json_t *source, area bounds, tile_layer *tiles)
{
    reader *reader = layer->map->reader;
    area area = area_of(layer->map, source);
    if (!reader_spend(reader, area.width * area.height)) return;
    size_t width = (size_t)area.width, count = width * (size_t)area.height;
    uint32_t *gids =
        tiled_read_cells(reader, layer->source, json_object_get(source, "data"), count);
    uint32_t ignored = layer->map->tiled->projection.orientation == HEXAGONAL ? 0 : GID_TURN_120;
    for (size_t i = 0; gids && i < count; i++) {
        if (gids[i] == 0) continue;
        size_t own_row = i / width;
        double column = area.left + (double)(i % width), row = area.top + (double)own_row;
        size_t cell =
            (size_t)(row - bounds.top) * (size_t)bounds.width + (size_t)(column - bounds.left);
        if (!tile_layer_place(tiles, gids[i] & ~ignored, corner_of(layer, column, row), cell))
            break;
    }
    free(gids);
}

static bool is_tile_layer(const json_t *layer)
{
    const char *tag = json_string_value(json_object_get(layer, "#tag"));
    const char *type = json_string_value(json_object_get(layer, "type"));
    if (tag) return strcmp(tag, "layer") == 0;
    return type ? strcmp(type, "tilelayer") == 0 : json_object_get(layer, "data") != NULL;
}

/* An infinite map's layer that nothing was painted on has no chunks, whatever size it claims. */
static bool is_unpainted(const map *map, const json_t *layer)
{
    const json_t *infinite = json_object_get(map->root, "infinite");
    const char *flag = json_string_value(infinite);
    if (!json_is_true(infinite) && !(flag && strcmp(flag, "1") == 0)) return false;
    const json_t *data = json_object_get(layer, "data");
    const char *text = json_string_value(data);
    return text ? text[strspn(text, " \t\r\n")] == '\0' : json_array_size(data) == 0;
}

/* The highest that can be a cell's value. */
static uint32_t last_gid(const map *map)
{
    double last = 0;
    for (size_t i = 0; i < map->set_count && map->sets[i].first_gid <= PALETTE_MAX_VALUE; i++) {
        last = fmax(last, map->sets[i].first_gid + map->sets[i].tileset->id_count - 1);
    }
    return (uint32_t)fmin(last, PALETTE_MAX_VALUE);
}

static void declare_tiles(const map *map, tile_layer *tiles)
{
    for (size_t i = 0; i < map->set_count && map->sets[i].first_gid <= PALETTE_MAX_VALUE; i++) {
        const tileset *set = map->sets[i].tileset;
        for (size_t n = 0; n < set->tile_count && reader_spend(map->reader, 1); n++) {
            const tile *tile = &set->tiles[n];
            if (tile->id > PALETTE_MAX_VALUE || !(tile->size.x > 0 && tile->size.y > 0)) continue;
            tile_layer_declare(tiles, map->sets[i].first_gid + tile->id);
        }
    }
}

static void describe_tile(void *user, uint32_t gid, stamp *stamp)
{
    const layer *layer = user;
    tile_use use = use_of(layer, gid);
    tile_stamp(layer->map->tiled, &use, stamp);
}

static void read_tiles(layer *layer)
{
    const map *map = layer->map;
    const json_t *chunks = field_list(map->reader, layer->source, "chunks");
    if (chunks ? json_array_size(chunks) == 0
               : !is_tile_layer(layer->source) || is_unpainted(map, layer->source)) {
        return;
    }
    area bounds = bounds_of(layer, chunks);
    tile_layer_setup setup = {.layer = &layer->subject,
                              .describe = describe_tile,
                              .user = layer,
                              .corner = corner_of(layer, bounds.left, bounds.top),
                              .cell = map->tiled->projection.cell,
                              .width = bounds.width,
                              .height = bounds.height,
                              .last_number = last_gid(map),
                              .source_key = "map",
                              .source = map->name};
    tile_layer *tiles = tile_layer_begin(map->reader, &setup);
    if (!tiles) return;
    for (size_t i = 0; i < json_array_size(chunks); i++) {
        read_area(layer, json_array_get(chunks, i), bounds, tiles);
    }
    if (!chunks) read_area(layer, layer->source, bounds, tiles);
    if (tile_layer_has_grid(tiles)) declare_tiles(map, tiles);
    tile_layer_end(tiles);
}

/* ---- The map as a whole ---- */

/* A layer that is only being counted need not be whole. */
static void read_contents(layer *layer)
{
    reader *reader = layer->map->reader;
    read_tiles(layer);
    read_objects(layer);
    if (reader_failed(reader) && selection_passes_over(reader, &layer->subject)) {
        level_warn(reader->level, "left out, and not counted: %s", reader->level->error);
        reader->level->error[0] = '\0';
    }
}

/* The parsers bound how deep groups nest. */
static void read_layers(map *map, const json_t *group, const subject *within, point offset)
{
    reader *reader = map->reader;
    const json_t *layers = field_list(reader, group, "layers");
    for (size_t i = 0; i < json_array_size(layers) && reader_spend(reader, 1); i++) {
        const json_t *source = json_array_get(layers, i);
        layer layer = {map, source, {.is_layer = true, .within = within}, offset};
        subject *subject = &layer.subject;
        subject->name = reader->at.layer = field_string(reader, source, "name");
        subject->class = field_string(reader, source, "class");
        subject->has_parallax = field_number(reader, source, "parallaxx", 1) != 1 ||
                                field_number(reader, source, "parallaxy", 1) != 1;
        tiled_describe(map->tiled, subject, NULL, NULL, json_object_get(source, "properties"));
        layer.offset.x += field_number(reader, source, "offsetx", 0);
        layer.offset.y += field_number(reader, source, "offsety", 0);
        selection_note_layer(reader, subject->name);
        if (!reader_failed(reader)) read_contents(&layer);
        read_layers(map, source, subject, layer.offset);
        json_decref(subject->properties);
    }
    reader->at.layer = NULL;
}

static int compare_first_gids(const void *a, const void *b)
{
    uint32_t left = ((const numbering *)a)->first_gid, right = ((const numbering *)b)->first_gid;
    return (left > right) - (left < right);
}

static bool read_tilesets(map *map)
{
    reader *reader = map->reader;
    const json_t *entries = field_list(reader, map->root, "tilesets");
    map->sets = calloc(json_array_size(entries) + 1, sizeof *map->sets);
    if (!map->sets) return level_out_of_memory(reader->level);
    for (; map->set_count < json_array_size(entries); map->set_count++) {
        const json_t *entry = json_array_get(entries, map->set_count);
        numbering *set = &map->sets[map->set_count];
        set->first_gid = field_whole_of(reader, json_object_get(entry, "firstgid"), "firstgid");
        set->tileset = tileset_open(map->tiled, entry, reader->at.path);
        if (!set->tileset) return false;
    }
    qsort(map->sets, map->set_count, sizeof *map->sets, compare_first_gids);
    return !reader_failed(reader);
}

static bool read_header(map *map)
{
    reader *reader = map->reader;
    const char *type = field_string(reader, map->root, "type");
    if (*type ? strcmp(type, "map") != 0 : !json_object_get(map->root, "layers")) {
        if (!*type) return reader_fail(reader, "not a Tiled map: it has no layers");
        return reader_fail(reader, "not a Tiled map: its type is \"%.32s\", not \"map\"", type);
    }
    if (!projection_read(reader, map->root, &map->tiled->projection)) return false;
    if (!reader->options->tiles || map->tiled->projection.orientation == ORTHOGONAL) return true;
    return reader_fail(reader, "--tiles needs an orthogonal map, and this one is %s",
                       field_string(reader, map->root, "orientation"));
}

void tiled_add_map(tiled *tiled, const json_t *root, point offset, const char *name)
{
    map map = {.tiled = tiled, .reader = tiled->reader, .root = root, .name = name};
    if (!read_header(&map)) return;
    tiled->classes = project_classes(tiled, tiled->reader->at.path);
    if (read_tilesets(&map)) read_layers(&map, root, NULL, offset);
    free(map.sets);
    tilesets_free(tiled);
}

void tiled_read_map(reader *reader, const json_t *root)
{
    tiled tiled = tiled_begin(reader);
    tiled_add_map(&tiled, root, (point){0, 0}, NULL);
    tiled_end(&tiled);
}
