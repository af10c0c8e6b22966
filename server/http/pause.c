/* Pausing: a frozen copy of a world and its history, for one page. */
#include <carom/dump.h>
#include <string.h>

#include "server/base/clock.h"
#include "server/http/routes.h"
#include "server/http/viewer_request.h"

/* A hidden tab may be woken only once a minute. */
enum { LONGEST_LEASE_SECONDS = 90 };

/* In a dump, with its start and a contact or two. */
enum { USUAL_BODY_BYTES = 64 };

static proto_code refuse_for_memory(call *call)
{
    return proto_fail(&call->error, PROTO_OUT_OF_MEMORY,
                      "The server has no memory to spare for a paused copy.");
}

/* Most of a large dump's time goes on the faults of fresh pages, so these are touched while the
 * match goes on. A copy that would fill the server is not begun, since others would be refused
 * meanwhile. */
static proto_code prepare_room(viewer_request *request, const carom_stats *stats,
                               proto_buffer *dump)
{
    const memory *memory = &request->exchange->server->memory;
    if (memory_used(memory) + 2 * stats->memory > memory->world_limit ||
        !proto_buffer_resize(dump, stats->history_memory + stats->bodies * USUAL_BODY_BYTES)) {
        return refuse_for_memory(&request->call);
    }
    if (dump->data) memset(dump->data, 0, dump->capacity);
    return PROTO_OK;
}

/* The match waits only for the dump. */
static proto_code fill_copy(viewer_request *request, proto_buffer *dump, frozen_copy *copy)
{
    call *call = &request->call;
    PROTO_TRY(viewer_acquire(request));
    carom_context_set_limits(call->context, (carom_limits){UINT64_MAX, SIZE_MAX, SIZE_MAX});
    carom_status status = carom_world_dump_with(call->context, call->world, CAROM_DUMP_HISTORY,
                                                (carom_sink){proto_buffer_append, dump});
    copy->epoch = request->epoch;
    viewer_release(request);
    carom_world *world = NULL;
    if (status == CAROM_OK) {
        status = carom_world_restore(call->context, dump->data, dump->size, call->host->simd,
                                     call->host->worlds, &world);
    }
    if (status == CAROM_OK) copy->world = world;
    return status == CAROM_OUT_OF_MEMORY ? refuse_for_memory(call) : call_status(call, status);
}

static proto_code answer_pause(viewer_request *request)
{
    frozen_copies *frozen = &request->exchange->server->frozen;
    proto_buffer *out = request->call.out;
    double lease = LONGEST_LEASE_SECONDS;
    PROTO_TRY(viewer_number(request, "lease", 0, LONGEST_LEASE_SECONDS, &lease));
    if (request->copy) {
        return proto_fail(&request->call.error, PROTO_BAD_ARGS, "copy is paused already");
    }
    const carom_stats stats = carom_world_stats(request->call.world);
    viewer_release(request);
    frozen_copy *copy;
    PROTO_TRY(frozen_reserve(frozen, clock_span(lease), &copy, &request->call.error));
    proto_buffer dump = proto_buffer_make(request->call.host->worlds);
    proto_code code = prepare_room(request, &stats, &dump);
    if (code == PROTO_OK) code = fill_copy(request, &dump, copy);
    proto_buffer_free(&dump);
    if (code == PROTO_OK) {
        proto_put_map(out, 2);
        proto_put_string_key(out, "copy", copy->key);
        proto_put_uint_key(out, "oldest", carom_world_stats(copy->world).oldest_tick);
    }
    frozen_leave(frozen, copy);
    return code;
}

void route_pause(exchange *exchange)
{
    if (exchange_is_from_page(exchange)) {
        viewer_run(exchange, answer_pause);
    } else {
        exchange_refuse(exchange, MHD_HTTP_FORBIDDEN, "Only the viewer's page may pause.");
    }
}

void route_resume(exchange *exchange)
{
    frozen_discard(&exchange->server->frozen, exchange_parameter(exchange, "copy"));
    proto_put_nil(&exchange->body);
}
