/* The general routines over parts. The types here exist only for these tests: they have what the
 * mesh and the outline lack, such as round parts, a one-way part, and an interior in space. */
#include "shape/narrow3_parts.h"
#include "support/placed_shapes3.h"

enum { FIRST_NUMBER = 10, BEADS = 5, ONE_WAY_BEAD = 4, FACES = 6, ROUNDS = 500 };

static placed_shape made_of(const shape_descriptor *descriptor, int dims, dvec low, dvec high)
{
    return (placed_shape){.dims = dims,
                          .descriptor = descriptor,
                          .place = affine_shift(ORIGIN),
                          .box = {dvec_round(low), dvec_round(high)},
                          .concave = true,
                          .by_parts = true};
}

static placed_shape round_at(int dims, dvec centre, float radius)
{
    placed_shape ball;
    affine place = affine_shift(centre);
    placed_shape_of_ball(&ball, dims, &place, radius);
    return ball;
}

/* ---- A row of unit balls, four apart ---- */

static dvec bead_centre(uint32_t index)
{
    return V(4.0 * index, 0, 0);
}

static bool visit_beads(const placed_shape *whole, part_search *search)
{
    shape_part part;
    for (part.index = 0; part.index < BEADS; part.index++) {
        part.number = FIRST_NUMBER + part.index;
        part.one_way = part.index == ONE_WAY_BEAD ? UP : ORIGIN;
        if (whole->dims == 2) {
            convex2_of_point(&part.convex2, dvec2_drop(bead_centre(part.index)), 1);
        } else {
            convex3_of_ball(&part.convex3, bead_centre(part.index), 1);
        }
        if (!search->visit(search, &part)) return false;
    }
    return true;
}

static placed_shape beads(int dims)
{
    static const shape_parts parts = {.near = visit_beads, .along = visit_beads};
    static const shape_descriptor descriptor = {.traits = SHAPE_SCENERY, .parts = &parts};
    return made_of(&descriptor, dims, V(-1, -1, 2 - dims), V(4 * BEADS - 3, 1, dims - 2));
}

/* From a random place beside one bead, toward it. */
static void check_one_bead(rng *rng, int dims)
{
    const narrow_phase *narrow = narrow_phase_of(dims);
    uint32_t index = rng_below(rng, ONE_WAY_BEAD);
    placed_shape row = beads(dims);
    placed_shape bead = round_at(dims, bead_centre(index), 1);
    dvec out = random_dvec(rng, 1);
    out = dvec_unit(V(out.x, out.y, dims == 3 ? out.z : 0));
    dvec from = dvec_along(bead_centre(index), out, 1.75);

    narrow_ray ray = {from, dvec_scale(out, -1), INFINITY, false, false};
    narrow_ray_hit hit;
    assert_true(narrow->raycast(&row, &ray, ENDLESS, &hit));
    assert_near(hit.t, 0.75, 1e-6);
    assert_dvec(hit.normal, out, 1e-6);
    assert_int_equal(hit.part, FIRST_NUMBER + index);

    narrow_closest nearest = narrow->closest(&row, from, ENDLESS);
    assert_dvec(nearest.point, narrow->closest(&bead, from, ENDLESS).point, 1e-6);
    assert_int_equal(nearest.part, FIRST_NUMBER + index);

    placed_shape probe = round_at(dims, from, 0.25f);
    narrow_sweep way = {.delta = ray.dir, .max_t = 1};
    narrow_impact impact;
    assert_false(narrow->touches(&probe, &row, 0, ENDLESS));
    assert_true(narrow->sweep(&probe, &row, &way, ENDLESS, &impact));
    assert_near(impact.t, 0.5, 1e-4);
    assert_int_equal(impact.part, FIRST_NUMBER + index);

    probe = round_at(dims, from, 1);
    assert_true(narrow->touches(&probe, &row, 0, ENDLESS));
    narrow_push push = narrow->push(&probe, &row, ENDLESS);
    assert_near(push.depth, 0.25, 1e-4);
    assert_dvec(push.normal, out, 1e-4);
    assert_int_equal(push.part, FIRST_NUMBER + index);
    assert_int_equal(narrow->push(&row, &probe, ENDLESS).part, CAROM_NONE);
}

TEST(every_result_names_the_part_that_it_is_on)
{
    rng rng = {1};
    for (int i = 0; i < ROUNDS; i++) check_one_bead(&rng, 2 + i % 2);
}

TEST(a_one_way_part_blocks_from_its_own_side_alone)
{
    for (int dims = 2; dims <= 3; dims++) {
        placed_shape row = beads(dims);
        for (int height = -3; height <= 3; height += 3) {
            placed_shape probe =
                round_at(dims, dvec_along(bead_centre(ONE_WAY_BEAD), UP, height), 0.5f);
            narrow_sweep way = {.delta = V(0, height > 0 ? -6 : 6, 0), .max_t = 1};
            narrow_impact impact;
            assert_int_equal(narrow_phase_of(dims)->sweep(&probe, &row, &way, ENDLESS, &impact),
                             height > 0);
        }
    }
}

/* ---- A solid cube from -4 to 4, as six faces and an inside test ---- */

static bool visit_faces(const placed_shape *whole, part_search *search)
{
    (void)whole;
    shape_part part;
    part.one_way = ORIGIN;
    for (part.index = 0; part.index < FACES; part.index++) {
        float low[3] = {-4, -4, -4};
        float high[3] = {4, 4, 4};
        low[part.index / 2] = high[part.index / 2] = part.index % 2 ? 4 : -4;
        part.number = part.index;
        convex3_of_upright_box(
            &part.convex3, (carom_aabb3){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}});
        if (!search->visit(search, &part)) return false;
    }
    return true;
}

static bool cube_contains(const placed_shape *whole, dvec point, work *work, uint32_t *number)
{
    (void)whole;
    (void)work;
    if (dvec_magnitude(point) > 4) return false;
    *number = FIRST_NUMBER;
    return true;
}

TEST(an_interior_holds_what_touches_no_part)
{
    const shape_parts parts = {
        .near = visit_faces, .along = visit_faces, .contains = cube_contains};
    const shape_descriptor descriptor = {.traits = SHAPE_INTERIOR, .parts = &parts};
    placed_shape cube = made_of(&descriptor, 3, V(-4, -4, -4), V(4, 4, 4));
    dvec inside = V(0, 2, 1);
    placed_shape buried = ball_at(inside, 0.5f);

    assert_true(touching(buried, cube, 0));
    assert_dvec(narrow_phase_3d.closest(&cube, inside, ENDLESS).point, inside, 0);
    assert_near(cast(cube, inside, UP).t, 0, 0);
    assert_int_equal(cast(cube, inside, UP).part, FIRST_NUMBER);
    assert_near(swept(buried, cube, UP).t, 0, 0);
    assert_dvec(swept(buried, cube, UP).normal, ORIGIN, 0);
    assert_dvec(pushed(buried, cube).normal, UP, 1e-9);
    assert_near(pushed(buried, cube).depth, 2.5, 1e-9);

    placed_shape above = ball_at(V(0, 6, 0), 1);
    assert_false(touching(above, cube, 0));
    assert_near(swept(above, cube, V(0, -2, 0)).t, 0.5, 1e-5);
    assert_int_equal(swept(above, cube, V(0, -2, 0)).part, 3);
}

/* ---- The mesh ---- */

TEST(the_general_ray_cast_agrees_with_the_meshes_own)
{
    rng rng = {2};
    heap heap = heap_make(NULL);
    carom_vec3 corners[90];
    for (int i = 0; i < 90; i++) corners[i] = dvec_round(random_dvec(&rng, 4));
    placed_shape mesh = mesh_of(&heap, corners, 90, random_rotation(&rng, V(1, 2, 3), 2));
    int hits = 0;
    for (int i = 0; i < ROUNDS; i++) {
        narrow_ray ray = {.origin = random_dvec(&rng, 8), .max_t = INFINITY};
        ray.dir = random_dvec(&rng, 1);
        narrow_ray_hit own = cast(mesh, ray.origin, ray.dir);
        narrow_ray_hit general;
        assert_int_equal(parts3_raycast(&mesh, &ray, ENDLESS, &general), own.t >= 0);
        if (own.t < 0) continue;
        hits++;
        assert_near(general.t, own.t, 1e-9);
        assert_int_equal(general.part, own.part);
    }
    assert_true(hits > ROUNDS / 10);
    release_mesh(&heap, &mesh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_result_names_the_part_that_it_is_on),
        cmocka_unit_test(a_one_way_part_blocks_from_its_own_side_alone),
        cmocka_unit_test(an_interior_holds_what_touches_no_part),
        cmocka_unit_test(the_general_ray_cast_agrees_with_the_meshes_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
