/* The methods about several nodes. */
#ifndef CAROM_PROTO_AREAS_CLUSTER_H
#define CAROM_PROTO_AREAS_CLUSTER_H

#include "proto/schema/areas/dumps.h"

#define PROTO_CLUSTER_METHODS(X) \
    X(NODES, nodes) \
    X(MIGRATE, migrate) \
    X(DRAIN, drain) \
    X(ADOPT, adopt)

typedef struct migrate_args {
    proto_text to;
} migrate_args;

typedef struct adopt_args {
    restore_args piece;
    proto_text owner;
    uint64_t term, claim, epoch, idle_ms;
} adopt_args;

#endif
