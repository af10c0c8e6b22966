/* The page's own calls of a few methods that only read, so that it shows what a client is told. */
#include <carom/inspect.h>
#include <math.h>

#include "proto/wire/parse.h"
#include "server/http/routes.h"
#include "server/http/viewer_json.h"
#include "server/http/viewer_request.h"

enum { MOST_CALLS = 8, MOST_SHAPES = 256, ENOUGH_SHAPE_BYTES = 1 << 20 };

static proto_code run_packed(call *call, const proto_method *method, const proto_buffer *args)
{
    proto_buffer tokens = proto_buffer_make(args->allocator);
    const proto_cursor map =
        args->failure ? NULL : proto_parse_whole(&tokens, args->data, args->size);
    host *own = call->host;
    host frugal = *own;
    frugal.make_room = NULL;
    call->host = &frugal;
    const proto_code code = map ? call_run(call, method, map)
                                : proto_fail(&call->error, PROTO_BAD_ARGS, "the call is too large");
    call->host = own;
    proto_arena_reset(&call->arena);
    proto_buffer_free(&tokens);
    return code;
}

proto_code viewer_call(viewer_request *request, const proto_method *method, json_t *args)
{
    call *call = &request->call;
    if (!json_is_object(args)) {
        return proto_fail(&call->error, PROTO_BAD_ARGS, "the arguments must be a JSON object");
    }
    if (isnan(request->at) || json_is_null(json_object_get(args, "at"))) {
        json_object_del(args, "at");
    } else {
        json_object_set_new(args, "at", json_real(request->at));
    }
    proto_buffer packed = proto_buffer_make(call->host->buffers);
    viewer_pack_json(&packed, args);
    const proto_code code = run_packed(call, method, &packed);
    proto_buffer_free(&packed);
    if (code != PROTO_OK || isnan(request->at)) return code;
    return call_status(
        call, carom_world_rewind(call->context, call->world, request->at, true, &request->view));
}

static proto_code run_named(viewer_request *request, const char *name, json_t *args)
{
    static const proto_method_id allowed[] = {METHOD_GET, METHOD_NEAREST, METHOD_RAYCAST};
    for (size_t i = 0; name && i < sizeof allowed / sizeof *allowed; i++) {
        const proto_method *method = proto_methods[allowed[i]];
        if (proto_text_is(method->name, name)) return viewer_call(request, method, args);
    }
    return proto_fail(&request->call.error, PROTO_BAD_ARGS, "the viewer has no such method");
}

proto_code viewer_put_answers(viewer_request *request)
{
    proto_buffer *out = request->call.out;
    json_t *calls;
    PROTO_TRY(viewer_list(request, "calls", MOST_CALLS, &calls));
    proto_put_map(out, json_array_size(calls));
    for (size_t i = 0; i < json_array_size(calls) && !out->failure; i++) {
        const json_t *entry = json_array_get(calls, i);
        const char *name = json_string_value(json_array_get(entry, 0));
        proto_put_string(out, name ? name : "");
        proto_put_map(out, 1);
        const size_t start = out->size;
        proto_put_string(out, "result");
        if (out->failure) break;
        out->limit = clamp_size(request->call.host->max_message);
        const proto_code code = run_named(request, json_string_value(json_array_get(entry, 1)),
                                          json_array_get(entry, 2));
        out->limit = SIZE_MAX;
        if (code == PROTO_OK) continue;
        proto_buffer_rewind(out, start);
        proto_put_string_key(out, "error", request->call.error.message);
    }
    json_decref(calls);
    return out->failure ? call_reply_failed(&request->call) : PROTO_OK;
}

void route_calls(exchange *exchange)
{
    viewer_run(exchange, viewer_put_answers);
}

/* ---- Shapes, for the page's cache ---- */

/* Nil for a body that has gone, and once the reply is large: the page asks for those again. */
static proto_code put_shape(viewer_request *request, double id)
{
    call *call = &request->call;
    uint64_t stamp;
    if (call->out->size > ENOUGH_SHAPE_BYTES || !(id >= 0 && id < CAROM_NONE) ||
        carom_view_shape_stamp(call->context, request->view, (carom_id)id, &stamp) != CAROM_OK) {
        proto_put_nil(call->out);
        return PROTO_OK;
    }
    proto_put_map(call->out, 2);
    proto_put_uint_key(call->out, "stamp", stamp);
    proto_put_string(call->out, "body");
    if (call->out->failure) return call_reply_failed(call);
    json_t *args = json_pack("{sf}", "id", id);
    const proto_code code = viewer_call(request, proto_methods[METHOD_GET], args);
    json_decref(args);
    return code;
}

static proto_code answer_shapes(viewer_request *request)
{
    json_t *ids;
    PROTO_TRY(viewer_list(request, "ids", MOST_SHAPES, &ids));
    proto_put_array(request->call.out, json_array_size(ids));
    proto_code code = PROTO_OK;
    for (size_t i = 0; i < json_array_size(ids) && code == PROTO_OK; i++) {
        code = put_shape(request, json_number_value(json_array_get(ids, i)));
    }
    json_decref(ids);
    return code;
}

void route_shapes(exchange *exchange)
{
    viewer_run(exchange, answer_shapes);
}
