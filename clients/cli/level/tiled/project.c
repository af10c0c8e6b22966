/* Finding a map's .tiled-project, and the classes that it defines. */
#include "clients/cli/level/document.h"
#include "tiled.h"

static bool is_project(const char *name)
{
    return name[0] != '.' && path_has_extension(name, ".tiled-project");
}

static void read_classes(reader *reader, json_t *classes)
{
    json_t *root = document_load(reader, reader->at.path, "project"), *type;
    json_t *types = field_list(reader, root, "propertyTypes");
    size_t index;
    json_array_foreach(types, index, type)
    {
        json_t *members = field_list(reader, type, "members");
        const char *name = field_string(reader, type, "name");
        if (members && *name) level_put(reader->level, classes, name, json_incref(members));
    }
    json_decref(root);
}

/* The map does not name the project and may not need it, so damage is only a warning. */
static json_t *read_project(reader *outer, const char *folder, const char *name)
{
    char *path = reader_path(outer, folder, name);
    if (!path) return NULL;
    json_t *classes = json_object();
    level failure = {0};
    reader reader = *outer;
    reader.level = &failure;
    reader.at = (whereabouts){.path = path};
    read_classes(&reader, classes);
    if (level_failed(&failure)) {
        level_warn(outer->level, "no class has its defaults: %s", failure.error);
        json_object_clear(classes);
    }
    outer->items_left = reader.items_left;
    free(path);
    return classes;
}

/* A new reference, or NULL if the folder has no project. */
static json_t *read_folder(reader *reader, const char *folder)
{
    const level_files *files = &reader->options->files;
    bytes names = {0};
    const char *chosen = NULL;
    if (files->list(files->user, folder, &names)) names.size = 0;
    for (size_t at = 0; at < names.size; at += strlen(names.data + at) + 1) {
        const char *name = names.data + at;
        if (!is_project(name)) continue;
        if (chosen) {
            level_warn(reader->level, "classes come from %s%s, not from %s", folder, chosen, name);
        } else {
            chosen = name;
        }
    }
    json_t *classes = chosen ? read_project(reader, folder, chosen) : NULL;
    bytes_free(&names);
    return classes;
}

/* `folder` ends in a slash, and is cut short on the way up. */
static const json_t *search_upward(tiled *tiled, char *folder)
{
    for (char *slash; (slash = strrchr(folder, '/')); *slash = '\0') {
        slash[1] = '\0';
        if (!json_object_get(tiled->projects, folder)) {
            json_t *classes = read_folder(tiled->reader, folder);
            level_put(tiled->reader->level, tiled->projects, folder,
                      classes ? classes : json_null());
        }
        const json_t *classes = json_object_get(tiled->projects, folder);
        if (json_is_object(classes)) return classes;
    }
    return NULL;
}

const json_t *project_classes(tiled *tiled, const char *map_path)
{
    const level_files *files = &tiled->reader->options->files;
    char *beside = reader_path(tiled->reader, map_path, ".");
    bytes folder = {0};
    const json_t *classes = NULL;
    if (beside && !files->resolve(files->user, beside, &folder)) {
        folder.size--;
        if (level_append(tiled->reader->level, &folder, "/", 2)) {
            classes = search_upward(tiled, folder.data);
        }
    }
    bytes_free(&folder);
    free(beside);
    return classes;
}
