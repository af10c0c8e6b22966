/* The methods that ask about the host itself. */
#include "proto/methods/handlers.h"

proto_code handle_ping(call *call)
{
    PROTO_TRY(call_decode_nothing(call));
    proto_put_string(call->out, "pong");
    return PROTO_OK;
}

static access_level access_of(host *host, proto_text token)
{
    return host->check_token ? host->check_token(host, token) : ACCESS_WRITE;
}

proto_code handle_hello(call *call)
{
    hello_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    const access_level access =
        args.token.data ? access_of(call->host, args.token) : call->session->access;
    if (access == ACCESS_NONE) {
        return proto_fail(&call->error, PROTO_UNAUTHORIZED, "token is %s",
                          args.token.data ? "not one of this server's" : "needed");
    }
    proto_buffer *out = call->out;
    proto_put_map(out, 4);
    proto_put_string_key(out, "server", "carom");
    proto_put_string_key(out, "version", CAROM_VERSION);
    proto_put_uint_key(out, "protocol", PROTO_VERSION);
    proto_put_string_key(out, "node", call->host->node_name);
    if (!out->failure) call->session->access = access;
    return PROTO_OK;
}

proto_code handle_worlds(call *call)
{
    PROTO_TRY(call_decode_nothing(call));
    return call->host->list(call);
}

proto_code handle_info(call *call)
{
    PROTO_TRY(call_decode_nothing(call));
    const host *host = call->host;
    const host_report report = host->report(call->host);

    proto_buffer *out = call->out;
    proto_put_map(out, 11);
    proto_put_string(out, "uptime");
    proto_put_double(out, report.uptime);
    proto_put_uint_key(out, "memory", report.memory);
    proto_put_string_key(out, "simd", carom_simd_name(host->simd));
    proto_put_uint_key(out, "connections", report.connections);
    proto_put_uint_key(out, "worlds", report.worlds);
    proto_put_uint_key(out, "requests", report.requests);
    proto_put_string_key(out, "version", CAROM_VERSION);
    proto_put_string_key(out, "node", host->node_name);
    proto_put_uint_key(out, "threads", report.threads);
    proto_put_uint_key(out, "max_memory", host->max_memory);
    proto_put_uint_key(out, "max_message", host->max_message);
    return PROTO_OK;
}
