/* The palette of a `tiles` shape. */
#ifndef CAROM_CLI_PALETTE_H
#define CAROM_CLI_PALETTE_H

#include "stamp.h"

enum { PALETTE_MAX_VALUE = 65535 };

/* Of the keys that rules give a whole layer, those that its grid takes. A new object. */
json_t *palette_body_keys(reader *reader, json_t *layer_keys);

/* A new entry for a stamp in cells of `cell` pixels, or NULL if it needs bodies of its own: it has
 * several shapes, leaves its cell, or has other keys than `body_keys` and `one_way`. */
json_t *palette_entry(reader *reader, const stamp *stamp, point cell, json_t *body_keys);

#endif
