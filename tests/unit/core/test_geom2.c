/* The public 2D geometry functions: worked examples and edge rules. */
#include <carom/geom2.h>

#include "support/check.h"

#define V(x, y) ((carom_vec2){x, y})
#define BOX(left, bottom, right, top) carom_aabb2_make(V(left, bottom), V(right, top))
#define CIRCLE(x, y, radius) carom_circle_make(V(x, y), radius)
#define RAY(x, y, dx, dy) carom_ray2_make(V(x, y), V(dx, dy))
#define SEGMENT(ax, ay, bx, by) carom_segment2_make(V(ax, ay), V(bx, by))

#define assert_vec(got, want)                                                                      \
    do {                                                                                           \
        assert_near((got).x, (want).x, 1e-6);                                                      \
        assert_near((got).y, (want).y, 1e-6);                                                      \
    } while (0)

/* Calls write their results here. */
static carom_hit2 hit;
static carom_mtv mtv;

#define assert_hit(call, want_t, want_point, want_normal)                                          \
    do {                                                                                           \
        assert_true(call);                                                                         \
        assert_near(hit.t, want_t, 1e-6);                                                          \
        assert_vec(hit.point, want_point);                                                         \
        assert_vec(hit.normal, want_normal);                                                       \
    } while (0)

#define assert_mtv(call, want_normal, want_depth)                                                  \
    do {                                                                                           \
        assert_true(call);                                                                         \
        assert_vec(mtv.normal, want_normal);                                                       \
        assert_near(mtv.depth, want_depth, 1e-6);                                                  \
    } while (0)

static const float root_half = 0.70710678f;

TEST(making_and_measuring_boxes)
{
    carom_aabb2 box = carom_aabb2_around(V(0, 0), V(1, 1));
    assert_true(carom_aabb2_equals(box, BOX(-1, -1, 1, 1)));
    assert_false(carom_aabb2_equals(box, BOX(-1, -1, 1, 2)));
    assert_false(carom_aabb2_of_points(NULL, 0, &box));
    assert_true(carom_aabb2_of_points((carom_vec2[]){{3, 1}, {-1, 4}, {0, 2}}, 3, &box));
    assert_true(carom_aabb2_equals(box, BOX(-1, 1, 3, 4)));
    assert_vec(carom_aabb2_center(box), V(1, 2.5f));
    assert_vec(carom_aabb2_size(box), V(4, 3));
    assert_vec(carom_aabb2_half(box), V(2, 1.5f));
    assert_true(carom_aabb2_equals(carom_aabb2_merge(box, BOX(0, 0, 9, 2)), BOX(-1, 0, 9, 4)));
    assert_true(carom_aabb2_equals(carom_aabb2_expand(box, 2), BOX(-3, -1, 5, 6)));
    assert_vec(carom_aabb2_closest_point(box, V(9, 2)), V(3, 2));
    assert_vec(carom_aabb2_closest_point(box, V(0, 2)), V(0, 2));
}

TEST(touching_counts)
{
    carom_aabb2 box = BOX(0, 0, 2, 2);
    assert_true(carom_aabb2_contains(box, V(2, 0)));
    assert_false(carom_aabb2_contains(box, V(2.000001f, 0)));
    assert_true(carom_aabb2_contains_aabb(box, box));
    assert_false(carom_aabb2_contains_aabb(box, BOX(1, 1, 3, 2)));
    assert_true(carom_aabb2_overlaps(box, BOX(2, 2, 3, 3)));
    assert_false(carom_aabb2_overlaps(box, BOX(2, 2.000001f, 3, 3)));
    assert_true(carom_circle_contains(CIRCLE(0, 0, 5), V(3, 4)));
    assert_false(carom_circle_contains(CIRCLE(0, 0, 5), V(3, 4.000001f)));
    assert_true(carom_circle_overlaps(CIRCLE(0, 0, 2), CIRCLE(3, 4, 3)));
    assert_false(carom_circle_overlaps(CIRCLE(0, 0, 2), CIRCLE(3, 4, 2.99f)));
    assert_true(carom_circle_overlaps_aabb(CIRCLE(5, 6, 5), box));
    assert_false(carom_circle_overlaps_aabb(CIRCLE(5, 6, 4.99f), box));
    assert_true(carom_aabb2_equals(carom_circle_bounds(CIRCLE(1, 1, 1)), box));
}

TEST(pushing_a_box_out)
{
    assert_mtv(carom_aabb2_mtv(BOX(0, 0, 2, 2), BOX(1.5f, 0.5f, 4, 1.5f), &mtv), V(-1, 0), 0.5);
    carom_aabb2 room = BOX(0, 0, 10, 10);
    assert_mtv(carom_aabb2_mtv(BOX(2, 3, 3, 7), room, &mtv), V(-1, 0), 3);
    assert_mtv(carom_aabb2_mtv(BOX(4, 1, 5, 4), room, &mtv), V(0, -1), 4);
    assert_mtv(carom_aabb2_mtv(BOX(4, 1, 5, 5), room, &mtv), V(-1, 0), 5);
    assert_mtv(carom_aabb2_mtv(BOX(2, 10, 4, 12), room, &mtv), V(0, 1), 0);
    assert_false(carom_aabb2_mtv(BOX(2, 11, 4, 12), room, &mtv));
    assert_vec(mtv.normal, V(0, 1));
}

TEST(pushing_a_circle_out)
{
    assert_mtv(carom_circle_mtv(CIRCLE(3, 4, 2), CIRCLE(0, 0, 4), &mtv), V(0.6f, 0.8f), 1);
    assert_mtv(carom_circle_mtv(CIRCLE(5, 5, 2), CIRCLE(5, 5, 3), &mtv), V(1, 0), 5);
    assert_false(carom_circle_mtv(CIRCLE(3, 4, 2), CIRCLE(0, 0, 2), &mtv));
    carom_aabb2 box = BOX(0, 0, 10, 6);
    assert_mtv(carom_circle_mtv_aabb(CIRCLE(2, 3, 1), box, &mtv), V(-1, 0), 3);
    assert_mtv(carom_circle_mtv_aabb(CIRCLE(0, 3, 1), box, &mtv), V(-1, 0), 1);
    assert_mtv(carom_circle_mtv_aabb(CIRCLE(13, 10, 6), box, &mtv), V(0.6f, 0.8f), 1);
    assert_false(carom_circle_mtv_aabb(CIRCLE(13, 10, 4), box, &mtv));
}

TEST(swept_boxes)
{
    carom_aabb2 feet = BOX(0, 0, 1, 1);
    carom_aabb2 wall = BOX(3, 0, 4, 1);
    carom_aabb2 floor = BOX(-9, -1, 9, 0);
    assert_hit(carom_aabb2_sweep(feet, V(4, 0), wall, &hit), 0.5, V(2.5f, 0.5f), V(-1, 0));
    assert_false(carom_aabb2_sweep(feet, V(2, 0), wall, &hit));
    assert_false(carom_aabb2_sweep(feet, V(5, 0), floor, &hit));
    assert_false(carom_aabb2_sweep(feet, V(0, 0), floor, &hit));
    assert_false(carom_aabb2_sweep(feet, V(1, 1), floor, &hit));
    assert_hit(carom_aabb2_sweep(feet, V(5, -1e-9f), floor, &hit), 0, V(0.5f, 0.5f), V(0, 1));
    assert_hit(carom_aabb2_sweep(feet, V(0, 5), BOX(0, -1, 9, 1e-9f), &hit), 0, V(0.5f, 0.5f),
               V(0, 0));
    assert_hit(carom_aabb2_sweep(feet, V(4, 4), BOX(3, 3, 4, 4), &hit), 0.5, V(2.5f, 2.5f),
               V(-1, 0));
    assert_false(carom_aabb2_sweep(feet, V(8, 8), BOX(3, 0, 4, 2), &hit));
    assert_hit(carom_aabb2_sweep(feet, V(1024, 0), BOX(500.25f, -8, 500.5f, 8), &hit),
               0.487548828125, V(499.75f, 0.5f), V(-1, 0));
}

TEST(swept_boxes_on_tiles)
{
    carom_aabb2 mover = BOX(2, 0, 14, 24);
    assert_hit(carom_aabb2_sweep(mover, V(20, -4), BOX(0, -16, 16, 0), &hit), 0, V(8, 12), V(0, 1));
    assert_hit(carom_aabb2_sweep(mover, V(20, -4), BOX(16, -16, 32, 0), &hit), 0.1, V(10, 11.6f),
               V(-1, 0));
    assert_hit(carom_aabb2_sweep(mover, V(20, -4), BOX(32, -16, 48, 0), &hit), 0.9, V(26, 8.4f),
               V(-1, 0));
    assert_false(carom_aabb2_sweep(mover, V(20, 0), BOX(16, -16, 32, 0), &hit));
}

TEST(oriented_boxes)
{
    carom_obb2 tilted = carom_obb2_make(V(3, 0), V(1, 0.5f), 0.5f);
    assert_vec(tilted.axis, V(0.87758256f, 0.47942554f));

    carom_obb2 diamond = carom_obb2_make(V(0, 0), V(root_half, root_half), atanf(1));
    carom_vec2 corners[4];
    const carom_vec2 want[] = {{0, -1}, {1, 0}, {0, 1}, {-1, 0}};
    carom_obb2_corners(diamond, corners);
    for (int i = 0; i < 4; i++) assert_vec(corners[i], want[i]);
    assert_vec(carom_obb2_bounds(diamond).min, V(-1, -1));
    assert_true(carom_obb2_contains(diamond, V(0.49f, 0.49f)));
    assert_false(carom_obb2_contains(diamond, V(0.51f, 0.51f)));

    carom_obb2 square = carom_obb2_make(V(1.75f, 0), V(1, 1), 0);
    assert_true(carom_obb2_contains(square, V(2.75f, 1)));
    assert_mtv(carom_obb2_mtv(diamond, square, &mtv), V(-1, 0), 0.25);
    assert_mtv(carom_obb2_mtv(carom_obb2_make(V(1.75f, 2), V(1, 1), 0), square, &mtv), V(0, 1), 0);
    square.center = V(1.6f, 1.6f);
    assert_false(carom_obb2_overlaps(diamond, square));
    assert_false(carom_obb2_mtv(diamond, square, &mtv));
}

TEST(convex_polygons)
{
    const carom_vec2 triangle[] = {{0, 0}, {2, 0}, {0, 2}};
    const carom_vec2 square[] = {{0.75f, 0.75f}, {2, 0.75f}, {2, 2}, {0.75f, 2}};
    const carom_vec2 clockwise[] = {{0, 1}, {0, 2}, {0, 2}, {2, 0}, {0, 0}};
    assert_mtv(carom_convex_mtv(triangle, 3, square, 4, &mtv), V(-root_half, -root_half),
               root_half / 2);
    assert_mtv(carom_convex_mtv(square, 4, clockwise, 5, &mtv), V(root_half, root_half),
               root_half / 2);
    assert_false(carom_convex_overlaps(triangle, 2, triangle, 3));

    const carom_vec2 wedge[] = {{0, 0}, {12, 0}, {0, 9}};
    const carom_vec2 inner[] = {{5, 2}, {6, 2}, {6, 3}, {5, 3}};
    assert_mtv(carom_convex_mtv(inner, 4, wedge, 3, &mtv), V(0.6f, 0.8f), 2.6);
    assert_true(carom_convex_overlaps(wedge, 3, (carom_vec2[]){{4, 6}, {9, 6}, {9, 9}}, 3));
    assert_false(
        carom_convex_overlaps(wedge, 3, (carom_vec2[]){{4, 6.000001f}, {9, 6}, {9, 9}}, 3));
}

TEST(convex_polygons_of_many_points)
{
    carom_vec2 left[500];
    carom_vec2 right[500];
    for (int i = 0; i < 500; i++) {
        double angle = i * 8 * atan(1) / 500;
        left[i] = V((float)(10 * cos(angle)), (float)(10 * sin(angle)));
        right[i] = V(left[i].x + 17, -left[i].y);
    }
    assert_true(carom_convex_mtv(left, 500, right, 500, &mtv));
    assert_near(mtv.depth, 3, 1e-3);
    assert_near(mtv.normal.x, -1, 1e-3);
}

TEST(rays_at_boxes)
{
    assert_hit(carom_ray2_cast_aabb(RAY(0, 1, 1, 0), BOX(4, 0, 5, 3), &hit), 4, V(4, 1), V(-1, 0));
    assert_vec(carom_ray2_at(RAY(0, 1, 2, 1), 3), V(6, 4));
    carom_aabb2 box = BOX(8, 4, 12, 6);
    assert_hit(carom_ray2_cast_aabb(RAY(0, 4, 2, 0), box, &hit), 4, V(8, 4), V(-1, 0));
    assert_hit(carom_ray2_cast_aabb(RAY(0, 6, 2, 0), box, &hit), 4, V(8, 6), V(-1, 0));
    assert_hit(carom_ray2_cast_aabb(RAY(4, 0, 1, 1), box, &hit), 4, V(8, 4), V(-1, 0));
    assert_hit(carom_ray2_cast_aabb(RAY(9, 5, 0, 0), box, &hit), 0, V(9, 5), V(0, 0));
    assert_false(carom_ray2_cast_aabb(RAY(0, 6.5f, 2, 0), box, &hit));
    assert_false(carom_ray2_cast_aabb(RAY(0, 5, 0, 0), box, &hit));
    assert_false(carom_ray2_cast_aabb(RAY(0, 5, -1, 0), box, &hit));

    carom_obb2 upended = {{10, 5}, {1, 2}, {0, 1}};
    assert_hit(carom_ray2_cast_obb(RAY(0, 5, 2, 0), upended, &hit), 4, V(8, 5), V(-1, 0));
    assert_hit(carom_ray2_cast_obb(RAY(4, 0, 1, 1), upended, &hit), 4, V(8, 4), V(0, -1));
    assert_hit(carom_ray2_cast_obb(RAY(9, 5, 1, 1), upended, &hit), 0, V(9, 5), V(0, 0));
    assert_false(carom_ray2_cast_obb(RAY(0, 6.5f, 2, 0), upended, &hit));
}

TEST(rays_at_circles)
{
    assert_hit(carom_ray2_cast_circle(RAY(0, 0, 1, 0), CIRCLE(8192, 0.375f, 0.625f), &hit), 8191.5,
               V(8191.5f, 0), V(-0.8f, -0.6f));
    assert_false(carom_ray2_cast_circle(RAY(0, 0, 1, 0), CIRCLE(8192, 1.5f, 0.625f), &hit));
    assert_hit(carom_ray2_cast_circle(RAY(3, 4, 1, 1), CIRCLE(0, 0, 5), &hit), 0, V(3, 4), V(0, 0));
    assert_false(carom_ray2_cast_circle(RAY(9, 0, 0, 0), CIRCLE(0, 0, 5), &hit));
}

TEST(segments)
{
    carom_segment2 wall = SEGMENT(4, -4, 4, 4);
    assert_near(carom_segment2_length(SEGMENT(1, 1, 4, 5)), 5, 0);
    assert_vec(carom_segment2_closest_point(wall, V(9, 1)), V(4, 1));
    assert_vec(carom_segment2_closest_point(wall, V(9, 9)), V(4, 4));
    assert_vec(carom_segment2_closest_point(SEGMENT(2, 2, 2, 2), V(9, 9)), V(2, 2));

    assert_hit(carom_ray2_cast_segment(RAY(0, 0, 2, 2), wall, &hit), 2, V(4, 4), V(-1, 0));
    assert_hit(carom_ray2_cast_segment(RAY(8, 0, -2, 1), wall, &hit), 2, V(4, 2), V(1, 0));
    assert_false(carom_ray2_cast_segment(RAY(4, -9, 0, 1), wall, &hit));
    assert_false(carom_ray2_cast_segment(RAY(0, 0, 1, 0), SEGMENT(4, 0, 4, 0), &hit));

    assert_hit(carom_segment2_intersect(SEGMENT(0, 0, 8, 4), wall, &hit), 0.5, V(4, 2), V(-1, 0));
    assert_hit(carom_segment2_intersect(SEGMENT(8, 0, 4, 0), wall, &hit), 1, V(4, 0), V(1, 0));
    assert_false(carom_segment2_intersect(SEGMENT(0, 0, 3.99f, 0), wall, &hit));
    assert_false(carom_segment2_intersect(SEGMENT(4, 0, 4, 9), wall, &hit));
    assert_false(carom_segment2_intersect(SEGMENT(4, 0, 4, 0), wall, &hit));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(making_and_measuring_boxes),
        cmocka_unit_test(touching_counts),
        cmocka_unit_test(pushing_a_box_out),
        cmocka_unit_test(pushing_a_circle_out),
        cmocka_unit_test(swept_boxes),
        cmocka_unit_test(swept_boxes_on_tiles),
        cmocka_unit_test(oriented_boxes),
        cmocka_unit_test(convex_polygons),
        cmocka_unit_test(convex_polygons_of_many_points),
        cmocka_unit_test(rays_at_boxes),
        cmocka_unit_test(rays_at_circles),
        cmocka_unit_test(segments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
