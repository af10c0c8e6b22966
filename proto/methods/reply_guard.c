#include "proto/methods/shared.h"

static carom_status reserve_reply(void *user, size_t bytes)
{
    const reply_guard *guard = user;
    proto_buffer *out = guard->call->out;
    if (proto_buffer_reserve(out, guard->overhead + guard->factor * bytes)) return CAROM_OK;
    return (carom_status)out->failure;
}

/* The guard stands in for the limit on results, at which a tick would close without its events. */
void reply_guard_begin(reply_guard *guard)
{
    carom_context *context = guard->call->context;
    carom_limits limits = carom_context_limits(context);
    limits.max_result_bytes = SIZE_MAX;
    carom_context_set_limits(context, limits);
    carom_context_set_result_guard(context, (carom_result_guard){reserve_reply, guard});
}

proto_code reply_guard_end(reply_guard *guard, carom_status status)
{
    call *call = guard->call;
    carom_context_set_result_guard(call->context, (carom_result_guard){0});
    return call->out->failure ? call_reply_failed(call) : call_status(call, status);
}
