/* Bots run, jump and ride lifts on generated levels, in every figure, at many scales, places and
 * tilts. Each slide is judged by queries that share no code with the mover.
 *
 * CAROM_SOAK_TICKS sets how many ticks are played, each of them by all of a level's bots, and
 * CAROM_SOAK_LEVEL the number of the first level. */
#include <stdio.h>
#include <stdlib.h>

#include "support/platforms.h"

enum {
    DEFAULT_TICKS = 18000,
    LEVEL_TICKS = 500,
    BOTS = 4,
    LIFTS = 2,
    SIDE = 25, /* corners of the terrain, a metre apart */
    HANG_TICKS = 30,
};

#define EDGE ((SIDE - 1) / 2.0)
#define JUMP_SPEED 7.0

/* ---- Levels ---- */

/* It shuttles between two places, and in 3D may turn as it goes. Its bodies have the ids from `id`
 * to `last_id`. */
typedef struct lift {
    carom_id id, last_id;
    dvec top, step;
    double spin;
    int period; /* ticks each way */
} lift;

typedef struct level {
    stage stage;
    rng rng;
    uint32_t number;
    bool gentle; /* all of it can be walked on */
    int tick;
    lift lifts[LIFTS];
    int lift_count;
} level;

static size_t rides, shoves, crushes;

static dvec random_place(level *level, double low, double high)
{
    dvec place;
    place.x = rng_real(&level->rng, 3 - EDGE, EDGE - 3);
    place.y = rng_real(&level->rng, low, high);
    place.z = rng_real(&level->rng, 3 - EDGE, EDGE - 3);
    return place;
}

static float random_height(level *level)
{
    if (level->gentle) return rng_real(&level->rng, 0, level->stage.dims == 2 ? 0.95 : 0.65);
    float most = (float[]){0, 0, 0.3f, 1, 3}[rng_below(&level->rng, 5)];
    return rng_real(&level->rng, 0, most);
}

static void add_terrain_2d(level *level)
{
    carom_vec2 points[SIDE + 2] = {[SIDE] = {(float)EDGE, -4}, {(float)-EDGE, -4}};
    for (int i = 0; i < SIDE; i++)
        points[i] = (carom_vec2){(float)(i - EDGE), random_height(level)};
    carom_shape shapes[] = {{CAROM_SHAPE_CHAIN, .points = points, .point_count = SIDE},
                            {CAROM_SHAPE_POLYGON, .points = points, .point_count = SIDE + 2}};
    uint32_t style = rng_below(&level->rng, 3);
    stage *stage = &level->stage;
    if (style < 2) stage_add(stage, stage_body(stage, shapes[style], (dvec){0, 0, 0}, 0), false);
    for (int i = 0; style == 2 && i + 1 < SIDE; i++) {
        carom_vec2 column[] = {{0, points[i].y}, {0, -4}, {1, -4}, {1, points[i + 1].y}};
        carom_shape shape = {CAROM_SHAPE_POLYGON, .points = column, .point_count = 4};
        stage_add(stage, stage_body(stage, shape, (dvec){points[i].x, 0, 0}, 0), false);
    }
}

static void add_terrain_3d(level *level)
{
    carom_vec3 corners[SIDE * SIDE];
    uint32_t indices[6 * SIDE * SIDE];
    float heights[SIDE * SIDE];
    size_t count = 0;
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        uint32_t x = i / SIDE, z = i % SIDE;
        corners[i] = (carom_vec3){(float)(x - EDGE), random_height(level), (float)(z - EDGE)};
        heights[x + SIDE * z] = corners[i].y;
        if (x == SIDE - 1 || z == SIDE - 1) continue;
        const uint32_t cell[] = {i, i + 1, i + SIDE + 1, i, i + SIDE + 1, i + SIDE};
        for (int j = 0; j < 6; j++) indices[count++] = cell[j];
    }
    carom_shape mesh = {CAROM_SHAPE_MESH, .vertices = corners, .vertex_count = (size_t)SIDE * SIDE,
                        .indices = indices, .index_count = count};
    carom_shape field = {CAROM_SHAPE_HEIGHTFIELD, .size = {SIDE, SIDE}, .cell = {1, 1, 0},
                         .heights = heights, .height_count = (size_t)SIDE * SIDE};
    stage *stage = &level->stage;
    if (rng_below(&level->rng, 3) == 0) {
        stage_add(stage, stage_body(stage, field, (dvec){-EDGE, 0, -EDGE}, 0), false);
    } else {
        stage_add(stage, stage_body(stage, mesh, (dvec){0, 0, 0}, 0), false);
    }
}

static void add_stairs(level *level)
{
    dvec at = random_place(level, 0, 0.2);
    double rise = rng_real(&level->rng, 0.1, 0.4);
    double tread = rng_real(&level->rng, 0.25, 0.8);
    for (int i = 0; i < 5; i++) {
        stage_box(&level->stage, (dvec){at.x + i * tread, -1, at.z - 2},
                  (dvec){at.x + (i + 1) * tread, at.y + (i + 1) * rise, at.z + 2}, false);
    }
}

static void add_tiles(level *level, bool one_way)
{
    dvec at = random_place(level, 0.5, 3);
    for (int i = 0; i < (level->stage.dims == 2 ? 4 : 16); i++) {
        int row = i / 4;
        dvec low = {at.x + i % 4, at.y - 0.5, at.z + row};
        stage_box(&level->stage, low, dvec_add(low, (dvec){1, 0.5, 1}), one_way);
    }
}

/* Of blocks, low slabs and posts; or of platforms whose cells are one-way by themselves. */
static void add_tile_map(level *level, bool one_way)
{
    stage *stage = &level->stage;
    const carom_tile solids[] = {{.shape.type = CAROM_SHAPE_NONE},
                                 {.shape = {CAROM_SHAPE_BOX, .half = {0.5f, 0.1f, 0.5f}}},
                                 {.shape = {CAROM_SHAPE_BALL, .radius = 0.25f}}};
    const carom_tile platform = {.one_way = stage->options.up};
    uint32_t cells[6 * 3 * 6];
    size_t count = stage->dims == 2 ? 6 * 3 : 6 * 3 * 6;
    for (size_t i = 0; i < count; i++) {
        uint32_t value = (uint32_t[]){0, 0, 0, 1, 1, 1, 2, 3}[rng_below(&level->rng, 8)];
        cells[i] = one_way ? value && i / 6 % 3 == 2 : value;
    }
    carom_shape map = {CAROM_SHAPE_TILES,
                       .size = {6, 3, stage->dims == 2 ? 0 : 6},
                       .cell = {1, 0.5f, 1},
                       .cells = cells,
                       .cell_count = count,
                       .palette = one_way ? &platform : solids,
                       .palette_count = one_way ? 1 : 3};
    carom_body body = stage_body(stage, map, random_place(level, 0, 1), 0);
    body.layer = one_way ? LAYER_ONE_WAY : LAYER_SOLID;
    stage_add(stage, body, false);
}

static void add_one_way_slope(level *level)
{
    const carom_vec2 profile[] = {{-2, 0}, {2, rng_real(&level->rng, -3, 3)}};
    stage_strip(&level->stage, profile, 2, random_place(level, 1, 3), 3, true);
}

static void add_boulder(level *level)
{
    float size = rng_real(&level->rng, 0.2, 1.5);
    carom_vec3 rock[24];
    for (int i = 0; i < 24; i++) {
        rock[i].x = rng_real(&level->rng, -size, size);
        rock[i].y = rng_real(&level->rng, -size, size);
        rock[i].z = rng_real(&level->rng, -1, 1);
    }
    const carom_shape shapes[] = {
        {CAROM_SHAPE_BOX, .half = {size, 1.7f - size, 1}},
        {CAROM_SHAPE_BALL, .radius = size},
        {CAROM_SHAPE_CAPSULE, size / 2, .a = {-1, 0, -1}, .b = {1, 0, 1}},
        {CAROM_SHAPE_CYLINDER, size, .a = {0, -1, 0}, .b = {0, 1, size > 1}},
        {CAROM_SHAPE_HULL, .vertices = rock, .vertex_count = 24}};
    carom_shape shape = shapes[rng_below(&level->rng, level->stage.dims == 2 ? 3 : 5)];
    dvec at = random_place(level, 0, 3);
    double tilt = rng_real(&level->rng, -3, 3);
    stage_add(&level->stage, stage_body(&level->stage, shape, at, tilt), false);
}

static void add_lift(level *level)
{
    stage *stage = &level->stage;
    lift *lift = &level->lifts[level->lift_count++];
    deck kind = (deck)rng_below(&level->rng, DECK_COUNT);
    lift->top = random_place(level, 3, 5);
    lift->id = stage_deck(stage, kind, lift->top, rng_below(&level->rng, 2));
    lift->last_id = stage->next_id - 1;
    lift->period = 40 + (int)rng_below(&level->rng, 200);
    lift->step = dvec_scale(dvec_sub(random_place(level, 0, 4), lift->top), 1.0 / lift->period);
    bool turns = stage->dims == 3 && kind != DECK_TILES && rng_below(&level->rng, 2);
    lift->spin = turns ? rng_real(&level->rng, -0.05, 0.05) : 0;
}

static void build_level(level *level)
{
    stage *stage = &level->stage;
    (stage->dims == 2 ? add_terrain_2d : add_terrain_3d)(level);
    for (int side = -1; side <= 1; side += 2) {
        double wall = side * (EDGE - 0.25);
        stage_box(stage, (dvec){wall - 0.25, -1, -EDGE}, (dvec){wall + 0.25, 20, EDGE}, false);
        if (stage->dims == 2) continue;
        stage_box(stage, (dvec){-EDGE, -1, wall - 0.25}, (dvec){EDGE, 20, wall + 0.25}, false);
    }
    for (int i = 0; !level->gentle && i < (stage->dims == 2 ? 1 : 5); i++) {
        add_stairs(level);
        add_tiles(level, false);
        add_tiles(level, true);
        add_one_way_slope(level);
        if (i < 2) add_tile_map(level, rng_below(&level->rng, 2));
        for (int k = 0; k < 3; k++) add_boulder(level);
    }
}

/* ---- Bots ---- */

typedef struct bot {
    carom_id id;
    carom_vec3 pos;
    dvec stick; /* the level velocity that it wants */
    dvec velocity;
    bool keeps_all; /* of its velocity while in the air, rather than only the rise */
    carom_id ground;
    double reach;     /* the height that its last footing and jump allow */
    double hang_from; /* its height `aloft` ticks ago */
    int aloft;
} bot;

/* One slide, in the scene's terms. */
typedef struct move {
    const level *level;
    const bot *bot; /* as it was before */
    dvec velocity, from, to, kept;
    bool drop, hit_a_wall;
    bool began_in_map; /* the tile map that was its ground */
    bool hit_a_bank;   /* a wall that leans back */
    bool hit_a_ground; /* so it stood, if only in passing */
} move;

static void require(const move *move, bool holds, const char *fault)
{
    if (holds) return;
    const level *level = move->level;
    const stage *stage = &level->stage;
    fail_msg("level %u (%dD, figure %d, eps %g), tick %d, bot %u %s: at (%g, %g, %g) from "
             "(%.6f, %.6f, %.6f) to (%.6f, %.6f, %.6f), ground %d to %d",
             level->number, stage->dims, stage->figure, stage->eps, level->tick, move->bot->id,
             fault, move->velocity.x, move->velocity.y, move->velocity.z, move->from.x,
             move->from.y, move->from.z, move->to.x, move->to.y, move->to.z, (int)move->bot->ground,
             (int)stage->last.ground.id);
}

/* How deep its shape would be, shifted from where it is now, in the bodies on these layers. */
static double depth_in(const move *move, dvec shift, uint32_t layers, carom_id only)
{
    const stage *stage = &move->level->stage;
    const carom_view *now = carom_world_now(stage->world);
    carom_body_state state;
    assert_int_equal(carom_view_get(stage->context, now, move->bot->id, &state), CAROM_OK);
    const carom_vec3 pos = state.body.pos;
    carom_vec3 shifted = dvec_round(dvec_add(dvec_of(pos), dvec_of(stage_vec(stage, shift))));
    carom_moves there = {1, &move->bot->id, (float[]){shifted.x, shifted.y, shifted.z}, NULL};
    assert_int_equal(carom_world_move(stage->context, stage->world, there, 0, NULL), CAROM_OK);
    carom_overlaps found;
    assert_int_equal(carom_view_overlaps(stage->context, now,
                                         &(carom_probe){CAROM_PROBE_BODY, .id = move->bot->id},
                                         &(carom_filter){.mask = layers}, &found),
                     CAROM_OK);
    double deepest = 0;
    for (size_t i = 0; i < found.count; i++) {
        if (only != CAROM_NONE && found.overlaps[i].id != only) continue;
        deepest = greater(deepest, found.overlaps[i].depth / stage->scale);
    }
    carom_moves back = {1, &move->bot->id, (float[]){pos.x, pos.y, pos.z}, NULL};
    assert_int_equal(carom_world_move(stage->context, stage->world, back, 0, NULL), CAROM_OK);
    return deepest;
}

static void check_it_went_through_nothing(const move *move)
{
    const stage *stage = &move->level->stage;
    const dvec here = {0, 0, 0};
    require(move, !stage->last.stuck && stage->last.pushed_by_count == 0, "began inside something");

    /* Not by `overlaps`: at a crease of a mesh its way out can be far longer than the depth. */
    carom_sweep_hit inside;
    assert_int_equal(carom_view_sweep(stage->context, carom_world_now(stage->world),
                                      &(carom_probe){CAROM_PROBE_BODY, .id = move->bot->id},
                                      (carom_vec3){0, 0, 0}, &(carom_filter){.mask = LAYER_SOLID},
                                      &inside),
                     CAROM_OK);
    require(move, inside.id == CAROM_NONE, "ended inside something");
    carom_raycast ray = {.origin = move->bot->pos, .has_to = true, .to = stage->last.pos};
    carom_ray_hits hits;
    assert_int_equal(carom_view_raycast(stage->context, carom_world_now(stage->world), &ray,
                                        &(carom_filter){.mask = LAYER_SOLID}, &hits),
                     CAROM_OK);
    require(move, hits.count == 0 && move->to.y > -0.5, "went through the level");
    if (move->bot->ground == CAROM_NONE || move->drop || move->velocity.y > 0) return;

    /* One-way cells that meet only at an edge are not flush, so it can stand on one while it passes
     * through the other. The depth is that in the whole map. */
    if (move->began_in_map) return;

    /* A bot that walks off its platform onto a bank slides down that, back under the platform. */
    if (move->hit_a_bank && move->to.y < move->from.y && stage->last.ground.id != move->bot->ground)
        return;
    bool is_above = depth_in(move, here, LAYER_ONE_WAY, move->bot->ground) <= stage->eps;
    require(move, is_above, "sank into its one-way ground");
}

static void check_its_velocity(const move *move)
{
    double speed = dvec_length(move->velocity);
    double slack = 1e-5 * speed;
    require(move, dvec_length(move->kept) <= speed + slack, "gained speed");
    require(move, move->kept.y <= greater(move->velocity.y, 0) + slack, "was turned upward");
    if (!stage_is_grounded(&move->level->stage) || move->velocity.y > 0) return;
    require(move, fabs(move->kept.y) <= slack, "kept its fall");
    double lost = hypot(move->kept.x - move->velocity.x, move->kept.z - move->velocity.z);
    require(move, move->hit_a_wall || lost <= slack, "lost speed to the ground");
}

/* With no wall in its way, a walker keeps its heading and at least the pace of the steepest slope.
 * One that is held up is held by something that is really there. */
static void check_its_walk(const move *move)
{
    const level *level = move->level;
    const stage *stage = &level->stage;
    dvec stride = {move->velocity.x * STAGE_DT, 0, move->velocity.z * STAGE_DT};
    double length = dvec_length(stride);
    if (move->bot->ground == CAROM_NONE || move->velocity.y > 0 || move->drop) return;
    bool in_the_open = greater(fabs(move->to.x), fabs(move->to.z)) < EDGE - 1;
    if (level->gentle && in_the_open) {
        require(move, !move->hit_a_wall, "met a wall on walkable ground");
        require(move, stage->options.snap == 0 || stage_is_grounded(stage), "lost the ground");
    }
    dvec went = {move->to.x - move->from.x, 0, move->to.z - move->from.z};
    if (length == 0) {
        require(move, dvec_length(went) <= 2 * stage->eps, "slipped");
        require(move, stage_is_grounded(stage), "lost its ground where it stood");
        return;
    }
    dvec heading = dvec_unit(stride);
    double ahead = dvec_dot(went, heading);
    if (!move->hit_a_wall) {
        require(move, ahead >= 0.47 * length - 4 * stage->eps, "stuck with no wall");
        double aside = dvec_length(dvec_along(went, heading, -ahead));
        require(move, !level->gentle || aside <= 8 * stage->eps, "left its heading");
    } else if (dvec_length(went) <= stage->eps && length > 16 * stage->eps) {
        /* A whole stride may take it right past a thin edge, so shorter ones are tried too. */
        double depth = depth_in(move, (dvec){stride.x, length, stride.z}, ~0u, CAROM_NONE);
        for (int shorter = 1; shorter <= 64; shorter *= 4) {
            depth =
                greater(depth, depth_in(move, dvec_scale(stride, 1.0 / shorter), ~0u, CAROM_NONE));
        }

        /* At the end of its ground it also stops for a bank below, which would slide it back. */
        if (depth_in(move, (dvec){stride.x, -8 * stage->eps, stride.z}, ~0u, CAROM_NONE) == 0 &&
            move->hit_a_bank) {
            depth = greater(
                depth, depth_in(move, (dvec){stride.x, -3 * length, stride.z}, ~0u, CAROM_NONE));
        }
        require(move, depth > stage->eps / 4, "stuck at a wall that is not there");
    }
}

static void check_its_height(const move *move, bot *bot)
{
    const stage *stage = &move->level->stage;
    bool grounded = stage_is_grounded(stage);
    if (grounded || move->hit_a_ground) {
        double rise = greater(move->kept.y, 0);
        bot->reach = move->to.y + rise * rise / (2 * STAGE_GRAVITY);
    }
    double step = move->bot->ground == CAROM_NONE ? 0 : STAGE_STEP;
    bot->reach = greater(bot->reach, lesser(move->to.y, move->from.y + step));
    require(move, move->to.y <= bot->reach + 0.01 + 16 * stage->eps, "gained height");

    /* A slide that ends in the air may have led uphill first, from where it stood or landed. */
    grounded |= move->bot->ground != CAROM_NONE;
    grounded |= move->hit_a_ground && move->to.y > move->from.y + 4 * stage->eps;
    if (grounded || move->velocity.y > 0 || bot->aloft == HANG_TICKS) {
        require(move, bot->aloft < HANG_TICKS || grounded || move->to.y < bot->hang_from - 5e-4,
                "hangs");
        bot->aloft = 0;
        bot->hang_from = move->to.y;
    } else {
        bot->aloft++;
    }
}

static void spawn(level *level, bot *bot, carom_id id)
{
    dvec feet = random_place(level, 6, 7);
    if ((int)id < level->lift_count) {
        feet = (dvec){level->lifts[id].top.x, feet.y, level->lifts[id].top.z};
    }
    stage_character(&level->stage, id, feet);
    *bot = (struct bot){id,
                        level->stage.last.pos,
                        .ground = CAROM_NONE,
                        .reach = feet.y,
                        .hang_from = feet.y,
                        .keeps_all = id % 2};
}

static dvec steer(level *level, bot *bot)
{
    if (rng_below(&level->rng, 40) == 0) {
        double speed = (double[]){0, 1.5, 4, 6, 12}[rng_below(&level->rng, 5)];
        double angle = rng_below(&level->rng, 3) ? rng_real(&level->rng, 0, 360)
                                                 : 90.0 * rng_below(&level->rng, 4);
        bot->stick = turned_about_y((dvec){speed, 0, 0}, angle * STAGE_DEGREE);
        if (level->stage.dims == 2) bot->stick = (dvec){copysign(speed, bot->stick.x), 0, 0};
    }
    dvec velocity = bot->keeps_all && bot->ground == CAROM_NONE ? bot->velocity : bot->stick;
    velocity.y = bot->velocity.y;
    if (bot->ground != CAROM_NONE && rng_below(&level->rng, 40) == 0) {
        velocity.y = JUMP_SPEED;
        bot->reach =
            stage_feet(&level->stage, bot->pos).y + JUMP_SPEED * JUMP_SPEED / (2 * STAGE_GRAVITY);
    }
    velocity.y -= STAGE_GRAVITY * STAGE_DT;
    /* Whether a rise this slight counts as one is left to rounding. */
    if (fabs(velocity.y) < 1e-3) velocity.y = -1e-3;
    return velocity;
}

static void play_bot(level *level, bot *bot)
{
    stage *stage = &level->stage;
    move move = {.level = level, .velocity = steer(level, bot)};
    const struct bot before = *bot;
    move.bot = &before;
    move.from = stage_feet(stage, bot->pos);
    stage->options.drop = move.drop = rng_below(&level->rng, 100) == 0;
    move.began_in_map = bot->ground != CAROM_NONE &&
                        stage_get(stage, bot->ground).shape.type == CAROM_SHAPE_TILES &&
                        depth_in(&move, (dvec){0, 0, 0}, LAYER_ONE_WAY, bot->ground) > stage->eps;
    move.to = stage_slide(stage, bot->id, move.velocity, STAGE_DT);
    move.kept = scene_vec(stage, dvec_of(stage->last.velocity));
    move.hit_a_wall = stage_hit_a_wall(stage);
    for (size_t i = 0; i < stage->last.hit_count; i++) {
        double upward = stage_level(stage, stage->last.hits[i]);
        move.hit_a_bank |= upward > 0.01 && upward < 0.7072;
        move.hit_a_ground |= upward > 0.7068;
    }

    check_it_went_through_nothing(&move);
    check_its_velocity(&move);
    check_its_walk(&move);
    check_its_height(&move, bot);
    bot->pos = stage->last.pos;
    bot->velocity = move.kept;
    bot->ground = stage->last.ground.id;
    require(&move, bot->ground == CAROM_NONE || stage_pairs(stage, bot->id, bot->ground),
            "does not pair with its ground");
}

/* ---- Lifts ---- */

/* A rider that meets nothing keeps its place on the lift, and pairs with it. */
static void check_its_ride(const move *move, const lift *lift, dvec way)
{
    const stage *stage = &move->level->stage;
    const bot *bot = move->bot;
    dvec offset = turned_about_y(dvec_sub(move->from, lift->top), lift->spin);
    dvec wanted = dvec_add(dvec_add(lift->top, way), offset);
    if (stage->dims == 2) wanted.z = 0;
    if (hypot(offset.x, stage->dims == 2 ? 0 : offset.z) > 1.9) return;
    double error = dvec_magnitude(dvec_sub(move->to, wanted));
    double drift = 0.01 + move->level->tick * stage->eps * fabs(lift->spin);
    carom_nearest around = {.point = stage_get(stage, bot->id).pos, 8, 1.5f * stage->scale};
    carom_neighbours near;
    assert_int_equal(carom_view_nearest(stage->context, carom_world_now(stage->world), &around,
                                        &(carom_filter){.mask = LAYER_SOLID | LAYER_ONE_WAY},
                                        &near),
                     CAROM_OK);
    for (size_t i = 0; i < near.count; i++) {
        if (near.neighbours[i].id < lift->id || near.neighbours[i].id > lift->last_id) return;
    }
    require(move, error <= 8 * stage->eps + (lift->spin != 0 ? drift : 0),
            "was left behind by its lift");
    bool pairs = false;
    for (carom_id id = lift->id; id <= lift->last_id; id++)
        pairs |= stage_pairs(stage, bot->id, id);
    require(move, pairs, "does not pair with its lift");
    rides++;
}

/* A lift that goes away may have been one side of its pit, or the foot of the ledge that it was on.
 */
static carom_id ground_of(stage *stage, carom_id id)
{
    stage->options.drop = stage->options.apply = false;
    stage_slide(stage, id, (dvec){0, 0, 0}, 0);
    stage->options.apply = true;
    return stage->last.ground.id;
}

static void play_lift(level *level, lift *lift, bot *bots)
{
    stage *stage = &level->stage;
    const dvec way = dvec_scale(lift->step, level->tick / lift->period % 2 ? -1 : 1);
    pushed got = stage_push(stage, lift->id, way, 0, lift->spin, stage_push_options(stage));
    for (bot *bot = bots; bot < bots + BOTS; bot++) {
        const carom_vec3 pos = stage_get(stage, bot->id).pos;
        const bool has_moved = got.moved >> bot->id & 1;
        move move = {level, bot, way, stage_feet(stage, bot->pos), .to = stage_feet(stage, pos)};
        require(&move, has_moved != dvec_is_zero(dvec_sub(dvec_of(pos), dvec_of(bot->pos))),
                "is misreported by a push");
        if (got.crushed >> bot->id & 1) {
            require(&move, stage_depth(stage, bot->id, 0, lift->id - 1) <= 2 * stage->eps,
                    "was crushed into the level");
            crushes++;
            spawn(level, bot, bot->id);
            continue;
        }
        if (bot->ground >= lift->id && bot->ground <= lift->last_id) {
            check_its_ride(&move, lift, way);
            if (bot->id % 2 == 0) bot->stick = (dvec){0, 0, 0};
        } else {
            shoves += has_moved;
        }
        if (!has_moved) {
            if (bot->ground != CAROM_NONE) bot->ground = ground_of(stage, bot->id);
            continue;
        }
        bot->pos = pos;
        bot->reach += greater(move.to.y - move.from.y, 0);
        bot->aloft = 0;
        bot->hang_from = move.to.y;

        /* What it stands on now is for a slide to say. */
        stage->options.drop = false;
        stage_slide(stage, bot->id, (dvec){0, 0, 0}, 0);
        require(&move, !stage->last.pushed_by_count, "was left inside something by a push");
        bot->pos = stage->last.pos;
        bot->ground = stage->last.ground.id;
    }
    lift->top = dvec_add(lift->top, way);
}

static void play_level(uint32_t number)
{
    level level = {.rng = {number}, .number = number};
    level.stage = stage_open(&level.rng, number, 1000);
    level.gentle = rng_below(&level.rng, 4) == 0;
    if (rng_below(&level.rng, 4) == 0) level.stage.options.step_height = 0;
    if (rng_below(&level.rng, 4) == 0) level.stage.options.snap = 0;
    build_level(&level);
    while (!level.gentle && number / 20 % 3 != 2 && level.lift_count < LIFTS) add_lift(&level);
    bot bots[BOTS];
    for (carom_id id = 0; id < BOTS; id++) spawn(&level, &bots[id], id);
    for (; level.tick < LEVEL_TICKS; level.tick++) {
        for (int i = 0; i < level.lift_count; i++) play_lift(&level, &level.lifts[i], bots);
        for (int i = 0; i < BOTS; i++) play_bot(&level, &bots[i]);
    }
    stage_close(&level.stage);
}

static uint32_t setting(const char *name, uint32_t otherwise)
{
    const char *text = getenv(name);
    return text ? (uint32_t)strtoul(text, NULL, 10) : otherwise;
}

TEST(no_bot_hangs_falls_through_sticks_or_gains_height)
{
    uint32_t first = setting("CAROM_SOAK_LEVEL", 0);
    uint32_t levels = setting("CAROM_SOAK_TICKS", DEFAULT_TICKS) / LEVEL_TICKS;
    assert_true(levels > 0);
    for (uint32_t i = 0; i < levels; i++) play_level(first + i);
    print_message("%zu rides, %zu shoves, %zu crushes\n", rides, shoves, crushes);
    assert_true(levels < 20 || (rides > 200 && shoves > 10));
}

TEST(nor_on_levels_with_rare_places)
{
    play_level(229);  /* a crest beside a bank, which only just holds a hull */
    play_level(312);  /* a rim that is a few eps down a bank */
    play_level(2901); /* three walls of a pit, all but in line */
    play_level(3967); /* a crease so gentle that a tick's fall is less than eps */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_bot_hangs_falls_through_sticks_or_gains_height),
        cmocka_unit_test(nor_on_levels_with_rare_places),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
