/* Bringing worlds into being and ending them, with all that the disk and the cluster must know.
 * These block, so they are never called on a loop. */
#ifndef CAROM_SERVER_METHODS_WORLDS_H
#define CAROM_SERVER_METHODS_WORLDS_H

#include "server/methods/call.h"

/* Whether `call->name` may be given to a new world: PROTO_EXISTS if one here has it. */
proto_code worlds_check_new(call *call, bool durable);

/* Serves `world` as `call->name`, or destroys it. `idle_ttl` is in nanoseconds, or 0. */
proto_code worlds_add(call *call, carom_world *world, bool durable, uint64_t idle_ttl);

/* Ends a locked world for good. The caller still has to leave it. */
proto_code worlds_drop(server *server, world_entry *entry, proto_error *error);

/* Drops those that have outlived their idle_ttl. */
void worlds_drop_idle(server *server);

#endif
