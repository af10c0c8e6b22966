/* Typed calls that ask about a world. Only a sweep with `apply` changes it. */
#include <math.h>

#include "client.h"
#include "error.h"
#include "remote.h"

static map open_query(carom_remote *remote, proto_method_id method, const carom_filter *filter,
                      const carom_moment *at)
{
    map args = call_open(remote, method);
    put_filter(args, filter, at);
    return args;
}

carom_code carom_remote_query(carom_remote *remote, const carom_probe *probe,
                              const carom_filter *filter, const carom_moment *at,
                              carom_query_options options, carom_ids *result)
{
    map args = open_query(remote, METHOD_QUERY, filter, at);
    put_probe(args, probe);
    put_flag(args, "sort", options.sort, false);
    put_flag(args, "within", options.within, false);
    if (options.has_limit) put_int(args, "limit", options.limit);
    return call_close(remote, (expected){decode_ids, result, 0});
}

carom_code carom_remote_query_parts(carom_remote *remote, carom_id of, const carom_probe *probe,
                                    const carom_moment *at, carom_parts *result)
{
    map args = open_query(remote, METHOD_QUERY_PARTS, NULL, at);
    put_int(args, "of", of);
    put_probe(args, probe);
    return call_close(remote, (expected){decode_parts, result, 0});
}

carom_code carom_remote_query_boxes(carom_remote *remote, const float *boxes, size_t count,
                                    const carom_filter *filter, const carom_moment *at,
                                    carom_id_lists *result)
{
    map args = open_query(remote, METHOD_QUERY_MANY, filter, at);
    put_column(args, "boxes", boxes, count * 2 * args.dims);
    return call_close(remote, (expected){decode_id_lists, result, count});
}

carom_code carom_remote_query_balls(carom_remote *remote, const float *balls, size_t count,
                                    const carom_filter *filter, const carom_moment *at,
                                    carom_id_lists *result)
{
    map args = open_query(remote, METHOD_QUERY_MANY, filter, at);
    put_column(args, "circles", balls, count * (args.dims + 1));
    return call_close(remote, (expected){decode_id_lists, result, count});
}

carom_code carom_remote_raycast(carom_remote *remote, const carom_raycast *ray,
                                const carom_filter *filter, const carom_moment *at,
                                carom_ray_hits *result)
{
    map args = open_query(remote, METHOD_RAYCAST, filter, at);
    put_vec(args, "origin", ray->origin);
    if (ray->has_to) {
        put_vec(args, "to", ray->to);
    } else {
        put_vec(args, "dir", ray->dir);
        put_real_unless(args, "max_t", ray->max_t, INFINITY);
    }
    put_flag(args, "inside", !ray->skip_inside, true);
    if (ray->mode == CAROM_RAY_ANY) put_string(args, "mode", "any");
    if (ray->mode == CAROM_RAY_ALL) put_string(args, "mode", "all");
    if (ray->mode == CAROM_RAY_SURFACES) put_string(args, "mode", "surfaces");
    put_real_unless(args, "min_t", ray->min_t, 0);
    if (ray->has_from) put_int(args, "from", ray->from);
    if (ray->has_limit) put_int(args, "limit", ray->limit);
    return call_close(remote, (expected){decode_ray_hits, result, 0});
}

carom_code carom_remote_raycast_many(carom_remote *remote, const carom_rays *rays,
                                     const carom_filter *filter, const carom_moment *at,
                                     carom_ray_columns *result)
{
    if (rays->mode != CAROM_RAY_CLOSEST && rays->mode != CAROM_RAY_ANY) {
        return error_set(&remote->client->error, CAROM_CODE_MISUSE,
                         "raycast_many: mode must be closest or any");
    }
    map args = open_query(remote, METHOD_RAYCAST_MANY, filter, at);
    if (rays->from) put_column(args, "from", rays->from, rays->count);
    if (rays->origins || !rays->from)
        put_column(args, "origins", rays->origins, rays->count * args.dims);
    put_column(args, "dirs", rays->dirs, rays->count * args.dims);
    if (rays->skip) put_column(args, "skip", rays->skip, rays->count);
    if (rays->mode == CAROM_RAY_ANY) put_string(args, "mode", "any");
    put_real_unless(args, "min_t", rays->min_t, 0);
    put_real_unless(args, "max_t", rays->max_t, INFINITY);
    put_flag(args, "inside", !rays->skip_inside, true);
    put_flag(args, "detail", rays->detail, false);
    return call_close(remote, (expected){decode_ray_columns, result, rays->count});
}

carom_code carom_remote_nearest(carom_remote *remote, const carom_nearest *nearest,
                                const carom_filter *filter, const carom_moment *at,
                                carom_neighbours *result)
{
    map args = open_query(remote, METHOD_NEAREST, filter, at);
    put_vec(args, "point", nearest->point);
    if (nearest->has_from) put_int(args, "from", nearest->from);
    put_int_unless(args, "k", nearest->k, 1);
    put_real_unless(args, "max_distance", nearest->max_distance, INFINITY);
    put_int_unless(args, "sight", nearest->sight, 0);
    return call_close(remote, (expected){decode_neighbours, result, 0});
}

carom_code carom_remote_sweep(carom_remote *remote, const carom_probe *probe, carom_vec3 delta,
                              const carom_filter *filter, const carom_moment *at,
                              carom_sweep_hit *result)
{
    map args = open_query(remote, METHOD_SWEEP, filter, at);
    put_probe(args, probe);
    put_vec(args, "delta", delta);
    return call_close(remote, (expected){decode_sweep_hit, result, 0});
}

carom_code carom_remote_sweep_many(carom_remote *remote, const carom_sweeps *sweeps, bool apply,
                                   const carom_filter *filter, const carom_moment *at,
                                   carom_sweep_columns *result)
{
    map args = open_query(remote, METHOD_SWEEP_MANY, filter, at);
    put_column(args, "ids", sweeps->ids, sweeps->count);
    put_column(args, "deltas", sweeps->deltas, sweeps->count * args.dims);
    if (sweeps->skip) put_column(args, "skip", sweeps->skip, sweeps->count);
    put_flag(args, "apply", apply, false);
    if (remote->state == BATCH_OPEN) remote->writes |= apply;
    put_flag(args, "skip_missing", sweeps->skip_missing, false);
    put_flag(args, "detail", sweeps->detail, false);
    return call_close(remote, (expected){decode_sweep_columns, result, sweeps->count});
}

carom_code carom_remote_overlaps(carom_remote *remote, const carom_probe *probe,
                                 const carom_filter *filter, const carom_moment *at,
                                 carom_overlaps *result)
{
    put_probe(open_query(remote, METHOD_OVERLAPS, filter, at), probe);
    return call_close(remote, (expected){decode_overlaps, result, 0});
}

carom_code carom_remote_visible(carom_remote *remote, const carom_sight *sight,
                                const carom_filter *filter, const carom_moment *at,
                                carom_sightings *result)
{
    map args = open_query(remote, METHOD_VISIBLE, filter, at);
    visible_args keys = *(const visible_args *)proto_visible_method.fields.defaults;
    keys.sight = *sight;
    keys.sight.fov = 0;
    put_record(args, &proto_visible_method.fields, &keys);
    if (sight->dirs) {
        put_column(args, "dirs", sight->dirs, sight->eye_count * args.dims);
        put_real(args, "fov", sight->fov);
    }
    return call_close(remote, (expected){decode_sightings, result, sight->eye_count});
}

carom_code carom_remote_hittest(carom_remote *remote, const carom_hittest *hittest, bool screen,
                                carom_picks *result)
{
    if (hittest->match) {
        return error_set(&remote->client->error, CAROM_CODE_MISUSE,
                         "hittest: a server cannot call `match`; ask for all hits and sift them");
    }
    const hittest_args args = {*hittest, screen ? TESTER_SCREEN : TESTER_GEOMETRIC};
    put_record(call_open(remote, METHOD_HITTEST), &proto_hittest_method.fields, &args);
    return call_close(remote, (expected){decode_picks, result, 0});
}

carom_code carom_remote_select(carom_remote *remote, const carom_selection *selection,
                               carom_ids *result)
{
    map args = call_open(remote, METHOD_SELECT);
    const select_args keys = {.selection = *selection};
    put_record(args, &proto_select_method.fields, &keys);
    const carom_aabb2 box = selection->box;
    if (!selection->lasso) {
        put_box(args, "box", (carom_aabb3){{box.min.x, box.min.y, 0}, {box.max.x, box.max.y, 0}});
    }
    return call_close(remote, (expected){decode_ids, result, 0});
}

carom_code carom_remote_pairs(carom_remote *remote, carom_pairs *result)
{
    call_open(remote, METHOD_PAIRS);
    return call_close(remote, (expected){decode_pairs, result, 0});
}

carom_code carom_remote_contacts(carom_remote *remote, carom_contacts *result)
{
    call_open(remote, METHOD_CONTACTS);
    return call_close(remote, (expected){decode_contacts, result, 0});
}
