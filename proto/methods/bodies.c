/* Adding, changing, removing and reading bodies. */
#include "proto/methods/shared.h"

enum { LIST_MAX_LIMIT = 100000 };

static unsigned option_if(bool wanted, unsigned option)
{
    return wanted ? option : 0;
}

static size_t turn_size(const call *call)
{
    return call->dims == 3 ? 4 : 1;
}

static const char *turns_key(const call *call)
{
    return call->dims == 3 ? "rotations" : "angles";
}

static proto_code reply_count(call *call, size_t count)
{
    proto_put_uint(call->out, count);
    return PROTO_OK;
}

proto_code handle_insert(call *call)
{
    body_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    PROTO_TRY(call_status(call, carom_world_insert(call->context, call->world, &args.body, 1,
                                                   option_if(args.replace, CAROM_REPLACE))));
    return reply_count(call, 1);
}

static proto_code decode_bodies(call *call, proto_list list, carom_body *bodies)
{
    proto_decoder decoder = call_decoder(call);
    proto_cursor at = list.items;
    for (size_t i = 0; i < list.count; i++) {
        carom_body unkept;
        uint32_t given;
        if (proto_decode(&decoder, &at, &proto_body.fields, bodies ? &bodies[i] : &unkept,
                         &given)) {
            return proto_fail_within(&call->error, "bodies[%zu]: ", i);
        }
    }
    return PROTO_OK;
}

/* A decoded body is hundreds of times the size of the least value, so a long list is first made to
 * show that it holds bodies. */
enum { TRUSTED_BODY_COUNT = 1 << 16 };

/* A level's list takes more room than its bodies do in the world, and is not sent again soon. */
enum { KEPT_LIST_BYTES = 256 << 10 };

proto_code handle_insert_many(call *call)
{
    insert_many_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    const size_t count = args.bodies.count;
    if (count > TRUSTED_BODY_COUNT) {
        PROTO_TRY(decode_bodies(call, args.bodies, NULL));
        proto_arena_reset(&call->arena);
    }
    carom_body *bodies = proto_arena_take(&call->arena, count * sizeof *bodies);
    if (!bodies) return proto_fail(&call->error, PROTO_OUT_OF_MEMORY, "no memory for the bodies");
    PROTO_TRY(decode_bodies(call, args.bodies, bodies));
    const carom_status status = carom_world_insert(call->context, call->world, bodies, count,
                                                   option_if(args.replace, CAROM_REPLACE));
    proto_arena_reset(&call->arena);
    proto_arena_trim(&call->arena, KEPT_LIST_BYTES);
    PROTO_TRY(call_status(call, status));
    return reply_count(call, count);
}

proto_code handle_move(call *call)
{
    move_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    const float pos[] = {args.pos.x, args.pos.y, args.pos.z};
    const carom_quat q = args.rotation;
    const float turn[] = {call->dims == 3 ? q.x : args.angle, q.y, q.z, q.w};
    const carom_moves moves = {1, &args.id, given & GIVEN_POS ? pos : NULL,
                               given & GIVEN_TURN ? turn : NULL};
    PROTO_TRY(call_status(call, carom_world_move(call->context, call->world, moves,
                                                 option_if(args.teleport, CAROM_TELEPORT), NULL)));
    return reply_count(call, 1);
}

proto_code handle_move_many(call *call)
{
    ids_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    const size_t count = args.ids.count;
    if (args.pos.values) {
        PROTO_TRY(call_check_column(call, "pos", args.pos.count, (size_t)call->dims, count, "ids"));
    }
    if (args.turns.values) {
        PROTO_TRY(call_check_column(call, turns_key(call), args.turns.count, turn_size(call), count,
                                    "ids"));
    }
    const carom_moves moves = {count, args.ids.values, args.pos.values, args.turns.values};
    const unsigned options =
        option_if(args.teleport, CAROM_TELEPORT) | option_if(args.skip_missing, CAROM_SKIP_MISSING);
    size_t moved = 0;
    PROTO_TRY(
        call_status(call, carom_world_move(call->context, call->world, moves, options, &moved)));
    return reply_count(call, moved);
}

proto_code handle_update(call *call)
{
    body_args args;
    uint32_t given;
    proto_decoder decoder = call_decoder(call);
    PROTO_TRY(call_decode_with(call, &decoder, &args, &given));
    PROTO_TRY(call_status(call, carom_world_update(call->context, call->world, &args.body,
                                                   decoder.body_keys,
                                                   option_if(args.teleport, CAROM_TELEPORT))));
    return reply_count(call, 1);
}

static proto_code remove_ids(call *call, proto_u32s ids, unsigned options)
{
    size_t removed = 0;
    PROTO_TRY(call_status(call, carom_world_remove(call->context, call->world, ids.values,
                                                   ids.count, options, &removed)));
    return reply_count(call, removed);
}

proto_code handle_remove(call *call)
{
    ids_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    return remove_ids(call, (proto_u32s){&args.id, 1}, 0);
}

proto_code handle_remove_many(call *call)
{
    ids_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    return remove_ids(call, args.ids, option_if(args.skip_missing, CAROM_SKIP_MISSING));
}

static proto_code reply_body_of(call *call, const carom_view *view, carom_id id, bool shapes)
{
    carom_body_state state;
    PROTO_TRY(call_status(call, carom_view_get(call->context, view, id, &state)));
    reply_body(call, &state, shapes);
    return PROTO_OK;
}

proto_code handle_get(call *call)
{
    ids_args args;
    uint32_t given;
    const carom_view *view = NULL;
    PROTO_TRY(call_decode(call, &args, &given));
    PROTO_TRY(call_view(call, args.moment, given, 0, &view));
    return reply_body_of(call, view, args.id, args.shapes);
}

proto_code handle_get_many(call *call)
{
    ids_args args;
    uint32_t given;
    const carom_view *view = NULL;
    carom_moves poses;
    PROTO_TRY(call_decode(call, &args, &given));
    PROTO_TRY(call_view(call, args.moment, given, 0, &view));
    PROTO_TRY(call_status(
        call, carom_view_get_poses(call->context, view, args.ids.values, args.ids.count, &poses)));
    proto_put_map(call->out, 2);
    reply_column(call, "pos", poses.pos, poses.count * (size_t)call->dims);
    reply_column(call, turns_key(call), poses.turns, poses.count * turn_size(call));
    return PROTO_OK;
}

proto_code handle_list(call *call)
{
    list_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    if (args.limit > LIST_MAX_LIMIT) {
        return proto_fail(&call->error, PROTO_BAD_ARGS, "limit must be at most %d, got %u",
                          LIST_MAX_LIMIT, (unsigned)args.limit);
    }
    carom_ids found;
    PROTO_TRY(call_status(
        call, carom_world_list(call->context, call->world, args.from, args.limit, &found)));
    const carom_view *now = carom_world_now(call->world);
    proto_put_array(call->out, found.count);
    for (size_t i = 0; i < found.count && !call->out->failure; i++) {
        PROTO_TRY(reply_body_of(call, now, found.ids[i], args.shapes));
    }
    return PROTO_OK;
}
