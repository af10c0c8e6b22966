/* Several nodes, with etcd recording who owns each world. state.h has the rules that keep it to
 * one owner. */
#ifndef CAROM_SERVER_CLUSTER_CLUSTER_H
#define CAROM_SERVER_CLUSTER_CLUSTER_H

#include "proto/schema/schema.h"
#include "proto/wire/arena.h"
#include "server/base/secret.h"
#include "server/store/store.h"

typedef struct cluster cluster;

/* What the cluster uses of the server that it runs in. All of it outlasts the cluster. */
typedef struct local_node {
    const options *options;
    const char *address;
    shared_secret *token; /* given to other nodes */
    memory *memory;
    registry *registry;
    store *store; /* NULL without --data-dir */
    const atomic_bool *stopping;
} local_node;

/* Joins, after the durable worlds are loaded and the port is bound, but before any request runs.
 * Logs why not, and returns NULL. */
cluster *cluster_start(local_node local);

/* Once no request runs. From then on it leaves the worlds and the store alone, but keeps its lease.
 */
void cluster_stop_settling(cluster *cluster);

/* Does that too, and gives the lease up. */
void cluster_stop(cluster *cluster);

/* For reports; any thread may ask. A node does not serve while its lease is in doubt. */
bool cluster_is_serving(const cluster *cluster);
bool cluster_is_draining(const cluster *cluster);

/* Whether this node may serve the world at this instant. It runs on a loop, before each request and
 * again before the reply, and does not need the world's lock. */
proto_code cluster_check(cluster *cluster, const world_entry *entry, proto_error *error);

/* ---- These block. With PROTO_MOVED they fill `moved_to`, of PROTO_MAX_ADDRESS bytes. ---- */

/* The error for a world that this node does not hold: PROTO_MOVED, PROTO_UNAVAILABLE or
 * PROTO_UNKNOWN_WORLD. */
proto_code cluster_locate(cluster *cluster, proto_text name, char *moved_to, proto_error *error);

/* Fails as cluster_claim would just now, but claims nothing. */
proto_code cluster_admit(cluster *cluster, proto_text name, bool durable, char *moved_to,
                         proto_error *error);

/* Claims the name of a reserved entry, or fails as cluster_locate does. */
proto_code cluster_claim(cluster *cluster, world_entry *entry, bool durable, char *moved_to,
                         proto_error *error);

/* Gives up the name of a locked world that has ended, or could not be made after all. If etcd is
 * away, that is done later. */
void cluster_release(cluster *cluster, world_entry *entry);

/* Copies a world that this node does not hold from its owner. */
proto_code cluster_fetch(cluster *cluster, carom_context *context, proto_text name,
                         carom_world **copy, char *moved_to, proto_error *error);

/* Hands a locked world to the node named `to`. After a failure it may be gone even so. */
proto_code cluster_migrate(cluster *cluster, carom_context *context, world_entry *entry,
                           proto_text to, char *moved_to, proto_error *error);

proto_code cluster_drain(cluster *cluster, carom_context *context, uint64_t *moved,
                         proto_error *error);

/* Drains as far as it can before `stopping` is set, and logs how that went. */
void cluster_drain_to_stop(cluster *cluster);

proto_code cluster_adopt(cluster *cluster, carom_context *context, proto_text name,
                         const adopt_args *args, proto_text dump, proto_error *error);

enum { NODE_MAX_NAME = 128 };

typedef struct cluster_node {
    char name[NODE_MAX_NAME + 1], address[PROTO_MAX_ADDRESS];
    uint64_t worlds;
    double load;
    bool draining;
} cluster_node;

/* The live nodes, ascending by name, in memory from `arena`. */
proto_code cluster_nodes(cluster *cluster, proto_arena *arena, cluster_node **listed, size_t *count,
                         proto_error *error);

#endif
