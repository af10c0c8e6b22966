/* Whatever grows with a world's depth or past is counted as work, so that a limit bounds it. */
#include "support/game.h"

enum { DEPTH = 60, LEAVES = 100, FIRST_LEAF = 1000 };

static void allow(game *game, uint64_t work)
{
    carom_context_set_limits(game->context, (carom_limits){work, SIZE_MAX, SIZE_MAX});
}

static void tick(game *game)
{
    carom_tick report;
    assert_ok(carom_world_tick(game->context, game->world, &report));
}

/* A line of containers with circles at its end, each the parent of one more container. The circles
 * are in two groups, whose boxes meet though they do not touch. All of it rotates at tick 2. */
static game deep_tree(void)
{
    carom_settings settings = carom_settings_default(2);
    settings.history = 4;
    game game = game_start(settings, 0, NULL);
    static carom_body bodies[DEPTH + 2 * LEAVES];
    for (carom_id id = 0; id < DEPTH; id++) {
        bodies[id] = carom_body_default(id);
        bodies[id].parent = id ? id - 1 : CAROM_NONE;
    }
    for (carom_id i = 0; i < LEAVES; i++) {
        carom_body *leaf = &bodies[DEPTH + 2 * i];
        leaf[0] = carom_body_default(FIRST_LEAF + 2 * i);
        leaf[0].parent = DEPTH - 1;
        leaf[0].shape = (carom_shape){CAROM_SHAPE_BALL, .radius = 1};
        leaf[0].group = 1 + i % 2;
        leaf[0].pos.x = leaf[0].pos.y = i % 2 ? 1.8f : 0;
        leaf[1] = carom_body_default(leaf[0].id + 1);
        leaf[1].parent = leaf[0].id;
    }
    assert_ok(carom_world_insert(game.context, game.world, bodies, DEPTH + 2 * LEAVES, 0));
    tick(&game);
    const carom_moves rotation = {1, &(carom_id){0}, NULL, &(float){0.01f}};
    assert_ok(carom_world_move(game.context, game.world, rotation, 0, NULL));
    tick(&game);
    return game;
}

static carom_status query_all(game *game, const carom_view *view, const carom_filter *filter)
{
    carom_id_lists found;
    return carom_view_query_boxes(game->context, view, (float[]){-9, -9, 9, 9}, 1, filter, &found);
}

TEST(excluding_counts_each_ancestor)
{
    game game = deep_tree();
    const carom_view *now = carom_world_now(game.world);
    allow(&game, LEAVES * DEPTH);
    assert_ok(query_all(&game, now, NULL));
    const carom_filter filter = {UINT32_MAX, false, &(carom_id){0}, 1};
    assert_int_equal(query_all(&game, now, &filter), CAROM_TOO_LARGE);
    game_end(&game);
}

TEST(pairing_counts_each_ancestor)
{
    game game = deep_tree();
    carom_pairs pairs;
    allow(&game, LEAVES * LEAVES / 4 * DEPTH);
    assert_int_equal(carom_world_pairs(game.context, game.world, &pairs), CAROM_TOO_LARGE);
    game_end(&game);
}

TEST(the_past_counts_each_ancestor_and_is_whole_after_a_refusal)
{
    game game = deep_tree();
    const carom_view *then;
    allow(&game, LEAVES * DEPTH);
    assert_int_equal(carom_world_rewind(game.context, game.world, 1.5, false, &then),
                     CAROM_TOO_LARGE);

    allow(&game, UINT64_MAX);
    assert_ok(carom_world_rewind(game.context, game.world, 1.5, false, &then));
    carom_id_lists found;
    assert_ok(carom_view_query_boxes(game.context, then, (float[]){-9, -9, 9, 9}, 1, NULL, &found));
    assert_int_equal(found.id_count, LEAVES);

    allow(&game, LEAVES * DEPTH);
    assert_int_equal(query_all(&game, then, NULL), CAROM_TOO_LARGE);
    game_end(&game);
}

/* Out there eps is about a body's radius, so each is flush with its neighbours. */
TEST(rays_in_a_crowd_far_from_the_origin_take_little_work)
{
    enum { COUNT = 400 };
    game game = game_start(carom_settings_default(2), 1, NULL);
    float origins[2 * COUNT];
    float dirs[2 * COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        carom_body body = carom_body_default((carom_id)i);
        body.shape = (carom_shape){CAROM_SHAPE_BALL, .radius = rng_real(&game.rng, 0.5f, 1.5f)};
        origins[2 * i] = body.pos.x = 1e6f + rng_real(&game.rng, 0, 60);
        origins[2 * i + 1] = body.pos.y = rng_real(&game.rng, 0, 60);
        for (size_t axis = 0; axis < 2; axis++) dirs[2 * i + axis] = rng_real(&game.rng, -70, 70);
        assert_ok(carom_world_insert(game.context, game.world, &body, 1, 0));
    }
    allow(&game, (uint64_t)COUNT * 1000);
    const carom_rays rays = {COUNT, origins, dirs, .max_t = 1, .skip_inside = true};
    carom_ray_columns hits;
    assert_ok(
        carom_view_raycast_many(game.context, carom_world_now(game.world), &rays, NULL, &hits));
    game_end(&game);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(excluding_counts_each_ancestor),
        cmocka_unit_test(pairing_counts_each_ancestor),
        cmocka_unit_test(the_past_counts_each_ancestor_and_is_whole_after_a_refusal),
        cmocka_unit_test(rays_in_a_crowd_far_from_the_origin_take_little_work),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
