/* A build without libcurl. No cluster ever starts, so the rest is there only to be linked. */
#include <stdlib.h>

#include "server/cluster/cluster.h"
#include "server/base/log.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

cluster *cluster_start(server *server)
{
    log_line(LOG_ERROR, "--etcd needs a build with libcurl");
    return NULL;
}

/* clang-format off */
void cluster_stop(cluster *cluster) { abort(); }
bool cluster_is_serving(const cluster *cluster) { abort(); }
bool cluster_is_draining(const cluster *cluster) { abort(); }
proto_code cluster_check(cluster *cluster, call *call) { abort(); }
proto_code cluster_locate(cluster *cluster, call *call) { abort(); }
proto_code cluster_admit(cluster *cluster, call *call, bool durable) { abort(); }
proto_code cluster_claim(cluster *cluster, call *call, world_entry *entry, bool durable) { abort(); }
void cluster_release(cluster *cluster, world_entry *entry) { abort(); }
proto_code cluster_fetch(cluster *cluster, call *call, proto_text name, carom_world **copy) { abort(); }
proto_code cluster_nodes(cluster *cluster, call *call) { abort(); }
proto_code cluster_migrate(cluster *cluster, call *call, proto_text to) { abort(); }
proto_code cluster_drain(cluster *cluster, call *call, uint64_t *moved) { abort(); }
proto_code cluster_adopt(cluster *cluster, call *call, const adopt_args *args, proto_text dump) { abort(); }
/* clang-format on */
