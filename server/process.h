/* The server's life, from its first socket to its last sync. */
#ifndef CAROM_SERVER_PROCESS_H
#define CAROM_SERVER_PROCESS_H

#include "server/base/options.h"

/* Serves until SIGINT or SIGTERM. False if it could not start, or not store all at the end. */
bool process_run(const options *options);

#endif
