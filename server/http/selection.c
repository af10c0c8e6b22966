/* What a frame tells of the picked body: its keys, what it touches, and what it sees. */
#include <carom/geom3.h>
#include <carom/sight.h>
#include <math.h>

#include "server/http/frame.h"
#include "server/http/viewer_json.h"

enum { MOST_POINTS_SHOWN = 64, MOST_SIGHTINGS = 200 };

/* A shape with more than a few of these is given by its type and their number. */
static size_t count_items(const carom_shape *shape, const char **name)
{
    const size_t cells = (size_t)shape->size[0] * shape->size[1];
    switch (shape->type) {
    case CAROM_SHAPE_MESH: *name = "triangles"; return shape->index_count / 3;
    case CAROM_SHAPE_HEIGHTFIELD: *name = "samples"; return cells;
    case CAROM_SHAPE_TILES: *name = "cells"; return cells * (shape->size[2] ? shape->size[2] : 1);
    default:
        *name = "points";
        return shape->point_count + shape->hole_rings.point_count + shape->vertex_count;
    }
}

/* Two keys of a map, by which a reader can turn a part into a cell. */
static void put_grid(proto_buffer *out, const carom_shape *shape, int dims)
{
    const int axes = shape->type == CAROM_SHAPE_TILES ? dims : 2;
    proto_put_string(out, "size");
    proto_put_array(out, (size_t)axes);
    for (int i = 0; i < axes; i++) proto_put_uint(out, shape->size[i]);
    proto_put_string(out, "cell");
    proto_put_vec(out, shape->cell, axes);
}

/* As text, since the page's JSON parser would round its long integers. */
static void put_data(const viewer_request *request, const carom_body *body)
{
    proto_buffer *out = request->call.out;
    proto_buffer text = proto_buffer_make(request->call.host->buffers);
    if (body->data_size) viewer_spell(&text, body->data, body->data_size);
    if (text.size && !text.failure) {
        proto_put_text(out, (proto_text){(const char *)text.data, text.size});
    } else {
        proto_put_nil(out);
    }
    proto_buffer_free(&text);
}

static carom_vec3 middle_of(const carom_body_state *state)
{
    return state->has_box ? carom_aabb3_center(state->box) : state->world_pos;
}

/* ---- Sight ---- */

static proto_code read_sight(viewer_request *request, carom_sight *sight, carom_filter *filter)
{
    double layers = 0, targets = UINT32_MAX, range = INFINITY, y = 0, z = 0;
    PROTO_TRY(viewer_number(request, "sight", 0, UINT32_MAX, &layers));
    PROTO_TRY(viewer_number(request, "targets", 0, UINT32_MAX, &targets));
    PROTO_TRY(viewer_number(request, "range", 0, CAROM_MAX_REAL, &range));
    PROTO_TRY(viewer_number(request, "eye_y", -CAROM_MAX_REAL, CAROM_MAX_REAL, &y));
    PROTO_TRY(viewer_number(request, "eye_z", -CAROM_MAX_REAL, CAROM_MAX_REAL, &z));
    sight->sight = (uint32_t)layers;
    sight->range = (float)range;
    sight->offset = viewer_point(0, y, z);
    sight->exposure = true;
    *filter = (carom_filter){.mask = (uint32_t)targets};
    return PROTO_OK;
}

static carom_vec3 shifted(carom_vec3 point, carom_vec3 to, carom_vec3 from)
{
    return (carom_vec3){point.x + (to.x - from.x), point.y + (to.y - from.y),
                        point.z + (to.z - from.z)};
}

/* Static bodies are only counted: a level has many, and they would bury the rest. */
static void put_sightings(viewer_request *request, const carom_sightings *found, carom_vec3 eye)
{
    struct {
        carom_id id;
        float exposure;
        carom_vec3 middle;
    } listed[MOST_SIGHTINGS];
    size_t count = 0;
    for (size_t i = 0; i < found->seen.id_count && count < MOST_SIGHTINGS; i++) {
        carom_body_state state;
        if (viewer_get(request, found->seen.ids[i], &state) != PROTO_OK) continue;
        listed[count].id = found->seen.ids[i];
        listed[count].exposure = found->exposure[i];
        listed[count].middle = middle_of(&state);
        count += !state.body.is_static;
    }
    proto_buffer *out = request->call.out;
    proto_put_map(out, 3);
    proto_put_uint_key(out, "count", found->seen.id_count);
    proto_put_string(out, "eye");
    proto_put_vec(out, eye, request->call.dims);
    proto_put_string(out, "moving");
    proto_put_array(out, count);
    for (size_t i = 0; i < count; i++) {
        proto_put_map(out, 3);
        proto_put_uint_key(out, "id", listed[i].id);
        proto_put_string(out, "exposure");
        proto_put_real(out, listed[i].exposure);
        proto_put_string(out, "middle");
        proto_put_vec(out, listed[i].middle, request->call.dims);
    }
}

/* `visible` looks from where a body is now, so the offset leads back to where it is shown. */
static proto_code put_sight(viewer_request *request, const carom_body_state *shown)
{
    call *call = &request->call;
    if (!exchange_has_parameter(request->exchange, "sight")) {
        proto_put_nil(call->out);
        return PROTO_OK;
    }
    const carom_id id = shown->body.id;
    carom_sight sight = carom_sight_default(&id, 1, 0);
    carom_filter filter;
    carom_body_state now;
    carom_sightings found;
    carom_vec3 eye = {0, 0, 0};
    proto_code code = read_sight(request, &sight, &filter);
    if (code == PROTO_OK) {
        code = call_status(call,
                           carom_view_get(call->context, carom_world_now(call->world), id, &now));
    }
    if (code == PROTO_OK) {
        eye = shifted(sight.offset, shown->world_pos, eye);
        sight.offset = shifted(sight.offset, shown->world_pos, now.world_pos);
        code = call_status(
            call, carom_view_visible(call->context, request->view, &sight, &filter, &found));
    }
    if (code == PROTO_OK) {
        put_sightings(request, &found, eye);
    } else {
        proto_put_text(call->out, proto_text_of(call->error.message));
    }
    return PROTO_OK;
}

proto_code frame_put_selected(viewer_frame *frame)
{
    viewer_request *request = frame->request;
    proto_buffer *out = request->call.out;
    double id = CAROM_NONE;
    PROTO_TRY(viewer_number(request, "selected", 0, CAROM_NONE, &id));
    carom_body_state state;
    if (viewer_get(request, (carom_id)id, &state) != PROTO_OK) {
        proto_put_nil(out);
        return PROTO_OK;
    }
    if (request->call.dims == 2) frame_draw_selection(frame, &state);
    const char *name;
    const size_t count = count_items(&state.body.shape, &name);
    const bool is_brief = count > MOST_POINTS_SHOWN || viewer_is_scenery(state.body.shape.type);

    proto_put_map(out, 6);
    proto_put_string(out, "counts");
    const bool has_grid = state.body.shape.type == CAROM_SHAPE_TILES ||
                          state.body.shape.type == CAROM_SHAPE_HEIGHTFIELD;
    proto_put_map(out, has_grid ? 3 : is_brief && count);
    if (has_grid) put_grid(out, &state.body.shape, request->call.dims);
    if (is_brief && count) proto_put_uint_key(out, name, count);
    proto_put_string(out, "middle");
    proto_put_vec(out, middle_of(&state), request->call.dims);
    proto_put_string(out, "data");
    put_data(request, &state.body);
    proto_put_string(out, "touches");
    frame_put_touches(request, (carom_id)id);
    proto_put_string(out, "sees");
    PROTO_TRY(put_sight(request, &state));
    proto_put_string(out, "body");
    if (out->failure) return call_reply_failed(&request->call);
    json_t *args = json_pack("{sfsb}", "id", id, "shapes", !(is_brief && count));
    const proto_code code = viewer_call(request, proto_methods[METHOD_GET], args);
    json_decref(args);
    return code;
}
