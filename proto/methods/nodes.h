/* The result of `nodes`, which a host in a cluster writes itself. */
#ifndef CAROM_PROTO_METHODS_NODES_H
#define CAROM_PROTO_METHODS_NODES_H

#include "proto/methods/call.h"

typedef struct node_summary {
    const char *name, *address;
    uint64_t worlds;
    double load;
    bool draining;
} node_summary;

void reply_node(call *call, node_summary node);

#endif
