/* The cluster's methods, and what a server that is alone answers to them. */
#include "server/methods/handlers.h"

#include <inttypes.h>
#include <stdio.h>

#include "server/cluster/cluster.h"
#include "server/methods/dumps.h"

void cluster_own_address(const options *options, char address[CALL_MAX_ADDRESS])
{
    const bool six = strchr(options->bind, ':') && options->bind[0] != '[';
    if (options->advertise) {
        snprintf(address, CALL_MAX_ADDRESS, "%s", options->advertise);
    } else {
        snprintf(address, CALL_MAX_ADDRESS, "%s%s%s:%" PRIu64, six ? "[" : "", options->bind,
                 six ? "]" : "", options->port);
    }
    address[proto_utf8_prefix(proto_text_of(address))] = '\0';
}

void cluster_put_node(proto_buffer *out, cluster_node node)
{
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
    server *server = call->server;
    if (server->cluster) return cluster_nodes(server->cluster, call);

    char address[CALL_MAX_ADDRESS];
    cluster_own_address(&server->options, address);
    proto_put_array(call->out, 1);
    cluster_put_node(call->out, (cluster_node){server->options.node_name, address,
                                               .worlds = registry_count(&server->registry)});
    return PROTO_OK;
}

proto_code handle_migrate(call *call)
{
    migrate_args args = {0};
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    cluster *cluster = call->server->cluster;
    if (!proto_text_is(args.to, call->server->options.node_name)) {
        PROTO_TRY(cluster ? cluster_migrate(cluster, call, args.to) : alone(call));
    }
    proto_put_bool(call->out, true);
    return PROTO_OK;
}

proto_code handle_drain(call *call)
{
    PROTO_TRY(call_decode_nothing(call));
    cluster *cluster = call->server->cluster;
    uint64_t moved = 0;
    PROTO_TRY(cluster ? cluster_drain(cluster, call, &moved) : alone(call));
    proto_put_uint(call->out, moved);
    return PROTO_OK;
}

proto_code handle_adopt(call *call)
{
    adopt_args args = {0};
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    cluster *cluster = call->server->cluster;
    if (!cluster) return alone(call);

    proto_text dump;
    PROTO_TRY(dumps_gather(call, &args.piece, &dump));
    if (dump.data) {
        const proto_code code = cluster_adopt(cluster, call, &args, dump);
        session_end(call->server, call->session);
        PROTO_TRY(code);
    }
    proto_put_bool(call->out, dump.data != NULL);
    return PROTO_OK;
}
