/* Polygons with holes, against the boxes that make up the same area. */
#include "support/placed_shapes2.h"

enum { MOST_RINGS = 12 };

/* Rectangles with whole corners, and the unit cells that an odd number of them cover. No two have
 * sides on one line, so every side is a true surface. */
typedef struct sheet {
    carom_vec2 corners[4 * MOST_RINGS];
    uint32_t sizes[MOST_RINGS];
    size_t count;
    bool filled[2 * MOST_RINGS][2 * MOST_RINGS];
} sheet;

static void shuffle(rng *rng, uint32_t *lines, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = rng_below(rng, i + 1);
        lines[i] = i;
        lines[i] = lines[other];
        lines[other] = i;
    }
}

static sheet random_sheet(rng *rng)
{
    sheet made = {.count = 2 + rng_below(rng, MOST_RINGS - 1)};
    uint32_t xs[2 * MOST_RINGS], ys[2 * MOST_RINGS];
    shuffle(rng, xs, 2 * (uint32_t)made.count);
    shuffle(rng, ys, 2 * (uint32_t)made.count);
    for (size_t ring = 0; ring < made.count; ring++) {
        const uint32_t *x = &xs[2 * ring], *y = &ys[2 * ring];
        made.sizes[ring] = 4;
        for (size_t i = 0; i < 4; i++) {
            made.corners[4 * ring + i] = (carom_vec2){(float)x[i == 1 || i == 2], (float)y[i >= 2]};
        }
        for (uint32_t i = 0; i < 2 * MOST_RINGS; i++) {
            for (uint32_t k = 0; k < 2 * MOST_RINGS; k++) {
                made.filled[i][k] ^= (i < x[0]) != (i < x[1]) && (k < y[0]) != (k < y[1]);
            }
        }
    }
    return made;
}

static placed_shape with_holes(const carom_vec2 *corners, const uint32_t *sizes, size_t count,
                               affine place)
{
    carom_shape given = {CAROM_SHAPE_POLYGON, .points = corners, .point_count = 4,
                         .hole_rings = {corners + 4, 4 * (count - 1), sizes, count - 1}};
    return placed(given, place);
}

typedef struct answers {
    bool touches;
    double distance, ray_t, sweep_t;
} answers;

static answers ask(const placed_shape *target, const placed_shape *probe, dvec delta, answers best)
{
    const narrow_phase *phase = &narrow_phase_2d;
    dvec origin = probe->place.origin;
    best.touches |= phase->touches(probe, target, 0, UNLIMITED);
    dvec nearest = phase->closest(target, origin, UNLIMITED).point;
    best.distance = lesser(best.distance, dvec_length(dvec_sub(nearest, origin)));
    narrow_ray_hit hit;
    if (phase->raycast(target, &(narrow_ray){origin, delta, 1, false, false}, UNLIMITED, &hit)) {
        best.ray_t = lesser(best.ray_t, hit.t);
    }
    narrow_impact impact;
    if (phase->sweep(probe, target, &(narrow_sweep){.delta = delta, .max_t = 1}, UNLIMITED,
                     &impact)) {
        best.sweep_t = lesser(best.sweep_t, impact.t);
    }
    return best;
}

TEST(a_polygon_with_holes_answers_as_its_cells)
{
    const answers none = {false, INFINITY, 2, 2};
    for (uint32_t round = 0; round < 1500; round++) {
        rng rng = {round};
        sheet sheet = random_sheet(&rng);
        affine place = posed(3, -2, round % 2 ? rng_real(&rng, -3, 3) : 0, round % 3 ? 1 : -1.5, 1);
        placed_shape whole = with_holes(sheet.corners, sheet.sizes, sheet.count, place);

        double span = 2.0 * (double)sheet.count;
        dvec start = {rng_real(&rng, -1, span), 0, 0};
        start.y = rng_real(&rng, -1, span);
        start = affine_point(&place, start);
        placed_shape probe = round % 5
                                 ? ball(0, 0, 0.2f)
                                 : polygon(POINTS({0, 0}, {0.4f, 0}, {0.1f, 0.1f}, {0, 0.4f}));
        probe = moved(probe, start);
        dvec delta = dvec_scale(direction_of_angle(rng_real(&rng, -4, 4)), 5);

        answers want = none;
        for (uint32_t i = 0; i < 4 * MOST_RINGS * MOST_RINGS; i++) {
            uint32_t x = i / (2 * MOST_RINGS), y = i % (2 * MOST_RINGS);
            if (!sheet.filled[x][y]) continue;
            affine own = place;
            own.origin = affine_point(&place, (dvec){x + 0.5, y + 0.5, 0});
            placed_shape cell;
            placed_shape_of_box(&cell, 2, &own, (carom_vec3){0.5f, 0.5f, 0});
            want = ask(&cell, &probe, delta, want);
        }
        answers got = ask(&whole, &probe, delta, none);
        assert_int_equal(got.touches, want.touches);
        assert_near(got.distance, want.distance, 1e-4);
        assert_near(got.ray_t, want.ray_t, 1e-4);
        assert_near(got.sweep_t, want.sweep_t, 1e-4);
        shapes_release(NULL);
    }
}

TEST(an_island_that_lies_inside_another_shape_touches_it)
{
    const carom_vec2 corners[] = {{0, 0},  {1, 0},  {1, 1},  {0, 1},
                                  {20, 0}, {21, 0}, {21, 1}, {20, 1}};
    placed_shape islands = with_holes(corners, (uint32_t[]){4}, 2, at(0, 0));
    placed_shape cover = polygon(POINTS({15, -5}, {25, -5}, {25, 5}, {20, 3}, {15, 5}));
    assert_true(narrow_phase_2d.touches(&islands, &cover, 0, UNLIMITED));
    assert_true(narrow_phase_2d.touches(&cover, &islands, 0, UNLIMITED));

    narrow_impact impact;
    const narrow_sweep way = {.delta = {0.1, 0, 0}, .max_t = 1};
    assert_true(narrow_phase_2d.sweep(&islands, &cover, &way, UNLIMITED, &impact));
    assert_true(impact.t == 0 && dvec_is_zero(impact.normal));
    assert_true(islands.shape->reach > 21);
}

TEST(holes_in_any_order_are_found_without_a_scan)
{
    enum { HOLES = 128 * 127 };
    static carom_vec2 corners[4 + 4 * HOLES] = {{-1, -1}, {300, -1}, {300, 300}, {-1, 300}};
    static uint32_t sizes[HOLES];
    for (uint32_t i = 0; i < 4 * HOLES; i++) {
        uint32_t hole = i / 4 * 6151 % HOLES;
        uint32_t x = 2 * (hole % 128) + (i + 1) / 2 % 2, y = 2 * (hole / 128) + i / 2 % 2;
        corners[4 + i] = (carom_vec2){(float)x, (float)y};
        sizes[i / 4] = 4;
    }
    placed_shape sieve = with_holes(corners, sizes, HOLES + 1, at(0, 0));
    placed_shape dot = ball(250.5f, 100.5f, 0.25f);
    work work = {4000};
    assert_false(narrow_phase_2d.touches(&dot, &sieve, 0, &work));
    assert_false(work_is_spent(&work));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_polygon_with_holes_answers_as_its_cells),
        CASE(an_island_that_lies_inside_another_shape_touches_it),
        CASE(holes_in_any_order_are_found_without_a_scan),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
