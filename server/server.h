/* What all parts of a running server share. */
#ifndef CAROM_SERVER_SERVER_H
#define CAROM_SERVER_SERVER_H

#include "server/base/access.h"
#include "server/base/metrics.h"
#include "server/base/options.h"
#include "server/worlds/registry.h"

/* Nothing here changes once requests are served, but for what has a lock or is atomic. */
typedef struct server {
    options options; /* `port` is the one that was bound */
    tokens tokens;
    memory memory;
    registry registry;
    uint64_t started; /* by clock_now */

    atomic_size_t connections;
    _Atomic uint64_t refused_connections, overflowed_ticks;
    atomic_bool stopping;
    metrics *metrics; /* one for each thread */

    struct store *store;     /* NULL without --data-dir */
    struct cluster *cluster; /* NULL without --etcd */
} server;

/* The sum over all threads. */
void server_metrics(const server *server, metrics *total);

/* Serves until SIGINT or SIGTERM. False if it could not start, or not store all at the end. */
bool server_run(const options *options);

#endif
