/* Choosing the reader for a file. */
#include "document.h"
#include "selection.h"

static bool check_options(reader *reader, bool has_levels)
{
    const level_options *options = reader->options;
    if (options->levels.count && !has_levels) {
        return reader_fail(reader, "--level names levels of an LDtk project, and this is none");
    }
    if (reader->level->dims == 3 && options->tiles) {
        return reader_fail(reader, "--tiles is for the maps of Tiled and LDtk");
    }
    if (reader->level->dims == 2 && options->offset[2] != 0) {
        return reader_fail(reader, "the level is 2D, so --offset takes only X,Y");
    }
    return true;
}

/* Both editors may save as .json, so the contents decide. */
static void read_document(reader *reader, const char *data, size_t size)
{
    const char *path = reader->at.path;
    json_t *root = document_parse(reader->level, path, data, size);
    const char *type = json_string_value(json_object_get(root, "type"));
    bool is_ldtk = path_has_extension(path, ".ldtk") || json_object_get(root, "jsonVersion") ||
                   json_object_get(root, "layerInstances");
    bool is_world = type ? strcmp(type, "world") == 0 : path_has_extension(path, ".world");
    if (root && check_options(reader, is_ldtk)) {
        (is_ldtk ? ldtk_read : is_world ? tiled_read_world : tiled_read_map)(reader, root);
    }
    json_decref(root);
}

bool level_needs_assimp(const char *path)
{
    return path_has_extension(path, ".gltf") || path_has_extension(path, ".glb") ||
           path_has_extension(path, ".fbx");
}

/* Formats that people have levels in, and that would pass for a damaged map. */
static bool is_other_model(const char *path)
{
    static const char *const extensions[] = {".3ds", ".blend", ".dae", ".ma",   ".max",  ".mb",
                                             ".ply", ".stl",   ".usd", ".usda", ".usdc", ".usdz"};
    for (size_t i = 0; i < sizeof extensions / sizeof *extensions; i++) {
        if (path_has_extension(path, extensions[i])) return true;
    }
    return false;
}

static void read_any(reader *reader, const char *data, size_t size)
{
    const char *path = reader->at.path;
    bool is_obj = path_has_extension(path, ".obj"), is_fbx = path_has_extension(path, ".fbx");
    reader->level->dims = is_obj || level_needs_assimp(path) ? 3 : 2;
    if (is_other_model(path)) {
        reader_fail(reader, "this format is not read; export it as glTF, FBX or OBJ");
    } else if (reader->level->dims == 2) {
        read_document(reader, data, size);
    } else if (check_options(reader, false)) {
        (is_obj ? obj_read : is_fbx ? fbx_read : gltf_read)(reader, data, size);
    }
}

bool level_read(level *level, const char *path, const char *data, size_t size,
                const level_options *options)
{
    reader reader = {
        .level = level, .options = options, .items_left = options->max_items, .at.path = path};
    level->has_tiles = options->tiles;
    if (size == 0) return reader_fail(&reader, "the file is empty");
    const char *problem = file_problem(data, size);
    if (problem) return reader_fail(&reader, "%s", problem);
    if (selection_begin(&reader)) read_any(&reader, data, size);
    reader.at = (whereabouts){.path = path};
    selection_end(&reader);
    json_decref(reader.material_numbers);
    return !level_failed(level);
}
