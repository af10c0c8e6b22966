/* Moving platforms: lifts, doors and ships that take characters along. */
#ifndef CAROM_PUSH_H
#define CAROM_PUSH_H

#include <carom/query.h>

CAROM_BEGIN_DECLS

/* The most characters in a row, each of which shoves the next. */
#define CAROM_MAX_PUSHED_ROW 1024

/* Start from carom_push_options_default. */
typedef struct carom_push_options {
    carom_vec3 up;   /* zero: nothing is carried */
    float max_slope; /* the steepest ground in radians, inclusive */
    uint32_t mask;   /* only bodies with a layer bit in it are characters */
    const carom_id *exclude;
    size_t exclude_count;
    bool block; /* move nothing rather than crush anyone */
} carom_push_options;

CAROM_API carom_push_options carom_push_options_default(void);

typedef struct carom_push {
    carom_ids moved;   /* the characters, ascending */
    const float *pos;  /* a column of their places */
    carom_ids crushed; /* ascending; if `blocked`, those that would have been */
    bool blocked;
} carom_push;

/* Moves the body `id` to the local `pos` and `turn`, which are one entry of the columns of a
 * carom_moves; either may be NULL. It goes straight and turns the short way round.
 *
 * The platform is that body and its descendants, sensors aside. Its characters are the other bodies
 * that can slide, are neither static nor sensors, and may pair with it. It carries those that stand
 * on it or on one that it carries, and shoves those in its way, which shove others. One that has
 * nowhere to go is crushed: the platform enters it, and nothing else does.
 *
 * `options` may be NULL. A call that fails has moved nothing. */
CAROM_API carom_status carom_world_push(carom_context *context, carom_world *world, carom_id id,
                                        const float *pos, const float *turn,
                                        const carom_push_options *options, carom_push *result);

CAROM_END_DECLS

#endif
