/* cluster_check and cluster_locate, for a world other than the call's own. */
#ifndef CAROM_SERVER_CLUSTER_CLAIMS_H
#define CAROM_SERVER_CLUSTER_CLAIMS_H

#include "server/cluster/state.h"

/* This one does not need the world's lock. */
proto_code claims_check(cluster *cluster, const world_entry *entry, proto_error *error);

proto_code claims_locate(cluster *cluster, call *call, proto_text name);

#endif
