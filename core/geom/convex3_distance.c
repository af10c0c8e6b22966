/* Distances between solids: closed forms for points, planes and upright boxes, and the method of
 * Gilbert, Johnson and Keerthi for the rest. */
#include "base/compiler.h"
#include "geom/ball.h"
#include "geom/convex3_general.h"

/* The search ends in a handful of steps, or a few dozen round a curve; these only stop rounding
 * from sending it in circles. */
enum { MAX_STEPS = 32, MAX_GENERAL_STEPS = 128, MAX_STALLS = 4 };

/* The search stops when the distance is sure to within this share of the coordinates. */
#define RELATIVE_PRECISION 0x1p-44

/* Corners of the set of all (point of a) - (point of b), and the point of b in each. */
typedef struct simplex {
    int count;
    dvec corners[4];
    dvec on_b[4];
    foot nearest;
} simplex;

static convex3_gap gap_of(dvec apart, dvec on_b)
{
    return (convex3_gap){apart, on_b, dvec_length(apart)};
}

static dvec point_to_box(dvec point, const convex3 *box)
{
    if (box->upright) return dvec_sub(box_closest(&box->box, point), point);
    dvec to_centre = dvec_sub(box->points[0], point);
    dvec way = {0, 0, 0};
    for (int i = 0; i < 3; i++) {
        double along = dvec_dot(to_centre, box->faces[i]);
        way =
            dvec_along(way, box->faces[i], copysign(greater(fabs(along) - box->half[i], 0), along));
    }
    return way;
}

/* From `point` to the nearest point of a core that is no hull. */
static dvec point_to_core(dvec point, const convex3 *convex)
{
    const dvec *corners = convex->points;
    dvec first = dvec_sub(corners[0], point);
    switch (convex->core) {
    case CONVEX3_SEGMENT: return segment_foot(first, dvec_sub(corners[1], point)).point;
    case CONVEX3_TRIANGLE:
        return triangle_foot(first, dvec_sub(corners[1], point), dvec_sub(corners[2], point)).point;
    case CONVEX3_BOX: return point_to_box(point, convex);
    case CONVEX3_PLANE: return dvec_scale(convex->faces[0], dvec_dot(convex->faces[0], first));
    case CONVEX3_CYLINDER: return cylinder_way_from(convex, point);
    default: return first;
    }
}

static convex3_gap gap_to_plane(const convex3 *a, dvec shift, const convex3 *plane)
{
    dvec normal = plane->faces[0];
    double level = dvec_dot(dvec_sub(plane->points[0], shift), normal);
    span range = convex3_span(a, normal);
    double height = lesser(greater(level, range.low), range.high) - level;
    dvec lowest = dvec_add(furthest_point(a, dvec_scale(normal, -height)), shift);
    return gap_of(dvec_scale(normal, height), dvec_add(lowest, point_to_core(lowest, plane)));
}

static convex3_gap gap_between_boxes(const carom_aabb3 *a, dvec shift, const carom_aabb3 *b)
{
    dvec low = dvec_add(dvec_of(a->min), shift);
    dvec high = dvec_add(dvec_of(a->max), shift);
    dvec on_b = box_closest(b, low);
    return gap_of(dvec_sub(dvec_lesser(dvec_greater(on_b, low), high), on_b), on_b);
}

/* Keeps the corners that have a share in `nearest`, whose shares are of the `chosen` corners. */
static void keep_corners(simplex *shape, foot nearest, const int *chosen, int count)
{
    shape->count = 0;
    shape->nearest.point = nearest.point;
    for (int i = 0; i < count; i++) {
        if (nearest.shares[i] <= 0) continue;
        shape->corners[shape->count] = shape->corners[chosen[i]];
        shape->on_b[shape->count] = shape->on_b[chosen[i]];
        shape->nearest.shares[shape->count++] = nearest.shares[i];
    }
}

/* Only the faces at the newest corner can be nearer than before. False if the origin is inside,
 * which `may_hold_origin` rules out where a flat tetrahedron could not tell. */
static bool reduce_tetrahedron(simplex *shape, bool may_hold_origin)
{
    static const int faces[3][4] = {{0, 1, 3, 2}, {0, 2, 3, 1}, {1, 2, 3, 0}};
    const int *nearest_face = NULL;
    foot nearest = shape->nearest;
    double least = INFINITY;
    for (int i = 0; i < 3; i++) {
        dvec a = shape->corners[faces[i][0]];
        dvec b = shape->corners[faces[i][1]];
        dvec c = shape->corners[faces[i][2]];
        dvec normal = dvec_cross(dvec_sub(b, a), dvec_sub(c, a));
        double inward = dvec_dot(normal, dvec_sub(shape->corners[faces[i][3]], a));
        if (may_hold_origin && inward * dvec_dot(normal, a) < 0) continue;
        foot on_face = triangle_foot(a, b, c);
        double distance_squared = dvec_dot(on_face.point, on_face.point);
        if (distance_squared >= least) continue;
        least = distance_squared;
        nearest = on_face;
        nearest_face = faces[i];
    }
    if (nearest_face) keep_corners(shape, nearest, nearest_face, 3);
    return nearest_face != NULL;
}

/* Shrinks the simplex to its part nearest the origin. False if it holds the origin. */
static bool reduce(simplex *shape, bool may_hold_origin)
{
    static const int in_order[3] = {0, 1, 2};
    const dvec *corners = shape->corners;
    if (shape->count == 4) return reduce_tetrahedron(shape, may_hold_origin);
    foot nearest = shape->count == 2 ? segment_foot(corners[0], corners[1])
                                     : triangle_foot(corners[0], corners[1], corners[2]);
    keep_corners(shape, nearest, in_order, shape->count);
    return true;
}

static bool has_corner(const simplex *shape, dvec corner)
{
    for (int i = 0; i < shape->count; i++) {
        if (dvec_is_zero(dvec_sub(shape->corners[i], corner))) return true;
    }
    return false;
}

static void start_simplex(simplex *shape, const convex3 *a, dvec shift, const convex3 *b)
{
    shape->count = 1;
    shape->on_b[0] = b->points[0];
    shape->corners[0] = dvec_add(dvec_sub(a->points[0], b->points[0]), shift);
    shape->nearest = (foot){shape->corners[0], {1, 0, 0}};
}

typedef enum step_result { STEP_TAKEN, STEP_NEEDLESS, STEP_ENCLOSED } step_result;

/* Adds the corner that is furthest toward the origin, and leaves its point of b in `on_b`. */
SPECIALISED step_result take_step(simplex *shape, const convex3 *a, dvec shift, const convex3 *b,
                                  double precision, double enough, dvec *on_b)
{
    dvec apart = shape->nearest.point;
    double distance = dvec_length(apart);
    if (distance <= precision) return STEP_NEEDLESS;
    *on_b = furthest_point(b, apart);
    dvec corner = dvec_add(dvec_sub(furthest_point(a, dvec_scale(apart, -1)), *on_b), shift);
    double clear = dvec_dot(corner, apart); /* times `distance`: they are this far apart */
    if (clear >= (distance - precision) * distance || clear > enough * distance ||
        has_corner(shape, corner)) {
        return STEP_NEEDLESS;
    }
    shape->corners[shape->count] = corner;
    shape->on_b[shape->count++] = *on_b;
    return reduce(shape, clear <= 0) ? STEP_TAKEN : STEP_ENCLOSED;
}

static convex3_gap gap_of_simplex(const simplex *shape)
{
    dvec on_b = {0, 0, 0};
    for (int i = 0; i < shape->count; i++) {
        on_b = dvec_along(on_b, shape->on_b[i], shape->nearest.shares[i]);
    }
    return gap_of(shape->nearest.point, on_b);
}

static convex3_gap search_gap(const convex3 *a, dvec shift, const convex3 *b, double enough)
{
    double precision = greater(a->magnitude, b->magnitude) * RELATIVE_PRECISION;
    simplex shape;
    start_simplex(&shape, a, shift, b);
    for (int step = 0; step < MAX_STEPS; step++) {
        dvec on_b;
        step_result result = take_step(&shape, a, shift, b, precision, enough, &on_b);
        if (result == STEP_ENCLOSED) return gap_of((dvec){0, 0, 0}, on_b);
        if (result == STEP_NEEDLESS) break;
    }
    return gap_of_simplex(&shape);
}

/* Round a curve there is always another corner, so this also ends when the steps stop gaining. */
OUT_OF_LINE static convex3_gap general_gap(const convex3 *a, dvec shift, const convex3 *b,
                                           double enough)
{
    convex3_gap least;
    if (either_is_cylinder(a, b) && cylinder_side_gap(a, shift, b, &least)) return least;
    double precision = greater(a->magnitude, b->magnitude) * RELATIVE_PRECISION;
    simplex shape;
    start_simplex(&shape, a, shift, b);
    least = gap_of_simplex(&shape);
    int stalls = 0;
    for (int step = 0; step < MAX_GENERAL_STEPS && stalls < MAX_STALLS; step++) {
        if (!spend_steps(a, b, 1)) break;
        dvec on_b;
        step_result result = take_step(&shape, a, shift, b, precision, enough, &on_b);
        if (result == STEP_ENCLOSED) return gap_of((dvec){0, 0, 0}, on_b);
        if (result == STEP_NEEDLESS) break;
        double distance = dvec_length(shape.nearest.point);
        stalls = distance < least.distance ? 0 : stalls + 1;
        if (distance <= least.distance + precision) least = gap_of_simplex(&shape);
    }
    return least.distance > precision ? least : gap_of((dvec){0, 0, 0}, least.on_b);
}

convex3_gap convex3_core_gap(const convex3 *a, dvec shift, const convex3 *b, double enough)
{
    if (a->core == CONVEX3_POINT && b->core != CONVEX3_HULL) {
        dvec point = dvec_add(a->points[0], shift);
        dvec way = point_to_core(point, b);
        return gap_of(dvec_scale(way, -1), dvec_add(point, way));
    }
    if (b->core == CONVEX3_POINT && a->core != CONVEX3_HULL) {
        return gap_of(point_to_core(dvec_sub(b->points[0], shift), a), b->points[0]);
    }
    if (b->core == CONVEX3_PLANE) return gap_to_plane(a, shift, b);
    if (a->core == CONVEX3_PLANE) {
        convex3_gap back = gap_to_plane(b, dvec_scale(shift, -1), a);
        return gap_of(dvec_scale(back.apart, -1), dvec_add(dvec_add(back.on_b, back.apart), shift));
    }
    if (a->upright && b->upright) return gap_between_boxes(&a->box, shift, &b->box);
    if (either_is_general(a, b)) return general_gap(a, shift, b, enough);
    return search_gap(a, shift, b, enough);
}

dvec convex3_closest(const convex3 *convex, dvec point)
{
    if (convex->upright) return box_closest(&convex->box, point);
    if (convex->core == CONVEX3_HULL) {
        convex3 from;
        convex3_of_ball(&from, point, 0);
        return dvec_sub(point, general_gap(&from, (dvec){0, 0, 0}, convex, INFINITY).apart);
    }
    dvec way = point_to_core(point, convex);
    double distance = dvec_length(way);
    return distance <= convex->radius ? point
                                      : dvec_along(point, way, 1 - convex->radius / distance);
}

/* An order on solids, so that a test rounds the same way whichever is named first. */
static bool goes_first(const convex3 *a, const convex3 *b)
{
    if (a->core != b->core) return a->core < b->core;
    dvec apart = dvec_sub(b->points[0], a->points[0]);
    return apart.x != 0 ? apart.x > 0 : apart.y != 0 ? apart.y > 0 : apart.z >= 0;
}

bool convex3_touches(const convex3 *a, const convex3 *b, double margin)
{
    const convex3 *first = goes_first(a, b) ? a : b;
    const convex3 *second = first == a ? b : a;
    double reach = a->radius + b->radius + margin;
    if (second->core == CONVEX3_POINT) return balls_touch(a->points[0], b->points[0], reach);
    if (first->core == CONVEX3_POINT && second->upright) {
        return ball_touches_box(first->points[0], reach, &second->box);
    }
    if (!a->upright || !b->upright) reach += convex3_touch_slack(a, b);
    return convex3_core_gap(first, (dvec){0, 0, 0}, second, reach).distance <= reach;
}
