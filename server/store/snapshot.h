/* Writing a world's file anew: as a draft, which is synced and then renamed into place. */
#ifndef CAROM_SERVER_STORE_SNAPSHOT_H
#define CAROM_SERVER_STORE_SNAPSHOT_H

#include "server/store/journal.h"

/* The first file of a locked world. A failure leaves none. */
proto_code snapshot_create(journal *journal, carom_context *context, uint64_t *size,
                           proto_error *error);

/* Folds the journal into a new snapshot, which also mends a world that is read-only. It takes the
 * world's lock to dump it, and again to change files. */
void snapshot_renew(journal *journal);

/* Does so for each world whose journal has grown too long, or has failed. */
void snapshot_renew_due(store *store);

#endif
