/* The worlds behind tests/fixtures/storage, which use every shape, key and kind of record. Released
 * files must stay readable, so once a version is released, neither its fixtures nor its scripts
 * ever change. Until then, this writes the newest version's fixtures anew from its scripts:
 *
 *     CAROM_WRITE_FIXTURES=1 ./dev test unit dump_history store_format */
#ifndef CAROM_TESTS_KEPT_WORLD_H
#define CAROM_TESTS_KEPT_WORLD_H

#include <stdio.h>

#include "support/random_writes.h"

enum { KEPT_STEPS = 7, NEWEST_KEPT_STEPS = KEPT_STEPS + 5, NEWEST_FORMAT = 2 };

static inline bytes read_file(const char *path)
{
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    bytes all = {0};
    char piece[4096];
    size_t size;
    do {
        size = fread(piece, 1, sizeof piece, file);
        assert_true(bytes_add(&all, piece, size));
    } while (size);
    fclose(file);
    return all;
}

typedef struct fixture_path {
    char text[4096];
} fixture_path;

static inline fixture_path path_of_fixture(int version, int dims, const char *suffix)
{
    fixture_path path;
    snprintf(path.text, sizeof path.text, FIXTURES "/storage/v%d-%dd.%s", version, dims, suffix);
    return path;
}

static inline bytes read_fixture_of(int version, int dims, const char *suffix)
{
    return read_file(path_of_fixture(version, dims, suffix).text);
}

static inline bytes read_fixture(int dims, const char *suffix)
{
    return read_fixture_of(1, dims, suffix);
}

/* Of the newest version. Frees `written`. */
static inline void assert_is_fixture(bytes written, int dims, const char *suffix)
{
    if (getenv("CAROM_WRITE_FIXTURES")) {
        FILE *file = fopen(path_of_fixture(NEWEST_FORMAT, dims, suffix).text, "wb");
        assert_non_null(file);
        assert_int_equal(fwrite(written.data, 1, written.size, file), written.size);
        assert_int_equal(fclose(file), 0);
    }
    assert_same_bytes(written, read_fixture_of(NEWEST_FORMAT, dims, suffix));
}

/* ---- Version 1 ---- */

static inline carom_body kept_body(carom_id id, int dims)
{
    static const carom_vec2 points[] = {{0, 0}, {4, 0}, {4, 4}, {2, 1}, {0, 4}};
    static const carom_vec3 vertices[] = {{0, 0, 0}, {4, 0, 0}, {0, 4, 0}, {4, 4, 1}};
    static const uint32_t indices[] = {0, 1, 2, 1, 2, 3};
    carom_body body = carom_body_default(id);
    const uint32_t type = id > 7 || (dims == 2 && id == 7) ? CAROM_SHAPE_BALL : id;
    body.shape = (carom_shape){.type = (carom_shape_type)(dims == 3 && type > 4 ? type + 2 : type),
                               .radius = 1.5f,
                               .half = {1, 2, 3},
                               .a = {-1, 0, 0},
                               .b = {1, 0.5f, 0},
                               .c = {0, 2, 1},
                               .normal = {0, 0, 1},
                               .point = {0, 0, -50},
                               .closed = true,
                               .points = points,
                               .point_count = 5,
                               .vertices = vertices,
                               .vertex_count = 4,
                               .indices = indices,
                               .index_count = 6};
    body.pos = (carom_vec3){id < 3 ? (float)id : 20 * (float)id, 0.25f, 0.5f};
    if (id != 8) return body;
    body.parent = 0;
    body.angle = 0.5f;
    body.rotation = (carom_quat){0, 1, 0, 0};
    body.scale = (carom_vec3){2, -3, 1};
    body.layer = 3, body.mask = 5, body.group = 7, body.ttl = 9;
    body.is_static = body.sensor = body.fast = true;
    body.enabled = body.visible = body.listening = false;
    body.margin = 0.75f, body.z = -2, body.stroke_width = 0.125f;
    body.one_way = (carom_vec3){0, -1, 0};
    body.data = "\xA4gate";
    body.data_size = 5;
    return body;
}

/* In the middle of a frame, with a contact and a body on its way. */
static inline carom_world *kept_world(carom_context *context, int dims)
{
    carom_settings settings = carom_settings_default(dims);
    settings.history = 4, settings.index = CAROM_INDEX_GRID, settings.cell = 8;
    settings.max_depth = 6, settings.capacity = 12;
    carom_world *world;
    assert_int_equal(carom_world_create(context, &settings, NULL, &world), CAROM_OK);
    for (carom_id id = 0; id <= 8; id++) {
        const carom_body body = kept_body(id, dims);
        assert_int_equal(carom_world_insert(context, world, &body, 1, 0), CAROM_OK);
    }
    assert_int_equal(carom_world_tick(context, world, &(carom_tick){0}), CAROM_OK);
    const carom_moves move = {1, (carom_id[]){3}, (float[]){61, 2, 3}, NULL};
    assert_int_equal(carom_world_move(context, world, move, 0, NULL), CAROM_OK);
    return world;
}

static inline carom_status kept_step(carom_context *context, carom_world *world, int step)
{
    const int dims = carom_world_settings(world)->dims;
    const carom_body pair[] = {kept_body(1, dims), kept_body(2, dims)};
    const carom_moves move = {1, (carom_id[]){2}, (float[]){-30, 1, 2}, (float[]){1, 0, 0, 0}};
    carom_body changed = kept_body(8, dims);
    changed.id = 1;
    switch (step) {
    case 0: carom_world_clear(world); return CAROM_OK;
    case 1: return carom_world_insert(context, world, pair, 2, 0);
    case 2: return carom_world_tick(context, world, &(carom_tick){0});
    case 3: return carom_world_move(context, world, move, CAROM_TELEPORT, NULL);
    case 4: return carom_world_update(context, world, &changed, CAROM_KEY_DATA | CAROM_KEY_Z, 0);
    case 5: return carom_world_tick(context, world, &(carom_tick){0});
    default: return carom_world_remove(context, world, move.ids, 1, 0, NULL);
    }
}

/* ---- Version 2. A shape, key or record that it adds goes into these scripts. ---- */

static inline void kept_tick(carom_context *context, carom_world *world)
{
    assert_int_equal(carom_world_tick(context, world, &(carom_tick){0}), CAROM_OK);
}

static inline void keep_convex_shapes(carom_context *context, carom_world *world, int dims)
{
    static const carom_vec2 holes[] = {{1, 0.25f}, {2, 0.25f}, {2, 0.5f}};
    static const uint32_t sizes[] = {3};
    carom_body added[] = {kept_body(20, dims), kept_body(21, dims)};
    added[0].shape.type = dims == 2 ? CAROM_SHAPE_POLYGON : CAROM_SHAPE_HULL;
    added[0].shape.hole_rings = (carom_rings){holes, 3, sizes, 1};
    added[0].axis_scale = (carom_vec3){1, -2, 3};
    added[1].shape.type = CAROM_SHAPE_CYLINDER;
    assert_int_equal(carom_world_insert(context, world, added, dims == 2 ? 1 : 2, 0), CAROM_OK);
}

static inline void keep_terrain(carom_context *context, carom_world *world)
{
    static const float heights[] = {0, 1, 0.5f, 2, 0, -1};
    static const uint32_t holes[] = {1};
    static const uint16_t materials[] = {7, 300};
    carom_body added[] = {carom_body_default(22), kept_body(7, 3)};
    added[0].pos.y = -190;
    added[0].shape = (carom_shape){
        CAROM_SHAPE_HEIGHTFIELD, .size = {3, 2}, .cell = {1, 2, 0}, .heights = heights,
        .height_count = 6,       .holes = holes, .hole_count = 1,   .materials = {materials, 2, 2}};
    added[1].id = 23, added[1].parent = CAROM_NONE;
    added[1].shape.materials = (carom_materials){materials, added[1].shape.index_count / 3, 1};
    assert_int_equal(carom_world_insert(context, world, added, 2, 0), CAROM_OK);
}

enum { KEPT_MAP = 50 };

static inline carom_status keep_tiles(carom_context *context, carom_world *world)
{
    static const uint32_t cells[] = {0, 1, 2, 3, 0, 300};
    static const carom_tile palette[] = {{.one_way = {0, 1, 0}},
                                         {.shape = {CAROM_SHAPE_BALL, .radius = 0.5f}}};
    carom_body map = carom_body_default(KEPT_MAP);
    map.pos.y = -90;
    map.shape =
        (carom_shape){CAROM_SHAPE_TILES, .size = {3, 2, 1},  .cell = {1, 2, 3}, .cells = cells,
                      .cell_count = 6,   .palette = palette, .palette_count = 2};
    return carom_world_insert(context, world, &map, 1, 0);
}

/* Listed cells, a block of values, or a block of one value. */
static inline carom_status keep_tile_edit(carom_context *context, carom_world *world, int form)
{
    static const uint32_t parts[] = {5, 0}, values[] = {7, 2};
    const carom_tile_edit edits[] = {{parts, 2, .values = values, .value_count = 2},
                                     {.size = {1, 2, 1}, .values = values, .value_count = 2},
                                     {.min = {1, 1, 0}, .size = {2, 1, 1}, .value = 4}};
    return carom_world_set_tiles(context, world, KEPT_MAP, &edits[form], NULL);
}

/* Its past has bodies that moved, jumped, changed, expired and gave up their slots, and a child
 * whose parent is gone. It too is in the middle of a frame. */
static inline carom_world *newest_kept_world(carom_context *context, int dims)
{
    carom_world *world = kept_world(context, dims);
    keep_convex_shapes(context, world, dims);
    if (dims == 3) keep_terrain(context, world);
    assert_int_equal(keep_tiles(context, world), CAROM_OK);
    carom_body added[] = {kept_body(9, dims), kept_body(8, dims), kept_body(6, dims)};
    added[0].ttl = 2, added[0].fast = true;
    added[1].id = 10, added[1].parent = 9, added[1].enabled = true;
    added[2].id = 11;
    assert_int_equal(carom_world_insert(context, world, added, 3, 0), CAROM_OK);
    kept_tick(context, world);

    const carom_moves shot = {1, (carom_id[]){9}, (float[]){-10, 0.25f, 0.5f}, NULL};
    assert_int_equal(carom_world_move(context, world, shot, 0, NULL), CAROM_OK);
    assert_int_equal(kept_step(context, world, 3), CAROM_OK);
    assert_int_equal(keep_tile_edit(context, world, 0), CAROM_OK);
    kept_tick(context, world);

    assert_int_equal(kept_step(context, world, 4), CAROM_OK);
    assert_int_equal(keep_tile_edit(context, world, 1), CAROM_OK);
    assert_int_equal(carom_world_remove(context, world, &added[2].id, 1, 0, NULL), CAROM_OK);
    added[2].id = 12;
    assert_int_equal(carom_world_insert(context, world, &added[2], 1, 0), CAROM_OK);

    /* Until it is rewound to, a past tile map lists its changes in another order than once
     * restored. */
    assert_int_equal(carom_world_rewind(context, world, 99, true, &(const carom_view *){0}),
                     CAROM_OK);
    return world;
}

/* One shape, sent whole twice and then by `like`. */
static inline carom_status keep_shared_shapes(carom_context *context, carom_world *world)
{
    const int dims = carom_world_settings(world)->dims;
    const carom_body whole = kept_body(dims == 2 ? 6 : 7, dims);
    carom_body added[] = {whole, whole, whole};
    for (carom_id i = 0; i < 3; i++) added[i].id = 40 + i, added[i].parent = CAROM_NONE;
    added[2].shape = (carom_shape){.type = CAROM_SHAPE_LIKE, .id = 41};
    return carom_world_insert(context, world, added, 3, 0);
}

static inline carom_status newest_kept_step(carom_context *context, carom_world *world, int step)
{
    if (step == KEPT_STEPS) return keep_shared_shapes(context, world);
    if (step == KEPT_STEPS + 1) return keep_tiles(context, world);
    if (step > KEPT_STEPS + 1) return keep_tile_edit(context, world, step - KEPT_STEPS - 2);
    return kept_step(context, world, step);
}

#endif
