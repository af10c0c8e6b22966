/* Bringing worlds into being and ending them, with all that the disk and the cluster must know.
 * These block, so they are never called on a loop. */
#ifndef CAROM_SERVER_METHODS_WORLDS_H
#define CAROM_SERVER_METHODS_WORLDS_H

#include "server/methods/call.h"

/* Ends a locked world for good. The caller still has to leave it. */
proto_code worlds_drop(server *server, hosted *hosted, proto_error *error);

/* Drops those that have outlived their idle_ttl. */
void worlds_drop_idle(server *server);

#endif
