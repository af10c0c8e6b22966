/* The live nodes, and choosing among them. */
#ifndef CAROM_SERVER_CLUSTER_NODES_H
#define CAROM_SERVER_CLUSTER_NODES_H

#include "server/cluster/records.h"

typedef struct node_list {
    node_record *items; /* ascending by name */
    size_t count;
    bool incomplete;
} node_list;

/* A failure leaves nothing to free. */
proto_code nodes_read(cluster *cluster, node_list *nodes, proto_error *error);
void nodes_free(node_list *nodes);

/* Clears `alive` if there is no such node. */
proto_code nodes_find(cluster *cluster, const char *name, node_record *node, bool *alive,
                      proto_error *error);

/* The least loaded of the other nodes that can take such a world, or NULL. It counts the world as
 * being there, so that a run of choices spreads out. */
node_record *nodes_choose(const cluster *cluster, node_list *nodes, bool durable);

#endif
