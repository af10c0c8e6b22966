/* A level's bodies in the protocol's terms. A column is a string of its bytes, which the wire
 * takes for a `bin`. What returns a value returns a new reference, or NULL when out of memory. */
#ifndef CAROM_CLI_WIRE_H
#define CAROM_CLI_WIRE_H

#include "level.h"

json_t *wire_column(const void *data, size_t size);

/* Of any type up to LEVEL_POLYGON. */
json_t *wire_flat_shape(const level_shape *shape);
json_t *wire_tiles(const level_grid *grid, bool with_cells);
json_t *wire_mesh(const level_mesh *mesh);
json_t *wire_hull(const level_mesh *mesh);

/* Sets the body's place in `keys`, and then its own keys over all. False when out of memory. */
bool wire_put_body(json_t *keys, const level_body *body, int dims);

/* Appends the value as MessagePack. False when out of memory. */
bool wire_pack(json_t *value, bytes *packed);

/* The bytes that a value or a string packs to. */
size_t wire_size(json_t *value);
size_t wire_text_size(const char *text);

#endif
