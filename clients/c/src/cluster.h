/* The nodes that a client knows, and which of them to ask about each world. */
#ifndef CAROM_CLIENT_CLUSTER_H
#define CAROM_CLIENT_CLUSTER_H

#include "node.h"

/* A hash of a world's name; NO_WORLD for a server method. Two names with one hash cost a `moved`
 * and nothing worse. */
typedef uint64_t world_key;
enum { NO_WORLD = 0 };

world_key world_key_of(const char *name, size_t size);

typedef struct route {
    world_key world;
    node *node;
} route;

typedef struct cluster {
    node **nodes; /* those that the caller named come first */
    size_t count, named;
    node *home; /* one of the named: it gets server methods, and worlds with no route */

    route *routes; /* an open hash table */
    size_t route_count, route_capacity;

    char *token;
    uint64_t connections; /* made so far */
    instant loads_expire;
    double load_per_world;
    msgpack_zone zone; /* for the client's own questions */
} cluster;

/* After a failure too, the cluster must be freed. */
carom_code cluster_init(cluster *cluster, const char *addresses, const char *token,
                        carom_error *error);
void cluster_free(cluster *cluster);

/* The node at an address that a server gave, or NULL if that is no address. */
node *cluster_node_at(cluster *cluster, const carom_value *address);

void cluster_remember(cluster *cluster, world_key world, node *node);

/* The node to ask: the world's last known owner, unless that could not be reached lately. */
node *cluster_route(cluster *cluster, world_key world);

/* Sends the world's next request to another node than the one that could not serve it. */
void cluster_route_past(cluster *cluster, world_key world, const node *node);

/* Routes a world that is about to be made to a lightly loaded node, unless it has a route. */
void cluster_place(cluster *cluster, world_key world, instant deadline);

/* Opens a connection, or shuns the node for a while. */
carom_code cluster_open(cluster *cluster, node *node, instant deadline);

#endif
