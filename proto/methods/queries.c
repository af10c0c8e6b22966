/* Questions about the bodies, now or at a past tick. */
#include "proto/methods/shared.h"

static proto_code refuse(call *call, const char *message)
{
    return proto_fail(&call->error, PROTO_BAD_ARGS, "%s", message);
}

/* ---- Probes ---- */

/* A request with a probe, decoded. */
typedef struct probing {
    const carom_view *view;
    uint32_t given;
    probe_args args;
} probing;

static proto_code choose_probe(call *call, uint32_t given, carom_probe_type *type)
{
    switch (given & (GIVEN_POINT | GIVEN_BOX | GIVEN_SHAPE | GIVEN_ID)) {
    case GIVEN_POINT: *type = CAROM_PROBE_POINT; break;
    case GIVEN_BOX: *type = CAROM_PROBE_BOX; break;
    case GIVEN_ID: *type = CAROM_PROBE_BODY; break;
    case GIVEN_SHAPE: *type = CAROM_PROBE_SHAPE; return PROTO_OK;
    default: return refuse(call, "exactly one of point, box, shape and id is required");
    }
    if (given & GIVEN_POS) return refuse(call, "pos goes only with shape");
    if (!(given & GIVEN_TURN)) return PROTO_OK;
    return refuse(call,
                  call->dims == 3 ? "rotation goes only with shape" : "angle goes only with shape");
}

static inline proto_code decode_probing(call *call, probing *request)
{
    probe_args *args = &request->args;
    PROTO_TRY(call_decode(call, args, &request->given));
    PROTO_TRY(choose_probe(call, request->given, &args->probe.type));
    args->probe.shape = &args->shape;
    return call_view(call, args->filter.moment, request->given, &request->view);
}

proto_code handle_query(call *call)
{
    probing request;
    PROTO_TRY(decode_probing(call, &request));
    const probe_args *args = &request.args;
    const carom_query_options options = {args->sort, args->within, request.given & GIVEN_LIMIT,
                                         args->limit};
    carom_ids found;
    PROTO_TRY(call_status(call, carom_view_query(call->context, request.view, &args->probe,
                                                 &request.args.filter.bodies, options, &found)));
    proto_put_u32s(call->out, found.ids, found.count);
    return PROTO_OK;
}

proto_code handle_sweep(call *call)
{
    probing request;
    PROTO_TRY(decode_probing(call, &request));
    carom_sweep_hit hit;
    PROTO_TRY(
        call_status(call, carom_view_sweep(call->context, request.view, &request.args.probe,
                                           request.args.delta, &request.args.filter.bodies, &hit)));
    if (hit.id == CAROM_NONE) {
        proto_put_nil(call->out);
        return PROTO_OK;
    }
    proto_put_map(call->out, 5 + part_key_count(hit.part, hit.material));
    reply_uint(call, "id", hit.id);
    reply_real(call, "t", hit.t);
    reply_vec(call, "pos", hit.pos);
    reply_vec(call, "point", hit.point);
    reply_vec(call, "normal", hit.normal);
    reply_part(call, hit.part, hit.material);
    return PROTO_OK;
}

proto_code handle_overlaps(call *call)
{
    probing request;
    PROTO_TRY(decode_probing(call, &request));
    carom_overlaps found;
    PROTO_TRY(
        call_status(call, carom_view_overlaps(call->context, request.view, &request.args.probe,
                                              &request.args.filter.bodies, &found)));
    proto_put_array(call->out, found.count);
    for (size_t i = 0; i < found.count; i++) {
        const carom_overlap *overlap = &found.overlaps[i];
        proto_put_map(call->out, 3 + part_key_count(overlap->part, overlap->material));
        reply_uint(call, "id", overlap->id);
        reply_vec(call, "normal", overlap->normal);
        reply_real(call, "depth", overlap->depth);
        reply_part(call, overlap->part, overlap->material);
    }
    return PROTO_OK;
}

proto_code handle_query_parts(call *call)
{
    probing request;
    PROTO_TRY(decode_probing(call, &request));
    carom_parts found;
    PROTO_TRY(call_status(call, carom_view_query_parts(call->context, request.view, request.args.of,
                                                       &request.args.probe, &found)));
    proto_put_map(call->out, 2);
    reply_column(call, "parts", found.parts, found.count);
    reply_column(call, "materials", found.materials, found.count);
    return PROTO_OK;
}

static proto_code count_in_column(call *call, const char *key, proto_f32s column, size_t width,
                                  size_t *count)
{
    *count = column.count / width;
    if (column.count % width == 0) return PROTO_OK;
    return proto_fail(&call->error, PROTO_BAD_ARGS,
                      "%s must hold a multiple of %zu numbers, got %zu", key, width, column.count);
}

proto_code handle_query_many(call *call)
{
    query_many_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    const bool of_boxes = args.boxes.values;
    if (of_boxes == (args.circles.values != NULL)) {
        return refuse(call, "exactly one of boxes and circles is required");
    }
    const size_t dims = (size_t)call->dims;
    size_t count;
    PROTO_TRY(of_boxes ? count_in_column(call, "boxes", args.boxes, 2 * dims, &count)
                       : count_in_column(call, "circles", args.circles, dims + 1, &count));

    const carom_view *view = NULL;
    PROTO_TRY(call_view(call, args.filter.moment, given, &view));
    carom_context *context = call->context;
    carom_id_lists found;
    PROTO_TRY(call_status(call, of_boxes
                                    ? carom_view_query_boxes(context, view, args.boxes.values,
                                                             count, &args.filter.bodies, &found)
                                    : carom_view_query_balls(context, view, args.circles.values,
                                                             count, &args.filter.bodies, &found)));
    proto_put_map(call->out, 2);
    reply_column(call, "counts", found.counts, count);
    reply_column(call, "ids", found.ids, found.id_count);
    return PROTO_OK;
}

/* ---- Rays ---- */

/* Starts a result that is every hit in an array, or else the one hit or nil. */
static void begin_hits(call *call, bool all, size_t count)
{
    if (all) {
        proto_put_array(call->out, count);
    } else if (count == 0) {
        proto_put_nil(call->out);
    }
}

static void reply_ray_hit(call *call, const carom_ray_hit *hit)
{
    proto_put_map(call->out, 4 + part_key_count(hit->part, hit->material));
    reply_uint(call, "id", hit->id);
    reply_real(call, "t", hit->t);
    reply_vec(call, "point", hit->point);
    reply_vec(call, "normal", hit->normal);
    reply_part(call, hit->part, hit->material);
}

proto_code handle_raycast(call *call)
{
    raycast_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    args.ray.has_to = given & GIVEN_TO;
    args.ray.skip_inside = !args.inside;
    if (args.ray.has_to == !!(given & GIVEN_DIR)) {
        return refuse(call, "exactly one of to and dir is required");
    }
    if (args.ray.has_to && given & GIVEN_MAX_T) return refuse(call, "max_t goes with dir, not to");

    const carom_view *view = NULL;
    PROTO_TRY(call_view(call, args.filter.moment, given, &view));
    carom_ray_hits found;
    PROTO_TRY(call_status(
        call, carom_view_raycast(call->context, view, &args.ray, &args.filter.bodies, &found)));
    begin_hits(call, args.ray.mode == CAROM_RAY_ALL, found.count);
    for (size_t i = 0; i < found.count; i++) reply_ray_hit(call, &found.hits[i]);
    return PROTO_OK;
}

proto_code handle_raycast_many(call *call)
{
    raycast_many_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    const size_t dims = (size_t)call->dims;
    size_t count;
    PROTO_TRY(count_in_column(call, "origins", args.origins, dims, &count));
    PROTO_TRY(call_check_column(call, "dirs", args.dirs.count, dims, count, "origins"));
    if (args.skip.values) {
        PROTO_TRY(call_check_column(call, "skip", args.skip.count, 1, count, "origins"));
    }

    const carom_view *view = NULL;
    PROTO_TRY(call_view(call, args.filter.moment, given, &view));
    const carom_rays rays = {count,      args.origins.values, args.dirs.values, args.skip.values,
                             args.max_t, !args.inside,        args.detail};
    carom_ray_columns found;
    PROTO_TRY(call_status(
        call, carom_view_raycast_many(call->context, view, &rays, &args.filter.bodies, &found)));
    proto_put_map(call->out, args.detail ? 5 : 3);
    reply_column(call, "ids", found.ids, count);
    reply_column(call, "t", found.t, count);
    reply_column(call, "normals", found.normals, count * dims);
    if (args.detail) {
        reply_column(call, "parts", found.parts, count);
        reply_column(call, "materials", found.materials, count);
    }
    return PROTO_OK;
}

/* ---- Nearest bodies and picking ---- */

proto_code handle_nearest(call *call)
{
    nearest_args args;
    uint32_t given;
    const carom_view *view = NULL;
    PROTO_TRY(call_decode(call, &args, &given));
    PROTO_TRY(call_view(call, args.filter.moment, given, &view));
    args.nearest.k = args.k;
    carom_neighbours found;
    PROTO_TRY(call_status(
        call, carom_view_nearest(call->context, view, &args.nearest, &args.filter.bodies, &found)));
    proto_put_array(call->out, found.count);
    for (size_t i = 0; i < found.count; i++) {
        const carom_neighbour *neighbour = &found.neighbours[i];
        proto_put_map(call->out, 3 + part_key_count(neighbour->part, neighbour->material));
        reply_uint(call, "id", neighbour->id);
        reply_real(call, "distance", neighbour->distance);
        reply_vec(call, "point", neighbour->point);
        reply_part(call, neighbour->part, neighbour->material);
    }
    return PROTO_OK;
}

static void reply_pick(call *call, const carom_pick *pick)
{
    const bool is_vertex = pick->type == CAROM_PICK_VERTEX;
    proto_put_map(call->out, is_vertex ? 5 : 4);
    reply_uint(call, "id", pick->id);
    reply_word(call, "type", proto_pick_types[pick->type]);
    reply_vec(call, "world_point", (carom_vec3){pick->world_point.x, pick->world_point.y, 0});
    reply_vec(call, "local_point", (carom_vec3){pick->local_point.x, pick->local_point.y, 0});
    if (is_vertex) reply_uint(call, "vertex_index", pick->vertex_index);
}

proto_code handle_hittest(call *call)
{
    if (call->dims != 2) return refuse(call, "only a 2D world can be hit-tested, but dims is 3");
    hittest_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    const carom_hit_tester screen = carom_hit_tester_screen();
    const carom_hit_tester *tester = args.tester == TESTER_SCREEN ? &screen : NULL;
    carom_picks found;
    PROTO_TRY(call_status(
        call, carom_world_hittest(call->context, call->world, tester, &args.hittest, &found)));
    begin_hits(call, args.hittest.all, found.count);
    for (size_t i = 0; i < found.count; i++) reply_pick(call, &found.picks[i]);
    return PROTO_OK;
}

proto_code handle_select(call *call)
{
    if (call->dims != 2) return refuse(call, "only a 2D world can be selected in, but dims is 3");
    select_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    if (!(given & GIVEN_BOX) == !(given & GIVEN_SHAPE)) {
        return refuse(call, "exactly one of box and lasso is required");
    }
    args.selection.box =
        (carom_aabb2){{args.box.min.x, args.box.min.y}, {args.box.max.x, args.box.max.y}};
    carom_ids found;
    PROTO_TRY(
        call_status(call, carom_world_select(call->context, call->world, &args.selection, &found)));
    proto_put_u32s(call->out, found.ids, found.count);
    return PROTO_OK;
}
