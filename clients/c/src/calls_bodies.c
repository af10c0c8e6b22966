/* Typed calls that write and read bodies, move them, and close frames. */
#include "remote.h"

carom_code carom_remote_insert(carom_remote *remote, const carom_body *body, unsigned options)
{
    map args = call_open(remote, METHOD_INSERT);
    put_record(args, &proto_body.fields, body);
    put_options(args, options);
    return call_close(remote, (expected){0});
}

carom_code carom_remote_insert_many(carom_remote *remote, const carom_body *bodies, size_t count,
                                    unsigned options)
{
    map args = call_open(remote, METHOD_INSERT_MANY);
    put_options(args, options);
    carom_write_array(put_key(args, "bodies"), count);
    for (const carom_body *body = bodies; count--; body++) {
        put_record(map_open(args.writer, args.dims), &proto_body.fields, body);
    }
    return call_close(remote, (expected){0});
}

carom_code carom_remote_update(carom_remote *remote, const carom_body *body, uint32_t keys,
                               unsigned options)
{
    map args = call_open(remote, METHOD_UPDATE);
    put_changes(args, body, keys);
    put_options(args, options);
    return call_close(remote, (expected){0});
}

carom_code carom_remote_move(carom_remote *remote, carom_id id, const carom_vec3 *pos,
                             const float *turn, unsigned options)
{
    map args = call_open(remote, METHOD_MOVE);
    put_int(args, "id", id);
    if (pos) put_vec(args, "pos", *pos);
    if (turn) put_turn(args, turn);
    put_options(args, options);
    return call_close(remote, (expected){0});
}

carom_code carom_remote_move_many(carom_remote *remote, carom_moves moves, unsigned options,
                                  size_t *moved)
{
    map args = call_open(remote, METHOD_MOVE_MANY);
    put_column(args, "ids", moves.ids, moves.count);
    if (moves.pos) put_column(args, "pos", moves.pos, moves.count * args.dims);
    if (moves.turns && args.dims == 2) put_column(args, "angles", moves.turns, moves.count);
    if (moves.turns && args.dims == 3) put_column(args, "rotations", moves.turns, moves.count * 4);
    put_options(args, options);
    return call_close(remote, (expected){decode_size, moved, 0});
}

carom_code carom_remote_remove(carom_remote *remote, carom_id id, size_t *removed)
{
    put_int(call_open(remote, METHOD_REMOVE), "id", id);
    return call_close(remote, (expected){decode_size, removed, 0});
}

carom_code carom_remote_remove_many(carom_remote *remote, const carom_id *ids, size_t count,
                                    unsigned options, size_t *removed)
{
    map args = call_open(remote, METHOD_REMOVE_MANY);
    put_column(args, "ids", ids, count);
    put_options(args, options);
    return call_close(remote, (expected){decode_size, removed, 0});
}

carom_code carom_remote_get(carom_remote *remote, carom_id id, const carom_moment *at,
                            carom_remote_body *result)
{
    map args = call_open(remote, METHOD_GET);
    put_int(args, "id", id);
    put_moment(args, at);
    return call_close(remote, (expected){decode_body, result, 0});
}

carom_code carom_remote_get_many(carom_remote *remote, const carom_id *ids, size_t count,
                                 const carom_moment *at, carom_moves *result)
{
    map args = call_open(remote, METHOD_GET_MANY);
    put_column(args, "ids", ids, count);
    put_moment(args, at);
    return call_close(remote, (expected){decode_poses, result, count});
}

carom_code carom_remote_list(carom_remote *remote, carom_id from, size_t limit,
                             carom_remote_bodies *result)
{
    map args = call_open(remote, METHOD_LIST);
    put_int(args, "from", from);
    put_int(args, "limit", limit);
    return call_close(remote, (expected){decode_bodies, result, 0});
}

static void open_slide(carom_remote *remote, proto_method_id method, slide_args args,
                       const carom_slide_options *options)
{
    const proto_fields *fields = &proto_methods[method]->fields;
    args.options = options ? *options : ((const slide_args *)fields->defaults)->options;
    put_record(call_open(remote, method), fields, &args);
}

carom_code carom_remote_slide(carom_remote *remote, carom_id id, carom_vec3 delta,
                              const carom_slide_options *options, carom_slide *result)
{
    open_slide(remote, METHOD_SLIDE, (slide_args){.id = id, .delta = delta}, options);
    return call_close(remote, (expected){decode_slide, result, 0});
}

carom_code carom_remote_slide_many(carom_remote *remote, const carom_id *ids, const float *deltas,
                                   size_t count, const carom_slide_options *options,
                                   carom_slide_columns *result)
{
    const slide_args args = {.ids = {ids, count}, .deltas = {deltas, count * remote->dims}};
    open_slide(remote, METHOD_SLIDE_MANY, args, options);
    return call_close(remote, (expected){decode_slide_columns, result, count});
}

carom_code carom_remote_tick(carom_remote *remote, carom_tick *result)
{
    call_open(remote, METHOD_TICK);
    return call_close(remote, (expected){decode_tick, result, 0});
}

carom_code carom_remote_touching(carom_remote *remote, carom_id id, carom_touching *result)
{
    put_int_unless(call_open(remote, METHOD_TOUCHING), "id", id, CAROM_NONE);
    return call_close(remote, (expected){decode_touching, result, 0});
}

carom_code carom_remote_events(carom_remote *remote, uint64_t since, carom_ticks *result)
{
    put_int(call_open(remote, METHOD_EVENTS), "since", since);
    return call_close(remote, (expected){decode_ticks, result, 0});
}
