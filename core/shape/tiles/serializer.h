/* A tiles shape as stored words: its grid, its palette, and then blocks of cells, each of which is
 * laid over those before it. docs/storage.md gives the layout, which says nothing of chunks. */
#ifndef CAROM_SHAPE_TILES_SERIALIZER_H
#define CAROM_SHAPE_TILES_SERIALIZER_H

#include "base/serializer.h"
#include "shape/tiles/map.h"

void tiles_write(serializer *writer, const carom_shape *given, int dims);

/* Sets the grid, and points `stored` at the rest, whose blocks it has found to be sound. */
void tiles_read(deserializer *reader, carom_shape *given, int dims);

/* Only the blocks that make `base` into `shape`. They differ only in their cells, and `base` either
 * has its cells or is the next version of `shape`. */
void tiles_write_changes(serializer *writer, const shape *shape, const struct shape *base);

/* Lays such blocks over a new copy of `base`. False when out of memory. */
bool tiles_read_changes(deserializer *reader, shape *copy);

/* Goes through a shape's palette, in whichever form that is, and then through any stored blocks. */
typedef struct tiles_reader {
    const carom_shape *given;
    int dims;
    size_t palette_count, tiles_read;
    deserializer words;
} tiles_reader;

tiles_reader tiles_reader_of(const carom_shape *given, int dims);
void tiles_read_tile(tiles_reader *reader, carom_tile *tile);

/* False when out of memory. */
bool tiles_read_blocks(deserializer *words, cell_writer *writer);

#endif
