/* The keys that state.h lists, and their values, which are JSON. */
#ifndef CAROM_SERVER_CLUSTER_RECORDS_H
#define CAROM_SERVER_CLUSTER_RECORDS_H

#include "server/cluster/state.h"

/* An empty name gives the prefix of all such keys. */
kv_key node_key(const cluster *cluster, const char *name);
kv_key term_key(const cluster *cluster, const node_id *id);
kv_key world_key(const cluster *cluster, proto_text name);
kv_key spare_key(const cluster *cluster, const node_id *id, proto_text name);

bool is_node_name(proto_text name);

typedef struct node_record {
    char name[NODE_MAX_NAME + 1];
    node_id id;
    char address[PROTO_MAX_ADDRESS];
    uint64_t worlds;
    unsigned load_percent;
    bool draining, has_disk;

    /* For nodes_choose. */
    unsigned added; /* worlds that it has given this node */
    bool passed_over;
} node_record;

node_record node_record_of_self(cluster *cluster);

/* False when out of memory. */
bool node_record_write(const node_record *node, kv_value *value);

/* False for anything else, such as the empty value of a key that is not there. */
bool node_record_read(const char *name, const kv_value *value, node_record *node);

typedef struct owner_record {
    char node[NODE_MAX_NAME + 1];
    node_id id;
    char address[PROTO_MAX_ADDRESS]; /* where the node was when it last took the world up */
    bool durable;
} owner_record;

/* Makes this node the owner. */
void owner_put(const cluster *cluster, kv_txn *txn, term term, proto_text name, bool durable);

bool owner_record_read(const kv_value *value, owner_record *owner);
bool owner_is_self(const cluster *cluster, const kv_pair *pair);

#endif
