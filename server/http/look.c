#include "server/http/look.h"

#include <math.h>
#include <stdlib.h>

#include "server/clock.h"
#include "server/cluster/cluster.h"

proto_code look_number(look *look, const char *name, double low, double high, double *value)
{
    const proto_text text = exchange_parameter(look->exchange, name);
    if (!text.data) return PROTO_OK;
    char *end;
    const double number = strtod(text.data, &end);
    if (text.size == 0 || end != text.data + text.size || !(number >= low && number <= high)) {
        return proto_fail(&look->call.error, PROTO_BAD_ARGS,
                          "%s must be a number from %g to %g, got %s", name, low, high,
                          proto_quote(text).text);
    }
    *value = number;
    return PROTO_OK;
}

bool look_flag(const look *look, const char *name)
{
    return proto_text_is(exchange_parameter(look->exchange, name), "true");
}

static float as_real(double value)
{
    return (float)fmin(fmax(value, -CAROM_MAX_REAL), CAROM_MAX_REAL);
}

carom_vec3 look_raise(const look *look, spot spot, double height)
{
    const float up = look->call.dims == 3 ? as_real(height) : 0;
    if (look->y_is_up) return (carom_vec3){as_real(spot.u), up, as_real(spot.v)};
    return (carom_vec3){as_real(spot.u), as_real(spot.v), up};
}

carom_aabb3 look_column(const look *look, patch patch)
{
    return (carom_aabb3){look_raise(look, patch.min, -INFINITY),
                         look_raise(look, patch.max, INFINITY)};
}

void look_put_spot(look *look, spot spot)
{
    proto_put_vec(look->call.out, (carom_vec3){(float)spot.u, (float)spot.v, 0}, 2);
}

proto_code look_find(look *look, patch patch)
{
    const carom_probe probe = {.type = CAROM_PROBE_BOX, .box = look_column(look, patch)};
    carom_ids ids;
    PROTO_TRY(call_status(&look->call,
                          carom_view_query(look->call.context, look->view, &probe, &look->filter,
                                           (carom_query_options){.sort = true}, &ids)));
    proto_buffer_rewind(&look->found, 0);
    if (ids.count && !proto_buffer_append(&look->found, ids.ids, ids.count * sizeof *ids.ids)) {
        return proto_fail(&look->call.error, PROTO_OUT_OF_MEMORY, "out of memory");
    }
    return PROTO_OK;
}

/* ---- Opening a world ---- */

/* A moment that the history does not hold gives way to the nearest that it does, or to now. */
static proto_code choose_view(look *look)
{
    call *call = &look->call;
    const carom_stats stats = carom_world_stats(call->world);
    look->view = carom_world_now(call->world);
    PROTO_TRY(look_number(look, "at", -0x1p53, 0x1p53, &look->at));
    if (stats.oldest_tick == 0) look->at = NAN;
    if (isnan(look->at)) return PROTO_OK;
    look->at = fmin(fmax(look->at, (double)stats.oldest_tick), (double)stats.tick);
    return call_status(call,
                       carom_world_rewind(call->context, call->world, look->at, true, &look->view));
}

static proto_code open_world(look *look)
{
    call *call = &look->call;
    server *server = call->server;
    call->world = call->hosted->world;
    call->dims = carom_world_settings(call->world)->dims;
    if (server->cluster) PROTO_TRY(cluster_check(server->cluster, call));
    carom_context_set_limits(call->context, (carom_limits){server->options.max_work,
                                                           server->options.max_pairs, SIZE_MAX});

    double mask = UINT32_MAX;
    PROTO_TRY(look_number(look, "mask", 0, UINT32_MAX, &mask));
    look->filter = (carom_filter){.mask = (uint32_t)mask, .sensors = look_flag(look, "sensors")};
    look->y_is_up = call->dims == 3 && proto_text_is(exchange_parameter(look->exchange, "up"), "y");
    return choose_view(look);
}

static proto_code visit(look *look, proto_code (*answer)(struct look *look))
{
    call *call = &look->call;
    if (!call->context) return proto_fail(&call->error, PROTO_OUT_OF_MEMORY, "out of memory");
    if (!call->name.data) return proto_fail(&call->error, PROTO_BAD_ARGS, "world is required");
    call->hosted = registry_acquire(&call->server->registry, call->name);
    if (!call->hosted) {
        return proto_fail(&call->error, PROTO_UNKNOWN_WORLD, "This node has no world named %s.",
                          proto_quote(call->name).text);
    }
    const uint64_t started = clock_now();
    proto_code code = open_world(look);
    if (code == PROTO_OK) code = answer(look);
    look->exchange->held_ns = clock_now() - started;
    registry_leave(call->hosted);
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

void look_run(exchange *exchange, proto_code (*answer)(look *look))
{
    const carom_allocator *allocator = &exchange->server->memory.buffers;
    session session = {.access = ACCESS_READ};
    look look = {.exchange = exchange,
                 .call = {.server = exchange->server,
                          .session = &session,
                          .context = carom_context_create(allocator),
                          .arena = {.allocator = *allocator},
                          .out = &exchange->body,
                          .name = exchange_parameter(exchange, "world")},
                 .at = NAN,
                 .found = proto_buffer_make(allocator)};
    const proto_code code = visit(&look, answer);
    if (code != PROTO_OK) exchange_refuse(exchange, status_of(code), look.call.error.message);
    proto_buffer_free(&look.found);
    proto_arena_free(&look.call.arena);
    carom_context_destroy(look.call.context);
}
