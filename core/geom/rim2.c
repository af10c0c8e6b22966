/* The nearest point of half an ellipse need not be the nearest of the whole one, so no closed form
 * serves. Instead an arc is halved until its chord, give or take its bulge, settles the matter. */
#include "geom/rim2.h"

#include "geom/edge2.h"

/* A quarter circle halved this often bulges by under 2^-25 of its radius. */
enum { MOST_HALVINGS = 12, CHORD_WORK = 8 };

typedef struct rim_search {
    const affine *place;
    double radius;
    dvec2 point;
    double distance;
    work *work;
} rim_search;

/* `way` is a local unit vector. */
static dvec2 rim_point(const rim_search *search, dvec2 centre, dvec2 way)
{
    return affine_point2(search->place, dvec2_along(centre, way, search->radius));
}

static double distance_to_chord(const rim_search *search, dvec2 from, dvec2 to)
{
    work_spend(search->work, CHORD_WORK);
    return dvec2_length(dvec2_sub(search->point, edge2_closest(from, to, search->point)));
}

static bool arc_is_within(const rim_search *search, dvec2 centre, dvec2 from, dvec2 to,
                          int halvings)
{
    dvec2 middle = dvec2_unit(dvec2_add(from, to));
    dvec2 start = rim_point(search, centre, from);
    dvec2 end = rim_point(search, centre, to);
    dvec2 chord_middle = dvec2_scale(dvec2_add(start, end), 0.5);
    double bulge = dvec2_length(dvec2_sub(rim_point(search, centre, middle), chord_middle));
    double gap = distance_to_chord(search, start, end) - search->distance;
    if (gap > bulge || work_is_spent(search->work)) return false;
    if (gap <= -bulge || halvings == MOST_HALVINGS) return true;
    return arc_is_within(search, centre, from, middle, halvings + 1) ||
           arc_is_within(search, centre, middle, to, halvings + 1);
}

/* One side, and the end that it runs into. `ahead` is the unit vector from `a` toward `b`. */
static bool half_is_within(const rim_search *search, dvec2 a, dvec2 b, dvec2 ahead)
{
    dvec2 right = dvec2_right(ahead);
    double to_side =
        distance_to_chord(search, rim_point(search, a, right), rim_point(search, b, right));
    if (to_side <= search->distance) return true;
    return search->radius > 0 && (arc_is_within(search, b, right, ahead, 0) ||
                                  arc_is_within(search, b, ahead, dvec2_negate(right), 0));
}

bool rim2_is_within(const affine *place, dvec2 a, dvec2 b, double radius, dvec2 point,
                    double distance, work *work)
{
    double rounding = (distance + dvec2_magnitude(point)) * 0x1p-44;
    rim_search search = {place, radius, point, distance + rounding, work};
    dvec2 ahead = dvec2_unit(dvec2_sub(b, a));
    if (dvec2_is_zero(ahead)) ahead = (dvec2){1, 0};
    return half_is_within(&search, a, b, ahead) ||
           (radius > 0 && half_is_within(&search, b, a, dvec2_negate(ahead)));
}
