/* Worlds under random writes, against a scan of every body with the narrow phase. */
#include "support/game.h"
#include "world/view.h"

enum { IDS = GAME_IDS + 4, FRAMES = 60, HISTORY = 12 };

/* The bodies of a view that queries can see. */
typedef struct census {
    bool seen[IDS];
    carom_body_state states[IDS];
    placed_shape placed_shapes[IDS];
} census;

static work unlimited = {INT64_MAX};

static void take_census(census *census, carom_context *context, const carom_view *view)
{
    for (carom_id id = 0; id < IDS; id++) {
        census->seen[id] = carom_view_get(context, view, id, &census->states[id]) == CAROM_OK &&
                           census->states[id].body.shape.type != CAROM_SHAPE_NONE;
        if (census->seen[id])
            view_placed_shape(view, view_find(view, id), &unlimited, &census->placed_shapes[id]);
    }
    for (carom_id id = 0; id < IDS; id++) {
        for (carom_id at = id; census->seen[id] && at != CAROM_NONE;
             at = census->states[at].body.parent) {
            census->seen[id] = census->states[at].body.enabled;
        }
    }
}

static bool is_found(const census *census, carom_id id)
{
    return census->seen[id] && census->states[id].body.layer && !census->states[id].body.sensor;
}

static void check_region(game *game, const carom_view *view, const census *census)
{
    carom_vec3 low = random_vec(&game->rng, game->dims, 45);
    carom_probe probe = {.type = CAROM_PROBE_BOX, .box = {low, {low.x + 25, low.y + 9, low.z + 7}}};
    placed_shape box;
    placed_shape_of_corners(&box, game->dims, probe.box);
    carom_ids found;
    assert_ok(carom_view_query(game->context, view, &probe, NULL,
                               (carom_query_options){.sort = true}, &found));
    size_t count = 0;
    for (carom_id id = 0; id < IDS; id++) {
        if (!is_found(census, id) ||
            !view->world->narrow->touches(&box, &census->placed_shapes[id], 0, &unlimited))
            continue;
        assert_true(count < found.count);
        assert_int_equal(found.ids[count++], id);
    }
    assert_int_equal(found.count, count);
}

static void check_ray_and_nearest(game *game, const carom_view *view, const census *census)
{
    const narrow_phase *narrow = view->world->narrow;
    carom_raycast ray = {.origin = random_vec(&game->rng, game->dims, 45), .max_t = INFINITY};
    ray.dir = random_vec(&game->rng, game->dims, 1);
    narrow_ray line = {dvec_of(ray.origin), dvec_of(ray.dir), INFINITY, false, false};
    double first = INFINITY;
    double nearest = INFINITY;
    for (carom_id id = 0; id < IDS; id++) {
        if (!is_found(census, id)) continue;
        narrow_ray_hit hit;
        if (narrow->raycast(&census->placed_shapes[id], &line, &unlimited, &hit))
            first = lesser(first, hit.t);
        dvec closest = narrow->closest(&census->placed_shapes[id], line.origin, &unlimited).point;
        nearest = lesser(nearest, dvec_length(dvec_sub(closest, line.origin)));
    }
    carom_ray_hits hits;
    assert_ok(carom_view_raycast(game->context, view, &ray, NULL, &hits));
    assert_int_equal(hits.count, first < INFINITY);
    if (hits.count) assert_near(hits.hits[0].t, first, 1e-6 * first);
    carom_neighbours near;
    assert_ok(carom_view_nearest(
        game->context, view, &(carom_nearest){ray.origin, 1, INFINITY, .sight = 0}, NULL, &near));
    assert_near(near.neighbours[0].distance, nearest, 1e-5);
}

static void check_queries(game *game, const carom_view *view)
{
    static census bodies;
    take_census(&bodies, game->context, view);
    for (int i = 0; i < 8; i++) check_region(game, view, &bodies);
    for (int i = 0; i < 4; i++) check_ray_and_nearest(game, view, &bodies);
}

static bool descends(const census *census, carom_id id, carom_id ancestor)
{
    while (id != CAROM_NONE && id != ancestor) id = census->states[id].body.parent;
    return id == ancestor;
}

static bool may_pair(const census *census, carom_id a, carom_id b)
{
    const carom_body *first = &census->states[a].body;
    const carom_body *second = &census->states[b].body;
    return census->seen[a] && census->seen[b] && first->layer & second->mask &&
           second->layer & first->mask && !(first->is_static && second->is_static) &&
           !(first->group && first->group == second->group) &&
           !(first->shape.type == CAROM_SHAPE_MESH && second->shape.type == CAROM_SHAPE_MESH) &&
           !descends(census, a, b) && !descends(census, b, a);
}

/* What a game knows from the events alone. */
typedef bool contact_table[IDS][IDS];

static void apply_events(contact_table told, carom_pairs pairs, bool begins)
{
    for (const carom_id *pair = pairs.ids; pair < pairs.ids + 2 * pairs.count; pair += 2) {
        assert_true(pair[0] < pair[1] && told[pair[0]][pair[1]] != begins);
        told[pair[0]][pair[1]] = begins;
    }
}

static void check_contacts(game *game, contact_table told, contact_table before, const bool *same)
{
    static census bodies;
    take_census(&bodies, game->context, carom_world_now(game->world));
    carom_pairs pairs;
    assert_ok(carom_world_pairs(game->context, game->world, &pairs));
    const carom_id *next = pairs.ids;
    for (carom_id a = 0; a < IDS; a++) {
        for (carom_id b = a + 1; b < IDS; b++) {
            const narrow_phase *narrow = game->world->narrow;
            double margin = greater(bodies.states[a].body.margin, bodies.states[b].body.margin);
            bool may = may_pair(&bodies, a, b);
            bool touch = may && narrow->touches(&bodies.placed_shapes[a], &bodies.placed_shapes[b],
                                                0, &unlimited);
            bool held = may && before[a][b] && same[a] && same[b] &&
                        narrow->touches(&bodies.placed_shapes[a], &bodies.placed_shapes[b], margin,
                                        &unlimited);
            if (told[a][b] != (touch || held)) fail_msg("the contact of %u and %u is wrong", a, b);
            if (!touch) continue;
            assert_true(next < pairs.ids + 2 * pairs.count && next[0] == a && next[1] == b);
            next += 2;
        }
    }
    assert_ptr_equal(next, pairs.ids + 2 * pairs.count);
}

/* A body that is inserted anew gets a new place in the order. */
static void note_survivors(const carom_world *world, uint64_t *orders, bool *same)
{
    for (carom_id id = 0; id < IDS; id++) {
        uint32_t slot = world_find(world, id);
        uint64_t order = slot == NO_SLOT ? UINT64_MAX : world_orders(world)[slot];
        same[id] = order == orders[id];
        orders[id] = order;
    }
}

static void for_each_kind_of_world(void (*play)(game *game))
{
    for (int kind = 0; kind < 6; kind++) {
        carom_settings settings = carom_settings_default(2 + kind % 2);
        settings.index = (carom_index_kind)(kind / 2);
        settings.capacity = 4;
        settings.history = HISTORY;
        game game = game_start(settings, (uint64_t)kind, NULL);
        game_fill(&game);
        play(&game);
        game_end(&game);
    }
}

static void play_events(game *game)
{
    contact_table told = {{false}};
    contact_table before;
    uint64_t orders[IDS] = {0};
    bool same[IDS];
    size_t events = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        game_play_frame(game);
        carom_tick tick;
        carom_pairs pairs;
        assert_ok(carom_world_pairs(game->context, game->world, &pairs));
        if (pairs.count > 4 && one_in(&game->rng, 6)) {
            carom_context_set_limits(game->context, (carom_limits){UINT64_MAX, 0, SIZE_MAX});
            assert_ok(carom_world_tick(game->context, game->world, &tick));
            assert_true(tick.overflow &&
                        tick.begin.count + tick.end.count + tick.crossed.count == 0);
            carom_context_set_limits(game->context, (carom_limits){UINT64_MAX, SIZE_MAX, SIZE_MAX});
        }
        assert_ok(carom_world_tick(game->context, game->world, &tick));
        memcpy(before, told, sizeof told);
        apply_events(told, tick.end, false);
        apply_events(told, tick.begin, true);
        note_survivors(game->world, orders, same);
        check_contacts(game, told, before, same);
        check_queries(game, carom_world_now(game->world));
        events += tick.begin.count + tick.end.count;
    }
    assert_true(events > 50);
}

TEST(events_add_up_to_what_a_scan_finds_through_overflows_too)
{
    for_each_kind_of_world(play_events);
}

static const carom_view *rewound(game *game, double at)
{
    const carom_view *view;
    assert_ok(carom_world_rewind(game->context, game->world, at, false, &view));
    return view;
}

static void play_rewinds(game *game)
{
    uint64_t answers[FRAMES + 1];
    for (uint32_t tick = 1; tick <= FRAMES; tick++) {
        carom_tick closed;
        assert_ok(carom_world_tick(game->context, game->world, &closed));
        answers[tick] = digest_view(game->context, carom_world_now(game->world), game->dims, tick);
        for (int i = 0; i < 3; i++) {
            uint32_t at = tick - rng_below(&game->rng, tick < HISTORY ? tick : HISTORY);
            assert_int_equal(digest_view(game->context, rewound(game, at), game->dims, at),
                             answers[at]);
            if (at < tick)
                check_queries(game, rewound(game, at + (double)rng_real(&game->rng, 0.01, 0.99)));
            if (i == 1) game_play_frame(game);
        }
    }
}

TEST(a_past_tick_answers_as_it_did_then_and_a_fraction_as_a_scan_does)
{
    for_each_kind_of_world(play_rewinds);
}

static uint64_t digest_layers(game *game, const carom_view *view, uint32_t mask, uint64_t seed)
{
    uint64_t digest = 0;
    rng rng = {seed};
    const carom_filter filter = {.mask = mask, .sensors = true};
    const carom_probe all = {.type = CAROM_PROBE_BOX, .box = {{-99, -99, -99}, {99, 99, 99}}};
    carom_ids ids;
    assert_ok(carom_view_query(game->context, view, &all, &filter,
                               (carom_query_options){.sort = true}, &ids));
    digest_bytes(&digest, ids.ids, 4 * ids.count);
    carom_raycast ray = {.max_t = INFINITY, .mode = CAROM_RAY_ALL};
    ray.dir = random_vec(&rng, game->dims, 1);
    carom_ray_hits hits;
    assert_ok(carom_view_raycast(game->context, view, &ray, &filter, &hits));
    for (size_t i = 0; i < hits.count; i++)
        digest_bytes(&digest, &hits.hits[i], offsetof(carom_ray_hit, enters));
    return digest;
}

/* Writes come between the rewinds, so an index takes in new layers and new changes by turns. */
static void play_layers(game *game)
{
    static const uint32_t masks[] = {0, 1, 2, 3, UINT32_MAX};
    enum { MASKS = sizeof masks / sizeof *masks };
    uint64_t answers[FRAMES + 1][MASKS];
    for (uint32_t tick = 1; tick <= FRAMES; tick++) {
        carom_tick closed;
        assert_ok(carom_world_tick(game->context, game->world, &closed));
        for (uint32_t i = 0; i < MASKS; i++)
            answers[tick][i] = digest_layers(game, carom_world_now(game->world), masks[i], tick);
        for (int round = 0; round < 4; round++) {
            const uint32_t at = tick - rng_below(&game->rng, tick < 3 ? tick : 3);
            const uint32_t i = rng_below(&game->rng, MASKS);
            const carom_view *view;
            assert_ok(
                carom_world_rewind_layers(game->context, game->world, at, false, masks[i], &view));
            assert_int_equal(digest_layers(game, view, masks[i], at), answers[at][i]);
            if (round % 2) game_play_frame(game);
        }
    }
}

TEST(a_rewind_of_some_layers_finds_all_that_is_on_them)
{
    for_each_kind_of_world(play_layers);
}

static void play_clones(game *game)
{
    for (int frame = 0; frame < 20; frame++) game_play_frame(game);
    uint64_t want = digest_view(game->context, carom_world_now(game->world), game->dims, 1);
    for (int kind = 0; kind < 6; kind++) {
        carom_settings settings = carom_settings_default(game->dims);
        settings.index = (carom_index_kind)(kind / 2);
        settings.simd = kind % 2;
        settings.cell = (float)(kind % 2);
        carom_world *copy;
        assert_ok(carom_world_clone(game->context, game->world, &settings, NULL, &copy));
        assert_int_equal(digest_view(game->context, carom_world_now(copy), game->dims, 1), want);
        carom_world_destroy(copy);
    }
}

TEST(a_clone_answers_alike_under_every_index)
{
    for_each_kind_of_world(play_clones);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_add_up_to_what_a_scan_finds_through_overflows_too),
        cmocka_unit_test(a_past_tick_answers_as_it_did_then_and_a_fraction_as_a_scan_does),
        cmocka_unit_test(a_rewind_of_some_layers_finds_all_that_is_on_them),
        cmocka_unit_test(a_clone_answers_alike_under_every_index),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
