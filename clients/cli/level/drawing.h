/* From flat shapes under any affine map to the simplest bodies that have their form. */
#ifndef CAROM_CLI_DRAWING_H
#define CAROM_CLI_DRAWING_H

#include "level.h"

typedef struct point {
    double x, y;
} point;

/* Maps (x, y) to origin + x * across + y * down. */
typedef struct frame {
    point across, down, origin;
} frame;

frame frame_shift(double x, double y);
frame frame_scale(double x, double y);

/* From +x toward +y. Quarter turns are exact. */
frame frame_turn(double degrees);

/* `inner` applies first. */
frame frame_within(frame outer, frame inner);

typedef enum sketch_kind {
    SKETCH_RECTANGLE, /* these three fill the box from (0, 0) to `size` */
    SKETCH_ELLIPSE,
    SKETCH_CAPSULE,
    SKETCH_POLYGON,
    SKETCH_POLYLINE,
} sketch_kind;

typedef struct sketch {
    sketch_kind kind;
    frame frame;
    point size;
    point *points;
    size_t point_count;
} sketch;

/* Whether all of the sketch is within the coordinates that a world takes. */
bool sketch_in_range(const sketch *sketch, frame frame);

/* Adds a body for the sketch, unless it is a mere point. */
bool sketch_draw(level *level, const sketch *sketch, frame frame);

/* An upright box. Index 0 is x, and 1 is y. */
typedef struct block {
    double min[2], max[2];
} block;

/* Returns false unless the sketch comes out as an upright box that is more than a point. */
bool sketch_as_block(const sketch *sketch, frame frame, block *block);

bool blocks_add(bytes *blocks, block added);

/* Adds bodies that cover the same ground as the blocks with few boxes, and empties the list. */
bool blocks_draw(level *level, bytes *blocks, double scale);

#endif
