/* From flat shapes under any affine map to the simplest bodies that have their form. */
#ifndef CAROM_CLI_DRAWING_H
#define CAROM_CLI_DRAWING_H

#include "clients/cli/level/level.h"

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

point frame_point(frame frame, point local);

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
    point size; /* zero for those with points */
    point *points;
    size_t point_count;
} sketch;

/* Whether all of the sketch is within the coordinates that a world takes. */
bool sketch_in_range(const sketch *sketch, frame frame);

bool sketch_is_point(const sketch *sketch);

/* The body has no shape if the sketch is a mere point. Returns false when out of memory. */
bool sketch_body(const sketch *sketch, frame frame, level_body *body);

/* The same, but all in the shape, for where there is no body to shift, turn or stretch it. */
bool sketch_shape(const sketch *sketch, frame frame, level_shape *shape);

#endif
