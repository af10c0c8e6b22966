/* What a clean stop writes: each world as one snapshot with no journal. The next start has nothing
 * to replay, and damage anywhere in such a file cannot pass for a torn tail. */
#ifndef CAROM_SERVER_STORE_LAST_SNAPSHOTS_H
#define CAROM_SERVER_STORE_LAST_SNAPSHOTS_H

#include "server/store/journal.h"

/* Nothing else may be using the worlds, and the journals must be synced, so that a stop that is cut
 * short loses no durable write. False if anything that `scope` asks for is lost, which is logged.
 */
bool write_last_snapshots(store *store, store_scope scope);

#endif
