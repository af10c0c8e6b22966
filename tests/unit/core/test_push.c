/* Platforms that carry, shove and crush, in every figure, at many scales, places and tilts. */
#include <stdlib.h>

#include "support/platforms.h"

enum { TRIES = 80 };

static const dvec nowhere = {0, 0, 0};
static uint32_t trying;

static void vary(void (*play)(stage *, rng *))
{
    const char *tries = getenv("CAROM_PUSH_TRIES");
    for (trying = 0; trying < (tries ? strtoul(tries, NULL, 10) : TRIES); trying++) {
        rng rng = {trying};
        stage stage = stage_open(&rng, trying, 200);
        play(&stage, &rng);
        stage_close(&stage);
    }
}

#define VARIED(name)                                                                               \
    static void play_##name(stage *stage, rng *rng);                                               \
    TEST(name)                                                                                     \
    {                                                                                              \
        vary(play_##name);                                                                         \
    }                                                                                              \
    static void play_##name(stage *stage, rng *rng)

#define EXPECT(holds)                                                                              \
    do {                                                                                           \
        if (!(holds))                                                                              \
            fail_msg("try %u (%dD, figure %d): %s", trying, stage->dims, stage->figure, #holds);   \
    } while (0)

/* One that blocks other characters. */
static void add_character(stage *stage, carom_id id, dvec feet)
{
    stage_character(stage, id, feet);
    carom_body body = carom_body_default(id);
    assert_int_equal(carom_world_update(stage->context, stage->world, &body, CAROM_KEY_MASK, 0),
                     CAROM_OK);
}

static dvec feet_of(const stage *stage, carom_id id)
{
    return stage_feet(stage, stage_get(stage, id).pos);
}

static void expect_at(const stage *stage, carom_id id, dvec wanted, double leeway)
{
    dvec feet = feet_of(stage, id);
    if (stage->dims == 2) wanted.z = 0;
    if (dvec_magnitude(dvec_sub(feet, wanted)) <= 8 * stage->eps + leeway) return;
    fail_msg("try %u (%dD, figure %d): %u is at (%f, %f, %f), not (%f, %f, %f)", trying,
             stage->dims, stage->figure, id, feet.x, feet.y, feet.z, wanted.x, wanted.y, wanted.z);
}

static pushed push_by(stage *stage, carom_id id, dvec way)
{
    return stage_push(stage, id, way, 0, 0, stage_push_options(stage));
}

/* Its front is 1 short of a character at the origin. */
static carom_id add_ram(stage *stage, rng *rng)
{
    const carom_vec2 profile[] = {{0, -1}, {0, 0.5f}, {0, 4}};
    if (rng_below(rng, 2)) return stage_strip(stage, profile, 3, (dvec){-1.4, 0, 0}, 9, false);
    return stage_box(stage, (dvec){-1.5, -1, -9}, (dvec){-1.4, 4, 9}, false);
}

/* Round figures balance on each other, so rounding would part a row or a stack of them. */
static void make_flat(stage *stage)
{
    if (stage->figure != FIGURE_HULL) stage->figure = FIGURE_BOX;
}

/* ---- Carrying ---- */

VARIED(a_rider_keeps_its_place_and_its_contact)
{
    carom_id lift = stage_deck(stage, (deck)rng_below(rng, DECK_COUNT), nowhere, rng_below(rng, 2));
    add_character(stage, 0, (dvec){0.2, 0.1, 0.3});
    stage_slide(stage, 0, (dvec){0, -1, 0}, 0);
    const carom_id ground = stage->last.ground.id;
    const dvec offset = dvec_sub(feet_of(stage, 0), feet_of(stage, lift));
    for (int tick = 0; tick < 20; tick++) {
        dvec way = {rng_real(rng, -2, 2), 0, 0.1};
        way.y = rng_real(rng, -2, 2);
        pushed got = push_by(stage, lift, way);
        EXPECT(got.moved == 1 && !got.crushed && stage_pairs(stage, 0, ground));
        expect_at(stage, 0, dvec_add(feet_of(stage, lift), offset), 0);
    }
    carom_push_options options = carom_push_options_default();
    EXPECT(!stage_push(stage, lift, (dvec){1, -1, 0}, 0, 0, options).moved);
}

VARIED(a_stack_and_a_row_ride_as_one)
{
    make_flat(stage);
    carom_id lift = stage_deck(stage, (deck)rng_below(rng, DECK_COUNT), nowhere, false);
    const dvec places[] = {{0, 3.6, 0}, {0.8, 0, 0}, {0, 0, 0}, {0, 1.8, 0}, {-0.8, 0, 0}};
    for (carom_id id = 0; id < 5; id++) add_character(stage, id, places[id]);
    add_character(stage, 5, (dvec){0, 20, 0});
    dvec way = {rng_real(rng, -3, 3), 0, 0};
    way.y = rng_real(rng, -3, 3);
    pushed got = push_by(stage, lift, way);
    EXPECT(got.moved == 31 && !got.crushed);
    for (carom_id id = 0; id < 5; id++) expect_at(stage, id, dvec_add(places[id], way), 0);
    EXPECT(stage_pairs(stage, 0, 3) && stage_pairs(stage, 2, 3));
}

VARIED(a_rider_goes_round_with_a_ship_and_stays_on_a_seesaw)
{
    carom_id ship =
        stage_deck(stage, rng_below(rng, 2) ? DECK_PLANKS : DECK_SHEET, nowhere, rng_below(rng, 2));
    add_character(stage, 0, (dvec){1, 0, 0});
    double spin = stage->dims == 3 ? rng_real(rng, -3, 3) : 0;
    stage_push(stage, ship, (dvec){3, 1, 0}, 0, spin, stage_push_options(stage));
    expect_at(stage, 0, dvec_add((dvec){3, 1, 0}, turned_about_y((dvec){1, 0, 0}, spin)), 0);
    double tilt = rng_real(rng, -0.05, 0.05);
    for (int tick = 0; tick < 20; tick++) {
        pushed got = stage_push(stage, ship, nowhere, tick < 10 ? tilt : -tilt, 0,
                                stage_push_options(stage));
        stage_slide(stage, 0, (dvec){0, -0.1, 0}, 0);
        EXPECT(!got.crushed && stage_is_grounded(stage) && !stage->last.pushed_by_count);
    }
}

VARIED(a_wall_holds_a_rider_back_and_a_floor_takes_it_off)
{
    carom_id lift = stage_deck(stage, (deck)rng_below(rng, DECK_COUNT), nowhere, false);
    stage_box(stage, (dvec){1, 0.1, -9}, (dvec){2, 9, 9}, false);
    stage_box(stage, (dvec){-9, -2, -9}, (dvec){9, -1, 9}, false);
    add_character(stage, 0, nowhere);
    EXPECT(!push_by(stage, lift, (dvec){1.5, 0, 1}).crushed);
    expect_at(stage, 0, (dvec){0.6, 0, 1}, 0);
    EXPECT(!push_by(stage, lift, (dvec){0, -4, 0}).crushed);
    expect_at(stage, 0, (dvec){0.6, -1, 1}, 0);
}

VARIED(a_rider_is_not_held_back_by_one_who_is_shoved_away)
{
    make_flat(stage);
    carom_id cart = stage_box(stage, (dvec){-2, -1, -2}, (dvec){2, 0, 2}, false);
    add_character(stage, 0, nowhere);
    add_character(stage, 1, (dvec){2.5, -1, 0});
    double way = rng_real(rng, 3, 20);
    EXPECT(push_by(stage, cart, (dvec){way, 0, 0}).moved == 3);
    expect_at(stage, 0, (dvec){way, 0, 0}, 0);
    expect_at(stage, 1, (dvec){way + 2.4, -1, 0}, 0);
}

VARIED(a_fast_lift_keeps_its_rider_apart_from_one_below)
{
    make_flat(stage);
    carom_id lift = stage_deck(stage, DECK_BOX, nowhere, false);
    add_character(stage, 0, (dvec){1.5, 0, 0});
    add_character(stage, 1, (dvec){0, -2.5, 0});
    double fall = rng_real(rng, 6, 12);
    EXPECT(!push_by(stage, lift, (dvec){-1.5, -fall, 0}).crushed);
    expect_at(stage, 0, (dvec){0, -fall, 0}, 0);
    expect_at(stage, 1, (dvec){0, -fall - 2.05, 0}, 0);
}

/* ---- Shoving ---- */

VARIED(a_row_is_shoved_at_any_speed_and_ends_in_touch)
{
    make_flat(stage);
    carom_id ram = add_ram(stage, rng);
    stage_floor(stage);
    const carom_id order[] = {4, 0, 5, 2, 1, 3};
    for (int i = 0; i < 6; i++) add_character(stage, order[i], (dvec){i, 0, 0});
    double way = rng_real(rng, 2.1, 20);
    pushed got = push_by(stage, ram, (dvec){way, 0, 0});
    EXPECT(got.moved == 63 && !got.crushed && stage_pairs(stage, order[0], ram));
    for (int i = 0; i < 6; i++) {
        expect_at(stage, order[i], (dvec){way - 1 + 0.8 * i, 0, 0}, i * stage->eps);
        EXPECT(i == 0 || stage_pairs(stage, order[i], order[i - 1]) ||
               stage_pairs(stage, order[i - 1], order[i]));
    }
}

/* A shield that reaches `out` past the character's back, toward the ram. */
static void add_shield(stage *stage, rng *rng, carom_id owner, double out)
{
    const float back = (float)-(STAGE_RADIUS + out);
    const carom_shape shapes[] = {
        {CAROM_SHAPE_BOX, .half = {-back / 2, 0.3f, 0.3f}},
        {CAROM_SHAPE_CAPSULE, 0.1f, .a = {back + 0.1f, 0, 0}, .b = {0, 0, 0}},
        {CAROM_SHAPE_SEGMENT, .a = {back, -0.3f, 0}, .b = {back, 0.3f, 0}}};
    carom_body shield = carom_body_default(50 + owner);
    shield.shape = shapes[rng_below(rng, 3)];
    shield.pos.x = shield.shape.type == CAROM_SHAPE_BOX ? back / 2 : 0;
    shield.parent = owner;
    shield.layer = LAYER_CHARACTER;
    stage_add(stage, shield, false);
}

VARIED(a_row_is_shoved_by_the_hitboxes_that_stick_out_of_it)
{
    make_flat(stage);
    carom_id ram = add_ram(stage, rng);
    stage_floor(stage);
    double outs[4] = {0};
    for (carom_id id = 0; id < 4; id++) {
        add_character(stage, id, (dvec){1.5 * id, 0, 0});
        if (id == 0 || rng_below(rng, 4) == 0) continue;
        outs[id] = rng_below(rng, 3) ? rng_real(rng, 0.05, 0.5) : 0.01;
        add_shield(stage, rng, id, outs[id]);
    }
    const double way = rng_real(rng, 4, 20);
    const int pushes = rng_below(rng, 2) ? 1 : 12;
    for (int i = 0; i < pushes; i++)
        EXPECT(!push_by(stage, ram, (dvec){way / pushes, 0, 0}).crushed);
    for (carom_id id = 1; id < 4; id++) {
        EXPECT(outs[id] == 0 || stage_pairs(stage, id - 1, 50 + id));
    }
    double x = way - 1;
    for (carom_id id = 0; id < 4; id++) {
        expect_at(stage, id, (dvec){x + outs[id], 0, 0}, 4 * id * stage->eps);
        x += outs[id] + 2 * STAGE_RADIUS;
        stage_slide(stage, id, nowhere, 0);
        EXPECT(stage->last.pushed_by_count == 0);
    }

    /* Against a wall the row jams at the same length. */
    stage_box(stage, (dvec){x, -1, -9}, (dvec){x + 1, 4, 9}, false);
    EXPECT(push_by(stage, ram, (dvec){0.7, 0, 0}).crushed == 1);
    expect_at(stage, 0, (dvec){way - 1 + STAGE_RADIUS, 0, 0}, 12 * stage->eps);
}

VARIED(a_plough_lifts_a_character_no_further_than_it_must)
{
    stage->figure = FIGURE_BOX;
    const carom_vec2 profile[] = {{-40, 1}, {-3, 1}, {-1, -1}};
    carom_id plough = stage_strip(stage, profile, 3, nowhere, 3, false);
    add_character(stage, 0, nowhere);
    EXPECT(push_by(stage, plough, (dvec){rng_real(rng, 5, 30), 0, 0}).moved == 1);
    expect_at(stage, 0, (dvec){1, 1, 0}, 8 * stage->eps);
    EXPECT(stage_pairs(stage, 0, plough));
}

VARIED(a_character_is_shoved_up_a_ramp_and_over_its_crest)
{
    carom_id ram = add_ram(stage, rng);
    const carom_vec2 profile[] = {{-3, 0}, {1, 0}, {3, 1}, {40, 1}};
    stage_strip(stage, profile, 4, nowhere, 9, false);
    add_character(stage, 0, nowhere);
    double way = rng_real(rng, 6, 30);
    EXPECT(!push_by(stage, ram, (dvec){way, 0, 0}).crushed);
    expect_at(stage, 0, (dvec){way - 1, 1, 0}, 0.02);
}

VARIED(a_one_way_lift_picks_up_only_who_is_above)
{
    carom_id lift = stage_deck(stage, (deck)rng_below(rng, DECK_COUNT), nowhere, true);
    add_character(stage, 0, (dvec){-1, 0.3, 0});
    add_character(stage, 1, (dvec){1, -0.4, 0});
    add_character(stage, 2, (dvec){0, -3, 0});
    double rise = rng_real(rng, 0.4, 20);
    EXPECT(push_by(stage, lift, (dvec){0, rise, 0}).moved == 1);
    expect_at(stage, 0, (dvec){-1, rise, 0}, 0);
    pushed got = stage_push(stage, lift, (dvec){0, -30, 0}, 0, 0, carom_push_options_default());
    EXPECT(!got.moved && !got.crushed);
}

VARIED(a_plane_or_a_ball_shoves_even_a_point)
{
    const bool is_plane = stage->dims == 3 && rng_below(rng, 2);
    carom_shape plane = {CAROM_SHAPE_PLANE, .normal = {1, 0, 0}};
    carom_shape ball = {CAROM_SHAPE_BALL, .radius = 2};
    carom_body body = stage_body(stage, is_plane ? plane : ball, (dvec){-4, 0, 0}, 0);
    carom_id platform = stage_add(stage, body, false);
    add_character(stage, 0, (dvec){0, 0.8, 0});
    carom_body point = {.id = 0, .shape = {CAROM_SHAPE_BALL, .radius = 0}};
    if (rng_below(rng, 2)) {
        assert_int_equal(
            carom_world_update(stage->context, stage->world, &point, CAROM_KEY_SHAPE, 0), CAROM_OK);
    }
    pushed got = push_by(stage, platform, (dvec){30, 0, 0});
    dvec middle = dvec_add(feet_of(stage, 0), (dvec){0, stage_half_height(stage), 0});
    EXPECT(got.moved == 1 && !got.crushed);
    EXPECT(is_plane ? middle.x > 25.99 && middle.x < 26.41 : middle.x < 3 && middle.y > 1.99);
    EXPECT(middle.y < 2.95);
}

VARIED(a_packed_crowd_in_the_open_is_never_crushed)
{
    if (trying % 8 > 1 && trying % 10 != 3) return;
    carom_id ram = stage_box(stage, (dvec){-1, -30, -30}, (dvec){-0.5, 30, 30}, false);
    stage->figure = FIGURE_BALL;
    for (carom_id id = 0; id < 48; id++) {
        carom_id rank = id / 6;
        double across = 0.81 * (id % 6) + 0.405 * (rank % 2);
        add_character(stage, id, (dvec){0.71 * rank, across, 0});
    }
    for (int tick = 0; tick < 4; tick++) {
        EXPECT(!push_by(stage, ram, (dvec){rng_real(rng, 0, tick == 3 ? 5 : 0.3), 0, 0}).crushed);
        for (carom_id id = 0; id < 48; id++)
            EXPECT(stage_depth(stage, id, 0, ram) <= 3 * stage->eps);
    }
}

/* ---- Crushing ---- */

VARIED(an_exact_fit_is_no_crush_but_any_more_is)
{
    carom_id ram = add_ram(stage, rng);
    stage_floor(stage);
    carom_id wall = stage_box(stage, (dvec){2.4, 0, -9}, (dvec){2.5, 9, 9}, false);
    add_character(stage, 0, nowhere);
    carom_push_options options = stage_push_options(stage);
    options.block = true;
    const dvec too_far = {rng_real(rng, 3.01, 20), 0, 0};
    const carom_vec3 before[] = {stage_get(stage, ram).pos, stage_get(stage, 0).pos};
    pushed got = stage_push(stage, ram, too_far, 0, 0, options);
    const carom_vec3 after[] = {stage_get(stage, ram).pos, stage_get(stage, 0).pos};
    EXPECT(got.blocked && got.crushed == 1 && !got.moved);
    assert_memory_equal(before, after, sizeof after);

    got = stage_push(stage, ram, (dvec){3, 0, 0}, 0, 0, options);
    EXPECT(!got.blocked && !got.crushed && got.moved == 1);
    for (int tick = 0; tick < 3; tick++) {
        EXPECT(push_by(stage, ram, (dvec){0.1, 0, 0}).crushed == 1);
        expect_at(stage, 0, (dvec){2, 0, 0}, 0);
    }
    EXPECT(stage_depth(stage, 0, wall, wall) <= stage->eps);
}

VARIED(a_lift_crushes_the_foot_of_a_stack_against_a_ceiling)
{
    make_flat(stage);
    carom_id lift = stage_deck(stage, (deck)rng_below(rng, DECK_COUNT), nowhere, rng_below(rng, 2));
    stage_box(stage, (dvec){-9, 4, -9}, (dvec){9, 5, 9}, false);
    add_character(stage, 0, nowhere);
    add_character(stage, 1, (dvec){0, 1.8, 0});
    pushed got = push_by(stage, lift, (dvec){0, 1, 0});
    EXPECT(got.moved == 3 && got.crushed == 1);
    expect_at(stage, 0, (dvec){0, 0.4, 0}, 0);
    expect_at(stage, 1, (dvec){0, 2.2, 0}, 0);
}

/* ---- Anything ---- */

static dvec random_vec(rng *rng, double most)
{
    dvec v;
    v.x = rng_real(rng, -most, most);
    v.y = rng_real(rng, -most, most);
    v.z = rng_real(rng, -most, most) / 3;
    return v;
}

static void scatter(stage *stage, rng *rng, carom_id count)
{
    for (carom_id id = 0; id < count; id++) {
        do {
            stage->figure = (figure)rng_below(rng, FIGURE_COUNT);
            add_character(stage, id, random_vec(rng, 4.5));
        } while (stage_depth(stage, id, 0, CAROM_NONE) > 0);
    }
}

VARIED(nothing_but_the_platform_enters_anyone_and_then_it_says_so)
{
    enum { COUNT = 8 };
    const bool is_walled = rng_below(rng, 2);
    for (int side = -1; is_walled && side <= 1; side += 2) {
        stage_box(stage, (dvec){side * 6 - 1, -9, -30}, (dvec){side * 6 + 1, 9, 30}, false);
        stage_box(stage, (dvec){-9, side * 7 - 1, -30}, (dvec){9, side * 7 + 1, 30}, false);
    }
    carom_id platform = stage_deck(stage, (deck)rng_below(rng, DECK_COUNT), nowhere, false);
    scatter(stage, rng, COUNT);
    dvec at = nowhere;
    for (int tick = 0; tick < 6; tick++) {
        dvec way = dvec_sub(random_vec(rng, 5), at);
        double tilt = rng_below(rng, 2) ? rng_real(rng, -2, 2) : 0;
        at = dvec_add(at, way);
        pushed got = stage_push(stage, platform, way, tilt, 0, stage_push_options(stage));
        for (carom_id id = 0; id < COUNT; id++) {
            dvec middle = dvec_add(feet_of(stage, id), (dvec){0, stage_half_height(stage), 0});
            EXPECT(!is_walled || (fabs(middle.x) < 5 && fabs(middle.y) < 6));
            EXPECT(stage_depth(stage, id, 0, platform - 1) <= 2 * stage->eps);
            EXPECT(got.crushed >> id & 1 ||
                   stage_depth(stage, id, platform, CAROM_NONE) <= 3 * stage->eps);
        }
        EXPECT(is_walled || !got.crushed);
        if (got.crushed) return;
    }
}

/* ---- The call ---- */

static stage open_row(carom_id count, carom_id *ram)
{
    stage stage = {.context = carom_context_create(NULL), .dims = 2, .scale = 1, .next_id = 5000};
    carom_settings settings = carom_settings_default(2);
    settings.history = 4;
    assert_int_equal(carom_world_create(stage.context, &settings, NULL, &stage.world), CAROM_OK);
    *ram = stage_box(&stage, (dvec){-2, -1, 0}, (dvec){-1, 4, 0}, false);
    for (carom_id id = 0; id < count; id++) add_character(&stage, id, (dvec){0.8 * id, 0, 0});
    return stage;
}

static carom_status push_to(stage *stage, carom_id ram, float x, carom_push *push)
{
    return carom_world_push(stage->context, stage->world, ram, (float[]){x, 1.5f}, NULL, NULL,
                            push);
}

TEST(a_push_that_runs_out_of_work_moves_nothing)
{
    carom_id ram;
    stage stage = open_row(6, &ram);
    carom_limits limits = carom_context_limits(stage.context);
    carom_push push;
    carom_status status;
    int refusals = 0;
    for (limits.max_work = 1;; limits.max_work += 97, refusals++) {
        carom_context_set_limits(stage.context, limits);
        if ((status = push_to(&stage, ram, 5, &push)) == CAROM_OK) break;
        assert_int_equal(status, CAROM_TOO_LARGE);
        carom_limits unlimited = limits;
        unlimited.max_work = INT32_MAX;
        carom_context_set_limits(stage.context, unlimited);
        assert_true(stage_get(&stage, ram).pos.x == -1.5f);
        for (carom_id id = 0; id < 6; id++)
            assert_true(stage_get(&stage, id).pos.x == (float)(0.8 * id));
    }
    assert_true(refusals > 10 && push.moved.count == 6);
    stage_close(&stage);
}

TEST(the_longest_row_is_shoved_and_a_longer_one_is_refused)
{
    for (carom_id extra = 0; extra < 2; extra++) {
        carom_id ram;
        stage stage = open_row(CAROM_MAX_PUSHED_ROW + extra, &ram);
        carom_push push;
        assert_int_equal(push_to(&stage, ram, 5, &push), extra ? CAROM_TOO_LARGE : CAROM_OK);
        assert_true(extra || (push.moved.count == CAROM_MAX_PUSHED_ROW && !push.crushed.count));
        assert_true(!extra || stage_get(&stage, ram).pos.x == -1.5f);
        stage_close(&stage);
    }
}

TEST(no_one_is_shoved_out_of_range)
{
    carom_id ram;
    stage stage = open_row(0, &ram);
    carom_body giant = carom_body_default(0);
    giant.shape = (carom_shape){CAROM_SHAPE_BOX, .half = {1e6f, 1e6f, 0}};
    giant.pos.x = 2e6f;
    stage_add(&stage, giant, false);
    carom_push push;
    assert_int_equal(push_to(&stage, ram, 1e9f, &push), CAROM_BAD_ARGS);
    assert_true(stage_get(&stage, 0).pos.x == 2e6f && stage_get(&stage, ram).pos.x == -1.5f);
    assert_int_equal(push_to(&stage, ram, 1e8f, &push), CAROM_OK);
    assert_true(push.moved.count == 1 && fabsf(push.pos[0] - 1.01e8f) < 200);
    stage_close(&stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_rider_keeps_its_place_and_its_contact),
        cmocka_unit_test(a_stack_and_a_row_ride_as_one),
        cmocka_unit_test(a_rider_goes_round_with_a_ship_and_stays_on_a_seesaw),
        cmocka_unit_test(a_wall_holds_a_rider_back_and_a_floor_takes_it_off),
        cmocka_unit_test(a_rider_is_not_held_back_by_one_who_is_shoved_away),
        cmocka_unit_test(a_fast_lift_keeps_its_rider_apart_from_one_below),
        cmocka_unit_test(a_row_is_shoved_at_any_speed_and_ends_in_touch),
        cmocka_unit_test(a_row_is_shoved_by_the_hitboxes_that_stick_out_of_it),
        cmocka_unit_test(a_plough_lifts_a_character_no_further_than_it_must),
        cmocka_unit_test(a_character_is_shoved_up_a_ramp_and_over_its_crest),
        cmocka_unit_test(a_one_way_lift_picks_up_only_who_is_above),
        cmocka_unit_test(a_plane_or_a_ball_shoves_even_a_point),
        cmocka_unit_test(a_packed_crowd_in_the_open_is_never_crushed),
        cmocka_unit_test(an_exact_fit_is_no_crush_but_any_more_is),
        cmocka_unit_test(a_lift_crushes_the_foot_of_a_stack_against_a_ceiling),
        cmocka_unit_test(nothing_but_the_platform_enters_anyone_and_then_it_says_so),
        cmocka_unit_test(a_push_that_runs_out_of_work_moves_nothing),
        cmocka_unit_test(the_longest_row_is_shoved_and_a_longer_one_is_refused),
        cmocka_unit_test(no_one_is_shoved_out_of_range),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
