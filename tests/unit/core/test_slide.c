/* Worked cases for the character mover. Most run for each build of character, in 2D and in 3D. */
#include <stdlib.h>
#include <string.h>

#include "support/walker.h"

#define CLOSE 1e-4
#define FLOOR_ID 1

static const carom_vec3 up = {0, 1, 0};

static void go(walker *walker, double x, double y, int times)
{
    for (int i = 0; i < times; i++) walker_go(walker, x, y, 0);
}

/* Runs `check` with a character on a floor, at the origin. */
static void on_a_floor(void (*check)(walker *, build))
{
    for (int i = 0; i < 2 * BUILD_COUNT; i++) {
        walker walker = walker_open(carom_settings_default(2 + i / BUILD_COUNT));
        walker_add(&walker, slab(-64, -4, 64, 0));
        walker_stand(&walker, (build)(i % BUILD_COUNT), 0, 0, 1);
        check(&walker, (build)(i % BUILD_COUNT));
        walker_close(&walker);
    }
}

#define FLOOR_TEST(name)                                                                           \
    static void name##_check(walker *w, build build);                                              \
    TEST(name)                                                                                     \
    {                                                                                              \
        on_a_floor(name##_check);                                                                  \
    }                                                                                              \
    static void name##_check(walker *w, build build __attribute__((unused)))

/* Its top runs through (x, 0), rising toward +x. */
static carom_body ramp(double x, double degrees)
{
    double angle = degrees * atan(1) / 45;
    carom_body body = slab(-40, -4, 40, 4);
    body.pos = (carom_vec3){(float)(x + 4 * sin(angle)), (float)(-4 * cos(angle)), 0};
    body.angle = (float)angle;
    body.rotation = (carom_quat){0, 0, (float)sin(angle / 2), (float)cos(angle / 2)};
    return body;
}

FLOOR_TEST(it_drops_the_part_into_the_surface)
{
    go(w, 3, 2, 1);
    assert_int_equal(w->last.hit_count, 0);
    go(w, 6, -8, 1);
    assert_feet(*w, 9, 0, CLOSE);
    assert_int_equal(w->last.hit_count, 1);
    assert_int_equal(w->last.hits[0].id, FLOOR_ID);
    assert_memory_equal(&w->last.hits[0].normal, &up, sizeof up);
    assert_int_equal(w->last.ground.id, CAROM_NONE);
}

FLOOR_TEST(it_rests_still_in_a_corner)
{
    walker_add(w, slab(3.3, 0, 5, 10));
    walker_stand(w, build, 0, 1, 1);
    go(w, 4, -4, 1);
    assert_feet(*w, 2.3, 0, CLOSE);
    assert_int_equal(w->last.hit_count, 2);
    assert_int_equal(w->last.hits[0].id, FLOOR_ID);
    carom_vec3 rest = w->last.pos;
    go(w, 4, -4, 20);
    assert_memory_equal(&w->last.pos, &rest, sizeof rest);
    go(w, 0, 1, 1);
    assert_int_equal(w->last.hit_count, 0);
}

FLOOR_TEST(it_rests_still_in_a_shallow_gutter)
{
    walker_add(w, ramp(-20, 20));
    walker_add(w, ramp(-20, -20));
    carom_world_remove(w->context, w->world, &(carom_id){FLOOR_ID}, 1, 0, NULL);
    walker_stand(w, build, -17, 6, 1);
    go(w, 0, -3, 40);
    carom_vec3 rest = w->last.pos;
    assert_near(rest.x, -20, 1e-3);
    go(w, 0, -3, 5);
    assert_memory_equal(&w->last.pos, &rest, sizeof rest);
}

FLOOR_TEST(it_fits_a_corridor_of_its_own_width)
{
    walker_add(w, slab(3, 2 * w->height, 30, 9));
    go(w, 12, 0, 1);
    assert_int_equal(w->last.hit_count, 0);
    go(w, 3, 2, 1);
    go(w, -8, -5, 1);
    assert_feet(*w, 7, 0, CLOSE);
}

FLOOR_TEST(it_never_tunnels)
{
    walker_add(w, slab(50.25, 0, 50.25, 8));
    go(w, 1e7, -1e6, 3);
    assert_feet(*w, 49.25, 0, CLOSE);
}

FLOOR_TEST(it_is_pushed_out_first)
{
    walker_add(w, slab(5, 0, 9, 9));
    walker_stand(w, build, 4.25, -0.5, 1);
    go(w, -1, 0, 1);
    assert_feet(*w, 3, 0, CLOSE);

    walker_add(w, slab(-900, -900, 3.5, 900));
    go(w, 0, 1, 1);
    assert_true(w->last.stuck);
    assert_near(w->last.pos.x, 3, CLOSE);
}

FLOOR_TEST(it_is_not_pushed_through_a_thin_wall)
{
    walker_add(w, slab(1, 0, 1, 9));
    walker_add(w, slab(-30, 0, 0.75, 30));
    go(w, 0, 0, 1);
    assert_true(w->last.stuck);
}

FLOOR_TEST(a_slope_holds_it_or_does_not)
{
    const double degrees[] = {30, 45, 47};
    w->options.up = up;
    for (int i = 0; i < 3; i++) {
        carom_body slope = ramp(0, degrees[i]);
        slope.id = 2;
        walker_add(w, slope);
        walker_stand(w, build, 16, 22, 1);
        go(w, 0, -2, 8);
        assert_int_equal(w->last.ground.id, i < 2 ? 2 : CAROM_NONE);
        assert_int_equal(fabs(w->last.pos.x - 16.0) < CLOSE, i < 2);
    }
}

FLOOR_TEST(it_cannot_climb_a_steep_slope)
{
    w->options.up = up;
    w->options.step_height = 0.5f;
    walker_add(w, ramp(3, 60));
    for (int i = 0; i < 3; i++) {
        go(w, 1 + 4 * i, -0.5 * i, 8);
        assert_feet(*w, build == BUILD_BOX ? 2 : 3 - sqrt(1.0 / 3), 0, CLOSE);
        assert_int_equal(w->last.ground.id, FLOOR_ID);
    }
}

FLOOR_TEST(a_ramp_does_not_throw_it_up_a_wall)
{
    w->options.up = up;
    walker_add(w, ramp(2, 30));
    walker_add(w, slab(10, 0, 12, 40));
    go(w, 30, 0, 1);
    assert_near(w->last.pos.x, 9, CLOSE);
    assert_int_equal(w->last.ground.id, 2);
}

FLOOR_TEST(it_climbs_stairs_at_any_pace)
{
    w->options.up = up;
    w->options.step_height = 0.5f;
    for (int i = 1; i <= 5; i++) walker_add(w, slab(2 + 0.75 * i, 0, 64, 0.5 * i));
    const double paces[] = {0.02, 0.3, 2, 12};
    for (int i = 0; i < 4; i++) {
        walker_stand(w, build, 0, 0, 1);
        go(w, paces[i], -0.1, (int)ceil(14 / paces[i]));
        assert_near(w->last.pos.y - w->height, 2.5, CLOSE);
        assert_int_equal(w->last.ground.id, 6);
    }
}

FLOOR_TEST(it_does_not_step_too_high)
{
    w->options.up = up;
    w->options.step_height = 0.5f;
    walker_add(w, slab(4, 0, 64, 0.5625));
    go(w, 0.05, -0.1, 100);
    go(w, 1, 0, 8);
    assert_near(w->last.pos.y - w->height, 0, CLOSE);
    assert_true(w->last.pos.x < 3.2);
}

FLOOR_TEST(snap_follows_the_ground_down)
{
    w->options.up = up;
    walker_add(w, slab(-9, 0, 2, 0.5));
    const struct {
        float snap;
        double start, rise, end;
    } cases[] = {
        {0.5f, 0.5, 0, 0}, {0.25f, 0.5, 0, 0.5}, {1, 0.5, 0.125, 0.625}, {1, 0.625, 0, 0.625}};
    for (int i = 0; i < 4; i++) {
        w->options.snap = cases[i].snap;
        walker_stand(w, build, 0, cases[i].start, 1);
        go(w, 6, cases[i].rise, 1);
        assert_feet(*w, 6, cases[i].end, CLOSE);
        assert_int_equal(w->last.ground.id, i == 0 ? FLOOR_ID : CAROM_NONE);
    }
}

FLOOR_TEST(a_seam_in_a_wall_is_no_ground)
{
    w->options.up = up;
    for (int i = 0; i < 40; i++) walker_add(w, slab(1.1, i * 0.7, 2, (i + 1) * 0.7));
    walker_stand(w, build, 0, 30 * 0.7, 1);
    for (int i = 29; i > 0; i--) {
        go(w, 1, -0.7, 1);
        assert_feet(*w, 0.1, i * 0.7, CLOSE);
        assert_int_equal(w->last.ground.id, CAROM_NONE);
    }
}

FLOOR_TEST(one_way_platforms)
{
    carom_body platform = slab(-9, 7, 9, 8);
    platform.one_way = w->options.up = up;
    walker_add(w, platform);
    go(w, 0, 12, 1);
    go(w, 1, -9, 1);
    assert_feet(*w, 1, 8, CLOSE);
    assert_int_equal(w->last.ground.id, 2);
    w->options.drop = true;
    go(w, 0, -0.5, 1);
    w->options.drop = false;
    go(w, 0, -0.25, 1);
    assert_feet(*w, 1, 7.25, CLOSE);
    assert_int_equal(w->last.ground.id, CAROM_NONE);
}

FLOOR_TEST(only_what_it_may_pair_with_blocks)
{
    w->options.mask = ~2u;
    w->options.exclude = (const carom_id[]){9};
    w->options.exclude_count = 1;
    carom_body walls[7];
    for (int i = 0; i < 7; i++) walls[i] = slab(2 + i, 0, 2.5 + i, 9);
    walls[0].sensor = true;
    walls[1].enabled = false;
    walls[2].mask = 2;
    walls[3].layer = 2;
    walls[4].id = 9;
    walls[5].parent = 0;
    for (int i = 0; i < 7; i++) walker_add(w, walls[i]);
    go(w, 20, 0, 1);
    assert_feet(*w, 7, 0, CLOSE);
}

TEST(three_tiles_in_either_order)
{
    for (int i = 0; i < 4; i++) {
        walker w = walker_open(carom_settings_default(2));
        for (int tile = 0; tile < 3; tile++) {
            double left = 16 * (i & 1 ? tile : 2 - tile);
            walker_add(&w, slab(left, -16, left + 16, 0));
        }
        walker_stand(&w, BUILD_BOX, 8 + (i & 2), 0, 6);
        go(&w, 20, -4, 1);
        assert_feet(w, 28 + (i & 2), 0, 0);
        assert_int_equal(w.last.hit_count, 1);
        walker_close(&w);
    }
}

TEST(the_worked_tick_of_the_manual)
{
    walker w = walker_open(carom_settings_default(2));
    walker_add(&w, slab(-20, -2, 20, 0));
    walker_add(&w, slab(3, 0, 7, 0.5));
    walker_add(&w, slab(6, 0, 8, 6));
    walker_stand(&w, BUILD_BOX, 1, 0, 0.5f);
    w.options.up = up;
    w.options.step_height = w.options.snap = 0.5f;
    go(&w, 6, -0.25, 1);
    assert_feet(w, 5.5, 0.5, 0);
    const carom_slide_hit hits[] = {{1, {0, 1, 0}, CAROM_NONE, CAROM_NONE},
                                    {3, {-1, 0, 0}, CAROM_NONE, CAROM_NONE}};
    assert_int_equal(w.last.hit_count, 2);
    assert_memory_equal(w.last.hits, hits, sizeof hits);
    assert_int_equal(w.last.ground.id, 2);
    walker_close(&w);
}

/* ---- Whole calls ---- */

static carom_vec3 pos_of(const walker *w, carom_id id)
{
    carom_body_state state;
    assert_int_equal(carom_view_get(w->context, carom_world_now(w->world), id, &state), CAROM_OK);
    return state.body.pos;
}

/* Two boxes in a row, which the ids 0, 7 and 1 move by 10 each. There is no body 7. */
static walker two_in_a_row(void)
{
    walker w = walker_open(carom_settings_default(2));
    walker_stand(&w, BUILD_BOX, 0, 0, 1);
    walker_add(&w, slab(-5, 0, -3, 2));
    w.options.skip_missing = true;
    return w;
}

static carom_status slide_both(walker *w, float second_delta, const carom_slide **results)
{
    const float deltas[] = {10, 0, 10, 0, second_delta, 0};
    return carom_world_slide(w->context, w->world, (carom_id[]){0, 7, 1}, deltas, 3, &w->options,
                             results);
}

TEST(bodies_move_in_turn)
{
    for (int apply = 0; apply < 2; apply++) {
        walker w = two_in_a_row();
        const carom_slide *results;
        w.options.apply = apply;
        assert_int_equal(slide_both(&w, 20, &results), CAROM_OK);
        assert_near(results[0].pos.x, 10, 0);
        assert_true(isnan(results[1].pos.x));
        assert_near(results[2].pos.x, 8, 0);
        assert_int_equal(results[2].hit_count, 1);
        assert_int_equal(results[2].hits[0].id, 0);
        assert_near(pos_of(&w, 0).x, apply ? 10 : 0, 0);
        assert_near(pos_of(&w, 1).x, apply ? 8 : -4, 0);
        walker_close(&w);
    }
}

static void assert_refused(walker *w, float second_delta, carom_status status, const char *naming)
{
    const carom_slide *results;
    assert_int_equal(slide_both(w, second_delta, &results), status);
    assert_non_null(strstr(carom_context_error(w->context), naming));
    assert_near(pos_of(w, 0).x, 0, 0);
}

static carom_status refuse_all(void *user __attribute__((unused)), size_t bytes)
{
    assert_true(bytes >= 3 * sizeof(carom_slide));
    return CAROM_OUT_OF_MEMORY;
}

TEST(a_call_that_fails_changes_nothing)
{
    walker w = two_in_a_row();
    assert_refused(&w, NAN, CAROM_BAD_ARGS, "deltas");
    w.options.snap = -1;
    assert_refused(&w, 20, CAROM_BAD_ARGS, "snap");
    w.options = carom_slide_options_default();
    assert_refused(&w, 20, CAROM_UNKNOWN_ID, "7");
    w.options.skip_missing = true;

    carom_context_set_result_guard(w.context, (carom_result_guard){refuse_all, NULL});
    assert_refused(&w, 20, CAROM_OUT_OF_MEMORY, "guard");
    carom_context_set_result_guard(w.context, (carom_result_guard){0});

    carom_context_set_limits(w.context,
                             (carom_limits){UINT64_MAX, SIZE_MAX, 3 * sizeof(carom_slide)});
    assert_refused(&w, 20, CAROM_TOO_LARGE, "result");
    const carom_slide *results;
    for (uint64_t allowance = 0;; allowance += 4) {
        carom_context_set_limits(w.context, (carom_limits){allowance, SIZE_MAX, SIZE_MAX});
        carom_status status = slide_both(&w, 20, &results);
        carom_context_set_limits(w.context, (carom_limits){UINT64_MAX, SIZE_MAX, SIZE_MAX});
        if (status == CAROM_OK) break;
        assert_int_equal(status, CAROM_TOO_LARGE);
        assert_near(pos_of(&w, 0).x, 0, 0);
    }
    assert_near(pos_of(&w, 1).x, 8, 0);

    walker_stand(&w, BUILD_BOX, 0, 0, 1);
    carom_body unfit = slab(9e8, 0, 9e8, 1);
    unfit.id = 1;
    walker_add(&w, unfit);
    assert_refused(&w, 9e8f, CAROM_BAD_ARGS, "1e9");
    unfit.parent = 0;
    walker_add(&w, unfit);
    assert_refused(&w, 1, CAROM_BAD_ARGS, "parent");
    unfit.shape.type = CAROM_SHAPE_SEGMENT;
    walker_add(&w, unfit);
    assert_refused(&w, 1, CAROM_BAD_ARGS, "shape");
    walker_close(&w);
}

static void *rationed(void *user, void *block, size_t old_size __attribute__((unused)), size_t size)
{
    int *left = user;
    if (size > 0) return (*left)-- > 0 ? realloc(block, size) : NULL;
    free(block);
    return NULL;
}

TEST(running_out_of_memory_changes_nothing)
{
    walker w = two_in_a_row();
    carom_status status = CAROM_OUT_OF_MEMORY;
    for (int ration = 1; status != CAROM_OK; ration++) {
        assert_int_equal(status, CAROM_OUT_OF_MEMORY);
        assert_near(pos_of(&w, 0).x, 0, 0);
        int left = ration;
        walker starved = w;
        starved.context = carom_context_create(&(carom_allocator){rationed, &left});
        const carom_slide *results;
        status = slide_both(&starved, 20, &results);
        carom_context_destroy(starved.context);
    }
    assert_near(pos_of(&w, 1).x, 8, 0);
    walker_close(&w);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_drops_the_part_into_the_surface),
        cmocka_unit_test(it_rests_still_in_a_corner),
        cmocka_unit_test(it_rests_still_in_a_shallow_gutter),
        cmocka_unit_test(it_fits_a_corridor_of_its_own_width),
        cmocka_unit_test(it_never_tunnels),
        cmocka_unit_test(it_is_pushed_out_first),
        cmocka_unit_test(it_is_not_pushed_through_a_thin_wall),
        cmocka_unit_test(a_slope_holds_it_or_does_not),
        cmocka_unit_test(it_cannot_climb_a_steep_slope),
        cmocka_unit_test(a_ramp_does_not_throw_it_up_a_wall),
        cmocka_unit_test(it_climbs_stairs_at_any_pace),
        cmocka_unit_test(it_does_not_step_too_high),
        cmocka_unit_test(snap_follows_the_ground_down),
        cmocka_unit_test(a_seam_in_a_wall_is_no_ground),
        cmocka_unit_test(one_way_platforms),
        cmocka_unit_test(only_what_it_may_pair_with_blocks),
        cmocka_unit_test(three_tiles_in_either_order),
        cmocka_unit_test(the_worked_tick_of_the_manual),
        cmocka_unit_test(bodies_move_in_turn),
        cmocka_unit_test(a_call_that_fails_changes_nothing),
        cmocka_unit_test(running_out_of_memory_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
