/* The 3D narrow phase on worked cases: its tie rules, and the faults that such code is known for.
 */
#include "support/placed_shapes3.h"

#define assert_hit(got, want_t, want_normal)                                                       \
    do {                                                                                           \
        assert_near((got).t, (want_t), 1e-6);                                                      \
        assert_dvec((got).normal, (want_normal), 1e-6);                                            \
    } while (0)

#define assert_miss(got) assert_near((got).t, -1, 0)

#define assert_push(got, want_normal, want_depth)                                                  \
    do {                                                                                           \
        assert_near((got).depth, (want_depth), 1e-6);                                              \
        assert_dvec((got).normal, (want_normal), 1e-6);                                            \
    } while (0)

enum { CHARACTERS = 3, FLOORS = 4, TILES = 16 };

/* A box, a sphere or a capsule, one unit wide. */
static placed_shape character(int kind, dvec feet)
{
    placed_shape all[CHARACTERS] = {box_between(V(-0.5, 0, -0.5), V(0.5, 1, 0.5)),
                                    ball_at(V(0, 0.5, 0), 0.5f),
                                    capsule_between(V(0, 0.5, 0), V(0, 1.5, 0), 0.5f)};
    return moved(all[kind], feet);
}

/* Unit squares at y = 0, from -8 to 8. */
static placed_shape tiled_floor(heap *heap)
{
    static const int steps[6][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};
    carom_vec3 corners[TILES * TILES * 6];
    for (int i = 0; i < TILES * TILES * 6; i++) {
        int x = i / 6 % TILES + steps[i % 6][0] - TILES / 2;
        int z = i / 6 / TILES + steps[i % 6][1] - TILES / 2;
        corners[i] = (carom_vec3){(float)x, 0, (float)z};
    }
    return mesh_of(heap, corners, TILES * TILES * 6, affine_shift(ORIGIN));
}

/* Only the first has an interior. */
static placed_shape floor_of(int kind, placed_shape mesh)
{
    placed_shape all[FLOORS] = {box_between(V(-8, -2, -8), V(8, 0, 8)),
                                plane_of(V(0, -3, 0), ORIGIN), mesh,
                                triangle_of(V(-30, 0, -9), V(30, 0, -9), V(0, 0, 30))};
    return all[kind];
}

TEST(a_ray_along_a_box_side_hits_the_face_across_it)
{
    placed_shape box = box_between(V(8, 4, 0), V(12, 6, 1));
    assert_hit(cast(box, V(0, 4, 0), V(2, 0, 0)), 4, V(-1, 0, 0));
    assert_hit(cast(box, V(0, 6, 1), V(2, -0.0, 0)), 4, V(-1, 0, 0));
    assert_miss(cast(box, V(0, 6.5, 0), V(2, 0, 0)));
    assert_hit(cast(box, V(4, 0, -4), V(1, 1, 1)), 4, V(-1, 0, 0));
    assert_hit(cast(box, V(9, 0, -4), V(0, 1, 1)), 4, V(0, -1, 0));
    assert_hit(cast(box, V(8, 5, 1), ORIGIN), 0, ORIGIN);
    assert_miss(cast(box, V(7, 5, 1), ORIGIN));
}

TEST(a_ray_finds_a_small_round_shape_far_away)
{
    assert_hit(cast(ball_at(V(8192, 0.375, 0), 0.625f), ORIGIN, V(1, 0, 0)), 8191.5,
               V(-0.8, -0.6, 0));
    assert_miss(cast(ball_at(V(8192, 1.5, 0), 0.625f), ORIGIN, V(1, 0, 0)));
    placed_shape post = capsule_between(V(8192, 0.375, -1), V(8192, 0.375, 1), 0.625f);
    assert_hit(cast(post, ORIGIN, V(1, 0, 0)), 8191.5, V(-0.8, -0.6, 0));
    assert_hit(cast(post, V(8192, 0, 9), V(0, 0, -1)), 7.5, V(0, -0.6, 0.8));
}

TEST(a_ray_misses_what_is_parallel_or_has_no_area)
{
    placed_shape floor = plane_of(UP, ORIGIN);
    assert_miss(cast(floor, UP, V(1, -1e-7, 0)));
    assert_hit(cast(floor, UP, V(1, -0x1p-16, 0)), 0x1p16, UP);
    assert_miss(cast(floor, ORIGIN, ORIGIN));
    placed_shape segment = cornered(CAROM_SHAPE_SEGMENT, V(-1, 0, 5), V(1, 0, 5), ORIGIN, 0);
    assert_miss(cast(segment, ORIGIN, V(0, 0, 1)));
    assert_miss(cast(triangle_of(V(-1, 0, 5), V(0, 0, 5), V(1, 0, 5)), ORIGIN, V(0, 0, 1)));
}

TEST(no_ray_slips_between_two_triangle_bodies)
{
    dvec far = V(7, 1, 5);
    placed_shape one = triangle_of(ORIGIN, V(7, 0, 0), far);
    placed_shape other = triangle_of(ORIGIN, far, V(0, 1, 5));
    assert_hit(cast(one, V(6, 7.5, 1.9f), V(-4.25, -7.25, -0.65f)), 1, V(0, 0.980581, -0.196116));
    rng rng = {1};
    for (int i = 0; i < 4000; i++) {
        dvec origin = dvec_add(random_dvec(&rng, 6), V(3, 9, 2));
        dvec dir = dvec_sub(dvec_scale(far, rng_real(&rng, 0, 1)), origin);
        assert_near(greater(cast(one, origin, dir).t, cast(other, origin, dir).t), 1, 1e-9);
    }
}

TEST(an_exact_touch_counts_and_one_float_further_does_not)
{
    heap heap = heap_make(NULL);
    placed_shape mesh = tiled_floor(&heap);
    for (int i = 0; i < FLOORS * CHARACTERS; i++) {
        placed_shape floor = floor_of(i % FLOORS, mesh);
        assert_true(touching(character(i / FLOORS, V(0.25, 0, 3)), floor, 0));
        assert_false(touching(character(i / FLOORS, V(0.25, 0x1p-22, 3)), floor, 0));
        assert_true(touching(character(i / FLOORS, V(0.25, 2, 3)), floor, 2));
    }
    release_mesh(&heap, &mesh);
    assert_true(touching(ball_at(V(3, 0.3, 4), 5), capsule_between(ORIGIN, V(0, 7, 0), 0), 0));
}

TEST(characters_land_rest_and_slide_on_any_floor)
{
    heap heap = heap_make(NULL);
    placed_shape mesh = tiled_floor(&heap);
    for (int i = 0; i < FLOORS * CHARACTERS; i++) {
        placed_shape floor = floor_of(i % FLOORS, mesh);
        placed_shape resting = character(i / FLOORS, V(-3, 0, 1));
        placed_shape above = moved(resting, V(0, 4, 0));
        assert_hit(swept(above, floor, V(2, -8, 0)), 0.5, UP);
        assert_hit(swept(above, floor, V(0, -1e9, 0)), 4e-9, UP);
        assert_miss(swept(above, floor, V(0, -4, 0)));
        assert_miss(swept(resting, floor, V(7, 0, 1)));
        assert_miss(swept(resting, floor, UP));
        assert_miss(swept(resting, floor, ORIGIN));
        assert_hit(swept(resting, floor, V(1, -1, 0)), 0, UP);
        assert_hit(swept(resting, floor, V(0, -1e-9, 0)), 0, UP);
        assert_hit(swept(moved(resting, V(0, -0.25, 0)), floor, UP), 0, ORIGIN);
        assert_push(pushed(moved(resting, V(0.875, -0.25, 0)), floor), UP, 0.25);
        assert_push(pushed(floor, resting), V(0, -1, 0), 0);
    }
    release_mesh(&heap, &mesh);
}

TEST(nothing_catches_on_the_inner_edges_of_a_mesh)
{
    heap heap = heap_make(NULL);
    placed_shape mesh = tiled_floor(&heap);
    double eps = 8 * RELATIVE_EPS;
    rng rng = {2};
    for (int i = 0; i < 6000; i++) {
        dvec feet = random_dvec(&rng, 3);
        if (i & 1) feet.x = floor(feet.x * 2) / 2 + rng_real(&rng, -2e-3, 2e-3) * (float)(i & 2);
        feet.y = rng_real(&rng, -0.9, 0.9) * eps;
        placed_shape mover = character(i % CHARACTERS, feet);
        dvec delta = random_dvec(&rng, 3);
        delta.y = 0;
        assert_miss(swept(mover, mesh, delta));
        delta.y = -ldexp(eps, 1 + (int)rng_below(&rng, 20));
        narrow_impact impact = swept(mover, mesh, delta);
        assert_true(impact.t >= 0);
        assert_dvec(impact.normal, UP, 1e-9);
    }
    release_mesh(&heap, &mesh);
}

TEST(a_mesh_never_pushes_across_a_seam)
{
    heap heap = heap_make(NULL);
    placed_shape mesh = tiled_floor(&heap);
    assert_push(pushed(box_between(V(0.9, -2, 0.9), V(1.2, 3, 1.2)), mesh), UP, 2);
    assert_push(pushed(capsule_between(V(1, -2, 1.1), V(1, 1, 1.1), 0.25f), mesh), V(0, -1, 0),
                1.25);
    assert_push(pushed(box_between(V(7.75, -2, 0), V(9, 3, 1)), mesh), V(1, 0, 0), 0.25);
    /* A segment through a face, an inner edge and an inner corner, and then near the rim. */
    const dvec feet[] = {V(0.75, -1, 0.5), V(0.5, -1, 0.5), V(1, -1, 1), V(7.875, -1, 0.5)};
    for (int i = 0; i < 4; i++) {
        placed_shape rod =
            moved(cornered(CAROM_SHAPE_SEGMENT, ORIGIN, V(0, 3, 0), ORIGIN, 0), feet[i]);
        assert_push(pushed(rod, mesh), i < 3 ? UP : V(1, 0, 0), i < 3 ? 1 : 0.125);
    }
    release_mesh(&heap, &mesh);
}

TEST(the_side_of_the_next_tile_is_only_a_corner)
{
    placed_shape under = box_between(V(0, -16, 0), V(16, 0, 16));
    placed_shape next = moved(under, V(16, 0, 0));
    placed_shape mover = box_between(V(4, 0, 4), V(16, 24, 8));
    assert_hit(swept(mover, under, V(20, -4, 0)), 0, UP);
    assert_false(swept(mover, under, V(20, -4, 0)).at_corner);
    assert_hit(swept(mover, next, V(20, -4, 0)), 0, V(-1, 0, 0));
    assert_true(swept(mover, next, V(20, -4, 0)).at_corner);
    assert_miss(swept(moved(mover, V(0, -1e-5, 0)), next, V(20, 0, 0)));
    assert_dvec(swept(mover, next, V(20, -1e-4, 0)).normal, UP, 0);
}

TEST(a_thin_wall_stops_a_fast_mover_without_trapping_it)
{
    placed_shape wall = box_between(V(500.25, -8, -8), V(500.5, 8, 8));
    assert_hit(swept(box_between(ORIGIN, V(1, 1, 1)), wall, V(1024, 0, 0)), 0.487548828125,
               V(-1, 0, 0));
    wall = box_between(V(7.3, -5, -5), V(8, 5, 5));
    placed_shape a_hair_inside = box_between(V(6.3, 0, 0), V(7.30000067, 1, 1));
    assert_miss(swept(a_hair_inside, wall, UP));
    assert_hit(swept(a_hair_inside, wall, V(1, 0, 0)), 0, V(-1, 0, 0));
}

TEST(a_mover_fits_a_corridor_as_wide_as_itself)
{
    placed_shape side = box_between(V(0, -5, 0.5), V(20, 5, 3));
    for (int kind = 0; kind < CHARACTERS; kind++) {
        assert_miss(swept(character(kind, V(-3, 0, 0)), side, V(12, 0, 0)));
    }
}

TEST(a_point_stops_short_of_a_sheet_and_stays_on_its_side)
{
    heap heap = heap_make(NULL);
    placed_shape mesh = tiled_floor(&heap);
    for (int kind = 1; kind < FLOORS; kind++) {
        placed_shape point = ball_at(V(2, -1, 1), 0);
        narrow_impact impact = swept(point, floor_of(kind, mesh), V(0, 4, 0));
        assert_near(impact.t, 0.25, 1e-5);
        point = moved(point, V(0, 4 * impact.t, 0));
        assert_hit(swept(point, floor_of(kind, mesh), UP), 0, V(0, -1, 0));
        assert_miss(swept(point, floor_of(kind, mesh), V(1, 0, 1)));
        assert_miss(swept(point, floor_of(kind, mesh), V(0, -1, 0)));
    }
    release_mesh(&heap, &mesh);
}

TEST(a_rod_that_lies_almost_flat_does_not_slip_through_a_triangle)
{
    placed_shape sheet = triangle_of(ORIGIN, V(8, 0, 0), V(0, 0, 8));
    for (int power = -24; power < -8; power++) {
        placed_shape rod =
            cornered(CAROM_SHAPE_SEGMENT, ORIGIN, V(4, ldexp(1, power), 0), ORIGIN, 0);
        assert_near(swept(moved(rod, V(-3.99, 1, 1)), sheet, V(0, -2, 0)).t, 0.5, 1e-2);
    }
}

TEST(a_one_way_body_blocks_only_from_its_side)
{
    heap heap = heap_make(NULL);
    placed_shape mesh = tiled_floor(&heap);
    for (int kind = 0; kind < FLOORS; kind++) {
        placed_shape floor = floor_of(kind, mesh);
        const double heights[] = {3, -0.25, -6};
        for (int i = 0; i < 3; i++) {
            placed_shape mover = character(2, V(0, heights[i], 0));
            narrow_sweep way = {V(0, i < 2 ? -9 : 9, 0), 1, .one_way = UP};
            narrow_impact impact;
            assert_int_equal(narrow_phase_3d.sweep(&mover, &floor, &way, ENDLESS, &impact), i == 0);
        }
    }
    release_mesh(&heap, &mesh);
}

TEST(a_shape_inside_another_leaves_the_shortest_way)
{
    placed_shape box = box_between(ORIGIN, V(10, 10, 10));
    assert_push(pushed(box_between(V(2, 3, 4), V(3, 7, 6)), box), V(-1, 0, 0), 3);
    assert_push(pushed(box_between(V(4, 1, 4), V(5, 4, 6)), box), V(0, -1, 0), 4);
    assert_push(pushed(box_between(V(4, 1, 4), V(5, 5, 6)), box), V(-1, 0, 0), 5);
    assert_push(pushed(ball_at(V(2, 3, 5), 1), box), V(-1, 0, 0), 3);
    assert_push(pushed(ball_at(V(0, 3, 5), 1), box), V(-1, 0, 0), 1);
}

TEST(shapes_with_one_centre_part_the_positive_way)
{
    assert_push(pushed(ball_at(UP, 2), ball_at(UP, 3)), V(1, 0, 0), 5);
    placed_shape slab = box_between(V(-4, -4, -1), V(4, 4, 1));
    assert_push(pushed(ball_at(ORIGIN, 1), slab), V(0, 0, 1), 2);
    assert_push(pushed(slab, ball_at(ORIGIN, 1)), V(0, 0, 1), 2);
    placed_shape post = capsule_between(ORIGIN, UP, 1);
    assert_push(pushed(post, post), V(1, 0, 0), 2);
    assert_push(pushed(ball_at(ORIGIN, 1), plane_of(V(0, -1, 0), ORIGIN)), UP, 1);
}

TEST(a_mesh_works_at_any_scale)
{
    for (int power = -100; power <= 20; power += 10) {
        double size = ldexp(1, power);
        heap heap = heap_make(NULL);
        placed_shape mesh = tiled_floor(&heap);
        mesh.place = affine_3d(ORIGIN, (carom_quat){0, 1, 0, 2}, size);
        mesh = moved(mesh, ORIGIN);
        assert_hit(cast(mesh, V(size, 1e9, size), V(0, -1e9, 0)), 1, UP);
        assert_hit(cast(mesh, V(size, size, size), V(0, -size, 0)), 1, UP);
        placed_shape ball = ball_at(V(0, 3 * size, 0), (float)size);
        assert_hit(swept(ball, mesh, V(0, -4 * size, 0)), 0.5, UP);
        assert_true(touching(ball_at(ORIGIN, 1e9f), mesh, 0));
        assert_near(narrow_phase_3d.closest(&mesh, V(0, 1e9, 0), ENDLESS).point.y, 0, 1e-6);
        release_mesh(&heap, &mesh);
    }
}

TEST(a_mesh_search_stops_when_the_work_is_spent)
{
    heap heap = heap_make(NULL);
    placed_shape mesh = tiled_floor(&heap);
    placed_shape slab = box_between(V(-9, -1, -9), V(9, 1, 9));
    work work = {100};
    narrow_phase_3d.push(&slab, &mesh, &work);
    assert_in_range(-work.left, 1, 200);
    release_mesh(&heap, &mesh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ray_along_a_box_side_hits_the_face_across_it),
        cmocka_unit_test(a_ray_finds_a_small_round_shape_far_away),
        cmocka_unit_test(a_ray_misses_what_is_parallel_or_has_no_area),
        cmocka_unit_test(no_ray_slips_between_two_triangle_bodies),
        cmocka_unit_test(an_exact_touch_counts_and_one_float_further_does_not),
        cmocka_unit_test(characters_land_rest_and_slide_on_any_floor),
        cmocka_unit_test(nothing_catches_on_the_inner_edges_of_a_mesh),
        cmocka_unit_test(a_mesh_never_pushes_across_a_seam),
        cmocka_unit_test(the_side_of_the_next_tile_is_only_a_corner),
        cmocka_unit_test(a_thin_wall_stops_a_fast_mover_without_trapping_it),
        cmocka_unit_test(a_mover_fits_a_corridor_as_wide_as_itself),
        cmocka_unit_test(a_point_stops_short_of_a_sheet_and_stays_on_its_side),
        cmocka_unit_test(a_rod_that_lies_almost_flat_does_not_slip_through_a_triangle),
        cmocka_unit_test(a_one_way_body_blocks_only_from_its_side),
        cmocka_unit_test(a_shape_inside_another_leaves_the_shortest_way),
        cmocka_unit_test(shapes_with_one_centre_part_the_positive_way),
        cmocka_unit_test(a_mesh_works_at_any_scale),
        cmocka_unit_test(a_mesh_search_stops_when_the_work_is_spent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
