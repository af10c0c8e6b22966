/* Walking a Tiled map's layers, and deciding what in them is solid. */
#include "tiled.h"

#include <stdio.h>
#include <strings.h>

#include "document.h"

typedef struct map {
    tiled tiled;
    const json_t *root;
    numbering *sets; /* ascending by first gid */
    size_t set_count;
} map;

/* What a layer gets from the groups above it. */
typedef struct setting {
    point offset;
    bool marked;
    bool counts;
} setting;

static void place_tile_object(map *map, const thing *thing, tile_use use)
{
    tiled *tiled = &map->tiled;
    use.object = thing;
    use.anchor = frame_within(use.anchor, thing_frame(tiled, thing));
    if (json_object_get(thing->own, "gid")) {
        use.gid = tiled_whole(tiled, thing->own, "gid");
        tiled_place_tile(tiled, map->sets, map->set_count, use);
        return;
    }
    /* A template numbers its tile by a tileset entry of its own. */
    const json_t *entry = json_object_get(thing->template_file, "tileset");
    if (!entry) {
        tiled_fail(tiled, "the template %s has a tile but no tileset", thing->template_path);
        return;
    }
    numbering own = {.first_gid = tiled_whole(tiled, entry, "firstgid")};
    own.tileset = tileset_open(tiled, entry, thing->template_path);
    use.gid = tiled_whole(tiled, thing->inherited, "gid");
    if (own.tileset) tiled_place_tile(tiled, &own, 1, use);
}

static void read_object(map *map, const json_t *object, setting setting)
{
    tiled *tiled = &map->tiled;
    thing thing;
    if (!thing_resolve(tiled, object, tiled->at.path, &thing) || thing.stance.no) return;
    bool marked = setting.marked || thing.stance.yes;
    frame layer = frame_shift(setting.offset.x, setting.offset.y);
    sketch sketch;
    if (thing_number(tiled, &thing, "gid") != 0) {
        place_tile_object(map, &thing, (tile_use){.anchor = layer, .marked = marked});
    } else if (marked && thing_sketch(tiled, &thing, &sketch)) {
        tiled_draw(tiled, &sketch, layer, false);
        free(sketch.points);
    }
}

/* `area` is a chunk of an infinite map's layer, or else the layer itself. */
static void read_area(map *map, const json_t *layer, const json_t *area, setting setting)
{
    tiled *tiled = &map->tiled;
    size_t width = tiled_whole(tiled, json_object_get(area, "width") ? area : map->root, "width");
    size_t height =
        tiled_whole(tiled, json_object_get(area, "height") ? area : map->root, "height");
    double left = tiled_number(tiled, area, "x", 0);
    double top = tiled_number(tiled, area, "y", 0);
    if (!tiled_spend(tiled, (double)width * (double)height)) return;
    uint32_t *gids = tiled_read_cells(tiled, layer, json_object_get(area, "data"), width * height);
    for (size_t i = 0; gids && i < width * height; i++) {
        if (gids[i] == 0) continue;
        size_t column = i % width, row = i / width;
        frame corner = frame_shift(setting.offset.x + (left + (double)column) * tiled->grid.x,
                                   setting.offset.y + (top + (double)row + 1) * tiled->grid.y);
        tile_use use = {.gid = gids[i], .anchor = corner, .marked = setting.marked};
        if (!tiled_place_tile(tiled, map->sets, map->set_count, use)) break;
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

static void read_contents(map *map, const json_t *layer, setting setting)
{
    tiled *tiled = &map->tiled;
    const json_t *chunks = tiled_list(tiled, layer, "chunks");
    for (size_t i = 0; i < json_array_size(chunks); i++) {
        read_area(map, layer, json_array_get(chunks, i), setting);
    }
    if (!chunks && is_tile_layer(layer) && !is_unpainted(map, layer)) {
        read_area(map, layer, layer, setting);
    }
    blocks_draw(tiled->level, &tiled->blocks, tiled->options->scale);

    const json_t *objects = tiled_list(tiled, layer, "objects");
    for (size_t i = 0; i < json_array_size(objects) && !level_failed(tiled->level); i++) {
        tiled->at.object = json_array_get(objects, i);
        read_object(map, tiled->at.object, setting);
    }
    tiled->at.object = NULL;
}

static bool name_marks(const char *name)
{
    for (; *name; name++) {
        if (strncasecmp(name, "colli", 5) == 0 || strncasecmp(name, "solid", 5) == 0) return true;
    }
    return false;
}

static bool is_chosen(const level_options *options, const char *name)
{
    for (size_t i = 0; i < options->solid_layer_count; i++) {
        if (strcmp(options->solid_layers[i], name) == 0) return true;
    }
    return false;
}

/* The parsers bound how deep groups nest. */
static void read_layers(map *map, const json_t *group, setting above)
{
    tiled *tiled = &map->tiled;
    const json_t *layers = tiled_list(tiled, group, "layers");
    for (size_t i = 0; i < json_array_size(layers) && !level_failed(tiled->level); i++) {
        const json_t *layer = json_array_get(layers, i);
        const char *name = tiled->at.layer = tiled_string(tiled, layer, "name");
        stance stance = tiled_stance(json_object_get(layer, "properties"), (struct stance){0});
        setting setting = above;
        setting.offset.x += tiled_number(tiled, layer, "offsetx", 0);
        setting.offset.y += tiled_number(tiled, layer, "offsety", 0);
        setting.marked = above.marked || stance.yes || name_marks(name);
        setting.counts = above.counts || is_chosen(tiled->options, name);
        if (setting.counts) read_contents(map, layer, setting);
        read_layers(map, layer, setting);
    }
    tiled->at.layer = NULL;
}

/* ---- The map as a whole ---- */

/* Appends the layers' names to `list`, as far as they fit. Returns whether `wanted` is one. */
static bool list_layers(const json_t *group, const char *wanted, char *list, size_t capacity)
{
    const json_t *layers = json_object_get(group, "layers");
    bool found = false;
    for (size_t i = 0; i < json_array_size(layers); i++) {
        const json_t *layer = json_array_get(layers, i);
        const char *name = json_string_value(json_object_get(layer, "name"));
        size_t length = strlen(list);
        (void)snprintf(list + length, capacity - length, "%s\"%s\"", length ? ", " : "",
                       name ? name : "");
        found |= wanted && strcmp(name ? name : "", wanted) == 0;
        found |= list_layers(layer, wanted, list, capacity);
    }
    return found;
}

static bool check_chosen_layers(map *map)
{
    const level_options *options = map->tiled.options;
    for (size_t i = 0; i < options->solid_layer_count; i++) {
        char names[1536] = "";
        if (list_layers(map->root, options->solid_layers[i], names, sizeof names)) continue;
        return tiled_fail(&map->tiled, "there is no layer \"%s\". The layers are: %s",
                          options->solid_layers[i], *names ? names : "none");
    }
    return true;
}

static void check_something_is_solid(map *map)
{
    if (map->tiled.level->count) return;
    char names[1536] = "";
    list_layers(map->root, NULL, names, sizeof names);
    tiled_fail(&map->tiled,
               "nothing is solid. Choose layers with --solid, or give tiles, objects or layers a "
               "true property named \"solid\". The layers are: %s",
               *names ? names : "none");
}

static int compare_first_gids(const void *a, const void *b)
{
    uint32_t left = ((const numbering *)a)->first_gid, right = ((const numbering *)b)->first_gid;
    return (left > right) - (left < right);
}

static bool read_tilesets(map *map)
{
    tiled *tiled = &map->tiled;
    const json_t *entries = tiled_list(tiled, map->root, "tilesets");
    map->sets = calloc(json_array_size(entries) + 1, sizeof *map->sets);
    if (!map->sets) return level_out_of_memory(tiled->level);
    for (; map->set_count < json_array_size(entries); map->set_count++) {
        const json_t *entry = json_array_get(entries, map->set_count);
        numbering *set = &map->sets[map->set_count];
        set->first_gid = tiled_whole_of(tiled, json_object_get(entry, "firstgid"), "firstgid");
        set->tileset = tileset_open(tiled, entry, tiled->at.path);
        if (!set->tileset) return false;
    }
    qsort(map->sets, map->set_count, sizeof *map->sets, compare_first_gids);
    return !level_failed(tiled->level);
}

static bool read_header(map *map)
{
    tiled *tiled = &map->tiled;
    const char *type = tiled_string(tiled, map->root, "type");
    if (*type ? strcmp(type, "map") != 0 : !json_object_get(map->root, "layers")) {
        if (!*type) return tiled_fail(tiled, "not a Tiled map: it has no layers");
        return tiled_fail(tiled, "not a Tiled map: its type is \"%.32s\", not \"map\"", type);
    }
    const char *orientation = tiled_string(tiled, map->root, "orientation");
    if (*orientation && strcmp(orientation, "orthogonal") != 0) {
        return tiled_fail(tiled, "the map is %.32s, and only orthogonal maps can be imported",
                          orientation);
    }
    tiled->grid.x = tiled_number(tiled, map->root, "tilewidth", 0);
    tiled->grid.y = tiled_number(tiled, map->root, "tileheight", 0);
    if (tiled->grid.x > 0 && tiled->grid.y > 0) return true;
    return tiled_fail(tiled, "the map needs a tilewidth and a tileheight above 0");
}

bool level_read_tiled(level *level, const char *path, const char *data, size_t size,
                      const level_options *options)
{
    level->dims = 2;
    json_t *root = document_parse(level, path, data, size);
    map map = {.root = root,
               .tiled = {.level = level,
                         .options = options,
                         .items_left = options->max_items,
                         .files = json_object(),
                         .at.path = path}};
    if (root && read_header(&map) && check_chosen_layers(&map) && read_tilesets(&map)) {
        bool choosing = options->solid_layer_count > 0;
        read_layers(&map, root, (setting){.marked = choosing, .counts = !choosing});
        check_something_is_solid(&map);
    }
    free(map.sets);
    tilesets_free(&map.tiled);
    bytes_free(&map.tiled.blocks);
    json_decref(map.tiled.files);
    json_decref(root);
    return !level_failed(level);
}
