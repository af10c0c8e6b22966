/* Worlds that sort their bulk moves, against a twin on the quadtree, which never does. */
#include <stdlib.h>

#include "support/game.h"
#include "world/world.h"

enum { MOVERS = 420, STATICS = 180, BODIES = MOVERS + STATICS, PROBES = 150, FRAMES = 12 };
enum { VECTOR, PORTABLE, REFERENCE, WORLDS };

typedef struct scenery {
    float unit, offset;
    float width, height; /* half of each, in units */
    bool on_lattice;     /* so that many shapes touch exactly */
    bool has_boxes, has_keys, has_strays;
} scenery;

typedef struct triplets {
    scenery scenery;
    rng rng;
    game games[WORLDS];
} triplets;

static float draw_length(triplets *all, float low, float high)
{
    float units = rng_real(&all->rng, low, high);
    return (all->scenery.on_lattice ? roundf(2 * units) / 2 : units) * all->scenery.unit;
}

static carom_vec3 draw_place(triplets *all)
{
    const scenery *scenery = &all->scenery;
    float spread = scenery->has_strays && one_in(&all->rng, 100) ? 1e4f : 1;
    float x = draw_length(all, -scenery->width, scenery->width) * spread + scenery->offset;
    float y = draw_length(all, -scenery->height, scenery->height) * spread - scenery->offset;
    return (carom_vec3){x, y, 0};
}

static carom_body draw_body(triplets *all, carom_id id)
{
    rng *rng = &all->rng;
    carom_body body = carom_body_default(id);
    if (all->scenery.has_keys && one_in(rng, 3)) body = random_body(rng, 2, id);
    if (body.parent == id) body.parent = CAROM_NONE;
    if (body.parent == CAROM_NONE) body.pos = draw_place(all);
    body.is_static = id >= MOVERS && id < BODIES;
    if (body.is_static) body.ttl = 0;
    if (body.shape.type != CAROM_SHAPE_NONE && one_in(rng, 2)) return body;

    float largest = one_in(rng, 16) ? 25 : 2;
    bool is_box = (all->scenery.has_boxes || body.is_static) && !one_in(rng, 3);
    body.shape = (carom_shape){.type = is_box ? CAROM_SHAPE_BOX : CAROM_SHAPE_BALL};
    body.shape.radius = body.shape.half.x = draw_length(all, 0, largest);
    body.shape.half.y = draw_length(all, 0, 2);
    body.angle = body.is_static && !all->scenery.on_lattice ? rng_real(rng, -4, 4) : 0;
    body.fast = one_in(rng, 8);
    return body;
}

static void put(triplets *all, carom_id id)
{
    carom_body body = draw_body(all, id);
    for (game *game = all->games; game < all->games + WORLDS; game++) {
        carom_world_insert(game->context, game->world, &body, 1, CAROM_REPLACE);
    }
}

/* Some ids come twice, and some are gone. */
static void move(triplets *all, uint32_t count, bool turns)
{
    static carom_id ids[MOVERS];
    static float pos[2 * MOVERS];
    static float angles[MOVERS];
    for (uint32_t i = 0; i < count; i++) {
        ids[i] = count < MOVERS ? rng_below(&all->rng, MOVERS) : i;
        carom_vec3 place = draw_place(all);
        memcpy(pos + (size_t)2 * i, &place, 2 * sizeof *pos);
        angles[i] = one_in(&all->rng, 4) ? 1 : 0;
    }
    const carom_moves moves = {count, ids, pos, turns ? angles : NULL};
    for (game *game = all->games; game < all->games + WORLDS; game++) {
        assert_ok(carom_world_move(game->context, game->world, moves, CAROM_SKIP_MISSING, NULL));
    }
}

typedef struct questions {
    float boxes[4 * PROBES], circles[3 * PROBES], origins[2 * PROBES], dirs[2 * PROBES];
    carom_id skip[PROBES];
    carom_rays rays;
    carom_filter filter;
    uint64_t seed;
} questions;

static void draw_questions(triplets *all, questions *asked)
{
    rng *rng = &all->rng;
    for (size_t i = 0; i < PROBES; i++) {
        carom_vec3 at = draw_place(all);
        float size = draw_length(all, 0, one_in(rng, 20) ? 300 : 12);
        float height = draw_length(all, 0, 12);
        memcpy(asked->boxes + 4 * i, (float[]){at.x, at.y, at.x + size, at.y + height}, 16);
        memcpy(asked->circles + 3 * i, (float[]){at.x, at.y, size}, 12);
        memcpy(asked->origins + 2 * i, (float[]){one_in(rng, 20) ? -9e5f : at.x, at.y}, 8);
        for (size_t axis = 0; axis < 2; axis++) {
            asked->dirs[2 * i + axis] = one_in(rng, 5) ? 0 : draw_length(all, -2, 2);
        }
        asked->skip[i] = rng_below(rng, BODIES);
    }
    asked->rays = (carom_rays){.count = PROBES, .origins = asked->origins, .dirs = asked->dirs};
    asked->rays.max_t = one_in(rng, 2) ? INFINITY : 30;
    asked->rays.min_t = one_in(rng, 4) ? 2 : 0;
    asked->rays.skip_inside = one_in(rng, 2);
    asked->rays.skip = one_in(rng, 3) ? asked->skip : NULL;
    asked->filter = (carom_filter){.mask = one_in(rng, 3) ? rng_below(rng, 4) : UINT32_MAX};
    asked->filter.sensors = one_in(rng, 2);
    asked->seed = rng_next(rng);
}

/* Of what every index must agree on, and of what may depend on the index but not on the kernels. */
typedef struct digests {
    uint64_t answers, order;
} digests;

static void digest_lists(digests *digests, carom_id_lists lists)
{
    digest_bytes(&digests->order, lists.ids, 4 * lists.id_count);
    const carom_id *id = lists.ids;
    for (size_t i = 0; i < PROBES; i++) {
        uint64_t sum = lists.counts[i];
        for (const carom_id *end = id + lists.counts[i]; id < end; id++)
            sum += rng_next(&(rng){*id});
        digest_bytes(&digests->answers, &sum, sizeof sum);
    }
}

static void digest_answers(digests *digests, game *game, const carom_view *view,
                           const questions *asked)
{
    carom_context *context = game->context;
    carom_id_lists lists;
    assert_ok(carom_view_query_boxes(context, view, asked->boxes, PROBES, &asked->filter, &lists));
    digest_lists(digests, lists);
    assert_ok(
        carom_view_query_balls(context, view, asked->circles, PROBES, &asked->filter, &lists));
    digest_lists(digests, lists);

    carom_rays rays = asked->rays;
    carom_ray_columns hits;
    assert_ok(carom_view_raycast_many(context, view, &rays, &asked->filter, &hits));
    digest_bytes(&digests->answers, hits.ids, sizeof(carom_id[PROBES]));
    digest_bytes(&digests->answers, hits.t, sizeof(float[PROBES]));
    digest_bytes(&digests->answers, hits.normals, sizeof(float[2 * PROBES]));
    rays.mode = CAROM_RAY_ANY;
    assert_ok(carom_view_raycast_many(context, view, &rays, &asked->filter, &hits));
    digest_bytes(&digests->order, hits.ids, sizeof(carom_id[PROBES]));
    for (size_t i = 0; i < PROBES; i++)
        digests->answers = 3 * digests->answers + (hits.ids[i] == CAROM_NONE);

    for (size_t i = 0; i < PROBES; i += 5) {
        const float *box = asked->boxes + 4 * i;
        const carom_probe probe = {.type = CAROM_PROBE_BOX,
                                   .box = {{box[0], box[1], 0}, {box[2], box[3], 0}}};
        carom_ids ids;
        assert_ok(carom_view_query(context, view, &probe, NULL, (carom_query_options){.sort = true},
                                   &ids));
        digest_bytes(&digests->answers, ids.ids, 4 * ids.count);
        const carom_raycast ray = {.origin = vec_of_column(asked->origins + 2 * i, 2),
                                   .dir = vec_of_column(asked->dirs + 2 * i, 2),
                                   .max_t = rays.max_t,
                                   .mode = i % 2 ? CAROM_RAY_ALL : CAROM_RAY_CLOSEST};
        carom_ray_hits all;
        assert_ok(carom_view_raycast(context, view, &ray, NULL, &all));
        digest_bytes(&digests->answers, all.hits, all.count * sizeof *all.hits);
    }
    digest_queries(&digests->answers, context, view, 2, &(rng){asked->seed});
}

static void compare(triplets *all, bool looks_back)
{
    static questions asked;
    draw_questions(all, &asked);
    digests got[WORLDS] = {{0}};
    for (int i = 0; i < WORLDS; i++) {
        game *game = &all->games[i];
        carom_pairs pairs;
        assert_ok(carom_world_pairs(game->context, game->world, &pairs));
        digest_bytes(&got[i].answers, pairs.ids, 8 * pairs.count);
        carom_tick tick;
        assert_ok(carom_world_tick(game->context, game->world, &tick));
        digest_tick(&got[i].answers, &tick);
        const carom_view *view = carom_world_now(game->world);
        if (looks_back)
            assert_ok(
                carom_world_rewind(game->context, game->world, (double)tick.tick - 1, true, &view));
        digest_answers(&got[i], game, view, &asked);
    }
    assert_int_equal(got[VECTOR].answers, got[REFERENCE].answers);
    assert_int_equal(got[PORTABLE].answers, got[REFERENCE].answers);
    assert_int_equal(got[VECTOR].order, got[PORTABLE].order);
}

static void begin(triplets *all, scenery scenery, uint64_t seed, carom_index_kind index)
{
    *all = (triplets){.scenery = scenery, .rng = {seed}};
    for (int i = 0; i < WORLDS; i++) {
        carom_settings settings = carom_settings_default(2);
        settings.history = 2;
        settings.simd = i != PORTABLE;
        settings.index = i == REFERENCE ? CAROM_INDEX_QUADTREE : index;
        all->games[i] = game_start(settings, 0, NULL);
    }
    for (carom_id id = 0; id < BODIES; id++) put(all, id);
}

static void end(triplets *all)
{
    for (int i = 0; i < WORLDS; i++) game_end(&all->games[i]);
}

static void play(scenery scenery, uint64_t seed)
{
    triplets all;
    const carom_index_kind kind = seed % 4 == 3 ? CAROM_INDEX_GRID : CAROM_INDEX_AUTO;
    begin(&all, scenery, seed, kind);
    const broadphase *index = &all.games[VECTOR].world->index;
    int copies = 0;
    for (int frame = 0; frame < FRAMES; frame++) {
        move(&all, frame % 4 == 3 ? MOVERS - 1 : MOVERS, frame % 4 == 3);
        assert_true(index->sorted_movers.count > MOVERS / 8);
        if (frame % 3 == 2) move(&all, frame == 5 ? MOVERS / 4 : 9, false);
        for (int i = 0; frame % 2 && i < 5; i++) put(&all, rng_below(&all.rng, MOVERS));
        if (frame == 7) put(&all, MOVERS);
        copies += broadphase_has_tree_copy(index);
        compare(&all, frame % 5 == 4);
    }
    assert_true(scenery.has_keys || kind == CAROM_INDEX_GRID || copies > FRAMES / 2);
    end(&all);
}

TEST(answers_are_those_of_the_quadtree)
{
    static const scenery sceneries[] = {
        {1, 0, 60, 60, .on_lattice = false},
        {1, 0, 40, 40, .on_lattice = true},
        {1, 0, 40, 40, .on_lattice = true, .has_boxes = true},
        {1, 0, 60, 60, .has_boxes = true, .has_keys = true},
        {1, 0, 60, 60, .has_keys = true, .has_strays = true},
        {32, 4e6f, 50, 50, .on_lattice = true, .has_boxes = true},
        {1, 1e6f, 50, 50, .has_boxes = true},
        {1e-5f, 0, 60, 60, .has_boxes = true},
        {1, 0, 900, 0, .has_boxes = true},
        {1, 0, 0, 900, .on_lattice = true},
    };
    const char *seeds = getenv("CAROM_SEEDS");
    const size_t count = sizeof sceneries / sizeof *sceneries;
    for (uint64_t seed = 0; seed < (seeds ? strtoul(seeds, NULL, 10) : count); seed++) {
        play(sceneries[seed % count], seed + seed / count);
    }
}

/* ---- Small steps ---- */

/* Bodies with ids from BODIES on, which move each frame, mostly at a steady pace. */
typedef struct herd {
    uint32_t count;
    carom_id *ids;
    float *pos, *steps;
    uint32_t repeats; /* ids that come twice, up to REPEATS */
} herd;

enum { REPEATS = 4 };

static herd gather_herd(triplets *all, uint32_t count, float pace)
{
    herd herd = {count, calloc(count + REPEATS, sizeof(carom_id)),
                 calloc(count + REPEATS, sizeof(float[2])), calloc(count, sizeof(float[2])),
                 REPEATS};
    for (size_t i = 0; i < count; i++) {
        put(all, herd.ids[i] = BODIES + (carom_id)i);
        carom_vec3 place = draw_place(all);
        memcpy(herd.pos + 2 * i, &place, sizeof(float[2]));
        for (size_t axis = 0; axis < 2; axis++)
            herd.steps[2 * i + axis] = draw_length(all, -pace, pace);
    }
    for (carom_id id = 0; id < MOVERS; id++) {
        for (game *game = all->games; game < all->games + WORLDS; game++) {
            assert_ok(carom_world_remove(game->context, game->world, &id, 1, 0, NULL));
        }
    }
    return herd;
}

static void free_herd(herd *herd)
{
    free(herd->ids);
    free(herd->pos);
    free(herd->steps);
}

/* Some of the first `leapers` leap. The ids that come twice take a second step, or step back from
 * a leap. Returns whether the move kept the grid's order. */
static bool step_herd(triplets *all, herd *herd, uint32_t leapers)
{
    for (size_t i = 0; i < (size_t)2 * herd->count; i++) herd->pos[i] += herd->steps[i];
    for (size_t i = 0; i < REPEATS; i++) {
        herd->ids[herd->count + i] = herd->ids[i];
        for (size_t j = 2 * i; j < 2 * i + 2; j++)
            herd->pos[(size_t)2 * herd->count + j] = herd->pos[j] + herd->steps[j];
    }
    for (size_t i = 0; i < leapers; i += 1 + rng_below(&all->rng, 3)) {
        carom_vec3 place = draw_place(all);
        memcpy(herd->pos + 2 * i, &place, sizeof(float[2]));
    }
    const carom_moves moves = {herd->count + herd->repeats, herd->ids, herd->pos, NULL};
    const unsigned options = CAROM_SKIP_MISSING | (leapers ? CAROM_TELEPORT : 0);
    for (game *game = all->games; game < all->games + WORLDS; game++) {
        assert_ok(carom_world_move(game->context, game->world, moves, options, NULL));
    }
    memcpy(herd->pos, herd->pos + (size_t)2 * herd->count, sizeof(float[2 * REPEATS]));
    return all->games[VECTOR].world->index.sorted_movers.layout.levels[0].drift > 0;
}

TEST(small_steps_need_no_sort_and_change_no_answer)
{
    static const scenery sceneries[] = {
        {1, 0, 100, 100, .on_lattice = false},
        {1, 0, 130, 130, .on_lattice = true},
        {1, 0, 130, 130, .on_lattice = true, .has_boxes = true},
        {1, 0, 100, 100, .has_boxes = true, .has_strays = true},
        {1, 1e6f, 100, 100, .has_boxes = true},
        {1e-5f, 0, 100, 100, .has_boxes = true},
        {1, 0, 9000, 0, .has_boxes = true},
        {1, 0, 0, 9000, .on_lattice = false},
    };
    const char *seeds = getenv("CAROM_SEEDS");
    const size_t count = sizeof sceneries / sizeof *sceneries;
    for (uint64_t seed = 0; seed < (seeds ? strtoul(seeds, NULL, 10) : count); seed++) {
        const scenery scenery = sceneries[seed % count];
        triplets all;
        begin(&all, scenery, seed, CAROM_INDEX_AUTO);
        herd herd = gather_herd(&all, 700, scenery.on_lattice ? 0.6f : 0.2f);
        herd.repeats = (seed + seed / 2) % 2 ? REPEATS : 0;
        int refits = 0;
        for (int frame = 0; frame < 2 * FRAMES; frame++) {
            refits += step_herd(&all, &herd, frame == 0);
            if (frame % 7 == 5) put(&all, BODIES + rng_below(&all.rng, herd.count));
            compare(&all, frame % 5 == 4);
        }
        assert_in_range(refits, FRAMES / 2, 2 * FRAMES - 4);
        free_herd(&herd);
        end(&all);
    }
}

TEST(a_large_world_leaves_a_few_that_leap_to_the_grid_hash)
{
    triplets all;
    begin(&all, (scenery){1, 0, 900, 900, .has_boxes = true}, 1, CAROM_INDEX_AUTO);
    herd herd = gather_herd(&all, 24000, 0.3f);
    const broadphase *index = &all.games[VECTOR].world->index;
    int with_strays = 0;
    for (int frame = 0; frame < 8; frame++) {
        const bool kept_order = step_herd(&all, &herd, frame == 6 ? 2000 : 20);
        with_strays += kept_order && index->grid.pool.count > 0;
        assert_true(frame != 6 || !kept_order);
        const carom_id gone = BODIES + 100 + (carom_id)frame;
        for (game *game = all.games; game < all.games + WORLDS; game++) {
            assert_ok(carom_world_remove(game->context, game->world, &gone, 1, 0, NULL));
        }
        compare(&all, false);
    }
    assert_true(with_strays >= 3);
    free_herd(&herd);
    end(&all);
}

/* While the two grids differ in that, each move would copy the statics anew. */
TEST(the_first_sensor_gives_the_movers_filters_at_their_next_move)
{
    triplets all;
    begin(&all, (scenery){1, 0, 100, 100, .has_boxes = true}, 1, CAROM_INDEX_AUTO);
    herd herd = gather_herd(&all, 700, 0.01f);
    step_herd(&all, &herd, 0);
    assert_true(step_herd(&all, &herd, 0));
    carom_body sensor = draw_body(&all, MOVERS);
    sensor.sensor = true;
    for (game *game = all.games; game < all.games + WORLDS; game++) {
        assert_ok(carom_world_insert(game->context, game->world, &sensor, 1, CAROM_REPLACE));
    }
    step_herd(&all, &herd, 0);
    assert_true(step_herd(&all, &herd, 0));
    assert_true(broadphase_pairs_with_copy(&all.games[VECTOR].world->index));
    compare(&all, false);
    free_herd(&herd);
    end(&all);
}

TEST(the_few_that_stay_when_most_go_are_not_sought_among_vacancies)
{
    triplets all;
    begin(&all, (scenery){1, 0, 100, 100, .has_boxes = true}, 1, CAROM_INDEX_AUTO);
    herd herd = gather_herd(&all, 2000, 0.2f);
    step_herd(&all, &herd, 0);
    for (game *game = all.games; game < all.games + WORLDS; game++) {
        assert_ok(carom_world_remove(game->context, game->world, herd.ids, 1900, 0, NULL));
    }
    const sorted_layout *layout = &all.games[VECTOR].world->index.sorted_movers.layout;
    assert_int_equal(layout->levels[layout->level_count - 1].end, 100);
    compare(&all, false);
    free_herd(&herd);
    end(&all);
}

TEST(a_pile_goes_back_to_the_grid_hash_until_it_has_spread)
{
    triplets all;
    begin(&all, (scenery){1, 0, 60, 60, .has_boxes = true}, 1, CAROM_INDEX_AUTO);
    const sorted_grid *sorted = &all.games[VECTOR].world->index.sorted_movers;
    move(&all, MOVERS, false);
    all.scenery.width = all.scenery.height = 0;
    move(&all, MOVERS, false);
    assert_int_equal(sorted->count, 0);
    all.scenery.width = all.scenery.height = 60;
    move(&all, MOVERS, false);
    compare(&all, false);
    for (int i = 0; i < 20; i++) move(&all, MOVERS, false);
    assert_int_equal(sorted->count, MOVERS);
    compare(&all, false);
    end(&all);
}

TEST(a_pile_in_each_round_does_not_lengthen_the_pause)
{
    triplets all;
    begin(&all, (scenery){1, 0, 60, 60, .has_boxes = true}, 1, CAROM_INDEX_AUTO);
    const sorted_grid *sorted = &all.games[VECTOR].world->index.sorted_movers;
    for (int round = 0; round < 3; round++) {
        all.scenery.width = all.scenery.height = 0;
        move(&all, MOVERS, false);
        all.scenery.width = all.scenery.height = 60;
        for (int i = 0; i < 30; i++) move(&all, MOVERS, false);
        assert_int_equal(sorted->count, MOVERS);
    }
    end(&all);
}

/* Nested scales put the balls beyond float's range, where no index holds them. */
TEST(a_bulk_move_takes_in_bodies_that_it_brings_into_range)
{
    enum { COUNT = 150, ANCESTORS = 3 };
    game game = game_start(carom_settings_default(2), 1, NULL);
    for (carom_id i = 0; i < ANCESTORS; i++) {
        carom_body body = carom_body_default(COUNT + i);
        body.parent = i ? body.id - 1 : CAROM_NONE;
        body.scale.x = body.scale.y = i ? 1e9f : 6;
        assert_ok(carom_world_insert(game.context, game.world, &body, 1, 0));
    }
    carom_id ids[COUNT];
    for (carom_id id = 0; id < COUNT; id++) {
        carom_body body = carom_body_default(ids[id] = id);
        body.shape = (carom_shape){CAROM_SHAPE_BALL, .radius = 1e-18f};
        body.parent = COUNT + ANCESTORS - 1;
        body.pos = (carom_vec3){1e9f, 1e9f, 0};
        assert_ok(carom_world_insert(game.context, game.world, &body, 1, 0));
    }
    assert_int_equal(broadphase_mover_count(&game.world->index), 0);

    const float pos[2 * COUNT] = {0};
    assert_ok(
        carom_world_move(game.context, game.world, (carom_moves){COUNT, ids, pos, NULL}, 0, NULL));
    carom_pairs pairs;
    assert_ok(carom_world_pairs(game.context, game.world, &pairs));
    assert_int_equal(pairs.count, COUNT * (COUNT - 1) / 2);
    game_end(&game);
}

TEST(a_batch_with_many_hits_is_cut_short_and_loses_none)
{
    enum { COUNT = 3000 };
    game game = game_start(carom_settings_default(2), 1, NULL);
    static carom_id ids[COUNT];
    static float pos[2 * COUNT];
    for (carom_id id = 0; id < COUNT; id++) {
        carom_body body = carom_body_default(ids[id] = id);
        body.shape = (carom_shape){CAROM_SHAPE_BALL, .radius = id % 50 ? 1 : 60};
        assert_ok(carom_world_insert(game.context, game.world, &body, 1, 0));
    }
    for (size_t i = 0; i < (size_t)2 * COUNT; i++) pos[i] = rng_real(&game.rng, 0, 500);
    assert_ok(
        carom_world_move(game.context, game.world, (carom_moves){COUNT, ids, pos, NULL}, 0, NULL));
    float circles[3 * PROBES] = {0};
    for (size_t i = 0; i < PROBES; i++) circles[3 * i + 2] = 1000;
    const carom_view *now = carom_world_now(game.world);
    carom_id_lists lists;
    assert_ok(carom_view_query_balls(game.context, now, circles, PROBES, NULL, &lists));
    for (size_t i = 0; i < PROBES; i++) assert_int_equal(lists.counts[i], COUNT);

    carom_context_set_limits(game.context, (carom_limits){COUNT, SIZE_MAX, SIZE_MAX});
    assert_int_equal(carom_view_query_balls(game.context, now, circles, PROBES, NULL, &lists),
                     CAROM_TOO_LARGE);
    carom_context_set_limits(game.context, (carom_limits){COUNT / 2, SIZE_MAX, SIZE_MAX});
    carom_pairs pairs;
    assert_int_equal(carom_world_pairs(game.context, game.world, &pairs), CAROM_TOO_LARGE);
    game_end(&game);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_are_those_of_the_quadtree),
        cmocka_unit_test(small_steps_need_no_sort_and_change_no_answer),
        cmocka_unit_test(a_large_world_leaves_a_few_that_leap_to_the_grid_hash),
        cmocka_unit_test(the_first_sensor_gives_the_movers_filters_at_their_next_move),
        cmocka_unit_test(the_few_that_stay_when_most_go_are_not_sought_among_vacancies),
        cmocka_unit_test(a_pile_goes_back_to_the_grid_hash_until_it_has_spread),
        cmocka_unit_test(a_pile_in_each_round_does_not_lengthen_the_pause),
        cmocka_unit_test(a_bulk_move_takes_in_bodies_that_it_brings_into_range),
        cmocka_unit_test(a_batch_with_many_hits_is_cut_short_and_loses_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
