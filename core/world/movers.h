/* From a move's ids to its bodies. */
#ifndef CAROM_WORLD_MOVERS_H
#define CAROM_WORLD_MOVERS_H

#include "world/world.h"

enum { LONG_MOVE = 32 }; /* shorter ones are not worth remembering */

typedef struct movers {
    uint32_t *slots;
    size_t found;
    uint32_t flags;        /* that any of them has */
    uint32_t shared_flags; /* that all of them have */
    float step; /* in 2D, no new `pos` is further along an axis from its core's; may be infinite */
} movers;

/* The slots of a move shorter than LONG_MOVE go where `movers` already points. */
carom_status resolve_movers(scratch *scratch, carom_world *world, carom_moves moves,
                            bool skip_missing, movers *movers);

/* Whether all were found, in the sorted grid, and have no relatives. */
static inline bool movers_are_sorted(const movers *movers, size_t count)
{
    return movers->found == count && movers->shared_flags & BODY_IN_SORTED &&
           !(movers->flags & (BODY_CHILD | BODY_PARENT));
}

#endif
