/* Worked cases for the 2D narrow phase. */
#include <stdlib.h>

#include "support/placed_shapes2.h"

#define ELL POINTS({0, 0}, {20, 0}, {20, 10}, {10, 10}, {10, 20}, {0, 20})

#define assert_xy(got, want_x, want_y)                                                             \
    do {                                                                                           \
        dvec checked = (got);                                                                      \
        assert_near(checked.x, want_x, 1e-5);                                                      \
        assert_near(checked.y, want_y, 1e-5);                                                      \
    } while (0)

/* A miss has t = -1 and no normal. */
#define assert_hit(call, want_t, normal_x, normal_y)                                               \
    do {                                                                                           \
        assert_near((call).t, want_t, 1e-6);                                                       \
        assert_xy((call).normal, normal_x, normal_y);                                              \
    } while (0)

#define assert_miss(call) assert_near((call).t, -1, 0)

#define assert_push(a, b, normal_x, normal_y, want_depth)                                          \
    do {                                                                                           \
        narrow_push way_out = push(a, b);                                                          \
        assert_xy(way_out.normal, normal_x, normal_y);                                             \
        assert_near(way_out.depth, want_depth, 1e-5);                                              \
    } while (0)

static bool touch(placed_shape a, placed_shape b)
{
    bool touching = narrow_phase_2d.touches(&a, &b, 0, UNLIMITED);
    assert_int_equal(touching, narrow_phase_2d.touches(&b, &a, 0, UNLIMITED));
    return touching;
}

static narrow_ray_hit cast(placed_shape target, double x, double y, double dx, double dy)
{
    narrow_ray ray = {{x, y, 0}, {dx, dy, 0}, INFINITY, false, false};
    narrow_ray_hit hit;
    bool found = narrow_phase_2d.raycast(&target, &ray, UNLIMITED, &hit);
    return found ? hit : (narrow_ray_hit){.t = -1};
}

static narrow_impact sweep_one_way(placed_shape mover, double dx, double dy, placed_shape obstacle,
                                   dvec way)
{
    narrow_sweep rules = {{dx, dy, 0}, 1, way, .wants_point = true};
    narrow_impact impact;
    bool found = narrow_phase_2d.sweep(&mover, &obstacle, &rules, UNLIMITED, &impact);
    return found ? impact : (narrow_impact){.t = -1};
}

static narrow_impact sweep(placed_shape mover, double dx, double dy, placed_shape obstacle)
{
    return sweep_one_way(mover, dx, dy, obstacle, (dvec){0, 0, 0});
}

static narrow_push push(placed_shape a, placed_shape b)
{
    assert_true(touch(a, b));
    return narrow_phase_2d.push(&a, &b, UNLIMITED);
}

/* The same rectangle for the closed form and for the general routine. */
static placed_shape rectangle(int general, float left, float bottom, float right, float top)
{
    if (!general) return box(left, bottom, right, top);
    return polygon(POINTS({left, top}, {right, top}, {right, bottom}, {left, bottom}));
}

TEST(a_point_level_with_a_vertex)
{
    placed_shape both[] = {polygon(POINTS({0, 3}, {4, 0}, {8, 3}, {8, 6}, {4, 3}, {0, 6})),
                           polygon(POINTS({0, 6}, {4, 3}, {8, 6}, {8, 3}, {4, 0}, {0, 3}))};
    const carom_vec2 points[] = {{2, 3},  {6, 3}, {4, 3}, {2, 1.5f},
                                 {-1, 3}, {4, 6}, {4, 4}, {-1, 0}};
    for (int i = 0; i < 16; i++) {
        assert_int_equal(touch(both[i / 8], ball(points[i % 8].x, points[i % 8].y, 0)), i % 8 < 4);
    }
}

TEST(crossing_edges_use_the_even_odd_rule)
{
    placed_shape star = polygon(POINTS({0, 10}, {6, -8}, {-10, 3}, {10, 3}, {-6, -8}));
    assert_true(touch(star, ball(0, 6, 0.2f)));
    assert_false(touch(star, ball(0, 0, 0.2f)));
    assert_hit(cast(star, 0, 0, 0, 1), 3, 0, -1);
}

TEST(exact_touches_count)
{
    assert_true(touch(capsule(40, 0, 48, 0, 2), ball(44, 2, 0)));
    assert_true(touch(segment(0, 0, 3, 9), ball(1, 3, 0)));
    assert_true(touch(segment(0, 0, 3, 9), segment(3, 9, 4, 12)));
    assert_false(touch(segment(0, 0, 3, 9), segment(3.5f, 10.5f, 4, 12)));
    assert_true(touch(ball(20, 0, 5), box(23, 4, 24, 5)));
    assert_false(touch(box(0, 0, 10, 10), box(2, 10 + 0x1p-20f, 4, 12)));
}

TEST(a_ray_along_a_face_or_at_a_corner)
{
    assert_hit(cast(box(8, 4, 12, 6), 0, 4, 2, 0), 4, -1, 0);
    assert_hit(cast(box(8, 4, 12, 6), 0, 6, 2, 0), 4, -1, 0);
    assert_miss(cast(box(8, 4, 12, 6), 0, 6.5, 2, 0));
    assert_hit(cast(box(8, 4, 12, 6), 4, 0, 1, 1), 4, -1, 0);
    assert_hit(cast(box(8, 4, 12, 6), 8, 5, -1, 0), 0, 0, 0);
    assert_miss(cast(box(8, 4, 12, 6), 7, 5, 0, 0));
}

TEST(a_small_circle_far_along_the_ray)
{
    assert_hit(cast(ball(8192, 0.375f, 0.625f), 0, 0, 1, 0), 8191.5, -0.8, -0.6);
    assert_miss(cast(ball(8192, 1.5f, 0.625f), 0, 0, 1, 0));
}

TEST(rays_and_edges)
{
    assert_miss(cast(segment(4, 0, 8, 0), 0, 0, 1, 0));
    assert_miss(cast(segment(4, 8, 4, 8), 0, 8, 1, 0));
    assert_miss(cast(segment(4, 0, 8, 0), 6, 0, 0, 0));
    assert_hit(cast(segment(4, 0, 8, 0), 8, -2, 0, 1), 2, 0, -1);
    assert_near(cast(chain(POINTS({40, 0}, {44, 4}, {40, 8}), false), 48, 4, -1, 0).t, 4, 0);
    assert_hit(cast(chain(ELL, true), 4, 4, -1, 0), 4, 1, 0);
    assert_hit(cast(polygon(ELL), 4, 4, -1, 0), 0, 0, 0);
    assert_hit(cast(capsule(10, 0, 20, 0, 5), 30, -3, -1, 0), 6, 0.8, -0.6);
}

TEST(a_ray_at_a_sheared_box)
{
    affine outer = posed(0, 0, 0, 4, 3);
    affine inner = posed(0, 0, atan(1), sqrt(0.5), sqrt(0.5));
    placed_shape rhombus =
        placed((carom_shape){CAROM_SHAPE_BOX, .half = {1, 1, 0}}, affine_compose(&outer, &inner));
    assert_hit(cast(rhombus, 2, 5, 0, -1), 3.5, 0.6, 0.8);
    assert_true(touch(rhombus, ball(2.6f, 2.3f, 1.01f)));
    assert_false(touch(rhombus, ball(2.6f, 2.3f, 0.99f)));
}

TEST(one_shape_inside_the_other)
{
    for (int general = 0; general < 2; general++) {
        placed_shape room = rectangle(general, 0, 0, 10, 10);
        assert_push(box(2, 3, 3, 7), room, -1, 0, 3);
        assert_push(box(4, 1, 5, 4), room, 0, -1, 4);
        assert_push(box(4, 1, 5, 5), room, -1, 0, 5);
        assert_push(box(4, 4, 6, 6), room, 1, 0, 6);
        assert_push(box(2, 10, 4, 12), room, 0, 1, 0);
    }
    assert_push(box(5, 2, 6, 3), polygon(POINTS({0, 0}, {12, 0}, {0, 9})), 0.6, 0.8, 2.6);
}

TEST(no_way_between_the_centres)
{
    assert_push(ball(5, 5, 2), ball(5, 5, 3), 1, 0, 5);
    assert_push(ball(0, 0, 1), capsule(-4, 0, 4, 0, 1), 0, 1, 2);
    assert_push(capsule(1, 1, 1, 1, 1), ball(1, 1, 1), 1, 0, 2);
    for (int general = 0; general < 2; general++) {
        assert_push(ball(2, 3, 1), rectangle(general, 0, 0, 10, 6), -1, 0, 3);
        assert_push(ball(0, 3, 1), rectangle(general, 0, 0, 10, 6), -1, 0, 1);
    }
}

TEST(a_rounded_midpoint_leaves_a_polygon_convex)
{
    placed_shape wedge =
        polygon(POINTS({0, 0}, {12, 0}, {12, 0}, {8.4f, 2.7f - 3e-7f}, {0, 9}, {0, 0}));
    assert_push(box(-1, -30, 40, 1), wedge, 0, -1, 1);
    assert_push(box(-30, -30, 30, 12), wedge, 0, -1, 12);
}

TEST(a_push_never_crosses_a_seam)
{
    carom_vec2 points[67] = {{32, -9}, {16, -4}};
    for (int i = 0; i < 65; i++) points[2 + i] = (carom_vec2){0.5f * (float)i, 0};
    placed_shape floors[] = {polygon(points, 67), chain(points + 2, 65, false)};
    for (int i = 0; i < 2; i++) {
        assert_push(box(19.9f, -0.75f, 20.1f, 4), floors[i], 0, 1, 0.75);
        assert_push(box(19.125f, -0.5f, 21.125f, 1.5f), floors[i], 0, 1, 0.5);
        assert_push(ball(20.125f, 0.5f, 1), floors[i], 0, 1, 0.5);
        assert_push(floors[i], ball(20.125f, 0.5f, 1), 0, -1, 0.5);
    }
    assert_push(ball(15, 8, 1), polygon(ELL), 0, 1, 3);
    assert_push(ball(0, 5, 0), polygon(ELL), -1, 0, 0);
    assert_push(ball(19.9f, 10.95f, 1), polygon(ELL), 0, 1, 0.05);
}

TEST(sweeps_at_a_tile_seam)
{
    for (int general = 0; general < 2; general++) {
        placed_shape under = rectangle(general, 0, -16, 16, 0);
        placed_shape next = rectangle(general, 16, -16, 32, 0);
        assert_hit(sweep(box(2, 0, 14, 24), 20, -4, under), 0, 0, 1);
        assert_hit(sweep(box(2, 0, 14, 24), 20, -4, next), 0.1, -1, 0);
        assert_hit(sweep(box(4, 0, 16, 24), 20, -4, next), 0, -1, 0);
        assert_true(sweep(box(4, 0, 16, 24), 20, -4, next).at_corner);
        assert_false(sweep(box(4, 0, 16, 24), 20, -4, under).at_corner);
        assert_miss(sweep(box(2, 0, 14, 24), 20, 0, next));
    }
}

TEST(arriving_grazing_and_sliding_are_no_hit)
{
    for (int general = 0; general < 2; general++) {
        placed_shape wall = rectangle(general, 8, 0, 12, 4);
        assert_miss(sweep(box(0, 1, 2, 3), 6, 0, wall));
        assert_miss(sweep(ball(1, 2, 1), 6, 0, wall));
        assert_hit(sweep(ball(1, 2, 1), 6.25, 0, wall), 0.96, -1, 0);
        assert_miss(sweep(ball(1, 5, 1), 30, 0, wall));
        assert_miss(sweep(box(3, 1, 5, 3), 12, 12, wall));
        assert_hit(sweep(box(3, 1, 5, 3), 12, 11, wall), 0.25, -1, 0);
        assert_hit(sweep(box(14, 6, 16, 8), -8, -8, wall), 0.25, 1, 0);
        assert_miss(sweep(box(-3, 4, -1, 6), 12, 0, wall));
    }
}

TEST(within_eps_is_touching)
{
    for (int general = 0; general < 2; general++) {
        placed_shape floor = rectangle(general, 1000, 1000, 1100, 1024);
        placed_shape hair = box(1046, 1024 - 0x1p-12f, 1054, 1032);
        assert_miss(sweep(hair, 8, 0, floor));
        assert_miss(sweep(hair, 0, 8, floor));
        assert_miss(sweep(hair, 0, 0, floor));
        assert_hit(sweep(hair, 0, -8, floor), 0, 0, 1);
        assert_hit(sweep(hair, 0, -1e-5, floor), 0, 0, 1);
        assert_hit(sweep(box(1046, 1024 - 0x1p-5f, 1054, 1032), 0, 8, floor), 0, 0, 0);
    }
}

TEST(a_hair_apart_is_touching_only_where_they_are_side_by_side)
{
    for (int general = 0; general < 2; general++) {
        placed_shape hovering = box(112, 336 + 0x1p-13f, 128, 368);
        assert_true(sweep(hovering, -15.5, -4.8, rectangle(general, 96, 320, 112, 336)).at_corner);
        assert_hit(sweep(hovering, 64, -0x1p-10, rectangle(general, 100, 320, 200, 336)), 0, 0, 1);
        assert_hit(sweep(hovering, 64, -0x1p-10, rectangle(general, 132, 320, 200, 336)), 0.125, 0,
                   1);
    }
}

TEST(nothing_tunnels)
{
    placed_shape walls[] = {box(500.25f, -8, 500.5f, 8), box(500.25f, -8, 500.25f, 8),
                            segment(500.25f, -8, 500.25f, 8),
                            chain(POINTS({500.25f, -8}, {500.25f, 0.5f}, {500.25f, 8}), false)};
    placed_shape movers[] = {box(0, 0, 1, 1), ball(0.5f, 0.5f, 0.5f), ball(1, 0.5f, 0)};
    for (int i = 0; i < 12; i++) {
        assert_hit(sweep(movers[i % 3], 1024, 0, walls[i / 3]), 0.487548828125, -1, 0);
        assert_near(sweep(movers[i % 3], 1e9, 0, walls[i / 3]).t * 1e9, 499.25, 1e-3);
    }
}

TEST(a_point_does_not_slip_through_a_joint)
{
    assert_near(sweep(ball(0, 4, 0), 16, 0, chain(POINTS({4, 0}, {8, 4}, {4, 8}), false)).t, 0.5,
                1e-6);
    assert_miss(sweep(ball(0, 4, 0), 16, 0, chain(POINTS({4, 0}, {8, 4}, {12, 0}), false)));
    assert_near(sweep(ball(14, 14, 0), -8, -8, polygon(ELL)).t, 0.5, 1e-6);
    assert_hit(sweep(ball(30, 10, 0), -40, 0, polygon(ELL)), 0.5, 1, 0);
    assert_miss(sweep(ball(15, 10, 0), 40, 0, polygon(ELL)));
    assert_miss(sweep(ball(10, 10, 0), 1, 1, polygon(ELL)));
    assert_near(sweep(ball(10, 10, 0), -1, -1, polygon(ELL)).t, 0, 0);
}

TEST(a_point_on_a_polygon_is_on_its_outer_side)
{
    assert_miss(sweep(ball(0, 5, 0), -3, 1, polygon(ELL)));
    assert_hit(sweep(ball(0, 5, 0), 3, 1, polygon(ELL)), 0, -1, 0);
    assert_miss(sweep(ball(15, 10, 0), 1, 3, polygon(ELL)));
    assert_hit(sweep(ball(15, 10, 0), 1, -3, polygon(ELL)), 0, 0, 1);
}

TEST(concave_against_concave)
{
    placed_shape ell = polygon(ELL);
    placed_shape nested = moved(ell, (dvec){10, 10, 0});
    assert_hit(sweep(ell, 1, 0, ell), 0, 0, 0);
    assert_miss(sweep(nested, 5, 0, ell));
    assert_miss(sweep(nested, 3, 4, ell));
    assert_miss(sweep(ell, -3, -4, nested));
    assert_hit(sweep(nested, 0, -1, ell), 0, 0, 1);
    assert_hit(sweep(ell, 0, 1, nested), 0, 0, -1);
    assert_hit(sweep(moved(ell, (dvec){0, 30, 0}), 0, -20, ell), 0.5, 0, 1);
}

TEST(a_landed_mover_is_not_stuck_by_rounding)
{
    placed_shape wall = box(7.3f, -5, 8, 5);
    placed_shape mover = box(1.6f, 0, 2.6f, 1);
    assert_hit(sweep(mover, 9, 0, wall), 0.5222223, -1, 0);
    assert_miss(sweep(box(6.3f, 0, nextafterf(7.3f, 8), 1), 0, 1, wall));

    placed_shape line = segment(7.3f, -5, 8, 5);
    placed_shape landed = ball((float)(9 * sweep(ball(0, 0, 0), 9, 0, line).t), 0, 0);
    assert_miss(sweep(landed, -1, 0, line));
    assert_near(sweep(landed, 1, 0, line).t, 0, 0);
}

TEST(one_way_bodies)
{
    const dvec up = {0, 3, 0};
    placed_shape platforms[] = {box(-5, 0, 5, 1),
                                polygon(POINTS({-5, 0}, {0, 0.5f}, {5, 0}, {5, 1}, {-5, 1}))};
    for (int i = 0; i < 2; i++) {
        assert_hit(sweep_one_way(ball(0, 6, 1), 0, -8, platforms[i], up), 0.5, 0, 1);
        assert_miss(sweep_one_way(ball(0, -4, 1), 0, 24, platforms[i], up));
        assert_miss(sweep_one_way(box(-9, 0, -7, 2), 20, 0, platforms[i], up));
        assert_miss(sweep_one_way(box(0, 0.75f, 2, 2.75f), 0, -8, platforms[i], up));
        assert_hit(sweep_one_way(box(-9, 3, -7, 5), 4, -4, platforms[i], up), 0.5, 0, 1);
    }
}

TEST(an_ellipse_is_within_its_tolerance)
{
    placed_shape ellipse =
        placed((carom_shape){.type = CAROM_SHAPE_BALL, .radius = 1}, posed(0, 0, 0, -8, 2));
    for (int i = 0; i < 500; i++) {
        dvec on = {8 * cos(i), 2 * sin(i), 0};
        assert_near(cast(ellipse, 2 * on.x, 2 * on.y, -on.x, -on.y).t, 1.001, 0.001001);
    }
}

TEST(a_long_outline_is_searched_not_scanned)
{
    carom_vec2 *points = calloc(CAROM_MAX_POINTS, sizeof *points);
    assert_non_null(points);
    for (int bumpy = 0; bumpy < 2; bumpy++) {
        for (int i = 0; i < CAROM_MAX_POINTS; i++) {
            double angle = i * 8 * atan(1) / CAROM_MAX_POINTS;
            double radius = 1000 - 0.5 * (i & bumpy);
            points[i] = (carom_vec2){(float)(radius * cos(angle)), (float)(radius * sin(angle))};
        }
        carom_shape given = {CAROM_SHAPE_POLYGON, .points = points,
                             .point_count = CAROM_MAX_POINTS};
        placed_shape disc = placed(given, posed(0, 0, 0.7, 1, 1));
        placed_shape probe = ball(1003, 0, 1);
        assert_near(disc.box.max.x, 1000, 1e-3);
        assert_near(push(ball(1000.75f, 0, 1), disc).depth, 0.25, 0.01);

        work budget = {10000};
        narrow_ray ray = {{2000, 0, 0}, {-1, 0, 0}, INFINITY, false, false};
        narrow_sweep rules = {.delta = {-4, 0, 0}, .max_t = 1};
        narrow_ray_hit hit;
        narrow_impact impact;
        assert_false(narrow_phase_2d.touches(&probe, &disc, 0, &budget));
        assert_true(narrow_phase_2d.raycast(&disc, &ray, &budget, &hit));
        assert_true(narrow_phase_2d.sweep(&probe, &disc, &rules, &budget, &impact));
        assert_near(narrow_phase_2d.closest(&disc, probe.place.origin, &budget).point.x, 1000,
                    0.01);
        assert_near(hit.t, 1000.25, 0.26);
        assert_near(impact.t, 0.5, 0.01);
        assert_in_range(budget.left, 0, 9900);

        /* From the middle every edge is about as near, so this must stop when the work runs out. */
        given.type = CAROM_SHAPE_CHAIN;
        placed_shape rim = placed(given, at(0, 0));
        narrow_phase_2d.closest(&rim, (dvec){0, 0, 0}, &budget);
        assert_true(budget.left < 0 && budget.left > -100);
    }
    free(points);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_point_level_with_a_vertex),
        CASE(crossing_edges_use_the_even_odd_rule),
        CASE(exact_touches_count),
        CASE(a_ray_along_a_face_or_at_a_corner),
        CASE(a_small_circle_far_along_the_ray),
        CASE(rays_and_edges),
        CASE(a_ray_at_a_sheared_box),
        CASE(one_shape_inside_the_other),
        CASE(no_way_between_the_centres),
        CASE(a_rounded_midpoint_leaves_a_polygon_convex),
        CASE(a_push_never_crosses_a_seam),
        CASE(sweeps_at_a_tile_seam),
        CASE(arriving_grazing_and_sliding_are_no_hit),
        CASE(within_eps_is_touching),
        CASE(a_hair_apart_is_touching_only_where_they_are_side_by_side),
        CASE(nothing_tunnels),
        CASE(a_point_does_not_slip_through_a_joint),
        CASE(a_point_on_a_polygon_is_on_its_outer_side),
        CASE(concave_against_concave),
        CASE(a_landed_mover_is_not_stuck_by_rounding),
        CASE(one_way_bodies),
        CASE(an_ellipse_is_within_its_tolerance),
        CASE(a_long_outline_is_searched_not_scanned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
