/* The 2D narrow phase against brute force, on random shapes of every kind. Half of the rounds keep
 * to a coarse lattice, where exact touches, parallel edges and repeated points are everywhere. */
#include "geom/dvec2.h"
#include "support/placed_shapes2.h"

enum { ROUNDS = 12000, MOST_POINTS = 48 };
#define TOLERANCE 1e-4

/* A placed shape, and the same thing as plain world points and a radius. */
typedef struct sample {
    placed_shape placed;
    dvec2 points[MOST_POINTS];
    int count, edges;
    double radius;
    bool has_interior, convex;
} sample;

typedef struct dice {
    rng rng;
    bool lattice;
} dice;

static float roll(dice *dice, double low, double high)
{
    float value = rng_real(&dice->rng, low, high);
    return dice->lattice ? roundf(value) : value;
}

static dvec roll_vec(dice *dice, double reach)
{
    double x = roll(dice, -reach, reach);
    return (dvec){x, roll(dice, -reach, reach), 0};
}

static int roll_ring(dice *dice, bool convex, carom_vec2 *points)
{
    int count = rng_below(&dice->rng, 6) ? 3 + (int)rng_below(&dice->rng, 5) : MOST_POINTS;
    double turn = (rng_below(&dice->rng, 2) ? 8 : -8) * atan(1) / count;
    for (int i = 0; i < count; i++) {
        double angle = rng_real(&dice->rng, i, i + 0.5) * turn;
        double radius = convex ? 3 : rng_real(&dice->rng, 1, 5);
        points[i] = (carom_vec2){(float)(radius * cos(angle)), (float)(radius * sin(angle))};
        if (dice->lattice) points[i] = (carom_vec2){roundf(points[i].x), roundf(points[i].y)};
    }
    return count;
}

static sample roll_sample(dice *dice)
{
    carom_vec2 local[MOST_POINTS] = {{0, 0}};
    carom_shape given = {.type = (carom_shape_type)(CAROM_SHAPE_BOX + rng_below(&dice->rng, 6))};
    sample made = {.count = 1, .convex = true};
    if (given.type == CAROM_SHAPE_BOX) {
        given.half.x = roll(dice, 0, 3);
        given.half.y = roll(dice, 0, 3);
        made.count = 4;
        for (int i = 0; i < 4; i++) {
            local[i] = (carom_vec2){i % 3 ? given.half.x : -given.half.x,
                                    i / 2 ? given.half.y : -given.half.y};
        }
    } else if (given.type == CAROM_SHAPE_CHAIN || given.type == CAROM_SHAPE_POLYGON) {
        made.convex =
            given.type == CAROM_SHAPE_POLYGON && !dice->lattice && rng_below(&dice->rng, 2);
        made.count = roll_ring(dice, made.convex, local);
        given.closed = rng_below(&dice->rng, 2);
        given.points = local;
        given.point_count = (size_t)made.count;
    } else {
        if (given.type != CAROM_SHAPE_SEGMENT) given.radius = roll(dice, 0, 2);
        given.a = dvec_round(roll_vec(dice, 3));
        given.b = dvec_round(roll_vec(dice, 3));
        for (int i = 0; i < 2 && given.type != CAROM_SHAPE_BALL; i++) {
            local[i] = i ? (carom_vec2){given.b.x, given.b.y} : (carom_vec2){given.a.x, given.a.y};
            made.count = 2;
        }
    }
    made.has_interior = given.type != CAROM_SHAPE_CHAIN && given.type != CAROM_SHAPE_SEGMENT;
    made.edges = made.count - (given.type == CAROM_SHAPE_CHAIN && !given.closed);

    double scale = dice->lattice ? 1 : rng_real(&dice->rng, 0.5, 1.5);
    double scale_y = given.radius > 0 || dice->lattice ? scale : rng_real(&dice->rng, 0.5, 1.5);
    double angle = dice->lattice || rng_below(&dice->rng, 3) == 0 ? 0 : roll(dice, -4, 4);
    dvec pos = roll_vec(dice, 5);
    affine place = posed(pos.x, pos.y, angle, rng_below(&dice->rng, 4) ? scale : -scale, scale_y);
    made.placed = placed(given, place);
    made.radius = given.radius * scale;
    for (int i = 0; i < made.count; i++) made.points[i] = affine_point2(&place, dvec2_of(local[i]));
    return made;
}

static sample spot(dvec point)
{
    return (sample){.points = {dvec2_drop(point)}, .count = 1, .edges = 1, .convex = true};
}

/* ---- Brute force ---- */

static double to_edge(dvec2 point, dvec2 a, dvec2 b)
{
    dvec2 way = dvec2_sub(b, a);
    double share =
        dvec2_is_zero(way) ? 0 : dvec2_dot(dvec2_sub(point, a), way) / dvec2_dot(way, way);
    return dvec2_length(dvec2_sub(point, dvec2_along(a, way, fmin(fmax(share, 0), 1))));
}

/* Positive if `c` and `d` are clearly on opposite sides of the line through `a` and `b`. */
static bool straddle(dvec2 a, dvec2 b, dvec2 c, dvec2 d)
{
    dvec2 way = dvec2_sub(b, a);
    return dvec2_cross(way, dvec2_sub(c, a)) * dvec2_cross(way, dvec2_sub(d, a)) < -1e-18;
}

static double between_edges(dvec2 a, dvec2 b, dvec2 c, dvec2 d)
{
    if (straddle(a, b, c, d) && straddle(c, d, a, b)) return 0;
    return fmin(fmin(to_edge(a, c, d), to_edge(b, c, d)), fmin(to_edge(c, a, b), to_edge(d, a, b)));
}

static bool holds(const sample *shape, dvec2 point)
{
    bool inside = false;
    for (int i = 0; i < shape->count && shape->has_interior; i++) {
        dvec2 a = shape->points[i];
        dvec2 b = shape->points[(i + 1) % shape->count];
        if ((a.x > point.x) == (b.x > point.x)) continue;
        inside ^= point.y < a.y + (b.y - a.y) * (point.x - a.x) / (b.x - a.x);
    }
    return inside;
}

/* Between the outlines, with `a` moved by `shift`; negative where their radii overlap. */
static double outline_distance(const sample *a, dvec2 shift, const sample *b)
{
    double least = INFINITY;
    for (int i = 0; i < a->edges; i++) {
        for (int j = 0; j < b->edges; j++) {
            least = fmin(least, between_edges(dvec2_add(a->points[i], shift),
                                              dvec2_add(a->points[(i + 1) % a->count], shift),
                                              b->points[j], b->points[(j + 1) % b->count]));
        }
    }
    return least - a->radius - b->radius;
}

static double distance(const sample *a, dvec shift, const sample *b)
{
    dvec2 by = dvec2_drop(shift);
    if (holds(b, dvec2_add(a->points[0], by)) || holds(a, dvec2_sub(b->points[0], by))) return 0;
    return fmax(outline_distance(a, by, b), 0);
}

/* The least distance while `a` moves by `shift`. It is reached by a corner of one or the other. */
static double swept_distance(const sample *a, dvec shift, const sample *b)
{
    double least = INFINITY;
    for (int turn = 0; turn < 2; turn++) {
        const sample *mover = turn ? b : a;
        const sample *still = turn ? a : b;
        for (int i = 0; i < mover->count; i++) {
            dvec2 from = mover->points[i];
            sample path = {.points = {from, dvec2_along(from, dvec2_drop(shift), turn ? -1 : 1)},
                           .count = 2,
                           .edges = 1,
                           .radius = mover->radius};
            least = fmin(least, outline_distance(&path, (dvec2){0, 0}, still));
        }
    }
    return least;
}

/* How far `a` must go along `axis` to be past `b`. */
static double overlap_along(const sample *a, const sample *b, dvec2 axis)
{
    double most = -INFINITY;
    for (int i = 0; i < a->count * b->count; i++) {
        most = fmax(most,
                    dvec2_dot(dvec2_sub(b->points[i / a->count], a->points[i % a->count]), axis));
    }
    return most + a->radius + b->radius;
}

/* For convex shapes: the shortest push, or minus their distance. */
static double depth(const sample *a, const sample *b)
{
    double apart = outline_distance(a, (dvec2){0, 0}, b);
    bool nested = holds(a, b->points[0]) || holds(b, a->points[0]);
    if (!nested && apart + a->radius + b->radius > 1e-9) return -apart;
    double least = overlap_along(a, b, (dvec2){1, 0});
    for (int i = 0; i < a->count + b->count; i++) {
        const sample *owner = i < a->count ? a : b;
        dvec2 edge =
            dvec2_sub(owner->points[(i + 1) % owner->count], owner->points[i % owner->count]);
        dvec2 axis = dvec2_unit(dvec2_right(edge));
        if (dvec2_is_zero(axis)) continue;
        least =
            fmin(least, fmin(overlap_along(a, b, axis), overlap_along(a, b, dvec2_negate(axis))));
    }
    return least;
}

/* ---- Properties ---- */

static void for_random_pairs(uint64_t seed, void (*check)(dice *, const sample *, const sample *))
{
    dice dice = {{seed}, false};
    for (int round = 0; round < ROUNDS; round++) {
        dice.lattice = round % 2;
        sample a = roll_sample(&dice);
        sample b = roll_sample(&dice);
        check(&dice, &a, &b);
        assert_int_equal(shapes_release(NULL), 0);
    }
}

static const dvec still = {0, 0, 0};

static void check_touching(dice *dice, const sample *a, const sample *b)
{
    double margin = rng_below(&dice->rng, 2) ? 0 : roll(dice, 0, 3);
    double apart = distance(a, still, b);
    bool touching = narrow_phase_2d.touches(&a->placed, &b->placed, margin, UNLIMITED);
    assert_int_equal(touching, narrow_phase_2d.touches(&b->placed, &a->placed, margin, UNLIMITED));
    if (apart > margin + TOLERANCE) assert_false(touching);
    if (apart <= fmax(margin - (dice->lattice ? 0 : TOLERANCE), 0)) assert_true(touching);
}

static void check_bounds_and_closest(dice *dice, const sample *a, const sample *b)
{
    sample origin = spot(still);
    assert_near(b->placed.box.max.x, overlap_along(&origin, b, (dvec2){1, 0}), 1e-5);
    assert_near(b->placed.box.min.y, -overlap_along(&origin, b, (dvec2){0, -1}), 1e-5);
    dvec from = roll_vec(dice, 9);
    dvec nearest = narrow_phase_2d.closest(&a->placed, from, UNLIMITED).point;
    assert_near(dvec_length(dvec_sub(nearest, from)), distance(&origin, from, a), TOLERANCE);
    assert_near(distance(&origin, nearest, a), 0, TOLERANCE);
}

static void check_ways_out(dice *dice __attribute__((unused)), const sample *a, const sample *b)
{
    if (a->convex && b->convex) {
        narrow_push gap = narrow_phase_2d.separation(&a->placed, &b->placed, UNLIMITED);
        assert_near(gap.depth, depth(a, b), TOLERANCE);
        assert_near(overlap_along(a, b, dvec2_drop(gap.normal)), gap.depth, TOLERANCE);
    }
    if (!narrow_phase_2d.touches(&a->placed, &b->placed, 0, UNLIMITED)) return;
    narrow_push push = narrow_phase_2d.push(&a->placed, &b->placed, UNLIMITED);
    assert_near(dvec_length(push.normal), 1, 1e-9);
    assert_true(push.depth >= 0);
    assert_true(push.depth <= overlap_along(a, b, dvec2_drop(push.normal)) + TOLERANCE);
}

/* Whether a small move in any direction would leave them in contact, radii aside. */
static bool clearly_meet(const sample *a, dvec shift, const sample *b)
{
    for (int i = 0; i < 8; i++) {
        dvec nudged = dvec_along(shift, direction_of_angle(0.3 + i * atan(1)), 10 * TOLERANCE);
        if (distance(a, nudged, b) > 0) return false;
    }
    return true;
}

/* Whether the stretch of the path from `start` to `end` meets `b` even if moved a little aside. */
static bool meets_between(const sample *a, dvec delta, double start, double end, const sample *b)
{
    dvec2 aside = dvec2_scale(dvec2_unit(dvec2_right(dvec2_drop(delta))), 10 * TOLERANCE);
    for (int side = -1; side <= 1; side++) {
        dvec2 shift = dvec2_along(dvec2_scale(aside, side), dvec2_drop(delta), start);
        sample beside = *a;
        for (int i = 0; i < a->count; i++) beside.points[i] = dvec2_add(a->points[i], shift);
        if (swept_distance(&beside, dvec_scale(delta, end - start), b) > 0) return false;
    }
    return true;
}

/* Grazing one corner on the left and a later one on the right is no crossing. */
static bool clearly_cross(const sample *a, dvec delta, const sample *b)
{
    if (!meets_between(a, delta, 0, 1, b)) return false;
    for (int i = 0; i < 63; i++) {
        if (meets_between(a, delta, i / 64.0, (i + 2) / 64.0, b)) return true;
    }
    return false;
}

static void check_ray(dice *dice, const sample *target, const sample *other __attribute__((unused)))
{
    narrow_ray ray = {.origin = roll_vec(dice, 9), .max_t = 1};
    ray.dir = dvec_sub(roll_vec(dice, 6), ray.origin);
    sample start = spot(ray.origin);
    narrow_ray_hit hit;
    bool found = narrow_phase_2d.raycast(&target->placed, &ray, UNLIMITED, &hit);
    if (target->has_interior && clearly_meet(&start, still, target)) {
        assert_true(found && hit.t == 0 && dvec_is_zero(hit.normal));
    }
    if (distance(&start, still, target) < TOLERANCE) return;
    assert_false(clearly_cross(&start, dvec_scale(ray.dir, (found ? hit.t : 1) * 0.999), target));
    if (!found) return;
    assert_near(distance(&start, dvec_scale(ray.dir, hit.t), target), 0, TOLERANCE);
    assert_near(dvec_length(hit.normal), 1, 1e-9);
    assert_true(dvec_dot(hit.normal, ray.dir) <= TOLERANCE);
}

static void check_sweep(dice *dice, const sample *a, const sample *b)
{
    narrow_sweep sweep = {.delta = roll_vec(dice, 12), .max_t = 1, .wants_point = true};
    narrow_impact impact;
    bool found = narrow_phase_2d.sweep(&a->placed, &b->placed, &sweep, UNLIMITED, &impact);
    bool overlapped = found && dvec_is_zero(impact.normal);
    if (a->convex && b->convex) assert_true(overlapped ? depth(a, b) > 0 : depth(a, b) < TOLERANCE);
    if (distance(a, still, b) < TOLERANCE) return;

    assert_false(overlapped);
    assert_false(clearly_cross(a, dvec_scale(sweep.delta, (found ? impact.t : 1) * 0.999), b));
    if (!found) return;
    dvec travel = dvec_scale(sweep.delta, impact.t);
    sample point = spot(impact.point);
    assert_near(distance(a, travel, b), 0, TOLERANCE);
    assert_near(distance(&point, still, b), 0, TOLERANCE);
    assert_near(distance(a, travel, &point), 0, TOLERANCE);
    assert_near(dvec_length(impact.normal), 1, 1e-9);
    assert_true(dvec_dot(impact.normal, sweep.delta) < 0);

    /* From where it stopped, rounded to float, it is blocked onward and free to go back. */
    placed_shape landed = a->placed;
    placed_shape_move_to(&landed, dvec_of(dvec_round(dvec_add(landed.place.origin, travel))));
    if (-dvec_dot(impact.normal, dvec_unit(sweep.delta)) < 0.1) return;
    assert_true(narrow_phase_2d.sweep(&landed, &b->placed, &sweep, UNLIMITED, &impact));
    assert_near(impact.t, 0, TOLERANCE);
    assert_false(dvec_is_zero(impact.normal));
    sweep.delta = dvec_scale(travel, -1);
    assert_false(narrow_phase_2d.sweep(&landed, &b->placed, &sweep, UNLIMITED, &impact));
}

TEST(touching_matches_brute_force)
{
    for_random_pairs(1, check_touching);
}

TEST(bounds_and_closest_points_match_brute_force)
{
    for_random_pairs(2, check_bounds_and_closest);
}

TEST(ways_out_match_brute_force)
{
    for_random_pairs(3, check_ways_out);
}

TEST(rays_match_brute_force)
{
    for_random_pairs(4, check_ray);
}

TEST(sweeps_match_brute_force)
{
    for_random_pairs(5, check_sweep);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(touching_matches_brute_force), CASE(bounds_and_closest_points_match_brute_force),
        CASE(ways_out_match_brute_force),   CASE(rays_match_brute_force),
        CASE(sweeps_match_brute_force),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
