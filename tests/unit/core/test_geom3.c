#include <carom/carom.h>

#include "support/check.h"

#define V(x, y, z) ((carom_vec3){(x), (y), (z)})

#define assert_vec3(got, want_x, want_y, want_z)                                                   \
    do {                                                                                           \
        carom_vec3 checked = (got);                                                                \
        assert_near(checked.x, (want_x), 1e-6);                                                    \
        assert_near(checked.y, (want_y), 1e-6);                                                    \
        assert_near(checked.z, (want_z), 1e-6);                                                    \
    } while (0)

static const carom_vec3 zero = {0, 0, 0};
static const carom_aabb3 crate = {{2, 2, 2}, {4, 6, 8}};
static const carom_triangle ground = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};

TEST(boxes_are_made_and_measured)
{
    assert_true(carom_aabb3_equals(carom_aabb3_around(V(3, 4, 5), V(1, 2, 3)), crate));
    assert_false(carom_aabb3_equals(carom_aabb3_make(crate.min, V(4, 6, 9)), crate));
    assert_vec3(carom_aabb3_center(crate), 3, 4, 5);
    assert_vec3(carom_aabb3_size(crate), 2, 4, 6);
    assert_vec3(carom_aabb3_half(crate), 1, 2, 3);
    assert_true(
        carom_aabb3_equals(carom_aabb3_expand(crate, 1), carom_aabb3_make(V(1, 1, 1), V(5, 7, 9))));
    carom_aabb3 both = carom_aabb3_merge(crate, carom_aabb3_make(V(-1, 3, 3), V(3, 3, 10)));
    assert_true(carom_aabb3_equals(both, carom_aabb3_make(V(-1, 2, 2), V(4, 6, 10))));

    const carom_vec3 points[] = {{4, 2, 3}, {3, 6, 2}, {2, 3, 8}};
    carom_aabb3 box;
    assert_true(carom_aabb3_of_points(points, 3, &box));
    assert_false(carom_aabb3_of_points(NULL, 0, &box));
    assert_true(carom_aabb3_equals(box, crate));
}

TEST(touching_a_box_counts)
{
    assert_true(carom_aabb3_contains(crate, V(4, 2, 8)));
    assert_false(carom_aabb3_contains(crate, V(4, 2, 8.000001f)));
    assert_true(carom_aabb3_contains_aabb(crate, crate));
    assert_false(carom_aabb3_contains_aabb(crate, carom_aabb3_make(V(2, 2, 1), crate.max)));
    assert_true(carom_aabb3_overlaps(crate, carom_aabb3_make(zero, V(2, 2, 2))));
    assert_false(carom_aabb3_overlaps(crate, carom_aabb3_make(zero, V(3, 3, 1.9999999f))));
    assert_vec3(carom_aabb3_closest_point(crate, V(0, 3, 9)), 2, 3, 8);
    assert_vec3(carom_aabb3_closest_point(crate, V(3, 3, 3)), 3, 3, 3);
}

TEST(touching_a_sphere_counts)
{
    carom_sphere ball = carom_sphere_make(V(1, 0, 0), 3);
    assert_true(carom_sphere_contains(ball, V(2, 2, 2)));
    assert_false(carom_sphere_contains(ball, V(2, 2, 2.000001f)));
    assert_true(carom_sphere_overlaps(ball, carom_sphere_make(V(3, 4, 4), 3)));
    assert_false(carom_sphere_overlaps(ball, carom_sphere_make(V(3, 4, 4), 2.999999f)));
    assert_true(carom_sphere_overlaps_aabb(ball, crate));
    assert_false(carom_sphere_overlaps_aabb(carom_sphere_make(zero, 3), crate));
    assert_true(
        carom_aabb3_equals(carom_sphere_bounds(ball), carom_aabb3_around(ball.center, V(3, 3, 3))));
}

TEST(segments_have_a_length_and_a_closest_point)
{
    carom_segment3 segment = carom_segment3_make(zero, V(2, 4, 4));
    assert_near(carom_segment3_length(segment), 6, 0);
    assert_vec3(carom_segment3_closest_point(segment, V(1, 3, 1)), 1, 2, 2);
    assert_vec3(carom_segment3_closest_point(segment, V(-1, 0, 0)), 0, 0, 0);
    assert_vec3(carom_segment3_closest_point(segment, V(9, 9, 9)), 2, 4, 4);
    assert_vec3(carom_segment3_closest_point(carom_segment3_make(zero, zero), V(9, 9, 9)), 0, 0, 0);
}

TEST(a_plane_has_a_unit_normal_or_is_refused)
{
    carom_plane floor;
    assert_int_equal(carom_plane_make(V(0, 1, 0), zero, &floor), CAROM_OK);
    assert_vec3(floor.normal, 0, 1, 0);
    assert_near(floor.d, 0, 0);

    carom_plane slope;
    assert_int_equal(carom_plane_make(V(0, 3e-30f, 4e-30f), V(7, 0, 2.5f), &slope), CAROM_OK);
    assert_int_equal(carom_plane_make(zero, zero, &slope), CAROM_BAD_ARGS);
    assert_int_equal(carom_plane_make(V(NAN, 1, 0), zero, &slope), CAROM_BAD_ARGS);
    assert_int_equal(carom_plane_make(V(INFINITY, 1, 0), zero, &slope), CAROM_BAD_ARGS);
    assert_int_equal(carom_plane_make(V(0, 1, 0), V(NAN, 0, 0), &slope), CAROM_BAD_ARGS);
    assert_false(carom_plane_from_points(zero, V(1, 2, 3), V(3, 6, 9), &slope));
    assert_vec3(slope.normal, 0, 0.6, 0.8);
    assert_near(carom_plane_distance(slope, V(1, 3, 4)), 3, 1e-6);
    assert_near(carom_plane_distance(slope, zero), -2, 1e-6);
    assert_vec3(carom_plane_closest_point(slope, V(5, 0, 0)), 5, 1.2, 1.6);

    assert_true(carom_plane_from_points(V(0, 0, 2), V(0, 1, 2), V(1, 0, 2), &slope));
    assert_vec3(slope.normal, 0, 0, -1);
    assert_near(slope.d, -2, 0);
}

TEST(triangles_have_a_front_a_box_and_a_closest_point)
{
    assert_vec3(carom_triangle_normal(ground), 0, 0, 1);
    assert_true(
        carom_aabb3_equals(carom_triangle_bounds(ground), carom_aabb3_make(zero, V(1, 1, 0))));
    assert_vec3(carom_triangle_closest_point(ground, V(0.25f, 0.5f, -3)), 0.25, 0.5, 0);
    assert_vec3(carom_triangle_closest_point(ground, V(1, 1, 1)), 0.5, 0.5, 0);
    assert_vec3(carom_triangle_closest_point(ground, V(7, -4, 0)), 1, 0, 0);

    carom_triangle line = carom_triangle_make(V(2, 0, 0), V(4, 0, 0), zero);
    assert_vec3(carom_triangle_normal(line), 0, 0, 0);
    assert_vec3(carom_triangle_closest_point(line, V(1, 3, 4)), 1, 0, 0);
    carom_hit3 hit;
    assert_false(carom_ray3_cast_triangle(carom_ray3_make(V(2, 0, 1), V(0, 0, -1)), line, &hit));
}

TEST(a_ray_hits_a_triangle_from_either_side_and_on_its_rim)
{
    carom_hit3 hit;
    carom_ray3 down = carom_ray3_make(V(0.25f, 0.25f, 1), V(0, 0, -1));
    assert_true(carom_ray3_cast_triangle(down, ground, &hit));
    assert_near(hit.t, 1, 0);
    assert_vec3(hit.point, 0.25, 0.25, 0);
    assert_vec3(hit.normal, 0, 0, 1);
    assert_vec3(carom_ray3_at(down, 3), 0.25, 0.25, -2);

    assert_true(carom_ray3_cast_triangle(carom_ray3_make(V(0, 1, -1), V(0, 0, 4)), ground, &hit));
    assert_near(hit.t, 0.25, 0);
    assert_vec3(hit.normal, 0, 0, -1);
    assert_true(
        carom_ray3_cast_triangle(carom_ray3_make(V(0.5f, 0.5f, 1), down.dir), ground, &hit));
    assert_false(
        carom_ray3_cast_triangle(carom_ray3_make(V(0.5f, 0.5000001f, 1), down.dir), ground, &hit));
    assert_false(carom_ray3_cast_triangle(carom_ray3_make(down.origin, V(0, 0, 1)), ground, &hit));
    assert_false(carom_ray3_cast_triangle(carom_ray3_make(zero, zero), ground, &hit));
    assert_near(hit.t, 1, 0);
}

TEST(what_is_parallel_does_not_depend_on_scale)
{
    const carom_plane wall = {{0, 0, 1}, 0};
    for (int power = -60; power <= 60; power += 20) {
        float size = ldexpf(1, power);
        carom_triangle scaled = carom_triangle_make(zero, V(size, 0, 0), V(0, size, 0));
        for (int steep = 0; steep < 2; steep++) {
            float sine = (float)CAROM_EPSILON * (steep ? 1.1f : 0.9f);
            carom_ray3 ray = {V(0, size / 4, size * sine / 2), V(1 / size, 0, -sine / size)};
            carom_hit3 hit;
            assert_int_equal(carom_ray3_cast_triangle(ray, scaled, &hit), steep);
            assert_int_equal(carom_ray3_cast_plane(ray, wall, &hit), steep);
        }
    }
}

TEST(a_ray_hits_a_plane_from_either_side)
{
    const carom_plane floor = {{0, 1, 0}, 2};
    carom_hit3 hit;
    assert_true(carom_ray3_cast_plane(carom_ray3_make(V(0, 5, 0), V(1, -1, 0)), floor, &hit));
    assert_vec3(hit.point, 3, 2, 0);
    assert_vec3(hit.normal, 0, 1, 0);
    assert_true(carom_ray3_cast_plane(carom_ray3_make(zero, V(0, 1, 0)), floor, &hit));
    assert_vec3(hit.normal, 0, -1, 0);
    assert_false(carom_ray3_cast_plane(carom_ray3_make(zero, V(0, -1, 0)), floor, &hit));
}

TEST(a_box_corner_takes_the_earlier_axis)
{
    carom_hit3 hit;
    assert_true(carom_ray3_cast_aabb(carom_ray3_make(zero, V(1, 1, 1)), crate, &hit));
    assert_near(hit.t, 2, 0);
    assert_vec3(hit.normal, -1, 0, 0);
    assert_true(carom_ray3_cast_aabb(carom_ray3_make(V(3, 7, 9), V(0, -1, -1)), crate, &hit));
    assert_vec3(hit.normal, 0, 1, 0);
    assert_false(carom_ray3_cast_aabb(carom_ray3_make(zero, V(1, 0, 1)), crate, &hit));
}

TEST(a_ray_from_inside_hits_at_its_origin)
{
    carom_sphere ball = carom_sphere_make(V(0, 3, 10), 5);
    carom_hit3 hit;
    assert_true(carom_ray3_cast_sphere(carom_ray3_make(zero, V(0, 0, 2)), ball, &hit));
    assert_near(hit.t, 3, 0);
    assert_vec3(hit.normal, 0, -0.6, -0.8);

    carom_ray3 still = carom_ray3_make(V(2, 3, 8), zero);
    for (int i = 0; i < 2; i++) {
        assert_true(i ? carom_ray3_cast_sphere(still, ball, &hit)
                      : carom_ray3_cast_aabb(still, crate, &hit));
        assert_near(hit.t, 0, 0);
        assert_vec3(hit.point, 2, 3, 8);
        assert_vec3(hit.normal, 0, 0, 0);
    }
    assert_false(carom_ray3_cast_sphere(carom_ray3_make(zero, zero), ball, &hit));
    assert_false(carom_ray3_cast_aabb(carom_ray3_make(zero, zero), crate, &hit));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(boxes_are_made_and_measured),
        cmocka_unit_test(touching_a_box_counts),
        cmocka_unit_test(touching_a_sphere_counts),
        cmocka_unit_test(segments_have_a_length_and_a_closest_point),
        cmocka_unit_test(a_plane_has_a_unit_normal_or_is_refused),
        cmocka_unit_test(triangles_have_a_front_a_box_and_a_closest_point),
        cmocka_unit_test(a_ray_hits_a_triangle_from_either_side_and_on_its_rim),
        cmocka_unit_test(what_is_parallel_does_not_depend_on_scale),
        cmocka_unit_test(a_ray_hits_a_plane_from_either_side),
        cmocka_unit_test(a_box_corner_takes_the_earlier_axis),
        cmocka_unit_test(a_ray_from_inside_hits_at_its_origin),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
