#include "server/host/cluster_host.h"

#include "proto/methods/nodes.h"
#include "server/cluster/cluster.h"
#include "server/host/server.h"

static cluster *cluster_of(const call *call)
{
    return server_of(call)->cluster;
}

static proto_code confirm(call *call, void *entry)
{
    return cluster_check(cluster_of(call), entry, &call->error);
}

static proto_code locate(call *call)
{
    return cluster_locate(cluster_of(call), call->name, call->address, &call->error);
}

static proto_code admit(call *call, bool durable)
{
    return cluster_admit(cluster_of(call), call->name, durable, call->address, &call->error);
}

static proto_code fetch(call *call, proto_text name, carom_world **copy)
{
    return cluster_fetch(cluster_of(call), call->context, name, copy, call->address, &call->error);
}

static proto_code list_nodes(call *call)
{
    cluster_node *nodes;
    size_t count;
    PROTO_TRY(cluster_nodes(cluster_of(call), &call->arena, &nodes, &count, &call->error));
    proto_put_array(call->out, count);
    for (const cluster_node *node = nodes; node < nodes + count; node++) {
        reply_node(call, (node_summary){node->name, node->address, node->worlds, node->load,
                                        node->draining});
    }
    return PROTO_OK;
}

static proto_code migrate(call *call, proto_text to)
{
    world_entry *entry = call->entry;
    const proto_code code =
        cluster_migrate(cluster_of(call), call->context, entry, to, call->address, &call->error);
    call->world = entry->world;
    return code;
}

static proto_code drain(call *call, uint64_t *moved)
{
    return cluster_drain(cluster_of(call), call->context, moved, &call->error);
}

static proto_code adopt(call *call, const adopt_args *args, proto_text dump)
{
    return cluster_adopt(cluster_of(call), call->context, call->name, args, dump, &call->error);
}

const host_cluster cluster_host = {.confirm = confirm,
                                   .locate = locate,
                                   .admit = admit,
                                   .fetch = fetch,
                                   .nodes = list_nodes,
                                   .migrate = migrate,
                                   .drain = drain,
                                   .adopt = adopt};
