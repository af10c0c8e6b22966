/* The cluster's methods, and what a host that is alone answers to them. */
#include "proto/methods/nodes.h"

#include "proto/methods/dumps.h"
#include "proto/methods/handlers.h"

void reply_node(call *call, node_summary node)
{
    proto_buffer *out = call->out;
    proto_put_map(out, 5);
    proto_put_string_key(out, "name", node.name);
    proto_put_string_key(out, "address", node.address);
    proto_put_uint_key(out, "worlds", node.worlds);
    proto_put_string(out, "load");
    proto_put_double(out, node.load);
    proto_put_string(out, "draining");
    proto_put_bool(out, node.draining);
}

static proto_code alone(call *call)
{
    return proto_fail(&call->error, PROTO_BAD_ARGS,
                      "there is no other node, since this server runs without --etcd");
}

proto_code handle_nodes(call *call)
{
    PROTO_TRY(call_decode_nothing(call));
    host *host = call->host;
    if (host->cluster) return host->cluster->nodes(call);
    proto_put_array(call->out, 1);
    reply_node(call,
               (node_summary){host->node_name, host->address, .worlds = host->report(host).worlds});
    return PROTO_OK;
}

proto_code handle_migrate(call *call)
{
    migrate_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    const host_cluster *cluster = call->host->cluster;
    if (!proto_text_is(args.to, call->host->node_name)) {
        PROTO_TRY(cluster ? cluster->migrate(call, args.to) : alone(call));
    }
    proto_put_bool(call->out, true);
    return PROTO_OK;
}

proto_code handle_drain(call *call)
{
    PROTO_TRY(call_decode_nothing(call));
    const host_cluster *cluster = call->host->cluster;
    uint64_t moved = 0;
    PROTO_TRY(cluster ? cluster->drain(call, &moved) : alone(call));
    proto_put_uint(call->out, moved);
    return PROTO_OK;
}

proto_code handle_adopt(call *call)
{
    adopt_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    const host_cluster *cluster = call->host->cluster;
    if (!cluster) return alone(call);

    proto_text dump;
    PROTO_TRY(dumps_gather(call, &args.piece, &dump));
    if (dump.data) {
        const proto_code code = cluster->adopt(call, &args, dump);
        session_end(call->session);
        PROTO_TRY(code);
    }
    proto_put_bool(call->out, dump.data != NULL);
    return PROTO_OK;
}
