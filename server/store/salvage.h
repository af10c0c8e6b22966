/* Keeping what the store cannot use, so that no byte of a user's is ever destroyed. Each call gives
 * 0 or an errno. */
#ifndef CAROM_SERVER_STORE_SALVAGE_H
#define CAROM_SERVER_STORE_SALVAGE_H

#include "server/store/journal.h"

/* If the journal is `torn`, copies what follows its last whole frame to a new file, and returns
 * once that is on the disk. Only then may its own file be cut or replaced. */
int salvage_tail(journal *journal);

/* Renames a damaged world's files, so that no later start reads them. */
int salvage_files(journal *journal);

#endif
