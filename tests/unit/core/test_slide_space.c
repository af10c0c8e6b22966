/* The character mover where only three dimensions can take it: wide floors and skew corners. */
#include "support/walker.h"

enum { ROUNDS = 150, SETTLING_MOVES = 60 };

static const carom_vec3 up = {0, 1, 0};

static carom_body plane_through(carom_vec3 normal, carom_vec3 point)
{
    return body_with((carom_shape){CAROM_SHAPE_PLANE, .normal = normal, .point = point});
}

/* The floor's eps is 0.001, and a move ends half of that above it. */
TEST(it_lands_right_on_a_wide_floor)
{
    static const carom_vec3 corners[] = {{-1000, 0, -1000}, {1000, 0, -1000}, {0, 0, 1000}};
    static const uint32_t indices[] = {0, 1, 2};
    const carom_body floors[] = {
        slab(-1000, -4, 1000, 0),
        plane_through(up, corners[0]),
        body_with((carom_shape){CAROM_SHAPE_MESH, .vertices = corners, .vertex_count = 3,
                                .indices = indices, .index_count = 3}),
    };
    for (int i = 0; i < 3 * BUILD_COUNT; i++) {
        walker walker = walker_open(carom_settings_default(3));
        walker.options.up = up;
        walker_add(&walker, floors[i / BUILD_COUNT]);
        walker_stand(&walker, (build)(i % BUILD_COUNT), 0, 0.1005, 0.5f);
        walker_go(&walker, 0, -0.1, 0);
        walker_go(&walker, 0, -0.1, 0);
        assert_feet(walker, 0, 0, 1e-5);
        assert_int_equal(walker.last.ground.id, 1);
        walker_close(&walker);
    }
}

/* As the box's lowest corner crosses a seam, its edges pass within a few eps of the triangles'. */
TEST(the_ground_under_a_box_is_the_face_of_a_tilted_mesh)
{
    static const carom_vec3 corners[] = {{-8, -1, -8}, {8, 0, -8}, {8, 1, 8}, {-8, 0, 8}};
    static const uint32_t indices[] = {0, 1, 2, 0, 2, 3, 0, 2, 3, 0, 1, 2};
    for (int order = 0; order < 2; order++) {
        walker walker = walker_open(carom_settings_default(3));
        walker.options.up = up;
        carom_body ramp =
            body_with((carom_shape){CAROM_SHAPE_MESH, .vertices = corners, .vertex_count = 4,
                                    .indices = indices + (order ? 6 : 0), .index_count = 6});
        ramp.pos.x = 1000;
        walker_add(&walker, ramp);
        walker_stand(&walker, BUILD_BOX, 999.8, 1, 0.5f);
        walker_go(&walker, 0, -2, 0);
        for (int i = 0; i < 200; i++) {
            walker_go(&walker, 0.002, -0.1, 0);
            assert_near(walker.last.ground.normal.x, -1 / sqrt(258), 1e-6);
            assert_near(walker.last.ground.normal.z, -1 / sqrt(258), 1e-6);
        }
        walker_close(&walker);
    }
}

/* Some pace leaves it so nearly out of the ground's reach that rounding its place decides. */
TEST(snap_holds_it_on_a_slope_at_any_pace)
{
    walker walker = walker_open(carom_settings_default(3));
    walker.options.up = up;
    walker.options.snap = 0.25f;
    walker_add(&walker, plane_through((carom_vec3){0.01f, 1, 0}, (carom_vec3){100, 100, 0}));
    for (int i = 0; i < 400; i++) {
        walker_stand(&walker, (build)(i % BUILD_COUNT), 100, 101, 0.5f);
        walker_go(&walker, 0, -2, 0);
        for (int move = 0; move < 4; move++) {
            walker_go(&walker, 0.037 + i * 1e-5, -0.1, 0);
            assert_int_equal(walker.last.ground.id, 1);
        }
    }
    walker_close(&walker);
}

/* With the same move again and again, it must never lose what it has gained along that move. */
static void assert_never_goes_back(walker *walker, carom_vec3 move, carom_vec3 forward)
{
    for (int i = 0; i < SETTLING_MOVES; i++) {
        carom_vec3 before = walker->last.pos;
        walker_go(walker, move.x, move.y, move.z);
        carom_vec3 after = walker->last.pos;
        float gain = (after.x - before.x) * forward.x + (after.y - before.y) * forward.y +
                     (after.z - before.z) * forward.z;
        assert_true(gain > -1e-4f);
    }
}

static carom_vec3 random_vec(rng *rng)
{
    float x = rng_real(rng, -1, 1);
    float y = rng_real(rng, -1, 1);
    return (carom_vec3){x, y, rng_real(rng, -1, 1)};
}

TEST(it_does_not_jitter_in_a_skew_corner)
{
    rng rng = {7};
    for (int round = 0; round < ROUNDS; round++) {
        walker walker = walker_open(carom_settings_default(3));
        for (int i = 0; i < 12; i++) {
            carom_vec3 out = random_vec(&rng);
            float far = 4 / sqrtf(out.x * out.x + out.y * out.y + out.z * out.z);
            walker_add(&walker,
                       plane_through(out, (carom_vec3){out.x * far, out.y * far, out.z * far}));
        }
        walker_stand(&walker, (build)(round % BUILD_COUNT), 0, 0, 0.5f);
        carom_vec3 move = random_vec(&rng);
        assert_never_goes_back(&walker, move, move);
        walker_close(&walker);
    }
}

/* A ramp runs up beside a bank that is too steep to stand on, and the bank has a bend. */
TEST(it_keeps_to_the_ground_along_a_steep_bank)
{
    for (int build = 0; build < BUILD_COUNT; build++) {
        walker walker = walker_open(carom_settings_default(3));
        walker.options.up = up;
        walker_add(&walker, plane_through((carom_vec3){-0.141f, 0.945f, 0.296f}, (carom_vec3){0}));
        const carom_vec3 bend = {-2, -0.3f, 0};
        walker_add(&walker, plane_through((carom_vec3){0.582f, 0.655f, 0.482f}, bend));
        walker_add(&walker, plane_through((carom_vec3){0.504f, 0.635f, 0.585f}, bend));
        walker_stand(&walker, (enum build)build, 0, 1, 0.5f);
        walker_go(&walker, 0, -2, 0);
        for (int i = 0; i < SETTLING_MOVES; i++) {
            walker_go(&walker, -0.787, -0.2, -0.617);
            assert_int_equal(walker.last.ground.id, 1);
        }
        assert_never_goes_back(&walker, (carom_vec3){-0.787f, -0.2f, -0.617f},
                               (carom_vec3){-0.787f, 0, -0.617f});
        walker_close(&walker);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_lands_right_on_a_wide_floor),
        cmocka_unit_test(the_ground_under_a_box_is_the_face_of_a_tilted_mesh),
        cmocka_unit_test(snap_holds_it_on_a_slope_at_any_pace),
        cmocka_unit_test(it_does_not_jitter_in_a_skew_corner),
        cmocka_unit_test(it_keeps_to_the_ground_along_a_steep_bank),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
