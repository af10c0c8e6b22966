#include "geom/ball.h"
#include "geom/convex3_general.h"

static const convex3_hit from_inside = {0, {0, 0, 0}, false};

/* Where the box's two faces are along one of its axes, seen from `origin`. */
static span faces_from(const convex3 *box, int axis, dvec origin)
{
    dvec normal = box->faces[axis];
    if (box->upright) {
        return (span){dvec_dot(dvec_sub(dvec_of(box->box.min), origin), normal),
                      dvec_dot(dvec_sub(dvec_of(box->box.max), origin), normal)};
    }
    double centre = dvec_dot(dvec_sub(box->points[0], origin), normal);
    return (span){centre - box->half[axis], centre + box->half[axis]};
}

static bool cast_at_box(const convex3 *box, dvec origin, dvec dir, double max_t, convex3_hit *hit)
{
    convex3_hit entry = from_inside;
    double leave = max_t;
    for (int axis = 0; axis < 3; axis++) {
        span faces = faces_from(box, axis, origin);
        double speed = dvec_dot(dir, box->faces[axis]);
        if (speed == 0) {
            if (faces.low > 0 || faces.high < 0) return false;
            continue;
        }
        double enter = (speed > 0 ? faces.low : faces.high) / speed;
        leave = lesser(leave, (speed > 0 ? faces.high : faces.low) / speed);
        if (enter <= entry.t) continue;
        entry.t = enter;
        entry.normal = dvec_scale(box->faces[axis], speed > 0 ? -1 : 1);
    }
    if (entry.t > leave) return false;
    *hit = entry;
    return true;
}

static void try_ball(dvec origin, dvec dir, dvec centre, double radius, convex3_hit *first)
{
    double t = ray_meets_ball(origin, dir, centre, radius);
    if (t < 0 || t >= first->t) return;
    first->t = t;
    first->normal = ball_normal(origin, dir, t, centre, radius);
}

/* Seen along its axis, a capsule's side is a ball. */
static void try_side(const convex3 *capsule, dvec origin, dvec dir, convex3_hit *first)
{
    dvec axis = dvec_sub(capsule->points[1], capsule->points[0]);
    dvec start = dvec_sub(origin, capsule->points[0]);
    double length_squared = dvec_dot(axis, axis);
    double start_share = dvec_dot(start, axis) / length_squared;
    double share_rate = dvec_dot(dir, axis) / length_squared;
    dvec start_aside = dvec_along(start, axis, -start_share);
    dvec centre = {0, 0, 0};
    if (balls_touch(start_aside, centre, capsule->radius)) return;

    convex3_hit side = *first;
    try_ball(start_aside, dvec_along(dir, axis, -share_rate), centre, capsule->radius, &side);
    double share = start_share + share_rate * side.t;
    if (share >= 0 && share <= 1) *first = side;
}

static bool cast_at_round(const convex3 *round, dvec origin, dvec dir, double max_t,
                          convex3_hit *hit)
{
    convex3 start;
    convex3_of_ball(&start, origin, 0);
    if (convex3_touches(&start, round, 0)) {
        *hit = from_inside;
        return true;
    }
    convex3_hit first = {.t = INFINITY};
    try_ball(origin, dir, round->points[0], round->radius, &first);
    if (round->core == CONVEX3_SEGMENT) {
        try_ball(origin, dir, round->points[1], round->radius, &first);
        try_side(round, origin, dir, &first);
    }
    if (isinf(first.t) || first.t > max_t) return false;
    *hit = first;
    return true;
}

static bool cast_at_flat(const convex3 *flat, dvec origin, dvec dir, double max_t, convex3_hit *hit)
{
    double hair = greater(flat->magnitude, dvec_magnitude(origin)) * RELATIVE_HAIR;
    dvec corners[3] = {dvec_sub(flat->points[0], origin)};
    double t = 0;
    if (flat->core == CONVEX3_PLANE) {
        t = ray_meets_plane(dir, max_t, corners[0], flat->faces[0], hair);
    } else {
        for (int i = 1; i < 3; i++) corners[i] = dvec_sub(flat->points[i], origin);
        t = ray_meets_triangle(dir, max_t, corners, hair);
    }
    if (t < 0) return false;
    *hit = (convex3_hit){t, normal_facing(flat->faces[0], dir), false};
    return true;
}

bool convex3_raycast(const convex3 *convex, dvec origin, dvec dir, double max_t, convex3_hit *hit)
{
    if (convex->core == CONVEX3_BOX) return cast_at_box(convex, origin, dir, max_t, hit);
    if (convex->core == CONVEX3_HULL) return hull_raycast(convex, origin, dir, max_t, hit);
    if (convex->core == CONVEX3_CYLINDER) return cylinder_raycast(convex, origin, dir, max_t, hit);
    if (convex->face_count) return cast_at_flat(convex, origin, dir, max_t, hit);
    return cast_at_round(convex, origin, dir, max_t, hit);
}
