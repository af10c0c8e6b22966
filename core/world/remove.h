/* Removal in two steps, so that a tick can see the world without its expired bodies before it knows
 * that it will succeed. */
#ifndef CAROM_WORLD_REMOVE_H
#define CAROM_WORLD_REMOVE_H

#include "world/world.h"

/* The slots marked MARK_PENDING_REMOVAL. Start with just an `array`. */
typedef struct pending_removal {
    scratch_array array;
    uint32_t *slots; /* its contents */
    size_t count;
} pending_removal;

/* Adds a body and its descendants, and reserves what removing them takes. After a failure, those
 * added so far stay pending until the caller cancels. */
carom_status pending_removal_add(carom_context *context, carom_world *world, uint32_t root,
                                 pending_removal *removal);

/* One of these ends every pending removal. */
void pending_removal_cancel(carom_world *world, const pending_removal *removal);
void pending_removal_apply(carom_world *world, const pending_removal *removal);

#endif
