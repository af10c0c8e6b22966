/* Copies of worlds, with their history, that viewers have paused. They have no names, so only
 * whoever has a copy's key can read it. Any thread may use these. */
#ifndef CAROM_SERVER_WORLDS_FROZEN_H
#define CAROM_SERVER_WORLDS_FROZEN_H

#include <carom/world.h>
#include <uv.h>

#include "proto/wire/error.h"
#include "proto/wire/text.h"
#include "server/base/memory.h"

enum { FROZEN_MOST = 4, FROZEN_KEY_SIZE = 32 };

typedef struct frozen_copy {
    char key[FROZEN_KEY_SIZE + 1];

    /* ---- For whoever has acquired it ---- */
    carom_world *world;
    uint64_t epoch; /* of its source */

    /* ---- Private ---- */
    uv_mutex_t lock;
    enum { FROZEN_FREE, FROZEN_KEPT, FROZEN_DISCARDED } state;
    unsigned users;
    uint64_t lease, last_used;
} frozen_copy;

typedef struct frozen_copies {
    uv_mutex_t mutex;
    const memory *memory;
    frozen_copy copies[FROZEN_MOST];
} frozen_copies;

bool frozen_init(frozen_copies *frozen, const memory *memory);

/* Destroys the copies too. Nothing else may be using them. */
void frozen_free(frozen_copies *frozen);

/* Takes a place and a new key, as if acquired. Leaving it with no world gives the place back. The
 * copy expires once nobody has acquired it for `lease` nanoseconds. */
proto_code frozen_reserve(frozen_copies *frozen, uint64_t lease, frozen_copy **copy,
                          proto_error *error);

/* Blocks until the caller has the copy to itself. NULL if it is gone. */
frozen_copy *frozen_acquire(frozen_copies *frozen, proto_text key);
void frozen_leave(frozen_copies *frozen, frozen_copy *copy);

/* None of the rest waits: a copy that is in use goes when it is left. */

void frozen_discard(frozen_copies *frozen, proto_text key);

/* `now` is by clock_now. */
void frozen_expire(frozen_copies *frozen, uint64_t now);

typedef struct frozen_shed {
    size_t freed;
    bool more_to_come; /* from a copy that is in use */
} frozen_shed;

/* Discards copies, those unused for longest first, until `wanted` bytes are free. */
frozen_shed frozen_shed_oldest(frozen_copies *frozen, size_t wanted);

#endif
