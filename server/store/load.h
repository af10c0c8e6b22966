/* Reading the data folder when the server starts. */
#ifndef CAROM_SERVER_STORE_LOAD_H
#define CAROM_SERVER_STORE_LOAD_H

#include "server/store/journal.h"

/* Puts each world in the registry. False if any could not be read, which is logged for each. */
bool load_worlds(store *store);

#endif
