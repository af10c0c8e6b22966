/* The character mover in three dimensions: wide floors, skew corners, rough country and stairs. */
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

enum { SIDE = 17, CELLS = SIDE - 1 };

/* A square of `SIDE` heights each way, `pitch` apart, with its middle at `pos`. */
static void add_terrain(walker *walker, const float *heights, float pitch, carom_vec3 pos)
{
    carom_vec3 corners[SIDE * SIDE];
    uint32_t indices[6 * CELLS * CELLS];
    size_t count = 0;
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        uint32_t x = i / SIDE, z = i % SIDE;
        corners[i] = (carom_vec3){((float)x - 8) * pitch, heights[i], ((float)z - 8) * pitch};
        if (x == CELLS || z == CELLS) continue;
        const uint32_t cell[] = {i, i + 1, i + SIDE + 1, i, i + SIDE + 1, i + SIDE};
        for (int j = 0; j < 6; j++) indices[count++] = cell[j];
    }
    carom_body body =
        body_with((carom_shape){CAROM_SHAPE_MESH, .vertices = corners, .vertex_count = SIDE * SIDE,
                                .indices = indices, .index_count = count});
    body.pos = pos;
    walker_add(walker, body);
}

static double distance(carom_vec3 a, carom_vec3 b)
{
    return hypotf(hypotf(a.x - b.x, a.y - b.y), a.z - b.z);
}

/* Half of its faces are too steep to stand on, so ground often runs out beside a bank. */
TEST(it_comes_to_rest_or_gets_on_in_rough_country)
{
    rng rng = {11};
    for (int round = 0; round < 4 * ROUNDS; round++) {
        float heights[SIDE * SIDE];
        for (int i = 0; i < SIDE * SIDE; i++) {
            float most = rng_real(&rng, 0, 3.5f);
            heights[i] = rng_real(&rng, 0, most);
        }
        walker walker = walker_open(carom_settings_default(3));
        add_terrain(&walker, heights, 1.5f, (carom_vec3){0});
        walker.options.up = up;
        walker.options.step_height = walker.options.snap = round % 2 ? 0.3f : 0;
        walker_stand(&walker, (build)(round % BUILD_COUNT), 0, 3.5, 0.5f);
        walker_go(&walker, 0, -4, 0);
        carom_vec3 move = random_vec(&rng);
        for (int i = 0; i < SETTLING_MOVES; i++) walker_go(&walker, move.x / 2, -0.3, move.z / 2);
        const carom_vec3 start = walker.last.pos;
        double path = 0;
        for (int i = 0; i < 24; i++) {
            carom_vec3 before = walker.last.pos;
            walker_go(&walker, move.x / 2, -0.3, move.z / 2);
            path += distance(before, walker.last.pos);
        }
        assert_true(path < 0.01 + 6 * distance(start, walker.last.pos));
        walker_close(&walker);
    }
}

/* Out there eps is 0.004, and the box's lowest corner wanders about a vertex. */
TEST(far_from_the_origin_the_ground_under_a_box_is_still_the_face)
{
    float heights[SIDE * SIDE];
    for (int x = 0; x < SIDE; x++) {
        for (int z = 0; z < SIDE; z++) heights[x * SIDE + z] = (float)(x + 2 * z - 24) / 16;
    }
    walker walker = walker_open(carom_settings_default(3));
    add_terrain(&walker, heights, 1, (carom_vec3){4000, 0, 0});
    walker.options.up = up;
    walker.options.snap = 1;
    walker_stand(&walker, BUILD_BOX, 4000, 1, 0.5f);
    walker_go(&walker, 0, -2, 0);
    rng rng = {3};
    for (int round = 0; round < 20 * ROUNDS; round++) {
        carom_vec3 aside = random_vec(&rng);
        walker_go(&walker, 3999.5 + aside.x / 8 - walker.last.pos.x, -0.01,
                  aside.z / 8 - 0.5 - walker.last.pos.z);
        assert_near(walker.last.ground.normal.x, -1 / sqrt(261), 1e-6);
        assert_near(walker.last.ground.normal.z, -2 / sqrt(261), 1e-6);
    }
    walker_close(&walker);
}

/* It rests on two edges at once, and its underside hangs below the lower. */
TEST(a_round_mover_keeps_its_ground_on_narrow_stairs)
{
    rng rng = {5};
    for (int round = 0; round < ROUNDS; round++) {
        walker walker = walker_open(carom_settings_default(2 + round % 2));
        double rise = rng_real(&rng, 0.15f, 0.3f);
        double run = rng_real(&rng, 0.25f, 0.35f);
        double pace = rng_real(&rng, 0.05f, 0.3f);
        walker_add(&walker, slab(-8, -1, 30, 0));
        for (int i = 0; i < 5; i++) walker_add(&walker, slab(1 + i * run, -1, 30, (i + 1) * rise));
        walker.options.up = up;
        walker.options.step_height = (float)rise;
        walker.options.snap = 0.4f;
        walker_stand(&walker, round % 4 < 2 ? BUILD_BALL : BUILD_CAPSULE, 0, 0, 0.5f);
        for (int i = 0; i * pace < 6; i++) {
            walker_go(&walker, pace, -0.15, 0);
            assert_int_not_equal(walker.last.ground.id, CAROM_NONE);
        }
        assert_near(walker.last.pos.y - walker.height, 5 * rise, 1e-4);
        walker_close(&walker);
    }
}

/* The move would end all but eps deep, and rounding its place would do the rest. */
TEST(a_graze_never_ends_inside_the_wall)
{
    for (int i = 0; i < 6 * ROUNDS; i++) {
        walker walker = walker_open(carom_settings_default(2 + i % 2));
        const float x = 64.5f + (float)i / 64;
        walker_add(&walker, slab(x + 0.5, -8, x + 1.5, 8));
        walker_stand(&walker, (build)(i % BUILD_COUNT), x, 0, 0.5f);
        walker_go(&walker, 0.995 * 0x1p-20 * (x + 1.5), -1, 0);
        carom_sweep_hit hit;
        assert_int_equal(carom_view_sweep(walker.context, carom_world_now(walker.world),
                                          &(carom_probe){CAROM_PROBE_BODY, .id = 0}, up, NULL,
                                          &hit),
                         CAROM_OK);
        assert_int_equal(hit.id, CAROM_NONE);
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
        cmocka_unit_test(it_comes_to_rest_or_gets_on_in_rough_country),
        cmocka_unit_test(far_from_the_origin_the_ground_under_a_box_is_still_the_face),
        cmocka_unit_test(a_round_mover_keeps_its_ground_on_narrow_stairs),
        cmocka_unit_test(a_graze_never_ends_inside_the_wall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
