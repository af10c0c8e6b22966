/* The bodies in or near a place, now or at a past tick. */
#include "proto/methods/probing.h"

proto_code handle_query(call *call)
{
    probing request;
    PROTO_TRY(decode_probing(call, &request));
    const probe_args *args = &request.args;
    const carom_query_options options = {args->sort, args->within, request.given & GIVEN_LIMIT,
                                         clamp_size(args->limit)};
    carom_ids found;
    PROTO_TRY(call_status(call, carom_view_query(call->context, request.view, &args->probe,
                                                 &request.args.filter.bodies, options, &found)));
    proto_put_u32s(call->out, found.ids, found.count);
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

proto_code handle_query_many(call *call)
{
    query_many_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    const bool of_boxes = args.boxes.values;
    if (of_boxes == (args.circles.values != NULL)) {
        return call_refuse(call, "exactly one of boxes and circles is required");
    }
    const size_t dims = (size_t)call->dims;
    size_t count;
    PROTO_TRY(of_boxes ? count_in_column(call, "boxes", args.boxes, 2 * dims, &count)
                       : count_in_column(call, "circles", args.circles, dims + 1, &count));

    const carom_view *view = NULL;
    PROTO_TRY(call_view(call, args.filter.moment, given, args.filter.bodies.mask, &view));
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

proto_code handle_nearest(call *call)
{
    nearest_args args;
    uint32_t given;
    const carom_view *view = NULL;
    PROTO_TRY(call_decode(call, &args, &given));
    if (!(given & (GIVEN_POINT | GIVEN_FROM))) {
        return call_refuse(call, "point is required, unless from is given");
    }
    args.nearest.has_from = given & GIVEN_FROM;
    PROTO_TRY(call_view(call, args.filter.moment, given,
                        args.filter.bodies.mask | args.nearest.sight, &view));
    args.nearest.k = clamp_size(args.k);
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
