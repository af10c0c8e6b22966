/* Taking what was appended to journals from the system's cache to the disk. */
#ifndef CAROM_SERVER_STORE_SYNC_H
#define CAROM_SERVER_STORE_SYNC_H

#include "server/store/journal.h"

/* Also takes back what idle journals hold. A world whose file fails becomes read-only. */
void sync_journals(store *store);

#endif
