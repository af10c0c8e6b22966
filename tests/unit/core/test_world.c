/* Worlds on small inputs with known answers, above all those on which indexes are known to go
 * wrong. */
#include "support/game.h"

static carom_body block(carom_id id, float x0, float y0, float x1, float y1)
{
    carom_body body = carom_body_default(id);
    body.shape = (carom_shape){.type = CAROM_SHAPE_BOX, .half = {(x1 - x0) / 2, (y1 - y0) / 2, 0}};
    body.pos = (carom_vec3){(x0 + x1) / 2, (y0 + y1) / 2, 0};
    return body;
}

static carom_body disc(carom_id id, float x, float y, float radius)
{
    carom_body body = carom_body_default(id);
    body.shape = (carom_shape){.type = CAROM_SHAPE_BALL, .radius = radius};
    body.pos = (carom_vec3){x, y, 0};
    return body;
}

static void insert(game *game, carom_body body)
{
    assert_ok(carom_world_insert(game->context, game->world, &body, 1, CAROM_REPLACE));
}

static const carom_filter layer_1 = {.mask = 1};

/* With enough bystanders on another layer for the grid to lay out cells, and the tree to split. */
static game crowded(carom_index_kind index, float cell)
{
    carom_settings settings = carom_settings_default(2);
    settings.index = index;
    settings.cell = cell;
    settings.has_bounds = true;
    settings.bounds = (carom_aabb3){{0, 0, 0}, {64, 64, 0}};
    settings.capacity = 1;
    game game = game_start(settings, 0, NULL);
    for (carom_id id = 100; id < 400; id++) {
        carom_vec3 pos = random_vec(&game.rng, 2, 90);
        carom_body bystander = disc(id, pos.x, pos.y, 0);
        bystander.layer = 2;
        insert(&game, bystander);
    }
    return game;
}

static carom_ray_hit cast(game *game, float x, float y, float dx, float dy)
{
    carom_raycast ray = {.origin = {x, y, 0}, .dir = {dx, dy, 0}, .max_t = INFINITY};
    carom_ray_hits hits;
    assert_ok(
        carom_view_raycast(game->context, carom_world_now(game->world), &ray, &layer_1, &hits));
    return hits.count ? hits.hits[0] : (carom_ray_hit){.id = CAROM_NONE};
}

static void assert_hit(carom_ray_hit hit, carom_id id, double t, double normal_x, double normal_y)
{
    assert_int_equal(hit.id, id);
    assert_near(hit.t, t, 0);
    assert_near(hit.normal.x, normal_x, 1e-6);
    assert_near(hit.normal.y, normal_y, 1e-6);
}

/* A bit for each id. */
static uint32_t find(game *game, float x0, float y0, float x1, float y1)
{
    carom_id_lists found;
    assert_ok(carom_view_query_boxes(game->context, carom_world_now(game->world),
                                     (float[]){x0, y0, x1, y1}, 1, &layer_1, &found));
    uint32_t bits = 0;
    for (size_t i = 0; i < found.id_count; i++) bits += 1u << found.ids[i];
    return bits;
}

TEST(rays_along_cell_borders_and_box_faces)
{
    for (carom_index_kind index = CAROM_INDEX_GRID; index <= CAROM_INDEX_QUADTREE; index++) {
        game game = crowded(index, 16);
        insert(&game, block(1, 40, 8, 44, 16));
        insert(&game, block(2, 60, 16, 64, 20));
        assert_hit(cast(&game, 1, 16, 1, 0), 1, 39, -1, 0);
        insert(&game, block(1, 16, 16, 20, 20));
        assert_hit(cast(&game, 0, 32, 1, -1), 1, 16, -1, 0);
        insert(&game, block(1, 20, 4, 24, 12));
        assert_hit(cast(&game, 32, 8, -1, 0), 1, 8, 1, 0);
        insert(&game, block(1, 8, 4, 12, 6));
        assert_hit(cast(&game, 0, 4, 2, 0), 1, 4, -1, 0);
        assert_hit(cast(&game, 0, 6, 2, 0), 1, 4, -1, 0);
        assert_int_equal(cast(&game, 0, 6.5f, 2, 0).id, CAROM_NONE);
        insert(&game, disc(1, 8192, 0.375f, 0.625f));
        assert_hit(cast(&game, 0, 0, 1, 0), 1, 8191.5, -0.8, -0.6);
        insert(&game, disc(1, 8192, 1.5f, 0.625f));
        assert_int_equal(cast(&game, 0, 0, 1, 0).id, CAROM_NONE);
        game_end(&game);
    }
}

TEST(negative_coordinates)
{
    game game = crowded(CAROM_INDEX_GRID, 16);
    insert(&game, block(1, -6, -6, -2, -2));
    assert_int_equal(find(&game, -3, -3, 1, 1), 1 << 1);
    assert_int_equal(find(&game, 2, 2, 6, 6), 0);
    assert_hit(cast(&game, -4, -20, 0, 1), 1, 14, 0, -1);
    game_end(&game);
}

TEST(huge_probes_cost_no_more_than_a_scan)
{
    game game = crowded(CAROM_INDEX_GRID, 0.01f);
    insert(&game, block(1, 5, 5, 6, 6));
    insert(&game, block(2, 9e8f, 0, 9e8f, 1));
    carom_context_set_limits(game.context, (carom_limits){2000, SIZE_MAX, SIZE_MAX});
    assert_int_equal(find(&game, -1e9f, -1e9f, 1e9f, 1e9f), 1 << 1 | 1 << 2);
    assert_int_equal(find(&game, 8e8f, 0, 1e9f, 1), 1 << 2);
    assert_int_equal(cast(&game, 0, 0, -1, 0).id, CAROM_NONE);
    game_end(&game);
}

TEST(a_sweep_covers_its_whole_way)
{
    game game = crowded(CAROM_INDEX_GRID, 16);
    insert(&game, block(1, 500.25f, -8, 500.5f, 8));
    carom_probe probe = {.type = CAROM_PROBE_BOX, .box = {{0, 0, 0}, {1, 1, 0}}};
    carom_sweep_hit hit;
    assert_ok(carom_view_sweep(game.context, carom_world_now(game.world), &probe,
                               (carom_vec3){1024, 0, 0}, &layer_1, &hit));
    assert_near(hit.t, 0.487548828125, 0);
    assert_near(hit.pos.x, 499.75, 0);
    game_end(&game);
}

static void move(game *game, carom_id id, float x, float y, unsigned options)
{
    assert_ok(carom_world_move(game->context, game->world,
                               (carom_moves){1, &id, (float[]){x, y}, NULL}, options, NULL));
}

TEST(a_fast_body_is_swept_from_the_last_tick_unless_it_jumped)
{
    game game = game_start(carom_settings_default(2), 0, NULL);
    insert(&game, block(1, 26, -4, 27, 4));
    carom_body bullet = disc(2, 0, 0, 1);
    insert(&game, bullet);
    carom_tick tick;
    assert_ok(carom_world_tick(game.context, game.world, &tick));

    move(&game, 2, 100, 0, 0);
    bullet.fast = true;
    assert_ok(carom_world_update(game.context, game.world, &bullet, CAROM_KEY_FAST, 0));
    assert_ok(carom_world_tick(game.context, game.world, &tick));
    assert_int_equal(tick.crossed.count, 1);
    assert_near(tick.crossed_t[0], 0.25, 0);

    move(&game, 2, 0, 0, CAROM_TELEPORT);
    assert_ok(carom_world_tick(game.context, game.world, &tick));
    assert_int_equal(tick.crossed.count, 0);
    game_end(&game);
}

TEST(refused_trees_name_the_cause_and_change_nothing)
{
    game game = game_start(carom_settings_default(2), 0, NULL);
    carom_body line[CAROM_MAX_TREE_DEPTH + 1];
    for (carom_id id = 0; id <= CAROM_MAX_TREE_DEPTH; id++) {
        line[id] = disc(id, 1, 0, 0.25f);
        line[id].parent = id ? id - 1 : CAROM_NONE;
    }
    assert_int_equal(carom_world_insert(game.context, game.world, line, 65, 0), CAROM_TOO_LARGE);
    assert_int_equal(carom_world_stats(game.world).bodies, 0);
    assert_ok(carom_world_insert(game.context, game.world, line, 64, 0));

    line[0].parent = 9;
    assert_int_equal(carom_world_update(game.context, game.world, line, CAROM_KEY_PARENT, 0),
                     CAROM_BAD_ARGS);
    assert_non_null(strstr(carom_context_error(game.context), "its own ancestor"));
    insert(&game, disc(99, 0, 0, 1));
    line[0].parent = 99;
    assert_int_equal(carom_world_update(game.context, game.world, line, CAROM_KEY_PARENT, 0),
                     CAROM_TOO_LARGE);
    assert_hit(cast(&game, 70, 0, -1, 0), 63, 5.75, 1, 0);
    game_end(&game);
}

TEST(a_body_scaled_out_of_range_is_unseen_until_it_comes_back)
{
    game game = game_start(carom_settings_default(2), 0, NULL);
    for (carom_id id = 0; id < 40; id++) {
        carom_body body = disc(id, 0, 0, 1);
        body.parent = id ? id - 1 : CAROM_NONE;
        body.scale = (carom_vec3){1e9f, 1e9f, 1};
        insert(&game, body);
    }
    assert_int_equal(find(&game, 0, 0, 1, 1), 3);
    carom_body small = disc(0, 0, 0, 1);
    assert_ok(carom_world_update(game.context, game.world, &small, CAROM_KEY_SCALE, 0));
    assert_int_equal(find(&game, 0, 0, 1, 1), 7);
    game_end(&game);
}

/* In the grid, fast bodies that move a short way search together; in the quadtree each does alone.
 */
TEST(a_swarm_crosses_the_same_bodies_in_packets_as_one_by_one)
{
    enum { SWARM = 600, STILL = 300 };
    for (int dims = 2; dims <= 3; dims++) {
        game games[2];
        for (int i = 0; i < 2; i++) {
            carom_settings settings = carom_settings_default(dims);
            settings.index = i ? CAROM_INDEX_QUADTREE : CAROM_INDEX_AUTO;
            games[i] = game_start(settings, 0, NULL);
        }
        rng rng = {5};
        static carom_body bodies[SWARM + STILL];
        for (carom_id id = 0; id < SWARM + STILL; id++) {
            carom_body *body = &bodies[id];
            *body = disc(id, 0, 0, 0.3f);
            if (id % 9 == 0) body->shape = random_shape(&rng, dims);
            body->pos = random_vec(&rng, dims, id % 50 ? 40 : 4000);
            body->layer = 1 + rng_below(&rng, 3);
            body->mask = 1 + rng_below(&rng, 3);
            body->fast = id < SWARM;
            body->is_static = id >= SWARM && id % 4;
            for (int i = 0; i < 2; i++) insert(&games[i], *body);
        }
        for (int tick = 0; tick < 6; tick++) {
            carom_tick reports[2];
            for (carom_id id = 0; id < SWARM; id++) {
                carom_vec3 step = random_vec(&rng, dims, id % 20 ? 2 : 30);
                carom_vec3 *pos = &bodies[id].pos;
                *pos = (carom_vec3){pos->x + step.x, pos->y + step.y, pos->z + step.z};
                for (int i = 0; i < 2; i++) {
                    assert_ok(carom_world_update(games[i].context, games[i].world, &bodies[id],
                                                 CAROM_KEY_POS, 0));
                }
            }
            for (int i = 0; i < 2; i++)
                assert_ok(carom_world_tick(games[i].context, games[i].world, &reports[i]));
            size_t count = reports[0].crossed.count;
            assert_true(count > 5);
            assert_int_equal(reports[1].crossed.count, count);
            assert_memory_equal(reports[0].crossed.ids, reports[1].crossed.ids,
                                2 * count * sizeof(carom_id));
            assert_memory_equal(reports[0].crossed_t, reports[1].crossed_t, count * sizeof(float));
        }
        for (int i = 0; i < 2; i++) game_end(&games[i]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_swarm_crosses_the_same_bodies_in_packets_as_one_by_one),
        cmocka_unit_test(rays_along_cell_borders_and_box_faces),
        cmocka_unit_test(negative_coordinates),
        cmocka_unit_test(huge_probes_cost_no_more_than_a_scan),
        cmocka_unit_test(a_sweep_covers_its_whole_way),
        cmocka_unit_test(a_fast_body_is_swept_from_the_last_tick_unless_it_jumped),
        cmocka_unit_test(refused_trees_name_the_cause_and_change_nothing),
        cmocka_unit_test(a_body_scaled_out_of_range_is_unseen_until_it_comes_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
