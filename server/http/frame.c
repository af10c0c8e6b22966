#include "server/http/frame.h"

#include <math.h>

#include "proto/wire/parse.h"
#include "server/http/routes.h"

enum { LONGEST_SIDE = 8192, MOST_HITS = 100, MOST_BODY_BYTES = 16 * 1024 };

/* A camera at the world's edge sees past it. */
#define FURTHEST 1e12

static proto_code read_area(viewer_frame *frame)
{
    viewer_request *request = frame->request;
    PROTO_TRY(viewer_number(request, "left", -FURTHEST, FURTHEST, &frame->corner.u));
    PROTO_TRY(viewer_number(request, "top", -FURTHEST, FURTHEST, &frame->corner.v));
    PROTO_TRY(viewer_number(request, "width", 1, LONGEST_SIDE, &frame->width));
    PROTO_TRY(viewer_number(request, "height", 1, LONGEST_SIDE, &frame->height));
    PROTO_TRY(viewer_number(request, "pixel", 1e-7, 1e8, &frame->pixel));
    return viewer_number(request, "ray_height", -CAROM_MAX_REAL, CAROM_MAX_REAL,
                         &frame->ray_height);
}

/* A ray is cast as a shot would be: through sensors, and out of the body that it starts in. */
static proto_code put_hits(const viewer_frame *frame)
{
    static const char *const names[] = {"from_u", "from_v", "to_u", "to_v"};
    viewer_request *request = frame->request;
    double ends[] = {0, 0, 0, 0};
    for (size_t i = 0; i < 4; i++) {
        PROTO_TRY(viewer_number(request, names[i], -CAROM_MAX_REAL, CAROM_MAX_REAL, &ends[i]));
    }
    const carom_raycast ray = {
        .origin = viewer_raise(request, (spot){ends[0], ends[1]}, frame->ray_height),
        .has_to = true,
        .to = viewer_raise(request, (spot){ends[2], ends[3]}, frame->ray_height),
        .max_t = 1,
        .skip_inside = true,
        .mode = CAROM_RAY_ALL};
    const carom_filter filter = {.mask = request->filter.mask};
    carom_ray_hits hits = {NULL, 0};
    if (ends[0] != ends[2] || ends[1] != ends[3]) {
        PROTO_TRY(
            call_status(&request->call, carom_view_raycast(request->call.context, request->view,
                                                           &ray, &filter, &hits)));
    }

    proto_buffer *out = request->call.out;
    proto_put_string(out, "hit_count");
    proto_put_uint(out, hits.count);
    if (hits.count > MOST_HITS) hits.count = MOST_HITS;
    proto_put_string(out, "hits");
    proto_put_array(out, hits.count);
    for (size_t i = 0; i < hits.count; i++) {
        proto_put_map(out, 4);
        proto_put_string(out, "id");
        proto_put_uint(out, hits.hits[i].id);
        proto_put_string(out, "t");
        proto_put_real(out, hits.hits[i].t);
        proto_put_string(out, "point");
        viewer_put_spot(request, viewer_flatten(request, hits.hits[i].point));
        proto_put_string(out, "normal");
        viewer_put_spot(request, viewer_flatten(request, hits.hits[i].normal));
    }
    return PROTO_OK;
}

/* ---- The selected body ---- */

static proto_code run_get(viewer_request *request, carom_id id)
{
    const bool is_past = !isnan(request->at);
    proto_buffer args = proto_buffer_make(request->call.host->buffers);
    proto_put_map(&args, 1U + is_past);
    proto_put_string(&args, "id");
    proto_put_uint(&args, id);
    if (is_past) {
        proto_put_string(&args, "at");
        proto_put_double(&args, request->at);
    }
    proto_buffer tokens = proto_buffer_make(args.allocator);
    const proto_cursor map = args.failure ? NULL : proto_parse_whole(&tokens, args.data, args.size);
    const proto_code code =
        !map ? proto_fail(&request->call.error, PROTO_OUT_OF_MEMORY, "out of memory")
             : call_run(&request->call, proto_methods[METHOD_GET], map);
    proto_buffer_free(&tokens);
    proto_buffer_free(&args);
    return code;
}

/* Puts nil for each long value in the map at `at`, whose bytes lie in `out`. What is kept moves
 * down, over bytes that have been read. */
static void drop_long_values(proto_buffer *out, proto_cursor at)
{
    const size_t end = out->size;
    size_t unmoved = out->size = 0;
    size_t count = 0;
    proto_read_map(&at, &count);
    for (; count > 0; count--) {
        proto_skip(&at);
        const proto_text value = proto_read_encoded(&at);
        if (value.size <= MOST_BODY_BYTES) continue;
        const size_t start = (size_t)((const uint8_t *)value.data - out->data);
        memmove(out->data + out->size, out->data + unmoved, start - unmoved);
        out->size += start - unmoved;
        proto_put_nil(out);
        unmoved = start + value.size;
    }
    memmove(out->data + out->size, out->data + unmoved, end - unmoved);
    out->size += end - unmoved;
}

/* Takes the long lists out of the shape of the body that `get` wrote at `start`. */
static void shorten_shape(proto_buffer *out, size_t start)
{
    proto_buffer tokens = proto_buffer_make(out->allocator);
    const proto_cursor body = proto_parse_whole(&tokens, out->data + start, out->size - start);
    const proto_cursor shape = body ? proto_find(body, "shape") : NULL;
    if (shape) drop_long_values(out, shape);
    if (!body) out->failure = PROTO_OUT_OF_MEMORY;
    proto_buffer_free(&tokens);
}

/* This comes last, since `get` may rewind the world, which ends the request's view. */
static proto_code put_selected(viewer_frame *frame)
{
    viewer_request *request = frame->request;
    proto_buffer *out = request->call.out;
    double id = CAROM_NONE;
    PROTO_TRY(viewer_number(request, "selected", 0, CAROM_NONE, &id));
    proto_put_string(out, "body");
    carom_body_state state;
    if (viewer_get(request, (carom_id)id, &state) != PROTO_OK) {
        proto_put_nil(out);
        return PROTO_OK;
    }
    frame_draw_selection(frame, &state);
    const size_t start = out->size;
    PROTO_TRY(run_get(request, (carom_id)id));
    if (!out->failure) shorten_shape(out, start);
    return PROTO_OK;
}

/* ---- The reply ---- */

static void put_count(proto_buffer *out, const char *key, uint64_t count)
{
    proto_put_string(out, key);
    proto_put_uint(out, count);
}

static void put_facts(const viewer_frame *frame)
{
    static const char *const omissions[OMITTED_COUNT] = {"bodies", "outlines", "contacts", "cells",
                                                         "small cells"};
    const viewer_request *request = frame->request;
    const carom_stats stats = carom_world_stats(request->call.world);
    proto_buffer *out = request->call.out;
    put_count(out, "dims", (uint64_t)request->call.dims);
    put_count(out, "bodies", stats.bodies);
    put_count(out, "seen", viewer_found(request).count);
    put_count(out, "tick", stats.tick);
    put_count(out, "oldest", stats.oldest_tick);
    proto_put_string(out, "at");
    if (isnan(request->at)) {
        proto_put_nil(out);
    } else {
        proto_put_double(out, request->at);
    }
    proto_put_string(out, "layers");
    proto_put_array(out, 32);
    for (size_t bit = 0; bit < 32; bit++) proto_put_uint(out, frame->layers[bit]);

    size_t count = 0;
    for (size_t i = 0; i < OMITTED_COUNT; i++) count += frame->omitted[i];
    proto_put_string(out, "omitted");
    proto_put_array(out, count);
    for (size_t i = 0; i < OMITTED_COUNT; i++) {
        if (frame->omitted[i]) proto_put_string(out, omissions[i]);
    }
}

static void put_columns(const viewer_frame *frame)
{
    static const char *const names[COLUMN_COUNT] = {"shapes", "specks", "contacts", "cells",
                                                    "selection"};
    proto_buffer *out = frame->request->call.out;
    proto_put_string(out, "columns");
    proto_put_map(out, COLUMN_COUNT);
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        proto_put_string(out, names[i]);
        proto_put_bin(out, frame->columns[i].data, frame->columns[i].size);
        if (frame->columns[i].failure) out->failure = frame->columns[i].failure;
    }
}

static proto_code put_frame(viewer_frame *frame)
{
    viewer_request *request = frame->request;
    PROTO_TRY(read_area(frame));
    PROTO_TRY(viewer_find(request, frame_patch(frame)));
    PROTO_TRY(frame_draw_bodies(frame));
    PROTO_TRY(
        frame_draw_cells(frame, viewer_flag(request, "quadtree"), viewer_flag(request, "grid")));
    proto_put_map(request->call.out, 12);
    PROTO_TRY(put_hits(frame));
    if (viewer_flag(request, "contacts")) PROTO_TRY(frame_draw_contacts(frame));
    PROTO_TRY(put_selected(frame));
    put_facts(frame);
    put_columns(frame);
    return PROTO_OK;
}

static proto_code answer_frame(viewer_request *request)
{
    viewer_frame frame = {.request = request, .width = 1, .height = 1, .pixel = 1};
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        frame.columns[i] = proto_buffer_make(request->call.host->buffers);
    }
    const proto_code code = put_frame(&frame);
    for (size_t i = 0; i < COLUMN_COUNT; i++) proto_buffer_free(&frame.columns[i]);
    return code;
}

void route_frame(exchange *exchange)
{
    viewer_run(exchange, answer_frame);
}
