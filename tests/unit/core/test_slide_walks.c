/* What holds for every walker, tried in each figure and at many scales, places and tilts. */
#include <stdlib.h>

#include "support/stage.h"

enum { LAPS = 8 };

#define FALL (-STAGE_GRAVITY * STAGE_DT * STAGE_DT) /* in one tick from rest */

static void try_stages(void (*check)(stage *, rng *), int only_dims, double away)
{
    const char *laps = getenv("CAROM_WALK_LAPS");
    uint32_t count = 2 * FIGURE_COUNT * (laps ? (uint32_t)strtoul(laps, NULL, 10) : LAPS);
    for (uint32_t number = 0; number < count; number++) {
        rng rng = {number};
        stage stage = stage_open(&rng, number, away);
        if (only_dims == 0 || stage.dims == only_dims) check(&stage, &rng);
        stage_close(&stage);
    }
}

#define STAGE_TEST(name, only_dims, away)                                                          \
    static void name##_check(stage *s, rng *rng);                                                  \
    TEST(name)                                                                                     \
    {                                                                                              \
        try_stages(name##_check, only_dims, away);                                                 \
    }                                                                                              \
    static void name##_check(stage *s, rng *rng)

static const dvec origin = {0, 0, 0};

static dvec go(stage *s, double x, double y, double z)
{
    dvec feet = stage_slide(s, 0, (dvec){x, y, z}, 0);
    assert_false(s->last.stuck);
    return feet;
}

static dvec land(stage *s, double x, double y, double z)
{
    stage_character(s, 0, (dvec){x, y, z});
    dvec feet = go(s, 0, -4, 0);
    assert_true(stage_is_grounded(s));
    return feet;
}

/* It must have ground after each. */
static dvec walk(stage *s, double x, double z, int ticks)
{
    dvec feet = origin;
    for (int i = 0; i < ticks; i++) {
        feet = go(s, x, FALL, z);
        assert_true(stage_is_grounded(s));
    }
    return feet;
}

static dvec kept_velocity(const stage *s)
{
    return scene_vec(s, dvec_of(s->last.velocity));
}

static float grade_between(rng *rng, double least_degrees, double most_degrees)
{
    return (float)tan(rng_real(rng, least_degrees, most_degrees) * STAGE_DEGREE);
}

/* Through the origin. */
static carom_id add_slope(stage *s, float grade, bool one_way)
{
    float half = (float)(20 / greater(1, fabsf(grade)));
    const carom_vec2 profile[] = {{-half, -half * grade}, {half, half * grade}};
    return stage_strip(s, profile, 2, origin, 20, one_way);
}

static void add_one_way_tiles(stage *s)
{
    for (int x = -3; x < 9; x++) stage_box(s, (dvec){x, -0.5, -5}, (dvec){x + 1, 0, 5}, true);
}

/* ---- One-way bodies ---- */

STAGE_TEST(it_stays_on_a_one_way_slope, 0, 1000)
{
    add_slope(s, grade_between(rng, -44, 44), true);
    land(s, 0, 1, 0);
    double pace = rng_real(rng, 0.01, 0.06);
    walk(s, pace, pace / 3, 200);
    walk(s, 0, 0, 20);
}

STAGE_TEST(it_stays_on_a_one_way_slope_of_flush_pieces, 0, 1000)
{
    float grade = grade_between(rng, -44, 44);
    for (int x = -2; x < 14; x++) {
        const carom_vec2 piece[] = {{0, 0}, {1, grade}};
        stage_strip(s, piece, 2, (dvec){x, x * (double)grade, 0}, 5, true);
    }
    land(s, 0, 1, 0);
    double pace = rng_real(rng, 0.02, 0.1);
    assert_true(walk(s, pace, 0, 120).x > 120 * pace * 0.49);
}

STAGE_TEST(it_passes_along_the_inside_of_a_row_of_one_way_tiles, 0, 200)
{
    add_one_way_tiles(s);
    double depth = rng_real(rng, 0.02, 0.4);
    double pace = rng_real(rng, 0.05, 0.3);
    stage_character(s, 0, (dvec){0.5, -depth, 0});
    for (int i = 1; i <= 20; i++) {
        assert_near(go(s, pace, -0.001, 0).y, -depth - 0.001 * i, 8 * s->eps);
        assert_int_equal(s->last.hit_count, 0);
    }
}

STAGE_TEST(a_one_way_ramp_leads_up_through_a_one_way_floor, 0, 200)
{
    add_one_way_tiles(s);
    float grade = grade_between(rng, 20, 40);
    add_slope(s, grade, true);
    land(s, -4, 1 - 4 * grade, 0);
    assert_true(walk(s, 0.1, 0, 120).y > 1);
}

STAGE_TEST(it_stays_on_a_one_way_floor_under_a_one_way_crate, 0, 200)
{
    add_one_way_tiles(s);
    stage_box(s, (dvec){2, 0, -3}, (dvec){4, rng_real(rng, 1, 3), 3}, true);
    land(s, 0.5, 1, 0);
    const double pace = rng_real(rng, 0.05, 0.3);
    const dvec feet = walk(s, pace, 0, (int)(5 / pace));
    assert_true(feet.x > 5);
    assert_near(feet.y, 0, 8 * s->eps);
}

/* Its strides end right on the faces between them. */
STAGE_TEST(it_falls_through_all_of_a_stack_of_one_way_bodies, 0, 200)
{
    for (int y = 0; y < 3; y++) stage_box(s, (dvec){-3, y - 1, -3}, (dvec){3, y, 3}, true);
    stage_character(s, 0, (dvec){0, 0.5, 0});
    go(s, 0, rng_below(rng, 2) ? 0.5 : 0, 0);
    for (int i = 0; i < 10; i++) {
        go(s, 0, -0.25, 0);
        assert_false(stage_is_grounded(s));
    }
}

STAGE_TEST(one_drop_is_enough_anywhere, 0, 5000)
{
    bool sloped = rng_below(rng, 2);
    if (sloped) add_slope(s, grade_between(rng, -40, 40), true);
    if (!sloped) add_one_way_tiles(s);
    double top = land(s, rng_real(rng, 0, 1), 2, 0).y;
    s->options.drop = true;
    assert_near(go(s, 0, -1e-6, 0).y, top, 6 * s->eps);
    s->options.drop = false;
    for (int i = 0; i < 10; i++) {
        go(s, 0, -0.05, 0);
        assert_false(stage_is_grounded(s));
    }
}

/* ---- Standing and falling ---- */

STAGE_TEST(on_a_rim_it_stands_or_falls, 0, 200)
{
    stage_box(s, (dvec){-9, -20, -5}, (dvec){0, 0, 5}, false);
    s->options.step_height = (float[]){0, 0.2f, 0.45f}[rng_below(rng, 3)] * s->scale;
    stage_character(s, 0, (dvec){STAGE_RADIUS * (1 - pow(10, rng_real(rng, -5, 0))), 0.5, 0});
    for (int i = 0; i < 3; i++) go(s, 0, -1, 0);
    assert_true(go(s, 0, -1, 0).y < -1 || stage_is_grounded(s));
}

STAGE_TEST(a_steep_pit_is_ground_to_jump_from, 0, 200)
{
    const carom_vec2 pit[] = {
        {-6 / grade_between(rng, 50, 80), 6}, {0, 0}, {6 / grade_between(rng, 50, 80), 6}};
    stage_strip(s, pit, 3, origin, 9, false);
    stage_character(s, 0, (dvec){0, 4, 0});
    for (int i = 0; i < 60; i++) go(s, 0, -0.2, 0);
    const carom_vec3 rest = s->last.pos;
    stage_slide(s, 0, (dvec){0, -3, 0}, STAGE_DT);
    assert_memory_equal(&s->last.pos, &rest, sizeof rest);
    assert_near(stage_level(s, s->last.ground), 1, 1e-6);
    assert_near(dvec_length(kept_velocity(s)), 0, 1e-5);
    stage_slide(s, 0, (dvec){0, 6, 0}, STAGE_DT);
    assert_false(stage_is_grounded(s));
    assert_near(kept_velocity(s).y, 6, 1e-5);
}

STAGE_TEST(it_walks_either_way_along_a_gutter_that_is_nearly_level, 3, 200)
{
    float grade = grade_between(rng, 50, 80);
    float fall = grade_between(rng, 0, 4);
    for (int side = -1; side <= 1; side += 2) {
        carom_vec3 normal = {fall, 1, (float)side * grade};
        stage_add(s, stage_body(s, (carom_shape){CAROM_SHAPE_PLANE, .normal = normal}, origin, 0),
                  false);
    }
    stage_character(s, 0, (dvec){0, 4, 0});
    for (int i = 0; i < 10; i++) go(s, 0, -1, 0);
    double start = walk(s, 0, 0, 1).x;
    assert_near(walk(s, -0.1, 0, 20).x - start, -2, 0.02);
    assert_near(walk(s, 0.1, 0, 20).x - start, 0, 0.02);
}

/* Returns the height after half a second, and sets the greatest. */
static double lean_on_a_cliff(stage *s, carom_vec3 start, double push, double rise, double *peak)
{
    stage_character(s, 0, stage_feet(s, start));
    dvec feet = stage_feet(s, start);
    *peak = feet.y;
    for (int i = 0; i < 30; i++) {
        feet = stage_slide(s, 0, (dvec){push, rise - STAGE_GRAVITY * STAGE_DT, 0}, STAGE_DT);
        rise = kept_velocity(s).y;
        *peak = greater(*peak, feet.y);
    }
    return feet.y;
}

STAGE_TEST(pushing_at_a_cliff_neither_lifts_it_nor_slows_its_fall, 0, 200)
{
    add_slope(s, grade_between(rng, 47, 89), false);
    stage_character(s, 0, (dvec){-2, 0, 0});
    go(s, 4, 0, 0);
    const carom_vec3 start = s->last.pos;
    double push = rng_real(rng, 1, 20);
    double peak;
    double free_end = lean_on_a_cliff(s, start, 0, 0, &peak);
    assert_near(lean_on_a_cliff(s, start, push, 0, &peak), free_end, 0.001 + 30 * s->eps);
    lean_on_a_cliff(s, start, push, 7, &peak);
    assert_near(peak, 7 * 7 / (2 * STAGE_GRAVITY) - 7 * STAGE_DT / 2, 0.01);
}

STAGE_TEST(the_corner_of_a_wall_and_a_bank_takes_no_jump_or_fall, 3, 200)
{
    float grade = grade_between(rng, 50, 85);
    add_slope(s, grade, false);
    stage_box(s, (dvec){-20, -20, STAGE_RADIUS}, (dvec){20, 20, 2}, false);
    stage_character(s, 0, (dvec){-2, 0, 0});
    go(s, 4, 0, 0);
    double ahead = rng_real(rng, 0.05, 0.3);
    double aside = rng_real(rng, 0.01, 0.3);
    assert_near(go(s, ahead, 0.11, aside).y, 0.11, 8 * s->eps);
    go(s, 4, 0, 0);
    assert_near(go(s, ahead, -0.2, aside).y, 0.11 - 0.2 * grade * grade / (1 + grade * grade),
                0.002);
}

/* ---- Slopes ---- */

STAGE_TEST(a_slope_does_not_bend_its_heading, 3, 200)
{
    add_slope(s, grade_between(rng, 5, 44), false);
    double heading = rng_real(rng, -3, 3);
    dvec from = land(s, 0, 1, 0);
    dvec to = walk(s, 0.1 * cos(heading), 0.1 * sin(heading), 50);
    assert_near(atan2(to.z - from.z, to.x - from.x), heading, 0.004);
}

STAGE_TEST(joints_cost_no_pace, 0, 200)
{
    float grade = grade_between(rng, 15, 40);
    float bend = rng_real(rng, -0.005, 0.005);
    double pace = rng_real(rng, 0.05, 0.4);
    const uint32_t counts[] = {8, STAGE_MAX_PROFILE};
    double went[2];
    for (int i = 0; i < 2; i++) {
        carom_vec2 profile[STAGE_MAX_PROFILE];
        for (uint32_t k = 0; k < counts[i]; k++) {
            float x = 6.0f * (float)k / (float)(counts[i] - 1);
            profile[k] = (carom_vec2){x, (grade + bend * x) * x};
        }
        stage_strip(s, profile, counts[i], (dvec){0, 10.0 * i, 0}, 5, false);
        land(s, 1, 10.0 * i + 2, 0);
        went[i] = walk(s, pace, 0, (int)(4 / pace)).x - 1;
    }
    assert_near(went[1] / went[0], 1, 0.01);
}

STAGE_TEST(a_crest_does_not_throw_it_or_slow_the_rest_of_a_long_stride, 0, 200)
{
    float grade = grade_between(rng, 10, 40);
    stage_strip(s, (carom_vec2[]){{-5, 0}, {1, 0}, {2, grade}, {30, grade}}, 4, origin, 5, false);
    s->options.snap = 0;
    land(s, 0, 1, 0);
    dvec feet = walk(s, 20, 0, 1);
    assert_near(feet.y, grade, 8 * s->eps);
    assert_near(feet.x, 20 - grade * grade, 0.25);
}

STAGE_TEST(a_ridge_of_walkable_ground_is_no_wall, 3, 200)
{
    float first = rng_real(rng, 0.02, 0.6);
    const float heights[] = {0, first, first + rng_real(rng, 0.02, 1.2)};
    float drop = rng_real(rng, 0.02, 0.6);
    carom_vec3 corners[9];
    for (int i = 0; i < 9; i++) {
        int x = i / 3, z = i % 3 - 1;
        corners[i] = (carom_vec3){(float)(2 * x), heights[x] - (z ? drop : 0), (float)(2 * z)};
    }
    static const uint32_t indices[] = {0, 1, 3, 1, 4, 3, 1, 2, 4, 2, 5, 4,
                                       3, 4, 6, 4, 7, 6, 4, 5, 7, 5, 8, 7};
    carom_shape mesh = {CAROM_SHAPE_MESH, .vertices = corners, .vertex_count = 9,
                        .indices = indices, .index_count = 24};
    stage_add(s, stage_body(s, mesh, origin, 0), false);
    s->options.step_height = 0;
    double pace = rng_real(rng, 0.03, 0.2);
    for (dvec feet = land(s, 0.5, 1, 0); feet.x < 3;) {
        feet = walk(s, pace, 0, 1);
        assert_false(stage_hit_a_wall(s));
    }
}

STAGE_TEST(snap_moves_it_only_along_up, 0, 200)
{
    carom_vec2 profile[30];
    for (int i = 0; i < 30; i++) profile[i] = (carom_vec2){0.4f * (float)i, rng_real(rng, 0, 0.7)};
    stage_strip(s, profile, 30, origin, 20, false);
    const float snap = s->options.snap;
    stage_character(s, 0, (dvec){6, 1, 0});
    for (int i = 0; i < 60; i++) {
        double x = rng_real(rng, -0.3, 0.3);
        s->options.apply = false;
        s->options.snap = 0;
        dvec without = go(s, x, -0.05, 0.1);
        s->options.apply = true;
        s->options.snap = snap;
        dvec with = go(s, x, -0.05, 0.1);
        assert_near(hypot(with.x - without.x, with.z - without.z), 0, 4 * s->eps);
    }
}

/* ---- Steps ---- */

STAGE_TEST(it_climbs_stairs_while_it_leans_on_a_wall, 3, 200)
{
    stage_floor(s);
    for (int i = 0; i < 6; i++)
        stage_box(s, (dvec){1 + 0.3 * i, 0, -5}, (dvec){30, 0.18 * (i + 1), 5}, false);
    stage_box(s, (dvec){-9, -1, STAGE_RADIUS}, (dvec){30, 9, 2}, false);
    land(s, 0, 1, -0.1);
    double pace = rng_real(rng, 0.02, 0.3);
    assert_near(walk(s, pace, pace * rng_real(rng, 0.1, 4), (int)(6 / pace)).y, 1.08, 8 * s->eps);
}

STAGE_TEST(a_ledge_is_measured_from_its_foot_on_a_slope, 0, 200)
{
    /* Any steeper downhill, and a box would be above the ledge before it met it. */
    add_slope(s, grade_between(rng, -15, 35), false);
    bool too_high = rng_below(rng, 2);
    double top = STAGE_STEP * (too_high ? 1.05 : 0.95);
    stage_box(s, (dvec){0, -9, -5}, (dvec){20, top, 5}, false);
    land(s, -2, 2, 0);
    double pace = rng_real(rng, 0.02, 0.3);
    dvec feet = origin;
    for (int i = 0; i * pace < 4.5; i++) feet = go(s, pace, -0.05, 0);
    assert_int_equal(feet.x < 0, too_high);
}

STAGE_TEST(it_steps_over_the_lips_of_a_steep_slope, 0, 20)
{
    float grade = grade_between(rng, 40, 44.9);
    float lip = rng_real(rng, 0.002, 0.02);
    carom_vec2 profile[20];
    for (int i = 0; i < 20; i++) {
        int tile = i / 2, end = (i + 1) / 2;
        profile[i] = (carom_vec2){(float)end, (float)end * grade + (float)tile * lip};
    }
    stage_strip(s, profile, 20, origin, 5, false);
    s->options.step_height = 0.05f * s->scale;
    land(s, 0.5, 2, 0);
    double pace = rng_real(rng, 0.02, 0.1);
    assert_true(walk(s, pace, 0, (int)(8 / pace)).x > 4);
}

/* ---- Contact ---- */

STAGE_TEST(it_pairs_with_its_floor_and_its_wall_on_every_tick, 0, 1000)
{
    carom_id floor =
        rng_below(rng, 2) ? stage_floor(s) : add_slope(s, grade_between(rng, -30, 30), false);
    carom_id wall = stage_box(s, (dvec){2, -20, -20}, (dvec){3, 20, 20}, false);
    land(s, 0, 1, 0);
    for (int i = 0; i < 100; i++) {
        walk(s, i < 90 ? 0.07 : 0, i < 90 ? 0.03 : 0, 1);
        assert_true(stage_pairs(s, 0, floor));
        assert_true(i < 60 || stage_pairs(s, 0, wall));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_stays_on_a_one_way_slope),
        cmocka_unit_test(it_stays_on_a_one_way_slope_of_flush_pieces),
        cmocka_unit_test(it_passes_along_the_inside_of_a_row_of_one_way_tiles),
        cmocka_unit_test(a_one_way_ramp_leads_up_through_a_one_way_floor),
        cmocka_unit_test(it_stays_on_a_one_way_floor_under_a_one_way_crate),
        cmocka_unit_test(it_falls_through_all_of_a_stack_of_one_way_bodies),
        cmocka_unit_test(one_drop_is_enough_anywhere),
        cmocka_unit_test(on_a_rim_it_stands_or_falls),
        cmocka_unit_test(a_steep_pit_is_ground_to_jump_from),
        cmocka_unit_test(it_walks_either_way_along_a_gutter_that_is_nearly_level),
        cmocka_unit_test(pushing_at_a_cliff_neither_lifts_it_nor_slows_its_fall),
        cmocka_unit_test(the_corner_of_a_wall_and_a_bank_takes_no_jump_or_fall),
        cmocka_unit_test(a_slope_does_not_bend_its_heading),
        cmocka_unit_test(joints_cost_no_pace),
        cmocka_unit_test(a_crest_does_not_throw_it_or_slow_the_rest_of_a_long_stride),
        cmocka_unit_test(a_ridge_of_walkable_ground_is_no_wall),
        cmocka_unit_test(snap_moves_it_only_along_up),
        cmocka_unit_test(it_climbs_stairs_while_it_leans_on_a_wall),
        cmocka_unit_test(a_ledge_is_measured_from_its_foot_on_a_slope),
        cmocka_unit_test(it_steps_over_the_lips_of_a_steep_slope),
        cmocka_unit_test(it_pairs_with_its_floor_and_its_wall_on_every_tick),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
