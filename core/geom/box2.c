#include "geom/box2.h"

#include "geom/ball.h"

/* One axis of a sweep, mirrored so that the motion is toward +. */
typedef struct approach {
    double near, far; /* how far ahead the overlap begins and ends */
    double speed;
    double facing; /* the sign of the near face's normal */
} approach;

static approach approach_of(double low, double high, double delta)
{
    return delta < 0 ? (approach){-high, -low, -delta, 1} : (approach){low, high, delta, -1};
}

/* Whether the overlap on this axis ever gets deeper than eps, or passes right through. */
static bool gets_in(approach axis, double eps)
{
    if (axis.speed == 0) return axis.near < -eps && axis.far > eps;
    double middle = (axis.near + axis.far) / 2;
    bool leaving = axis.far <= eps && middle < 0;
    return !leaving && axis.speed > lesser(axis.near + eps, middle);
}

/* How far the line of motion is inside the nearer of the outermost corners, times its length. */
static double clearance(approach x, approach y)
{
    return lesser(x.speed * y.far - y.speed * x.near, y.speed * x.far - x.speed * y.near);
}

bool box2_sweep(dbox2 shifts, dvec2 delta, leeway leeway, impact2 *impact)
{
    const double eps = leeway.inside;
    approach x = approach_of(shifts.min.x, shifts.max.x, delta.x);
    approach y = approach_of(shifts.min.y, shifts.max.y, delta.y);
    if (!gets_in(x, eps) || !gets_in(y, eps)) return false;
    if (greater(x.near, y.near) < -eps) {
        *impact = (impact2){.t = 0};
        return true;
    }

    if (clearance(x, y) <= eps * dvec2_length(delta)) return false;

    bool apart = x.near > 0 && y.near > 0;
    bool on_y = apart ? y.near * x.speed > x.near * y.speed : y.near > x.near;
    approach face = on_y ? y : x;
    approach other = on_y ? x : y;
    double t = greater(x.near, y.near) <= leeway.apart ? 0 : face.near / face.speed;
    dvec2 normals[2] = {{x.facing, 0}, {0, y.facing}};
    *impact = (impact2){.t = t, .normal = normals[on_y], .thickness = face.far - face.near};
    if (other.speed > 0 && other.near - other.speed * t >= -eps) {
        impact->corner_normal = normals[!on_y];
    }
    return true;
}

/* For shapes that start apart, on a way that leads in. */
static impact2 round_first_touch(dbox2 shifts, double radius, dvec2 delta)
{
    box2_entry entry = ray_enters_box2((dvec2){0, 0}, delta, dbox2_grow(shifts, radius));
    dvec2 at = dvec2_scale(delta, entry.t);
    dvec2 nearest = dbox2_closest(shifts, at);
    if (!entry.inside && (entry.on_y ? nearest.x == at.x : nearest.y == at.y)) {
        return (impact2){.t = entry.t, .normal = box2_entry_normal(entry, delta)};
    }
    const dvec origin = {0, 0, 0};
    dvec corner = dvec2_lift(nearest);
    double t = ray_meets_ball(origin, dvec2_lift(delta), corner, radius);
    dvec normal = ball_normal(origin, dvec2_lift(delta), t, corner, radius);
    return (impact2){.t = t < 0 ? INFINITY : t, .normal = dvec2_drop(normal)};
}

bool round_box2_sweep(dbox2 shifts, double radius, dvec2 delta, leeway leeway, impact2 *impact)
{
    const double eps = leeway.inside;
    gap2 start = box2_gap(shifts, radius);
    *impact = (impact2){.t = 0};
    if (start.distance < -eps) return true;
    if (!gap2_may_close(start, delta)) return false;
    double inside = clearance(approach_of(shifts.min.x, shifts.max.x, delta.x),
                              approach_of(shifts.min.y, shifts.max.y, delta.y));
    if (inside <= (eps - radius) * dvec2_length(delta)) return false;
    dbox2 at_end = {dvec2_sub(shifts.min, delta), dvec2_sub(shifts.max, delta)};
    if (!gap2_went_in(box2_gap(at_end, radius), delta, eps)) return false;

    impact->normal = start.normal;
    if (start.distance > leeway.apart) *impact = round_first_touch(shifts, radius, delta);
    dvec2 half = dbox2_half(shifts);
    impact->thickness =
        2 * (fabs(half.x * impact->normal.x) + fabs(half.y * impact->normal.y) + radius);
    return impact->t < 1;
}
