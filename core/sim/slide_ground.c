/* What the mover stands on. It finds out by feeling its way down as a fall would, so whatever stops
 * a fall is also ground, and nothing else is. */
#include "sim/slide_mover.h"

/* The square of the sine of the steepest crease, between faces too steep to stand on, that holds a
 * mover: about 4.5 degrees. Gravity would only make it creep down one that is gentler. */
#define STEEPEST_PIT (1.0 / 160)

enum {
    MAX_FEELS = 8,
    FOOT_TRIES = 3,
    PIT_REACH = 8, /* times the usual: a slight gap to a narrow pit's far side is a long way down */
};

/* ---- Ledges ---- */

/* A ledge is felt over with a small ball. */
static double feeler_radius(const mover *mover)
{
    return greater(lesser(mover->thickness / 64, mover->options.step_height / 8), 4 * mover->eps);
}

/* How far above the edge the feeler starts, to clear the steepest top. */
static double feeler_height(const mover *mover)
{
    return feeler_radius(mover) * (2 + 3 * mover_steepest_grade(mover));
}

static dvec feeler_start(const mover *mover, dvec edge, dvec out)
{
    dvec outside = dvec_along(edge, out, 2 * feeler_radius(mover));
    return dvec_along(outside, mover->options.up, feeler_height(mover));
}

/* Whether there is ground just behind the edge. */
static bool has_top(mover *mover, dvec edge, dvec out, dvec *top)
{
    double radius = feeler_radius(mover);
    dvec feeler = feeler_start(mover, edge, out);
    dvec down = dvec_scale(mover->options.up, -2 * feeler_height(mover));
    return !mover_cast_ball(mover, &feeler, radius, dvec_scale(out, -4 * radius), top) &&
           mover_cast_ball(mover, &feeler, radius, down, top) && mover_is_ground(mover, *top);
}

/* Whether the edge is no more than a step above the plane of the ground below the feeler. */
static bool is_step_above(mover *mover, dvec edge, dvec feeler)
{
    const dvec up = mover->options.up;
    double radius = feeler_radius(mover);
    double step = mover->options.step_height + 2 * mover->eps;
    double fall_away =
        dvec_length(level_part(dvec_sub(feeler, edge), up)) * mover_steepest_grade(mover);
    dvec way =
        dvec_scale(up, -(lesser(step, 4 * mover->size) + fall_away + 2 * feeler_height(mover)));
    dvec normal;
    /* The riser may lean, so the feeler slides down it. */
    for (int turns = 0; turns < 3; turns++) {
        if (!mover_cast_ball(mover, &feeler, radius, way, &normal)) return false;
        if (mover_is_ground(mover, normal)) {
            double above_plane = dvec_dot(normal, dvec_sub(edge, feeler)) + radius;
            return above_plane <= step * dvec_dot(normal, up);
        }
        way = dvec_along(way, normal, -dvec_dot(way, normal));
    }
    return false;
}

/* The foot may be a crack, which the mover bridges. */
bool mover_is_step_above_foot(mover *mover, dvec edge, dvec out)
{
    dvec start = feeler_start(mover, edge, out);
    for (int i = 0; i < FOOT_TRIES; i++) {
        if (is_step_above(mover, edge, dvec_along(start, out, i * mover->thickness / 2)))
            return true;
    }
    return false;
}

/* A round mover on the edge of a low ledge stands on it, however steep the contact. That lets it
 * climb at any pace. */
static bool stands_on_rim(mover *mover, const surface *met, support *rim)
{
    const dvec up = mover->options.up;
    if (mover->options.step_height == 0 || met->is_face || dvec_dot(met->normal, up) <= 0) {
        return false;
    }
    *rim = (support){FOOTING_RIM, *met, mover_contact(mover, met), up};
    dvec out = dvec_unit(level_part(met->normal, up));
    return has_top(mover, rim->point, out, &rim->surface.normal) &&
           mover_is_step_above_foot(mover, rim->point, out);
}

/* ---- Support ---- */

support mover_ground_at(mover *mover, const surface *ground)
{
    support found = {FOOTING_GROUND, *ground, mover->pos, ground->normal};
    if (mover->options.step_height == 0) return found;
    if (ground->is_face) {
        dvec down = dvec_scale(ground->normal, -1);
        found.point = dvec_along(mover->pos, down, convex_reach(&mover->convex, down));
    } else {
        found.point = mover_contact(mover, ground);
    }
    return found;
}

/* `creep` is what the sides leave of a unit fall. A walk follows their crease. */
static support pit_at(const mover *mover, surface side, dvec creep)
{
    const dvec up = mover->options.up;
    side.normal = up;
    dvec sole = dvec_along(mover->pos, up, -convex_reach(&mover->convex, dvec_scale(up, -1)));
    return (support){FOOTING_PIT, side, sole, dvec_unit(dvec_add(up, creep))};
}

support mover_find_support(mover *mover, double reach)
{
    const dvec down = dvec_scale(mover->options.up, -1);
    support found = {.surface = {.id = CAROM_NONE, .part = CAROM_NONE}};
    if (dvec_is_zero(down) || mover_touched(mover).count == 0) return found;

    double held = lesser(STEEPEST_PIT, 1 - mover->least_level * mover->least_level);
    planes steep;
    steep.count = 0;
    surface first;
    dvec way = down;
    for (int feels = 0; feels < MAX_FEELS; feels++) {
        surface met;
        dvec feel = dvec_scale(dvec_unit(way), reach * mover->eps);
        if (mover_feel(mover, feel, &met)) {
            if (mover_is_ground(mover, met.normal)) return mover_ground_at(mover, &met);
            support rim;
            if (found.footing == FOOTING_NONE && stands_on_rim(mover, &met, &rim)) found = rim;
        } else if (feels == 0 || !mover_feel(mover, dvec_scale(feel, PIT_REACH), &met) ||
                   mover_is_ground(mover, met.normal)) {
            break;
        }
        if (feels == 0) first = met;
        if (!planes_add(&steep, met.normal)) break;
        way = planes_clip(&steep, down);
        if (dvec_dot(way, way) > held) continue;
        if (found.footing == FOOTING_NONE) found = pit_at(mover, first, way);
        if (dvec_is_zero(way)) break;
    }
    return found;
}

support mover_take_footing(mover *mover, bool rising)
{
    mover->began_standing = !rising;
    support found = mover_find_support(mover, ground_reach(rising));
    mover->began_standing &= found.footing != FOOTING_NONE;
    return found;
}
