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

proto_code call_check_write(call *call)
{
    if (call->session->access != ACCESS_WRITE) {
        return proto_fail(&call->error, PROTO_UNAUTHORIZED, "this token may only read");
    }
    if (!call->host->before_write || !call->world) return PROTO_OK;
    return call->method->flags & PROTO_WHEN_UNWRITABLE ? PROTO_OK : call->host->before_write(call);
}

/* Sets `work` to what the handler starts with. */
static inline proto_code run_handler(call *call, uint64_t *work)
{
    const proto_method_id id = call->method->id;
    carom_limits limits = carom_context_limits(call->context);
    *work = limits.max_work;
    if ((call->method->flags & (PROTO_WRITES | PROTO_WRITES_IF_ASKED)) == PROTO_WRITES) {
        PROTO_TRY(call_check_write(call));
    }
    PROTO_TRY(call_reserve(call, CALL_SMALL_RESULT));
    limits.max_result_bytes = proto_buffer_room(call->out);
    carom_context_set_limits(call->context, limits);

    const bool freeing = call->method->flags & PROTO_FREES_MEMORY;
    if (freeing) call_set_freeing(call, true);
    const proto_code code = handlers[id](call);
    if (freeing) call_set_freeing(call, false);
    return code == PROTO_OK && call->out->failure ? call_reply_failed(call) : code;
}

/* A method that failed has changed nothing, and with the work that it had it does the same. */
static proto_code run_again(call *call, size_t start, uint64_t work)
{
    carom_limits limits = carom_context_limits(call->context);
    limits.max_work = work;
    carom_context_set_limits(call->context, limits);
    proto_buffer_rewind(call->out, start);
    return run_handler(call, &work);
}

static bool make_room(call *call, unsigned attempt)
{
    proto_arena_reset(&call->arena);
    proto_arena_trim(&call->arena, 0);
    carom_context_trim(call->context, 0);
    return call->host->make_room(call, attempt);
}

static proto_code run_on_reserve(call *call, size_t start, uint64_t work)
{
    call_use_reserve(call, true);
    const proto_code code = run_again(call, start, work);
    call_use_reserve(call, false);
    return code;
}

/* A read takes its reserve first, or it could lose the very tick that it asks about. A move or a
 * tick takes its own last, or history would grow into it. */
__attribute__((cold)) static proto_code outlast_shortage(call *call, size_t start, uint64_t work)
{
    const unsigned traits = call->method->flags;
    const bool reads = !(traits & (PROTO_WRITES | PROTO_URGENT));
    if (!call->host->make_room || traits & PROTO_MAY_BLOCK) return PROTO_OUT_OF_MEMORY;
    proto_code code = reads ? run_on_reserve(call, start, work) : PROTO_OUT_OF_MEMORY;
    for (unsigned attempt = 0; code == PROTO_OUT_OF_MEMORY && make_room(call, attempt); attempt++) {
        code = (reads ? run_on_reserve : run_again)(call, start, work);
    }
    if (code != PROTO_OUT_OF_MEMORY || !(traits & PROTO_URGENT)) return code;
    return run_on_reserve(call, start, work);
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
    uint64_t work;
    proto_code code = run_handler(call, &work);
    if (code == PROTO_OUT_OF_MEMORY) code = outlast_shortage(call, start, work);
    if (code == PROTO_OK) return PROTO_OK;
    discard_result(call, start);
    const uint64_t max_memory = call->host->max_memory;
    if (call->error.code == PROTO_OUT_OF_MEMORY && max_memory) {
        const proto_error cause = call->error;
        proto_fail(&call->error, cause.code, "%s; max-memory is %" PRIu64 " bytes", cause.message,
                   max_memory);
    }
    return proto_fail_within(&call->error, "%s: ", method->name.data);
}
