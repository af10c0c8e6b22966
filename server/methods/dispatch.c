#include "server/methods/dispatch.h"

#include "server/base/clock.h"
#include "server/cluster/cluster.h"
#include "server/store/store.h"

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
    request->args = left && *at != TAG_NIL ? at : NULL;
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

bool dispatch_may_block(const proto_method *method)
{
    return method->flags & PROTO_MAY_BLOCK;
}

/* Bad arguments name none here, and are reported when the request runs. */
static proto_text source_of_copy(call *call, const request *request)
{
    if (request->method != &proto_methods[METHOD_CREATE] || !request->args) return (proto_text){0};
    create_args args = {0};
    uint32_t given;
    proto_decoder decoder = {0, &call->arena, &call->error};
    proto_cursor at = request->args;
    const proto_code code = proto_decode(&decoder, &at, &request->method->fields, &args, &given);
    proto_arena_reset(&call->arena);
    return code == PROTO_OK ? args.from : (proto_text){0};
}

world_entry *dispatch_awaited_world(call *call, const request *request)
{
    if (!request->name.data) return NULL;
    world_entry *named = registry_find(&call->server->registry, request->name);
    if (named) return named;
    const proto_text source = source_of_copy(call, request);
    return source.data ? registry_find(&call->server->registry, source) : NULL;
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
    if (call->server->cluster) return cluster_locate(call->server->cluster, call);
    return proto_fail(&call->error, PROTO_UNKNOWN_WORLD, "%s: there is no world %s",
                      request->method->name.data, proto_quote(request->name).text);
}

static size_t counted_as(const request *request)
{
    return request->method ? proto_method_id_of(request->method) : METRICS_OTHER;
}

outcome dispatch_refuse(call *call, const request *request)
{
    const proto_code code = call->error.code;
    outcome outcome = {counted_as(request), code, .hang_up = code == PROTO_BAD_REQUEST};
    if (code == PROTO_UNKNOWN_METHOD && !request->message.has_msgid) return outcome;

    proto_buffer *out = call->out;
    const size_t start = out->size;
    memory_set_freeing(true);
    proto_put_failure(out, &request->message, &call->error,
                      code == PROTO_MOVED ? call->address : NULL);
    memory_set_freeing(false);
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
    if (!call->server->cluster || !makes || !local) return code;
    const proto_error objection = call->error;
    if (cluster_locate(call->server->cluster, call) == PROTO_MOVED) return PROTO_MOVED;
    call->error = objection;
    return code;
}

static proto_code run(call *call, const request *request)
{
    const options *options = &call->server->options;
    const uint64_t work = request->method->flags & PROTO_UNLIMITED_WORK ? UINT64_MAX : options->max_work;
    carom_context_set_limits(call->context, (carom_limits){work, options->max_pairs, SIZE_MAX});
    call->name = request->name;
    if (call->entry && call->server->cluster) {
        PROTO_TRY(cluster_check(call->server->cluster, call));
    }
    if (request->message.has_msgid) proto_put_response(call->out, request->message.msgid);
    if (call->out->failure) return call_reply_failed(call);

    const proto_code code = call_run(call, request->method, request->args);
    proto_arena_reset(&call->arena);
    if (call->entry && call->entry->journal) {
        PROTO_TRY(journal_commit(call->entry->journal, &call->error));
    }
    return code == PROTO_OK ? code : prefer_referral(call, request, code);
}

outcome dispatch_answer(call *call, const request *request)
{
    proto_buffer *out = call->out;
    const size_t start = out->size;
    out->limit = start + call->server->options.max_message;
    const proto_code code = run(call, request);
    out->limit = SIZE_MAX;
    if (code != PROTO_OK || !request->message.has_msgid) proto_buffer_rewind(out, start);
    if (code != PROTO_OK) return dispatch_refuse(call, request);

    /* If the lease lapsed while the request ran, an answer could come after another node's, and an
     * error would say that nothing changed. Only silence is true. */
    cluster *cluster = call->server->cluster;
    if (cluster && call->entry && call->entry->world && cluster_check(cluster, call)) {
        proto_buffer_rewind(out, start);
        return (outcome){counted_as(request), call->error.code, .hang_up = true};
    }
    return (outcome){.method = counted_as(request)};
}

static outcome find_world_and_answer(call *call, const request *request)
{
    if (!request->name.data) return dispatch_answer(call, request);
    if (request->method->flags & PROTO_MAKES_WORLD) {
        return check_name(call, request) ? dispatch_refuse(call, request)
                                         : dispatch_answer(call, request);
    }
    world_entry *entry = registry_acquire(&call->server->registry, request->name);
    if (!entry) {
        dispatch_miss(call, request);
        return dispatch_refuse(call, request);
    }
    call_set_world(call, entry);
    const outcome outcome = dispatch_answer(call, request);
    world_entry_touch(entry, clock_roughly());
    registry_leave(entry);
    return outcome;
}

outcome dispatch_blocking(server *server, session *session, proto_cursor message, proto_buffer *out)
{
    call call;
    const bool ready = call_init(&call, server);
    call.session = session;
    call.out = out;
    request request;
    proto_code code = dispatch_read(&call, message, &request);
    if (!code && !ready) code = proto_fail(&call.error, PROTO_OUT_OF_MEMORY, "out of memory");
    const outcome outcome =
        code ? dispatch_refuse(&call, &request) : find_world_and_answer(&call, &request);
    call_free(&call);
    return outcome;
}
