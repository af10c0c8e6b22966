/* A world whose history is trimmed answers as its untrimmed twin does, for the ticks that it keeps.
 */
#include "support/allocator.h"
#include "support/game.h"

enum { HISTORY = 10, FRAMES = 80 };

static uint64_t digest_at(game *game, double at)
{
    const carom_view *view;
    carom_tick tick;
    assert_ok(carom_world_rewind(game->context, game->world, at, false, &view));
    uint64_t digest = digest_view(game->context, view, game->dims, 1);
    assert_ok(carom_world_events(game->context, game->world, (uint64_t)at, &tick));
    digest_tick(&digest, &tick);
    return digest;
}

static void trim(game *game, const ledger *ledger, uint32_t keep)
{
    const carom_stats before = carom_world_stats(game->world);
    const struct ledger held = *ledger;
    const size_t freed = carom_world_trim_history(game->world, keep);
    const carom_stats after = carom_world_stats(game->world);
    assert_int_equal(freed, before.memory - after.memory);
    assert_int_equal(freed, held.bytes - ledger->bytes);
    assert_int_equal(ledger->calls, held.calls);

    const uint64_t had = before.tick - before.oldest_tick + 1;
    const uint64_t wanted = keep ? keep : 1;
    assert_int_equal(after.tick - after.oldest_tick + 1, had < wanted ? had : wanted);
    assert_true(had <= wanted || freed > 0);
}

static void play_twins(int dims)
{
    ledger ledger = {0};
    const carom_allocator allocator = ledger_allocator(&ledger);
    carom_settings settings = carom_settings_default(dims);
    settings.history = HISTORY;
    game twins[] = {game_start(settings, 7, &allocator), game_start(settings, 7, NULL)};
    rng rng = {3};
    for (int i = 0; i < 2; i++) game_fill(&twins[i]);
    assert_int_equal(carom_world_trim_history(twins[0].world, 1), 0);

    for (int frame = 1; frame <= FRAMES; frame++) {
        for (int i = 0; i < 2; i++) {
            assert_ok(carom_world_tick(twins[i].context, twins[i].world, &(carom_tick){0}));
            game_play_frame(&twins[i]);
        }
        if (frame <= FRAMES - HISTORY && one_in(&rng, 4)) {
            trim(&twins[0], &ledger, rng_below(&rng, HISTORY + 2));
        }
        const double oldest = (double)carom_world_stats(twins[0].world).oldest_tick;
        const double at = oldest + rng_below(&rng, 2 * (uint32_t)(frame - oldest) + 1) / 2.0;
        assert_int_equal(digest_at(&twins[0], oldest), digest_at(&twins[1], oldest));
        assert_int_equal(digest_at(&twins[0], at), digest_at(&twins[1], at));
        const carom_view *view;
        assert_int_equal(
            carom_world_rewind(twins[0].context, twins[0].world, oldest - 0.5, false, &view),
            CAROM_EXPIRED);
    }
    assert_int_equal(carom_world_stats(twins[0].world).oldest_tick, FRAMES - HISTORY + 1);
    for (int i = 0; i < 2; i++) game_end(&twins[i]);
    assert_int_equal(ledger.bytes, 0);
}

TEST(the_newest_ticks_stay_right_and_the_history_fills_again)
{
    play_twins(2);
    play_twins(3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_newest_ticks_stay_right_and_the_history_fills_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
