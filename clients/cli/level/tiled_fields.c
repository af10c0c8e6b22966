/* Reading single fields of Tiled's documents, and finding the files that they name. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

#include "document.h"
#include "tiled.h"

bool tiled_fail(tiled *tiled, const char *format, ...)
{
    char layer[160] = "", object[48] = "", problem[sizeof tiled->level->error];
    if (tiled->at.layer) (void)snprintf(layer, sizeof layer, "layer \"%.128s\": ", tiled->at.layer);
    const json_t *id = json_object_get(tiled->at.object, "id");
    if (json_is_string(id)) {
        (void)snprintf(object, sizeof object, "object %.16s: ", json_string_value(id));
    } else if (id) {
        (void)snprintf(object, sizeof object, "object %.16g: ", json_number_value(id));
    }
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    return level_fail(tiled->level, "%s: %s%s%s", tiled->at.path, layer, object, problem);
}

bool tiled_spend(tiled *tiled, double count)
{
    if (count > (double)tiled->items_left) {
        return tiled_fail(tiled, "the map has more than %zu tiles, shapes and points",
                          tiled->options->max_items);
    }
    tiled->items_left -= (size_t)count;
    return !level_failed(tiled->level);
}

double tiled_number_of(tiled *tiled, const json_t *value, const char *name)
{
    if (json_is_number(value)) return json_number_value(value);
    const char *text = json_string_value(value);
    if (!text) return tiled_fail(tiled, "%s must be a number", name);
    char *end;
    double number = strtod(text, &end);
    if (end > text && end[strspn(end, " ")] == '\0' && isfinite(number)) return number;
    return tiled_fail(tiled, "%s must be a number, got \"%.32s\"", name, text);
}

static const json_t *given(const json_t *node, const char *key)
{
    const json_t *value = json_object_get(node, key);
    return json_is_null(value) ? NULL : value;
}

double tiled_number(tiled *tiled, const json_t *node, const char *key, double fallback)
{
    const json_t *value = given(node, key);
    return value ? tiled_number_of(tiled, value, key) : fallback;
}

uint32_t tiled_whole_of(tiled *tiled, const json_t *value, const char *name)
{
    double number = tiled_number_of(tiled, value, name);
    if (number >= 0 && number <= UINT32_MAX && number == floor(number)) return (uint32_t)number;
    return tiled_fail(tiled, "%s must be a whole number from 0 to 4294967295, got %.16g", name,
                      number);
}

uint32_t tiled_whole(tiled *tiled, const json_t *node, const char *key)
{
    const json_t *value = given(node, key);
    return value ? tiled_whole_of(tiled, value, key) : 0;
}

const char *tiled_string(tiled *tiled, const json_t *node, const char *key)
{
    const json_t *value = given(node, key);
    if (json_is_string(value)) return json_string_value(value);
    if (value) tiled_fail(tiled, "%s must be a string", key);
    return "";
}

const json_t *tiled_list(tiled *tiled, const json_t *node, const char *key)
{
    const json_t *list = given(node, key);
    bool fine = !list || json_is_array(list);
    for (size_t i = 0; fine && i < json_array_size(list); i++) {
        fine = json_is_object(json_array_get(list, i));
    }
    if (!fine) tiled_fail(tiled, "%s must be an array of objects", key);
    return fine ? list : NULL;
}

/* XML has only text, and so had every property in Tiled's first years. */
static void take_property(stance *stance, const char *name, const json_t *value)
{
    static const char *const names[] = {"solid", "collides", "collidable", "collision"};
    const char *text = json_is_string(value) ? json_string_value(value) : "";
    for (unsigned i = 0; name && i < sizeof names / sizeof *names; i++) {
        if (strcasecmp(name, names[i]) != 0) continue;
        unsigned bit = 1u << i;
        stance->yes &= ~bit;
        stance->no &= ~bit;
        if (json_is_true(value) || strcasecmp(text, "true") == 0) stance->yes |= bit;
        if (json_is_false(value) || strcasecmp(text, "false") == 0) stance->no |= bit;
    }
}

stance tiled_stance(const json_t *properties, stance inherited)
{
    for (size_t i = 0; i < json_array_size(properties); i++) {
        const json_t *property = json_array_get(properties, i);
        take_property(&inherited, json_string_value(json_object_get(property, "name")),
                      json_object_get(property, "value"));
    }
    /* Before Tiled 1.2, JSON had them as an object. */
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)properties, name, value) take_property(&inherited, name, value);
    return inherited;
}

/* Maps that were edited on Windows may have backslashes. */
static char *join_paths(const char *from, const char *relative)
{
    const char *slash = strrchr(from, '/');
    size_t folder = slash && relative[0] != '/' ? (size_t)(slash + 1 - from) : 0;
    size_t size = strlen(relative) + 1;
    char *path = malloc(folder + size);
    if (!path) return NULL;
    memcpy(path, from, folder);
    memcpy(path + folder, relative, size);
    for (char *at = path + folder; (at = strchr(at, '\\'));) *at = '/';
    return path;
}

static void load(tiled *tiled, const char *path, const char *kind)
{
    bytes contents = {0};
    const char *problem = tiled->options->load(tiled->options->user, path, &contents);
    if (problem) {
        tiled_fail(tiled, "cannot read the %s %s: %s", kind, path, problem);
    } else if (tiled_spend(tiled, (double)contents.size / 16)) {
        json_t *root = document_parse(tiled->level, path, contents.data, contents.size);
        if (json_object_set_new_nocheck(tiled->files, path, root))
            level_out_of_memory(tiled->level);
    }
    bytes_free(&contents);
}

const json_t *tiled_open(tiled *tiled, const char *from, const char *relative, const char *kind,
                         const char **path)
{
    char *joined = join_paths(from, relative);
    if (joined && !json_object_get(tiled->files, joined)) load(tiled, joined, kind);
    void *entry = joined ? json_object_iter_at(tiled->files, joined) : NULL;
    free(joined);
    if (!entry) {
        level_out_of_memory(tiled->level);
        return NULL;
    }
    *path = json_object_iter_key(entry);
    const json_t *root = json_object_iter_value(entry);
    const char *type = json_string_value(json_object_get(root, "type"));
    if (!type || strcmp(type, kind) == 0) return root;
    tiled_fail(tiled, "%s should be a %s, but is a \"%.32s\"", *path, kind, type);
    return NULL;
}
