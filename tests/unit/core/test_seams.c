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

/* ---- Gaps ---- */

enum { GAP_KINDS = 8 };

/* Each reaches from -1 to 1 in x, and touches both of those planes at the origin's height. The flat
 * ones lie across the y axis. */
static carom_shape gap_shape(int dims, int kind)
{
    static const carom_vec2 notched[] = {{-1, -1}, {0, 0}, {1, -1}, {1, 1}, {-1, 1}};
    static const carom_vec2 line[] = {{-1, 0}, {0, 0.5f}, {1, 0}};
    static const carom_vec3 sheet[] = {{-1, 0, -1}, {1, 0, -1}, {1, 0, 1}, {-1, 0, 1}};
    static const carom_vec3 wedge[] = {{-1, 1, -1}, {1, 1, -1},  {1, 1, 1},
                                       {-1, 1, 1},  {-1, -1, 0}, {1, -1, 0}};
    static const uint32_t quad[] = {0, 1, 2, 0, 2, 3}, cells[] = {1, 1, 1, 1};
    static const float heights[4];
    const carom_shape shapes[GAP_KINDS][2] = {
        {{CAROM_SHAPE_BOX, .half = {1, 1, 0}}, {CAROM_SHAPE_BOX, .half = {1, 1, 1}}},
        {{CAROM_SHAPE_BALL, .radius = 1}, {CAROM_SHAPE_BALL, .radius = 1}},
        {{CAROM_SHAPE_CAPSULE, .radius = 1, .b = {0, -1, 0}},
         {CAROM_SHAPE_CAPSULE, .radius = 1, .b = {0, -1, 0}}},
        {{CAROM_SHAPE_POLYGON, .points = notched, .point_count = 5},
         {CAROM_SHAPE_HULL, .vertices = wedge, .vertex_count = 6}},
        {{CAROM_SHAPE_CHAIN, .points = line, .point_count = 3},
         {CAROM_SHAPE_MESH, .vertices = sheet, .vertex_count = 4, .indices = quad,
          .index_count = 6}},
        {{CAROM_SHAPE_SEGMENT, .a = {-1, 0, 0}, .b = {1, 0, 0}},
         {CAROM_SHAPE_CYLINDER, .radius = 1, .a = {-1, 0, 0}, .b = {1, 0, 0}}},
        {{CAROM_SHAPE_TILES, .size = {2, 2, 1}, .cell = {1, 1, 2}, .cells = cells, .cell_count = 4},
         {CAROM_SHAPE_TILES, .size = {2, 2, 1}, .cell = {1, 1, 2}, .cells = cells,
          .cell_count = 4}},
        {{CAROM_SHAPE_BOX, .half = {1, 3, 0}},
         {CAROM_SHAPE_HEIGHTFIELD, .size = {2, 2}, .cell = {2, 2}, .heights = heights,
          .height_count = 4}}};
    return shapes[kind][dims - 2];
}

static void add_beside_gap(row *row, carom_id id, int kind, double x)
{
    carom_body body = carom_body_default(id);
    body.shape = gap_shape(row->game.dims, kind);
    bool is_tiles = body.shape.type == CAROM_SHAPE_TILES;
    bool is_grid = is_tiles || body.shape.type == CAROM_SHAPE_HEIGHTFIELD;
    body.pos = is_grid ? turned(row, x - 1, is_tiles ? -1 : 0, -1) : turned(row, x, 0, 0);
    body.angle = (float)row->angle;
    body.rotation = (carom_quat){0, 0, (float)sin(row->angle / 2), (float)cos(row->angle / 2)};
    body.is_static = id % 2;
    assert_ok(carom_world_insert(row->game.context, row->game.world, &body, 1, CAROM_REPLACE));
}

static size_t count_hits(row *row, carom_raycast ray, carom_ray_hit *first)
{
    carom_ray_hits hits;
    const carom_filter walls = {.mask = 1};
    assert_ok(carom_view_raycast(row->game.context, carom_world_now(row->game.world), &ray, &walls,
                                 &hits));
    if (hits.count) *first = hits.hits[0];
    return hits.count;
}

static bool sees_across(row *row, carom_vec3 from, carom_vec3 to)
{
    carom_body ends[] = {carom_body_default(10), carom_body_default(11)};
    ends[0].pos = from;
    ends[1].pos = to;
    ends[1].shape.type = CAROM_SHAPE_BALL;
    ends[0].layer = ends[1].layer = 2;
    assert_ok(carom_world_insert(row->game.context, row->game.world, ends, 2, CAROM_REPLACE));
    const carom_sight sight = carom_sight_default(&ends[0].id, 1, 1);
    carom_sightings found;
    assert_ok(carom_view_visible(row->game.context, carom_world_now(row->game.world), &sight,
                                 &(carom_filter){.mask = 2}, &found));
    return found.seen.id_count;
}

/* Alone or among many, it stops where a swept point does. */
static void assert_rays_stop(row *row, carom_raycast ray, const carom_sweep_hit *swept)
{
    carom_ray_hit hit = {0};
    assert_int_equal(count_hits(row, ray, &hit), 1);
    assert_near(hit.t, swept->t, 0.01);

    enum { MANY = 16 };
    const int dims = row->game.dims;
    float origins[3 * MANY], dirs[3 * MANY];
    for (int i = 0; i < MANY; i++) {
        memcpy(origins + (ptrdiff_t)i * dims, &ray.origin, (size_t)dims * sizeof(float));
        memcpy(dirs + (ptrdiff_t)i * dims, &ray.dir, (size_t)dims * sizeof(float));
    }
    const carom_rays rays = {.count = MANY, .origins = origins, .dirs = dirs, .max_t = ray.max_t};
    carom_ray_columns found;
    assert_ok(carom_view_raycast_many(row->game.context, carom_world_now(row->game.world), &rays,
                                      &(carom_filter){.mask = 1}, &found));
    assert_int_equal(found.ids[MANY - 1], hit.id);
    assert_near(found.t[MANY - 1], hit.t, 1e-6);
}

TEST(a_ray_goes_down_a_gap_only_if_it_is_wider_than_eps)
{
    const double seam = 100, eps = seam * 0x1p-20;
    for (uint64_t round = 0; round < 8 * GAP_KINDS * GAP_KINDS; round++) {
        row row = {.game = game_start(carom_settings_default(2 + (int)(round % 2)), round, NULL)};
        row.angle = round / 2 % 2 ? rng_real(&row.game.rng, -3, 3) : 0;
        const bool is_flush = round / 4 % 2;
        const double gap = is_flush ? 0.5 * eps : 24 * eps;
        add_beside_gap(&row, 1, (int)(round / 8 % GAP_KINDS), seam - 1 - gap / 2);
        add_beside_gap(&row, 2, (int)(round / 8 / GAP_KINDS), seam + 1 + gap / 2);
        carom_raycast ray = {turned(&row, seam, 5, 0), turned(&row, 0, -10, 0), .max_t = INFINITY};
        carom_sweep_hit swept = sweep_point(&row, ray.origin, ray.dir);
        assert_int_equal(swept.id != CAROM_NONE, is_flush);
        assert_int_equal(sees_across(&row, ray.origin, turned(&row, seam, -5, 0)), !is_flush);

        carom_ray_hit hit;
        if (is_flush) assert_rays_stop(&row, ray, &swept);
        ray.mode = is_flush ? CAROM_RAY_ALL : CAROM_RAY_CLOSEST;
        if (row.angle == 0) assert_int_equal(count_hits(&row, ray, &hit), 0);
        ray.mode = CAROM_RAY_CLOSEST;
        ray.max_t = 0.1f;
        assert_int_equal(count_hits(&row, ray, &hit), 0);
        game_end(&row.game);
    }
}

/* The index gives the static side of the gap and the posts behind it before the other side. They
 * stand clear of the ray, or so near that it may be grazing each. */
TEST(a_gap_stays_closed_however_much_else_the_ray_passes)
{
    enum { POSTS = 40 };
    const double seam = 100, eps = seam * 0x1p-20;
    for (uint64_t round = 0; round < 8 * GAP_KINDS; round++) {
        row row = {.game = game_start(carom_settings_default(2 + (int)(round % 2)), round, NULL)};
        row.angle = rng_real(&row.game.rng, 0.5, 1);
        const bool is_flush = round / 2 % 2;
        const double gap = is_flush ? 0.5 * eps : 24 * eps;
        const double clearance = round / 4 % 2 ? 0.05 : 50 * eps;
        add_beside_gap(&row, 1, (int)(round / 8), seam - 1 - gap / 2);
        for (carom_id i = 0; i < POSTS; i++) {
            carom_body post = carom_body_default(100 + i);
            post.shape =
                (carom_shape){CAROM_SHAPE_CAPSULE, .radius = 0.25f, .b = turned(&row, 2, 0, 0)};
            post.pos = turned(&row, seam + 0.25 + clearance, -4.0 - i, 0);
            post.is_static = true;
            assert_ok(carom_world_insert(row.game.context, row.game.world, &post, 1, 0));
        }
        add_beside_gap(&row, 2, (int)rng_below(&row.game.rng, GAP_KINDS), seam + 1 + gap / 2);
        const carom_raycast ray = {turned(&row, seam, 5, 0), turned(&row, 0, -50, 0),
                                   .max_t = INFINITY};
        const carom_sweep_hit swept = sweep_point(&row, ray.origin, ray.dir);
        assert_int_equal(swept.id != CAROM_NONE, is_flush);
        assert_int_equal(sees_across(&row, ray.origin, turned(&row, seam, -45, 0)), !is_flush);
        carom_ray_hit hit;
        assert_int_equal(count_hits(&row, ray, &hit), is_flush);
        if (is_flush) assert_rays_stop(&row, ray, &swept);
        game_end(&row.game);
    }
}

/* The bullet comes down the seam of two boxes that move as one, and may be slower than they are. */
TEST(fast_bodies_that_move_as_one_form_a_seam)
{
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        game game = game_start(carom_settings_default(2 + (int)(seed % 2)), seed, NULL);
        const float sideways = (float)rng_below(&game.rng, 9) - 4;
        const float rise = (float)rng_below(&game.rng, 20) + 0.5f;
        const bool parts = seed % 5 == 0;
        carom_body bodies[] = {carom_body_default(1), carom_body_default(2),
                               carom_body_default(BULLET)};
        const carom_vec3 starts[] = {{9, 0, 0}, {11, 0, 0}, {10, 6, 0}};
        const carom_vec3 ways[] = {
            {sideways, rise, 0}, {sideways + parts, rise, 0}, {sideways, rise - 10, 0}};
        for (int i = 0; i < 3; i++) {
            bodies[i].shape = (carom_shape){CAROM_SHAPE_BOX, .half = {1, 1, 1}};
            if (i == 2) bodies[i].shape = (carom_shape){CAROM_SHAPE_BALL, .radius = 0};
            bodies[i].pos = starts[i];
            bodies[i].fast = true;
        }
        assert_ok(carom_world_insert(game.context, game.world, bodies, 3, 0));
        for (int i = 0; i < 3; i++) {
            const float end[] = {starts[i].x + ways[i].x, starts[i].y + ways[i].y, 0};
            assert_ok(carom_world_move(game.context, game.world,
                                       (carom_moves){1, &bodies[i].id, end, NULL}, 0, NULL));
        }
        carom_tick tick;
        assert_ok(carom_world_tick(game.context, game.world, &tick));
        assert_int_equal(tick.crossed.count, parts ? 0 : 2);
        for (size_t i = 0; i < tick.crossed.count; i++) assert_near(tick.crossed_t[i], 0.5, 1e-3);
        game_end(&game);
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
        cmocka_unit_test(a_ray_goes_down_a_gap_only_if_it_is_wider_than_eps),
        cmocka_unit_test(a_gap_stays_closed_however_much_else_the_ray_passes),
        cmocka_unit_test(fast_bodies_that_move_as_one_form_a_seam),
        cmocka_unit_test(corners_that_touch_let_nothing_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
