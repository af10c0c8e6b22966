/* Frees memory by forgetting old ticks. The longest histories are cut first, all to one length. */
#ifndef CAROM_SERVER_WORLDS_HISTORY_SHEDDING_H
#define CAROM_SERVER_WORLDS_HISTORY_SHEDDING_H

#include "server/worlds/registry.h"

typedef struct history_shed {
    size_t freed;    /* bytes */
    size_t promised; /* by worlds that are in use, and give it up when they are next unlocked */
} history_shed;

/* Aims for `wanted` bytes, and waits for no world. `held` is one that the caller has locked and is
 * not in the middle of using, or NULL. With `count_promises`, what worlds in use promise counts
 * toward the aim. */
history_shed history_shed_oldest(registry *registry, world_entry *held, size_t wanted,
                                 bool count_promises);

#endif
