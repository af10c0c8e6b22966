/* Movers with no thickness: points, segments and flat boxes, at many scales, places and tilts. */
#include "support/platforms.h"

enum { TRIES = 360 };

typedef enum sliver { SLIVER_POINT, SLIVER_DOT, SLIVER_FLAT, SLIVER_LYING, SLIVER_UPRIGHT } sliver;

typedef struct trial {
    stage stage;
    rng rng;
    uint32_t number;
    sliver sliver;
} trial;

#define EXPECT(holds)                                                                              \
    do {                                                                                           \
        if (!(holds))                                                                              \
            fail_msg("try %u (%dD, sliver %d): %s", trial->number, trial->stage.dims,              \
                     trial->sliver, #holds);                                                       \
    } while (0)

static void vary(void (*play)(trial *), double away)
{
    for (uint32_t number = 0; number < TRIES; number++) {
        trial trial = {.rng = {number}, .number = number};
        trial.stage = stage_open(&trial.rng, number, away);
        trial.sliver = (sliver)(number / 2 % (SLIVER_UPRIGHT + 1));
        play(&trial);
        stage_close(&trial.stage);
    }
}

/* Body 0, with its lowest point at `pos`. Each reaches no more than 0.5 to either side. */
static void add_sliver(trial *trial, dvec pos)
{
    static const carom_shape shapes[] = {
        {CAROM_SHAPE_BALL, .radius = 0},
        {CAROM_SHAPE_BOX, .half = {0, 0, 0}},
        {CAROM_SHAPE_BOX, .half = {0.5f, 0, 0.5f}},
        {CAROM_SHAPE_CAPSULE, .a = {-0.5f, 0, 0}, .b = {0.5f, 0, 0}},
        {CAROM_SHAPE_CAPSULE, .a = {0, 0, 0}, .b = {0, 1, 0}}};
    stage *stage = &trial->stage;
    carom_body body = stage_body(stage, shapes[trial->sliver], pos, 0);
    stage->next_id--;
    body.id = 0;
    body.is_static = false;
    stage_add(stage, body, false);
}

static dvec place_of(const trial *trial)
{
    const stage *stage = &trial->stage;
    return scene_vec(stage, dvec_sub(dvec_of(stage_get(stage, 0).pos), stage->shift));
}

static bool pairs_with_any(const stage *stage, carom_id first, carom_id last)
{
    for (carom_id id = first; id <= last; id++) {
        if (stage_pairs(stage, 0, id)) return true;
    }
    return false;
}

/* Its top is at y = 0, from x = -2 to 2. Returns whether it is a sheet. */
static bool add_any_deck(trial *trial, bool one_way)
{
    static const carom_vec2 notched[] = {{-2, 0}, {-2, -1}, {0, -0.5f}, {2, -1}, {2, 0}, {0, 0}};
    stage *stage = &trial->stage;
    const deck kind = (deck)rng_below(&trial->rng, DECK_COUNT + (stage->dims == 2));
    const carom_shape polygon = {CAROM_SHAPE_POLYGON, .points = notched, .point_count = 6};
    if (kind == DECK_COUNT) {
        stage_add(stage, stage_body(stage, polygon, (dvec){0, 0, 0}, 0), one_way);
    } else {
        stage_deck(stage, kind, (dvec){0, 0, 0}, one_way);
    }
    return kind == DECK_SHEET;
}

/* Only a segment on end can touch a sheet and still be on one side of it. */
static bool should_pair(const trial *trial, bool is_sheet)
{
    return !is_sheet || trial->sliver == SLIVER_UPRIGHT;
}

static void walk_a_deck(trial *trial)
{
    stage *stage = &trial->stage;
    const bool one_way = rng_below(&trial->rng, 2);
    const bool pairs = should_pair(trial, add_any_deck(trial, one_way));
    const carom_id last = stage->next_id - 1;
    add_sliver(trial, (dvec){0, 1, 0});
    stage_slide(stage, 0, (dvec){0, -2, 0}, 0);
    for (int i = 0; i < 30; i++) {
        const dvec from = place_of(trial);
        EXPECT(stage_is_grounded(stage) && !stage->last.pushed_by_count);
        EXPECT(fabs(from.y) <= 4 * stage->eps);
        EXPECT(!pairs || pairs_with_any(stage, FIRST_SCENERY_ID, last));
        const double seam = rng_below(&trial->rng, 3) - 1.0;
        const double goal = (double[]){from.x, from.x, seam, rng_real(&trial->rng, -1, 1)}[i % 4];
        stage_slide(stage, 0, (dvec){goal - from.x, -0.1, 0}, 0);
        EXPECT(fabs(place_of(trial).x - goal) <= 4 * stage->eps);

        /* Right on a seam, the first slide that gets nowhere may still take it to one side. */
        EXPECT(!pairs || i % 4 != 1 || dvec_length(dvec_sub(place_of(trial), from)) < 1e-7);
    }
    stage->options.drop = true;
    stage_slide(stage, 0, (dvec){0, -stage->eps / 4, 0}, 0);
    stage->options.drop = false;
    stage_slide(stage, 0, (dvec){0, -3, 0}, 0);
    EXPECT((place_of(trial).y < -2) == one_way);
}

TEST(it_pairs_with_its_ground_and_stays_on_it_until_it_drops)
{
    vary(walk_a_deck, 200);
}

static void stop_just_above_the_floor(trial *trial)
{
    stage *stage = &trial->stage;
    const carom_id floor = stage_floor(stage);
    for (int i = 0; i < 16; i++) {
        add_sliver(trial, (dvec){0, 1, 0});
        stage_slide(stage, 0, (dvec){0, i * stage->eps / 2 - 1, 0}, 0);
        EXPECT(!stage_is_grounded(stage) || stage_pairs(stage, 0, floor));
    }
}

TEST(it_pairs_with_ground_that_it_only_feels)
{
    vary(stop_just_above_the_floor, 200);
}

static void lie_under_an_overhang(trial *trial)
{
    stage *stage = &trial->stage;
    const carom_shape slab = {CAROM_SHAPE_BOX, .half = {3, 0.1f, 3}};
    const double angle = rng_real(&trial->rng, 0.3, 1.3);
    stage_floor(stage);
    stage_add(stage, stage_body(stage, slab, (dvec){0.1 / sin(angle), 0, 0}, -angle), false);
    trial->sliver = trial->sliver % 2 ? SLIVER_DOT : SLIVER_POINT;
    for (int i = 0; i < 16; i++) {
        add_sliver(trial, (dvec){-i * stage->eps / 4, i % 2 * stage->eps / 32, 0});
        stage_slide(stage, 0, (dvec){0, 0, 0}, 0);
        EXPECT(!stage->last.pushed_by_count);
    }
    add_sliver(trial, (dvec){-3, -0.2, 0});
    stage_slide(stage, 0, (dvec){0, 0, 0}, 0);
    EXPECT(stage->last.pushed_by_count == 1);
}

TEST(it_is_pushed_only_by_what_it_is_inside)
{
    vary(lie_under_an_overhang, 200);
}

static void press_into_a_corner(trial *trial)
{
    stage *stage = &trial->stage;
    const carom_id floor = stage_floor(stage);
    const carom_id wall = stage_box(stage, (dvec){2, -1, -9}, (dvec){3, 9, 9}, false);
    if (rng_below(&trial->rng, 2)) stage->options.up = (carom_vec3){0, 0, 0};
    add_sliver(trial, (dvec){0, 1, 0});
    for (int i = 0; i < 4; i++) {
        stage_slide(stage, 0, (dvec){4, -3, 0}, 0);
        EXPECT(!stage->last.stuck && !stage->last.pushed_by_count);
        EXPECT(stage_pairs(stage, 0, floor) && stage_pairs(stage, 0, wall));
        EXPECT(fabs(place_of(trial).y) <= stage->eps && place_of(trial).x <= 2 + stage->eps);
    }
}

TEST(it_pairs_with_both_sides_of_a_corner)
{
    vary(press_into_a_corner, 200);
}

static void ride_a_deck(trial *trial)
{
    stage *stage = &trial->stage;
    const bool pairs = should_pair(trial, add_any_deck(trial, rng_below(&trial->rng, 2)));
    const carom_id last = stage->next_id - 1;
    add_sliver(trial, (dvec){0.3, 0.1, 0.2});
    dvec top = {0, 0, 0};
    for (int i = 0; i < 20; i++) {
        dvec way = {rng_real(&trial->rng, -0.3, 0.3), i ? rng_real(&trial->rng, -0.3, 0.3) : 0.2,
                    0};
        pushed got = stage_push(stage, FIRST_SCENERY_ID, way, 0, 0, stage_push_options(stage));
        top = dvec_add(top, way);
        EXPECT(got.moved == 1 && !got.crushed);
        EXPECT(fabs(place_of(trial).y - top.y) <= 8 * stage->eps);
        EXPECT(!pairs || pairs_with_any(stage, FIRST_SCENERY_ID, last));
    }
}

TEST(it_pairs_with_a_lift_that_picks_it_up_and_carries_it)
{
    vary(ride_a_deck, 200);
}

static void be_shoved_over_a_deck(trial *trial)
{
    stage *stage = &trial->stage;
    const bool pairs = should_pair(trial, add_any_deck(trial, rng_below(&trial->rng, 2)));
    const carom_id ram = stage_box(stage, (dvec){-3, -1, -3}, (dvec){-2, 3, 3}, false);
    add_sliver(trial, (dvec){-1, 1, 0.3});
    stage_slide(stage, 0, (dvec){0, -2, 0}, 0);
    stage_push(stage, ram, (dvec){0.9, 0, 0}, 0, 0, stage_push_options(stage));
    for (int i = 0; i < 8; i++) {
        pushed got = stage_push(stage, ram, (dvec){0.25, 0, 0}, 0, 0, stage_push_options(stage));
        EXPECT(got.moved == 1 && !got.crushed && stage_pairs(stage, 0, ram));
        EXPECT(!pairs || pairs_with_any(stage, FIRST_SCENERY_ID, ram - 1));
    }
    stage_slide(stage, 0, (dvec){0, -2, 0}, 0);
    EXPECT(fabs(place_of(trial).y) <= 4 * stage->eps);
}

TEST(it_pairs_with_what_shoves_it)
{
    vary(be_shoved_over_a_deck, 200);
}

static void be_shoved_by_a_door(trial *trial)
{
    stage *stage = &trial->stage;
    stage_floor(stage);
    const carom_id door = stage_box(stage, (dvec){-3, 0, -3}, (dvec){-2, 3, 3}, false);
    add_sliver(trial, (dvec){-1, 0.1, 0.3});
    stage_slide(stage, 0, (dvec){0, -1, 0}, 0);
    for (int i = 0; i < 20; i++) {
        EXPECT(
            !stage_push(stage, door, (dvec){0.2, 0, 0}, 0, 0, stage_push_options(stage)).crushed);
    }
    EXPECT(place_of(trial).x >= 2 - 16 * stage->eps && fabs(place_of(trial).y) <= 16 * stage->eps);
}

TEST(it_does_not_slip_under_a_door_that_is_flush_with_the_floor)
{
    vary(be_shoved_by_a_door, 200);
}

static void be_swept_at_a_deck(trial *trial)
{
    stage *stage = &trial->stage;
    const bool pairs = should_pair(trial, add_any_deck(trial, rng_below(&trial->rng, 2)));
    const carom_id last = stage->next_id - 1;
    add_sliver(trial, (dvec){rng_real(&trial->rng, -0.5, 0.5), 1, 0.3});
    const carom_vec3 way = stage_vec(stage, (dvec){rng_real(&trial->rng, -1, 1), -3, 0});
    const carom_sweeps sweeps = {
        .count = 1, .ids = (carom_id[]){0}, .deltas = (float[]){way.x, way.y, way.z}};
    for (int i = 0; i < 4; i++) {
        carom_sweep_columns got;
        assert_int_equal(carom_world_sweep_many(stage->context, stage->world, &sweeps, NULL, &got),
                         CAROM_OK);
        EXPECT(got.ids[0] != CAROM_NONE && fabs(place_of(trial).y) <= 4 * stage->eps);
        EXPECT(!pairs || pairs_with_any(stage, FIRST_SCENERY_ID, last));
    }
}

TEST(it_pairs_with_what_a_sweep_leaves_it_against)
{
    vary(be_swept_at_a_deck, 200);
}

/* The crack is within the eps of the bodies beside it, and thousands of times the mover's own. */
static void fall_down_a_crack(trial *trial)
{
    stage *stage = &trial->stage;
    const double length = rng_real(&trial->rng, 1000, 8000);
    const double eps = RELATIVE_EPS * length;
    const double half = rng_real(&trial->rng, 0, eps / 4);
    const bool one_way = rng_below(&trial->rng, 2);
    const double other = rng_below(&trial->rng, 2) ? length : 2;
    stage_box(stage, (dvec){-length, -2, -2}, (dvec){-half, 0, 2}, one_way);
    stage_box(stage, (dvec){half, -2, -2}, (dvec){other, 0, 2}, one_way);
    if (rng_below(&trial->rng, 2)) stage->options.up = (carom_vec3){0, 0, 0};
    trial->sliver = (sliver[]){SLIVER_POINT, SLIVER_DOT, SLIVER_UPRIGHT}[trial->sliver % 3];
    const double stride = (double[]){eps / 8, 4 * eps, 0.1, 50}[rng_below(&trial->rng, 4)];
    add_sliver(trial, (dvec){rng_real(&trial->rng, -half, half), 8 * eps, 0});
    for (int i = 0; i < 128; i++) stage_slide(stage, 0, (dvec){0, -stride, 0}, 0);
    EXPECT(fabs(place_of(trial).y) <= 4 * eps && !stage->last.stuck);
    const double x = place_of(trial).x;
    stage_slide(stage, 0, (dvec){1, -1, 0}, 0);
    EXPECT(fabs(place_of(trial).x - x - 1) <= 8 * eps && fabs(place_of(trial).y) <= 4 * eps);
}

TEST(it_does_not_slip_between_huge_bodies_that_meet_at_the_origin)
{
    vary(fall_down_a_crack, 0);
}

/* The work allowed is far less than a look at each crate. */
static bool slides_cheaply(stage *stage)
{
    carom_limits limits = carom_context_limits(stage->context);
    limits.max_work = 2000;
    carom_context *frugal = carom_context_create(NULL);
    carom_context_set_limits(frugal, limits);
    const carom_slide *result;
    const carom_status status = carom_world_slide(frugal, stage->world, (carom_id[]){0},
                                                  (float[]){0.1f, 0, 0}, 1, NULL, &result);
    carom_context_destroy(frugal);
    return status == CAROM_OK;
}

TEST(a_huge_body_does_not_slow_it_as_a_sensor_or_once_it_is_gone)
{
    trial trial = {.rng = {1}};
    trial.stage = stage_open(&trial.rng, 0, 0);
    stage *stage = &trial.stage;
    for (int i = 0; i < 2000; i++) {
        const dvec low = {i % 50 * 2, 5 + floor(i / 50.0) * 2, 0};
        stage_box(stage, low, dvec_add(low, (dvec){1, 1, 1}), false);
    }
    add_sliver(&trial, (dvec){0, 0, 0});
    carom_body huge = carom_body_default(1);
    huge.shape = (carom_shape){CAROM_SHAPE_BOX, .half = {1e8f, 1e8f, 0}};
    huge.pos.y = -5e8f;
    huge.sensor = true;
    stage_add(stage, huge, false);
    assert_true(slides_cheaply(stage));

    huge.sensor = false;
    stage_add(stage, huge, false);
    huge.enabled = false;
    stage_add(stage, huge, false);
    for (int i = 0; i < 3; i++) stage_slide(stage, 0, (dvec){0.1, 0, 0}, 0);
    assert_true(slides_cheaply(stage));
    stage_close(stage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_pairs_with_its_ground_and_stays_on_it_until_it_drops),
        cmocka_unit_test(it_pairs_with_ground_that_it_only_feels),
        cmocka_unit_test(it_is_pushed_only_by_what_it_is_inside),
        cmocka_unit_test(it_pairs_with_both_sides_of_a_corner),
        cmocka_unit_test(it_pairs_with_a_lift_that_picks_it_up_and_carries_it),
        cmocka_unit_test(it_pairs_with_what_shoves_it),
        cmocka_unit_test(it_does_not_slip_under_a_door_that_is_flush_with_the_floor),
        cmocka_unit_test(it_pairs_with_what_a_sweep_leaves_it_against),
        cmocka_unit_test(it_does_not_slip_between_huge_bodies_that_meet_at_the_origin),
        cmocka_unit_test(a_huge_body_does_not_slow_it_as_a_sensor_or_once_it_is_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
