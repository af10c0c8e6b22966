/* Moving a probe into bodies, or out of them. */
#include "proto/methods/probing.h"

/* What a reply of sweep_many holds besides its columns' numbers. */
enum { SWEEP_MANY_OVERHEAD = 128 };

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

static proto_code sweep_bodies(call *call, const sweep_many_args *args, uint32_t given,
                               carom_sweep_columns *found)
{
    const carom_sweeps sweeps = {args->ids.count,   args->ids.values,   args->deltas.values,
                                 args->skip.values, args->skip_missing, args->detail};
    const carom_filter *filter = &args->filter.bodies;
    if (!args->apply) {
        const carom_view *view = NULL;
        PROTO_TRY(call_view(call, args->filter.moment, given, filter->mask, &view));
        return call_status(call,
                           carom_view_sweep_many(call->context, view, &sweeps, filter, found));
    }
    PROTO_TRY(call_check_write(call));
    if (given & GIVEN_AT) return call_refuse(call, "apply does not go with at");
    reply_guard guard = {call, 1, SWEEP_MANY_OVERHEAD};
    reply_guard_begin(&guard);
    return reply_guard_end(
        &guard, carom_world_sweep_many(call->context, call->world, &sweeps, filter, found));
}

proto_code handle_sweep_many(call *call)
{
    sweep_many_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    const size_t dims = (size_t)call->dims;
    const size_t count = args.ids.count;
    PROTO_TRY(call_check_column(call, "deltas", args.deltas.count, dims, count, "ids"));
    if (args.skip.values)
        PROTO_TRY(call_check_column(call, "skip", args.skip.count, 1, count, "ids"));
    carom_sweep_columns found = {0};
    PROTO_TRY(sweep_bodies(call, &args, given, &found));
    proto_put_map(call->out, args.detail ? 7 : 5);
    reply_column(call, "ids", found.ids, count);
    reply_column(call, "t", found.t, count);
    reply_column(call, "pos", found.pos, count * dims);
    reply_column(call, "points", found.points, count * dims);
    reply_column(call, "normals", found.normals, count * dims);
    if (args.detail) {
        reply_column(call, "parts", found.parts, count);
        reply_column(call, "materials", found.materials, count);
    }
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
