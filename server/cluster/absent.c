/* A build with no etcd client: the server is always alone. */
#include "server/cluster/cluster.h"
#include "server/log.h"
#include "server/methods/handlers.h"

cluster *cluster_start(server *server)
{
    (void)server;
    log_line(LOG_ERROR, "--etcd needs a build with libcurl");
    return NULL;
}

void cluster_stop(cluster *cluster)
{
    (void)cluster;
}

static proto_code alone(call *call)
{
    return proto_fail(&call->error, PROTO_BAD_ARGS, "this server runs without --etcd");
}

proto_code cluster_check(cluster *cluster, call *call)
{
    (void)cluster;
    return alone(call);
}

proto_code cluster_locate(cluster *cluster, call *call)
{
    (void)cluster;
    return alone(call);
}

proto_code cluster_claim(cluster *cluster, call *call, hosted *entry, bool durable)
{
    (void)cluster, (void)entry, (void)durable;
    return alone(call);
}

void cluster_release(cluster *cluster, hosted *hosted)
{
    (void)cluster, (void)hosted;
}

proto_code handle_nodes(call *call)
{
    return alone(call);
}

proto_code handle_migrate(call *call)
{
    return alone(call);
}

proto_code handle_drain(call *call)
{
    return alone(call);
}
