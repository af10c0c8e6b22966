/* Rays, now or at a past tick. */
#include "proto/methods/shared.h"

static void reply_compact_hit(call *call, const carom_ray_hit *hit)
{
    proto_put_array(call->out, 5 + 2 * (size_t)call->dims);
    proto_put_uint(call->out, (uint64_t)call->dims);
    proto_put_real(call->out, hit->t);
    put_coordinates(call, hit->point);
    put_surface(call, hit->id, hit->part, hit->material, hit->normal);
}

static void reply_ray_hit(call *call, const carom_ray_hit *hit, bool is_surface)
{
    proto_put_map(call->out, 4u + is_surface + part_key_count(hit->part, hit->material));
    reply_uint(call, "id", hit->id);
    reply_real(call, "t", hit->t);
    reply_vec(call, "point", hit->point);
    reply_vec(call, "normal", hit->normal);
    if (is_surface) reply_bool(call, "enters", hit->enters);
    reply_part(call, hit->part, hit->material);
}

proto_code handle_raycast(call *call)
{
    raycast_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    args.ray.has_to = given & GIVEN_TO;
    args.ray.has_from = given & GIVEN_FROM;
    args.ray.has_limit = given & GIVEN_LIMIT;
    args.ray.limit = args.limit < SIZE_MAX ? (size_t)args.limit : SIZE_MAX;
    args.ray.skip_inside = !args.inside;
    if (!(given & (GIVEN_POINT | GIVEN_FROM))) {
        return call_refuse(call, "origin is required, unless from is given");
    }
    if (args.ray.has_to == !!(given & GIVEN_DIR)) {
        return call_refuse(call, "exactly one of to and dir is required");
    }
    if (args.ray.has_to && given & GIVEN_MAX_T)
        return call_refuse(call, "max_t goes with dir, not to");

    const carom_view *view = NULL;
    PROTO_TRY(call_view(call, args.filter.moment, given, args.filter.bodies.mask, &view));
    carom_ray_hits found;
    PROTO_TRY(call_status(
        call, carom_view_raycast(call->context, view, &args.ray, &args.filter.bodies, &found)));
    const bool surfaces = args.ray.mode == CAROM_RAY_SURFACES;
    const bool all = surfaces || args.ray.mode == CAROM_RAY_ALL;
    if (call->compact && !all && found.count == 1) {
        reply_compact_hit(call, found.hits);
        return PROTO_OK;
    }
    begin_hits(call, all, found.count);
    for (size_t i = 0; i < found.count; i++) reply_ray_hit(call, &found.hits[i], surfaces);
    return PROTO_OK;
}

/* The rays are counted by `origins`, or without it by `from`. */
static proto_code count_rays(call *call, const raycast_many_args *args, size_t *count)
{
    const size_t dims = (size_t)call->dims;
    if (!args->dirs.values) return call_refuse(call, "dirs is required");
    const char *things = args->origins.values ? "origins" : "ids in from";
    if (args->origins.values) {
        PROTO_TRY(count_in_column(call, "origins", args->origins, dims, count));
    } else if (args->from.values) {
        *count = args->from.count;
    } else {
        return call_refuse(call, "origins is required, unless from is given");
    }
    if (args->from.values)
        PROTO_TRY(call_check_column(call, "from", args->from.count, 1, *count, things));
    if (args->skip.values)
        PROTO_TRY(call_check_column(call, "skip", args->skip.count, 1, *count, things));
    return call_check_column(call, "dirs", args->dirs.count, dims, *count, things);
}

proto_code handle_raycast_many(call *call)
{
    raycast_many_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    const size_t dims = (size_t)call->dims;
    size_t count = 0;
    PROTO_TRY(count_rays(call, &args, &count));

    const carom_view *view = NULL;
    PROTO_TRY(call_view(call, args.filter.moment, given, args.filter.bodies.mask, &view));
    const carom_rays rays = {.count = count,
                             .origins = args.origins.values,
                             .dirs = args.dirs.values,
                             .skip = args.skip.values,
                             .max_t = args.max_t,
                             .skip_inside = !args.inside,
                             .detail = args.detail,
                             .min_t = args.min_t,
                             .mode = args.mode,
                             .from = args.from.values};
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
