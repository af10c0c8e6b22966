/* Surfaces, any-hit, sweep_many and fast pairs in random worlds, each against a slower way to the
 * same answer. */
#include "support/game.h"

enum { MOST_HITS = 256, VOXELS = GAME_IDS, SEEDS = 6 };

static game random_game(uint64_t seed)
{
    carom_settings settings = carom_settings_default(2 + (int)(seed % 2));
    settings.index = (carom_index_kind)(seed % 3);
    settings.history = 2;
    game game = game_start(settings, seed, NULL);
    game_fill(&game);

    uint32_t cells[8 * 8 * 3];
    for (size_t i = 0; i < sizeof cells / sizeof *cells; i++) cells[i] = rng_below(&game.rng, 3);
    const carom_tile palette[] = {{.shape = {CAROM_SHAPE_BALL, .radius = 1}}};
    carom_body voxels = carom_body_default(VOXELS);
    voxels.shape = (carom_shape){CAROM_SHAPE_TILES,
                                 .size = {8, 8, 3},
                                 .cell = {3, 3, 3},
                                 .cells = cells,
                                 .cell_count = game.dims == 2 ? 64 : 192,
                                 .palette = palette,
                                 .palette_count = 1};
    voxels.angle = seed > 2 ? 0.4f : 0;
    voxels.pos.z = -4;
    assert_ok(carom_world_insert(game.context, game.world, &voxels, 1, 0));
    return game;
}

static size_t cast(game *game, const carom_view *view, carom_raycast ray, carom_ray_mode mode,
                   carom_ray_hit *hits)
{
    carom_ray_hits found;
    ray.mode = mode;
    assert_ok(carom_view_raycast(game->context, view, &ray, NULL, &found));
    assert_in_range(found.count, 0, MOST_HITS);
    for (size_t i = 0; i < found.count; i++) hits[i] = found.hits[i];
    return found.count;
}

static bool holds(game *game, const carom_view *view, carom_id id, const carom_raycast *ray,
                  float t)
{
    carom_probe point = {.type = CAROM_PROBE_POINT,
                         .pos = {ray->origin.x + ray->dir.x * t, ray->origin.y + ray->dir.y * t,
                                 ray->origin.z + ray->dir.z * t}};
    carom_ids found;
    assert_ok(
        carom_view_query(game->context, view, &point, NULL, (carom_query_options){0}, &found));
    for (size_t i = 0; i < found.count; i++) {
        if (found.ids[i] == id) return true;
    }
    return false;
}

static bool is_solid(game *game, const carom_view *view, carom_id id)
{
    carom_body_state state;
    assert_ok(carom_view_get(game->context, view, id, &state));
    carom_shape_type type = state.body.shape.type;
    return type != CAROM_SHAPE_CHAIN && type != CAROM_SHAPE_MESH && type != CAROM_SHAPE_TRIANGLE;
}

/* Entries and exits alternate, and points between them are inside or not as they say. */
static void check_body(game *game, const carom_view *view, const carom_raycast *ray,
                       const carom_ray_hit *first, const carom_ray_hit *hits, size_t count)
{
    bool solid = is_solid(game, view, first->id);
    bool inside = first->normal.x == 0 && first->normal.y == 0 && first->normal.z == 0;
    bool is_met = inside;
    float since = ray->min_t;
    for (size_t i = 0; i <= count; i++) {
        if (i < count && hits[i].id != first->id) continue;
        float until = i < count ? hits[i].t : ray->max_t;
        if (!is_met) assert_near(until, first->t, 1e-5);
        is_met = true;
        if (!solid) return;
        if (until - since > 1e-3) {
            float t = since + (until - since) * rng_real(&game->rng, 0.1, 0.9);
            assert_int_equal(holds(game, view, first->id, ray, t), inside);
        }
        if (i < count) assert_int_equal(hits[i].enters, !inside);
        inside = !inside;
        since = until;
    }
}

static size_t check_ray(game *game, const carom_view *view)
{
    carom_raycast ray = {.origin = random_vec(&game->rng, game->dims, 30), .max_t = 1};
    ray.dir = random_vec(&game->rng, game->dims, 50);
    if (one_in(&game->rng, 2)) ray.min_t = rng_real(&game->rng, 0, 0.5);
    carom_ray_hit firsts[MOST_HITS];
    carom_ray_hit surfaces[MOST_HITS];
    carom_ray_hit some[MOST_HITS];
    size_t bodies = cast(game, view, ray, CAROM_RAY_ALL, firsts);
    size_t count = cast(game, view, ray, CAROM_RAY_SURFACES, surfaces);
    for (size_t i = 0; i < bodies; i++) check_body(game, view, &ray, &firsts[i], surfaces, count);
    for (size_t i = 0; i < count; i++) {
        carom_vec3 normal = surfaces[i].normal;
        assert_true(normal.x * ray.dir.x + normal.y * ray.dir.y + normal.z * ray.dir.z < 0);
        assert_true(surfaces[i].t >= (i ? surfaces[i - 1].t : ray.min_t));
    }
    assert_int_equal(cast(game, view, ray, CAROM_RAY_ANY, some), bodies > 0);
    if (cast(game, view, ray, CAROM_RAY_CLOSEST, some)) assert_int_equal(some->id, firsts->id);

    ray.has_limit = true;
    ray.limit = rng_below(&game->rng, 6);
    size_t kept = cast(game, view, ray, CAROM_RAY_SURFACES, some);
    assert_int_equal(kept, count < ray.limit ? count : ray.limit);
    for (size_t i = 0; i < kept; i++)
        assert_memory_equal(&some[i], &surfaces[i], offsetof(carom_ray_hit, enters));
    return count;
}

TEST(surfaces_bound_what_a_ray_is_in)
{
    size_t crossed = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        game game = random_game(seed);
        carom_tick tick;
        assert_ok(carom_world_tick(game.context, game.world, &tick));
        assert_ok(game_move_some(&game, GAME_IDS - 20));
        const carom_view *past;
        assert_ok(carom_world_rewind(game.context, game.world, 1, false, &past));
        for (int i = 0; i < 200; i++)
            crossed += check_ray(&game, i % 2 ? past : carom_world_now(game.world));
        game_end(&game);
    }
    assert_true(crossed > 3000);
}

/* Triangles that all fill one box, so that its tree cannot tell which comes first. */
static game stack_of_triangles(carom_vec3 axis_scale)
{
    enum { COUNT = 500 };
    static carom_vec3 corners[3 * COUNT];
    static uint32_t indices[3 * COUNT];
    for (uint32_t i = 0; i < 3 * COUNT; i++) {
        uint32_t level = i / 3;
        indices[i] = i;
        corners[i] = (carom_vec3[]){{-9, -9, 9}, {9, -9, 9}, {0, 9, (float)level / COUNT}}[i % 3];
    }
    game game = game_start(carom_settings_default(3), 1, NULL);
    carom_body mesh = carom_body_default(1);
    mesh.shape = (carom_shape){CAROM_SHAPE_MESH, .vertices = corners, .vertex_count = 3 * COUNT,
                               .indices = indices, .index_count = 3 * COUNT};
    mesh.axis_scale = axis_scale;
    assert_ok(carom_world_insert(game.context, game.world, &mesh, 1, 0));
    return game;
}

TEST(any_hit_stops_inside_a_mesh)
{
    game game = stack_of_triangles((carom_vec3){1, 1, 1});
    const carom_view *view = carom_world_now(game.world);
    carom_rays rays = {1, (float[]){0, 0, 20}, (float[]){0, 0, -1}, .max_t = 99,
                       .mode = CAROM_RAY_ANY};
    carom_ray_columns hits;
    carom_context_set_limits(game.context, (carom_limits){400, SIZE_MAX, SIZE_MAX});
    assert_ok(carom_view_raycast_many(game.context, view, &rays, NULL, &hits));
    assert_int_equal(hits.ids[0], 1);
    rays.mode = CAROM_RAY_CLOSEST;
    carom_context_set_limits(game.context, (carom_limits){400, SIZE_MAX, SIZE_MAX});
    assert_int_equal(carom_view_raycast_many(game.context, view, &rays, NULL, &hits),
                     CAROM_TOO_LARGE);
    game_end(&game);
}

TEST(a_mirror_keeps_a_front_on_its_side)
{
    const carom_vec3 scales[] = {{1, 1, 1}, {-1, 1, 1}, {-1, -2, 1}, {1, 1, -1}};
    for (size_t i = 0; i < sizeof scales / sizeof *scales; i++) {
        game game = stack_of_triangles(scales[i]);
        carom_raycast ray = {{0, 0, 20}, {0, 0, -1}, 99, .has_limit = true, .limit = 1};
        carom_ray_hit hit[MOST_HITS];
        assert_int_equal(cast(&game, carom_world_now(game.world), ray, CAROM_RAY_SURFACES, hit), 1);
        assert_int_equal(hit->enters, scales[i].z > 0);
        game_end(&game);
    }
}

static bool can_be_thrown(game *game, carom_id id)
{
    carom_body_state state;
    if (carom_view_get(game->context, carom_world_now(game->world), id, &state)) return false;
    carom_shape_type type = state.body.shape.type;
    return state.body.parent == CAROM_NONE && type != CAROM_SHAPE_NONE && type != CAROM_SHAPE_MESH;
}

static bool touches(game *game, const carom_probe *probe, carom_id id)
{
    carom_ids found;
    assert_ok(carom_view_query(game->context, carom_world_now(game->world), probe, NULL,
                               (carom_query_options){0}, &found));
    for (size_t i = 0; i < found.count; i++) {
        if (found.ids[i] == id) return true;
    }
    return false;
}

TEST(a_thrown_body_stops_where_a_sweep_says_and_touches)
{
    size_t stopped = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        game game = random_game(seed);
        for (carom_id turn = 0; turn < 4 * GAME_IDS; turn++) {
            carom_probe probe = {.type = CAROM_PROBE_BODY, .id = turn % GAME_IDS};
            if (!can_be_thrown(&game, probe.id)) continue;
            carom_id skip = rng_below(&game.rng, GAME_IDS);
            carom_vec3 way = random_vec(&game.rng, game.dims, 30);
            carom_sweep_hit want;
            assert_ok(carom_view_sweep(game.context, carom_world_now(game.world), &probe, way,
                                       &(carom_filter){UINT32_MAX, false, &skip, 1}, &want));
            carom_sweeps sweeps = {1, &probe.id, (float[]){way.x, way.y, way.z}, .skip = &skip};
            carom_sweep_columns got;
            assert_ok(carom_world_sweep_many(game.context, game.world, &sweeps, NULL, &got));
            assert_int_equal(got.ids[0], want.id);
            assert_near(got.t[0], want.id == CAROM_NONE ? 1 : want.t, 0);
            if (want.id == CAROM_NONE || want.t == 0) continue;
            assert_near(got.pos[0], want.pos.x, 1e-4);
            assert_true(touches(&game, &probe, want.id));
            stopped++;
        }
        game_end(&game);
    }
    assert_true(stopped > 100);
}

TEST(a_sweep_many_that_runs_out_of_work_moves_nothing)
{
    game game = random_game(1);
    const carom_view *view = carom_world_now(game.world);
    carom_id ids[GAME_IDS];
    float deltas[3 * GAME_IDS];
    carom_sweeps sweeps = {.ids = ids, .deltas = deltas};
    for (carom_id id = 0; id < GAME_IDS; id++) {
        if (can_be_thrown(&game, id / 2)) ids[sweeps.count++] = id / 2;
    }
    for (size_t i = 0; i < 3 * GAME_IDS; i++) deltas[i] = rng_real(&game.rng, -9, 9);
    uint64_t before = digest_view(game.context, view, 3, 1);
    carom_status status = CAROM_TOO_LARGE;
    for (uint64_t allowed = 100; status == CAROM_TOO_LARGE; allowed *= 2) {
        carom_sweep_columns got;
        carom_context_set_limits(game.context, (carom_limits){allowed, SIZE_MAX, SIZE_MAX});
        status = carom_world_sweep_many(game.context, game.world, &sweeps, NULL, &got);
        carom_context_set_limits(game.context, (carom_limits){UINT64_MAX, SIZE_MAX, SIZE_MAX});
        assert_int_equal(digest_view(game.context, view, 3, 1) != before, status == CAROM_OK);
    }
    assert_ok(status);
    game_end(&game);
}

enum { FLYERS = 80 };

/* Of two cubes of half size 1: 2 if they do not cross, and -1 if it is too near to say. */
static double meeting(const float *from_a, const float *to_a, const float *from_b,
                      const float *to_b, int dims)
{
    double enter = -INFINITY;
    double leave = INFINITY;
    for (int axis = 0; axis < dims; axis++) {
        double apart = from_a[axis] - from_b[axis];
        double speed = to_a[axis] - to_b[axis] - apart;
        enter = fmax(enter, fmin((-2 - apart) / speed, (2 - apart) / speed));
        leave = fmin(leave, fmax((-2 - apart) / speed, (2 - apart) / speed));
    }
    if (fmin(fabs(leave - enter), fmin(fabs(enter), fabs(leave - 1))) < 1e-3) return -1;
    return enter > 0 && enter < leave && leave < 1 ? enter : 2;
}

static size_t check_crossings(const carom_tick *tick, const float *starts, const float *ends,
                              int dims)
{
    size_t next = 0;
    for (int a = 0; a < FLYERS; a++) {
        for (int b = a + 1; b < FLYERS; b++) {
            const carom_id *pair = tick->crossed.ids + 2 * next;
            bool is_listed = next < tick->crossed.count && (int)pair[0] == a && (int)pair[1] == b;
            double got = is_listed ? tick->crossed_t[next++] : 2;
            const float *start = a % 5 ? starts : ends;
            const float *other_start = b % 5 ? starts : ends;
            double want = meeting(start + a * dims, ends + a * dims, other_start + b * dims,
                                  ends + b * dims, dims);
            bool began_touching = true;
            for (int axis = 0; axis < dims; axis++)
                began_touching &= fabsf(starts[a * dims + axis] - starts[b * dims + axis]) <= 2;
            bool is_plain = (a % 5 && b % 5) || (want < 2 && !began_touching);
            if (want >= 0 && is_plain) assert_near(got, want, 1e-3);
        }
    }
    return next;
}

/* Every fifth is not fast, and so is met where it ends. */
TEST(fast_bodies_cross_only_if_they_meet)
{
    size_t crossed = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        carom_settings settings = carom_settings_default(2 + (int)(seed % 2));
        settings.index = (carom_index_kind)(seed % 3);
        game game = game_start(settings, seed, NULL);
        carom_id ids[FLYERS];
        float starts[3 * FLYERS];
        float ends[3 * FLYERS] = {0};
        for (carom_id id = 0; id < FLYERS; id++) {
            carom_body flyer = carom_body_default(ids[id] = id);
            flyer.shape = (carom_shape){CAROM_SHAPE_BOX, .half = {1, 1, 1}};
            flyer.fast = id % 5;
            flyer.layer = 1u << id % 3;
            assert_ok(carom_world_insert(game.context, game.world, &flyer, 1, 0));
        }
        for (int frame = 0; frame < 12; frame++) {
            memcpy(starts, ends, sizeof ends);
            for (int i = 0; i < game.dims * FLYERS; i++) {
                double stride = frame == 0 || (frame + i / game.dims) % 4 == 0 ? 25 : 3;
                ends[i] = 0.9f * ends[i] + rng_real(&game.rng, -stride, stride);
            }
            assert_ok(carom_world_move(game.context, game.world,
                                       (carom_moves){FLYERS, ids, ends, NULL}, 0, NULL));
            carom_tick tick;
            assert_ok(carom_world_tick(game.context, game.world, &tick));
            if (frame) crossed += check_crossings(&tick, starts, ends, game.dims);
        }
        game_end(&game);
    }
    assert_true(crossed > 500);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(surfaces_bound_what_a_ray_is_in),
        cmocka_unit_test(any_hit_stops_inside_a_mesh),
        cmocka_unit_test(a_mirror_keeps_a_front_on_its_side),
        cmocka_unit_test(a_thrown_body_stops_where_a_sweep_says_and_touches),
        cmocka_unit_test(a_sweep_many_that_runs_out_of_work_moves_nothing),
        cmocka_unit_test(fast_bodies_cross_only_if_they_meet),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
