#include "geom/box2.h"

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

bool box2_sweep(dbox2 shifts, dvec2 delta, double eps, impact2 *impact)
{
    approach x = approach_of(shifts.min.x, shifts.max.x, delta.x);
    approach y = approach_of(shifts.min.y, shifts.max.y, delta.y);
    if (!gets_in(x, eps) || !gets_in(y, eps)) return false;
    if (greater(x.near, y.near) < -eps) {
        *impact = (impact2){.t = 0};
        return true;
    }

    /* The line of motion must pass between the two outermost corners, and graze neither. */
    double clearance =
        lesser(x.speed * y.far - y.speed * x.near, y.speed * x.far - x.speed * y.near);
    if (clearance <= eps * dvec2_length(delta)) return false;

    bool apart = x.near > 0 && y.near > 0;
    bool on_y = apart ? y.near * x.speed > x.near * y.speed : y.near > x.near;
    approach face = on_y ? y : x;
    approach other = on_y ? x : y;
    double t = greater(face.near, 0) / face.speed;
    dvec2 normals[2] = {{x.facing, 0}, {0, y.facing}};
    *impact = (impact2){.t = t, .normal = normals[on_y], .thickness = face.far - face.near};
    if (other.speed > 0 && other.near - other.speed * t >= -eps) {
        impact->corner_normal = normals[!on_y];
    }
    return true;
}
