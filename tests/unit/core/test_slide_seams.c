/* The character mover at seams and in corners, where it could catch, leak or jitter. */
#include "support/walker.h"

#define EPS 0x1p-20

static const carom_vec3 up = {0, 1, 0};

static void add_polyline(walker *w, carom_shape_type type, const carom_vec2 *points, size_t count)
{
    walker_add(w, body_with((carom_shape){type, .points = points, .point_count = count}));
}

/* Each step of a hill at 45 degrees is a triangle on a square, rounded by itself. */
static void add_hill(walker *w, double left, double size, int steps)
{
    for (int i = 0; i < steps; i++) {
        double x = left + i * size;
        const carom_vec2 wedge[] = {{(float)x, (float)(i * size)},
                                    {(float)(x + size), (float)(i * size)},
                                    {(float)(x + size), (float)((i + 1) * size)}};
        add_polyline(w, CAROM_SHAPE_POLYGON, wedge, 3);
        walker_add(w, slab(x, (i - 1) * size, x + size, i * size));
    }
}

TEST(the_steepest_ground_is_ground_far_from_the_origin)
{
    const double left = 2621.44, size = 0.64;
    for (build build = 0; build < BUILD_COUNT; build++) {
        walker w = walker_open(carom_settings_default(2));
        add_hill(&w, left, size, 16);
        walker_stand(&w, build, left + size, 2 * size, 0.25f);
        w.options.up = up;
        walker_go(&w, 0, -2 * size, 0);
        for (int i = 0; i < 200; i++) {
            double x = w.last.pos.x;
            walker_go(&w, 0.07, -0.3, 0);
            assert_near(w.last.pos.x - x, 0.035, 4 * EPS * left);
            assert_int_not_equal(w.last.ground.id, CAROM_NONE);
        }
        walker_close(&w);
    }
}

TEST(a_ball_on_a_seam_in_the_steepest_ground_carries_on)
{
    walker w = walker_open(carom_settings_default(2));
    const float proud = 0x1p-17f;
    add_polyline(&w, CAROM_SHAPE_POLYGON, (carom_vec2[]){{65, 65 + proud}, {66, 65}, {66, 66}}, 3);
    add_polyline(&w, CAROM_SHAPE_POLYGON, (carom_vec2[]){{64, 64}, {65, 64}, {65, 65}}, 3);
    w.options.up = up;
    const double lean = sqrt(0.125);
    for (int i = 0; i < 40; i++) {
        double short_by = i * 5e-5;
        walker_stand(&w, BUILD_BALL, 65 - lean - short_by, 64.5 + lean - short_by, 0.5f);
        walker_go(&w, 0.25, -0.5, 0);
        assert_near(w.last.pos.x, 65.125 - lean - short_by, 0.002);
    }
    walker_close(&w);
}

TEST(a_box_just_short_of_a_seam_on_a_slope_carries_on)
{
    walker w = walker_open(carom_settings_default(2));
    add_hill(&w, 1000, 1, 8);
    w.options.up = up;
    for (int ulps = 0; ulps < 48; ulps++) {
        double short_by = ulps * 0x1p-14;
        walker_stand(&w, BUILD_BOX, 1003.75 - short_by, 4 - short_by, 0.25f);
        walker_go(&w, 0.25, -0.5, 0);
        assert_feet(w, 1003.875 - short_by, 4.125 - short_by, 4 * EPS * 1000);
    }
    walker_close(&w);
}

TEST(a_ball_that_may_step_does_not_hang_on_a_seam_in_a_wall)
{
    walker w = walker_open(carom_settings_default(2));
    walker_add(&w, slab(1 - 0x1p-21, -8, 3, 0));
    walker_add(&w, slab(1, 0, 3, 8));
    w.options.up = up;
    w.options.step_height = 1.5f;
    for (int i = 0; i < 40; i++) {
        walker_stand(&w, BUILD_BALL, 0, i * 1e-4 - 1, 1);
        walker_go(&w, 1, -1, 0);
        assert_feet(w, 0, i * 1e-4 - 2, 0.01);
        assert_int_equal(w.last.ground.id, CAROM_NONE);
    }
    walker_close(&w);
}

TEST(a_fall_that_is_turned_back_takes_no_step)
{
    walker w = walker_open(carom_settings_default(2));
    carom_body boulder = body_with((carom_shape){CAROM_SHAPE_BALL, .radius = 1});
    boulder.pos = (carom_vec3){7.5f, 1, 0};
    walker_add(&w, boulder);
    add_polyline(&w, CAROM_SHAPE_POLYGON, (carom_vec2[]){{0.5f, 1}, {4, 1}, {1, 1.5f}}, 3);
    walker_stand(&w, BUILD_BALL, 3.664, 1.08, 1.5f);
    w.options.up = up;
    w.options.step_height = 0.6f;
    w.options.snap = 0.5f;
    for (int i = 0; i < 20; i++) walker_go(&w, 9, -19, 0);
    carom_vec3 rest = w.last.pos;
    walker_go(&w, 9, -19, 0);
    assert_near(w.last.pos.x, rest.x, 1e-4);
    walker_close(&w);
}

TEST(a_mover_with_no_thickness_stays_in_a_corner)
{
    const carom_shape thin[] = {{CAROM_SHAPE_BALL, .radius = 0},
                                {CAROM_SHAPE_BOX, .half = {1, 0, 0}},
                                {CAROM_SHAPE_CAPSULE, .a = {-1, 0, 0}, .b = {1, 0, 0}}};
    for (int i = 0; i < 6; i++) {
        walker w = walker_open(carom_settings_default(2 + i / 3));
        walker_add(&w, slab(-12, -14, 14, -12));
        walker_add(&w, slab(12, -12, 14, 12));
        carom_body mover = body_with(thin[i % 3]);
        mover.id = 0;
        walker_add(&w, mover);
        for (int repeat = 0; repeat < 3; repeat++) {
            walker_go(&w, 20, -30, 0);
            assert_feet(w, i % 3 ? 11 : 12, -12, 4 * EPS * 64);
        }
        walker_close(&w);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_steepest_ground_is_ground_far_from_the_origin),
        cmocka_unit_test(a_ball_on_a_seam_in_the_steepest_ground_carries_on),
        cmocka_unit_test(a_box_just_short_of_a_seam_on_a_slope_carries_on),
        cmocka_unit_test(a_ball_that_may_step_does_not_hang_on_a_seam_in_a_wall),
        cmocka_unit_test(a_fall_that_is_turned_back_takes_no_step),
        cmocka_unit_test(a_mover_with_no_thickness_stays_in_a_corner),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
