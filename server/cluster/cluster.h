/* Several nodes, with etcd recording who owns each world. The handlers of `nodes`, `migrate` and
 * `drain` are in this folder too. */
#ifndef CAROM_SERVER_CLUSTER_CLUSTER_H
#define CAROM_SERVER_CLUSTER_CLUSTER_H

#include "server/methods/call.h"

typedef struct cluster cluster;

/* Joins, after the durable worlds are loaded and the port is bound, but before any request runs.
 * Logs why not, and returns NULL. */
cluster *cluster_start(server *server);

/* Once no request runs, and before the store closes. */
void cluster_stop(cluster *cluster);

/* Whether this node may serve the locked `call->hosted` at this instant. It runs on a loop, before
 * each request and again before the reply. */
proto_code cluster_check(cluster *cluster, call *call);

/* ---- These block ---- */

/* The error for `call->name`, which this node does not hold: PROTO_MOVED with `call->address`,
 * PROTO_UNAVAILABLE, or PROTO_UNKNOWN_WORLD. */
proto_code cluster_locate(cluster *cluster, call *call);

/* Claims the name of a reserved entry, or fails as cluster_locate does. */
proto_code cluster_claim(cluster *cluster, call *call, hosted *entry, bool durable);

/* Gives up the name of a locked world that has ended, or could not be made after all. If etcd is
 * away, that is done later. */
void cluster_release(cluster *cluster, hosted *hosted);

#endif
