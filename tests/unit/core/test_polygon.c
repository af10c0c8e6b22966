#include <carom/polygon.h>
#include <stdlib.h>
#include <string.h>

#include "support/check.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { MOST = 600 };

static const carom_vec2 ell[] = {{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}};
static const carom_vec2 steps[] = {{0, 0}, {2, 0}, {4, 0}, {4, 0}, {4, 2}, {6, 2},
                                   {6, 4}, {4, 4}, {2, 4}, {2, 2}, {0, 2}, {0, 0}};

static double side(carom_vec2 a, carom_vec2 b, carom_vec2 c)
{
    return ((double)b.x - a.x) * ((double)c.y - a.y) - ((double)b.y - a.y) * ((double)c.x - a.x);
}

static void reverse(const carom_vec2 *points, size_t count, carom_vec2 *reversed)
{
    for (size_t i = 0; i < count; i++) reversed[i] = points[count - 1 - i];
}

typedef struct cut {
    size_t triangles;
    double area;
} cut;

/* The output has no room to spare, so that a sanitizer sees any overrun. */
static cut triangulate(const carom_vec2 *points, size_t count)
{
    uint32_t *indices = malloc(3 * (count - 2) * sizeof *indices);
    size_t index_count;
    assert_int_equal(carom_polygon_triangulate(points, count, NULL, indices, &index_count),
                     CAROM_OK);
    assert_in_range(index_count, 0, 3 * (count - 2));
    cut cut = {.triangles = index_count / 3};
    for (size_t i = 0; i < index_count; i += 3) {
        double area = side(points[indices[i]], points[indices[i + 1]], points[indices[i + 2]]) / 2;
        assert_true(area > 0);
        cut.area += area;
    }
    free(indices);
    return cut;
}

static void expect_area_kept(const carom_vec2 *points, size_t count, double area)
{
    carom_vec2 other[MOST], turned[MOST];
    for (size_t start = 0; start < count; start += 1 + count / 16) {
        for (size_t i = 0; i < count; i++) turned[i] = points[(start + i) % count];
        reverse(turned, count, other);
        assert_near(triangulate(turned, count).area, area, area * 1e-6);
        assert_near(triangulate(other, count).area, area, area * 1e-6);
    }
}

static void expect_hull(const carom_vec2 *points, size_t count, const uint32_t *want, size_t length)
{
    uint32_t indices[MOST];
    size_t index_count;
    assert_int_equal(carom_polygon_convex_hull(points, count, NULL, indices, &index_count),
                     CAROM_OK);
    assert_int_equal(index_count, length);
    if (length) assert_memory_equal(indices, want, length * sizeof *want);
}

TEST(an_ell_is_measured_and_cut)
{
    carom_vec2 centroid, reversed[6];
    reverse(ell, 6, reversed);
    assert_near(carom_polygon_area(ell, 6), 3, 0);
    assert_near(carom_polygon_area(reversed, 6), -3, 0);
    assert_int_equal(carom_polygon_winding(ell, 6), CAROM_WINDING_COUNTER_CLOCKWISE);
    assert_int_equal(carom_polygon_winding(reversed, 6), CAROM_WINDING_CLOCKWISE);
    assert_true(carom_polygon_centroid(reversed, 6, &centroid));
    assert_near(centroid.x, 5.0 / 6, 1e-7);
    assert_near(centroid.y, 5.0 / 6, 1e-7);
    assert_false(carom_polygon_contains(ell, 6, (carom_vec2){1.5f, 1.5f}));
    assert_true(carom_polygon_contains(ell, 6, (carom_vec2){0.5f, 1.5f}));

    uint32_t indices[12];
    size_t count;
    const uint32_t want[] = {0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 5};
    assert_int_equal(carom_polygon_triangulate(ell, 6, NULL, indices, &count), CAROM_OK);
    assert_int_equal(count, 12);
    assert_memory_equal(indices, want, sizeof want);
}

TEST(what_has_no_area_is_degenerate)
{
    const carom_vec2 line[] = {{0, 0}, {1, 3}, {0x1p40f, 0x3p40f}, {0x1p-40f, 0x3p-40f}};
    carom_vec2 centroid = {7, 7};
    for (size_t count = 0; count <= 4; count++) {
        assert_near(carom_polygon_area(line, count), 0, 0);
        assert_int_equal(carom_polygon_winding(line, count), CAROM_WINDING_DEGENERATE);
        assert_false(carom_polygon_centroid(line, count, &centroid));
    }
    assert_near(centroid.x, 7, 0);
    assert_int_equal(triangulate(line, 4).triangles, 0);
    assert_false(carom_polygon_contains(NULL, 0, centroid));
    size_t count = 1;
    assert_int_equal(carom_polygon_triangulate(line, 2, NULL, NULL, &count), CAROM_OK);
    assert_int_equal(count, 0);
}

TEST(a_sliver_that_doubles_cannot_see_keeps_its_winding)
{
    const carom_vec2 sliver[] = {{0x1p-60f, 0}, {1, 1}, {2, 2}};
    assert_int_equal(carom_polygon_winding(sliver, 3), CAROM_WINDING_CLOCKWISE);
    assert_near(carom_polygon_area(sliver, 3), -0x1p-61, 0);
    expect_hull(sliver, 3, (uint32_t[]){0, 2, 1}, 3);
}

TEST(area_survives_far_from_the_origin)
{
    const carom_vec2 square[] = {{20000, 20000}, {20001, 20000}, {20001, 20001}, {20000, 20001}};
    carom_vec2 centroid;
    assert_near(carom_polygon_area(square, 4), 1, 0);
    assert_int_equal(carom_polygon_winding(square, 4), CAROM_WINDING_COUNTER_CLOCKWISE);
    assert_true(carom_polygon_centroid(square, 4, &centroid));
    assert_near(centroid.x, 20000.5, 0);
    assert_near(centroid.y, 20000.5, 0);
    assert_int_equal(triangulate(square, 4).triangles, 2);
}

TEST(collinear_and_repeated_points_make_no_empty_triangles)
{
    assert_near(carom_polygon_area(steps, COUNT(steps)), 16, 0);
    expect_area_kept(steps, COUNT(steps), 16);
    expect_hull(steps, COUNT(steps), (uint32_t[]){0, 2, 5, 6, 8, 10}, 6);
}

TEST(a_point_on_a_straight_stretch_stays_a_corner)
{
    const carom_vec2 square[] = {{0, 0}, {1, 0}, {2, 0}, {2, 1}, {2, 2}, {1, 2}, {0, 2}, {0, 1}};
    assert_int_equal(triangulate(square, 8).triangles, 6);
}

TEST(a_point_level_with_a_vertex_is_told_right)
{
    carom_vec2 both[2][6] = {{{0, 3}, {4, 0}, {8, 3}, {8, 6}, {4, 3}, {0, 6}}};
    const carom_vec2 inside[] = {{2, 3}, {6, 3}, {4, 3}, {2, 1.5f}};
    const carom_vec2 outside[] = {{-1, 3}, {4, 6}, {4, 4}, {-1, 0}};
    reverse(both[0], 6, both[1]);
    for (size_t i = 0; i < 8; i++) {
        assert_true(carom_polygon_contains(both[i / 4], 6, inside[i % 4]));
        assert_false(carom_polygon_contains(both[i / 4], 6, outside[i % 4]));
    }
}

TEST(small_hulls)
{
    const carom_vec2 same[] = {{1, 1}, {1, 1}, {1, 1}};
    const carom_vec2 line[] = {{2, 2}, {3, 3}, {0, 0}, {1, 1}, {3, 3}};
    const carom_vec2 upright[] = {{0, 2}, {0, 0}, {0, 1}};
    expect_hull(same, 0, NULL, 0);
    expect_hull(same, 3, (uint32_t[]){0}, 1);
    expect_hull(line, 5, (uint32_t[]){2, 1}, 2);
    expect_hull(upright, 3, (uint32_t[]){1, 0}, 2);
}

TEST(a_hull_is_strictly_convex_and_holds_every_point)
{
    rng rng = {1};
    for (int round = 0; round < 2000; round++) {
        carom_vec2 points[24];
        size_t count = 1 + rng_below(&rng, 24), length;
        uint32_t *hull = malloc(count * sizeof *hull);
        for (size_t i = 0; i < count; i++) {
            points[i].x = (float)rng_below(&rng, 6);
            points[i].y = (float)rng_below(&rng, 6);
        }
        assert_int_equal(carom_polygon_convex_hull(points, count, NULL, hull, &length), CAROM_OK);
        for (size_t i = 0; i < length; i++) {
            carom_vec2 a = points[hull[i]], b = points[hull[(i + 1) % length]];
            assert_true(length < 3 || side(a, b, points[hull[(i + 2) % length]]) > 0);
            for (size_t other = 0; other < count; other++) {
                carom_vec2 point = points[other], first = points[hull[0]];
                assert_true(side(a, b, point) >= 0);
                assert_true(point.x > first.x || (point.x == first.x && point.y >= first.y));
                assert_true(point.x != a.x || point.y != a.y || other >= hull[i]);
            }
        }
        free(hull);
    }
}

TEST(an_outline_may_touch_itself)
{
    const carom_vec2 slit[] = {{0, 0}, {6, 0}, {6, 6}, {0, 6}, {0, 0},
                               {2, 2}, {2, 4}, {4, 4}, {4, 2}, {2, 2}};
    const carom_vec2 pinched[] = {{0, 0}, {2, 0}, {2, 2}, {4, 2}, {4, 4}, {2, 4}, {2, 2}, {0, 2}};
    const carom_vec2 spiked[] = {{0, 0}, {4, 0}, {4, 2}, {9, 3}, {4, 2},
                                 {4, 4}, {2, 4}, {2, 1}, {2, 4}, {0, 4}};
    expect_area_kept(slit, COUNT(slit), 32);
    expect_area_kept(pinched, COUNT(pinched), 8);
    expect_area_kept(spiked, COUNT(spiked), 16);
}

static bool edges_meet(carom_vec2 a, carom_vec2 b, carom_vec2 c, carom_vec2 d)
{
    return side(a, b, c) * side(a, b, d) <= 0 && side(c, d, a) * side(c, d, b) <= 0;
}

/* Reverses the stretch between edges that meet until none do. Gives up on some with points in line.
 */
static bool untangle(carom_vec2 *points, size_t count)
{
    for (int pass = 0; pass < 40; pass++) {
        bool simple = true;
        for (size_t i = 0; i < count; i++) {
            for (size_t j = i + 2; j < count - (i == 0); j++) {
                if (!edges_meet(points[i], points[i + 1], points[j], points[(j + 1) % count]))
                    continue;
                carom_vec2 stretch[MOST];
                reverse(points + i + 1, j - i, stretch);
                memcpy(points + i + 1, stretch, (j - i) * sizeof *stretch);
                simple = false;
            }
        }
        if (simple) return true;
    }
    return false;
}

TEST(random_polygons_keep_their_area_and_tangled_ones_end)
{
    rng rng = {2};
    int simple = 0;
    for (int round = 0; round < 1500; round++) {
        carom_vec2 points[MOST];
        size_t count = 4 + rng_below(&rng, round % 50 ? 14 : 150);
        for (size_t i = 0; i < count; i++) {
            points[i].x = (float)rng_below(&rng, round % 2 ? 12 : 4000);
            points[i].y = (float)rng_below(&rng, round % 2 ? 12 : 4000);
        }
        cut tangled = triangulate(points, count);
        assert_true(tangled.triangles > 0 || carom_polygon_area(points, count) == 0);
        if (!untangle(points, count)) continue;
        expect_area_kept(points, count, fabsf(carom_polygon_area(points, count)));
        simple++;
    }
    assert_true(simple > 900);
}

TEST(a_bow_tie_gets_triangles)
{
    const carom_vec2 tie[] = {{0, 0}, {2, 2}, {2, 0}, {0, 2}};
    assert_true(triangulate(tie, 4).triangles > 0);
}

TEST(a_long_comb_is_cut_whole)
{
    enum { TEETH = 16000 };
    carom_vec2 *comb = malloc((2 * TEETH + 3) * sizeof *comb);
    for (int i = 0; i <= 2 * TEETH; i++) comb[i] = (carom_vec2){(float)i, (float)(i % 2 ? 9 : 1)};
    comb[2 * TEETH + 1] = (carom_vec2){2 * TEETH, 0};
    comb[2 * TEETH + 2] = (carom_vec2){0, 0};
    cut cut = triangulate(comb, 2 * TEETH + 3);
    assert_int_equal(cut.triangles, 2 * TEETH + 1);
    assert_near(cut.area, 10.0 * TEETH, 0);
    free(comb);
}

/* Every tooth spans the others' x and y, and the last ears run along the whole spine. */
TEST(a_slanted_comb_of_the_most_corners_is_cut_whole)
{
    enum { TEETH = 16383, LENGTH = 40000 };
    carom_vec2 *comb = malloc((4 * TEETH + 2) * sizeof *comb);
    for (int i = 0; i < 4 * TEETH + 2; i++) {
        int x = i % 4 == 1 || i % 4 == 2 ? LENGTH : 1, y = i / 2;
        if (i >= 4 * TEETH) x = 0, y = i == 4 * TEETH ? 2 * TEETH - 1 : 0;
        comb[i] = (carom_vec2){(float)(x - y), (float)(x + y)};
    }
    double area = 2 * ((LENGTH - 1.0) * TEETH + 2 * TEETH - 1);
    assert_near(triangulate(comb, 4 * TEETH + 2).area, area, 0);
    free(comb);
}

static void *refuse(void *user, void *block, size_t old_size, size_t new_size)
{
    (void)user, (void)block, (void)old_size, (void)new_size;
    return NULL;
}

TEST(failures_leave_the_results_alone)
{
    const carom_vec2 broken[] = {{0, 0}, {1, NAN}, {INFINITY, 1}};
    const carom_allocator empty = {.resize = refuse};
    uint32_t indices[12] = {99};
    size_t count = 99;
    assert_int_equal(carom_polygon_triangulate(broken, 3, NULL, indices, &count), CAROM_BAD_ARGS);
    assert_int_equal(carom_polygon_convex_hull(broken, 3, NULL, indices, &count), CAROM_BAD_ARGS);
    assert_int_equal(carom_polygon_triangulate(ell, 6, &empty, indices, &count),
                     CAROM_OUT_OF_MEMORY);
    assert_int_equal(carom_polygon_convex_hull(ell, 6, &empty, indices, &count),
                     CAROM_OUT_OF_MEMORY);
    assert_int_equal(count, 99);
    assert_int_equal(indices[0], 99);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_ell_is_measured_and_cut),
        cmocka_unit_test(what_has_no_area_is_degenerate),
        cmocka_unit_test(a_sliver_that_doubles_cannot_see_keeps_its_winding),
        cmocka_unit_test(area_survives_far_from_the_origin),
        cmocka_unit_test(collinear_and_repeated_points_make_no_empty_triangles),
        cmocka_unit_test(a_point_on_a_straight_stretch_stays_a_corner),
        cmocka_unit_test(a_point_level_with_a_vertex_is_told_right),
        cmocka_unit_test(small_hulls),
        cmocka_unit_test(a_hull_is_strictly_convex_and_holds_every_point),
        cmocka_unit_test(an_outline_may_touch_itself),
        cmocka_unit_test(random_polygons_keep_their_area_and_tangled_ones_end),
        cmocka_unit_test(a_bow_tie_gets_triangles),
        cmocka_unit_test(a_long_comb_is_cut_whole),
        cmocka_unit_test(a_slanted_comb_of_the_most_corners_is_cut_whole),
        cmocka_unit_test(failures_leave_the_results_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
