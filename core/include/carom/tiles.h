/* Reading and editing the cells of a body whose shape is CAROM_SHAPE_TILES. */
#ifndef CAROM_TILES_H
#define CAROM_TILES_H

#include <carom/world.h>

CAROM_BEGIN_DECLS

/* Either `parts` with as many `values`; or, with `parts` NULL, the block of `size` cells from `min`
 * with its `values`, x fastest, or with one `value` for all if `values` is NULL. */
typedef struct carom_tile_edit {
    const uint32_t *parts; /* the numbers of cells; of repeats the last wins */
    size_t part_count;
    uint32_t min[3], size[3];
    const uint32_t *values;
    size_t value_count;
    uint32_t value;
} carom_tile_edit;

/* Changes this body's cells alone, whoever shares them, at a cost that goes by the cells given.
 * `count`, unless NULL, gets their number. The next tick reports the contacts that begin or end. */
CAROM_API carom_status carom_world_set_tiles(carom_context *context, carom_world *world,
                                             carom_id id, const carom_tile_edit *edit,
                                             size_t *count);

typedef struct carom_tile_values {
    const uint32_t *values; /* x fastest */
    size_t count;
} carom_tile_values;

/* The block of `size` cells from `min`. A NULL `min` is the grid's first cell, and a NULL `size`
 * reaches to its last. */
CAROM_API carom_status carom_view_get_tiles(carom_context *context, const carom_view *view,
                                            carom_id id, const uint32_t *min, const uint32_t *size,
                                            carom_tile_values *result);

CAROM_END_DECLS

#endif
