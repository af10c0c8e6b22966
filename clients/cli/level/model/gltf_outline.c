#include "gltf_outline.h"

#include <stdio.h>

#include "clients/cli/level/document.h"

#define DRACO "KHR_draco_mesh_compression"

enum { MAX_NODE_DEPTH = 256 };
enum { UNSIGNED_BYTE = 5121, UNSIGNED_SHORT = 5123, UNSIGNED_INT = 5125, FLOAT = 5126 };
enum { MODE_TRIANGLES = 4, MODE_STRIP = 5, MODE_FAN = 6 };

typedef struct outline {
    reader *reader;
    const json_t *root;
    json_t *nodes, *meshes, *extensions; /* of the new document */
} outline;

/* The item of one of the document's arrays that `index` names. */
static json_t *item_at(const outline *outline, const char *array, const json_t *index)
{
    uint32_t number = field_whole_of(outline->reader, index, "an index");
    json_t *item = json_array_get(json_object_get(outline->root, array), number);
    if (!json_is_object(item)) reader_fail(outline->reader, "there is no %s[%u]", array, number);
    return reader_failed(outline->reader) ? NULL : item;
}

static void copy_keys(const outline *outline, json_t *to, const json_t *from,
                      const char *const *keys)
{
    for (; *keys; keys++) {
        json_t *value = json_object_get(from, *keys);
        if (value) level_put(outline->reader->level, to, *keys, document_value(value));
    }
}

static json_t *named_by(size_t number)
{
    char name[24];
    (void)snprintf(name, sizeof name, "#%zu", number);
    return json_pack("{ss}", "name", name);
}

/* ---- Extensions ---- */

static bool is_understood(const char *extension)
{
    return strstr(extension, "texture") || strstr(extension, "material") ||
           strstr(extension, "technique") || strcmp(extension, DRACO) == 0 ||
           strcmp(extension, "KHR_lights_punctual") == 0;
}

static bool check_header(const outline *outline)
{
    reader *reader = outline->reader;
    const char *version = field_string(reader, json_object_get(outline->root, "asset"), "version");
    if (version[0] != '2') {
        return reader_fail(reader, "not glTF 2: its asset.version is \"%.16s\"", version);
    }
    const json_t *required = json_object_get(outline->root, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *extension = json_string_value(json_array_get(required, i));
        if (!extension || is_understood(extension)) continue;
        return reader_fail(reader, "it requires the extension %.128s; export it without that",
                           extension);
    }
    return true;
}

/* ---- Meshes ---- */

/* Whether `count` items of `size` bytes from the holder's offset are within its view and buffer. */
static bool check_span(const outline *outline, const json_t *holder, double count, double size)
{
    reader *reader = outline->reader;
    const json_t *view = item_at(outline, "bufferViews", json_object_get(holder, "bufferView"));
    const json_t *buffer = item_at(outline, "buffers", json_object_get(view, "buffer"));
    double stride = field_whole(reader, view, "byteStride");
    double length = field_whole(reader, view, "byteLength");
    double end =
        field_whole(reader, holder, "byteOffset") + (count - 1) * (stride > 0 ? stride : size);
    if ((stride > 0 && stride < size) || end + size > length ||
        field_whole(reader, view, "byteOffset") + length >
            field_whole(reader, buffer, "byteLength")) {
        reader_fail(reader, "a mesh reaches past the end of its buffer or its view");
    }
    return !reader_failed(reader);
}

static size_t index_size(reader *reader, const json_t *holder)
{
    uint32_t type = field_whole(reader, holder, "componentType");
    if (type == UNSIGNED_BYTE || type == UNSIGNED_SHORT || type == UNSIGNED_INT) {
        return (size_t)1 << (type - UNSIGNED_BYTE) / 2;
    }
    return reader_fail(reader, "indices must be unsigned integers, got componentType %u", type);
}

/* Returns its count. A compressed one has no view. */
static size_t check_accessor(const outline *outline, const json_t *index, bool of_positions)
{
    reader *reader = outline->reader;
    const json_t *accessor = item_at(outline, "accessors", index);
    const json_t *sparse = json_object_get(accessor, "sparse");
    const char *type = field_string(reader, accessor, "type");
    if (of_positions
            ? strcmp(type, "VEC3") != 0 || field_whole(reader, accessor, "componentType") != FLOAT
            : strcmp(type, "SCALAR") != 0) {
        reader_fail(reader, of_positions ? "positions must be three floats; export it without "
                                           "KHR_mesh_quantization"
                                         : "indices must be scalars");
    }
    double size = of_positions ? sizeof(carom_vec3) : (double)index_size(reader, accessor);
    uint32_t count = field_whole(reader, accessor, "count");
    if (json_object_get(accessor, "bufferView")) check_span(outline, accessor, count, size);
    if (sparse) {
        const json_t *indices = json_object_get(sparse, "indices");
        double changed = field_whole(reader, sparse, "count");
        check_span(outline, indices, changed, (double)index_size(reader, indices));
        check_span(outline, json_object_get(sparse, "values"), changed, size);
    }
    return reader_spend(reader, count) ? count : 0;
}

static bool has_data(const outline *outline, const json_t *index)
{
    const json_t *accessor = item_at(outline, "accessors", index);
    return json_object_get(accessor, "bufferView") || json_object_get(accessor, "sparse");
}

static void copy_compression(const outline *outline, json_t *to, const json_t *draco)
{
    json_t *position = json_object_get(json_object_get(draco, "attributes"), "POSITION");
    if (!check_span(outline, draco, 1, 1)) return;
    if (json_array_size(outline->extensions) == 0) {
        level_push(outline->reader->level, outline->extensions, json_string(DRACO));
    }
    json_int_t view = field_whole(outline->reader, draco, "bufferView");
    json_int_t attribute = field_whole_of(outline->reader, position, "Draco's POSITION");
    level_put(
        outline->reader->level, to, "extensions",
        json_pack("{s{sI s{sI}}}", DRACO, "bufferView", view, "attributes", "POSITION", attribute));
}

/* Appends it if it has triangles, and returns their number. */
static size_t add_primitive(const outline *outline, const json_t *source, json_t *primitives)
{
    reader *reader = outline->reader;
    double mode = field_number(reader, source, "mode", MODE_TRIANGLES);
    json_t *position = json_object_get(json_object_get(source, "attributes"), "POSITION");
    if (!position || (mode != MODE_TRIANGLES && mode != MODE_STRIP && mode != MODE_FAN)) return 0;
    const json_t *indices = json_object_get(source, "indices");
    const json_t *material = json_object_get(source, "material");
    const json_t *draco = json_object_get(json_object_get(source, "extensions"), DRACO);
    size_t count = check_accessor(outline, position, true);
    if (indices) count = check_accessor(outline, indices, false);
    if (material) item_at(outline, "materials", material);
    bool is_plain = has_data(outline, position) && (!indices || has_data(outline, indices));
    if (!is_plain && !draco) reader_fail(reader, "a mesh has no data in any buffer");
    if (count < 3 || reader_failed(reader)) return 0;
    json_t *primitive = json_pack("{s{so}}", "attributes", "POSITION", document_value(position));
    copy_keys(outline, primitive, source, (const char *[]){"mode", "indices", "material", NULL});
    if (!is_plain) copy_compression(outline, primitive, draco);
    level_push(reader->level, primitives, primitive);
    return mode == MODE_TRIANGLES ? count / 3 : count - 2;
}

static void add_meshes(const outline *outline, bytes *triangle_counts)
{
    reader *reader = outline->reader;
    const json_t *meshes = field_list(reader, outline->root, "meshes");
    for (size_t i = 0; i < json_array_size(meshes) && !reader_failed(reader); i++) {
        const json_t *sources = field_list(reader, json_array_get(meshes, i), "primitives");
        json_t *primitives = json_array();
        size_t count = 0;
        for (size_t n = 0; n < json_array_size(sources); n++) {
            count += add_primitive(outline, json_array_get(sources, n), primitives);
        }
        level_push(reader->level, outline->meshes, json_pack("{so}", "primitives", primitives));
        level_append(reader->level, triangle_counts, &count, sizeof count);
    }
}

/* ---- Nodes ---- */

/* assimp would pass over a transform of the wrong form. */
static void copy_transform(const outline *outline, json_t *to, const json_t *from)
{
    static const struct {
        const char *key;
        size_t count;
    } parts[] = {{"matrix", 16}, {"translation", 3}, {"rotation", 4}, {"scale", 3}};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        json_t *numbers = json_object_get(from, parts[i].key);
        if (!numbers) continue;
        bool fine = json_array_size(numbers) == parts[i].count;
        for (size_t n = 0; fine && n < parts[i].count; n++) {
            fine = json_is_number(json_array_get(numbers, n));
        }
        if (!fine) {
            reader_fail(outline->reader, "its %s must be %zu numbers", parts[i].key,
                        parts[i].count);
        }
        level_put(outline->reader->level, to, parts[i].key, json_incref(numbers));
    }
}

/* The nodes that no scene has reached yet are empty. */
static void add_nodes(const outline *outline, const json_t *indices, int depth)
{
    reader *reader = outline->reader;
    if (indices && !json_is_array(indices)) reader_fail(reader, "a list of nodes must be an array");
    for (size_t i = 0; i < json_array_size(indices) && !reader_failed(reader); i++) {
        const json_t *source = item_at(outline, "nodes", json_array_get(indices, i));
        if (!source) return;
        size_t number = field_whole_of(reader, json_array_get(indices, i), "an index");
        reader->at.node = json_string_value(json_object_get(source, "name"));
        if (json_object_size(json_array_get(outline->nodes, number))) {
            reader_fail(reader, "nodes[%zu] is in the scene twice", number);
        }
        if (depth == MAX_NODE_DEPTH) reader_fail(reader, "nodes nest over %d deep", MAX_NODE_DEPTH);
        if (json_object_get(json_object_get(source, "extensions"), "EXT_mesh_gpu_instancing")) {
            reader_fail(reader, "it uses EXT_mesh_gpu_instancing; export it without that");
        }
        json_t *node = named_by(number);
        if (json_array_set_new(outline->nodes, number, node) != 0) {
            level_out_of_memory(reader->level);
            return;
        }
        const json_t *mesh = json_object_get(source, "mesh");
        if (mesh && item_at(outline, "meshes", mesh)) {
            mesh = json_array_get(outline->meshes, field_whole(reader, source, "mesh"));
            bool has_triangles = json_array_size(json_object_get(mesh, "primitives")) > 0;
            if (has_triangles) copy_keys(outline, node, source, (const char *[]){"mesh", NULL});
        }
        copy_keys(outline, node, source, (const char *[]){"children", NULL});
        copy_transform(outline, node, source);
        add_nodes(outline, json_object_get(source, "children"), depth + 1);
    }
    reader->at.node = NULL;
}

/* ---- The document ---- */

/* A new array, with `keys` of each item of one of the document's. Without keys, each is named by
 * its number. */
static json_t *copy_array(const outline *outline, const char *array, const char *const *keys)
{
    const json_t *sources = field_list(outline->reader, outline->root, array);
    json_t *copy = json_array();
    for (size_t i = 0; i < json_array_size(sources); i++) {
        json_t *item = keys ? json_object() : named_by(i);
        if (keys) copy_keys(outline, item, json_array_get(sources, i), keys);
        level_push(outline->reader->level, copy, item);
    }
    return copy;
}

json_t *gltf_outline(reader *reader, const json_t *root, bytes *triangle_counts)
{
    static const char *const accessor_keys[] = {
        "bufferView", "byteOffset", "componentType", "count", "type", "sparse", NULL};
    static const char *const view_keys[] = {"buffer", "byteOffset", "byteLength", "byteStride",
                                            NULL};
    outline outline = {.reader = reader, .root = root};
    if (!check_header(&outline)) return NULL;
    const json_t *scene =
        json_array_get(field_list(reader, root, "scenes"), field_whole(reader, root, "scene"));
    json_t *tops = json_object_get(scene, "nodes");
    if (json_array_size(tops) == 0) reader_fail(reader, "it has no scene with nodes");
    outline.nodes = copy_array(&outline, "nodes", (const char *[]){NULL});
    outline.meshes = json_array();
    outline.extensions = json_array();
    add_meshes(&outline, triangle_counts);
    add_nodes(&outline, tops, 0);
    json_t *made = json_pack("{s{ss} si s[{so}] sO so so so}", "asset", "version", "2.0", "scene",
                             0, "scenes", "nodes", tops ? document_value(tops) : NULL,
                             "extensionsUsed", outline.extensions, "extensionsRequired",
                             outline.extensions, "nodes", outline.nodes, "meshes", outline.meshes);
    level *level = reader->level;
    level_put(level, made, "accessors", copy_array(&outline, "accessors", accessor_keys));
    level_put(level, made, "bufferViews", copy_array(&outline, "bufferViews", view_keys));
    level_put(level, made, "materials", copy_array(&outline, "materials", NULL));
    level_put(level, made, "buffers",
              copy_array(&outline, "buffers", (const char *[]){"byteLength", NULL}));
    if (!level_failed(level)) return made;
    json_decref(made);
    return NULL;
}
