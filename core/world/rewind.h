/* Views of the past. A world keeps the rewind indexes that are in use, and they catch up with later
 * changes, so a game that rewinds a dozen ticks builds just one a tick. */
#ifndef CAROM_WORLD_REWIND_H
#define CAROM_WORLD_REWIND_H

#include "world/rewind_index.h"

/* Lets go of the rewind indexes that have not been used for a while. Call when a tick closes. */
void rewind_indexes_age(carom_world *world);

void rewind_indexes_free_before(carom_world *world, uint64_t tick);
void rewind_indexes_free(carom_world *world);
size_t rewind_indexes_memory(const carom_world *world);

#endif
