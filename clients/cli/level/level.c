#include "level.h"

#include <stdarg.h>
#include <stdio.h>

bool level_fail(level *level, const char *format, ...)
{
    if (level_failed(level)) return false;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(level->error, sizeof level->error, format, arguments);
    va_end(arguments);
    return false;
}

bool level_out_of_memory(level *level)
{
    return level_fail(level, "out of memory");
}

void level_warn(level *level, const char *format, ...)
{
    char line[sizeof level->error];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (!level->warnings) level->warnings = json_array();
    level_push(level, level->warnings, json_string_nocheck(line));
}

bool level_put(level *level, json_t *object, const char *key, json_t *value)
{
    return json_object_set_new_nocheck(object, key, value) == 0 || level_out_of_memory(level);
}

bool level_push(level *level, json_t *array, json_t *value)
{
    return json_array_append_new(array, value) == 0 || level_out_of_memory(level);
}

bool level_append(level *level, bytes *array, const void *item, size_t size)
{
    return bytes_append(array, item, size) || level_out_of_memory(level);
}

level_body level_body_at(double x, double y, double z)
{
    /* Adding zero turns -0 into 0. */
    return (level_body){.pos = {(float)x + 0.0f, (float)y + 0.0f, (float)z + 0.0f},
                        .scale = {1, 1, 1},
                        .rotation = {0, 0, 0, 1}};
}

void level_shape_free(level_shape *shape)
{
    if (shape->grid) {
        free(shape->grid->cells);
        json_decref(shape->grid->palette);
        json_decref(shape->grid->source);
    }
    free(shape->grid);
    free(shape->points);
    *shape = (level_shape){0};
}

void level_mesh_free(level_mesh *mesh)
{
    bytes_free(&mesh->vertices);
    bytes_free(&mesh->indices);
    bytes_free(&mesh->materials);
}

static void body_free(level_body *body)
{
    level_shape_free(&body->shape);
    json_decref(body->keys);
}

/* The array with room for one more item, or NULL if it has to stay as it is. */
static void *with_room(void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (count < *capacity) return items;
    void *grown = realloc(items, (count * 2 + 16) * item_size);
    if (grown) *capacity = count * 2 + 16;
    return grown;
}

bool level_add(level *level, level_body body)
{
    level_body *bodies = with_room(level->bodies, level->count, &level->capacity, sizeof body);
    if (!bodies) {
        body_free(&body);
        return level_out_of_memory(level);
    }
    level->bodies = bodies;
    bodies[level->count++] = body;
    return true;
}

bool level_add_mesh(level *level, level_mesh mesh)
{
    level_mesh *meshes =
        with_room(level->meshes, level->mesh_count, &level->mesh_capacity, sizeof mesh);
    if (!meshes) {
        level_mesh_free(&mesh);
        return level_out_of_memory(level);
    }
    level->meshes = meshes;
    meshes[level->mesh_count++] = mesh;
    return true;
}

void level_free(level *level)
{
    for (size_t i = 0; i < level->count; i++) body_free(&level->bodies[i]);
    for (size_t i = 0; i < level->mesh_count; i++) level_mesh_free(&level->meshes[i]);
    free(level->bodies);
    free(level->meshes);
    json_decref(level->materials);
    json_decref(level->warnings);
    *level = (struct level){0};
}
