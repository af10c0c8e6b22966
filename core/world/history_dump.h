/* The history's part of a dump:
 *
 *     the number of ticks; if there are any, then
 *     the number of vacant slots, each tick's report from the oldest on, and
 *     the frames that lead from the oldest tick to now, the open one first
 *
 * Frames name bodies by slot, so the dump numbers the slots anew: first those of the present
 * bodies, in the order in which it lists them, and then the vacant ones, which only the past used.
 */
#ifndef CAROM_WORLD_HISTORY_DUMP_H
#define CAROM_WORLD_HISTORY_DUMP_H

#include "base/serializer.h"
#include "world/shape_table.h"

/* A stored pose's first word. */
enum { POSE_SLOT = (1 << 26) - 1, POSE_EMPTY = 1 << 26, POSE_JUMPED = 1 << 27 };

_Static_assert((uint32_t)RECORD_SLOT <= POSE_SLOT, "a stored pose has room for any slot");

/* `slots` are those of the present bodies, as the dump lists them. */
carom_status write_history(carom_context *context, serializer *writer, const carom_world *world,
                           const uint32_t *slots, const shape_numbers *shapes);

/* For a world that has just been restored in all else. After a failure it can only be destroyed. */
carom_status read_history(carom_context *context, deserializer *reader, carom_world *world,
                          const shape_table *shapes);

#endif
