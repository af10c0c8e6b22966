/* Seeded writes of every kind, for tests that keep a world and compare it with its twin. */
#ifndef CAROM_TESTS_RANDOM_WRITES_H
#define CAROM_TESTS_RANDOM_WRITES_H

#include <stdlib.h>
#include <string.h>

#include <carom/carom.h>

#include "support/check.h"

enum { WRITTEN_IDS = 40 };

/* A sink that keeps all. Start from all zero. */
typedef struct bytes {
    unsigned char *data;
    size_t size;
} bytes;

static inline bool bytes_add(void *user, const void *added, size_t size)
{
    bytes *all = user;
    unsigned char *grown = realloc(all->data, all->size + size + 1);
    if (!grown) return false;
    all->data = grown;
    memcpy(all->data + all->size, added, size);
    all->size += size;
    return true;
}

static inline bytes dump_of(carom_context *context, const carom_world *world)
{
    bytes dump = {0};
    assert_int_equal(carom_world_dump(context, world, (carom_sink){bytes_add, &dump}), CAROM_OK);
    return dump;
}

static inline bytes dump_with(carom_context *context, const carom_world *world, unsigned flags)
{
    bytes dump = {0};
    const carom_sink sink = {bytes_add, &dump};
    assert_int_equal(carom_world_dump_with(context, world, flags, sink), CAROM_OK);
    return dump;
}

/* Frees both. */
static inline void assert_same_bytes(bytes got, bytes want)
{
    assert_int_equal(got.size, want.size);
    assert_memory_equal(got.data, want.data, want.size);
    free(got.data);
    free(want.data);
}

static inline bool one_in(rng *rng, uint32_t count)
{
    return rng_below(rng, count) == 0;
}

static inline carom_vec3 random_vec(rng *rng, double low, double high)
{
    carom_vec3 vec;
    vec.x = rng_real(rng, low, high);
    vec.y = rng_real(rng, low, high);
    vec.z = rng_real(rng, low, high);
    return vec;
}

/* What a random body points to. */
typedef struct body_arrays {
    carom_vec2 points[5];
    carom_vec3 vertices[4];
    uint32_t data[3];
    float heights[6];
    uint32_t values[6]; /* cells or materials */
    carom_tile palette[2];
} body_arrays;

/* Few, so that maps often come out equal. */
static inline uint32_t random_value(rng *rng)
{
    static const uint32_t values[] = {0, 1, 2, 300};
    return values[rng_below(rng, 4)];
}

/* A hull, a cylinder, a height field, tiles, or an older type with its later arrays. */
static inline void vary_shape(rng *rng, int dims, body_arrays *arrays, carom_shape *shape)
{
    static const uint32_t ring_sizes[] = {3}, holes[] = {1};
    static const carom_shape_type types[2][6] = {
        {CAROM_SHAPE_TILES, CAROM_SHAPE_TILES, CAROM_SHAPE_TILES, CAROM_SHAPE_TILES,
         CAROM_SHAPE_TILES, CAROM_SHAPE_POLYGON},
        {CAROM_SHAPE_TILES, CAROM_SHAPE_TILES, CAROM_SHAPE_HULL, CAROM_SHAPE_CYLINDER,
         CAROM_SHAPE_HEIGHTFIELD, CAROM_SHAPE_MESH}};
    shape->type = types[dims - 2][rng_below(rng, 6)];
    for (int i = 0; i < 6; i++) {
        arrays->heights[i] = rng_real(rng, -2, 2);
        arrays->values[i] = i < 2 ? random_value(rng) : 1;
    }
    arrays->palette[0] = (carom_tile){.one_way = {0, 1, 0}};
    arrays->palette[1] = (carom_tile){.shape = {CAROM_SHAPE_SEGMENT, .a = {-1, 0, 0}}};
    memcpy(shape->size, (uint32_t[]){3, 2, 1}, sizeof shape->size);
    shape->cell = (carom_vec3){2, 3, 2};
    shape->heights = arrays->heights, shape->height_count = 6;
    shape->holes = holes, shape->hole_count = rng_below(rng, 2);
    shape->cells = arrays->values, shape->cell_count = 6;
    shape->palette = arrays->palette, shape->palette_count = rng_below(rng, 3);
    shape->materials = (carom_materials){arrays->values, 2, sizeof(uint32_t)};
    shape->hole_rings = (carom_rings){arrays->points + 1, 3, ring_sizes, 1};
}

static inline carom_shape random_shape(rng *rng, int dims, body_arrays *arrays)
{
    static const uint32_t indices[] = {0, 1, 2, 1, 2, 3};
    uint32_t type = rng_below(rng, one_in(rng, 2) ? 4 : dims == 2 ? 7 : 8);
    if (dims == 3 && type >= CAROM_SHAPE_CHAIN) type += 2;
    carom_shape shape = {.type = (carom_shape_type)type,
                         .points = arrays->points,
                         .point_count = 5,
                         .vertices = arrays->vertices,
                         .vertex_count = 4,
                         .indices = indices,
                         .index_count = 6};
    shape.radius = rng_real(rng, 0, 3);
    shape.half = random_vec(rng, 0, 3);
    shape.a = shape.normal = random_vec(rng, -3, 3);
    shape.b = shape.point = random_vec(rng, -3, 3);
    shape.c = random_vec(rng, -3, 3);
    shape.closed = one_in(rng, 2);
    for (int i = 0; i < 5; i++) {
        carom_vec3 point = arrays->vertices[i % 4] = random_vec(rng, -4, 4);
        arrays->points[i] = (carom_vec2){point.x, point.y};
    }
    if (one_in(rng, 4)) vary_shape(rng, dims, arrays, &shape);
    return shape;
}

/* Mostly `usual`, and now and then with the sign of zero that a body may not keep. */
static inline float rarely(rng *rng, float usual, double low, double high)
{
    if (one_in(rng, 6)) return rng_real(rng, low, high);
    return usual == 0 && one_in(rng, 8) ? -0.0f : usual;
}

static inline carom_body random_body(rng *rng, int dims, body_arrays *arrays)
{
    carom_body body = carom_body_default(rng_below(rng, WRITTEN_IDS));
    body.shape = random_shape(rng, dims, arrays);
    if (one_in(rng, 12)) {
        body.shape = (carom_shape){CAROM_SHAPE_LIKE, .id = rng_below(rng, WRITTEN_IDS)};
    }
    if (one_in(rng, 12)) body.axis_scale = (carom_vec3){1, -1, 1.5f};
    body.pos = random_vec(rng, -9, 9);
    if (one_in(rng, 4)) body.parent = rng_below(rng, WRITTEN_IDS);
    body.angle = body.rotation.y = rarely(rng, 0, -7, 7);
    body.scale.x = rarely(rng, 1, 0.5, 2);
    body.scale.y = rarely(rng, 1, -2, -0.5);
    if (one_in(rng, 6)) body.layer = rng_below(rng, 8);
    if (one_in(rng, 6)) body.mask = rng_below(rng, 8);
    if (one_in(rng, 6)) body.group = rng_below(rng, 3);
    if (one_in(rng, 6)) body.ttl = rng_below(rng, 5);
    body.enabled = !one_in(rng, 10);
    body.is_static = one_in(rng, 6);
    body.sensor = one_in(rng, 6);
    body.fast = one_in(rng, 3);
    body.visible = !one_in(rng, 8);
    body.listening = !one_in(rng, 8);
    body.margin = rarely(rng, 0, 0, 4);
    body.one_way.y = rarely(rng, 0, -1, 1);
    body.z = rarely(rng, 0, -1, 1);
    body.stroke_width = rarely(rng, 0, 0, 1);
    for (int i = 0; i < 3; i++) arrays->data[i] = rng_next(rng);
    body.data = arrays->data;
    if (one_in(rng, 5)) body.data_size = rng_below(rng, sizeof arrays->data + 1);
    return body;
}

static inline void insert_randomly(rng *rng, carom_context *context, carom_world *world)
{
    body_arrays arrays[4];
    carom_body bodies[4];
    for (int i = 0; i < 4; i++) {
        bodies[i] = random_body(rng, carom_world_settings(world)->dims, &arrays[i]);
    }
    unsigned options = one_in(rng, 4) ? 0 : CAROM_REPLACE;
    carom_world_insert(context, world, bodies, 1 + rng_below(rng, 4), options);
}

static inline void update_randomly(rng *rng, carom_context *context, carom_world *world)
{
    body_arrays arrays;
    carom_body body = random_body(rng, carom_world_settings(world)->dims, &arrays);
    uint32_t keys = rng_next(rng);
    keys = one_in(rng, 8) ? UINT32_MAX : keys & rng_next(rng);
    carom_world_update(context, world, &body, keys, one_in(rng, 3) ? CAROM_TELEPORT : 0);
}

/* Edits the next tile map from a random id on, if there is one. */
static inline void edit_randomly(rng *rng, carom_context *context, carom_world *world)
{
    const carom_id first = rng_below(rng, WRITTEN_IDS);
    const uint32_t part = rng_below(rng, 2), value = random_value(rng);
    const carom_tile_edit edits[] = {{&part, 1, .values = &value, .value_count = 1},
                                     {.size = {2, 1, 1}, .value = value}};
    const carom_tile_edit *edit = &edits[rng_below(rng, 2)];
    for (carom_id i = 0; i < WRITTEN_IDS; i++) {
        const carom_id id = (first + i) % WRITTEN_IDS;
        if (carom_world_set_tiles(context, world, id, edit, NULL) == CAROM_OK) return;
    }
}

/* A tick, which now and then overflows. Its report is added to `reports`, unless that is NULL. */
static inline void tick_randomly(rng *rng, carom_context *context, carom_world *world,
                                 bytes *reports)
{
    carom_limits limits = {UINT64_MAX, one_in(rng, 8) ? 0 : SIZE_MAX, SIZE_MAX};
    carom_context_set_limits(context, limits);
    carom_tick tick;
    assert_int_equal(carom_world_tick(context, world, &tick), CAROM_OK);
    carom_context_set_limits(context, (carom_limits){UINT64_MAX, SIZE_MAX, SIZE_MAX});
    if (!reports) return;
    const carom_pairs columns[] = {tick.begin, tick.end, tick.crossed};
    for (int i = 0; i < 3; i++) {
        bytes_add(reports, &columns[i].count, sizeof columns[i].count);
        if (columns[i].count) bytes_add(reports, columns[i].ids, columns[i].count * 8);
    }
    if (tick.crossed.count) bytes_add(reports, tick.crossed_t, tick.crossed.count * 4);
    if (tick.expired.count) bytes_add(reports, tick.expired.ids, tick.expired.count * 4);
}

/* One write, which may well fail. Worlds that are alike get the same one from the same state. */
static inline void write_randomly(rng *rng, carom_context *context, carom_world *world,
                                  bytes *reports)
{
    enum { MOST = 8 };
    carom_id ids[MOST];
    float reals[4 * MOST];
    for (int i = 0; i < MOST; i++) ids[i] = rng_below(rng, WRITTEN_IDS);
    for (int i = 0; i < 4 * MOST; i++) reals[i] = rng_real(rng, -9, 9);
    size_t count = 1 + rng_below(rng, MOST);
    unsigned options = one_in(rng, 8) ? 0 : CAROM_SKIP_MISSING;

    uint32_t kind = rng_below(rng, 400);
    if (kind < 120) {
        insert_randomly(rng, context, world);
    } else if (kind < 170) {
        update_randomly(rng, context, world);
    } else if (kind < 200) {
        edit_randomly(rng, context, world);
    } else if (kind < 270) {
        carom_moves moves = {count, ids, kind % 5 ? reals : NULL, kind % 3 ? NULL : reals};
        carom_world_move(context, world, moves, options | (kind % 4 ? 0 : CAROM_TELEPORT), NULL);
    } else if (kind < 320) {
        carom_slide_options how = carom_slide_options_default();
        how.apply = kind % 4;
        how.skip_missing = options;
        const carom_slide *slides;
        carom_world_slide(context, world, ids, reals, 1 + count % 2, &how, &slides);
    } else if (kind < 340) {
        carom_world_remove(context, world, ids, 1 + count % 2, options, NULL);
    } else if (kind < 399) {
        tick_randomly(rng, context, world, reports);
    } else {
        carom_world_clear(world);
    }
}

#endif
