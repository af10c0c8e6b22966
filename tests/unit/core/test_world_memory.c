/* What worlds do with memory: running out of it, and not asking for it. */
#include "support/allocator.h"
#include "support/game.h"

static uint64_t digest_world(carom_context *observer, carom_world *world, int dims)
{
    uint64_t digest = digest_view(observer, carom_world_now(world), dims, 1);
    carom_stats stats = carom_world_stats(world);
    carom_pairs touching;
    assert_ok(carom_world_touching(observer, world, CAROM_NONE, &touching));
    digest_bytes(&digest, touching.ids, 8 * touching.count);
    return digest + stats.bodies + 1000 * stats.tick;
}

static carom_status act(game *game, int step, uint64_t *told)
{
    if (step % 6 == 4) {
        const carom_view *view;
        double at = (double)carom_world_stats(game->world).tick - 1.5;
        return carom_world_rewind(game->context, game->world, at, true, &view);
    }
    if (step % 6 != 5) return game_write(game);
    carom_tick tick;
    carom_status status = carom_world_tick(game->context, game->world, &tick);
    if (status == CAROM_OK) digest_tick(told, &tick);
    return status;
}

/* Each call is refused its first allocation, then its second, and so on until it succeeds. It must
 * end up where a twin that never ran short does. */
TEST(a_call_that_runs_out_of_memory_changes_nothing)
{
    carom_context *observer = carom_context_create(NULL);
    size_t refusals = 0;
    for (int dims = 2; dims <= 3; dims++) {
        ledger ledger = {0};
        carom_allocator allocator = ledger_allocator(&ledger);
        carom_settings settings = carom_settings_default(dims);
        settings.history = 4;
        game starved = game_start(settings, 7, &allocator);
        game twin = game_start(settings, 7, NULL);
        uint64_t told[2] = {0, 0};
        for (int step = 0; step < 400; step++) {
            uint64_t before = digest_world(observer, twin.world, dims);
            rng dice = twin.rng;
            carom_status want = act(&twin, step, &told[0]);
            carom_status got = CAROM_OUT_OF_MEMORY;
            for (size_t allowed = 0; got == CAROM_OUT_OF_MEMORY; allowed++) {
                if (allowed) assert_int_equal(digest_world(observer, starved.world, dims), before);
                carom_context_trim(starved.context, 0);
                ledger.fail_from = ledger.calls + allowed + 1;
                starved.rng = dice;
                got = act(&starved, step, &told[1]);
                refusals += got == CAROM_OUT_OF_MEMORY;
            }
            assert_int_equal(got, want);
            assert_int_equal(told[1], told[0]);
        }
        assert_int_equal(digest_world(observer, starved.world, dims),
                         digest_world(observer, twin.world, dims));
        game_end(&starved);
        game_end(&twin);
        assert_int_equal(ledger.bytes, 0);
    }
    assert_true(refusals > 1000);
    carom_context_destroy(observer);
}

enum { CROWD = 2000 };

static game crowd(const carom_allocator *allocator, uint32_t history, carom_id *ids, float *pos)
{
    carom_settings settings = carom_settings_default(2);
    settings.history = history;
    game game = game_start(settings, 1, allocator);
    for (carom_id id = 0; id < CROWD; id++) {
        carom_body body = carom_body_default(id);
        body.shape = (carom_shape){.type = CAROM_SHAPE_BALL, .radius = 1};
        body.pos = random_vec(&game.rng, 2, 220);
        ids[id] = id;
        pos[(size_t)2 * id] = body.pos.x;
        pos[(size_t)2 * id + 1] = body.pos.y;
        assert_ok(carom_world_insert(game.context, game.world, &body, 1, 0));
    }
    return game;
}

/* The first `count` bodies step out and back, so the game repeats every other tick. */
static void pace(game *game, const carom_id *ids, float *pos, size_t count, int ticks)
{
    for (int tick = 0; tick < ticks; tick++) {
        for (size_t i = 0; i < count; i++) pos[2 * i] += (tick % 2 ? -0.5f : 0.5f) * (float)(i % 5);
        assert_ok(carom_world_move(game->context, game->world, (carom_moves){count, ids, pos, NULL},
                                   0, NULL));
        carom_tick closed;
        assert_ok(carom_world_tick(game->context, game->world, &closed));
    }
}

TEST(a_steady_tick_allocates_nothing)
{
    ledger ledger = {0};
    carom_allocator allocator = ledger_allocator(&ledger);
    carom_id ids[CROWD];
    float pos[2 * CROWD];
    game game = crowd(&allocator, 5, ids, pos);
    for (int round = 0; round < 60; round++) {
        if (round == 30) ledger.calls = 0;
        pace(&game, ids, pos, CROWD, 2);
        const carom_view *view;
        assert_ok(carom_world_rewind(game.context, game.world, 2 * round - 0.5, true, &view));
        carom_ray_columns hits;
        assert_ok(carom_view_raycast_many(
            game.context, view, &(carom_rays){100, pos, pos + 200, .max_t = 1, .skip_inside = true},
            NULL, &hits));
    }
    assert_int_equal(ledger.calls, 0);
    game_end(&game);
}

TEST(a_remove_is_refused_before_it_gathers_any_body)
{
    ledger ledger = {0};
    carom_allocator allocator = ledger_allocator(&ledger);
    carom_id ids[CROWD];
    float pos[2 * CROWD];
    game game = crowd(&allocator, 5, ids, pos);
    ids[CROWD - 1] = CAROM_NONE - 1;
    carom_context_trim(game.context, 0);
    ledger.fail_from = 1;
    assert_int_equal(carom_world_remove(game.context, game.world, ids, CROWD, 0, NULL),
                     CAROM_UNKNOWN_ID);
    game_end(&game);
}

TEST(history_holds_only_the_bodies_that_moved)
{
    carom_id ids[CROWD];
    float pos[2 * CROWD];
    game game = crowd(NULL, 20, ids, pos);
    pace(&game, ids, pos, CROWD, 44);
    size_t busy = carom_world_stats(game.world).history_memory;
    assert_in_range(busy, 16 * CROWD * 19, 32 * CROWD * 20);
    pace(&game, ids, pos, 0, 44);
    assert_in_range(carom_world_stats(game.world).history_memory, 0, 21 * 1024);
    game_end(&game);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_that_runs_out_of_memory_changes_nothing),
        cmocka_unit_test(a_steady_tick_allocates_nothing),
        cmocka_unit_test(a_remove_is_refused_before_it_gathers_any_body),
        cmocka_unit_test(history_holds_only_the_bodies_that_moved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
