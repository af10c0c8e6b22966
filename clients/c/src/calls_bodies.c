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

static carom_code get(carom_remote *remote, carom_id id, const carom_moment *at, bool shapes,
                      carom_remote_body *result)
{
    map args = call_open(remote, METHOD_GET);
    put_int(args, "id", id);
    put_moment(args, at);
    put_flag(args, "shapes", shapes, true);
    return call_close(remote, (expected){decode_body, result, 0});
}

carom_code carom_remote_get(carom_remote *remote, carom_id id, const carom_moment *at,
                            carom_remote_body *result)
{
    return get(remote, id, at, true, result);
}

carom_code carom_remote_get_brief(carom_remote *remote, carom_id id, const carom_moment *at,
                                  carom_remote_body *result)
{
    return get(remote, id, at, false, result);
}

carom_code carom_remote_get_many(carom_remote *remote, const carom_id *ids, size_t count,
                                 const carom_moment *at, carom_moves *result)
{
    map args = call_open(remote, METHOD_GET_MANY);
    put_column(args, "ids", ids, count);
    put_moment(args, at);
    return call_close(remote, (expected){decode_poses, result, count});
}

static carom_code list(carom_remote *remote, carom_id from, size_t limit, bool shapes,
                       carom_remote_bodies *result)
{
    map args = call_open(remote, METHOD_LIST);
    put_int(args, "from", from);
    put_int(args, "limit", limit);
    put_flag(args, "shapes", shapes, true);
    return call_close(remote, (expected){decode_bodies, result, 0});
}

carom_code carom_remote_list(carom_remote *remote, carom_id from, size_t limit,
                             carom_remote_bodies *result)
{
    return list(remote, from, limit, true, result);
}

carom_code carom_remote_list_brief(carom_remote *remote, carom_id from, size_t limit,
                                   carom_remote_bodies *result)
{
    return list(remote, from, limit, false, result);
}

static carom_slide_options slide_options(const carom_slide_options *given)
{
    return given ? *given : ((const slide_args *)proto_slide_method.fields.defaults)->options;
}

carom_code carom_remote_slide(carom_remote *remote, carom_id id, carom_vec3 delta,
                              const carom_slide_options *options, carom_slide *result)
{
    slide_args keys = {.id = id, .options = slide_options(options)};
    for (size_t i = 0; i < keys.options.drop_count; i++)
        keys.options.drop |= keys.options.drops[i] == id;
    map args = call_open(remote, METHOD_SLIDE);
    put_record(args, &proto_slide_method.fields, &keys);
    put_vec(args, keys.options.dt != 0 ? "velocity" : "delta", delta);
    const float *pos = keys.options.pos;
    if (pos) put_vec(args, "pos", (carom_vec3){pos[0], pos[1], args.dims == 3 ? pos[2] : 0});
    return call_close(remote, (expected){decode_slide, result, 0});
}

carom_code carom_remote_slide_many(carom_remote *remote, const carom_id *ids, const float *deltas,
                                   size_t count, const carom_slide_options *options,
                                   carom_slide_columns *result)
{
    const slide_args keys = {
        .ids = {ids, count}, .options = slide_options(options), .detail = true};
    map args = call_open(remote, METHOD_SLIDE_MANY);
    put_record(args, &proto_slide_many_method.fields, &keys);
    put_column(args, keys.options.dt != 0 ? "velocities" : "deltas", deltas, count * args.dims);
    if (keys.options.pos) put_column(args, "pos", keys.options.pos, count * args.dims);
    return call_close(remote, (expected){decode_slide_columns, result, count});
}

carom_code carom_remote_push(carom_remote *remote, carom_id id, const carom_vec3 *pos,
                             const float *turn, const carom_push_options *options,
                             carom_push *result)
{
    push_args keys = *(const push_args *)proto_push_method.fields.defaults;
    keys.id = id;
    if (options) keys.options = *options;
    map args = call_open(remote, METHOD_PUSH);
    put_record(args, &proto_push_method.fields, &keys);
    if (pos) put_vec(args, "pos", *pos);
    if (turn) put_turn(args, turn);
    return call_close(remote, (expected){decode_push, result, 0});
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

/* ---- Tiles ---- */

carom_code carom_remote_set_tiles(carom_remote *remote, carom_id id, const carom_tile_edit *edit,
                                  size_t *count)
{
    map args = call_open(remote, METHOD_SET_TILES);
    put_int(args, "id", id);
    if (edit->parts) {
        put_column(args, "parts", edit->parts, edit->part_count);
    } else {
        put_counts(args, "min", edit->min);
        put_counts(args, "size", edit->size);
    }
    if (edit->values) {
        put_column(args, "values", edit->values, edit->value_count);
    } else {
        put_int(args, "value", edit->value);
    }
    return call_close(remote, (expected){decode_size, count, 0});
}

carom_code carom_remote_get_tiles(carom_remote *remote, carom_id id, const uint32_t *min,
                                  const uint32_t *size, const carom_moment *at,
                                  carom_tile_values *result)
{
    map args = call_open(remote, METHOD_GET_TILES);
    put_int(args, "id", id);
    if (min) put_counts(args, "min", min);
    if (size) put_counts(args, "size", size);
    put_moment(args, at);
    return call_close(remote, (expected){decode_tile_values, result, 0});
}
