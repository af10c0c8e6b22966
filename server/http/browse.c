/* The viewer's small questions: which worlds there are, how far one reaches, what is at a spot. */
#include <carom/geom3.h>
#include <carom/hittest.h>
#include <math.h>

#include "server/http/routes.h"
#include "server/http/viewer_request.h"

enum {
    WORLDS_LISTED = 500,
    BODIES_MEASURED = 200000,
    GRAB_PIXELS = 4,
};

static bool matches(const world_entry *world, proto_text part)
{
    return !part.data || strstr(world->name.data, part.data);
}

void route_worlds(exchange *exchange)
{
    const proto_text part = exchange_parameter(exchange, "match");
    proto_buffer *out = &exchange->body;
    world_list list;
    if (!registry_list(&exchange->server->registry, &list)) {
        out->failure = PROTO_OUT_OF_MEMORY;
        return;
    }
    size_t count = 0;
    for (size_t i = 0; i < list.count && count < WORLDS_LISTED; i++) {
        count += matches(list.items[i], part);
    }
    proto_put_map(out, 2);
    proto_put_string(out, "total");
    proto_put_uint(out, list.count);
    proto_put_string(out, "names");
    proto_put_array(out, count);
    for (size_t i = 0; count > 0; i++) {
        if (!matches(list.items[i], part)) continue;
        proto_put_text(out, list.items[i]->name);
        count--;
    }
    registry_list_free(&exchange->server->registry, &list);
}

/* ---- The extent ---- */

/* Sensors count only where there is nothing else, since areas of interest reach far off a level. */
static proto_code answer_extent(viewer_request *request)
{
    PROTO_TRY(viewer_find(request, (patch){{-INFINITY, -INFINITY}, {INFINITY, INFINITY}}));
    const carom_ids found = viewer_found(request);
    carom_aabb3 boxes[2] = {0};
    bool has_box[2] = {false, false};
    for (size_t i = 0; i < found.count; i += found.count / BODIES_MEASURED + 1) {
        carom_body_state state;
        PROTO_TRY(viewer_get(request, found.ids[i], &state));
        if (!state.has_box) continue;
        const bool sensor = state.body.sensor;
        boxes[sensor] = has_box[sensor] ? carom_aabb3_merge(boxes[sensor], state.box) : state.box;
        has_box[sensor] = true;
    }

    proto_buffer *out = request->call.out;
    proto_put_map(out, 2);
    proto_put_string(out, "dims");
    proto_put_uint(out, (uint64_t)request->call.dims);
    proto_put_string(out, "box");
    if (has_box[0] || has_box[1]) {
        const patch extent = viewer_flatten_box(request, boxes[!has_box[0]]);
        proto_put_array(out, 2);
        viewer_put_spot(request, extent.min);
        viewer_put_spot(request, extent.max);
    } else {
        proto_put_nil(out);
    }
    return PROTO_OK;
}

void route_extent(exchange *exchange)
{
    viewer_run(exchange, answer_extent);
}

/* ---- Picking ---- */

typedef struct picked {
    carom_id id;
    const char *how;
    float height; /* of its middle in 3D, where a ray would meet it; otherwise NAN */
} picked;

static proto_code pick_by_hittest(viewer_request *request, spot at, double pixel, picked *result)
{
    static const char *const ways[] = {
        [CAROM_PICK_FILL] = "hittest: fill", [CAROM_PICK_STROKE] = "hittest: stroke"};
    carom_hittest test = carom_hittest_default((carom_vec2){(float)at.u, (float)at.v});
    test.tolerance = GRAB_PIXELS;
    test.pixel_size = (float)pixel;
    test.filter = request->filter;
    const carom_hit_tester tester = carom_hit_tester_screen();
    carom_picks picks;
    PROTO_TRY(
        call_status(&request->call, carom_world_hittest(request->call.context, request->call.world,
                                                        &tester, &test, &picks)));
    if (picks.count) *result = (picked){picks.picks[0].id, ways[picks.picks[0].type], NAN};
    return PROTO_OK;
}

/* What is likely to be a floor or a roof gives way to what stands on it. */
static int rank_of(const carom_body *body)
{
    if (body->shape.type == CAROM_SHAPE_PLANE) return 1;
    if (body->shape.type == CAROM_SHAPE_MESH || body->shape.type == CAROM_SHAPE_HEIGHTFIELD ||
        body->shape.type == CAROM_SHAPE_TILES)
        return 2;
    return body->is_static ? 3 : 4;
}

/* For what `hittest` does not see: the past, 3D, and bodies that hide from it. */
static proto_code pick_by_query(viewer_request *request, spot at, double pixel, picked *result)
{
    const double reach = GRAB_PIXELS * pixel;
    PROTO_TRY(
        viewer_find(request, (patch){{at.u - reach, at.v - reach}, {at.u + reach, at.v + reach}}));
    const carom_ids found = viewer_found(request);
    int best_rank = 0;
    float best_top = 0;
    for (size_t i = 0; i < found.count && i < BODIES_MEASURED; i++) {
        carom_body_state state;
        PROTO_TRY(viewer_get(request, found.ids[i], &state));
        const int rank = rank_of(&state.body);
        const float top =
            request->call.dims == 3 ? viewer_height(request, state.box.max) : state.body.z;
        if (rank < best_rank || (rank == best_rank && top <= best_top)) continue;
        best_rank = rank;
        best_top = top;
        const bool stands = request->call.dims == 3 && rank > 2;
        const float height = stands ? viewer_height(request, carom_aabb3_center(state.box)) : NAN;
        *result = (picked){found.ids[i], "query", height};
    }
    return PROTO_OK;
}

static proto_code pick(viewer_request *request, spot at, double pixel, picked *result)
{
    if (request->call.dims == 2 && isnan(request->at)) {
        PROTO_TRY(pick_by_hittest(request, at, pixel, result));
    }
    return result->how ? PROTO_OK : pick_by_query(request, at, pixel, result);
}

/* Sensors come last, or an area of interest would take every click inside it. */
static proto_code answer_pick(viewer_request *request)
{
    spot at = {0, 0};
    double pixel = 1;
    PROTO_TRY(viewer_number(request, "u", -CAROM_MAX_REAL, CAROM_MAX_REAL, &at.u));
    PROTO_TRY(viewer_number(request, "v", -CAROM_MAX_REAL, CAROM_MAX_REAL, &at.v));
    PROTO_TRY(viewer_number(request, "pixel", 1e-7, 1e8, &pixel));

    picked result = {0};
    const bool sensors = request->filter.sensors;
    request->filter.sensors = false;
    PROTO_TRY(pick(request, at, pixel, &result));
    request->filter.sensors = sensors;
    if (sensors && !result.how) PROTO_TRY(pick(request, at, pixel, &result));

    proto_buffer *out = request->call.out;
    if (!result.how) {
        proto_put_nil(out);
        return PROTO_OK;
    }
    proto_put_map(out, 3);
    proto_put_string(out, "id");
    proto_put_uint(out, result.id);
    proto_put_string(out, "how");
    proto_put_string(out, result.how);
    proto_put_string(out, "height");
    proto_put_real(out, result.height);
    return PROTO_OK;
}

void route_pick(exchange *exchange)
{
    viewer_run(exchange, answer_pick);
}
