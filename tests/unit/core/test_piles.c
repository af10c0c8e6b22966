/* Piled bodies that may not pair cost about linear work, and hide no pair or crossing. */
#include "support/game.h"

enum { PILE = 4000, WALL = PILE, WITNESS = PILE + 1, WORK_A_BODY = 500 };

typedef enum keeper { ONE_GROUP, ONE_MASK, FOUR_MASKS, GROUP_AND_MASK, STATIC, KEEPERS } keeper;

static carom_body piled_body(rng *rng, int dims, carom_id id, keeper keeper)
{
    carom_body body = carom_body_default(id);
    body.shape =
        (carom_shape){id % 3 ? CAROM_SHAPE_BALL : CAROM_SHAPE_BOX, .radius = 1, .half = {1, 1, 1}};
    body.pos = random_vec(rng, dims, 0.5f);
    body.fast = true;
    body.margin = 0.5f;
    body.is_static = keeper == STATIC || id % 7 == 0;
    if (keeper == ONE_GROUP || (keeper == GROUP_AND_MASK && id % 2)) body.group = 7;
    if (keeper == ONE_MASK || (keeper == GROUP_AND_MASK && !body.group)) body.mask = 2;
    if (keeper == FOUR_MASKS) {
        /* Each is seen by the next kind, but does not see it. */
        body.layer = 4u << id % 4;
        body.mask = 4u << (id + 1) % 4 | 2;
    }
    return body;
}

/* The witness touches all of the pile, and the wall stands in its way. */
static game pile_up(carom_settings settings, keeper keeper)
{
    game game = game_start(settings, keeper, NULL);
    static carom_body bodies[PILE + 2];
    for (carom_id id = 0; id < PILE; id++)
        bodies[id] = piled_body(&game.rng, game.dims, id, keeper);
    for (carom_id id = WALL; id <= WITNESS; id++) {
        bodies[id] = carom_body_default(id);
        bodies[id].layer = 2;
        bodies[id].shape = (carom_shape){CAROM_SHAPE_BOX, .half = {0.1f, 9, 9}};
        bodies[id].pos.x = id == WALL ? 2 : 0;
    }
    assert_ok(carom_world_insert(game.context, game.world, bodies, PILE + 2, 0));
    return game;
}

static void allow_linear_work(game *game)
{
    carom_limits limits = {(uint64_t)WORK_A_BODY * PILE, SIZE_MAX, SIZE_MAX};
    carom_context_set_limits(game->context, limits);
}

static void assert_each_is_with(carom_pairs pairs, carom_id count, carom_id other)
{
    assert_int_equal(pairs.count, count);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(pairs.ids[2 * i], i);
        assert_int_equal(pairs.ids[2 * i + 1], other);
    }
}

/* Moves the first `count` of the pile to `x`, and ticks. */
static carom_tick move_and_tick(game *game, carom_id count, float x)
{
    static carom_id ids[PILE];
    static float pos[3 * PILE];
    for (carom_id id = 0; id < count; id++) {
        carom_vec3 at = random_vec(&game->rng, game->dims, 0.5f);
        ids[id] = id;
        memcpy(pos + (size_t)id * (size_t)game->dims, (float[]){x + at.x, at.y, at.z}, 12);
    }
    allow_linear_work(game);
    assert_ok(carom_world_move(game->context, game->world, (carom_moves){count, ids, pos, NULL}, 0,
                               NULL));
    carom_tick tick;
    assert_ok(carom_world_tick(game->context, game->world, &tick));
    assert_false(tick.overflow);
    return tick;
}

static void play(carom_settings settings, keeper keeper)
{
    game game = pile_up(settings, keeper);
    allow_linear_work(&game);
    carom_contacts contacts;
    assert_ok(carom_world_contacts(game.context, game.world, &contacts));
    assert_each_is_with(contacts.pairs, PILE, WITNESS);
    assert_each_is_with(move_and_tick(&game, 0, 0).begin, PILE, WITNESS);

    carom_tick tick = move_and_tick(&game, PILE, 4);
    assert_each_is_with(tick.end, PILE, WITNESS);
    assert_each_is_with(tick.crossed, PILE, WALL);

    /* So few that only their own partners are looked for. */
    tick = move_and_tick(&game, PILE / 7, 2.5f);
    assert_each_is_with(tick.begin, PILE / 7, WALL);
    game_end(&game);
}

TEST(a_pile_costs_linear_work_in_every_kind_of_world)
{
    for (int kind = 0; kind < 6; kind++) {
        carom_settings settings = carom_settings_default(2 + kind % 2);
        settings.index = (carom_index_kind)(kind / 2);
        for (keeper keeper = 0; keeper < KEEPERS; keeper++) play(settings, keeper);
    }
}

TEST(a_pile_is_still_held_to_the_limit)
{
    game game = pile_up(carom_settings_default(2), ONE_GROUP);
    carom_pairs pairs;
    for (uint64_t work = PILE; work <= 100 * PILE; work *= 10) {
        carom_context_set_limits(game.context, (carom_limits){work, SIZE_MAX, SIZE_MAX});
        assert_int_equal(carom_world_pairs(game.context, game.world, &pairs), CAROM_TOO_LARGE);
    }
    game_end(&game);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pile_costs_linear_work_in_every_kind_of_world),
        cmocka_unit_test(a_pile_is_still_held_to_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
