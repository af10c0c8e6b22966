/* Adding flat shapes to a level. Frames lead to the level's pixels; --scale and --offset follow. */
#ifndef CAROM_CLI_CANVAS_H
#define CAROM_CLI_CANVAS_H

#include "clients/cli/level/selection.h"
#include "drawing.h"

/* From pixels to the world. */
frame canvas_view(const reader *reader);

/* Fails unless all of the sketch is within what a world takes. */
bool canvas_check_range(reader *reader, const sketch *sketch, frame frame);

/* Adds a body with `keys`, which may be NULL. A mere point has no shape. */
bool canvas_draw(reader *reader, const sketch *sketch, frame frame, json_t *keys);

/* Draws an object or an entity, with its data, or else counts it as left out. `kind` is a plural.
 */
void canvas_offer(reader *reader, const subject *subject, const char *kind, const sketch *sketch,
                  frame frame);

#endif
