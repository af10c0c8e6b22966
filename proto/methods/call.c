#include "proto/methods/call.h"

#include <inttypes.h>

#include "proto/methods/handlers.h"

static handler *const handlers[METHOD_COUNT] = {
#define X(constant, name) handle_##name,
    PROTO_METHODS(X)
#undef X
};

bool call_init(call *call, host *host)
{
    *call = (struct call){.host = host, .arena.allocator = *host->buffers};
    call->tokens = proto_buffer_make(host->buffers);
    call->context = carom_context_create(host->buffers);
    if (call->context) carom_context_set_shape_store(call->context, host->shapes);
    return call->context;
}

void call_free(call *call)
{
    carom_context_destroy(call->context);
    proto_arena_free(&call->arena);
    proto_buffer_free(&call->tokens);
}

void call_trim(call *call, size_t keep_bytes)
{
    carom_context_trim(call->context, keep_bytes);
    proto_arena_trim(&call->arena, keep_bytes);
    if (call->tokens.capacity > keep_bytes) proto_buffer_free(&call->tokens);
}

proto_code call_reply_failed(call *call)
{
    if (call->out->failure != PROTO_TOO_LARGE) {
        return proto_fail(&call->error, PROTO_OUT_OF_MEMORY, "out of memory for the reply");
    }
    return proto_fail(&call->error, PROTO_TOO_LARGE,
                      "the reply is larger than the %" PRIu64 " bytes that max-message allows",
                      call->host->max_message);
}

static proto_code check_write(call *call)
{
    if (call->session->access != ACCESS_WRITE) {
        return proto_fail(&call->error, PROTO_UNAUTHORIZED, "this token may only read");
    }
    if (!call->host->before_write || !call->world) return PROTO_OK;
    return call->method->flags & PROTO_WHEN_UNWRITABLE ? PROTO_OK : call->host->before_write(call);
}

static proto_code run_handler(call *call)
{
    const proto_method_id id = call->method->id;
    if (call->method->flags & PROTO_WRITES) PROTO_TRY(check_write(call));
    PROTO_TRY(call_reserve(call, CALL_SMALL_RESULT));

    carom_limits limits = carom_context_limits(call->context);
    limits.max_result_bytes = proto_buffer_room(call->out);
    carom_context_set_limits(call->context, limits);

    const bool freeing = call->method->flags & PROTO_FREES_MEMORY;
    if (freeing) call_set_freeing(call, true);
    const proto_code code = handlers[id](call);
    if (freeing) call_set_freeing(call, false);
    return code == PROTO_OK && call->out->failure ? call_reply_failed(call) : code;
}

/* The limit on a reply bounds only what is kept, so what is taken back counts as work. */
static void discard_result(call *call, size_t start)
{
    carom_limits limits = carom_context_limits(call->context);
    const uint64_t cost = (call->out->size - start) / 2;
    limits.max_work -= cost < limits.max_work ? cost : limits.max_work;
    carom_context_set_limits(call->context, limits);
    proto_buffer_rewind(call->out, start);
}

proto_code call_run(call *call, const proto_method *method, proto_cursor args)
{
    const size_t start = call->out->size;
    call->method = method;
    call->args = args;
    if (run_handler(call) == PROTO_OK) return PROTO_OK;
    discard_result(call, start);
    const uint64_t max_memory = call->host->max_memory;
    if (call->error.code == PROTO_OUT_OF_MEMORY && max_memory) {
        const proto_error cause = call->error;
        proto_fail(&call->error, cause.code, "%s; max-memory is %" PRIu64 " bytes", cause.message,
                   max_memory);
    }
    return proto_fail_within(&call->error, "%s: ", method->name.data);
}
