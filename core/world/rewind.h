/* Views of the past. A world keeps the rewind indexes that are in use, and they catch up with later
 * changes, so a game that rewinds a dozen ticks builds just one a tick. */
#ifndef CAROM_WORLD_REWIND_H
#define CAROM_WORLD_REWIND_H

#include "world/rewind_index.h"

/* Sets the caller's own `view` as carom_world_rewind would. It lasts, whatever else is rewound,
 * until rewind_close, which must come before the world is next written. Any number may be open, on
 * up to MAX_REWIND_INDEXES indexes (a tick has one, and the moments after it another); past that it
 * is CAROM_TOO_LARGE. */
carom_status rewind_open(carom_context *context, carom_world *world, double at, bool clamp,
                         carom_view *view);
void rewind_close(carom_view *view);

/* Lets go of the rewind indexes that have not been used for a while. Call when a tick closes. */
void rewind_indexes_age(carom_world *world);

void rewind_indexes_free_before(carom_world *world, uint64_t tick);
void rewind_indexes_free(carom_world *world);
size_t rewind_indexes_memory(const carom_world *world);

#endif
