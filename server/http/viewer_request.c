#include "server/http/viewer_request.h"

#include <math.h>
#include <stdlib.h>

#include "server/base/clock.h"
#include "server/store/store.h"

proto_code viewer_number(viewer_request *request, const char *name, double low, double high,
                         double *value)
{
    const proto_text text = exchange_parameter(request->exchange, name);
    if (!text.data) return PROTO_OK;
    char *end;
    const double number = strtod(text.data, &end);
    if (text.size == 0 || end != text.data + text.size || !(number >= low && number <= high)) {
        return proto_fail(&request->call.error, PROTO_BAD_ARGS,
                          "%s must be a number from %g to %g, got %s", name, low, high,
                          proto_quote(text).text);
    }
    *value = number;
    return PROTO_OK;
}

bool viewer_flag(const viewer_request *request, const char *name)
{
    return proto_text_is(exchange_parameter(request->exchange, name), "true");
}

static float as_real(double value)
{
    return (float)fmin(fmax(value, -CAROM_MAX_REAL), CAROM_MAX_REAL);
}

carom_vec3 viewer_raise(const viewer_request *request, spot spot, double height)
{
    const float up = request->call.dims == 3 ? as_real(height) : 0;
    if (request->y_is_up) return (carom_vec3){as_real(spot.u), up, as_real(spot.v)};
    return (carom_vec3){as_real(spot.u), as_real(spot.v), up};
}

carom_aabb3 viewer_column(const viewer_request *request, patch patch)
{
    return (carom_aabb3){viewer_raise(request, patch.min, -INFINITY),
                         viewer_raise(request, patch.max, INFINITY)};
}

void viewer_put_spot(viewer_request *request, spot spot)
{
    proto_put_vec(request->call.out, (carom_vec3){(float)spot.u, (float)spot.v, 0}, 2);
}

proto_code viewer_find(viewer_request *request, patch patch)
{
    const carom_probe probe = {.type = CAROM_PROBE_BOX, .box = viewer_column(request, patch)};
    carom_ids ids;
    PROTO_TRY(
        call_status(&request->call,
                    carom_view_query(request->call.context, request->view, &probe, &request->filter,
                                     (carom_query_options){.sort = true}, &ids)));
    proto_buffer_rewind(&request->found, 0);
    if (ids.count && !proto_buffer_append(&request->found, ids.ids, ids.count * sizeof *ids.ids)) {
        return proto_fail(&request->call.error, PROTO_OUT_OF_MEMORY, "out of memory");
    }
    return PROTO_OK;
}

/* ---- Opening a world ---- */

/* A moment that the history does not hold gives way to the nearest that it does, or to now. */
static proto_code choose_view(viewer_request *request)
{
    call *call = &request->call;
    const carom_stats stats = carom_world_stats(call->world);
    request->view = carom_world_now(call->world);
    PROTO_TRY(viewer_number(request, "at", -0x1p53, 0x1p53, &request->at));
    if (stats.oldest_tick == 0) request->at = NAN;
    if (isnan(request->at)) return PROTO_OK;
    request->at = fmin(fmax(request->at, (double)stats.oldest_tick), (double)stats.tick);
    return call_status(
        call, carom_world_rewind(call->context, call->world, request->at, true, &request->view));
}

static proto_code open_world(viewer_request *request)
{
    call *call = &request->call;
    const host *host = call->host;
    if (host->cluster) PROTO_TRY(host->cluster->confirm(call, call->entry));
    carom_context_set_limits(call->context,
                             (carom_limits){host->max_work, host->max_pairs, SIZE_MAX});

    double mask = UINT32_MAX;
    PROTO_TRY(viewer_number(request, "mask", 0, UINT32_MAX, &mask));
    request->filter =
        (carom_filter){.mask = (uint32_t)mask, .sensors = viewer_flag(request, "sensors")};
    request->y_is_up =
        call->dims == 3 && proto_text_is(exchange_parameter(request->exchange, "up"), "y");
    return choose_view(request);
}

static proto_code visit(viewer_request *request,
                        proto_code (*answer)(struct viewer_request *request))
{
    call *call = &request->call;
    if (!call->context) return proto_fail(&call->error, PROTO_OUT_OF_MEMORY, "out of memory");
    if (!call->name.data) return proto_fail(&call->error, PROTO_BAD_ARGS, "world is required");
    world_entry *entry = registry_acquire(&request->exchange->server->registry, call->name);
    if (!entry) {
        return proto_fail(&call->error, PROTO_UNKNOWN_WORLD, "This node has no world named %s.",
                          proto_quote(call->name).text);
    }
    call_set_world(call, (host_world){entry->world, entry});
    const uint64_t started = clock_now();
    proto_code code = store_check_sound(entry, &call->error);
    if (code == PROTO_OK) code = open_world(request);
    if (code == PROTO_OK) code = answer(request);
    request->exchange->held_ns = clock_now() - started;
    registry_leave(entry);
    return code;
}

static unsigned status_of(proto_code code)
{
    switch (code) {
    case PROTO_BAD_ARGS: return MHD_HTTP_BAD_REQUEST;
    case PROTO_UNKNOWN_WORLD: return MHD_HTTP_NOT_FOUND;
    default: return MHD_HTTP_SERVICE_UNAVAILABLE;
    }
}

void viewer_run(exchange *exchange, proto_code (*answer)(viewer_request *request))
{
    const carom_allocator *allocator = &exchange->server->memory.buffers;
    session session = {.access = ACCESS_READ};
    viewer_request request = {.exchange = exchange,
                              .call = {.host = &exchange->server->host,
                                       .session = &session,
                                       .context = carom_context_create(allocator),
                                       .arena = {.allocator = *allocator},
                                       .out = &exchange->body,
                                       .name = exchange_parameter(exchange, "world")},
                              .at = NAN,
                              .found = proto_buffer_make(allocator)};
    const proto_code code = visit(&request, answer);
    if (code != PROTO_OK) exchange_refuse(exchange, status_of(code), request.call.error.message);
    proto_buffer_free(&request.found);
    proto_arena_free(&request.call.arena);
    carom_context_destroy(request.call.context);
}
