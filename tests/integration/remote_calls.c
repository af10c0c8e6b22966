/* Every typed call of the C client against a real server: remote-calls ADDRESS DIMS */
#include <carom/remote.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/check.h"

#define OK(call)                                                                                   \
    do {                                                                                           \
        if (call) fail_msg("%s: %s", #call, carom_client_error(client)->message);                  \
    } while (0)
#define SAME(got, want) assert_int_equal(got, want)
#define NEAR(got, want) assert_near(got, want, 1e-4)
#define HOLDS(array, count, ...)                                                                   \
    do {                                                                                           \
        const carom_id want[] = {__VA_ARGS__};                                                     \
        SAME((count) * sizeof *want, sizeof want);                                                 \
        assert_memory_equal(array, want, sizeof want);                                             \
    } while (0)

/* Along x: a ball at 0, a sensor at 5, and a wall from 9 to 11. */
enum { WALL = 1, BALL, SENSOR, EXTRA, MISSING = 99 };

static carom_client *client;
static carom_remote *world;
static size_t dims;

static carom_body ball_at(carom_id id, float x)
{
    carom_body body = carom_body_default(id);
    body.shape = (carom_shape){.type = CAROM_SHAPE_BALL, .radius = 1};
    body.pos.x = x;
    return body;
}

/* Two vectors along x. */
static const float *column(float buffer[6], float first, float second)
{
    memset(buffer, 0, 6 * sizeof *buffer);
    buffer[0] = first;
    buffer[dims] = second;
    return buffer;
}

static int make_world(void **state)
{
    (void)state;
    carom_body bodies[] = {ball_at(WALL, 10), ball_at(BALL, 0), ball_at(SENSOR, 5)};
    bodies[0].shape = (carom_shape){.type = CAROM_SHAPE_BOX, .half = {1, 5, 5}};
    bodies[0].is_static = bodies[2].sensor = true;
    world = carom_remote_open(client, "typed", (int)dims);
    return carom_remote_create(world, &(carom_create_options){.history = 4}, NULL) ||
           carom_remote_insert_many(world, bodies, 3, 0);
}

static int drop_world(void **state)
{
    (void)state;
    carom_code code = carom_remote_drop(world);
    carom_remote_close(world);
    return (int)code;
}

TEST(the_server_describes_itself)
{
    OK(carom_client_ping(client));
    carom_greeting greeting;
    OK(carom_client_hello(client, &greeting));
    assert_string_equal(greeting.version, CAROM_VERSION);
    assert_string_equal(greeting.node, "alone");
    SAME(greeting.protocol, 1);
    carom_names names;
    OK(carom_client_worlds(client, &names));
    SAME(names.count, 1);
    assert_string_equal(names.names[0], "typed");
    carom_server_info info;
    OK(carom_client_info(client, &info));
    assert_true(info.worlds == 1 && info.connections && info.requests && info.memory && *info.simd);
    carom_nodes nodes;
    OK(carom_client_nodes(client, &nodes));
    assert_true(nodes.count == 1 && nodes.nodes->worlds == 1 && !nodes.nodes->draining);
    assert_string_equal(nodes.nodes->name, "alone");
}

TEST(a_world_is_copied_and_cleared)
{
    carom_remote *copy = carom_remote_open(client, "copy", (int)dims);
    carom_create_options options = {
        .from = "typed", .index = CAROM_INDEX_QUADTREE, .cell = 4, .idle_ttl = 600, .history = 5};
    options.has_bounds = options.if_missing = true;
    options.bounds = (carom_aabb3){{-9, -9, -9}, {9, 9, 9}};
    options.max_depth = options.capacity = 3;
    for (int round = 0; round < 2; round++) {
        bool created;
        OK(carom_remote_create(copy, &options, &created));
        SAME(created, round == 0);
    }
    SAME(carom_remote_create(copy, NULL, NULL), CAROM_CODE_EXISTS);
    carom_remote_summary summary;
    OK(carom_remote_stats(copy, &summary));
    assert_true(summary.bodies == 3 && summary.memory && summary.index == CAROM_INDEX_QUADTREE);
    SAME(summary.dims, dims);
    assert_true(summary.history == 5 && summary.oldest_tick == 0 && !summary.durable);
    size_t removed;
    OK(carom_remote_clear(copy, &removed));
    SAME(removed, 3);
    OK(carom_remote_drop(copy));
    SAME(carom_remote_stats(copy, NULL), CAROM_CODE_UNKNOWN_WORLD);
    carom_remote_close(copy);
}

static bool write_to_file(void *file, const void *bytes, size_t size)
{
    return fwrite(bytes, 1, size, file) == size;
}

TEST(a_dump_is_restored)
{
    FILE *file = tmpfile();
    OK(carom_remote_dump(world, (carom_sink){write_to_file, file}));
    char dump[4096];
    rewind(file);
    size_t size = fread(dump, 1, sizeof dump, file);
    SAME(fclose(file), 0);
    SAME(carom_remote_restore(world, dump, size, false), CAROM_CODE_EXISTS);
    OK(carom_remote_drop(world));
    SAME(carom_remote_restore(world, dump, size - 1, false), CAROM_CODE_BAD_ARGS);
    OK(carom_remote_restore(world, dump, size, false));
    carom_remote_bodies list;
    OK(carom_remote_list(world, BALL, 10, &list));
    assert_true(list.count == 2 && list.bodies[1].body.sensor);
}

TEST(a_dump_with_history_is_restored_with_it)
{
    FILE *file = tmpfile();
    OK(carom_remote_tick(world, &(carom_tick){0}));
    OK(carom_remote_dump_with_history(world, (carom_sink){write_to_file, file}));
    char dump[4096];
    rewind(file);
    size_t size = fread(dump, 1, sizeof dump, file);
    SAME(fclose(file), 0);
    OK(carom_remote_drop(world));
    SAME(carom_remote_restore(world, dump, size, true), CAROM_CODE_BAD_ARGS);
    OK(carom_remote_restore(world, dump, size, CAROM_AS_DUMPED));
    carom_remote_summary summary;
    OK(carom_remote_stats(world, &summary));
    SAME(summary.oldest_tick, 1);
}

TEST(holes_and_an_uneven_scale_come_back)
{
    static const carom_vec2 rings[] = {{0, 0}, {9, 0}, {0, 9}, {1, 1}, {2, 1}, {1, 2}};
    static const carom_vec3 corners[] = {{1, 2, 3}, {4, 5, 6}};
    carom_body sent = carom_body_default(EXTRA);
    sent.shape = (carom_shape){.type = dims == 2 ? CAROM_SHAPE_POLYGON : CAROM_SHAPE_HULL,
                               .points = rings,
                               .point_count = 3,
                               .hole_rings = {rings + 3, 3, (uint32_t[]){3}, 1},
                               .vertices = corners,
                               .vertex_count = 2};
    sent.scale.x = 2, sent.axis_scale.z = -3;
    OK(carom_remote_insert(world, &sent, 0));
    carom_remote_body got;
    OK(carom_remote_get(world, EXTRA, NULL, &got));
    const carom_rings holes = got.body.shape.hole_rings;
    if (dims == 2) {
        assert_true(holes.count == 1 && holes.sizes[0] == 3 && holes.point_count == 3);
        assert_memory_equal(holes.points, rings + 3, 3 * sizeof *rings);
    } else {
        assert_memory_equal(got.body.shape.vertices, corners, sizeof corners);
        assert_true(got.body.scale.x == 1 && got.body.axis_scale.z == -6);
    }
}

TEST(every_key_of_a_body_comes_back)
{
    carom_body sent = ball_at(EXTRA, 2);
    sent.parent = WALL;
    sent.layer = 6, sent.mask = 0x80000001, sent.group = 7, sent.ttl = 9;
    sent.margin = 0.5f, sent.z = -3, sent.stroke_width = 2, sent.one_way.y = 1;
    sent.scale.x = 2, sent.angle = 0.25f, sent.rotation = (carom_quat){0, 1, 0, 0};
    sent.fast = sent.sensor = sent.is_static = true;
    sent.visible = sent.listening = sent.enabled = false;
    sent.data = "a\0\xFF", sent.data_size = 3;
    OK(carom_remote_insert(world, &sent, 0));
    carom_remote_body got;
    const carom_body *body = &got.body;
    OK(carom_remote_get(world, EXTRA, NULL, &got));
    assert_true(body->id == EXTRA && body->parent == WALL && body->layer == 6 && body->group == 7);
    assert_true(body->mask == sent.mask && body->ttl == 9 && body->margin == 0.5f && body->z == -3);
    assert_true(body->stroke_width == 2 && body->one_way.y == 1 && body->scale.x == 2);
    assert_true(dims == 2 ? body->angle == 0.25f : body->rotation.y == 1);
    assert_true(body->fast && body->sensor && body->is_static);
    assert_false(body->visible || body->listening || body->enabled);
    SAME(body->data_size, 3);
    assert_memory_equal(body->data, sent.data, 3);
    assert_true(got.world_pos.x == 12 && got.has_box && got.box.max.x > 13);

    carom_body plain = carom_body_default(EXTRA);
    OK(carom_remote_update(world, &plain, (CAROM_KEY_FILLED << 1) - 1, CAROM_TELEPORT));
    OK(carom_remote_get(world, EXTRA, NULL, &got));
    assert_true(body->parent == CAROM_NONE && body->shape.type == CAROM_SHAPE_NONE);
    assert_false(body->ttl || body->one_way.y != 0 || body->data_size || got.has_box);
    SAME(carom_remote_insert(world, &sent, 0), CAROM_CODE_EXISTS);
    OK(carom_remote_insert(world, &sent, CAROM_REPLACE));
}

TEST(every_shape_comes_back)
{
    const carom_vec2 points[] = {{0, 0}, {4, 0}, {0, 3}};
    const carom_vec3 corners[] = {{0, 0, 0}, {4, 0, 0}, {0, 3, 1}};
    const uint32_t indices[] = {0, 2, 1};
    const carom_shape shapes[] = {
        {.type = CAROM_SHAPE_CHAIN, .points = points, .point_count = 3, .closed = true},
        {.type = CAROM_SHAPE_POLYGON, .points = points, .point_count = 3},
        {.type = CAROM_SHAPE_BOX, .half = {1, 2, 0}},
        {.type = CAROM_SHAPE_CAPSULE, .a = {1, 0, 0}, .b = {0, 2, 0}, .radius = 3},
        {.type = CAROM_SHAPE_SEGMENT, .a = {1, 0, 0}, .b = {0, 2, 0}},
        {.type = CAROM_SHAPE_TRIANGLE, .a = {1, 0, 0}, .b = {0, 2, 0}, .c = {0, 0, 3}},
        {.type = CAROM_SHAPE_PLANE, .normal = {0, 0, 1}, .point = {0, 0, 4}},
        {CAROM_SHAPE_MESH, .vertices = corners, .vertex_count = 3, .indices = indices,
         .index_count = 3},
    };
    for (size_t i = dims == 2 ? 0 : 2; i < (dims == 2 ? 5 : 8); i++) {
        carom_body body = carom_body_default(EXTRA);
        const carom_shape want = body.shape = shapes[i];
        OK(carom_remote_insert(world, &body, CAROM_REPLACE));
        carom_remote_body result;
        OK(carom_remote_get(world, EXTRA, NULL, &result));
        const carom_shape got = result.body.shape;
        assert_true(got.type == want.type && got.closed == want.closed);
        assert_true(got.radius == want.radius && got.half.y == want.half.y);
        assert_true(got.a.x == want.a.x && got.b.y == want.b.y && got.c.z == want.c.z);
        assert_true(got.normal.z == want.normal.z && got.point.z == want.point.z);
        assert_true(got.point_count == want.point_count && got.index_count == want.index_count);
        if (want.points) assert_memory_equal(got.points, points, sizeof points);
        if (want.indices) assert_memory_equal(got.indices, indices, sizeof indices);
        if (want.vertices) assert_memory_equal(got.vertices, corners, sizeof corners);
    }
}

TEST(a_body_takes_the_shape_of_another)
{
    carom_body body = carom_body_default(EXTRA);
    body.shape = (carom_shape){.type = CAROM_SHAPE_LIKE, .id = BALL};
    OK(carom_remote_insert(world, &body, CAROM_REPLACE));
    carom_remote_body got;
    OK(carom_remote_get(world, EXTRA, NULL, &got));
    assert_true(got.body.shape.type == CAROM_SHAPE_BALL && got.body.shape.radius > 0);
    OK(carom_remote_get_brief(world, EXTRA, NULL, &got));
    assert_true(got.body.shape.type == CAROM_SHAPE_BALL && got.body.shape.radius == 0);
    carom_remote_bodies listed;
    OK(carom_remote_list_brief(world, EXTRA, 1, &listed));
    const carom_shape *shape = &listed.bodies[0].body.shape;
    assert_true(listed.count == 1 && shape->type == CAROM_SHAPE_BALL && shape->radius == 0);
}

TEST(tiles_are_edited_and_read)
{
    const carom_tile palette[] = {{.one_way = {0, 1, 0}}, {.shape = ball_at(0, 0).shape}};
    carom_body body = carom_body_default(EXTRA);
    body.shape = (carom_shape){CAROM_SHAPE_TILES, .size = {3, 2, 1}, .cell = {2, 2, 2},
                               .palette = palette, .palette_count = 2};
    OK(carom_remote_insert_many(world, &body, 1, 0));
    size_t count;
    const carom_tile_edit row = {.size = {3, 1, 1}, .value = 2};
    OK(carom_remote_set_tiles(world, EXTRA, &row, &count));
    SAME(count, 3);
    const carom_tile_edit one = {(uint32_t[]){4}, 1, .values = (uint32_t[]){300}, .value_count = 1};
    OK(carom_remote_set_tiles(world, EXTRA, &one, NULL));
    carom_tile_values cells;
    OK(carom_remote_get_tiles(world, EXTRA, (uint32_t[]){1, 0, 0}, (uint32_t[]){1, 2, 1}, NULL,
                              &cells));
    assert_true(cells.count == 2 && cells.values[0] == 2 && cells.values[1] == 300);

    /* Writing back what `get` gave must not erase the cells. */
    carom_remote_body got;
    OK(carom_remote_get(world, EXTRA, NULL, &got));
    assert_true(got.body.shape.palette_count == 2 && got.body.shape.palette[0].one_way.y == 1);
    SAME(carom_remote_insert_many(world, &got.body, 1, CAROM_REPLACE), CAROM_CODE_BAD_ARGS);
}

TEST(bodies_move_and_go)
{
    const float turns[8] = {1};
    const carom_id ids[] = {BALL, MISSING};
    float pos[6];
    size_t count;
    carom_moves moves = {1, ids, column(pos, 3, 4), turns}, got;
    OK(carom_remote_move_many(world, moves, CAROM_TELEPORT, &count));
    moves = (carom_moves){2, ids, pos, NULL};
    SAME(carom_remote_move_many(world, moves, 0, NULL), CAROM_CODE_UNKNOWN_ID);
    OK(carom_remote_move_many(world, moves, CAROM_SKIP_MISSING, &count));
    SAME(count, 1);
    OK(carom_remote_move(world, BALL, NULL, turns, 0));
    OK(carom_remote_get_many(world, ids, 2, NULL, &got));
    assert_true(got.count == 2 && got.pos[0] == 3 && got.turns[0] == 1 && isnan(got.pos[dims]));
    OK(carom_remote_remove_many(world, ids, 2, CAROM_SKIP_MISSING, &count));
    SAME(count, 1);
    OK(carom_remote_remove(world, WALL, &count));
    SAME(count, 1);
    SAME(carom_remote_remove(world, MISSING, NULL), CAROM_CODE_UNKNOWN_ID);
    assert_non_null(strstr(carom_client_error(client)->message, "99"));
}

TEST(regions)
{
    carom_filter all = {.mask = 1, .sensors = true};
    carom_probe probe = {.type = CAROM_PROBE_BOX, .box = {{-2, -2, -2}, {9, 2, 2}}};
    carom_query_options options = {.sort = true};
    carom_ids found;
    OK(carom_remote_query(world, &probe, &all, NULL, options, &found));
    HOLDS(found.ids, found.count, WALL, BALL, SENSOR);
    options = (carom_query_options){.within = true, .has_limit = true, .limit = 1};
    OK(carom_remote_query(world, &probe, &all, NULL, options, &found));
    HOLDS(found.ids, found.count, BALL);
    probe = (carom_probe){.type = CAROM_PROBE_POINT, .pos = {10, 0, 0}};
    OK(carom_remote_query(world, &probe, NULL, NULL, (carom_query_options){0}, &found));
    HOLDS(found.ids, found.count, WALL);

    float box[6], ball[4] = {8};
    ball[dims] = 1;
    carom_id_lists lists;
    OK(carom_remote_query_boxes(world, column(box, 0, 6), 1, NULL, NULL, &lists));
    HOLDS(lists.ids, lists.counts[0], BALL);
    OK(carom_remote_query_balls(world, ball, 1, NULL, NULL, &lists));
    HOLDS(lists.ids, lists.id_count, WALL);
    carom_neighbours near;
    OK(carom_remote_nearest(world, &(carom_nearest){{7, 0, 0}, 2, INFINITY, .sight = 0}, NULL, NULL,
                            &near));
    assert_true(near.count == 2 && near.neighbours[0].id == WALL);
    assert_true(near.neighbours[0].point.x == 9 && near.neighbours[1].distance == 6);
}

TEST(rays_and_sweeps)
{
    carom_raycast ray = {.dir = {1, 0, 0}, .max_t = INFINITY, .mode = CAROM_RAY_ALL};
    carom_ray_hits hits;
    OK(carom_remote_raycast(world, &ray, NULL, NULL, &hits));
    assert_true(hits.count == 2 && hits.hits[0].id == BALL && hits.hits[1].part == CAROM_NONE);
    ray = (carom_raycast){.has_to = true, .to = {18, 0, 0}, .skip_inside = true};
    OK(carom_remote_raycast(world, &ray, NULL, NULL, &hits));
    assert_true(hits.count == 1 && hits.hits->t == 0.5f && hits.hits->normal.x == -1);
    carom_filter filter = {.mask = 1, .exclude = (carom_id[]){WALL}, .exclude_count = 1};
    OK(carom_remote_raycast(world, &ray, &filter, NULL, &hits));
    SAME(hits.count, 0);

    float origins[6], dirs[6];
    carom_rays rays = {
        2,  column(origins, 0, 20), column(dirs, 1, 1), (carom_id[]){BALL, CAROM_NONE},
        50, .detail = true};
    carom_ray_columns columns;
    OK(carom_remote_raycast_many(world, &rays, NULL, NULL, &columns));
    HOLDS(columns.ids, 2, WALL, CAROM_NONE);
    HOLDS(columns.parts, 2, CAROM_NONE, CAROM_NONE);
    assert_true(columns.t[0] == 9 && columns.normals[0] == -1);

    carom_sight sight = carom_sight_default((const carom_id[]){BALL}, 1, 0);
    sight.dirs = (const float[]){1, 0, 0};
    sight.fov = 3;
    sight.exposure = true;
    carom_sightings sightings;
    OK(carom_remote_visible(world, &sight, NULL, NULL, &sightings));
    HOLDS(sightings.seen.counts, 1, 1);
    assert_true(sightings.seen.ids[0] == WALL && sightings.exposure[0] == 1);

    carom_body ground = carom_body_default(77);
    ground.pos.y = -90;
    ground.shape =
        (carom_shape){CAROM_SHAPE_HEIGHTFIELD, .size = {2, 2},
                      .cell = {1, 1, 0},       .heights = (const float[4]){0},
                      .height_count = 4,       .materials = {(const uint16_t[]){300}, 1, 2}};
    if (dims == 3) {
        carom_parts parts;
        OK(carom_remote_insert(world, &ground, 0));
        OK(carom_remote_query_parts(world, 77, &(carom_probe){.pos = ground.pos}, NULL, &parts));
        SAME(parts.count, 2);
        HOLDS(parts.parts, 2, 0, 1);
        HOLDS(parts.materials, 2, 300, 300);
    }

    carom_probe probe = {.type = CAROM_PROBE_BODY, .id = BALL};
    carom_sweep_hit hit;
    OK(carom_remote_sweep(world, &probe, (carom_vec3){16, 0, 0}, NULL, NULL, &hit));
    assert_true(hit.id == WALL && hit.normal.x == -1);
    NEAR(hit.t, 0.5);
    NEAR(hit.pos.x + hit.point.x, 8 + 9);
    OK(carom_remote_sweep(world, &probe, (carom_vec3){-16, 0, 0}, NULL, NULL, &hit));
    SAME(hit.id, CAROM_NONE);

    ray = (carom_raycast){.dir.x = 1,
                          .max_t = 50,
                          .mode = CAROM_RAY_SURFACES,
                          .min_t = 2,
                          .has_from = true,
                          .from = BALL,
                          .has_limit = true,
                          .limit = 1};
    OK(carom_remote_raycast(world, &ray, NULL, NULL, &hits));
    assert_true(hits.count == 1 && hits.hits->id == WALL && hits.hits->enters);
    rays = (carom_rays){1, .dirs = dirs, .max_t = 50, .mode = CAROM_RAY_ANY, .from = &probe.id};
    OK(carom_remote_raycast_many(world, &rays, NULL, NULL, &columns));
    HOLDS(columns.ids, 1, WALL);
    carom_sweeps sweeps = {1, &probe.id, column(dirs, 16, 0), .detail = true};
    carom_sweep_columns swept;
    OK(carom_remote_sweep_many(world, &sweeps, false, NULL, NULL, &swept));
    assert_true(swept.ids[0] == WALL && swept.parts[0] == CAROM_NONE && swept.normals[0] == -1);
    NEAR(swept.pos[0] + swept.points[0] + swept.t[0], 8 + 9 + 0.5);

    carom_shape shape = {.type = CAROM_SHAPE_BALL, .radius = 2};
    probe = (carom_probe){CAROM_PROBE_SHAPE, .shape = &shape, .pos.x = 8, .rotation.w = 1};
    carom_overlaps overlaps;
    OK(carom_remote_overlaps(world, &probe, NULL, NULL, &overlaps));
    assert_true(overlaps.count == 1 && overlaps.overlaps->normal.x == -1);
    NEAR(overlaps.overlaps->depth, 1);
}

TEST(picking)
{
    carom_hittest hittest = carom_hittest_default((carom_vec2){11.5f, 5});
    hittest.vertices = true;
    hittest.tolerance = 2, hittest.pixel_size = 0.5f;
    for (int round = 0; round < 2; round++) {
        carom_picks picks;
        hittest.all = round;
        carom_code code = carom_remote_hittest(world, &hittest, round, &picks);
        SAME(code, dims == 2 ? CAROM_CODE_OK : CAROM_CODE_BAD_ARGS);
        if (code) continue;
        assert_true(picks.count == 1 && picks.picks->type == CAROM_PICK_VERTEX);
        assert_true(picks.picks->id == WALL && picks.picks->vertex_index == 2);

        const carom_vec2 at = {11, 5};
        const carom_vec2 lasso[] = {at, {at.x + 1, at.y}, {at.x, at.y + 1}};
        carom_selection selection = carom_selection_default((carom_aabb2){at, at});
        if (round) selection.lasso = lasso, selection.lasso_count = 3;
        carom_ids selected;
        OK(carom_remote_select(world, &selection, &selected));
        assert_true(selected.count == 1 && selected.ids[0] == WALL);
    }
}

TEST(pushing)
{
    carom_push push;
    OK(carom_remote_move(world, BALL, &(carom_vec3){8, 0, 0}, NULL, 0));
    OK(carom_remote_push(world, WALL, &(carom_vec3){7, 0, 0}, NULL, NULL, &push));
    HOLDS(push.moved.ids, push.moved.count, BALL);
    NEAR(push.pos[0], 5);
    assert_true(push.crushed.count == 0 && !push.blocked);

    carom_push_options options = carom_push_options_default();
    options.up.x = -1;
    const float *no_turn = dims == 2 ? (float[]){0} : (float[]){0, 0, 0, 1};
    OK(carom_remote_push(world, WALL, &(carom_vec3){10, 0, 0}, no_turn, &options, &push));
    NEAR(push.pos[0], 8);
}

TEST(sliding_and_contacts)
{
    carom_slide_options options = carom_slide_options_default();
    options.up.x = -1;
    carom_slide slide;
    OK(carom_remote_slide(world, BALL, (carom_vec3){20, 0, 0}, &options, &slide));
    NEAR(slide.pos.x, 8);
    assert_true(slide.ground.id == WALL && !slide.stuck && slide.hits[0].normal.x == -1);
    options.skip_missing = true;
    float deltas[6];
    carom_slide_columns slid;
    OK(carom_remote_slide_many(world, (carom_id[]){MISSING, BALL}, column(deltas, 0, 1), 2,
                               &options, &slid));
    HOLDS(slid.ground, 2, CAROM_NONE, WALL);
    HOLDS(slid.hits, 2 * slid.hit_count, BALL, WALL);
    assert_true(isnan(slid.pos[0]) && slid.normals[0] == -1);
    assert_true(slid.ground_normals[0] == 0 && !slid.velocities && slid.stuck.count == 0);

    options.dt = 0.5f;
    options.pos = (float[]){8.5f, 0, 0};
    OK(carom_remote_slide(world, BALL, (carom_vec3){20, 0.5f, 0}, &options, &slide));
    assert_true(slide.velocity.x == 0 && slide.velocity.y == 0.5f && slide.pos.y == 0.25f);
    HOLDS(slide.pushed_by, slide.pushed_by_count, WALL);
    OK(carom_remote_slide_many(world, (carom_id[]){BALL}, (float[]){20, 0.5f, 0}, 1, &options,
                               &slid));
    assert_true(slid.velocities[0] == 0 && slid.velocities[1] == 0.5f);
    HOLDS(slid.pushed_by.ids, 2 * slid.pushed_by.count, BALL, WALL);

    OK(carom_remote_move(world, BALL, &(carom_vec3){8.5f, 0, 0}, NULL, 0));
    carom_pairs pairs;
    OK(carom_remote_pairs(world, &pairs));
    HOLDS(pairs.ids, 2 * pairs.count, WALL, BALL);
    carom_contacts contacts;
    OK(carom_remote_contacts(world, &contacts));
    assert_true(contacts.pairs.count == 1 && contacts.normals[0] == 1);
    NEAR(contacts.depths[0], 0.5);
}

TEST(ticks_and_the_past)
{
    carom_body bullet = ball_at(EXTRA, 7.5f);
    bullet.fast = true, bullet.ttl = 2;
    OK(carom_remote_insert(world, &bullet, 0));
    OK(carom_remote_move(world, EXTRA, &(carom_vec3){12.5f, 0, 0}, NULL, 0));
    OK(carom_remote_move(world, BALL, &(carom_vec3){4, 0, 0}, NULL, 0));
    carom_tick tick;
    OK(carom_remote_tick(world, &tick));
    HOLDS(tick.begin.ids, 2 * tick.begin.count, BALL, SENSOR);
    HOLDS(tick.crossed.ids, 2 * tick.crossed.count, WALL, EXTRA);
    NEAR(tick.crossed_t[0], 0.1);
    carom_touching touching;
    OK(carom_remote_touching(world, SENSOR, &touching));
    assert_true(touching.tick == 1 && touching.pairs.count == 1);
    OK(carom_remote_move(world, BALL, &(carom_vec3){0}, NULL, 0));
    OK(carom_remote_tick(world, NULL));
    carom_ticks events;
    OK(carom_remote_events(world, 1, &events));
    assert_true(events.count == 1 && events.ticks->tick == 2 && events.ticks->end.count == 1);
    HOLDS(events.ticks->expired.ids, events.ticks->expired.count, EXTRA);
    carom_remote_body then;
    OK(carom_remote_get(world, BALL, &(carom_moment){1.25, false}, &then));
    NEAR(then.world_pos.x, 3);
    SAME(carom_remote_get(world, BALL, &(carom_moment){9, false}, NULL), CAROM_CODE_BAD_ARGS);
    OK(carom_remote_get(world, BALL, &(carom_moment){9, true}, NULL));
}

TEST(a_batch_reports_op_by_op)
{
    carom_batch_options options = {.has_if_tick = true};
    carom_tick tick = {0};
    OK(carom_remote_begin_batch(world, &options));
    OK(carom_remote_remove(world, MISSING, NULL));
    OK(carom_remote_tick(world, &tick));
    SAME(carom_remote_run_batch(world), CAROM_CODE_UNKNOWN_ID);
    assert_true(tick.tick == 1 && carom_remote_op_code(world, 1, NULL) == CAROM_CODE_OK);

    OK(carom_remote_begin_batch(world, &options));
    SAME(carom_remote_run_batch(world), CAROM_CODE_CONFLICT);

    OK(carom_remote_begin_batch(world, &(carom_batch_options){.stop_on_error = true}));
    OK(carom_remote_remove(world, MISSING, NULL));
    OK(carom_remote_tick(world, &tick));
    OK(carom_remote_send_batch(world));
    SAME(carom_remote_receive_batch(world), CAROM_CODE_UNKNOWN_ID);
    assert_true(tick.tick == 1 && carom_remote_op_code(world, 1, NULL) == CAROM_CODE_UNKNOWN_ID);
}

TEST(a_lone_server_has_nowhere_to_send_a_world)
{
    SAME(carom_remote_migrate(world, "elsewhere"), CAROM_CODE_BAD_ARGS);
    size_t handed_over = 0;
    carom_code code = carom_client_drain(client, &handed_over);
    assert_true(code < CAROM_CODE_OTHER && code != CAROM_CODE_UNKNOWN_METHOD && handed_over == 0);
}

#define IN_WORLD(test) cmocka_unit_test_setup_teardown(test, make_world, drop_world)

int main(int count, char **arguments)
{
    if (count != 3) return 2;
    dims = strtoul(arguments[2], NULL, 10);
    carom_client_options options = {.address = arguments[1], .timeout_ms = 60000};
    if (!(client = carom_client_connect(&options, NULL))) return 2;
    const struct CMUnitTest tests[] = {
        IN_WORLD(the_server_describes_itself),
        IN_WORLD(a_world_is_copied_and_cleared),
        IN_WORLD(a_dump_is_restored),
        IN_WORLD(a_dump_with_history_is_restored_with_it),
        IN_WORLD(every_key_of_a_body_comes_back),
        IN_WORLD(holes_and_an_uneven_scale_come_back),
        IN_WORLD(every_shape_comes_back),
        IN_WORLD(a_body_takes_the_shape_of_another),
        IN_WORLD(tiles_are_edited_and_read),
        IN_WORLD(bodies_move_and_go),
        IN_WORLD(regions),
        IN_WORLD(rays_and_sweeps),
        IN_WORLD(picking),
        IN_WORLD(pushing),
        IN_WORLD(sliding_and_contacts),
        IN_WORLD(ticks_and_the_past),
        IN_WORLD(a_batch_reports_op_by_op),
        IN_WORLD(a_lone_server_has_nowhere_to_send_a_world),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    carom_client_close(client);
    return failed;
}
