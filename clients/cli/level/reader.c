#include "reader.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

static void add_place(char *text, size_t capacity, const char *kind, const char *name)
{
    size_t length = strlen(text);
    if (name) (void)snprintf(text + length, capacity - length, "%s \"%.128s\": ", kind, name);
}

bool reader_fail(reader *reader, const char *format, ...)
{
    char place[480] = "", object[48] = "", problem[sizeof reader->level->error];
    add_place(place, sizeof place, "level", reader->at.level);
    add_place(place, sizeof place, "layer", reader->at.layer);
    add_place(place, sizeof place, "node", reader->at.node);
    const json_t *id = json_object_get(reader->at.object, "id");
    if (json_is_string(id)) {
        (void)snprintf(object, sizeof object, "object %.16s: ", json_string_value(id));
    } else if (id) {
        (void)snprintf(object, sizeof object, "object %.16g: ", json_number_value(id));
    }
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    return level_fail(reader->level, "%s: %s%s%s", reader->at.path, place, object, problem);
}

bool reader_spend(reader *reader, double count)
{
    if (count > (double)reader->items_left) {
        return reader_fail(reader, "the level has more than %zu tiles, shapes and points",
                           reader->options->max_items);
    }
    reader->items_left -= (size_t)count;
    return !reader_failed(reader);
}

bool path_has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

/* Levels that were edited on Windows may have backslashes. */
char *reader_path(reader *reader, const char *from, const char *relative)
{
    const char *slash = strrchr(from, '/');
    size_t folder = slash && relative[0] != '/' ? (size_t)(slash + 1 - from) : 0;
    size_t size = strlen(relative) + 1;
    char *path = malloc(folder + size);
    if (!path) {
        level_out_of_memory(reader->level);
        return NULL;
    }
    memcpy(path, from, folder);
    memcpy(path + folder, relative, size);
    for (char *at = path + folder; (at = strchr(at, '\\'));) *at = '/';
    return path;
}

const char *file_problem(const char *data, size_t size)
{
    static const char pointer[] = "version https://git-lfs.";
    const bool is_pointer = size >= strlen(pointer) && memcmp(data, pointer, strlen(pointer)) == 0;
    return is_pointer ? "it is only a pointer of Git LFS; run `git lfs pull`" : NULL;
}

bool reader_load(reader *reader, const char *path, const char *kind, bytes *contents)
{
    const level_files *files = &reader->options->files;
    const char *problem = files->load(files->user, path, contents);
    if (!problem) problem = file_problem(contents->data, contents->size);
    if (problem) return reader_fail(reader, "cannot read the %s %s: %s", kind, path, problem);
    return reader_spend(reader, (double)contents->size / 16);
}

/* ---- Fields ---- */

double field_number_of(reader *reader, const json_t *value, const char *name)
{
    if (json_is_number(value)) return json_number_value(value);
    const char *text = json_string_value(value);
    if (!text) return reader_fail(reader, "%s must be a number", name);
    char *end;
    double number = strtod(text, &end);
    if (end > text && end[strspn(end, " ")] == '\0' && isfinite(number)) return number;
    return reader_fail(reader, "%s must be a number, got \"%.32s\"", name, text);
}

static json_t *given(const json_t *node, const char *key)
{
    json_t *value = json_object_get(node, key);
    return json_is_null(value) ? NULL : value;
}

double field_number(reader *reader, const json_t *node, const char *key, double fallback)
{
    const json_t *value = given(node, key);
    return value ? field_number_of(reader, value, key) : fallback;
}

uint32_t field_whole_of(reader *reader, const json_t *value, const char *name)
{
    double number = field_number_of(reader, value, name);
    if (number >= 0 && number <= UINT32_MAX && number == floor(number)) return (uint32_t)number;
    return reader_fail(reader, "%s must be a whole number from 0 to 4294967295, got %.16g", name,
                       number);
}

uint32_t field_whole(reader *reader, const json_t *node, const char *key)
{
    const json_t *value = given(node, key);
    return value ? field_whole_of(reader, value, key) : 0;
}

const char *field_string(reader *reader, const json_t *node, const char *key)
{
    const json_t *value = given(node, key);
    if (json_is_string(value)) return json_string_value(value);
    if (value) reader_fail(reader, "%s must be a string", key);
    return "";
}

json_t *field_list(reader *reader, const json_t *node, const char *key)
{
    json_t *list = given(node, key);
    bool fine = !list || json_is_array(list);
    for (size_t i = 0; fine && i < json_array_size(list); i++) {
        fine = json_is_object(json_array_get(list, i));
    }
    if (!fine) reader_fail(reader, "%s must be an array of objects", key);
    return fine ? list : NULL;
}
