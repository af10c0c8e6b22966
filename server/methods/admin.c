/* The methods that ask about the server itself. */
#include "server/base/clock.h"
#include "server/methods/handlers.h"

proto_code handle_ping(call *call)
{
    PROTO_TRY(call_decode_nothing(call));
    proto_put_string(call->out, "pong");
    return PROTO_OK;
}

proto_code handle_hello(call *call)
{
    hello_args args = {0};
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    const access_level access =
        args.token.data ? tokens_check(&call->server->tokens, args.token) : call->session->access;
    if (access == ACCESS_NONE) {
        return proto_fail(&call->error, PROTO_UNAUTHORIZED, "token is %s",
                          args.token.data ? "not one of this server's" : "needed");
    }
    proto_buffer *out = call->out;
    proto_put_map(out, 4);
    proto_put_string_key(out, "server", "carom");
    proto_put_string_key(out, "version", CAROM_VERSION);
    proto_put_uint_key(out, "protocol", PROTO_VERSION);
    proto_put_string_key(out, "node", call->server->options.node_name);
    if (!out->failure) call->session->access = access;
    return PROTO_OK;
}

proto_code handle_worlds(call *call)
{
    PROTO_TRY(call_decode_nothing(call));
    world_list list;
    if (!registry_list(&call->server->registry, &list)) {
        return proto_fail(&call->error, PROTO_OUT_OF_MEMORY, "out of memory");
    }
    proto_put_array(call->out, list.count);
    for (size_t i = 0; i < list.count; i++) proto_put_text(call->out, list.items[i]->name);
    registry_list_free(&call->server->registry, &list);
    return PROTO_OK;
}

proto_code handle_info(call *call)
{
    PROTO_TRY(call_decode_nothing(call));
    server *server = call->server;
    const options *options = &server->options;
    metrics total;
    server_metrics(server, &total);

    proto_buffer *out = call->out;
    proto_put_map(out, 11);
    proto_put_string(out, "uptime");
    proto_put_double(out, (double)(clock_now() - server->started) / SECOND);
    proto_put_uint_key(out, "memory", memory_used(&server->memory));
    proto_put_string_key(out, "simd", carom_simd_name(options->simd));
    proto_put_uint_key(out, "connections", server->connections);
    proto_put_uint_key(out, "worlds", registry_count(&server->registry));
    proto_put_uint_key(out, "requests", metrics_requests(&total));
    proto_put_string_key(out, "version", CAROM_VERSION);
    proto_put_string_key(out, "node", options->node_name);
    proto_put_uint_key(out, "threads", options->threads);
    proto_put_uint_key(out, "max_memory", options->max_memory);
    proto_put_uint_key(out, "max_message", options->max_message);
    return PROTO_OK;
}
