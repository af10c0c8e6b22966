/* The part of a dump that holds each shape with arrays once. Bodies name them by number. */
#ifndef CAROM_WORLD_SHAPE_TABLE_H
#define CAROM_WORLD_SHAPE_TABLE_H

#include "base/serializer.h"
#include "world/insert.h"

/* ---- Writing ---- */

typedef struct shape_numbers {
    const shape_set *set;
    uint32_t *by_index; /* in that set */
} shape_numbers;

/* Writes the shapes in the order of their first use: by the bodies in `slots`, and then, with
 * `history`, by past bodies from the newest frame back. */
carom_status shape_table_write(scratch *scratch, serializer *writer, const carom_world *world,
                               const uint32_t *slots, bool history, shape_numbers *numbers);

/* CAROM_NONE for a shape that goes with its body. Takes NULL. */
uint32_t shape_number(const shape_numbers *numbers, const shape *shape);

/* ---- Reading ---- */

/* It has a use of each shape. All zero is an empty one. */
typedef struct shape_table {
    shape **shapes;
    size_t count;
} shape_table;

/* Call shape_table_release afterwards, even after a failure. */
carom_status shape_table_read(scratch *scratch, deserializer *reader, carom_world *world,
                              shape_table *table);
void shape_table_release(carom_world *world, shape_table *table);

/* Gives a body that read_body read its real shape. */
carom_status shape_table_resolve(carom_context *context, const shape_table *table, carom_body *body,
                                 shape_source *source);

#endif
