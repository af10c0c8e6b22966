/* Sweeps by conservative advancement. The signed distance between convex solids is a convex
 * function of time, inside as well as out, so Newton's method closes in on the depth of the
 * allowance from before, and never steps past. */
#include "geom/convex3_motion.h"

/* A depth within this share of the allowance has reached it. */
#define DEEP_ENOUGH 0x1p-8

/* A plane that parts the solids but for `depth`, which grows by `speed` as the mover goes. */
typedef struct approach {
    dvec normal;
    double t, depth, speed;
} approach;

static approach approach_at(const motion *move, double t)
{
    convex3_push push =
        general_separation(move->a, dvec_scale(move->delta, t), move->b, 2 * move->allowance);
    return (approach){push.normal, t, push.depth, -dvec_dot(push.normal, move->delta)};
}

static double time_at_depth(const approach *way, double depth)
{
    return way->t + (depth - way->depth) / way->speed;
}

/* Goes on from a plane that is crossed no later than the touch, on a way that is known to touch by
 * the time `latest`. */
static convex3_hit find_touch(const motion *move, const approach *first, double latest)
{
    convex3_hit touch = {greater(time_at_depth(first, 0), 0), first->normal, false};
    double radii = move->a->radius + move->b->radius;
    for (int step = 0; step < MAX_SWEEP_STEPS && touch.t < latest; step++) {
        convex3_gap gap = gap_at(move, touch.t);
        double left = gap.distance - radii;
        double speed = closing_speed(move, &gap);
        if (left <= convex3_touch_slack(move->a, move->b) || !(speed > 0)) break;
        touch.t = lesser(touch.t + left / speed, latest);
        touch.normal = dvec_unit(gap.apart);
    }
    return touch;
}

/* Whether the mover would have missed b's face from just a little further back along it. */
static bool is_at_rim(const motion *move, const convex3_hit *touch)
{
    dvec along = square_to(touch->normal, move->delta);
    if (dvec_length(along) * CORNER_SPEED_RATIO < move->length) return false;
    dvec shift = dvec_along(dvec_scale(move->delta, touch->t), touch->normal, -move->allowance);
    shift = dvec_along(shift, dvec_unit(along), -move->allowance);
    double slack = convex3_touch_slack(move->a, move->b);
    return convex3_core_gap(move->a, shift, move->b, slack).distance > slack;
}

static bool is_flat_face(const convex3 *convex, dvec normal)
{
    if (convex->core != CONVEX3_CYLINDER) return convex3_match_face(convex, &normal);
    return fabs(dvec_dot(convex->faces[0], normal)) >= 1 - SAME_WAY;
}

/* The normal is that of the plane that is crossed deep, so that a rim which is only brushed on the
 * way into a face acts as that face. But a curve's turns as the mover sinks. */
static bool report_entry(const motion *move, const approach *first, const approach *deep,
                         convex3_hit *hit)
{
    convex3_hit touch = find_touch(move, first, deep->t);
    bool on_one_curve = either_is_cylinder(move->a, move->b) &&
                        dvec_dot(touch.normal, deep->normal) > NEARLY_PARALLEL &&
                        !is_flat_face(move->b, deep->normal) &&
                        !is_flat_face(move->a, dvec_scale(deep->normal, -1));
    if (!on_one_curve) touch.normal = deep->normal;
    bool on_face = convex3_match_face(move->b, &touch.normal);
    touch.at_corner = on_face ? is_at_rim(move, &touch) : convex3_has_faces(move->b);
    return report(move, touch, deep->t, hit);
}

/* Thin solids can cut well into each other without ever being deep. */
static bool report_if_cut(const motion *move, const approach *first, double parting_t,
                          convex3_hit *hit)
{
    if (!outlines_overlap(move->a, move->b, dvec_unit(move->delta), move->allowance)) return false;
    convex3_hit touch = find_touch(move, first, parting_t);
    touch.at_corner = convex3_has_faces(move->b) && !convex3_match_face(move->b, &touch.normal);
    return report(move, touch, parting_t, hit);
}

static bool advance(const motion *move, convex3_hit *hit)
{
    approach way = approach_at(move, 0);
    if (way.depth > move->allowance) return report_overlap(hit);
    approach first = way; /* of the planes so far, the last to be crossed */
    for (int step = 0; step < MAX_SWEEP_STEPS; step++) {
        double left = move->allowance - way.depth;
        if (!(way.speed > 0)) return step > 0 && report_if_cut(move, &first, way.t, hit);
        if (left >= way.speed * (move->horizon - way.t)) return false;
        if (time_at_depth(&way, 0) > time_at_depth(&first, 0)) first = way;
        if (time_at_depth(&first, 0) > move->max_t + move->instant) return false;
        if (left <= move->allowance * DEEP_ENOUGH || !spend_steps(move->a, move->b, 1)) break;
        way = approach_at(move, time_at_depth(&way, move->allowance));
    }
    return report_entry(move, &first, &way, hit);
}

/* The radius of some ball that fits inside the core. */
static double inradius(const convex3 *convex)
{
    const double *half = convex->half;
    switch (convex->core) {
    case CONVEX3_BOX: return lesser(half[0], lesser(half[1], half[2]));
    case CONVEX3_CYLINDER: return lesser(half[0], half[1]);
    case CONVEX3_HULL: return hull_inradius(convex);
    default: return 0;
    }
}

static double width_along(const motion *move, dvec axis)
{
    slab across = convex3_slab(move->a, move->b, axis);
    return across.high - across.low;
}

bool sweep_general(motion *move, convex3_hit *hit)
{
    if (inradius(move->a) + inradius(move->b) >= 2 * move->eps) {
        set_allowance(move, INFINITY);
        return !kept_off_by_a_face(move) && advance(move, hit);
    }

    dvec axes[3];
    find_principal_axes(move->a, move->b, axes);
    double thickness = width_along(move, axes[2]);
    if (thickness > move->eps / 4) {
        set_allowance(move, thickness / 4);
        return advance(move, hit);
    }
    /* A needle is a sheet every way round; it is crossed the way that the mover goes. */
    dvec normal = dvec_unit(square_to(axes[0], move->delta));
    if (dvec_is_zero(normal) || width_along(move, normal) > move->eps / 4) normal = axes[2];
    match_either_face(move->a, move->b, &normal);
    slab sheet = convex3_slab(move->a, move->b, normal);
    double speed = face_motion(&sheet, move->delta);
    return sweep_across(move, sheet, speed, hit);
}
