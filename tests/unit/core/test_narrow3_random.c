/* The 3D narrow phase against brute force. Half of the shapes sit on a coarse lattice, where exact
 * touches and parallel edges are common. */
#include <float.h>

#include <carom/geom3.h>

#include "support/placed_shapes3.h"

enum { CONVEX_KINDS = 5, SOUP = 150, MAX_CORNERS = 16 };

/* The hull of the corners, grown by the radius. */
typedef struct cloud {
    int count, edge_count;
    dvec corners[MAX_CORNERS];
    dvec edges[4];
    double radius;
} cloud;

static cloud cloud_of(placed_shape shape)
{
    cloud made = {.radius = shape.world_radius};
    if (shape.type == CAROM_SHAPE_BOX) {
        carom_vec3 half = shape.points[0];
        for (; made.count < 8; made.count++) {
            int i = made.count;
            dvec corner =
                V(i & 1 ? half.x : -half.x, i & 2 ? half.y : -half.y, i & 4 ? half.z : -half.z);
            made.corners[i] = affine_point(&shape.place, corner);
        }
        made.edges[0] = shape.place.x;
        made.edges[1] = shape.place.y;
        made.edges[2] = shape.place.z;
        made.edge_count = 3;
        return made;
    }
    made.count = shape.type == CAROM_SHAPE_BALL ? 1 : shape.type == CAROM_SHAPE_TRIANGLE ? 3 : 2;
    for (int i = 0; i < made.count; i++) {
        made.corners[i] = affine_point(&shape.place, dvec_of(shape.points[i]));
        for (int k = 0; k < i; k++) {
            made.edges[made.edge_count++] = dvec_sub(made.corners[i], made.corners[k]);
        }
    }
    return made;
}

/* All that the cloud passes through. */
static cloud smeared(cloud from, dvec way)
{
    for (int i = 0; i < from.count; i++)
        from.corners[from.count + i] = dvec_add(from.corners[i], way);
    from.count *= 2;
    from.edges[from.edge_count++] = way;
    return from;
}

static double gap_along(const cloud *a, const cloud *b, dvec axis)
{
    if (dvec_length(axis) < 1e-11) return -INFINITY;
    double low[2] = {INFINITY, INFINITY};
    double high[2] = {-INFINITY, -INFINITY};
    for (int side = 0; side < 2; side++) {
        const cloud *one = side ? b : a;
        for (int i = 0; i < one->count; i++) {
            low[side] = lesser(low[side], dvec_dot(one->corners[i], axis));
            high[side] = greater(high[side], dvec_dot(one->corners[i], axis));
        }
    }
    return greater(low[0] - high[1], low[1] - high[0]) / dvec_length(axis);
}

/* The distance, or minus the depth: the widest gap along any line that two features can give. */
static double gap(cloud a, cloud b)
{
    dvec edges[10] = {V(1, 0, 0), UP};
    int count = 2;
    for (int i = 0; i < a.edge_count; i++) edges[count++] = a.edges[i];
    for (int i = 0; i < b.edge_count; i++) edges[count++] = b.edges[i];
    double widest = -INFINITY;
    for (int i = 0; i < count * count; i++) {
        widest = greater(widest, gap_along(&a, &b, dvec_cross(edges[i / count], edges[i % count])));
    }
    for (int i = 0; i < a.count * b.count; i++) {
        dvec apart = dvec_sub(a.corners[i / b.count], b.corners[i % b.count]);
        widest = greater(widest, gap_along(&a, &b, apart));
        for (int k = 2; k < count; k++) {
            dvec square = dvec_cross(dvec_cross(apart, edges[k]), edges[k]);
            widest = greater(widest, gap_along(&a, &b, square));
        }
    }
    return widest - a.radius - b.radius;
}

static double gap_between(placed_shape a, placed_shape b)
{
    return gap(cloud_of(a), cloud_of(b));
}

static cloud spot(dvec point)
{
    return (cloud){.count = 1, .corners = {point}};
}

static dvec draw(rng *rng, double reach, bool on_lattice)
{
    dvec v = random_dvec(rng, reach);
    return on_lattice ? V(round(v.x), round(v.y), round(v.z)) : v;
}

static placed_shape random_convex(rng *rng, dvec around, bool on_lattice)
{
    static const carom_shape_type types[CONVEX_KINDS] = {CAROM_SHAPE_BOX, CAROM_SHAPE_BALL,
                                                         CAROM_SHAPE_CAPSULE, CAROM_SHAPE_SEGMENT,
                                                         CAROM_SHAPE_TRIANGLE};
    carom_shape given = {.type = types[rng_below(rng, CONVEX_KINDS)]};
    given.half = dvec_round(dvec_absolute(draw(rng, 2, on_lattice)));
    given.radius = (float)fabs(draw(rng, 2, on_lattice).x);
    given.a = dvec_round(draw(rng, 2, on_lattice));
    given.b = dvec_round(draw(rng, 2, on_lattice));
    given.c = dvec_round(draw(rng, 2, on_lattice));
    dvec pos = dvec_of(dvec_round(dvec_add(around, draw(rng, 3, on_lattice))));
    bool turned = !on_lattice && rng_below(rng, 3);
    return placed(given, turned ? random_rotation(rng, pos, 1.25) : affine_shift(pos));
}

/* One round in four is far from the origin. */
static dvec site(int round)
{
    return round % 8 < 6 ? ORIGIN : V(900, -300, 2000);
}

static double few_eps(int round)
{
    return 2 * RELATIVE_EPS * (dvec_magnitude(site(round)) + 10);
}

TEST(separation_and_touch_agree_with_brute_force)
{
    rng rng = {3};
    for (int i = 0; i < 8000; i++) {
        placed_shape a = random_convex(&rng, site(i), i & 1);
        placed_shape b = random_convex(&rng, site(i), i & 1);
        double want = gap_between(a, b);
        narrow_push push = narrow_phase_3d.separation(&a, &b, ENDLESS);
        assert_near(push.depth, -want, few_eps(i));
        assert_near(dvec_length(push.normal), 1, 1e-12);
        placed_shape beyond = moved(a, dvec_scale(push.normal, push.depth + 1));
        assert_near(gap_between(beyond, b), 1, few_eps(i));
        if (fabs(want) > few_eps(i)) assert_int_equal(touching(a, b, 0), want < 0);
        if (i & 1 && fabs(want) < 1e-11) assert_true(touching(a, b, 0));

        dvec point = dvec_add(site(i), draw(&rng, 5, i & 1));
        dvec nearest = narrow_phase_3d.closest(&b, point, ENDLESS).point;
        assert_near(dvec_length(dvec_sub(nearest, point)),
                    greater(gap(spot(point), cloud_of(b)), 0), few_eps(i));
        assert_true(gap(spot(nearest), cloud_of(b)) <= few_eps(i));
    }
}

/* Resting contacts are the hard case for a distance search: faces almost flush, a hair apart. */
TEST(separation_holds_for_shapes_that_almost_line_up)
{
    rng rng = {9};
    for (int i = 0; i < 8000; i++) {
        placed_shape a = random_convex(&rng, ORIGIN, true);
        placed_shape b = random_convex(&rng, ORIGIN, true);
        if (a.type == CAROM_SHAPE_BALL) continue;
        carom_vec3 tilt = dvec_round(random_dvec(&rng, ldexp(1, -8 - (int)rng_below(&rng, 24))));
        a.place = affine_3d(a.place.origin, (carom_quat){tilt.x, tilt.y, tilt.z, 1}, 1);
        a = moved(a, ORIGIN);
        narrow_push push = narrow_phase_3d.separation(&a, &b, ENDLESS);
        double hair = ldexp(rng_real(&rng, -1, 1), -10 - (int)rng_below(&rng, 24));
        a = moved(a, dvec_scale(push.normal, push.depth + hair));
        push = narrow_phase_3d.separation(&a, &b, ENDLESS);
        assert_near(push.depth, -gap_between(a, b), RELATIVE_EPS);
        assert_near(gap_between(moved(a, dvec_scale(push.normal, push.depth + 1)), b), 1,
                    RELATIVE_EPS);
    }
}

/* The two touch at the point, the normal parts them, and from there the mover is not stuck. */
static void check_impact(placed_shape mover, placed_shape obstacle, dvec delta, narrow_impact hit,
                         double slack)
{
    placed_shape landed = mover;
    placed_shape_move_to(&landed,
                         dvec_of(dvec_round(dvec_along(mover.place.origin, delta, hit.t))));
    assert_near(gap_between(landed, obstacle), 0, slack);
    assert_near(gap(spot(hit.point), cloud_of(landed)), 0, slack);
    assert_near(gap(spot(hit.point), cloud_of(obstacle)), 0, slack);
    assert_true(dvec_dot(hit.normal, delta) < 0);
    assert_near(gap_between(moved(landed, hit.normal), obstacle), 1, slack);
    assert_near(swept(landed, obstacle, dvec_scale(delta, -1)).t, -1, 0);
    narrow_impact again = swept(landed, obstacle, delta);
    if (again.t >= 0) assert_near(dvec_length(again.normal), 1, 1e-12);
}

TEST(sweeps_stop_at_the_first_touch_that_leads_in)
{
    rng rng = {4};
    int hits = 0;
    for (int i = 0; i < 8000; i++) {
        placed_shape obstacle = random_convex(&rng, site(i), i & 1);
        placed_shape mover = random_convex(&rng, site(i), i & 1);
        dvec delta =
            dvec_add(dvec_sub(obstacle.place.origin, mover.place.origin), draw(&rng, 2, i & 1));
        narrow_impact hit = swept(mover, obstacle, delta);
        if (hit.t == 0 && dvec_is_zero(hit.normal)) {
            assert_true(gap_between(mover, obstacle) < -1e-9);
            continue;
        }
        cloud passed = smeared(cloud_of(mover), dvec_scale(delta, hit.t < 0 ? 1 : hit.t));
        double depth = -gap(passed, cloud_of(obstacle));
        /* Flat shapes that start in touch have no side to be kept on. */
        if (depth > few_eps(i) && hit.t < 0 && i & 1) {
            assert_near(gap_between(mover, obstacle), 0, 1e-9);
            assert_near(gap_between(moved(mover, dvec_scale(delta, 1e-3)), obstacle), 0, 1e-2);
            continue;
        }
        assert_true(depth <= few_eps(i));
        if (hit.t < 0) continue;
        assert_true(gap(smeared(cloud_of(mover), delta), cloud_of(obstacle)) < 1e-9);
        check_impact(mover, obstacle, delta, hit, few_eps(i));
        hits++;
    }
    assert_true(hits > 1500);
}

TEST(rays_stop_at_the_first_surface)
{
    rng rng = {5};
    int hits = 0;
    for (int i = 0; i < 8000; i++) {
        placed_shape target = random_convex(&rng, site(i), false);
        dvec origin = dvec_add(site(i), random_dvec(&rng, 6));
        dvec dir = dvec_add(dvec_sub(target.place.origin, origin), random_dvec(&rng, 1));
        narrow_ray_hit hit = cast(target, origin, dir);
        if (hit.t == 0) {
            assert_true(gap(spot(origin), cloud_of(target)) <= few_eps(i));
            continue;
        }
        dvec way = dvec_scale(dir, hit.t < 0 ? 100 : hit.t);
        assert_true(gap(smeared(spot(origin), way), cloud_of(target)) > -few_eps(i));
        if (hit.t < 0) continue;
        dvec point = dvec_add(origin, way);
        assert_near(gap(spot(point), cloud_of(target)), 0, few_eps(i));
        assert_near(gap(spot(dvec_add(point, hit.normal)), cloud_of(target)), 1, few_eps(i));
        hits++;
    }
    assert_true(hits > 1500);
}

typedef struct soup {
    heap heap;
    placed_shape whole;
    placed_shape parts[SOUP];
} soup;

static void make_soup(soup *made, rng *rng, affine place)
{
    carom_vec3 corners[SOUP * 3];
    for (size_t i = 0; i < SOUP; i++) {
        dvec centre = random_dvec(rng, 8);
        carom_vec3 *own = &corners[3 * i];
        for (int k = 0; k < 3; k++) own[k] = dvec_round(dvec_add(centre, random_dvec(rng, 1.5)));
        if (i % 16 == 0) own[2] = own[1];
        carom_shape given = {.type = CAROM_SHAPE_TRIANGLE, .a = own[0], .b = own[1], .c = own[2]};
        made->parts[i] = placed(given, place);
    }
    made->heap = heap_make(NULL);
    made->whole = mesh_of(&made->heap, corners, SOUP * 3, place);
}

static double earlier(double best, double t)
{
    return t >= 0 && (best < 0 || t < best) ? t : best;
}

static bool count_part(void *user, const placed_shape *part, uint32_t number)
{
    assert_true(number < SOUP);
    assert_int_equal(part->type, CAROM_SHAPE_TRIANGLE);
    ++*(int *)user;
    return true;
}

static void check_probe_against_soup(const soup *soup, placed_shape probe, dvec delta, double slack)
{
    dvec from = probe.place.origin;
    dvec from_afar = dvec_along(from, delta, -1e5);
    double ray_t = -1;
    double far_ray_t = -1;
    double sweep_t = -1;
    double distance = INFINITY;
    bool touch = false;
    int near_box = 0;
    int in_box = 0;
    placed_shape region = box_between(dvec_of(probe.box.min), dvec_of(probe.box.max));
    for (int k = 0; k < SOUP; k++) {
        placed_shape part = soup->parts[k];
        ray_t = earlier(ray_t, cast(part, from, delta).t);
        far_ray_t = earlier(far_ray_t, cast(part, from_afar, delta).t);
        sweep_t = earlier(sweep_t, swept(probe, part, delta).t);
        dvec nearest = narrow_phase_3d.closest(&part, from, ENDLESS).point;
        distance = lesser(distance, dvec_length(dvec_sub(nearest, from)));
        touch |= touching(probe, part, 0.25);
        near_box += touching(box_between(dvec_of(part.box.min), dvec_of(part.box.max)), region, 0);
        in_box += touching(part, region, 0);
    }
    narrow_ray_hit hit = cast(soup->whole, from, delta);
    assert_near(hit.t, ray_t, 1e-9);
    if (hit.t >= 0) assert_dvec(hit.normal, cast(soup->parts[hit.part], from, delta).normal, 1e-9);
    assert_near(cast(soup->whole, from_afar, delta).t, far_ray_t, 1e-6);
    assert_near(swept(probe, soup->whole, delta).t, sweep_t, slack);
    assert_near(swept(soup->whole, probe, dvec_scale(delta, -1)).t, sweep_t, slack);
    dvec nearest = narrow_phase_3d.closest(&soup->whole, from, ENDLESS).point;
    assert_near(dvec_length(dvec_sub(nearest, from)), distance, 1e-9);
    assert_int_equal(touching(probe, soup->whole, 0.25), touch);
    int parts = 0;
    narrow_phase_3d.each_part(&soup->whole, &probe.box, ENDLESS, count_part, &parts);
    assert_in_range(parts, in_box, near_box);
}

TEST(a_mesh_answers_as_its_triangles_do)
{
    static soup soup;
    rng rng = {6};
    for (int i = 0; i < 8; i++) {
        make_soup(&soup, &rng,
                  i & 1 ? random_rotation(&rng, site(i), 0.5 + i / 4.0) : affine_shift(site(i)));
        dvec low = V(FLT_MAX, FLT_MAX, FLT_MAX);
        dvec high = dvec_scale(low, -1);
        for (int k = 0; k < SOUP; k++) {
            low = dvec_lesser(low, dvec_of(soup.parts[k].box.min));
            high = dvec_greater(high, dvec_of(soup.parts[k].box.max));
        }
        carom_aabb3 tight = placed_shape_tight_box(&soup.whole, ENDLESS);
        assert_true(carom_aabb3_equals(tight, (carom_aabb3){dvec_round(low), dvec_round(high)}));
        assert_true(i & 1 ? carom_aabb3_contains_aabb(soup.whole.box, tight)
                          : carom_aabb3_equals(soup.whole.box, tight));
        for (int k = 0; k < 80; k++) {
            placed_shape probe =
                random_convex(&rng, dvec_add(site(i), random_dvec(&rng, 10)), false);
            check_probe_against_soup(&soup, probe, random_dvec(&rng, 12), few_eps(i));
        }
        release_mesh(&soup.heap, &soup.whole);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(separation_and_touch_agree_with_brute_force),
        cmocka_unit_test(separation_holds_for_shapes_that_almost_line_up),
        cmocka_unit_test(sweeps_stop_at_the_first_touch_that_leads_in),
        cmocka_unit_test(rays_stop_at_the_first_surface),
        cmocka_unit_test(a_mesh_answers_as_its_triangles_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
