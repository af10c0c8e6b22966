#include "query/line_of_sight.h"

#include "query/seam.h"
#include "query/sweep.h"

/* An end this many eps from a surface lies on it: a ray's hit is rounded to either side. In a
 * corner it lies on several. */
enum { ON_SURFACE = 3, MAX_SURFACES_AT_ENDS = 6 };

static double eps_of(const placed_shape *obstacle, dvec from, dvec way)
{
    double ends = greater(dvec_magnitude(from), dvec_magnitude(dvec_add(from, way)));
    return RELATIVE_EPS * greater(seam_magnitude(obstacle), ends);
}

bool impact_blocks_sight(const narrow_impact *impact, const placed_shape *obstacle, dvec from,
                         dvec way)
{
    double approach = -dvec_dot(impact->normal, way);
    double height = approach * lesser(impact->t, 1 - impact->t);
    return dvec_is_zero(impact->normal) || height > ON_SURFACE * eps_of(obstacle, from, way);
}

static bool lies_on(const obstacles *obstacles, const placed_shape *obstacle, dvec point,
                    double eps)
{
    const narrow_phase *narrow = obstacles->selector->view->world->narrow;
    dvec nearest = narrow->closest(obstacle, point, obstacles->selector->work).point;
    return dvec_length(dvec_sub(nearest, point)) <= ON_SURFACE * eps;
}

/* An end that lies on the surface that was hit is stepped across it, and the way is tried again.
 * If that was a solid's, the end is then inside and the way stays blocked. */
bool sight_is_blocked(const obstacles *obstacles, dvec from, dvec way)
{
    const selector *selector = obstacles->selector;
    for (int round = 0; round < MAX_SURFACES_AT_ENDS; round++) {
        narrow_impact impact;
        uint32_t slot = sweep_point_any(obstacles, from, way, &impact);
        if (slot == NO_SLOT) return false;
        placed_shape obstacle;
        view_placed_shape(selector->view, slot, selector->work, &obstacle);
        if (impact_blocks_sight(&impact, &obstacle, from, way)) return true;

        double eps = eps_of(&obstacle, from, way);
        double approach = -dvec_dot(impact.normal, way);
        dvec to = dvec_add(from, way);
        if (approach * impact.t <= ON_SURFACE * eps && lies_on(obstacles, &obstacle, from, eps)) {
            from = dvec_along(from, impact.normal, -(approach * impact.t + ON_SURFACE * eps));
        } else if (approach * (1 - impact.t) <= ON_SURFACE * eps &&
                   lies_on(obstacles, &obstacle, to, eps) &&
                   !placed_shape_is(&obstacle, SHAPE_INTERIOR)) {
            to = dvec_along(to, impact.normal, approach * (1 - impact.t) + eps);
        } else {
            return true;
        }
        way = dvec_sub(to, from);
    }
    return true;
}
