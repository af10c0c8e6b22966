/* Removal in two steps, so that a tick can see the world without its expired bodies before it knows
 * that it will succeed. */
#ifndef CAROM_WORLD_REMOVE_H
#define CAROM_WORLD_REMOVE_H

#include "world/world.h"

/* The slots marked MARK_DOOMED, kept in SCRATCH_SLOTS. Start from all zero. */
typedef struct doomed {
    uint32_t *slots;
    size_t count;
} doomed;

/* Adds a body and its descendants, and reserves what removing them takes. After a failure, those
 * added so far are still the caller's to spare. */
carom_status doom_subtree(carom_context *context, carom_world *world, uint32_t root,
                          doomed *doomed);

/* One of these ends every doom. */
void spare_doomed(carom_world *world, const doomed *doomed);
void remove_doomed(carom_world *world, const doomed *doomed);

#endif
