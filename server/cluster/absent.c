/* A build without libcurl. No cluster ever starts, so the rest is there only to be linked. */
#include <stdlib.h>

#include "server/base/log.h"
#include "server/cluster/cluster.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

cluster *cluster_start(local_node local)
{
    log_line(LOG_ERROR, "--etcd needs a build with libcurl");
    return NULL;
}

/* clang-format off */
void cluster_stop_settling(cluster *cluster) { abort(); }
void cluster_drain_to_stop(cluster *cluster) { abort(); }
void cluster_stop(cluster *cluster) { abort(); }
bool cluster_is_serving(const cluster *cluster) { abort(); }
bool cluster_is_draining(const cluster *cluster) { abort(); }
proto_code cluster_check(cluster *cluster, const world_entry *entry, proto_error *error) { abort(); }
proto_code cluster_locate(cluster *cluster, proto_text name, char *moved_to, proto_error *error) { abort(); }
proto_code cluster_admit(cluster *cluster, proto_text name, bool durable, char *moved_to, proto_error *error) { abort(); }
proto_code cluster_claim(cluster *cluster, world_entry *entry, bool durable, char *moved_to, proto_error *error) { abort(); }
void cluster_release(cluster *cluster, world_entry *entry) { abort(); }
proto_code cluster_fetch(cluster *cluster, carom_context *context, proto_text name, carom_world **copy, char *moved_to, proto_error *error) { abort(); }
proto_code cluster_nodes(cluster *cluster, proto_arena *arena, cluster_node **listed, size_t *count, proto_error *error) { abort(); }
proto_code cluster_migrate(cluster *cluster, carom_context *context, world_entry *entry, proto_text to, char *moved_to, proto_error *error) { abort(); }
proto_code cluster_drain(cluster *cluster, carom_context *context, uint64_t *moved, proto_error *error) { abort(); }
proto_code cluster_adopt(cluster *cluster, carom_context *context, proto_text name, const adopt_args *args, proto_text dump, proto_error *error) { abort(); }
/* clang-format on */
