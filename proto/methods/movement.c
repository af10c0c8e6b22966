/* The character mover, and platforms. */
#include "proto/methods/shared.h"

/* On the wire a hit takes at most three times its bytes in the core, and a body less than its own.
 */
enum { SLIDE_FACTOR = 3, SLIDE_OVERHEAD = 256 };

/* The two keys are those for deltas and for velocities. */
static proto_code check_motion(call *call, uint32_t given, const char *delta, const char *velocity)
{
    bool by_velocity = given & GIVEN_VELOCITY;
    if (by_velocity == !!(given & GIVEN_DELTA)) {
        return proto_fail(&call->error, PROTO_BAD_ARGS, "give either %s, or %s with dt", delta,
                          velocity);
    }
    if (by_velocity == !!(given & GIVEN_DT)) return PROTO_OK;
    return proto_fail(&call->error, PROTO_BAD_ARGS, "%s and dt go together", velocity);
}

static proto_code slide_bodies(call *call, const slide_args *args, proto_u32s ids,
                               const float *vectors, const carom_slide **results)
{
    reply_guard guard = {call, SLIDE_FACTOR, SLIDE_OVERHEAD};
    reply_guard_begin(&guard);
    return reply_guard_end(&guard, carom_world_slide(call->context, call->world, ids.values,
                                                     vectors, ids.count, &args->options, results));
}

/* ---- One body ---- */

static void reply_hit(call *call, carom_slide_hit hit)
{
    proto_put_map(call->out, 2 + part_key_count(hit.part, hit.material));
    reply_uint(call, "id", hit.id);
    reply_vec(call, "normal", hit.normal);
    reply_part(call, hit.part, hit.material);
}

static void reply_slide(call *call, const carom_slide *slide, bool with_velocity)
{
    const bool grounded = slide->ground.id != CAROM_NONE;
    const bool pushed = slide->pushed_by_count > 0;
    proto_put_map(call->out, 3u + grounded + with_velocity + pushed);
    reply_vec(call, "pos", slide->pos);
    proto_put_string(call->out, "hits");
    proto_put_array(call->out, slide->hit_count);
    for (size_t i = 0; i < slide->hit_count; i++) reply_hit(call, slide->hits[i]);
    if (grounded) {
        proto_put_string(call->out, "ground");
        reply_hit(call, slide->ground);
    }
    reply_bool(call, "stuck", slide->stuck);
    if (with_velocity) reply_vec(call, "velocity", slide->velocity);
    if (!pushed) return;
    proto_put_string(call->out, "pushed_by");
    proto_put_array(call->out, slide->pushed_by_count);
    for (size_t i = 0; i < slide->pushed_by_count; i++)
        proto_put_uint(call->out, slide->pushed_by[i]);
}

static void put_hit(call *call, carom_slide_hit hit)
{
    put_surface(call, hit.id, hit.part, hit.material, hit.normal);
}

static void reply_compact_slide(call *call, const carom_slide *slide, bool with_velocity)
{
    const size_t dims = (size_t)call->dims;
    const bool grounded = slide->ground.id != CAROM_NONE;
    proto_put_array(call->out, 5 + dims + (3 + dims) * (slide->hit_count + grounded) +
                                   dims * with_velocity + slide->pushed_by_count);
    proto_put_uint(call->out, dims);
    proto_put_bool(call->out, slide->stuck);
    proto_put_uint(call->out, slide->hit_count);
    proto_put_bool(call->out, grounded);
    proto_put_bool(call->out, with_velocity);
    put_coordinates(call, slide->pos);
    for (size_t i = 0; i < slide->hit_count; i++) put_hit(call, slide->hits[i]);
    if (grounded) put_hit(call, slide->ground);
    if (with_velocity) put_coordinates(call, slide->velocity);
    for (size_t i = 0; i < slide->pushed_by_count; i++)
        proto_put_uint(call->out, slide->pushed_by[i]);
}

proto_code handle_slide(call *call)
{
    slide_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    PROTO_TRY(check_motion(call, given, "delta", "velocity"));
    const carom_vec3 motion = given & GIVEN_VELOCITY ? args.velocity : args.delta;
    const float vector[] = {motion.x, motion.y, motion.z};
    const float pos[] = {args.pos.x, args.pos.y, args.pos.z};
    if (given & GIVEN_POS) args.options.pos = pos;
    const carom_slide *slide = NULL;
    PROTO_TRY(slide_bodies(call, &args, (proto_u32s){&args.id, 1}, vector, &slide));
    (call->compact ? reply_compact_slide : reply_slide)(call, slide, given & GIVEN_VELOCITY);
    return PROTO_OK;
}

/* ---- Many bodies ---- */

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

static uint8_t *store_vec(uint8_t *at, const void *vec, size_t dims)
{
    memcpy(at, vec, dims * sizeof(float));
    return at + dims * sizeof(float);
}

/* A column of the uint32_t at `offset` in each result. */
static void reply_words(call *call, const char *key, const carom_slide *slides, size_t count,
                        size_t offset)
{
    uint8_t *at = begin_column(call, key, count);
    for (size_t i = 0; i < count; i++) memcpy(at + 4 * i, (const char *)&slides[i] + offset, 4);
}

/* A column of the carom_vec3 at `offset` in each result. */
static void reply_vecs(call *call, const char *key, const carom_slide *slides, size_t count,
                       size_t offset)
{
    const size_t dims = (size_t)call->dims;
    uint8_t *at = begin_column(call, key, count * dims);
    for (size_t i = 0; i < count; i++) at = store_vec(at, (const char *)&slides[i] + offset, dims);
}

static void reply_hit_columns(call *call, proto_u32s ids, const carom_slide *slides)
{
    const size_t dims = (size_t)call->dims;
    size_t hit_count = 0;
    for (size_t i = 0; i < ids.count; i++) hit_count += slides[i].hit_count;
    uint8_t *at = begin_column(call, "hits", 2 * hit_count);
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

static void reply_overlap_columns(call *call, proto_u32s ids, const carom_slide *slides)
{
    size_t stuck_count = 0;
    size_t push_count = 0;
    for (size_t i = 0; i < ids.count; i++) {
        stuck_count += slides[i].stuck;
        push_count += slides[i].pushed_by_count;
    }
    uint8_t *at = begin_column(call, "stuck", stuck_count);
    for (size_t i = 0; i < ids.count; i++) {
        if (slides[i].stuck) at = store_id(at, ids.values[i]);
    }
    at = begin_column(call, "pushed_by", 2 * push_count);
    for (size_t i = 0; i < ids.count; i++) {
        for (size_t push = 0; push < slides[i].pushed_by_count; push++) {
            at = store_id(store_id(at, ids.values[i]), slides[i].pushed_by[push]);
        }
    }
}

static void reply_slides(call *call, const slide_args *args, const carom_slide *slides)
{
    const proto_u32s ids = args->ids;
    const bool with_velocities = args->options.dt > 0;
    proto_put_map(call->out, 7u + with_velocities + 2u * args->detail);
    reply_vecs(call, "pos", slides, ids.count, offsetof(carom_slide, pos));
    reply_words(call, "ground", slides, ids.count, offsetof(carom_slide, ground.id));
    reply_hit_columns(call, ids, slides);
    reply_vecs(call, "ground_normals", slides, ids.count, offsetof(carom_slide, ground.normal));
    reply_overlap_columns(call, ids, slides);
    if (with_velocities) {
        reply_vecs(call, "velocities", slides, ids.count, offsetof(carom_slide, velocity));
    }
    if (!args->detail) return;
    reply_words(call, "parts", slides, ids.count, offsetof(carom_slide, ground.part));
    reply_words(call, "materials", slides, ids.count, offsetof(carom_slide, ground.material));
}

proto_code handle_slide_many(call *call)
{
    slide_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    PROTO_TRY(check_motion(call, given, "deltas", "velocities"));
    const size_t dims = (size_t)call->dims;
    const bool by_velocity = given & GIVEN_VELOCITY;
    const proto_f32s vectors = by_velocity ? args.velocities : args.deltas;
    PROTO_TRY(call_check_column(call, by_velocity ? "velocities" : "deltas", vectors.count, dims,
                                args.ids.count, "ids"));
    if (given & GIVEN_POS) {
        PROTO_TRY(call_check_column(call, "pos", args.places.count, dims, args.ids.count, "ids"));
        args.options.pos = args.places.values;
    }
    const carom_slide *slides = NULL;
    PROTO_TRY(slide_bodies(call, &args, args.ids, vectors.values, &slides));
    reply_slides(call, &args, slides);
    return PROTO_OK;
}

/* ---- Platforms ---- */

proto_code handle_push(call *call)
{
    push_args args;
    uint32_t given;
    PROTO_TRY(call_decode(call, &args, &given));
    const float pos[] = {args.pos.x, args.pos.y, args.pos.z};
    const carom_quat q = args.rotation;
    const float turn[] = {call->dims == 3 ? q.x : args.angle, q.y, q.z, q.w};
    carom_push push;
    reply_guard guard = {call, 1, SLIDE_OVERHEAD};
    reply_guard_begin(&guard);
    carom_status status =
        carom_world_push(call->context, call->world, args.id, given & GIVEN_POS ? pos : NULL,
                         given & GIVEN_TURN ? turn : NULL, &args.options, &push);
    PROTO_TRY(reply_guard_end(&guard, status));
    proto_put_map(call->out, 4);
    reply_column(call, "ids", push.moved.ids, push.moved.count);
    reply_column(call, "pos", push.pos, push.moved.count * (size_t)call->dims);
    reply_column(call, "crushed", push.crushed.ids, push.crushed.count);
    reply_bool(call, "blocked", push.blocked);
    return PROTO_OK;
}
