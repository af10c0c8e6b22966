#include "query/view_window.h"

#include "shape/narrow2.h"

/* The side where a * u + b * v + c is above 0. Within `doubt` of that is on the line. */
typedef struct half_plane {
    double a, b, c, doubt;
} half_plane;

/* Between the planes through the eye that are tangent to a ball behind the window. */
static inline dbox2 frame_of_ball(const view_window *window, const sight_target *target,
                                  dvec centre)
{
    dvec way = dvec_sub(centre, target->eye);
    dvec2 aside = {dvec_dot(way, window->right), dvec_dot(way, window->up)};
    double radius = target->convex.radius;
    double ahead = greater(dvec_dot(way, target->axis), target->distance + radius);
    double squared = ahead * ahead - radius * radius;
    double scale = target->distance / squared;
    dvec2 middle = dvec2_scale(aside, ahead * scale);
    dvec2 half = {radius * scale * sqrt(aside.x * aside.x + squared),
                  radius * scale * sqrt(aside.y * aside.y + squared)};
    return (dbox2){dvec2_sub(middle, half), dvec2_add(middle, half)};
}

/* All of the target is behind the window, so its outline there is no larger than it is. That of a
 * ball or a capsule is worked out in perspective, which keeps it off the floor that they stand on.
 */
static dbox2 frame_in_3d(const view_window *window, const sight_target *target)
{
    const convex3 *convex = &target->convex;
    if (convex->core <= CONVEX3_SEGMENT && target->distance > convex->radius / 64) {
        dbox2 frame = frame_of_ball(window, target, convex->points[0]);
        if (convex->core == CONVEX3_SEGMENT) {
            dbox2 other = frame_of_ball(window, target, convex->points[1]);
            frame = dbox2_with(dbox2_with(frame, other.min), other.max);
        }
        return dbox2_grow(frame, 4 * window->eps);
    }
    span across = convex3_span(&target->convex, window->right);
    span upward = convex3_span(&target->convex, window->up);
    dvec2 eye = {dvec_dot(target->eye, window->right), dvec_dot(target->eye, window->up)};
    dbox2 core = {{across.low - eye.x, upward.low - eye.y},
                  {across.high - eye.x, upward.high - eye.y}};
    return dbox2_grow(core, target->convex.radius + 4 * window->eps);
}

static dbox2 frame_in_2d(const view_window *window, const sight_target *target)
{
    convex2 convex;
    narrow2_convex(&convex, target->placed, target->work);
    extent across = convex2_extent(&convex, dvec2_drop(window->right));
    double eye = dvec_dot(target->eye, window->right);
    double margin = target->margin + 4 * window->eps;
    return (dbox2){{across.low - eye - margin, 0}, {across.high - eye + margin, 0}};
}

void view_window_open(view_window *window, const sight_target *target)
{
    dvec axis = target->axis;
    bool is_flat = target->placed->dims == 2;
    window->centre = dvec_scale(axis, target->distance);
    window->right = is_flat ? (dvec){axis.y, -axis.x, 0} : sight_target_sideways(target);
    window->up = dvec_cross(axis, window->right);
    window->eps = RELATIVE_EPS * (dvec_magnitude(target->eye) + target->distance);
    window->frame = is_flat ? frame_in_2d(window, target) : frame_in_3d(window, target);
    window->is_cut = false;

    const dbox2 frame = window->frame;
    pane *first = &window->panes[0];
    first->count = 4;
    first->corners[0] = frame.min;
    first->corners[1] = (dvec2){frame.max.x, frame.min.y};
    first->corners[2] = frame.max;
    first->corners[3] = (dvec2){frame.min.x, frame.max.y};
    window->pane_count = 1;
}

int view_window_corners(const view_window *window, dvec corners[4])
{
    const dbox2 frame = window->frame;
    corners[0] = view_window_point(window, frame.min);
    corners[1] = view_window_point(window, frame.max);
    if (frame.min.y == frame.max.y) return 2;
    corners[2] = view_window_point(window, (dvec2){frame.min.x, frame.max.y});
    corners[3] = view_window_point(window, (dvec2){frame.max.x, frame.min.y});
    return 4;
}

static inline half_plane beyond(const view_window *window, dvec normal, double least, double size)
{
    return (half_plane){dvec_dot(normal, window->right), dvec_dot(normal, window->up),
                        dvec_dot(normal, window->centre) - least, size * 0x1p-40};
}

/* The sides of a triangle's shadow: its plane, and those through the eye and each edge. Two that
 * share an edge leave no crack. False if the eye is too near the plane to be on one side. */
static bool find_shadow(const view_window *window, const dvec corners[3], double eps,
                        half_plane sides[4])
{
    dvec normal = triangle_area_normal(corners[0], corners[1], corners[2]);
    double clearance = 4 * eps * (fabs(normal.x) + fabs(normal.y) + fabs(normal.z));
    double height = dvec_dot(normal, corners[0]);
    if (fabs(height) <= clearance) return false;
    double sign = copysign(1, height);
    sides[3] = beyond(window, dvec_scale(normal, sign), fabs(height) + clearance, 0);
    double reach = dvec_magnitude(window->centre) + dbox2_magnitude(window->frame);
    for (int i = 0; i < 3; i++) {
        dvec inward = dvec_scale(dvec_cross(corners[i], corners[(i + 1) % 3]), sign);
        sides[i] = beyond(window, inward, 0, dvec_magnitude(inward) * reach);
    }
    return true;
}

static inline double side_of(const half_plane *line, dvec2 point)
{
    return line->a * point.x + line->b * point.y + line->c;
}

/* Returns a bit for each side that some corner is outside of, or -1 if one side has them all. */
static int sides_crossed(const pane *pane, const half_plane sides[4])
{
    int crossed = 0;
    for (int k = 0; k < 4; k++) {
        double low = INFINITY, high = -INFINITY;
        for (uint32_t i = 0; i < pane->count; i++) {
            double side = side_of(&sides[k], pane->corners[i]);
            low = lesser(low, side);
            high = greater(high, side);
        }
        if (high <= sides[k].doubt) return -1;
        crossed |= (low < -sides[k].doubt) << k;
    }
    return crossed;
}

/* Leaves in `whole` what is inside. Each half has at most one corner more than it had, so one that
 * is full is not split, and neither is one that rounding has made crooked: those give false. */
static bool split(pane *whole, const half_plane *line, pane *outside)
{
    dvec2 inside[PANE_CORNERS];
    uint32_t kept = 0, left = 0;
    bool is_cut = false;
    dvec2 from = whole->corners[whole->count - 1];
    double before = side_of(line, from);
    for (uint32_t i = 0; i < whole->count; i++) {
        dvec2 to = whole->corners[i];
        double after = side_of(line, to);
        if (kept + 2 > PANE_CORNERS || left + 2 > PANE_CORNERS) return false;
        if (lesser(before, after) < -line->doubt && greater(before, after) > line->doubt) {
            inside[kept++] = outside->corners[left++] =
                dvec2_along(from, dvec2_sub(to, from), before / (before - after));
        }
        if (after >= -line->doubt) inside[kept++] = to;
        if (after <= line->doubt) outside->corners[left++] = to;
        is_cut |= after < -line->doubt;
        from = to;
        before = after;
    }
    outside->count = is_cut && left >= 3 ? left : 0;
    whole->count = kept >= 3 ? kept : 0;
    for (uint32_t i = 0; i < kept; i++) whole->corners[i] = inside[i];
    return true;
}

void view_window_cut(view_window *window, const dvec corners[3], double eps)
{
    half_plane sides[4];
    if (!find_shadow(window, corners, greater(eps, window->eps), sides)) return;
    window->is_cut = true;
    /* Backward, so that the panes which are added, or moved down from the end, are not met again.
     */
    for (uint32_t i = window->pane_count; i-- > 0;) {
        pane *cut = &window->panes[i];
        int crossed = sides_crossed(cut, sides);
        if (crossed < 0) continue;
        bool is_gone = true;
        for (int k = 0; k < 4 && is_gone && cut->count; k++) {
            if (!(crossed >> k & 1)) continue;
            pane *rest = &window->panes[window->pane_count];
            is_gone = window->pane_count < WINDOW_PANES && split(cut, &sides[k], rest);
            window->pane_count += is_gone && rest->count;
        }
        if (is_gone) *cut = window->panes[--window->pane_count];
    }
}

static bool pane_is_near(const pane *pane, dvec2 point, double eps)
{
    dvec2 from = pane->corners[pane->count - 1];
    for (uint32_t i = 0; i < pane->count; i++) {
        dvec2 edge = dvec2_sub(pane->corners[i], from);
        double room = 2 * eps * dvec2_magnitude(edge);
        if (dvec2_cross(edge, dvec2_sub(point, from)) < -room) return false;
        from = pane->corners[i];
    }
    return true;
}

bool view_window_hides(const view_window *window, dvec way)
{
    double share = dvec_dot(window->centre, window->centre) / dvec_dot(window->centre, way);
    if (!(share > 0 && share <= 1 + RELATIVE_EPS)) return false;
    dvec2 at = {dvec_dot(way, window->right) * share, dvec_dot(way, window->up) * share};
    for (uint32_t i = 0; i < window->pane_count; i++) {
        if (pane_is_near(&window->panes[i], at, 4 * window->eps)) return false;
    }
    return true;
}
