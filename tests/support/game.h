/* A seeded game that makes every kind of write to a world, and a digest of what a view answers. It
 * draws one number a statement, so it plays the same under every compiler. */
#ifndef CAROM_TESTS_GAME_H
#define CAROM_TESTS_GAME_H

#include <string.h>

#include <carom/carom.h>

#include "support/check.h"

#define assert_ok(call) assert_int_equal((call), CAROM_OK)

enum { GAME_IDS = 120 };

typedef struct game {
    int dims;
    rng rng;
    carom_context *context;
    carom_world *world;
} game;

static inline game game_start(carom_settings settings, uint64_t seed,
                              const carom_allocator *allocator)
{
    game game = {settings.dims, {seed}, carom_context_create(allocator), NULL};
    assert_ok(carom_world_create(game.context, &settings, allocator, &game.world));
    return game;
}

static inline void game_end(game *game)
{
    carom_world_destroy(game->world);
    carom_context_destroy(game->context);
}

static inline carom_vec3 random_vec(rng *rng, int dims, float reach)
{
    carom_vec3 vec = {0, 0, 0};
    vec.x = rng_real(rng, -reach, reach);
    vec.y = rng_real(rng, -reach, reach);
    if (dims == 3) vec.z = rng_real(rng, -reach, reach) / 4;
    return vec;
}

static inline carom_quat random_rotation(rng *rng)
{
    carom_vec3 axis = random_vec(rng, 3, 1);
    return (carom_quat){axis.x, axis.y, axis.z, rng_real(rng, 0.1, 1)};
}

static inline carom_shape random_shape(rng *rng, int dims)
{
    static const carom_vec2 ell[] = {{0, 0}, {6, 0}, {6, 2}, {2, 2}, {2, 6}, {0, 6}};
    static const carom_vec2 window[] = {{0.5f, 0.5f}, {5, 1}, {1, 5}};
    static const uint32_t window_size[] = {3};
    static const carom_vec3 tent[] = {{-4, 0, -4}, {4, 0, -4}, {0, 3, 0}, {0, 0, 4}};
    static const uint32_t sides[] = {0, 1, 2, 1, 3, 2};
    static const carom_shape_type types[2][10] = {
        {CAROM_SHAPE_BALL, CAROM_SHAPE_BALL, CAROM_SHAPE_BALL, CAROM_SHAPE_BOX, CAROM_SHAPE_BOX,
         CAROM_SHAPE_CAPSULE, CAROM_SHAPE_CHAIN, CAROM_SHAPE_POLYGON, CAROM_SHAPE_POLYGON,
         CAROM_SHAPE_POLYGON},
        {CAROM_SHAPE_BALL, CAROM_SHAPE_BALL, CAROM_SHAPE_BALL, CAROM_SHAPE_BOX, CAROM_SHAPE_BOX,
         CAROM_SHAPE_CAPSULE, CAROM_SHAPE_TRIANGLE, CAROM_SHAPE_MESH, CAROM_SHAPE_HULL,
         CAROM_SHAPE_CYLINDER}};
    carom_shape shape = {.points = ell,
                         .point_count = 6,
                         .vertices = tent,
                         .vertex_count = 4,
                         .indices = sides,
                         .index_count = 6};
    uint32_t kind = rng_below(rng, 10);
    shape.type = types[dims - 2][kind];
    if (kind >= 8) shape.hole_rings = (carom_rings){window, 3, window_size, 1};
    shape.radius = rng_real(rng, 0.2, 4);
    shape.half = (carom_vec3){shape.radius, 4.2f - shape.radius, 2};
    shape.a = random_vec(rng, dims, 4);
    shape.b = random_vec(rng, dims, 4);
    shape.c = random_vec(rng, dims, 4);
    return shape;
}

static inline bool one_in(rng *rng, uint32_t count)
{
    return rng_below(rng, count) == 0;
}

static inline carom_body random_body(rng *rng, int dims, carom_id id)
{
    carom_body body = carom_body_default(id);
    if (!one_in(rng, 16)) body.shape = random_shape(rng, dims);
    if (one_in(rng, 5)) body.parent = rng_below(rng, GAME_IDS);
    body.pos = random_vec(rng, dims, body.parent == CAROM_NONE ? 32 : 6);
    if (one_in(rng, 3)) body.angle = rng_real(rng, -4, 4);
    if (one_in(rng, 3)) body.rotation = random_rotation(rng);
    if (one_in(rng, 8)) body.scale = (carom_vec3){rng_real(rng, 0.5, 1.5), -1, 1};
    bool may_stretch = body.shape.type == CAROM_SHAPE_HULL || body.shape.type == CAROM_SHAPE_MESH;
    if (may_stretch && one_in(rng, 3)) body.axis_scale = (carom_vec3){1.5f, -1, 0.5f};
    if (one_in(rng, 4)) body.layer = rng_below(rng, 4);
    if (one_in(rng, 4)) body.mask = rng_below(rng, 4);
    if (one_in(rng, 4)) body.group = rng_below(rng, 3);
    if (one_in(rng, 5)) body.margin = rng_real(rng, 0, 5);
    if (one_in(rng, 10)) body.ttl = 1 + rng_below(rng, 6);
    body.enabled = !one_in(rng, 16);
    body.is_static = one_in(rng, 3);
    body.sensor = one_in(rng, 8);
    body.fast = one_in(rng, 5);
    body.data = "payload";
    body.data_size = one_in(rng, 6) ? 1 + rng_below(rng, 7) : 0;
    return body;
}

static inline carom_status game_move_some(game *game, uint32_t count)
{
    rng *rng = &game->rng;
    size_t dims = (size_t)game->dims;
    carom_id ids[GAME_IDS];
    float pos[3 * GAME_IDS];
    float rotations[4 * GAME_IDS];
    carom_id first = rng_below(rng, 4);
    for (uint32_t i = 0; i < count; i++) {
        ids[i] = count > 8 ? first + i : rng_below(rng, GAME_IDS);
        carom_body_state state = {0};
        carom_view_get(game->context, carom_world_now(game->world), ids[i], &state);
        carom_vec3 step = random_vec(rng, game->dims, one_in(rng, 8) ? 20 : 1.5f);
        carom_vec3 from = state.body.pos;
        memcpy(pos + i * dims, (float[]){from.x + step.x, from.y + step.y, from.z + step.z},
               4 * dims);
        carom_quat rotation = random_rotation(rng);
        memcpy(rotations + (size_t)4 * i,
               (float[]){4 * rotation.x, rotation.y, rotation.z, rotation.w}, 16);
    }
    carom_moves moves = {count, ids, pos, one_in(rng, 4) ? rotations : NULL};
    unsigned options = CAROM_SKIP_MISSING | (one_in(rng, 8) ? CAROM_TELEPORT : 0);
    return carom_world_move(game->context, game->world, moves, options, NULL);
}

/* One write, which may well be refused for an unknown id or a cycle. */
static inline carom_status game_write(game *game)
{
    rng *rng = &game->rng;
    carom_body bodies[3];
    for (int i = 0; i < 3; i++) bodies[i] = random_body(rng, game->dims, rng_below(rng, GAME_IDS));
    uint32_t keys = rng_next(rng);
    keys &= rng_next(rng);
    switch (rng_below(rng, 8)) {
    case 0: return carom_world_insert(game->context, game->world, bodies, 3, CAROM_REPLACE);
    case 1:
    case 2: return carom_world_insert(game->context, game->world, bodies, 1, 0);
    case 3:
    case 4: return carom_world_update(game->context, game->world, bodies, keys, keys >> 24);
    case 5: return carom_world_remove(game->context, game->world, &bodies[0].id, 1, 0, NULL);
    default: return game_move_some(game, 1 + rng_below(rng, 4));
    }
}

/* Most frames change a few bodies; some move nearly all, and some none. */
static inline void game_play_frame(game *game)
{
    static const int writes[] = {0, 2, 2, 6, 30};
    for (int left = writes[rng_below(&game->rng, 5)]; left; left--) game_write(game);
    if (one_in(&game->rng, 3)) assert_ok(game_move_some(game, GAME_IDS - 20));
}

static inline void game_fill(game *game)
{
    for (carom_id id = 0; id < GAME_IDS; id++) {
        carom_body body = random_body(&game->rng, game->dims, id);
        carom_world_insert(game->context, game->world, &body, 1, 0);
    }
}

/* ---- Digests ---- */

static inline void digest_bytes(uint64_t *digest, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *digest = (*digest ^ ((const uint8_t *)bytes)[i]) * 0x100000001B3u;
    *digest += size + 1;
}

static inline void digest_state(uint64_t *digest, const carom_body_state *state)
{
    const carom_body *body = &state->body;
    const uint32_t words[] = {body->id,        body->parent, body->layer,      body->mask,
                              body->group,     body->ttl,    body->shape.type, body->enabled,
                              body->is_static, body->sensor, body->fast};
    const carom_vec3 vecs[] = {body->pos,        body->scale,
                               state->world_pos, state->box.min,
                               state->box.max,   {body->angle, body->margin, body->shape.radius}};
    digest_bytes(digest, words, sizeof words);
    digest_bytes(digest, vecs, sizeof vecs);
    digest_bytes(digest, &body->rotation, sizeof body->rotation);
    digest_bytes(digest, body->data, body->data_size);
}

static inline void digest_tick(uint64_t *digest, const carom_tick *tick)
{
    digest_bytes(digest, tick->begin.ids, 8 * tick->begin.count);
    digest_bytes(digest, tick->end.ids, 8 * tick->end.count);
    digest_bytes(digest, tick->crossed.ids, 8 * tick->crossed.count);
    digest_bytes(digest, tick->crossed_t, 4 * tick->crossed.count);
    digest_bytes(digest, tick->expired.ids, 4 * tick->expired.count);
}

static inline void digest_queries(uint64_t *digest, carom_context *context, const carom_view *view,
                                  int dims, rng *rng)
{
    carom_id excluded = rng_below(rng, GAME_IDS);
    carom_filter filter = {1 + rng_below(rng, 3), false, &excluded, 1};
    filter.sensors = one_in(rng, 2);
    carom_shape shape = random_shape(rng, dims);
    if (shape.type == CAROM_SHAPE_MESH) shape.type = CAROM_SHAPE_SEGMENT;
    carom_vec3 from = random_vec(rng, dims, 45);
    carom_vec3 way = random_vec(rng, dims, 60);
    carom_probe probe = {.type = one_in(rng, 3) ? CAROM_PROBE_BOX : CAROM_PROBE_SHAPE,
                         .pos = from,
                         .rotation = {0, 0, 0, 1},
                         .shape = &shape,
                         .box = {from, {from.x + 20, from.y + 9, from.z + 9}}};

    carom_ids ids;
    assert_ok(carom_view_query(context, view, &probe, &filter, (carom_query_options){.sort = true},
                               &ids));
    digest_bytes(digest, ids.ids, 4 * ids.count);
    carom_overlaps overlaps;
    assert_ok(carom_view_overlaps(context, view, &probe, &filter, &overlaps));
    digest_bytes(digest, overlaps.overlaps, overlaps.count * sizeof(carom_overlap));
    carom_sweep_hit hit;
    assert_ok(carom_view_sweep(context, view, &probe, way, &filter, &hit));
    digest_bytes(digest, &hit, sizeof hit);

    carom_raycast ray = {.origin = from, .dir = way, .max_t = INFINITY};
    ray.mode = one_in(rng, 2) ? CAROM_RAY_ALL : CAROM_RAY_CLOSEST;
    carom_ray_hits hits;
    assert_ok(carom_view_raycast(context, view, &ray, &filter, &hits));
    for (size_t i = 0; i < hits.count; i++)
        digest_bytes(digest, &hits.hits[i], offsetof(carom_ray_hit, enters));
    carom_neighbours near;
    assert_ok(carom_view_nearest(context, view, &(carom_nearest){from, 3, INFINITY, .sight = 2},
                                 &filter, &near));
    digest_bytes(digest, near.neighbours, near.count * sizeof(carom_neighbour));
}

/* Of every body, and of the answers to a few queries that `seed` picks. */
static inline uint64_t digest_view(carom_context *context, const carom_view *view, int dims,
                                   uint64_t seed)
{
    uint64_t digest = 0;
    for (carom_id id = 0; id < GAME_IDS + 4; id++) {
        carom_body_state state;
        if (carom_view_get(context, view, id, &state) == CAROM_OK) digest_state(&digest, &state);
    }
    rng rng = {seed};
    for (int i = 0; i < 6; i++) digest_queries(&digest, context, view, dims, &rng);
    return digest;
}

#endif
