/* The tilesets and templates that maps name, each read once. */
#include "clients/cli/level/document.h"
#include "tiled.h"

tiled tiled_begin(reader *reader)
{
    return (tiled){.reader = reader, .files = json_object(), .projects = json_object()};
}

void tiled_end(tiled *tiled)
{
    json_decref(tiled->files);
    json_decref(tiled->projects);
}

const json_t *tiled_open(tiled *tiled, const char *from, const char *relative, const char *kind,
                         const char **path)
{
    reader *reader = tiled->reader;
    char *joined = reader_path(reader, from, relative);
    if (joined && !json_object_get(tiled->files, joined)) {
        level_put(reader->level, tiled->files, joined, document_load(reader, joined, kind));
    }
    void *entry = joined ? json_object_iter_at(tiled->files, joined) : NULL;
    free(joined);
    if (!entry) return NULL;
    *path = json_object_iter_key(entry);
    const json_t *root = json_object_iter_value(entry);
    const char *type = json_string_value(json_object_get(root, "type"));
    if (!type || strcmp(type, kind) == 0) return root;
    reader_fail(reader, "%s should be a %s, but is a \"%.32s\"", *path, kind, type);
    return NULL;
}
