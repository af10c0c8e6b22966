/* Ticks: closing a frame, and the contact events that it brings. */
#ifndef CAROM_TICK_H
#define CAROM_TICK_H

#include <carom/query.h>

CAROM_BEGIN_DECLS

typedef struct carom_tick {
    uint64_t tick;     /* counted from 1 */
    carom_pairs begin; /* contacts, sensors included, that began since the last tick */
    carom_pairs end;   /* and those that ended, by removal too */
    /* What a fast body passed through without being in contact at either tick, and how far along
     * its way. */
    carom_pairs crossed;
    const float *crossed_t;
    carom_ids expired; /* bodies whose ttl ran out, ascending, without their descendants */
    bool overflow;     /* a limit was reached: there are no events, and contacts are as they were */
} carom_tick;

/* Removes the bodies whose time is up, takes the contacts, and closes the frame. A contact begins
 * when two bodies pair, and lasts while they may pair and are within the larger of their margins.
 */
CAROM_API carom_status carom_world_tick(carom_context *context, carom_world *world,
                                        carom_tick *result);

/* The contacts that the last tick left: all of them for CAROM_NONE, or just those of `id`. */
CAROM_API carom_status carom_world_touching(carom_context *context, const carom_world *world,
                                            carom_id id, carom_pairs *result);

/* What tick number `tick` reported, if the history holds it. The arrays belong to the world, and
 * last until its next tick. */
CAROM_API carom_status carom_world_events(carom_context *context, const carom_world *world,
                                          uint64_t tick, carom_tick *result);

CAROM_END_DECLS

#endif
