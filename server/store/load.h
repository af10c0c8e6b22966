/* Reading the data folder when the server starts. */
#ifndef CAROM_SERVER_STORE_LOAD_H
#define CAROM_SERVER_STORE_LOAD_H

#include "server/store/journal.h"

/* Puts each world in the registry, a damaged one by its name alone. False if a file could not be
 * read for any other cause, such as want of rights or memory. Either is logged. */
bool load_worlds(store *store);

#endif
