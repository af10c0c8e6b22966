#include "proto/methods/dispatch.h"

#include "proto/wire/parse.h"

void dispatch_describe_fault(const call *call, proto_scan_result scan, proto_error *error)
{
    switch (scan) {
    case PROTO_SCAN_MORE:
        proto_fail(error, PROTO_BAD_REQUEST, "the connection ended inside a message");
        break;
    case PROTO_SCAN_TOO_LONG:
        proto_fail(error, PROTO_TOO_LARGE, "the request is larger than the %zu bytes allowed %s",
                   dispatch_message_limit(call),
                   call->session->access == ACCESS_NONE ? "before a token" : "by max-message");
        break;
    case PROTO_SCAN_TOO_MANY:
        proto_fail(error, PROTO_TOO_LARGE, "the request has more than %d values; send columns",
                   PROTO_MAX_VALUES);
        break;
    case PROTO_SCAN_TOO_DEEP:
        proto_fail(error, PROTO_TOO_LARGE, "the request nests deeper than %d levels",
                   PROTO_MAX_NESTING);
        break;
    default: proto_fail(error, PROTO_BAD_REQUEST, "these bytes are not MessagePack");
    }
}

static proto_code read_params(call *call, request *request)
{
    const proto_method *method = request->method;
    const bool on_world = method->flags & PROTO_ON_WORLD;
    proto_cursor at = request->message.params.items;
    size_t left = request->message.params.count;
    const bool named = on_world && left > 0 && proto_read_text(&at, &request->name);
    left -= named;
    if (named != on_world || left > 1) {
        return proto_fail(&call->error, PROTO_BAD_ARGS, "%s: params must be %s", method->name.data,
                          on_world ? "[world, args], where world is a string" : "[args]");
    }
    request->args = left && proto_peek(at) != KIND_NIL ? at : NULL;
    return PROTO_OK;
}

proto_code dispatch_read(call *call, proto_cursor message, request *request)
{
    request->method = NULL;
    request->name = (proto_text){NULL, 0};
    if (!proto_read_request(message, &request->message)) {
        return proto_fail(&call->error, PROTO_BAD_REQUEST,
                          "a message must be [0, msgid, method, params] or [2, method, params]");
    }
    request->method = proto_method_find(request->message.method);
    if (!request->method) {
        return proto_fail(&call->error, PROTO_UNKNOWN_METHOD, "there is no method %s",
                          proto_quote(request->message.method).text);
    }
    if (call->session->access == ACCESS_NONE && !(request->method->flags & PROTO_BEFORE_LOGIN)) {
        return proto_fail(&call->error, PROTO_UNAUTHORIZED,
                          "%s: this server needs a token; send it with hello first",
                          request->method->name.data);
    }
    return read_params(call, request);
}

static proto_code check_name(call *call, const request *request)
{
    if (proto_is_world_name(request->name)) return PROTO_OK;
    return proto_fail(&call->error, PROTO_BAD_ARGS,
                      "%s: a world name is 1 to 128 bytes of UTF-8 with no control characters, "
                      "got %s",
                      request->method->name.data, proto_quote(request->name).text);
}

proto_code dispatch_miss(call *call, const request *request)
{
    PROTO_TRY(check_name(call, request));
    call->name = request->name;
    if (call->host->cluster) return call->host->cluster->locate(call);
    return proto_fail(&call->error, PROTO_UNKNOWN_WORLD, "%s: there is no world %s",
                      request->method->name.data, proto_quote(request->name).text);
}

outcome dispatch_refuse(call *call, const request *request)
{
    const proto_code code = call->error.code;
    outcome outcome = {request->method, code, .hang_up = code == PROTO_BAD_REQUEST};
    if (code == PROTO_UNKNOWN_METHOD && !request->message.has_msgid) return outcome;

    proto_buffer *out = call->out;
    const size_t start = out->size;
    call_set_freeing(call, true);
    proto_put_failure(out, &request->message, &call->error,
                      code == PROTO_MOVED ? call->address : NULL);
    call_set_freeing(call, false);
    if (out->failure) {
        proto_buffer_rewind(out, start);
        outcome.hang_up = true;
    }
    return outcome;
}

/* Why this node could not make a world does not matter if another node owns the name. */
static proto_code prefer_referral(call *call, const request *request, proto_code code)
{
    const bool makes = (request->method->flags & PROTO_MAKES_WORLD) &&
                       !(request->method->flags & PROTO_BETWEEN_NODES);
    const bool local =
        code == PROTO_BAD_ARGS || code == PROTO_TOO_LARGE || code == PROTO_OUT_OF_MEMORY;
    if (!call->host->cluster || !makes || !local) return code;
    const proto_error objection = call->error;
    if (call->host->cluster->locate(call) == PROTO_MOVED) return PROTO_MOVED;
    call->error = objection;
    return code;
}

static proto_code run(call *call, const request *request)
{
    const host *host = call->host;
    const uint64_t work = call_allowance(call, request->method->flags);
    carom_context_set_limits(call->context,
                             (carom_limits){work, clamp_size(host->max_pairs), SIZE_MAX});
    call->name = request->name;
    if (call->entry && host->cluster) PROTO_TRY(host->cluster->confirm(call, call->entry));
    if (call->entry && host->before_use && request->method->id != METHOD_DROP) {
        PROTO_TRY(host->before_use(call, call->entry));
    }
    if (request->message.has_msgid) proto_put_response(call->out, request->message.msgid);
    if (call->out->failure) return call_reply_failed(call);

    const proto_code code = call_run(call, request->method, request->args);
    proto_arena_reset(&call->arena);
    if (call->world && host->commit) PROTO_TRY(host->commit(call));
    return code == PROTO_OK ? code : prefer_referral(call, request, code);
}

outcome dispatch_answer(call *call, const request *request)
{
    proto_buffer *out = call->out;
    const size_t start = out->size;
    out->limit = start + clamp_size(call->host->max_message);
    const proto_code code = run(call, request);
    out->limit = SIZE_MAX;
    if (code != PROTO_OK || !request->message.has_msgid) proto_buffer_rewind(out, start);
    if (code != PROTO_OK) return dispatch_refuse(call, request);

    /* If the lease lapsed while the request ran, an answer could come after another node's, and an
     * error would say that nothing changed. Only silence is true. */
    const host_cluster *cluster = call->host->cluster;
    if (cluster && call->world && cluster->confirm(call, call->entry)) {
        proto_buffer_rewind(out, start);
        return (outcome){request->method, call->error.code, .hang_up = true};
    }
    return (outcome){.method = request->method};
}

static outcome find_world_and_answer(call *call, const request *request)
{
    if (!request->name.data) return dispatch_answer(call, request);
    if (request->method->flags & PROTO_MAKES_WORLD) {
        return check_name(call, request) ? dispatch_refuse(call, request)
                                         : dispatch_answer(call, request);
    }
    const host_world held = call->host->find(call, request->name);
    if (!held.world) {
        dispatch_miss(call, request);
        return dispatch_refuse(call, request);
    }
    call_set_world(call, held);
    const outcome outcome = dispatch_answer(call, request);
    call_set_world(call, (host_world){0});
    call_release(call, held);
    return outcome;
}

outcome dispatch_message(call *call, proto_cursor message)
{
    request request;
    if (dispatch_read(call, message, &request)) return dispatch_refuse(call, &request);
    return find_world_and_answer(call, &request);
}

static outcome refuse_bytes(call *call, proto_scan_result scan, const void *bytes, size_t size)
{
    dispatch_describe_fault(call, scan, &call->error);
    outcome outcome = dispatch_refuse(call, &(request){.message = proto_peek_request(bytes, size)});
    outcome.hang_up = true;
    return outcome;
}

outcome dispatch_bytes(call *call, const void *bytes, size_t size)
{
    outcome last = {0};
    for (const uint8_t *next = bytes; size && !last.hang_up;) {
        const proto_scan_limits limits = {dispatch_message_limit(call), PROTO_MAX_VALUES,
                                          PROTO_MAX_NESTING};
        proto_scan scan;
        proto_scan_reset(&scan);
        const proto_scan_result result = proto_parse(&call->tokens, &scan, next, size, &limits);
        if (result == PROTO_SCAN_DONE) {
            last = dispatch_message(call, proto_first_token(&call->tokens));
        } else if (result == PROTO_SCAN_NO_MEMORY) {
            proto_fail(&call->error, PROTO_OUT_OF_MEMORY, "out of memory for the request");
            last = dispatch_refuse(call, &(request){.message = proto_peek_request(next, size)});
        } else {
            return refuse_bytes(call, result, next, size);
        }
        next += scan.size;
        size -= scan.size;
    }
    return last;
}
