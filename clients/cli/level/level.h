/* Level files, read into shapes. Nothing here touches a file or a socket: the bytes come from the
 * caller, and so do those of the files that they name. */
#ifndef CAROM_CLI_LEVEL_H
#define CAROM_CLI_LEVEL_H

#include <carom/body.h>

#include "clients/c/src/bytes.h"

/* A body's shape, which owns its arrays, and its place. */
typedef struct level_piece {
    carom_shape shape;
    carom_vec2 pos, scale;
    float angle;
} level_piece;

/* Start from all zero, and free it whether or not reading succeeds. */
typedef struct level {
    int dims;
    level_piece *pieces;
    size_t count, capacity;
    char error[2048]; /* the first thing that went wrong; it may hold any bytes of the file */
} level;

typedef struct level_options {
    double scale;
    const char *const *solid_layers; /* if there are any, only these count */
    size_t solid_layer_count;
    /* The most tiles, shapes and points to go through, since a few bytes can unpack to any number.
     */
    size_t max_items;

    /* Appends a tileset's or template's bytes. Returns NULL, or the reason why it cannot. */
    const char *(*load)(void *user, const char *path, bytes *contents);
    /* Unless NULL, is told now and then what share of the work is done. */
    void (*progress)(void *user, double share);
    void *user;
} level_options;

/* `path` is for messages, and for finding the files that this one names. */
bool level_read_tiled(level *level, const char *path, const char *data, size_t size,
                      const level_options *options);
bool level_read_obj(level *level, const char *path, const char *data, size_t size,
                    const level_options *options);

void level_free(level *level);

/* ---- For the readers ---- */

/* Keeps the message unless there is one already. Returns false. */
bool level_fail(level *level, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool level_out_of_memory(level *level);

static inline bool level_failed(const level *level)
{
    return level->error[0] != '\0';
}

/* Takes over the piece's arrays, even when it fails. */
bool level_add(level *level, level_piece piece);

void level_free_shape(carom_shape *shape);

#endif
