/* The 3D narrow phase. Of two shapes, at most one has parts. */
#include "shape/narrow3_parts.h"
#include "shape/own_narrow.h"

static void to_convex(convex3 *convex, const placed_shape *placed, work *work)
{
    placed->descriptor->convex3(convex, placed);
    convex->work = work;
}

static bool touches(const placed_shape *a, const placed_shape *b, double margin, work *work)
{
    if (either_has_own_narrow(a, b)) return own_narrow_touches(a, b, margin, work);
    convex3 one;
    to_convex(&one, a->by_parts ? b : a, work);
    if (a->by_parts || b->by_parts) return parts3_touch(a->by_parts ? a : b, &one, margin, work);
    convex3 other;
    to_convex(&other, b, work);
    work_spend(work, CONVEX3_TEST_WORK);
    return convex3_touches(&one, &other, margin);
}

static bool raycast(const placed_shape *target, const narrow_ray *ray, work *work,
                    narrow_ray_hit *hit)
{
    if (target->by_parts) {
        if (target->descriptor->raycast) return target->descriptor->raycast(target, ray, work, hit);
        return parts3_raycast(target, ray, work, hit);
    }
    convex3 body;
    to_convex(&body, target, work);
    work_spend(work, RAY_TEST_WORK);
    bool has_surface = body.face_count || placed_shape_is(target, SHAPE_INTERIOR);
    convex3_hit found;
    if (!has_surface || !convex3_raycast(&body, ray->origin, ray->dir, ray->max_t, &found))
        return false;
    if (ray->skip_inside && dvec_is_zero(found.normal)) return false;
    *hit = (narrow_ray_hit){found.t, found.normal, CAROM_NONE, false};
    return true;
}

static narrow_closest closest(const placed_shape *target, dvec point, work *work)
{
    if (target->descriptor->narrow) return target->descriptor->narrow->closest(target, point, work);
    if (target->by_parts) return parts3_closest(target, point, work);
    convex3 body;
    to_convex(&body, target, work);
    work_spend(work, RAY_TEST_WORK);
    return (narrow_closest){convex3_closest(&body, point), CAROM_NONE};
}

/* `mover` is convex. */
static bool sweep_convex(const placed_shape *mover, const placed_shape *obstacle,
                         const narrow_sweep *way, work *work, narrow_impact *impact)
{
    convex3 moving;
    parts3_impact found;
    to_convex(&moving, mover, work);
    if (obstacle->by_parts) {
        if (!parts3_sweep(obstacle, &moving, way, work, &found)) return false;
    } else {
        to_convex(&found.convex, obstacle, work);
        work_spend(work, CONVEX3_SWEEP_WORK);
        double eps = greater(moving.magnitude, found.convex.magnitude) * RELATIVE_EPS;
        if (!convex3_sweep(&moving, &found.convex, way->delta, way->max_t, eps, &found.hit))
            return false;
        found.part = CAROM_NONE;
    }
    convex3_hit hit = found.hit;
    if (!one_way_blocks(way->one_way, hit.normal)) return false;
    *impact = (narrow_impact){hit.t,         hit.normal, mover->place.origin,
                              hit.at_corner, {0, 0, 0},  found.part};
    if (way->wants_point && !dvec_is_zero(hit.normal)) {
        impact->point =
            convex3_contact(&moving, dvec_scale(way->delta, hit.t), &found.convex, hit.normal);
    }
    return true;
}

static bool sweep(const placed_shape *mover, const placed_shape *obstacle, const narrow_sweep *way,
                  work *work, narrow_impact *impact)
{
    if (either_has_own_narrow(mover, obstacle)) {
        return own_narrow_sweep(mover, obstacle, way, work, impact);
    }
    if (!mover->by_parts) return sweep_convex(mover, obstacle, way, work, impact);

    /* As the shape with parts sees it, the other moves the opposite way. */
    narrow_sweep back = *way;
    back.delta = dvec_scale(way->delta, -1);
    back.one_way = dvec_scale(way->one_way, -1);
    const placed_shape *other = obstacle;
    const placed_shape *whole = mover;
    if (!sweep_convex(other, whole, &back, work, impact)) return false;
    impact->part = CAROM_NONE;
    impact->normal = dvec_scale(impact->normal, -1);
    impact->point = dvec_along(impact->point, way->delta, impact->t);
    return true;
}

static narrow_push separation(const placed_shape *a, const placed_shape *b, work *work)
{
    convex3 one;
    to_convex(&one, a->by_parts ? b : a, work);
    if (b->by_parts) return parts3_push(b, &one, work);
    if (a->by_parts) {
        narrow_push back = parts3_push(a, &one, work);
        return (narrow_push){dvec_scale(back.normal, -1), back.depth, CAROM_NONE};
    }
    convex3 other;
    to_convex(&other, b, work);
    work_spend(work, CONVEX3_TEST_WORK);
    convex3_push way = convex3_separation(&one, &other);
    return (narrow_push){way.normal, way.depth, CAROM_NONE};
}

static narrow_push push(const placed_shape *a, const placed_shape *b, work *work)
{
    if (either_has_own_narrow(a, b)) return own_narrow_push(a, b, work);
    narrow_push way = separation(a, b, work);
    way.depth = greater(way.depth, 0);
    return way;
}

static void each_part(const placed_shape *whole, const carom_aabb3 *region, work *work,
                      narrow_part_visitor visit, void *user)
{
    if (whole->descriptor->narrow) {
        whole->descriptor->narrow->each_part(whole, region, work, visit, user);
    } else if (whole->by_parts) {
        parts3_each(whole, region, work, visit, user);
    } else {
        visit(user, whole, CAROM_NONE);
    }
}

const narrow_phase narrow_phase_3d = {
    .touches = touches,
    .raycast = raycast,
    .closest = closest,
    .sweep = sweep,
    .push = push,
    .separation = separation,
    .each_part = each_part,
};
