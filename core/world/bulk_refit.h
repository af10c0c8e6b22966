/* A bulk move that leaves the sorted grid in its order.
 *
 * In most games a tick takes a body only a small part of the way to its neighbour. Such a move just
 * writes the new places into the columns, and searches look that much further, until the steps add
 * up to the grid's leeway. Strays, which go further or were never sorted, are left to the grid hash
 * until then. */
#ifndef CAROM_WORLD_BULK_REFIT_H
#define CAROM_WORLD_BULK_REFIT_H

#include "world/movers.h"

/* The movers have been touched. `outsiders` is how many bodies a sort would take in or clear away,
 * besides this move's strays. False, with nothing done, if a sort is cheaper. */
bool bulk_refit(carom_world *world, const movers *movers, carom_moves moves, size_t outsiders);

#endif
