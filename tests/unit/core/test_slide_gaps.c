/* The mover's quick gap between an upright shape and a 2D ring, against the general routine. */
#include "sim/slide_convex.h"
#include "support/check.h"

/* Whole numbers make many ties, level edges and exact touches. */
static double draw(rng *rng, double reach, bool whole)
{
    const double value = rng_real(rng, -reach, reach);
    return whole ? round(value) : value;
}

/* An edge, a triangle or a parallelogram. */
static void draw_ring(rng *rng, convex2 *ring, dvec2 place, bool whole)
{
    convex2_start(ring, 2 + rng_below(rng, 3), rng_below(rng, 4) ? 0 : 0.5);
    dvec2 *corners = ring->corners;
    for (int i = 0; i < 3; i++) {
        corners[i].x = place.x + draw(rng, 4, whole);
        corners[i].y = place.y + draw(rng, 4, whole);
    }
    corners[3] = dvec2_add(corners[0], dvec2_sub(corners[2], corners[1]));
    const double area =
        dvec2_cross(dvec2_sub(corners[1], corners[0]), dvec2_sub(corners[2], corners[0]));
    ring->clockwise = area < 0;
    if (area == 0) ring->count = 2;
}

static void draw_mover(rng *rng, convex2 *mover)
{
    const double half = 1 + rng_below(rng, 2);
    switch (rng_below(rng, 3)) {
    case 0: convex2_of_point(mover, (dvec2){0, 0}, 1); break;
    case 1: convex2_of_edge(mover, (dvec2){0, -half}, (dvec2){0, half}, 1); break;
    default: convex2_of_box(mover, (dbox2){{-1, -half}, {1, half}});
    }
}

TEST(an_upright_movers_gap_is_the_general_one)
{
    rng rng = {1};
    for (int round = 0; round < 200000; round++) {
        const bool whole = round % 2;
        const dvec2 place = round % 3 ? (dvec2){0, 0} : (dvec2){3000, -700};
        convex2 mover, ring;
        convex a, b;
        draw_mover(&rng, &mover);
        draw_ring(&rng, &ring, place, whole);
        convex_of_2d(&a, &mover);
        convex_of_2d(&b, &ring);
        if (b.aligned) continue;
        dvec2 shift = place;
        shift.x += draw(&rng, 6, whole);
        shift.y += draw(&rng, 6, whole);
        const gap got = convex_gap(&a, dvec2_lift(shift), &b);
        const gap2 want = convex2_gap(&mover, shift, &ring, NULL);
        assert_near(got.distance, want.distance, 1e-9);
        assert_near(got.normal.x, want.normal.x, 1e-9);
        assert_near(got.normal.y, want.normal.y, 1e-9);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(an_upright_movers_gap_is_the_general_one)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
