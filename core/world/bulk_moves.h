/* Bulk moves in 2D: which bodies go to the sorted grids, and when those are sorted.
 *
 * A move of a good part of the moving bodies takes its circles and upright boxes out of the
 * grid hash, and sorts them all anew, which is quicker than filing each. One that is then moved by
 * itself goes back to the grid hash, until the next bulk move. Once the static bodies
 * have stood still for long enough to pay for it, they get a sorted copy beside the quadtree. */
#ifndef CAROM_WORLD_BULK_MOVES_H
#define CAROM_WORLD_BULK_MOVES_H

#include "world/movers.h"

static inline bool body_is_sortable(uint32_t flags)
{
    return flags & (BODY_ROUND | BODY_ALIGNED) && flags & (BODY_IN_GRID | BODY_IN_SORTED) &&
           !(flags & BODY_STATIC);
}

/* Whether a move of this many bodies is to be a bulk move. If so, the caller sets only the `pos` of
 * the sortable ones that have no relatives, and then calls bulk_move_end. */
bool bulk_move_begin(carom_world *world, size_t count);

/* Makes the whole move, in place of the caller and of bulk_move_end, if that needs no sort (see
 * bulk_refit.h). The bodies have been touched. */
bool bulk_move_in_place(carom_world *world, const movers *movers, carom_moves moves);

/* `slots` are the move's, or none if all of those were in the sorted grid already. */
void bulk_move_end(carom_world *world, const uint32_t *slots, size_t count);

/* Sorts those that are left, once most have gone. */
void bulk_settle(carom_world *world);

/* Hands a body with BODY_IN_SORTED to the grid hash, where it has this box. */
void world_unsort(carom_world *world, uint32_t slot, const bounds *box);

#endif
