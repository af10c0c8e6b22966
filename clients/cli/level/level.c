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

void level_free_shape(carom_shape *shape)
{
    free((void *)shape->points);
    free((void *)shape->vertices);
    free((void *)shape->indices);
    *shape = (carom_shape){0};
}

bool level_add(level *level, level_piece piece)
{
    if (level->count == level->capacity) {
        size_t capacity = level->capacity * 2 + 16;
        level_piece *pieces = realloc(level->pieces, capacity * sizeof *pieces);
        if (!pieces) {
            level_free_shape(&piece.shape);
            return level_out_of_memory(level);
        }
        level->pieces = pieces;
        level->capacity = capacity;
    }
    level->pieces[level->count++] = piece;
    return true;
}

void level_free(level *level)
{
    for (size_t i = 0; i < level->count; i++) level_free_shape(&level->pieces[i].shape);
    free(level->pieces);
    level->pieces = NULL;
    level->count = level->capacity = 0;
}
