/* Editing a tile map, and getting back a version from before some edits. */
#ifndef CAROM_SHAPE_TILES_EDIT_H
#define CAROM_SHAPE_TILES_EDIT_H

#include "shape/shape_set.h"
#include "shape/tiles/map.h"

/* The most changes that a version keeps to undo. Past that, it keeps its own cells instead. */
enum { MAX_UNDO = 4096 };

/* Cells of the grid, and values within the limit. */
typedef struct tile_changes {
    size_t count;
    const uint32_t *parts;  /* NULL for the cells of `block` */
    const uint32_t *values; /* NULL for `value` in all */
    cell_box block;
    uint32_t value;
} tile_changes;

/* For a shape that a body of the set's world has. Returns the edited shape: `current` itself, or a
 * new one with one use in the set. With `keeps_current`, that goes on giving the cells that it has
 * now. `log` is room for the lesser of `count` and MAX_UNDO changes. NULL when out of memory, with
 * no cell changed. */
shape *tiles_edit(shape_set *set, shape *current, bool keeps_current, const tile_changes *changes,
                  cell_change *log);

/* A new shape that shares every chunk with `source`, and has one use in the set. It is not found by
 * content, so its maker may write to it. NULL when out of memory. */
shape *tiles_copy(shape_set *set, const shape *source);

/* Call before a past version's cells are read. False when out of memory. */
bool tiles_recall(shape_set *set, shape *past, work *work);

/* Counts the memory of a copy anew, once it has come into the set or its maker has written to it.
 */
void tiles_charge(shape_set *set, const shape *copy);

/* The hash that an unedited map with the same cells has. It reads them once after each edit. */
uint64_t tiles_content_hash(const shape_set *set, const shape *copy);

#endif
