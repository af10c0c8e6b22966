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

proto_code viewer_list(viewer_request *request, const char *name, size_t most, json_t **list)
{
    const proto_text text = exchange_parameter(request->exchange, name);
    *list = text.data ? json_loadb(text.data, text.size, JSON_DECODE_INT_AS_REAL, NULL) : NULL;
    if (!text.data || (json_is_array(*list) && json_array_size(*list) <= most)) return PROTO_OK;
    json_decref(*list);
    return proto_fail(&request->call.error, PROTO_BAD_ARGS,
                      "%s must be a JSON array of at most %zu items", name, most);
}

static float as_real(double value)
{
    return (float)fmin(fmax(value, -CAROM_MAX_REAL), CAROM_MAX_REAL);
}

carom_vec3 viewer_point(double x, double y, double z)
{
    return (carom_vec3){as_real(x), as_real(y), as_real(z)};
}

proto_code viewer_find(viewer_request *request, carom_aabb3 region)
{
    const carom_probe probe = {.type = CAROM_PROBE_BOX, .box = region};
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

static proto_code lock_copy(viewer_request *request, proto_text key)
{
    frozen_copy *copy = request->copy = frozen_acquire(&request->exchange->server->frozen, key);
    if (!copy) {
        return proto_fail(&request->call.error, PROTO_EXPIRED,
                          "The paused copy is gone: the server needed its memory, was restarted, "
                          "or had not heard from this page.");
    }
    call_set_world(&request->call, (host_world){copy->world, NULL});
    request->epoch = copy->epoch;
    return PROTO_OK;
}

static proto_code lock_world(viewer_request *request)
{
    call *call = &request->call;
    if (!call->name.data) return proto_fail(&call->error, PROTO_BAD_ARGS, "world is required");
    world_entry *entry = registry_acquire(&request->exchange->server->registry, call->name);
    if (!entry) {
        return proto_fail(&call->error, PROTO_UNKNOWN_WORLD, "This node has no world named %s.",
                          proto_quote(call->name).text);
    }
    request->entry = entry;
    request->epoch = entry->epoch;
    call_set_world(call, (host_world){entry->world, entry});
    PROTO_TRY(store_check_sound(entry, &call->error));
    return call->host->cluster ? call->host->cluster->confirm(call, entry) : PROTO_OK;
}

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

proto_code viewer_acquire(viewer_request *request)
{
    call *call = &request->call;
    const proto_text key = exchange_parameter(request->exchange, "copy");
    const proto_code code = key.data ? lock_copy(request, key) : lock_world(request);
    request->locked_at = clock_now();
    PROTO_TRY(code);
    carom_context_set_limits(call->context,
                             (carom_limits){call->host->max_work, call->host->max_pairs, SIZE_MAX});
    double mask = UINT32_MAX;
    PROTO_TRY(viewer_number(request, "mask", 0, UINT32_MAX, &mask));
    request->filter =
        (carom_filter){.mask = (uint32_t)mask, .sensors = viewer_flag(request, "sensors")};
    return choose_view(request);
}

void viewer_release(viewer_request *request)
{
    if (!request->entry && !request->copy) return;
    request->exchange->held_ns += clock_now() - request->locked_at;
    if (request->entry) registry_leave(request->entry);
    if (request->copy) frozen_leave(&request->exchange->server->frozen, request->copy);
    request->entry = NULL;
    request->copy = NULL;
    request->view = NULL;
    request->call.world = NULL;
}

static unsigned status_of(proto_code code)
{
    switch (code) {
    case PROTO_BAD_ARGS: return MHD_HTTP_BAD_REQUEST;
    case PROTO_UNKNOWN_WORLD: return MHD_HTTP_NOT_FOUND;
    case PROTO_EXPIRED: return MHD_HTTP_GONE;
    default: return MHD_HTTP_SERVICE_UNAVAILABLE;
    }
}

void viewer_run(exchange *exchange, proto_code (*answer)(viewer_request *request))
{
    session session = {.access = ACCESS_READ};
    viewer_request request = {.exchange = exchange,
                              .at = NAN,
                              .found = proto_buffer_make(&exchange->server->memory.buffers)};
    call *call = &request.call;
    const bool ready = call_init(call, &exchange->server->host);
    call->session = &session;
    call->out = &exchange->body;
    call->name = exchange_parameter(exchange, "world");
    proto_code code = ready ? viewer_acquire(&request)
                            : proto_fail(&call->error, PROTO_OUT_OF_MEMORY, "out of memory");
    if (code == PROTO_OK) code = answer(&request);
    viewer_release(&request);
    if (code != PROTO_OK) exchange_refuse(exchange, status_of(code), call->error.message);
    proto_buffer_free(&request.found);
    call_free(call);
}
