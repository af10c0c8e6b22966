/* glTF 2, as .gltf or .glb: finding its document and its buffers, and the names of its nodes. */
#include <assimp/cimport.h>
#include <ctype.h>
#include <stdio.h>

#include "clients/cli/level/base64.h"
#include "clients/cli/level/document.h"
#include "gltf_outline.h"
#include "scene.h"

enum { GLB_HEADER = 12, CHUNK_HEADER = 8 };

typedef struct buffer {
    char name[32];
    bytes loaded;
} buffer;

typedef struct gltf {
    reader *reader;
    json_t *root;
    scene_file embedded; /* a .glb's own buffer */
    bytes triangle_counts;
} gltf;

static size_t read_u32(const char *at)
{
    const uint8_t *byte = (const uint8_t *)at;
    return byte[0] | (size_t)byte[1] << 8 | (size_t)byte[2] << 16 | (size_t)byte[3] << 24;
}

/* Takes the next chunk of a .glb from `rest`, if it is whole and of this type. */
static bool take_chunk(scene_file *rest, const char type[4], scene_file *chunk)
{
    if (rest->size < CHUNK_HEADER || memcmp(rest->data + 4, type, 4) != 0) return false;
    size_t size = read_u32(rest->data);
    if (size > rest->size - CHUNK_HEADER) return false;
    *chunk = (scene_file){.data = rest->data + CHUNK_HEADER, .size = size};
    *rest = (scene_file){.data = chunk->data + size, .size = rest->size - CHUNK_HEADER - size};
    return true;
}

static bool parse(gltf *gltf, const char *data, size_t size)
{
    reader *reader = gltf->reader;
    scene_file document = {.data = data, .size = size};
    if (size >= 4 && memcmp(data, "glTF", 4) == 0) {
        if (size >= GLB_HEADER && read_u32(data + 4) != 2) {
            return reader_fail(reader, "not glTF 2: its version is %zu", read_u32(data + 4));
        }
        if (size < GLB_HEADER || read_u32(data + 8) > size) {
            return reader_fail(reader, "it is cut short, after %zu bytes", size);
        }
        scene_file rest = {.data = data + GLB_HEADER, .size = size - GLB_HEADER};
        if (!take_chunk(&rest, "JSON", &document)) {
            return reader_fail(reader, "not glTF 2: it does not start with a whole JSON chunk");
        }
        take_chunk(&rest, "BIN", &gltf->embedded);
        /* Some exporters pad with zeros. */
        while (document.size && document.data[document.size - 1] == '\0') document.size--;
    }
    gltf->root = document_parse(reader->level, reader->at.path, document.data, document.size);
    return gltf->root != NULL;
}

/* ---- Buffers ---- */

static void decode_percents(char *text)
{
    char *to = text;
    for (const char *at = text; *at; at++) {
        if (*at == '%' && isxdigit((uint8_t)at[1]) && isxdigit((uint8_t)at[2])) {
            *to++ = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else {
            *to++ = *at;
        }
    }
    *to = '\0';
}

static void load_uri(reader *reader, const char *uri, size_t length, bytes *loaded)
{
    if (strncmp(uri, "data:", 5) == 0) {
        const char *digits = strstr(uri, ";base64,");
        const char *problem = digits ? base64_decode(digits + 8, loaded) : "it is not base64";
        if (problem) reader_fail(reader, "cannot read an embedded buffer: %s", problem);
        return;
    }
    char *relative = strdup(uri);
    if (relative) decode_percents(relative);
    char *path = relative ? reader_path(reader, reader->at.path, relative) : NULL;
    if (!path) {
        level_out_of_memory(reader->level);
    } else if (reader_load(reader, path, "buffer", loaded) && loaded->size < length) {
        reader_fail(reader, "the buffer %s has %zu of its %zu bytes", path, loaded->size, length);
    }
    free(path);
    free(relative);
}

/* A buffer with no uri but a .glb's first belongs to an extension, and stays unread. */
static scene_file load_buffer(gltf *gltf, size_t number, buffer *buffer)
{
    reader *reader = gltf->reader;
    const json_t *source = json_array_get(json_object_get(gltf->root, "buffers"), number);
    const char *uri = field_string(reader, source, "uri");
    size_t length = field_whole(reader, source, "byteLength");
    if (*uri) load_uri(reader, uri, length, &buffer->loaded);
    scene_file file = {.data = buffer->loaded.data, .size = buffer->loaded.size};
    if (!*uri && number == 0) file = gltf->embedded;
    if (file.size < length && (*uri || number == 0)) {
        reader_fail(reader, "buffers[%zu] has %zu of its %zu bytes", number, file.size, length);
    }
    (void)snprintf(buffer->name, sizeof buffer->name, "buffer%zu.bin", number);
    file.name = buffer->name;
    return file;
}

static const struct aiScene *load(gltf *gltf, json_t *outline)
{
    reader *reader = gltf->reader;
    json_t *entries = json_object_get(outline, "buffers");
    size_t count = json_array_size(entries);
    buffer *buffers = calloc(count + 1, sizeof *buffers);
    scene_file *files = calloc(count + 1, sizeof *files);
    for (size_t i = 0; buffers && files && i < count && !reader_failed(reader); i++) {
        files[1 + i] = load_buffer(gltf, i, &buffers[i]);
        level_put(reader->level, json_array_get(entries, i), "uri", json_string(buffers[i].name));
    }
    char *text = json_dumps(outline, JSON_COMPACT);
    const struct aiScene *scene = NULL;
    if (!buffers || !files || !text) {
        level_out_of_memory(reader->level);
    } else if (!reader_failed(reader)) {
        files[0] = (scene_file){"scene.gltf", text, strlen(text)};
        scene = scene_load(reader, files, count + 1);
    }
    for (size_t i = 0; buffers && i < count; i++) bytes_free(&buffers[i].loaded);
    free(text);
    free(files);
    free(buffers);
    return scene;
}

/* ---- Names ---- */

/* The item of one of the file's arrays that has this name in the outline, or NULL. */
static const json_t *item_named(const gltf *gltf, const char *array, const char *name)
{
    if (name[0] != '#') return NULL;
    return json_array_get(json_object_get(gltf->root, array), strtoul(name + 1, NULL, 10));
}

static const char *name_of(const json_t *item)
{
    const char *name = json_string_value(json_object_get(item, "name"));
    return name || !item ? name : "";
}

static node_label label(void *user, const struct aiNode *node)
{
    const gltf *gltf = user;
    const json_t *source = item_named(gltf, "nodes", node->mName.data);
    json_t *extras = json_object_get(source, "extras");
    node_label label = {.name = name_of(source),
                        .properties = json_is_object(extras) ? document_value(extras) : NULL};
    const size_t *counts = (const size_t *)(void *)gltf->triangle_counts.data;
    if (json_object_get(source, "mesh")) {
        label.face_count = counts[field_whole(gltf->reader, source, "mesh")];
    }
    return label;
}

static const char *material_name(void *user, const char *key)
{
    return name_of(item_named(user, "materials", key));
}

void gltf_read(reader *reader, const char *data, size_t size)
{
    gltf gltf = {.reader = reader};
    json_t *outline =
        parse(&gltf, data, size) ? gltf_outline(reader, gltf.root, &gltf.triangle_counts) : NULL;
    const struct aiScene *scene = outline ? load(&gltf, outline) : NULL;
    if (scene) {
        transform root = transform_of_node(scene->mRootNode);
        scene_add(reader, scene, &root, &(scene_format){label, material_name, &gltf});
    }
    aiReleaseImport(scene);
    bytes_free(&gltf.triangle_counts);
    json_decref(outline);
    json_decref(gltf.root);
}
