/* Hit-testing, for editors. */
#include "proto/methods/shared.h"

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
    if (call->dims != 2)
        return call_refuse(call, "only a 2D world can be hit-tested, but dims is 3");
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
    if (call->dims != 2)
        return call_refuse(call, "only a 2D world can be selected in, but dims is 3");
    select_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    if (!(given & GIVEN_BOX) == !(given & GIVEN_SHAPE)) {
        return call_refuse(call, "exactly one of box and lasso is required");
    }
    args.selection.box =
        (carom_aabb2){{args.box.min.x, args.box.min.y}, {args.box.max.x, args.box.max.y}};
    carom_ids found;
    PROTO_TRY(
        call_status(call, carom_world_select(call->context, call->world, &args.selection, &found)));
    proto_put_u32s(call->out, found.ids, found.count);
    return PROTO_OK;
}
