/* Rows of flush blocks, of every kind of shape, turned at random and with the joints that rounding
 * leaves. Whatever meets a joint must answer as if the row were one body. */
#include "support/game.h"

enum { BLOCKS = 8, BULLET = 99, ROUNDS = 100 };

typedef struct row {
    game game;
    double size, angle;
    float tops[BLOCKS];
} row;

static carom_vec3 turned(const row *row, double x, double y, double z)
{
    double c = cos(row->angle);
    double s = sin(row->angle);
    return (carom_vec3){(float)(c * x - s * y), (float)(s * x + c * y),
                        row->game.dims == 3 ? (float)z : 0};
}

/* Each reaches from y = -2 to its top, and 2 each way in z. */
static void add_block(row *row, carom_id number, uint32_t kind)
{
    float w = (float)row->size;
    float h = row->tops[number] + 2;
    const carom_vec2 notched[] = {{0, 0}, {w / 2, 0.5f}, {w, 0}, {w, h}, {0, h}};
    const carom_vec2 square[] = {{0, 0}, {w, 0}, {w, h}, {0, h}};
    const carom_vec3 corners[] = {{0, 0, 0}, {w, 0, 0}, {w, h, 0}, {0, h, 0},
                                  {0, 0, 4}, {w, 0, 4}, {w, h, 4}, {0, h, 4}};
    static const uint32_t sides_and_top[] = {0, 3, 7, 0, 7, 4, 1, 2, 6, 1, 6, 5, 3, 2, 6, 3, 6, 7};
    const carom_shape shapes[2][4] = {{{CAROM_SHAPE_BOX, .half = {w / 2, h / 2, 0}},
                                       {CAROM_SHAPE_TILES, .size = {1, 1, 1}, .cell = {w, h, 4},
                                        .cells = (uint32_t[]){1}, .cell_count = 1},
                                       {CAROM_SHAPE_POLYGON, .points = square, .point_count = 4},
                                       {CAROM_SHAPE_POLYGON, .points = notched, .point_count = 5}},
                                      {{CAROM_SHAPE_BOX, .half = {w / 2, h / 2, 2}},
                                       {CAROM_SHAPE_TILES, .size = {1, 1, 1}, .cell = {w, h, 4},
                                        .cells = (uint32_t[]){1}, .cell_count = 1},
                                       {CAROM_SHAPE_HULL, .vertices = corners, .vertex_count = 8},
                                       {CAROM_SHAPE_MESH, .vertices = corners, .vertex_count = 8,
                                        .indices = sides_and_top, .index_count = 18}}};
    carom_body block = carom_body_default(number * 5 % BLOCKS);
    block.shape = shapes[row->game.dims - 2][kind];
    double x = (4 + number) * row->size;
    block.pos = kind ? turned(row, x, -2, -2) : turned(row, x + w / 2, h / 2 - 2, 0);
    block.angle = (float)row->angle;
    block.rotation = (carom_quat){0, 0, (float)sin(row->angle / 2), (float)cos(row->angle / 2)};
    block.is_static = true;
    assert_ok(carom_world_insert(row->game.context, row->game.world, &block, 1, 0));
}

static row row_of(uint64_t seed, bool is_level)
{
    carom_settings settings = carom_settings_default(2 + (int)(seed % 2));
    settings.index = (carom_index_kind)(seed % 3);
    row row = {.game = game_start(settings, seed, NULL)};
    rng *rng = &row.game.rng;
    row.size = rng_real(rng, 0.5, 3);
    row.angle = one_in(rng, 3) ? 0 : rng_real(rng, -3, 3);
    for (carom_id i = 0; i < BLOCKS; i++) {
        row.tops[i] = is_level ? 0 : (float)rng_below(rng, 3) / 2;
        add_block(&row, i, rng_below(rng, 4));
    }
    return row;
}

static carom_sweep_hit sweep_point(row *row, carom_vec3 from, carom_vec3 delta)
{
    carom_sweep_hit hit;
    carom_probe point = {.type = CAROM_PROBE_POINT, .pos = from};
    assert_ok(carom_view_sweep(row->game.context, carom_world_now(row->game.world), &point, delta,
                               NULL, &hit));
    return hit;
}

static void assert_on_top(const row *row, carom_id id, float t, carom_vec3 normal, double want_t)
{
    carom_vec3 up = turned(row, 0, 1, 0);
    assert_int_not_equal(id, CAROM_NONE);
    assert_near(t, want_t, 1e-3);
    assert_near(normal.x * up.x + normal.y * up.y, 1, 1e-4);
}

TEST(a_shot_at_a_joint_meets_the_top)
{
    static const double leans[] = {0, 1, -1, 0.05, -0.002, 20};
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        row row = row_of(seed, true);
        for (int i = 0; i < 6 * (BLOCKS - 1); i++) {
            int joint = 5 + i / 6;
            double lean = leans[i % 6];
            double drift = i % 4 == 1 ? 0.5 : 0;
            carom_vec3 from = turned(&row, joint * row.size + lean, 1, drift);
            carom_vec3 way = turned(&row, -2 * lean, -2, -2 * drift);
            carom_sweep_hit hit = sweep_point(&row, from, way);
            assert_on_top(&row, hit.id, hit.t, hit.normal, 0.5);
            carom_sweep_hit again = sweep_point(&row, hit.pos, way);
            assert_on_top(&row, again.id, again.t, again.normal, 0);
            carom_vec3 back = {-way.x, -way.y, -way.z};
            assert_int_equal(sweep_point(&row, hit.pos, back).id, CAROM_NONE);
            if (lean == 0) continue;

            carom_ray_hits hits;
            carom_raycast ray = {.origin = from, .dir = way, .max_t = INFINITY};
            assert_ok(carom_view_raycast(row.game.context, carom_world_now(row.game.world), &ray,
                                         NULL, &hits));
            assert_int_equal(hits.count, 1);
            assert_on_top(&row, hits.hits->id, hits.hits->t, hits.hits->normal, 0.5);
        }
        game_end(&row.game);
    }
}

static bool has_mesh(row *row, int block)
{
    carom_body_state state;
    assert_ok(carom_view_get(row->game.context, carom_world_now(row->game.world),
                             (carom_id)block * 5 % BLOCKS, &state));
    return state.body.shape.type == CAROM_SHAPE_MESH;
}

TEST(a_point_that_runs_down_a_step_stops_at_its_foot)
{
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        row row = row_of(seed, false);
        for (int joint = 1; joint < BLOCKS; joint++) {
            /* The rim of a triangle is a hit by itself. */
            if (has_mesh(&row, joint - 1) || has_mesh(&row, joint)) continue;
            double foot = fminf(row.tops[joint - 1], row.tops[joint]);
            carom_vec3 from = turned(&row, (4 + joint) * row.size, 2, 0);
            carom_vec3 end = turned(&row, (4 + joint) * row.size, -6, 0);
            carom_sweep_hit hit = sweep_point(&row, from, turned(&row, 0, -8, 0));
            assert_on_top(&row, hit.id, hit.t, hit.normal, (2 - foot) / 8);

            carom_body bullet = carom_body_default(BULLET);
            bullet.shape.type = CAROM_SHAPE_BALL;
            bullet.pos = from;
            bullet.fast = true;
            carom_context *context = row.game.context;
            assert_ok(carom_world_insert(context, row.game.world, &bullet, 1, CAROM_REPLACE));
            assert_ok(carom_world_move(
                context, row.game.world,
                (carom_moves){1, &bullet.id, (float[]){end.x, end.y, end.z}, NULL}, 0, NULL));
            carom_tick tick;
            assert_ok(carom_world_tick(context, row.game.world, &tick));
            assert_int_equal(tick.crossed.count, 2);
            assert_near(tick.crossed_t[0], (2 - foot) / 8, 1e-3);
        }
        game_end(&row.game);
    }
}

TEST(running_along_the_top_is_no_hit)
{
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        row row = row_of(seed, true);
        bool any_mesh = false;
        for (int i = 0; i < BLOCKS; i++) any_mesh |= has_mesh(&row, i);
        carom_vec3 joint = turned(&row, 6 * row.size, 0, 0);
        if (!any_mesh) {
            assert_int_equal(sweep_point(&row, turned(&row, 0, 0, 0), turned(&row, 50, 0, 0)).id,
                             CAROM_NONE);
            assert_int_equal(sweep_point(&row, joint, turned(&row, 2, 0, 1)).id, CAROM_NONE);
            assert_int_equal(sweep_point(&row, joint, turned(&row, 0, 0, 1)).id, CAROM_NONE);
        }
        game_end(&row.game);
    }
}

static void add_box(game *game, carom_id id, float x, float y)
{
    carom_body box = carom_body_default(id);
    box.shape = (carom_shape){CAROM_SHAPE_BOX, .half = {1, 1, 1}};
    box.pos = (carom_vec3){x, y, 0};
    assert_ok(carom_world_insert(game->context, game->world, &box, 1, 0));
}

TEST(corners_that_touch_let_nothing_through)
{
    const carom_vec3 ways[] = {{4, -4, 0}, {0, -4, 0}, {4, 0, 0}, {-1, 3, 0}};
    for (int dims = 2; dims <= 3; dims++) {
        row row = {.game = game_start(carom_settings_default(dims), 1, NULL)};
        add_box(&row.game, 1, 9, 9);
        add_box(&row.game, 2, 11, 11);
        for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
            carom_vec3 way = ways[i];
            carom_sweep_hit hit = sweep_point(&row, (carom_vec3){10 - way.x, 10 - way.y, 0},
                                              (carom_vec3){2 * way.x, 2 * way.y, 0});
            assert_int_not_equal(hit.id, CAROM_NONE);
            assert_near(hit.t, 0.5, 1e-4);
            for (int push = 0; push < 20; push++) {
                hit = sweep_point(&row, hit.pos, way);
                assert_int_not_equal(hit.id, CAROM_NONE);
                assert_near(hit.t, 0, 1e-4);
            }
            carom_vec3 back = {-way.x, -way.y, 0};
            assert_int_equal(sweep_point(&row, hit.pos, back).id, CAROM_NONE);
        }
        game_end(&row.game);
    }
}

/* A wall that the ray skims lies within a few eps of the corner that it hits. That wall's surface
 * is met far from there, if at all. */
TEST(a_skimmed_neighbour_does_not_move_a_hit_off_its_body)
{
    game game = game_start(carom_settings_default(2), 9, NULL);
    const carom_view *view = carom_world_now(game.world);
    const double eps = 4100 * 0x1p-20;
    size_t hits = 0;
    for (int round = 0; round < 20000; round++) {
        carom_body walls[] = {carom_body_default(1), carom_body_default(2)};
        walls[0].shape = (carom_shape){CAROM_SHAPE_BOX, .half = {5, 0.5f, 0}};
        walls[0].angle = rng_real(&game.rng, -3, 3);
        float c = cosf(walls[0].angle), s = sinf(walls[0].angle);
        walls[0].pos = (carom_vec3){4000 + 5 * c - s / 2, 4000 + 5 * s + c / 2, 0};
        walls[1].shape = (carom_shape){CAROM_SHAPE_BOX, .half = {20, 0.5f, 0}};
        walls[1].angle = rng_real(&game.rng, -0.004, 0.004);
        walls[1].pos = (carom_vec3){4000, 3999.5f - rng_real(&game.rng, 0, 6 * eps), 0};
        assert_ok(carom_world_insert(game.context, game.world, walls, 2, CAROM_REPLACE));
        const carom_raycast ray = {
            {3990, 4000 + rng_real(&game.rng, 0, 4 * eps), 0}, {1, 0, 0}, .max_t = 100};
        carom_ray_hits found;
        assert_ok(carom_view_raycast(game.context, view, &ray, NULL, &found));
        if (found.count == 0 || found.hits[0].id != 1) continue;
        hits++;
        const carom_nearest nearest = {.point = found.hits[0].point, .k = 1, .max_distance = 100};
        const carom_filter only_first = {1, .exclude = &walls[1].id, .exclude_count = 1};
        carom_neighbours near;
        assert_ok(carom_view_nearest(game.context, view, &nearest, &only_first, &near));
        assert_near(near.neighbours[0].distance, 0, 2 * eps);
    }
    assert_true(hits > 5000);
    game_end(&game);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_shot_at_a_joint_meets_the_top),
        cmocka_unit_test(a_point_that_runs_down_a_step_stops_at_its_foot),
        cmocka_unit_test(running_along_the_top_is_no_hit),
        cmocka_unit_test(a_skimmed_neighbour_does_not_move_a_hit_off_its_body),
        cmocka_unit_test(corners_that_touch_let_nothing_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
