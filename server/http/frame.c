#include "server/http/frame.h"

#include <math.h>
#include <xxhash.h>

#include "server/http/routes.h"

enum {
    LONGEST_SIDE = 8192,
    MOST_BODIES = 250000, /* of more, an even sample is drawn */
    WHOLE_WORLD = 20000,  /* a 3D world with more bodies is drawn only within `reach` of the eye */
};

/* A camera at the world's edge sees past it. */
#define FURTHEST 1e12

static proto_code read_area(viewer_frame *frame)
{
    viewer_request *request = frame->request;
    spot *corner = &frame->corner;
    PROTO_TRY(viewer_number(request, "left", -FURTHEST, FURTHEST, &corner->u));
    PROTO_TRY(viewer_number(request, "top", -FURTHEST, FURTHEST, &corner->v));
    PROTO_TRY(viewer_number(request, "width", 1, LONGEST_SIDE, &frame->width));
    PROTO_TRY(viewer_number(request, "height", 1, LONGEST_SIDE, &frame->height));
    frame->region = (carom_aabb3){viewer_point(corner->u, corner->v, 0),
                                  viewer_point(corner->u + frame->width * frame->pixel,
                                               corner->v + frame->height * frame->pixel, 0)};
    return PROTO_OK;
}

static proto_code read_eye(viewer_frame *frame)
{
    viewer_request *request = frame->request;
    double x = 0, y = 0, z = 0, reach = FURTHEST;
    PROTO_TRY(viewer_number(request, "x", -FURTHEST, FURTHEST, &x));
    PROTO_TRY(viewer_number(request, "y", -FURTHEST, FURTHEST, &y));
    PROTO_TRY(viewer_number(request, "z", -FURTHEST, FURTHEST, &z));
    PROTO_TRY(viewer_number(request, "reach", 0, FURTHEST, &reach));
    frame->eye = viewer_point(x, y, z);
    frame->region = carom_world_stats(request->call.world).bodies <= WHOLE_WORLD
                        ? viewer_everywhere()
                        : (carom_aabb3){viewer_point(x - reach, y - reach, z - reach),
                                        viewer_point(x + reach, y + reach, z + reach)};
    return PROTO_OK;
}

proto_code frame_each_body(viewer_frame *frame,
                           proto_code (*draw)(viewer_frame *frame, const carom_glance *body))
{
    const carom_ids found = viewer_found(frame->request);
    const size_t stride = found.count / (MOST_BODIES + 1) + 1;
    frame->omitted[OMITTED_BODIES] = stride > 1;
    for (size_t i = 0; i < found.count; i += stride) {
        carom_glance body;
        PROTO_TRY(viewer_glance(frame->request, found.ids[i], &body));
        frame->layers[frame_style_of(&body) % 32] += stride;
        PROTO_TRY(draw(frame, &body));
    }
    return PROTO_OK;
}

/* ---- The reply ---- */

static void put_facts(const viewer_frame *frame, const carom_stats *stats)
{
    static const char *const omissions[OMITTED_COUNT] = {"bodies", "outlines", "contacts", "cells",
                                                         "small cells"};
    const viewer_request *request = frame->request;
    proto_buffer *out = request->call.out;
    proto_put_uint_key(out, "epoch", request->epoch);
    proto_put_uint_key(out, "bodies", stats->bodies);
    proto_put_uint_key(out, "seen", viewer_found(request).count);
    proto_put_uint_key(out, "tick", stats->tick);
    proto_put_uint_key(out, "oldest", stats->oldest_tick);
    proto_put_string(out, "at");
    proto_put_double(out, request->at);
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

/* The level's column is left empty for a page that has it, which it shows by giving its hash. */
static void put_columns(const viewer_frame *frame, double known_level)
{
    static const char *const names[COLUMN_COUNT] = {"shapes",   "level", "specks",
                                                    "contacts", "cells", "selection"};
    proto_buffer *out = frame->request->call.out;
    const proto_buffer *level = &frame->columns[COLUMN_LEVEL];
    const uint64_t hash = XXH3_64bits(level->data, level->size) >> 16;
    proto_put_uint_key(out, "level", hash);
    proto_put_string(out, "columns");
    proto_put_map(out, COLUMN_COUNT);
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        const bool is_known = i == COLUMN_LEVEL && (double)hash == known_level;
        proto_put_string(out, names[i]);
        proto_put_bin(out, frame->columns[i].data, is_known ? 0 : frame->columns[i].size);
        if (frame->columns[i].failure) out->failure = frame->columns[i].failure;
    }
}

static proto_code put_frame(viewer_frame *frame)
{
    viewer_request *request = frame->request;
    proto_buffer *out = request->call.out;
    const bool is_flat = request->call.dims == 2;
    double known_level = -1;
    PROTO_TRY(viewer_number(request, "level", 0, 0x1p48, &known_level));
    PROTO_TRY(viewer_number(request, "pixel", 1e-7, 1e8, &frame->pixel));
    PROTO_TRY(is_flat ? read_area(frame) : read_eye(frame));
    PROTO_TRY(viewer_find(request, frame->region));
    PROTO_TRY(is_flat ? frame_draw_flat(frame) : frame_draw_solids(frame));
    PROTO_TRY(
        frame_draw_cells(frame, viewer_flag(request, "quadtree"), viewer_flag(request, "grid")));
    if (viewer_flag(request, "contacts")) frame_draw_contacts(frame);

    proto_put_map(out, 12);
    proto_put_string(out, "selected");
    PROTO_TRY(frame_put_selected(frame));
    proto_put_string(out, "answers");
    PROTO_TRY(viewer_put_answers(request));
    const carom_stats stats = carom_world_stats(request->call.world);
    viewer_release(request);
    put_facts(frame, &stats);
    put_columns(frame, known_level);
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
