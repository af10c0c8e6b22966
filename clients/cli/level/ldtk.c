/* An LDtk project: the IntGrid layers and the entities of its levels, in world pixels. */
#include <stdio.h>

#include "document.h"
#include "flat/palette.h"
#include "flat/tile_layer.h"

typedef struct project {
    reader *reader;
    json_t *definitions; /* of layers, by identifier */
    json_t *level_names; /* has those met so far as its keys */

    /* Each world, and each depth in one, has coordinates of its own. */
    const json_t *first_world;
    double first_depth;
    bool overlaid;
} project;

typedef struct layer {
    reader *reader;
    const json_t *source;
    subject subject;
    point corner;
    double cell;
    json_t *classes; /* the identifiers of its values, by value_key */
} layer;

static point pair_at(reader *reader, const json_t *node, const char *key)
{
    const json_t *pair = json_object_get(node, key);
    if (json_array_size(pair) != 2) {
        reader_fail(reader, "an entity's %s must be two numbers", key);
        return (point){0, 0};
    }
    double x = field_number_of(reader, json_array_get(pair, 0), key);
    return (point){x, field_number_of(reader, json_array_get(pair, 1), key)};
}

/* ---- Entities ---- */

/* A new object. A field with no value is left out. */
static json_t *read_fields(reader *reader, const json_t *entity)
{
    json_t *properties = json_object(), *fields = field_list(reader, entity, "fieldInstances");
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const json_t *field = json_array_get(fields, i);
        json_t *value = json_object_get(field, "__value");
        if (!value || json_is_null(value)) continue;
        const char *type = field_string(reader, field, "__type");
        bool is_real = strcmp(type, "Float") == 0 || strcmp(type, "Array<Float>") == 0;
        level_put(reader->level, properties, field_string(reader, field, "__identifier"),
                  is_real ? json_incref(value) : document_value(value));
    }
    return properties;
}

static void read_entity(const layer *layer, const json_t *entity)
{
    reader *reader = layer->reader;
    point at = pair_at(reader, entity, "px"), pivot = pair_at(reader, entity, "__pivot");
    sketch sketch = {.kind = SKETCH_RECTANGLE};
    sketch.size.x = field_number_of(reader, json_object_get(entity, "width"), "an entity's width");
    sketch.size.y =
        field_number_of(reader, json_object_get(entity, "height"), "an entity's height");
    sketch.frame = frame_shift(at.x - pivot.x * sketch.size.x, at.y - pivot.y * sketch.size.y);
    subject subject = {.class = field_string(reader, entity, "__identifier"),
                       .within = &layer->subject};
    subject.properties = read_fields(reader, entity);
    subject.solid = properties_truth(subject.properties);
    canvas_offer(reader, &subject, "entities", &sketch,
                 frame_shift(layer->corner.x, layer->corner.y));
    json_decref(subject.properties);
}

/* ---- IntGrid layers ---- */

typedef struct value_key {
    char text[12];
} value_key;

static value_key key_of(uint32_t value)
{
    value_key key;
    (void)snprintf(key.text, sizeof key.text, "%u", value);
    return key;
}

static void describe_value(void *user, uint32_t value, stamp *stamp)
{
    const layer *layer = user;
    stamp->class = json_string_value(json_object_get(layer->classes, key_of(value).text));
    subject subject = {.class = stamp->class, .within = &layer->subject};
    stamp_part part = {{.frame = frame_shift(0, 0), .size = {layer->cell, layer->cell}},
                       selection_judge(layer->reader, &subject, false)};
    stamp->left_out = !part.verdict.taken;
    if (part.verdict.taken) level_append(layer->reader->level, &stamp->parts, &part, sizeof part);
}

/* Returns the highest that can be a cell's value. */
static uint32_t read_values(layer *layer, const json_t *values)
{
    uint32_t last = 0;
    for (size_t i = 0; i < json_array_size(values) && reader_spend(layer->reader, 1); i++) {
        const json_t *entry = json_array_get(values, i);
        uint32_t value = field_whole(layer->reader, entry, "value");
        json_t *name = json_object_get(entry, "identifier");
        if (value <= PALETTE_MAX_VALUE && value > last) last = value;
        if (!json_is_string(name)) continue;
        level_put(layer->reader->level, layer->classes, key_of(value).text, json_incref(name));
    }
    return last;
}

static void place_cells(const layer *layer, const json_t *cells, size_t width, tile_layer *tiles)
{
    for (size_t i = 0; i < json_array_size(cells); i++) {
        uint32_t value = field_whole_of(layer->reader, json_array_get(cells, i), "a cell's value");
        size_t column = i % width, row = i / width;
        point corner = {layer->corner.x + (double)column * layer->cell,
                        layer->corner.y + (double)row * layer->cell};
        if (value && !tile_layer_place(tiles, value, corner, i)) return;
    }
}

static bool check_grid(const layer *layer, const json_t *cells, double count)
{
    reader *reader = layer->reader;
    if (!(layer->cell > 0)) return reader_fail(reader, "its __gridSize must be above 0");
    if (!json_is_array(cells)) {
        return reader_fail(reader, "it has no intGridCsv; save the project with LDtk 1.0 or later");
    }
    if ((double)json_array_size(cells) == count) return reader_spend(reader, count);
    return reader_fail(reader, "it has %zu cells, but its size is %.0f", json_array_size(cells),
                       count);
}

static void read_grid(layer *layer, const json_t *definition)
{
    reader *reader = layer->reader;
    const json_t *cells = json_object_get(layer->source, "intGridCsv");
    const json_t *values = field_list(reader, definition, "intGridValues");
    layer->cell = field_number(reader, layer->source, "__gridSize", 0);
    tile_layer_setup setup = {.layer = &layer->subject,
                              .describe = describe_value,
                              .user = layer,
                              .corner = layer->corner,
                              .cell = {layer->cell, layer->cell},
                              .source_key = "level",
                              .source = reader->at.level};
    setup.width = field_whole(reader, layer->source, "__cWid");
    setup.height = field_whole(reader, layer->source, "__cHei");
    if (!check_grid(layer, cells, setup.width * setup.height)) return;
    layer->classes = json_object();
    setup.last_number = read_values(layer, values);
    tile_layer *tiles = tile_layer_begin(reader, &setup);
    if (tiles) {
        place_cells(layer, cells, (size_t)setup.width, tiles);
        for (size_t i = 0; i < json_array_size(values) && tile_layer_has_grid(tiles); i++) {
            tile_layer_declare(tiles, field_whole(reader, json_array_get(values, i), "value"));
        }
        tile_layer_end(tiles);
    }
    json_decref(layer->classes);
}

/* ---- Levels ---- */

/* Tiles are only pictures, which is worth a word where someone may think otherwise. */
static void count_pictures(const layer *layer)
{
    size_t count = json_array_size(json_object_get(layer->source, "gridTiles")) +
                   json_array_size(json_object_get(layer->source, "autoLayerTiles"));
    if (count && selection_judge(layer->reader, &layer->subject, false).taken) {
        selection_count_left_out(layer->reader, "tiles of no IntGrid", NULL, count);
    }
}

static void read_layer(project *project, const json_t *source, point corner)
{
    reader *reader = project->reader;
    const char *name = reader->at.layer = field_string(reader, source, "__identifier");
    const json_t *definition = json_object_get(project->definitions, name);
    layer layer = {reader, source, {.name = name, .is_layer = true}, corner, 0, NULL};
    layer.subject.has_parallax = field_number(reader, definition, "parallaxFactorX", 0) != 0 ||
                                 field_number(reader, definition, "parallaxFactorY", 0) != 0;
    layer.corner.x += field_number(reader, source, "__pxTotalOffsetX", 0);
    layer.corner.y += field_number(reader, source, "__pxTotalOffsetY", 0);
    selection_note_layer(reader, name);
    if (strcmp(field_string(reader, source, "__type"), "IntGrid") == 0) {
        read_grid(&layer, definition);
    } else {
        count_pictures(&layer);
    }
    const json_t *entities = field_list(reader, source, "entityInstances");
    for (size_t i = 0; i < json_array_size(entities) && reader_spend(reader, 1); i++) {
        read_entity(&layer, json_array_get(entities, i));
    }
    reader->at.layer = NULL;
}

static void read_layers(project *project, const json_t *source, point corner)
{
    const json_t *layers = field_list(project->reader, source, "layerInstances");
    if (!layers) reader_fail(project->reader, "it has no layerInstances");
    for (size_t i = 0; i < json_array_size(layers) && reader_spend(project->reader, 1); i++) {
        read_layer(project, json_array_get(layers, i), corner);
    }
}

static void read_level(project *project, const json_t *source, point corner)
{
    reader *reader = project->reader;
    const char *file = field_string(reader, source, "externalRelPath"), *own_path = reader->at.path;
    if (!*file) {
        read_layers(project, source, corner);
        return;
    }
    char *path = reader_path(reader, own_path, file);
    json_t *root = path ? document_load(reader, path, "level file") : NULL;
    if (root) {
        reader->at.path = path;
        read_layers(project, root, corner);
        reader->at.path = own_path;
    }
    json_decref(root);
    free(path);
}

static bool is_wanted(const name_list *wanted, const char *name)
{
    for (size_t i = 0; i < wanted->count; i++) {
        if (strcmp(wanted->names[i], name) == 0) return true;
    }
    return wanted->count == 0;
}

static void note_plane(project *project, const json_t *world, const json_t *source)
{
    double depth = field_number(project->reader, source, "worldDepth", 0);
    if (!project->first_world) {
        project->first_world = world;
        project->first_depth = depth;
    }
    project->overlaid |= world != project->first_world || depth != project->first_depth;
}

/* A level of a linear layout has no place in the file. It keeps the same one whichever are chosen.
 */
static void read_world(project *project, const json_t *world)
{
    reader *reader = project->reader;
    const char *layout = field_string(reader, world, "worldLayout");
    bool in_a_row = strcmp(layout, "LinearHorizontal") == 0;
    bool in_a_column = strcmp(layout, "LinearVertical") == 0;
    const json_t *levels = field_list(reader, world, "levels");
    point end = {0, 0};
    for (size_t i = 0; i < json_array_size(levels) && reader_spend(reader, 1); i++) {
        const json_t *source = json_array_get(levels, i);
        const char *name = reader->at.level = field_string(reader, source, "identifier");
        point corner = end;
        if (in_a_row) end.x += field_whole(reader, source, "pxWid");
        if (in_a_column) end.y += field_whole(reader, source, "pxHei");
        if (!in_a_row && !in_a_column) {
            corner.x = field_number(reader, source, "worldX", 0);
            corner.y = field_number(reader, source, "worldY", 0);
        }
        level_put(reader->level, project->level_names, name, json_null());
        if (!is_wanted(&reader->options->levels, name)) continue;
        note_plane(project, world, source);
        read_level(project, source, corner);
    }
    reader->at.level = NULL;
}

static void check_levels(project *project)
{
    reader *reader = project->reader;
    const name_list *wanted = &reader->options->levels;
    if (json_object_size(project->level_names) == 0)
        reader_fail(reader, "the project has no levels");
    for (size_t i = 0; i < wanted->count; i++) {
        if (json_object_get(project->level_names, wanted->names[i])) continue;
        reader_fail(reader, "there is no level \"%s\". The levels are: %s", wanted->names[i],
                    listing_of(project->level_names).text);
    }
    if (project->overlaid) {
        level_warn(reader->level, "levels of several worlds or depths now share one plane, and may "
                                  "overlap; --level chooses among them");
    }
}

void ldtk_read(reader *reader, const json_t *root)
{
    if (json_object_get(root, "layerInstances")) {
        reader_fail(reader, "it is one level; import its .ldtk project, with --level \"%.128s\"",
                    field_string(reader, root, "identifier"));
        return;
    }
    project project = {
        .reader = reader, .definitions = json_object(), .level_names = json_object()};
    json_t *definitions = field_list(reader, json_object_get(root, "defs"), "layers");
    for (size_t i = 0; i < json_array_size(definitions); i++) {
        json_t *definition = json_array_get(definitions, i);
        level_put(reader->level, project.definitions,
                  field_string(reader, definition, "identifier"), json_incref(definition));
    }
    const json_t *worlds = field_list(reader, root, "worlds");
    for (size_t i = 0; i < json_array_size(worlds); i++) {
        read_world(&project, json_array_get(worlds, i));
    }
    if (json_array_size(worlds) == 0) read_world(&project, root);
    check_levels(&project);
    json_decref(project.definitions);
    json_decref(project.level_names);
}
