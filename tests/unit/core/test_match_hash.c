/* A long scripted match, with every result whose order the contract fixes hashed and pinned. Any
 * compiler, processor, index and kernel must give these bits, and tuning must never change them.
 *
 * The script draws one number a statement and calls nothing of libm, so it is the same everywhere.
 */
#include "support/game.h"

enum { WALL = 1, WALKER = 2, SHOT = 4, INTEREST = 8, PROP = 16 };
enum { TICKS = 240, HISTORY = 12, SIDE = 40, RAYS = 24 };
enum { WALKERS = 12, SHOTS = 60, PROPS = 150, WALLS = 60 };
enum {
    FIRST_SENSOR = 100,
    FIRST_SHOT = 200,
    FIRST_PROP = 1000,
    FIRST_WALL = 2000,
    MAP = 2900,
    LIFT = 2901,
    FIRST_TILE = 3000
};

typedef struct match {
    game game;
    uint64_t hash;
    uint64_t tick;
    carom_vec3 walkers[WALKERS], headings[WALKERS];
    carom_vec3 shots[SHOTS], speeds[SHOTS];
    carom_vec3 props[PROPS];

    /* Shows that the script still reaches what it is meant to. */
    struct {
        size_t grounded, bumps, begun, ended, crossed, expired, ray_hits, sweep_hits, overlaps;
        size_t pushed;
    } seen;
} match;

/* ---- Hashing ---- */

/* FNV-1a over words of 32 bits: ids, counts and floats. */
static void note(match *match, const void *words, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const char *)words + at, sizeof word);
        match->hash = (match->hash ^ word) * 0x100000001B3u;
        match->hash ^= match->hash >> 32;
    }
}

static void note_list(match *match, const void *items, size_t count, size_t item_size)
{
    note(match, &(uint32_t){(uint32_t)count}, sizeof(uint32_t));
    note(match, items, count * item_size);
}

static void note_pairs(match *match, carom_pairs pairs)
{
    note_list(match, pairs.ids, pairs.count, 2 * sizeof(carom_id));
}

/* ---- The level, with y up ---- */

static carom_vec3 add(carom_vec3 a, carom_vec3 b)
{
    return (carom_vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static void put(const match *match, float *column, size_t row, carom_vec3 vec)
{
    memcpy(column + row * (size_t)match->game.dims, &vec, (size_t)match->game.dims * sizeof(float));
}

static carom_vec3 draw(match *match, float reach)
{
    return random_vec(&match->game.rng, match->game.dims, reach);
}

static carom_vec3 anywhere(match *match)
{
    return add(draw(match, SIDE), (carom_vec3){0, SIDE, 0});
}

static void insert(match *match, carom_body body)
{
    assert_ok(carom_world_insert(match->game.context, match->game.world, &body, 1, CAROM_REPLACE));
}

static carom_body body_at(carom_id id, uint32_t layer, carom_vec3 pos, carom_shape shape)
{
    carom_body body = carom_body_default(id);
    body.layer = layer;
    body.pos = pos;
    body.shape = shape;
    return body;
}

static carom_shape ball(float radius)
{
    return (carom_shape){.type = CAROM_SHAPE_BALL, .radius = radius};
}

static carom_shape box(float x, float y, float z)
{
    return (carom_shape){.type = CAROM_SHAPE_BOX, .half = {x, y, z}};
}

static carom_body rotated(match *match, carom_body body)
{
    body.angle = rng_real(&match->game.rng, -4, 4);
    body.rotation = random_rotation(&match->game.rng);
    return body;
}

static void add_hill(match *match, carom_id id)
{
    enum { SAMPLES = 12 };
    float heights[SAMPLES * SAMPLES];
    uint8_t materials[(SAMPLES - 1) * (SAMPLES - 1)];
    for (size_t i = 0; i < SAMPLES * SAMPLES; i++) heights[i] = rng_real(&match->game.rng, 0, 1);
    for (size_t i = 0; i < sizeof materials; i++) materials[i] = (uint8_t)i;
    const carom_shape field = {CAROM_SHAPE_HEIGHTFIELD,
                               .size = {SAMPLES, SAMPLES},
                               .cell = {2.5f, 3, 0},
                               .heights = heights,
                               .height_count = SAMPLES * SAMPLES,
                               .holes = (const uint32_t[]){5, 60},
                               .hole_count = 2,
                               .materials = {materials, sizeof materials, 1}};
    carom_body hill = body_at(id, WALL, (carom_vec3){-20, 0, -15}, field);
    hill.is_static = true;
    insert(match, hill);
}

enum { MAP_CELLS = 20 * 6 * 4 };

/* Blocks, ledges and balls. Each tick changes a cell, and halfway through the map tilts. */
static void add_map(match *match)
{
    static const carom_tile palette[] = {{.one_way = {0, 1, 0}},
                                         {.shape = {CAROM_SHAPE_BALL, .radius = 0.5f}}};
    const bool is_3d = match->game.dims == 3;
    uint32_t cells[MAP_CELLS];
    for (size_t i = 0; i < MAP_CELLS; i++) {
        cells[i] = one_in(&match->game.rng, 3) ? rng_below(&match->game.rng, 6) : 0;
    }
    const carom_shape tiles = {CAROM_SHAPE_TILES,       .size = {20, is_3d ? 6 : 24, 4},
                               .cell = {1.1f, 1.3f, 3}, .cells = cells,
                               .cell_count = MAP_CELLS, .palette = palette,
                               .palette_count = 2};
    carom_body map = body_at(MAP, WALL, (carom_vec3){2, 0, -6}, tiles);
    map.is_static = true;
    insert(match, map);
}

static void edit_map(match *match)
{
    const uint32_t part = rng_below(&match->game.rng, MAP_CELLS);
    const uint32_t value = rng_below(&match->game.rng, 4);
    const carom_tile_edit edit = {&part, 1, .values = &value, .value_count = 1};
    assert_ok(carom_world_set_tiles(match->game.context, match->game.world, MAP, &edit, NULL));
    if (match->tick != TICKS / 2) return;
    const carom_moves tilt = {1, &(carom_id){MAP}, NULL, (float[]){0.2f, 0.1f, 0, 1}};
    assert_ok(carom_world_move(match->game.context, match->game.world, tilt, 0, NULL));
}

static void build_level(match *match)
{
    rng *rng = &match->game.rng;
    for (int i = 0; i <= SIDE; i++) {
        carom_vec3 pos = {(float)(2 * i - SIDE), i % 7 == 3 ? -0.75f : -1, 0};
        carom_body tile = body_at(FIRST_TILE + (carom_id)i, WALL, pos, box(1, 1, SIDE));
        tile.is_static = true;
        insert(match, tile);
    }
    for (carom_id i = 0; i < WALLS; i++) {
        carom_body wall = body_at(FIRST_WALL + i, WALL, anywhere(match), box(4, 0.25f, 6));
        if (i % 3 == 0) wall.shape = random_shape(rng, match->game.dims);
        if (i % 4) wall = rotated(match, wall);
        if (i % 8 == 0) wall.one_way.y = 1;
        wall.is_static = true;
        insert(match, wall);
    }
    if (match->game.dims == 3) add_hill(match, FIRST_WALL + WALLS);
    add_map(match);
}

static void spawn_prop(match *match, carom_id number)
{
    rng *rng = &match->game.rng;
    match->props[number] = anywhere(match);
    carom_body prop = body_at(FIRST_PROP + number, PROP, match->props[number], ball(0.75f));
    if (number % 3 == 0) prop.shape = random_shape(rng, match->game.dims);
    if (number % 6 == 0) prop = rotated(match, prop);
    if (number % 15 == 0) prop.scale = (carom_vec3){1.5f, 0.5f, 1};
    if (prop.shape.type == CAROM_SHAPE_HULL) prop.axis_scale = (carom_vec3){-0.5f, 1, 1.5f};
    if (number % 10 == 1) prop.ttl = 5 + rng_below(rng, 40);
    insert(match, prop);
}

static void spawn_players(match *match)
{
    const carom_shape capsule = {
        .type = CAROM_SHAPE_CAPSULE, .a = {0, -0.5f, 0}, .b = {0, 0.5f, 0}, .radius = 0.4f};
    static const carom_vec3 gem[] = {{0, -1, 0},    {0, 1, 0},    {0.5f, 0, 0},
                                     {-0.5f, 0, 0}, {0, 0, 0.5f}, {0, 0, -0.5f}};
    const carom_shape shapes[] = {
        capsule,
        box(0.4f, 0.9f, 0.4f),
        ball(0.5f),
        {CAROM_SHAPE_CYLINDER, 0.4f, .a = {0, -0.9f, 0}, .b = {0, 0.9f, 0}},
        {CAROM_SHAPE_HULL, .vertices = gem, .vertex_count = 6}};
    const carom_id kinds = match->game.dims == 2 ? 3 : 5;
    for (carom_id i = 0; i < WALKERS; i++) {
        match->walkers[i] = anywhere(match);
        insert(match, body_at(i, WALKER, match->walkers[i], shapes[i % kinds]));
        carom_body sensor = body_at(FIRST_SENSOR + i, INTEREST, (carom_vec3){0, 1, 0}, ball(8));
        sensor.parent = i;
        sensor.sensor = true;
        sensor.margin = 1.5f;
        insert(match, sensor);
    }
    for (carom_id i = 0; i < SHOTS; i++) {
        carom_body shot = body_at(FIRST_SHOT + i, SHOT, match->shots[i],
                                  i % 4 ? ball(0.1f) : box(0.2f, 0.1f, 0.1f));
        shot.fast = true;
        shot.group = 1;
        insert(match, shot);
    }
}

/* ---- Moving ---- */

static void walk(match *match)
{
    carom_id ids[WALKERS];
    float deltas[3 * WALKERS];
    for (carom_id i = 0; i < WALKERS; i++) {
        carom_vec3 *heading = &match->headings[i];
        if (one_in(&match->game.rng, 20)) *heading = draw(match, 0.7f);
        if (match->walkers[i].x * heading->x > 0.2f * SIDE) heading->x = -heading->x;
        heading->y = heading->y > -1 ? heading->y - 0.05f : -1;
        ids[i] = i;
        put(match, deltas, i, *heading);
    }

    carom_slide_options options = carom_slide_options_default();
    options.mask = WALL | WALKER | PROP;
    options.up.y = match->tick % 50 < 40 ? 1 : 0;
    options.max_slope = 0.8f;
    options.step_height = 0.3f;
    options.snap = 0.3f;
    options.drop = match->tick % 30 == 0;
    options.dt = (float)(match->tick % 2);
    const carom_slide *slides;
    assert_ok(carom_world_slide(match->game.context, match->game.world, ids, deltas, WALKERS,
                                &options, &slides));
    for (size_t i = 0; i < WALKERS; i++) {
        match->walkers[i] = slides[i].pos;
        note(match, &slides[i].pos, sizeof slides[i].pos);
        note(match, &slides[i].velocity, sizeof slides[i].velocity);
        note_list(match, slides[i].pushed_by, slides[i].pushed_by_count, sizeof(carom_id));
        note(match, &slides[i].ground, sizeof slides[i].ground);
        note(match, &(uint32_t){slides[i].stuck}, sizeof(uint32_t));
        note_list(match, slides[i].hits, slides[i].hit_count, sizeof *slides[i].hits);
        match->seen.grounded += slides[i].ground.id != CAROM_NONE;
        match->seen.bumps += slides[i].hit_count;
    }
}

/* A lift goes for each walker in turn, rocking as it does. Half of the time it shoves props too. */
static void run_lift(match *match)
{
    const carom_vec3 below = {0, match->tick % 8 < 4 ? -1.5f : -0.25f, 0};
    const carom_vec3 to = add(match->walkers[match->tick / 8 % WALKERS], below);
    const float tilt = rng_real(&match->game.rng, -0.1, 0.1);
    carom_push_options options = carom_push_options_default();
    options.up.y = 1;
    options.mask = match->tick % 2 ? WALKER | PROP : WALKER;
    options.block = match->tick % 3 == 0;
    carom_push push;
    assert_ok(
        carom_world_push(match->game.context, match->game.world, LIFT, (float[]){to.x, to.y, to.z},
                         match->tick % 4 ? NULL : (float[]){tilt, tilt, 0, 1}, &options, &push));
    note_list(match, push.moved.ids, push.moved.count, sizeof(carom_id));
    note(match, push.pos, push.moved.count * (size_t)match->game.dims * sizeof(float));
    note_list(match, push.crushed.ids, push.crushed.count, sizeof(carom_id));
    note(match, &(uint32_t){push.blocked}, sizeof(uint32_t));
    match->seen.pushed += push.moved.count;
}

static void move(match *match, carom_moves moves, unsigned options)
{
    assert_ok(carom_world_move(match->game.context, match->game.world, moves, options, NULL));
}

static void shoot(match *match)
{
    carom_id ids[SHOTS];
    float pos[3 * SHOTS];
    for (carom_id i = 0; i < SHOTS; i++) {
        ids[i] = FIRST_SHOT + i;
        if ((i + match->tick) % 15 == 0) {
            match->shots[i] = match->walkers[i % WALKERS];
            match->speeds[i] = draw(match, 5);
            put(match, pos, i, match->shots[i]);
            move(match, (carom_moves){1, &ids[i], pos + i * (size_t)match->game.dims, NULL},
                 CAROM_TELEPORT);
        }
        match->shots[i] = add(match->shots[i], match->speeds[i]);
        put(match, pos, i, match->shots[i]);
    }
    move(match, (carom_moves){SHOTS, ids, pos, NULL}, 0);
}

static void throw_props(match *match)
{
    enum { THROWN = 6 };
    carom_id ids[THROWN];
    float deltas[3 * THROWN];
    for (size_t i = 0; i < THROWN; i++) {
        ids[i] = FIRST_PROP + 1 + 3 * rng_below(&match->game.rng, PROPS / 3);
        put(match, deltas, i, draw(match, 9));
    }
    const carom_sweeps sweeps = {THROWN, ids, deltas, .skip_missing = true};
    carom_sweep_columns stops;
    assert_ok(
        carom_world_sweep_many(match->game.context, match->game.world, &sweeps, NULL, &stops));
    note(match, stops.ids, sizeof ids);
    note(match, stops.t, THROWN * sizeof(float));
    note(match, stops.normals, THROWN * (size_t)match->game.dims * sizeof(float));
}

static void stir_props(match *match)
{
    rng *rng = &match->game.rng;
    carom_id ids[PROPS];
    float pos[3 * PROPS];
    for (carom_id i = 0; i < PROPS; i++) {
        ids[i] = FIRST_PROP + i;
        match->props[i] = add(match->props[i], draw(match, 0.5f));
        put(match, pos, i, match->props[i]);
    }
    move(match, (carom_moves){match->tick % 4 ? PROPS : PROPS / 10, ids, pos, NULL},
         CAROM_SKIP_MISSING);

    carom_id some = FIRST_PROP + 3 * rng_below(rng, PROPS / 3);
    carom_quat rotation = random_rotation(rng);
    move(match,
         (carom_moves){1, &some, NULL, (float[]){rotation.x, rotation.y, rotation.z, rotation.w}},
         CAROM_SKIP_MISSING);
    some = FIRST_PROP + rng_below(rng, PROPS);
    assert_ok(carom_world_remove(match->game.context, match->game.world, &some, 1,
                                 CAROM_SKIP_MISSING, NULL));
    for (int i = 0; i < 3; i++) spawn_prop(match, rng_below(rng, PROPS));
}

static void close_tick(match *match)
{
    carom_contacts contacts;
    assert_ok(carom_world_contacts(match->game.context, match->game.world, &contacts));
    note_pairs(match, contacts.pairs);
    note(match, contacts.normals, contacts.pairs.count * (size_t)match->game.dims * sizeof(float));
    note(match, contacts.depths, contacts.pairs.count * sizeof(float));

    carom_tick tick;
    assert_ok(carom_world_tick(match->game.context, match->game.world, &tick));
    assert_false(tick.overflow);
    note_pairs(match, tick.begin);
    note_pairs(match, tick.end);
    note_pairs(match, tick.crossed);
    note(match, tick.crossed_t, tick.crossed.count * sizeof(float));
    note_list(match, tick.expired.ids, tick.expired.count, sizeof(carom_id));
    match->tick = tick.tick;
    match->seen.begun += tick.begin.count;
    match->seen.ended += tick.end.count;
    match->seen.crossed += tick.crossed.count;
    match->seen.expired += tick.expired.count;
}

/* ---- Asking ---- */

static void note_ray_hits(match *match, carom_ray_hits hits)
{
    for (size_t i = 0; i < hits.count; i++) {
        note(match, &hits.hits[i], offsetof(carom_ray_hit, enters));
        note(match, &(uint32_t){hits.hits[i].enters}, sizeof(uint32_t));
    }
    match->seen.ray_hits += hits.count;
}

static void cast_rays(match *match, const carom_view *view)
{
    float origins[3 * RAYS];
    float dirs[3 * RAYS];
    carom_id skip[RAYS];
    for (carom_id i = 0; i < RAYS; i++) {
        skip[i] = i % WALKERS;
        put(match, origins, i, match->walkers[skip[i]]);
        put(match, dirs, i, draw(match, 1));
    }
    carom_rays rays = {RAYS, origins, dirs, skip, 80, .skip_inside = match->tick % 2};
    carom_ray_columns closest;
    assert_ok(carom_view_raycast_many(match->game.context, view, &rays, NULL, &closest));
    note(match, closest.ids, RAYS * sizeof(carom_id));
    note(match, closest.t, RAYS * sizeof(float));
    note(match, closest.normals, RAYS * (size_t)match->game.dims * sizeof(float));

    carom_raycast ray = {.origin = anywhere(match), .has_to = true, .mode = CAROM_RAY_ALL};
    ray.to = anywhere(match);
    carom_ray_hits all;
    assert_ok(carom_view_raycast(match->game.context, view, &ray, NULL, &all));
    note_ray_hits(match, all);

    ray.mode = CAROM_RAY_SURFACES;
    ray.origin = draw(match, 1);
    ray.has_from = ray.has_limit = true;
    ray.from = (carom_id)(match->tick % WALKERS);
    ray.min_t = 0.01f;
    ray.limit = 5;
    assert_ok(carom_view_raycast(match->game.context, view, &ray, NULL, &all));
    note_ray_hits(match, all);
}

/* Onto a seam of the floor, straight down or at a slant. */
static void aim_at_seam(match *match, const carom_view *view)
{
    float x = (float)(2 * rng_below(&match->game.rng, SIDE)) + 1 - SIDE;
    float lean = (float)rng_below(&match->game.rng, 3) - 1;
    carom_probe point = {.type = CAROM_PROBE_POINT, .pos = {x + lean, 1, 0}};
    carom_vec3 way = {-2 * lean, -2, 0};
    const carom_filter walls = {.mask = WALL};
    carom_sweep_hit hit;
    assert_ok(carom_view_sweep(match->game.context, view, &point, way, &walls, &hit));
    assert_int_not_equal(hit.id, CAROM_NONE);
    note(match, &hit, sizeof hit);
    carom_raycast ray = {.origin = point.pos, .dir = way, .max_t = 1};
    carom_ray_hits hits;
    assert_ok(carom_view_raycast(match->game.context, view, &ray, &walls, &hits));
    note_ray_hits(match, hits);
}

static void hold_probe(match *match, const carom_view *view, const carom_probe *probe)
{
    carom_context *context = match->game.context;
    carom_ids touched;
    assert_ok(carom_view_query(context, view, probe, NULL, (carom_query_options){.sort = true},
                               &touched));
    note_list(match, touched.ids, touched.count, sizeof(carom_id));

    carom_overlaps overlaps;
    assert_ok(carom_view_overlaps(context, view, probe, NULL, &overlaps));
    note_list(match, overlaps.overlaps, overlaps.count, sizeof *overlaps.overlaps);
    match->seen.overlaps += overlaps.count;

    carom_sweep_hit hit;
    assert_ok(carom_view_sweep(context, view, probe, draw(match, 30), NULL, &hit));
    note(match, &hit, hit.id == CAROM_NONE ? sizeof hit.id : sizeof hit);
    match->seen.sweep_hits += hit.id != CAROM_NONE && hit.t > 0;
}

static void look_around(match *match, const carom_view *view)
{
    rng *rng = &match->game.rng;
    cast_rays(match, view);
    aim_at_seam(match, view);

    carom_shape shape = random_shape(rng, match->game.dims);
    if (shape.type == CAROM_SHAPE_MESH) shape.type = CAROM_SHAPE_SEGMENT;
    carom_probe probe = {.type = CAROM_PROBE_SHAPE, .shape = &shape, .pos = anywhere(match)};
    probe.angle = rng_real(rng, -4, 4);
    probe.rotation = random_rotation(rng);
    hold_probe(match, view, &probe);

    carom_vec3 corner = anywhere(match);
    carom_aabb3 region = {corner, add(corner, (carom_vec3){9, 6, 3})};
    hold_probe(match, view, &(carom_probe){.type = CAROM_PROBE_BOX, .box = region});

    carom_nearest nearest = {anywhere(match), 4, 30, .sight = match->tick % 2 ? WALL : 0};
    carom_neighbours found;
    assert_ok(carom_view_nearest(match->game.context, view, &nearest, NULL, &found));
    note_list(match, found.neighbours, found.count, sizeof *found.neighbours);
}

static void look_back(match *match, double ticks)
{
    const carom_view *then;
    assert_ok(carom_world_rewind(match->game.context, match->game.world,
                                 (double)match->tick - ticks, true, &then));
    look_around(match, then);
}

/* ---- The match ---- */

static uint64_t play(int dims, carom_index_kind index, bool simd)
{
    carom_settings settings = carom_settings_default(dims);
    settings.history = HISTORY;
    settings.index = index;
    settings.simd = simd;
    match match = {.game = game_start(settings, 2026, NULL), .hash = 0xCBF29CE484222325u};
    build_level(&match);
    insert(&match, body_at(LIFT, WALL, (carom_vec3){0, 30, 0}, box(2, 0.25f, 2)));
    spawn_players(&match);
    for (carom_id i = 0; i < PROPS; i++) spawn_prop(&match, i);

    while (match.tick < TICKS) {
        walk(&match);
        run_lift(&match);
        shoot(&match);
        stir_props(&match);
        throw_props(&match);
        edit_map(&match);
        close_tick(&match);
        look_around(&match, carom_world_now(match.game.world));
        look_back(&match, rng_below(&match.game.rng, 4 * HISTORY) / 4.0);
    }

    const size_t counts[] = {match.seen.grounded, match.seen.bumps,      match.seen.begun,
                             match.seen.ended,    match.seen.crossed,    match.seen.expired,
                             match.seen.ray_hits, match.seen.sweep_hits, match.seen.overlaps,
                             match.seen.pushed};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
        assert_in_range(counts[i], 20, SIZE_MAX);
    game_end(&match.game);
    return match.hash;
}

static void assert_hash(int dims, uint64_t pinned)
{
    bool has_simd = strcmp(carom_simd_name(true), carom_simd_name(false)) != 0;
    for (carom_index_kind index = CAROM_INDEX_AUTO; index <= CAROM_INDEX_QUADTREE; index++) {
        if (has_simd) assert_int_equal(play(dims, index, true), pinned);
        assert_int_equal(play(dims, index, false), pinned);
    }
}

TEST(a_match_in_2d)
{
    assert_hash(2, 0x64CF5745B37E0320u);
}

TEST(a_match_in_3d)
{
    assert_hash(3, 0xB0619E170C75B49Du);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_match_in_2d),
        cmocka_unit_test(a_match_in_3d),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
