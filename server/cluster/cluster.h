/* Several nodes, with etcd recording who owns each world. state.h has the rules that keep it to
 * one owner. */
#ifndef CAROM_SERVER_CLUSTER_CLUSTER_H
#define CAROM_SERVER_CLUSTER_CLUSTER_H

#include "server/methods/call.h"

typedef struct cluster cluster;

/* Joins, after the durable worlds are loaded and the port is bound, but before any request runs.
 * Logs why not, and returns NULL. */
cluster *cluster_start(server *server);

/* Once no request runs, and before the store closes. */
void cluster_stop(cluster *cluster);

/* For reports; any thread may ask. A node does not serve while its lease is in doubt. */
bool cluster_is_serving(const cluster *cluster);
bool cluster_is_draining(const cluster *cluster);

/* Whether this node may serve the locked `call->entry` at this instant. It runs on a loop, before
 * each request and again before the reply. */
proto_code cluster_check(cluster *cluster, call *call);

/* ---- These block ---- */

/* The error for `call->name`, which this node does not hold: PROTO_MOVED with `call->address`,
 * PROTO_UNAVAILABLE, or PROTO_UNKNOWN_WORLD. */
proto_code cluster_locate(cluster *cluster, call *call);

/* Fails as cluster_claim would just now, but claims nothing. */
proto_code cluster_admit(cluster *cluster, call *call, bool durable);

/* Claims the name of a reserved entry, or fails as cluster_locate does. */
proto_code cluster_claim(cluster *cluster, call *call, world_entry *entry, bool durable);

/* Gives up the name of a locked world that has ended, or could not be made after all. If etcd is
 * away, that is done later. */
void cluster_release(cluster *cluster, world_entry *entry);

/* Copies a world that this node does not hold from its owner. */
proto_code cluster_fetch(cluster *cluster, call *call, proto_text name, carom_world **copy);

/* ---- Between handlers.c, which every build has, and the rest of this folder ---- */

proto_code cluster_nodes(cluster *cluster, call *call);
proto_code cluster_migrate(cluster *cluster, call *call, proto_text to);
proto_code cluster_drain(cluster *cluster, call *call, uint64_t *moved);
proto_code cluster_adopt(cluster *cluster, call *call, const adopt_args *args, proto_text dump);

/* --advertise, or else where the server listens. */
void cluster_own_address(const options *options, char address[CALL_MAX_ADDRESS]);

typedef struct cluster_node {
    const char *name, *address;
    uint64_t worlds;
    double load;
    bool draining;
} cluster_node;

/* An item of the result of `nodes`. */
void cluster_put_node(proto_buffer *out, cluster_node node);

#endif
