/* The character mover. */
#include "proto/methods/shared.h"

/* On the wire a hit takes at most twice its bytes in the core, and a body less than its own. */
enum { SLIDE_FACTOR = 2, SLIDE_OVERHEAD = 64 };

static proto_code slide_bodies(call *call, const slide_args *args, proto_u32s ids,
                               const float *deltas, const carom_slide **results)
{
    reply_guard guard = {call, SLIDE_FACTOR, SLIDE_OVERHEAD};
    reply_guard_begin(&guard);
    return reply_guard_end(&guard, carom_world_slide(call->context, call->world, ids.values, deltas,
                                                     ids.count, &args->options, results));
}

static void reply_hit(call *call, carom_slide_hit hit)
{
    proto_put_map(call->out, 2);
    reply_uint(call, "id", hit.id);
    reply_vec(call, "normal", hit.normal);
}

proto_code handle_slide(call *call)
{
    slide_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    const float delta[] = {args.delta.x, args.delta.y, args.delta.z};
    const carom_slide *slide = NULL;
    PROTO_TRY(slide_bodies(call, &args, (proto_u32s){&args.id, 1}, delta, &slide));

    const bool grounded = slide->ground.id != CAROM_NONE;
    proto_put_map(call->out, grounded ? 4 : 3);
    reply_vec(call, "pos", slide->pos);
    proto_put_string(call->out, "hits");
    proto_put_array(call->out, slide->hit_count);
    for (size_t i = 0; i < slide->hit_count; i++) reply_hit(call, slide->hits[i]);
    if (grounded) {
        proto_put_string(call->out, "ground");
        reply_hit(call, slide->ground);
    }
    reply_bool(call, "stuck", slide->stuck);
    return PROTO_OK;
}

/* The reply has been reserved, so there is always a place for the column. */
static uint8_t *begin_column(call *call, const char *key, size_t count)
{
    proto_put_string(call->out, key);
    return proto_put_blank_bin(call->out, 4 * count);
}

static uint8_t *store_id(uint8_t *at, carom_id id)
{
    memcpy(at, &id, sizeof id);
    return at + sizeof id;
}

static uint8_t *store_vec(uint8_t *at, const carom_vec3 *vec, size_t dims)
{
    memcpy(at, vec, dims * sizeof(float));
    return at + dims * sizeof(float);
}

static void reply_slides(call *call, proto_u32s ids, const carom_slide *slides)
{
    const size_t dims = (size_t)call->dims;
    size_t hit_count = 0;
    for (size_t i = 0; i < ids.count; i++) hit_count += slides[i].hit_count;
    proto_put_map(call->out, 4);

    uint8_t *at = begin_column(call, "pos", ids.count * dims);
    for (size_t i = 0; i < ids.count; i++) at = store_vec(at, &slides[i].pos, dims);

    at = begin_column(call, "ground", ids.count);
    for (size_t i = 0; i < ids.count; i++) at = store_id(at, slides[i].ground.id);

    at = begin_column(call, "hits", 2 * hit_count);
    for (size_t i = 0; i < ids.count; i++) {
        for (size_t hit = 0; hit < slides[i].hit_count; hit++) {
            at = store_id(store_id(at, ids.values[i]), slides[i].hits[hit].id);
        }
    }

    at = begin_column(call, "normals", hit_count * dims);
    for (size_t i = 0; i < ids.count; i++) {
        for (size_t hit = 0; hit < slides[i].hit_count; hit++) {
            at = store_vec(at, &slides[i].hits[hit].normal, dims);
        }
    }
}

proto_code handle_slide_many(call *call)
{
    slide_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    PROTO_TRY(call_check_column(call, "deltas", args.deltas.count, (size_t)call->dims,
                                args.ids.count, "ids"));
    const carom_slide *slides = NULL;
    PROTO_TRY(slide_bodies(call, &args, args.ids, args.deltas.values, &slides));
    reply_slides(call, args.ids, slides);
    return PROTO_OK;
}
