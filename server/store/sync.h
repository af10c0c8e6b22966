/* Taking what was appended to journals from the system's cache to the disk. */
#ifndef CAROM_SERVER_STORE_SYNC_H
#define CAROM_SERVER_STORE_SYNC_H

#include "server/store/journal.h"

/* With more files than this, one sync of their file system is the way to be done in time. */
enum { MOST_SYNCED_SINGLY = 64 };

/* Also takes back what idle journals hold. A world whose file fails becomes read-only. */
void sync_journals(store *store);

#endif
