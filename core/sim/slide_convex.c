#include "sim/slide_convex.h"

/* A grazing path halves its distance with each step; any other needs two or three. */
enum { MAX_NEWTON_STEPS = 64 };

/* Unit vectors whose dot product is within this of 1 are the same normal. */
#define SAME_NORMAL 0x1p-40

/* Gaps that differ by less than this share of the coordinates may differ only by rounding. */
#define SAME_GAP 0x1p-40

/* ---- Making one ---- */

static bool is_along_an_axis(dvec v)
{
    return (v.x != 0) + (v.y != 0) + (v.z != 0) <= 1;
}

void convex_of_2d(convex *convex, const convex2 *form)
{
    dvec2 last = convex2_corner(form, form->count - 1);
    dbox2 box = {last, last};
    bool aligned = form->count <= 4;
    for (uint32_t i = 0; i < form->count; i++) {
        dvec2 corner = convex2_corner(form, i);
        dvec2 edge = dvec2_sub(corner, last);
        aligned &= edge.x == 0 || edge.y == 0;
        box = dbox2_with(box, corner);
        last = corner;
    }
    *convex = (struct convex){form,         NULL,   dvec2_lift(box.min), dvec2_lift(box.max),
                              form->radius, aligned};
}

void convex_of_3d(convex *convex, const convex3 *form)
{
    const dvec *points = form->points;
    *convex = (struct convex){NULL, form, points[0], points[0], form->radius, false};
    if (form->upright) {
        convex->low = dvec_of(form->box.min);
        convex->high = dvec_of(form->box.max);
        convex->aligned = true;
    } else if (form->core == CONVEX3_TRIANGLE) {
        convex->low = dvec_lesser(points[0], dvec_lesser(points[1], points[2]));
        convex->high = dvec_greater(points[0], dvec_greater(points[1], points[2]));
    } else if (form->core == CONVEX3_PLANE) {
        convex->high = (dvec){INFINITY, INFINITY, INFINITY};
        convex->low = dvec_scale(convex->high, -1);
    } else {
        span x = convex3_span(form, (dvec){1, 0, 0});
        span y = convex3_span(form, (dvec){0, 1, 0});
        span z = convex3_span(form, (dvec){0, 0, 1});
        convex->low = (dvec){x.low, y.low, z.low};
        convex->high = (dvec){x.high, y.high, z.high};
        convex->aligned = is_along_an_axis(dvec_sub(convex->high, convex->low));
    }
}

/* ---- Gaps ---- */

/* A tie takes the earlier axis, then the positive way. */
static gap aligned_gap(const convex *a, dvec shift, const convex *b)
{
    dvec above = dvec_sub(dvec_add(a->low, shift), b->high);
    dvec below = dvec_sub(b->low, dvec_add(a->high, shift));
    dvec apart = dvec_greater(above, below);
    if (a->in_2d) apart.z = -INFINITY;
    dvec way = dvec_greater(apart, (dvec){0, 0, 0});
    double distance = dvec_length(way);
    if (distance > 0) {
        way = (dvec){way.x / distance, way.y / distance, way.z / distance};
    } else {
        distance = greater(apart.x, greater(apart.y, apart.z));
        way.x = apart.x == distance;
        way.y = apart.x != distance && apart.y == distance;
        way.z = 1 - way.x - way.y;
    }
    dvec normal = {below.x > above.x ? -way.x : way.x, below.y > above.y ? -way.y : way.y,
                   below.z > above.z ? -way.z : way.z};
    return (gap){normal, distance - (a->radius + b->radius)};
}

/* The face that a box is furthest in front of, among those seen so far. */
typedef struct lead {
    gap2 gap;
    double runner_up;
    bool faces_box; /* they are side by side along the face, so the gap is their distance */
} lead;

static inline void contend(lead *lead, gap2 gap, bool faces_box)
{
    lead->runner_up = greater(lead->runner_up, lesser(gap.distance, lead->gap.distance));
    if (gap.distance <= lead->gap.distance) return;
    lead->gap = gap;
    lead->faces_box = faces_box;
}

/* Whether the part of `ring` that lies on the side of its box with this normal is beside `box`. */
static bool side_faces_box(const convex *ring, dvec2 normal, dbox2 box)
{
    const dvec2 along = {fabs(normal.y), fabs(normal.x)};
    const double level =
        dvec2_dot(dvec2_drop(normal.x + normal.y > 0 ? ring->high : ring->low), normal);
    extent side = {INFINITY, -INFINITY};
    for (uint32_t i = 0; i < ring->in_2d->count; i++) {
        dvec2 corner = convex2_corner(ring->in_2d, i);
        if (dvec2_dot(corner, normal) != level) continue;
        double at = dvec2_dot(corner, along);
        side = (extent){lesser(side.low, at), greater(side.high, at)};
    }
    return side.low <= dvec2_dot(box.max, along) && dvec2_dot(box.min, along) <= side.high;
}

/* An upright mover and a 2D ring or edge, by separating axes: several times as fast as convex2_gap.
 * False, for that to decide, if two faces tie or two corners are nearest. */
static bool face_gap(const convex *a, dvec shift, const convex *b, gap2 *found)
{
    const dbox2 box = {dvec2_drop(dvec_add(a->low, shift)), dvec2_drop(dvec_add(a->high, shift))};
    const dbox2 bounds = {dvec2_drop(b->low), dvec2_drop(b->high)};
    const double tie =
        (dbox2_magnitude(box) + dbox2_magnitude(bounds) + dvec_magnitude(shift)) * SAME_GAP;
    lead lead = {{{1, 0}, box.min.x - bounds.max.x}, -INFINITY, false};
    contend(&lead, (gap2){{-1, 0}, bounds.min.x - box.max.x}, false);
    contend(&lead, (gap2){{0, 1}, box.min.y - bounds.max.y}, false);
    contend(&lead, (gap2){{0, -1}, bounds.min.y - box.max.y}, false);
    const double widest_side = lead.gap.distance;
    dvec2 to = convex2_corner(b->in_2d, b->in_2d->count - 1);
    for (uint32_t i = 0; i < b->in_2d->count; i++) {
        const dvec2 from = to;
        to = convex2_corner(b->in_2d, i);
        const dvec2 edge = dvec2_sub(to, from);
        if (edge.x == 0 || edge.y == 0) continue; /* a side of its box */
        const double length = dvec2_length(edge);
        if (length <= tie) return false;
        const dvec2 heading = dvec2_scale(edge, 1 / length), normal = dvec2_right(heading);
        const dvec2 corner = {normal.x > 0 ? box.min.x : box.max.x,
                              normal.y > 0 ? box.min.y : box.max.y};
        const dvec2 offset = dvec2_sub(corner, from);
        const double foot = dvec2_dot(offset, heading);
        contend(&lead, (gap2){normal, dvec2_dot(offset, normal)}, foot >= 0 && foot <= length);
    }
    if (lead.gap.distance - lead.runner_up <= tie) return false;
    *found = (gap2){lead.gap.normal, lead.gap.distance - (a->radius + b->radius)};
    if (lead.gap.distance <= 0 || lead.faces_box) return true;
    return lead.gap.distance == widest_side && side_faces_box(b, lead.gap.normal, box);
}

/* For a box and a box or a triangle: the widest gap along any separating axis. */
static gap widest_gap(const convex3 *a, const convex3 *b)
{
    slab slabs[CONVEX3_MAX_SLABS];
    int count = convex3_slabs(a, b, slabs);
    double tie = greater(a->magnitude, b->magnitude) * 0x1p-46;
    gap widest = {{1, 0, 0}, -INFINITY};
    for (int i = 0; i < count; i++) {
        double distance = greater(slabs[i].low, -slabs[i].high);
        if (distance <= widest.distance + tie) continue;
        widest = (gap){dvec_scale(slabs[i].axis, distance == slabs[i].low ? -1 : 1), distance};
    }
    return widest;
}

/* From the nearest point of the edge `from` + `edge` * t to `from` + `offset`. */
static inline dvec edge_to_point(dvec edge, dvec offset)
{
    double share = lesser(greater(dvec_dot(offset, edge) / dvec_dot(edge, edge), 0), 1);
    return dvec_along(offset, edge, -share);
}

/* The nearest point is on an edge that the point is outside of, or else on the face. */
static inline dvec triangle_to_point(const convex3 *triangle, dvec point)
{
    const dvec *corners = triangle->points;
    const dvec normal = triangle->faces[0];
    dvec nearest = dvec_scale(normal, dvec_dot(normal, dvec_sub(point, corners[0])));
    double least = INFINITY;
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++) {
        dvec edge = dvec_sub(corners[(i + 1) % 3], corners[i]);
        dvec offset = dvec_sub(point, corners[i]);
        if (dvec_dot(dvec_cross(edge, offset), normal) >= 0) continue;
        dvec way = edge_to_point(edge, offset);
        if (dvec_dot(way, way) >= least) continue;
        least = dvec_dot(way, way);
        nearest = way;
    }
    return nearest;
}

/* From the triangle to the segment, if an end of that is the nearest point, as a walker's lower end
 * nearly always is. */
static inline bool end_is_nearest(const convex3 *segment, dvec shift, const convex3 *triangle,
                                  dvec *apart)
{
    dvec first = dvec_add(segment->points[0], shift);
    dvec axis = dvec_sub(segment->points[1], segment->points[0]);
    dvec to_middle = dvec_along(dvec_sub(first, triangle->points[0]), axis, 0.5);
    if (dvec_dot(to_middle, triangle->faces[0]) * dvec_dot(axis, triangle->faces[0]) < 0) {
        first = dvec_add(segment->points[1], shift);
        axis = dvec_scale(axis, -1);
    }
    *apart = triangle_to_point(triangle, first);
    return dvec_dot(*apart, axis) >= 0;
}

static gap gap_in_3d(const convex3 *a, dvec shift, const convex3 *b)
{
    double radii = a->radius + b->radius;
    if (radii > 0) {
        dvec apart;
        if (a->core == CONVEX3_POINT && b->core == CONVEX3_TRIANGLE) {
            apart = triangle_to_point(b, dvec_add(a->points[0], shift));
        } else if (a->core != CONVEX3_SEGMENT || b->core != CONVEX3_TRIANGLE ||
                   !end_is_nearest(a, shift, b, &apart)) {
            apart = convex3_core_gap(a, shift, b, INFINITY).apart;
        }
        double distance = dvec_length(apart);
        if (distance > radii * RELATIVE_EPS) {
            return (gap){dvec_scale(apart, 1 / distance), distance - radii};
        }
    }
    convex3 shifted = *a;
    convex3_shift(&shifted, shift);
    if (radii == 0 && a->core == CONVEX3_BOX &&
        (b->core == CONVEX3_BOX || b->core == CONVEX3_TRIANGLE)) {
        return widest_gap(&shifted, b);
    }
    convex3_push push = convex3_separation(&shifted, b);
    return (gap){push.normal, -push.depth};
}

gap convex_gap(const convex *a, dvec shift, const convex *b)
{
    if (a->aligned && b->aligned) return aligned_gap(a, shift, b);
    if (a->in_3d) {
        gap found = gap_in_3d(a->in_3d, shift, b->in_3d);
        convex3_match_face(b->in_3d, &found.normal);
        return found;
    }
    gap2 found;
    if (!a->aligned || !face_gap(a, shift, b, &found)) {
        found = convex2_gap(a->in_2d, dvec2_drop(shift), b->in_2d, NULL);
    }
    return (gap){dvec2_lift(found.normal), found.distance};
}

double convex_reach(const convex *convex, dvec axis)
{
    if (convex->aligned) {
        dvec corner = {axis.x > 0 ? convex->high.x : convex->low.x,
                       axis.y > 0 ? convex->high.y : convex->low.y,
                       axis.z > 0 ? convex->high.z : convex->low.z};
        return dvec_dot(corner, axis) + convex->radius;
    }
    if (convex->in_2d) return convex2_extent(convex->in_2d, dvec2_drop(axis)).high;
    if (convex->in_3d->core == CONVEX3_PLANE && !convex_has_face(convex, axis)) return INFINITY;
    return convex3_span(convex->in_3d, axis).high + convex->radius;
}

dvec convex_contact(const convex *a, dvec shift, const convex *b, dvec normal)
{
    if (a->aligned && b->aligned) {
        dvec low = dvec_lesser(dvec_greater(dvec_add(a->low, shift), b->low), b->high);
        dvec high = dvec_lesser(dvec_greater(dvec_add(a->high, shift), b->low), b->high);
        return dvec_along(dvec_scale(dvec_add(low, high), 0.5), normal, b->radius);
    }
    if (a->in_3d) {
        convex3 shifted = *a->in_3d;
        convex3_shift(&shifted, shift);
        return convex3_contact(&shifted, (dvec){0, 0, 0}, b->in_3d, normal);
    }
    dvec2 point;
    convex2_gap(a->in_2d, dvec2_drop(shift), b->in_2d, &point);
    return dvec2_lift(point);
}

/* ---- Faces ---- */

int convex_face_count(const convex *convex)
{
    return convex->in_3d ? convex3_normal_count(convex->in_3d) : (int)convex->in_2d->count;
}

dvec convex_face(const convex *convex, int number)
{
    if (convex->in_3d) return convex3_normal(convex->in_3d, number);
    const convex2 *form = convex->in_2d;
    dvec2 from = convex2_corner(form, (uint32_t)number);
    dvec2 to = convex2_corner(form, ((uint32_t)number + 1) % form->count);
    return dvec_unit(dvec2_lift(dvec2_right(dvec2_sub(to, from))));
}

bool convex_has_face(const convex *convex, dvec normal)
{
    if (convex->in_3d) return convex3_match_face(convex->in_3d, &normal);
    if (convex->aligned && convex->in_2d->count == 4) return is_along_an_axis(normal);
    for (int i = 0; i < convex_face_count(convex); i++) {
        if (dvec_dot(convex_face(convex, i), normal) >= 1 - SAME_NORMAL) return true;
    }
    return false;
}

/* ---- Sweeps ---- */

/* Newton's method closes in on any level of a convex function from before, and never steps past. */

/* Follows the path until it is the allowance deep. It sets `hit->t` to a time no later than the
 * touch, and `hit->normal` to the normal where it is deep. */
static bool leads_in(const convex *a, const convex *b, const convex_path *path, gap now,
                     convex_hit *hit)
{
    double level = lesser(-path->allowance, now.distance - path->allowance / 16);
    double least_speed = SAME_WAY * dvec_magnitude(path->delta);
    hit->t = hit->deep_t = 0;
    for (int step = 0; step < MAX_NEWTON_STEPS; step++) {
        double left = now.distance - level;
        if (left <= path->allowance * 0x1p-10) break;
        double speed = -dvec_dot(now.normal, path->delta);
        if (speed <= least_speed || left >= speed * (path->horizon - hit->deep_t)) return false;
        if (now.distance > 0) hit->t = hit->deep_t + now.distance / speed;
        if (hit->t > path->max_t) return false;
        hit->deep_t += left / speed;
        now = convex_gap(a, dvec_along(path->from, path->delta, hit->deep_t), b);
    }
    hit->normal = now.normal;
    return true;
}

bool convex_sweep(const convex *a, const convex *b, const convex_path *path, gap start,
                  convex_hit *hit)
{
    double precision = path->allowance * 0x1p-16;
    if (!leads_in(a, b, path, start, hit)) return false;
    gap touch = start;
    if (start.distance <= precision) hit->t = 0;
    for (int step = 0; step < MAX_NEWTON_STEPS && hit->t > 0; step++) {
        touch = convex_gap(a, dvec_along(path->from, path->delta, hit->t), b);
        double speed = -dvec_dot(touch.normal, path->delta);
        if (touch.distance <= precision || !(speed > 0)) break;
        hit->t += touch.distance / speed;
    }
    /* At a sharp corner the first touch may be on a side that is only grazed. */
    if (a->radius + b->radius > 0) hit->normal = touch.normal;
    return hit->t <= path->max_t;
}
