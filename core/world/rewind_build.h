/* Filling a rewind index from the history. */
#ifndef CAROM_WORLD_REWIND_BUILD_H
#define CAROM_WORLD_REWIND_BUILD_H

#include "world/rewind_index.h"

/* Empties it for another tick. Keeps the memory, and the grid's layout, which will suit that too.
 */
void rewind_index_restart(rewind_index *past, uint64_t tick, bool blends);

/* Takes in the changes that it has not yet read, and files the bodies of `layers`. After a failure
 * it must be restarted. */
carom_status rewind_index_catch_up(carom_context *context, const carom_world *world,
                                   rewind_index *past, uint32_t layers);

#endif
