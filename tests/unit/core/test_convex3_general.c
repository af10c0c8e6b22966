/* Hulls and cylinders, against the old shapes that they equal and against brute force. Shapes are
 * tried near the origin and far from it, on a lattice where exact touches are common, and thin. */
#include <stdlib.h>

#include "geom/convex3.h"
#include "geom/hull3.h"
#include "support/placed_shapes3.h"

enum { MOST_POINTS = CAROM_MAX_HULL_POINTS };

static uint32_t rounds(uint32_t usual)
{
    const char *factor = getenv("CAROM_ROUNDS");
    return usual * (factor ? (uint32_t)strtoul(factor, NULL, 10) : 1);
}

#define require(condition)                                                                         \
    do {                                                                                           \
        if (!(condition)) fail_msg("round %u, line %d: %s", round, __LINE__, #condition);          \
    } while (0)

/* ---- Shapes ---- */

/* A placed shape, and what brute force needs of it. */
typedef struct solid {
    placed_shape placed;
    carom_shape given;
    shape *made;
} solid;

static solid solid_of(carom_shape given, affine place)
{
    solid made = {.made = shape_create(NULL, &given, 3)};
    assert_non_null(made.made);
    made.given = made.made->given;
    placed_shape_of_shape(&made.placed, 3, &place, &made.given, made.made);
    return made;
}

static void release(solid solid)
{
    shape_release(solid.made);
}

static carom_shape hull_of(const carom_vec3 *points, size_t count)
{
    return (carom_shape){CAROM_SHAPE_HULL, .vertices = points, .vertex_count = count};
}

static carom_shape cylinder_of(dvec a, dvec b, float radius)
{
    return (carom_shape){CAROM_SHAPE_CYLINDER, radius, .a = dvec_round(a), .b = dvec_round(b)};
}

static dvec random_unit(rng *rng)
{
    for (;;) {
        dvec v = random_dvec(rng, 1);
        if (dvec_length(v) > 0.1 && dvec_length(v) < 1) return dvec_unit(v);
    }
}

typedef struct setting {
    rng rng;
    bool on_lattice;
    dvec centre;
    double eps;
} setting;

static setting setting_of(uint32_t round)
{
    setting made = {.rng = {round}, .on_lattice = round % 3 == 0};
    rng_next(&made.rng);
    if (rng_below(&made.rng, 4) == 0) made.centre = V(4096, -1024, 512);
    made.eps = (made.centre.x + 8) * RELATIVE_EPS;
    return made;
}

static dvec draw(setting *setting, double reach)
{
    dvec v = random_dvec(&setting->rng, reach);
    if (!setting->on_lattice) return v;
    return V(floor(2 * v.x + 0.5) / 2, floor(2 * v.y + 0.5) / 2, floor(2 * v.z + 0.5) / 2);
}

static float draw_size(setting *setting, bool thin)
{
    static const float slight[] = {0, 1e-12f, 1e-7f, 3e-6f, 4e-5f, 1e-3f, 0.02f};
    if (thin) return slight[rng_below(&setting->rng, sizeof slight / sizeof *slight)];
    return (float)(0.5 + fabs(draw(setting, 1.5).x));
}

static affine draw_place(setting *setting, bool may_stretch)
{
    dvec pos = dvec_add(setting->centre, draw(setting, 2));
    affine place = setting->on_lattice ? affine_shift(pos) : random_rotation(&setting->rng, pos, 1);
    if (may_stretch && rng_below(&setting->rng, 2)) {
        place.x = dvec_scale(place.x, -0.5);
        place.z = dvec_scale(place.z, 1.5);
    }
    return place;
}

static solid draw_hull(setting *setting, bool thin)
{
    carom_vec3 points[40];
    uint32_t count = 4 + rng_below(&setting->rng, rng_below(&setting->rng, 2) ? 8 : 36);
    dvec size = {1, draw_size(setting, thin), draw_size(setting, thin && count % 3 == 0)};
    affine tilt =
        thin && count % 2 ? random_rotation(&setting->rng, ORIGIN, 1) : affine_shift(ORIGIN);
    for (uint32_t i = 0; i < count; i++) {
        points[i] = dvec_round(affine_point(&tilt, dvec_multiply(draw(setting, 1.5), size)));
    }
    return solid_of(hull_of(points, count), draw_place(setting, true));
}

static solid draw_cylinder(setting *setting, bool thin)
{
    bool is_disc = thin && rng_below(&setting->rng, 2);
    dvec axis = (dvec[]){V(1, 0, 0), UP, UP, V(0, 0, 1)}[rng_below(&setting->rng, 4)];
    dvec half = dvec_scale(axis, greater(draw_size(setting, is_disc), 1e-20));
    float radius = draw_size(setting, thin && !is_disc);
    return solid_of(cylinder_of(dvec_scale(half, -1), half, radius), draw_place(setting, false));
}

static solid draw_general(setting *setting, bool thin)
{
    return rng_below(&setting->rng, 2) ? draw_hull(setting, thin) : draw_cylinder(setting, thin);
}

static solid draw_old(setting *setting)
{
    static const carom_shape_type types[] = {CAROM_SHAPE_BALL,     CAROM_SHAPE_BOX,
                                             CAROM_SHAPE_CAPSULE,  CAROM_SHAPE_SEGMENT,
                                             CAROM_SHAPE_TRIANGLE, CAROM_SHAPE_BOX};
    carom_shape given = {.type = types[rng_below(&setting->rng, sizeof types / sizeof *types)]};
    given.radius = rng_below(&setting->rng, 3) ? draw_size(setting, false) / 2 : 0;
    given.half = dvec_round(dvec_add(dvec_absolute(draw(setting, 1)), V(0.5, 0.5, 0.5)));
    given.a = dvec_round(draw(setting, 2));
    given.b = dvec_round(draw(setting, 2));
    given.c = dvec_round(draw(setting, 2));
    return solid_of(given, draw_place(setting, false));
}

/* ---- Brute force ---- */

static double reach_of(const solid *solid, dvec dir)
{
    const carom_shape *given = &solid->given;
    const affine *place = &solid->placed.place;
    dvec local = V(dvec_dot(place->x, dir), dvec_dot(place->y, dir), dvec_dot(place->z, dir));
    double ends = greater(dvec_dot(local, dvec_of(given->a)), dvec_dot(local, dvec_of(given->b)));
    double reach = -INFINITY;
    if (given->type == CAROM_SHAPE_HULL) {
        for (size_t i = 0; i < given->vertex_count; i++) {
            reach = greater(reach, dvec_dot(local, dvec_of(given->vertices[i])));
        }
    } else if (given->type == CAROM_SHAPE_CYLINDER) {
        dvec axis = dvec_unit(dvec_sub(dvec_of(given->b), dvec_of(given->a)));
        reach = ends + given->radius * dvec_length(dvec_cross(axis, local));
    } else if (given->type == CAROM_SHAPE_BOX) {
        reach = dvec_dot(dvec_absolute(local), dvec_of(given->half));
    } else if (given->type == CAROM_SHAPE_TRIANGLE) {
        reach = greater(ends, dvec_dot(local, dvec_of(given->c)));
    } else {
        reach = ends + given->radius;
    }
    return reach + dvec_dot(place->origin, dir);
}

/* How far a must go along the unit vector to be clear of b. */
static double push_along(const solid *a, const solid *b, dvec dir)
{
    return reach_of(b, dir) + reach_of(a, dvec_scale(dir, -1));
}

/* The least push that trial and error finds, from `start` and from all round. */
static double least_push(rng *rng, const solid *a, const solid *b, dvec start)
{
    double least = INFINITY;
    for (int attempt = 0; attempt < 3; attempt++) {
        dvec dir = attempt ? random_unit(rng) : start;
        double push = push_along(a, b, dir);
        double spread = attempt ? 4 : 0.1;
        for (int step = 0; step < 150; step++) {
            spread *= 0.93;
            dvec next = dvec_unit(dvec_along(dir, random_unit(rng), spread));
            double next_push = push_along(a, b, next);
            if (next_push >= push) continue;
            push = next_push;
            dir = next;
        }
        least = lesser(least, push);
    }
    return least;
}

static narrow_push separation(placed_shape a, placed_shape b)
{
    return narrow_phase_3d.separation(&a, &b, ENDLESS);
}

static double depth_at(const solid *a, const solid *b, dvec delta, double t)
{
    return separation(moved(a->placed, dvec_scale(delta, t)), b->placed).depth;
}

/* Depth is a concave function of time. */
static double greatest_depth(const solid *a, const solid *b, dvec delta, double high)
{
    double low = 0;
    for (int step = 0; step < 36; step++) {
        double one = low + (high - low) * 0.45;
        double other = low + (high - low) * 0.55;
        if (depth_at(a, b, delta, one) < depth_at(a, b, delta, other)) {
            low = one;
        } else {
            high = other;
        }
    }
    return depth_at(a, b, delta, low);
}

static double distance_to(const solid *solid, dvec point)
{
    dvec nearest = narrow_phase_3d.closest(&solid->placed, point, ENDLESS).point;
    return dvec_length(dvec_sub(nearest, point));
}

/* ---- Building ---- */

static dvec cloud_point(rng *rng, uint32_t kind, uint32_t number)
{
    dvec any = random_dvec(rng, 1);
    dvec rim = dvec_unit(V(any.x, 0, any.z));
    switch (kind) {
    case 0: return any;
    case 1: return dvec_unit(any);
    case 2: return V(floor(4 * any.x), floor(4 * any.y), floor(4 * any.z));
    case 3: return V(rim.x, number % 2, rim.z);
    case 4: return number ? rim : UP;
    case 5: return V(any.x, 0, any.z);
    case 6: return V(any.x, 0, 0);
    default: return V(number % 2 ? 1 : any.x, number % 3 ? any.y : -1, copysign(1, any.z));
    }
}

TEST(a_hull_holds_its_points_and_reaches_as_far)
{
    static carom_vec3 points[MOST_POINTS];
    for (uint32_t round = 0; round < rounds(320); round++) {
        rng rng = {round};
        uint32_t count = round < 16 ? MOST_POINTS : 1 + rng_below(&rng, round % 5 ? 60 : 6);
        dvec pos = rng_below(&rng, 3) ? ORIGIN : random_dvec(&rng, 3000);
        affine place = round / 8 % 2 ? random_rotation(&rng, pos, 7) : affine_shift(pos);
        for (uint32_t i = 0; i < count; i++) {
            points[i] = dvec_round(affine_point(&place, cloud_point(&rng, round % 8, i)));
        }
        solid solid = solid_of(hull_of(points, count), affine_shift(ORIGIN));
        const hull3 *hull = solid.made->built;
        for (uint32_t i = 0; i < hull->normals.count; i += 1 + hull->normals.count / 64) {
            require(fabs(reach_of(&solid, hull->normals.points[i]) - hull->offsets[i]) < 1e-6);
        }
        for (int i = 0; i < 20; i++) {
            dvec dir = random_unit(&rng);
            dvec corner = hull->corners.points[point_tree_furthest(&hull->corners, dir)];
            require(fabs(dvec_dot(corner, dir) - reach_of(&solid, dir)) < 1e-6);
            require(distance_to(&solid, dvec_of(points[rng_below(&rng, count)])) < 1e-6);
        }
        release(solid);
    }
}

TEST(a_lattice_has_six_faces)
{
    static carom_vec3 points[MOST_POINTS];
    for (int i = 0; i < MOST_POINTS; i++) {
        int mixed = i * 1237 % MOST_POINTS;
        points[i] = dvec_round(V(mixed & 15, mixed >> 4 & 15, mixed >> 8));
    }
    solid cube = solid_of(hull_of(points, MOST_POINTS), affine_shift(ORIGIN));
    assert_int_equal(((const hull3 *)cube.made->built)->normals.count, 6);
    release(cube);
}

/* ---- Equals in old shapes ---- */

/* With repeated and inner points. */
static solid hull_like(const solid *old)
{
    carom_vec3 points[12] = {old->given.a, old->given.b, old->given.c, old->given.a};
    if (old->given.type == CAROM_SHAPE_TRIANGLE)
        return solid_of(hull_of(points, 4), old->placed.place);
    for (int i = 0; i < 12; i++) {
        dvec corner = V(i & 1 ? 1 : -1, i & 2 ? 1 : -1, i >= 8 ? 0 : i & 4 ? 1 : -1);
        points[i] = dvec_round(dvec_multiply(corner, dvec_of(old->given.half)));
    }
    return solid_of(hull_of(points, 12), old->placed.place);
}

static void compare_sweeps(uint32_t round, narrow_impact got, narrow_impact want, dvec delta,
                           double eps)
{
    require((got.t < 0) == (want.t < 0));
    if (want.t < 0) return;
    require(dvec_is_zero(got.normal) == dvec_is_zero(want.normal));
    require(fabs((got.t - want.t) * dvec_dot(delta, want.normal)) <= 2 * eps);
    require(want.at_corner || dvec_length(dvec_sub(got.normal, want.normal)) < 1e-3);
}

TEST(a_hull_answers_as_the_box_or_triangle_that_it_equals)
{
    uint32_t hits = 0;
    for (uint32_t round = 0; round < rounds(3000); round++) {
        setting setting = setting_of(round);
        setting.centre = ORIGIN;
        setting.eps = 8 * RELATIVE_EPS;
        solid drawn = draw_old(&setting);
        carom_shape given = drawn.given;
        if (given.type != CAROM_SHAPE_TRIANGLE)
            given = (carom_shape){CAROM_SHAPE_BOX, .half = {1, 2, 0.5f}};
        solid old = solid_of(given, draw_place(&setting, true));
        solid hull = hull_like(&old);
        solid other = draw_old(&setting);
        placed_shape target =
            round % 16 == 1 ? plane_of(random_unit(&setting.rng), ORIGIN) : other.placed;

        double depth = separation(old.placed, target).depth;
        require(fabs(separation(hull.placed, target).depth - depth) <= setting.eps);
        require(fabs(separation(target, hull.placed).depth - depth) <= setting.eps);
        require(touching(hull.placed, target, 0) == touching(old.placed, target, 0));

        dvec delta = draw(&setting, 6);
        dvec back = dvec_scale(delta, -1);
        if (given.type == CAROM_SHAPE_BOX || !setting.on_lattice) {
            narrow_impact want = swept(moved(old.placed, back), target, delta);
            compare_sweeps(round, swept(moved(hull.placed, back), target, delta), want, delta,
                           setting.eps);
            compare_sweeps(round, swept(other.placed, hull.placed, delta),
                           swept(other.placed, old.placed, delta), delta, setting.eps);
            hits += want.t > 0;

            dvec origin = dvec_add(back, draw(&setting, 1));
            narrow_ray_hit ray = cast(hull.placed, origin, delta);
            narrow_ray_hit same = cast(old.placed, origin, delta);
            require(fabs(ray.t - same.t) * dvec_length(delta) <= 8 * setting.eps &&
                    (ray.t < 0) == (same.t < 0));
            require(setting.on_lattice || dvec_length(dvec_sub(ray.normal, same.normal)) < 1e-6);
        }
        release(drawn), release(old), release(hull), release(other);
    }
    assert_true(hits > 300);
}

/* ---- Against brute force ---- */

static void draw_pair(setting *setting, uint32_t round, solid pair[2])
{
    pair[round % 2] = draw_general(setting, rng_below(&setting->rng, 4) == 0);
    pair[1 - round % 2] = rng_below(&setting->rng, 2)
                              ? draw_old(setting)
                              : draw_general(setting, rng_below(&setting->rng, 4) == 0);
}

TEST(a_push_parts_them_and_none_is_shorter)
{
    for (uint32_t round = 0; round < rounds(3000); round++) {
        setting setting = setting_of(round);
        solid pair[2];
        draw_pair(&setting, round, pair);
        const solid *a = &pair[0], *b = &pair[1];
        narrow_push push = separation(a->placed, b->placed);
        require(fabs(dvec_length(push.normal) - 1) < 1e-9);
        require(fabs(push_along(a, b, push.normal) - push.depth) <= setting.eps);
        require(least_push(&setting.rng, a, b, push.normal) >= push.depth - setting.eps);
        require(fabs(push.depth) < setting.eps ||
                touching(a->placed, b->placed, 0) == (push.depth > 0));

        placed_shape parted = moved(a->placed, dvec_scale(push.normal, push.depth));
        require(fabs(separation(parted, b->placed).depth) <= setting.eps);
        require(touching(parted, b->placed, setting.eps));
        release(pair[0]), release(pair[1]);
    }
}

TEST(a_sweep_stops_at_the_first_touch_of_a_way_that_goes_in)
{
    uint32_t hits = 0;
    for (uint32_t round = 0; round < rounds(1500); round++) {
        setting setting = setting_of(round);
        solid pair[2];
        draw_pair(&setting, round, pair);
        solid *a = &pair[0], *b = &pair[1];
        dvec delta = draw(&setting, 6);
        a->placed = moved(a->placed, dvec_scale(delta, -1));
        if (round % 5 == 0) delta = dvec_scale(delta, 4096);
        double eps = setting.eps + 8 * RELATIVE_EPS;
        double near = round % 5 == 0 ? 2.0 / 4096 : 1;

        narrow_impact hit = swept(a->placed, b->placed, delta);
        if (hit.t < 0) {
            require(greatest_depth(a, b, delta, near) <= 2 * eps);
        } else if (dvec_is_zero(hit.normal)) {
            require(hit.t == 0 && depth_at(a, b, delta, 0) > 0);
        } else {
            hits++;
            a->placed = moved(a->placed, dvec_scale(delta, hit.t));
            require(fabs(depth_at(a, b, delta, 0)) <= 2 * eps);
            require(fabs(push_along(a, b, hit.normal)) <= 4 * eps);
            require(dvec_dot(hit.normal, delta) < 0);
            require(distance_to(a, hit.point) + distance_to(b, hit.point) <= 4 * eps);
            require(swept(a->placed, b->placed, hit.normal).t < 0);
        }
        release(pair[0]), release(pair[1]);
    }
    assert_true(hits > 200);
}

TEST(what_touches_slides_along_and_is_stopped_going_in)
{
    for (uint32_t round = 0; round < rounds(2000); round++) {
        setting setting = setting_of(round);
        solid pair[2];
        pair[round % 2] = draw_cylinder(&setting, false);
        pair[1 - round % 2] = round % 4 < 2 ? draw_old(&setting) : draw_general(&setting, false);
        narrow_push push = separation(pair[0].placed, pair[1].placed);
        double eps = greater(placed_shape_magnitude(&pair[1].placed), 1) * RELATIVE_EPS;
        double sunk = rng_below(&setting.rng, 2) * eps / 4;
        placed_shape a = moved(pair[0].placed, dvec_scale(push.normal, push.depth - sunk));
        dvec along = dvec_cross(push.normal, random_unit(&setting.rng));
        require(swept(a, pair[1].placed, dvec_scale(along, 3)).t < 0);

        narrow_impact hit = swept(a, pair[1].placed, dvec_scale(push.normal, -1));
        placed_shape pressed = moved(a, dvec_scale(push.normal, -4 * setting.eps));
        if (separation(pressed, pair[1].placed).depth > 3 * setting.eps) {
            require(hit.t >= 0 && hit.t <= setting.eps && !dvec_is_zero(hit.normal));
        }
        release(pair[0]), release(pair[1]);
    }
}

TEST(a_ray_hits_where_it_first_comes_to_the_surface)
{
    uint32_t hits = 0;
    for (uint32_t round = 0; round < rounds(3000); round++) {
        setting setting = setting_of(round);
        solid target = draw_general(&setting, round % 4 == 1);
        dvec origin = dvec_add(setting.centre, draw(&setting, 4));
        dvec dir = dvec_sub(dvec_add(target.placed.place.origin, draw(&setting, 1)), origin);
        narrow_ray_hit hit = cast(target.placed, origin, dir);
        dvec point = dvec_along(origin, dir, hit.t);
        if (hit.t < 0) {
            solid dot =
                solid_of((carom_shape){CAROM_SHAPE_SEGMENT, .b = dvec_round(dvec_scale(dir, 16))},
                         affine_shift(origin));
            require(separation(dot.placed, target.placed).depth <
                    (setting.on_lattice ? 0 : setting.eps));
            release(dot);
        } else {
            require(distance_to(&target, point) <= 2 * setting.eps);
        }
        if (hit.t > 0) {
            hits++;
            require(dvec_dot(hit.normal, dir) <= 0);
            convex3 form;
            target.placed.descriptor->convex3(&form, &target.placed);
            require(!convex3_has_faces(&form) || fabs(reach_of(&target, hit.normal) -
                                                      dvec_dot(hit.normal, point)) <= setting.eps);
        }
        release(target);
    }
    assert_true(hits > 500);
}

/* ---- Cases ---- */

TEST(nothing_passes_through_a_sheet)
{
    for (uint32_t round = 0; round < rounds(2000); round++) {
        setting setting = setting_of(round);
        float thickness = draw_size(&setting, true);
        carom_vec3 lens[] = {{-2, 0, -2}, {2, 0, -2}, {2, 0, 2}, {-2, 0, 2}, {0, thickness, 0}};
        carom_shape disc = cylinder_of(ORIGIN, V(0, greater(thickness, 1e-20), 0), 3);
        affine place = draw_place(&setting, false);
        solid sheet = solid_of(round % 2 ? hull_of(lens, 5) : disc, place);
        dvec through = random_dvec(&setting.rng, 1.9);
        through = affine_point(&place, V(through.x, 0, through.z));
        dvec way =
            dvec_along(dvec_scale(place.y, round & 2 ? 1 : -1), random_unit(&setting.rng), 0.9);
        placed_shape dot = ball_at(dvec_sub(through, way), 0);
        narrow_impact hit = swept(dot, sheet.placed, dvec_scale(way, round & 4 ? 2 : 1e4));
        require(hit.t > 0 && fabs(dvec_dot(hit.normal, place.y)) > 0.999);
        require(swept(sheet.placed, dot, dvec_scale(way, -2)).t > 0);
        require(cast(sheet.placed, dot.place.origin, way).t > 0);
        release(sheet);
    }
}

static double extreme(rng *rng)
{
    static const double sizes[] = {1e-44, 1e-30, 1e-9, 1e-3, 1, 1, 1e4, 1e9};
    return sizes[rng_below(rng, sizeof sizes / sizeof *sizes)];
}

static solid draw_extreme(rng *rng)
{
    carom_vec3 points[12];
    dvec size = V(extreme(rng), 0, 0);
    size.y = extreme(rng);
    size.z = extreme(rng);
    for (int i = 0; i < 12; i++) points[i] = dvec_round(dvec_multiply(random_dvec(rng, 1), size));
    dvec pos = dvec_scale(random_unit(rng), extreme(rng));
    affine place = random_rotation(rng, pos, extreme(rng));
    if (rng_below(rng, 2)) return solid_of(cylinder_of(ORIGIN, size, (float)extreme(rng)), place);
    place.y = dvec_scale(dvec_unit(place.y), extreme(rng));
    return solid_of(hull_of(points, 12), place);
}

TEST(extreme_sizes_give_finite_answers_for_bounded_work)
{
    for (uint32_t round = 0; round < rounds(3000); round++) {
        rng rng = {round};
        solid a = draw_extreme(&rng);
        solid b = draw_extreme(&rng);
        work work = {1000000};
        narrow_push push = narrow_phase_3d.separation(&a.placed, &b.placed, &work);
        require(isfinite(push.depth) && fabs(dvec_length(push.normal) - 1) < 1e-6);

        dvec way = dvec_scale(dvec_sub(b.placed.place.origin, a.placed.place.origin), 2);
        narrow_impact hit = {0};
        narrow_sweep sweep = {.delta = way, .max_t = 1, .wants_point = true};
        narrow_phase_3d.sweep(&a.placed, &b.placed, &sweep, &work, &hit);
        require(hit.t >= 0 && hit.t <= 1 && isfinite(dvec_dot(hit.normal, hit.point)));
        narrow_ray_hit ray = cast(b.placed, a.placed.place.origin, way);
        require(isfinite(ray.t) && isfinite(dvec_length(ray.normal)));
        require(!work_is_spent(&work));
        release(a), release(b);
    }
}

TEST(faces_give_exact_normals_and_ties_go_the_positive_way)
{
    const carom_vec3 ramp[] = {{0, 0, -4}, {0, 0, 4}, {4, 0, -4}, {4, 0, 4}, {4, 3, -4}, {4, 3, 4}};
    solid wedge = solid_of(hull_of(ramp, 6), affine_shift(ORIGIN));
    solid post = solid_of(cylinder_of(V(0, -2, 0), V(0, 2, 0), 0.5f), affine_shift(ORIGIN));
    placed_shape above = moved(post.placed, V(2, 9, 0));
    assert_dvec(swept(above, wedge.placed, V(0, -9, 0)).normal, V(-0.6, 0.8, 0), 1e-15);
    assert_dvec(swept(moved(post.placed, V(0.3, 9, 0.1)), post.placed, V(0, -9, 0)).normal, UP, 0);
    assert_dvec(swept(moved(post.placed, V(3, 1, 4)), post.placed, V(-3, 0, -4)).normal,
                V(0.6, 0, 0.8), 1e-15);

    narrow_push push = pushed(post.placed, post.placed);
    assert_dvec(push.normal, V(1, 0, 0), 0);
    assert_near(push.depth, 1, 1e-12);
    assert_dvec(pushed(ball_at(ORIGIN, 1), post.placed).normal, V(1, 0, 0), 0);
    assert_true(touching(post.placed, box_between(V(0.5, 2, -1), V(3, 3, 0)), 0));
    assert_false(touching(post.placed, box_between(V(0.5001, 2, -1), V(3, 3, 0)), 0));
    release(wedge), release(post);
}

TEST(fine_globes_are_pushed_the_shortest_way_and_pay_for_it)
{
    static carom_vec3 points[MOST_POINTS];
    rng rng = {7};
    for (int i = 0; i < MOST_POINTS; i++) points[i] = dvec_round(random_unit(&rng));
    solid globe = solid_of(hull_of(points, MOST_POINTS), affine_shift(ORIGIN));
    const hull3 *hull = globe.made->built;
    double least = INFINITY;
    for (uint32_t i = 0; i < hull->normals.count; i++) least = lesser(least, hull->offsets[i]);
    assert_near(pushed(ball_at(ORIGIN, 1), globe.placed).depth, 1 + least, 1e-9);

    solid twin = solid_of(globe.given, random_rotation(&rng, V(1e-4, 0, 0), 1));
    work work = {INT64_MAX};
    narrow_push push = narrow_phase_3d.push(&twin.placed, &globe.placed, &work);
    assert_near(push_along(&twin, &globe, push.normal), push.depth, 1e-6);
    assert_true(least_push(&rng, &twin, &globe, push.normal) >= push.depth - 1e-6);
    assert_in_range(INT64_MAX - work.left, 100000, 30000000);

    work.left = 1000;
    narrow_phase_3d.push(&twin.placed, &globe.placed, &work);
    assert_true(work.left < 0 && work.left > -10000);
    release(globe), release(twin);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hull_holds_its_points_and_reaches_as_far),
        cmocka_unit_test(a_lattice_has_six_faces),
        cmocka_unit_test(a_hull_answers_as_the_box_or_triangle_that_it_equals),
        cmocka_unit_test(a_push_parts_them_and_none_is_shorter),
        cmocka_unit_test(a_sweep_stops_at_the_first_touch_of_a_way_that_goes_in),
        cmocka_unit_test(what_touches_slides_along_and_is_stopped_going_in),
        cmocka_unit_test(a_ray_hits_where_it_first_comes_to_the_surface),
        cmocka_unit_test(nothing_passes_through_a_sheet),
        cmocka_unit_test(extreme_sizes_give_finite_answers_for_bounded_work),
        cmocka_unit_test(faces_give_exact_normals_and_ties_go_the_positive_way),
        cmocka_unit_test(fine_globes_are_pushed_the_shortest_way_and_pay_for_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
