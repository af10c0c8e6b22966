#include "geom/convex2.h"

#include "base/compiler.h"
#include "geom/ball.h"

/* Lengths below this share of the coordinates are the rounding of doubles. */
#define NOISE 0x1p-44

void convex2_of_oriented_box(convex2 *convex, const oriented_box *box)
{
    convex2_of_box(convex, dbox2_around((dvec2){0, 0}, box->half));
    convex->clockwise = dvec2_cross(box->x, box->y) < 0;
    for (int i = 0; i < 4; i++) {
        dvec2 local = convex->corners[i];
        convex->corners[i] =
            dvec2_along(dvec2_along(box->centre, box->x, local.x), box->y, local.y);
    }
}

void convex2_of_ring(convex2 *convex, const carom_vec2 *ring, uint32_t count, const affine *place)
{
    convex2_start(convex, count, 0);
    if (count > CONVEX2_OWN_CORNERS) {
        convex->ring = ring;
        convex->place = place;
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        convex->corners[i] = affine_point2(place, dvec2_of(ring[i]));
    }
}

extent convex2_extent(const convex2 *convex, dvec2 axis)
{
    extent shadow = {INFINITY, -INFINITY};
    for (uint32_t i = 0; i < convex->count; i++) {
        double along = dvec2_dot(convex2_corner(convex, i), axis);
        shadow = (extent){lesser(shadow.low, along), greater(shadow.high, along)};
    }
    return (extent){shadow.low - convex->radius, shadow.high + convex->radius};
}

dbox2 convex2_bounds(const convex2 *convex)
{
    extent x = convex2_extent(convex, (dvec2){1, 0});
    extent y = convex2_extent(convex, (dvec2){0, 1});
    return (dbox2){{x.low, y.low}, {x.high, y.high}};
}

dvec2 convex2_middle(const convex2 *convex)
{
    dvec2 sum = {0, 0};
    for (uint32_t i = 0; i < convex->count; i++) sum = dvec2_add(sum, convex2_corner(convex, i));
    return (dvec2){sum.x / convex->count, sum.y / convex->count};
}

/* ---- The walk round b - a ----
 *
 * That shape holds every shift of `a` that meets `b`, so `a` itself has become the origin. Its
 * edges are those of `b` and of `a` rotated half round, merged in order of direction. */

/* One of the two rings, part of the way round. */
typedef struct track {
    const convex2 *convex;
    double sign; /* -1 for `a` */
    uint32_t index, edges_left;
    dvec2 at, next;
    dvec2 edge; /* zero once it is all the way round */
} track;

typedef struct walk {
    track a, b;
    dvec2 shift;
    double noise;

    /* The edge in hand. */
    dvec2 from, to, way;
    dvec2 from_on_b; /* the corner of `b` that `from` comes from */
    bool along_b;
} walk;

/* Starts at the leftmost corner, and returns the largest coordinate. */
SPECIALISED double track_start(track *track, const convex2 *convex, double sign)
{
    *track = (struct track){.convex = convex, .sign = sign};
    track->edges_left = convex->count > 1 ? convex->count : 0;
    track->next = dvec2_scale(convex2_corner(convex, 0), sign);
    double magnitude = dvec2_magnitude(track->next);
    for (uint32_t i = 1; i < convex->count; i++) {
        dvec2 corner = dvec2_scale(convex2_corner(convex, i), sign);
        magnitude = greater(magnitude, dvec2_magnitude(corner));
        if (corner.x < track->next.x) {
            track->next = corner;
            track->index = i;
        }
    }
    return magnitude;
}

/* Moves on to the next edge that is long enough to have a direction. */
SPECIALISED void track_advance(track *track, double noise)
{
    track->at = track->next;
    while (track->edges_left > 0) {
        track->edges_left--;
        track->index = track->index + 1 < track->convex->count ? track->index + 1 : 0;
        track->next = dvec2_scale(convex2_corner(track->convex, track->index), track->sign);
        track->edge = dvec2_sub(track->next, track->at);
        if (dvec2_magnitude(track->edge) > noise) return;
    }
    track->edge = (dvec2){0, 0};
}

SPECIALISED void walk_start(walk *walk, const convex2 *a, dvec2 shift, const convex2 *b)
{
    double magnitude = greater(track_start(&walk->a, a, -1), track_start(&walk->b, b, 1));
    walk->noise = magnitude * NOISE;
    track_advance(&walk->a, walk->noise);
    track_advance(&walk->b, walk->noise);
    walk->shift = shift;
    walk->way = (dvec2){0, -1};
    walk->to = dvec2_sub(dvec2_add(walk->b.at, walk->a.at), shift);
}

/* Both edges are within half a turn after the last. Where they are opposite, as a segment's are,
 * their cross product cannot tell which is first, but the last edge can. */
SPECIALISED bool b_comes_first(const walk *walk)
{
    if (dvec2_is_zero(walk->a.edge) || dvec2_is_zero(walk->b.edge)) {
        return dvec2_is_zero(walk->a.edge);
    }
    double turn = dvec2_cross(walk->b.edge, walk->a.edge);
    bool opposite = fabs(turn) <= dvec2_dot(walk->b.edge, walk->a.edge) * -0x1p-20;
    return opposite ? dvec2_dot(walk->b.edge, walk->way) > 0 : turn >= 0;
}

/* Returns false once all the way round. */
SPECIALISED bool walk_next(walk *walk)
{
    walk->along_b = b_comes_first(walk);
    walk->way = walk->along_b ? walk->b.edge : walk->a.edge;
    if (dvec2_is_zero(walk->way)) return false;
    walk->from = walk->to;
    walk->from_on_b = walk->b.at;
    if (walk->along_b) {
        track_advance(&walk->b, walk->noise);
    } else {
        track_advance(&walk->a, walk->noise);
    }
    walk->to = dvec2_sub(dvec2_add(walk->b.at, walk->a.at), walk->shift);
    return true;
}

/* Between faces that are otherwise equal: x before y, then the positive way. */
static bool wins_tie(dvec2 normal, dvec2 rival)
{
    double more_x = fabs(normal.x) - fabs(rival.x);
    if (fabs(more_x) > NOISE) return more_x > 0;
    return fabs(normal.x - rival.x) > NOISE ? normal.x > rival.x : normal.y > rival.y;
}

gap2 convex2_gap(const convex2 *a, dvec2 shift, const convex2 *b, dvec2 *point)
{
    walk walk;
    walk_start(&walk, a, shift, b);
    gap2 face = {{1, 0}, -INFINITY}; /* the one that the origin is furthest in front of */
    dvec2 face_on_b = walk.b.at;
    dvec2 nearest = walk.to; /* of the whole outline */
    dvec2 nearest_on_b = walk.b.at;
    bool face_holds_foot = false;
    while (walk_next(&walk)) {
        double per_length = 1 / dvec2_length(walk.way);
        dvec2 heading = dvec2_scale(walk.way, per_length);
        double reach = -dvec2_dot(walk.from, heading) * per_length;
        double share = lesser(greater(reach, 0), 1);
        dvec2 foot = dvec2_along(walk.from, walk.way, share);
        dvec2 on_b = dvec2_along(walk.from_on_b, walk.way, walk.along_b ? share : 0);
        if (dvec2_dot(foot, foot) < dvec2_dot(nearest, nearest)) {
            nearest = foot;
            nearest_on_b = on_b;
        }
        gap2 next = {dvec2_right(heading), dvec2_cross(heading, walk.from)};
        double lead = next.distance - face.distance;
        if (lead > walk.noise || (lead >= -walk.noise && wins_tie(next.normal, face.normal))) {
            face = next;
            face_on_b = on_b;
            face_holds_foot = share == reach;
        }
    }

    /* Inside, or squarely in front of a face, the two measures agree. Else a corner is nearest. */
    double distance = dvec2_length(nearest);
    if (face.distance == -INFINITY || distance > fabs(face.distance) + 4 * walk.noise) {
        face = (gap2){distance > 0 ? dvec2_unit(dvec2_negate(nearest)) : (dvec2){1, 0}, distance};
        face_holds_foot = false;
    }
    if (point) {
        *point = dvec2_along(face_holds_foot ? face_on_b : nearest_on_b, face.normal, b->radius);
    }
    return (gap2){face.normal, face.distance - (a->radius + b->radius)};
}

static void touch_round_corner(dvec2 corner, double radius, dvec2 dir, impact2 *first)
{
    const dvec origin = {0, 0, 0};
    double t = ray_meets_ball(origin, dvec2_lift(dir), dvec2_lift(corner), radius);
    if (t < 0 || t >= first->t) return;
    first->t = t;
    first->normal = dvec2_drop(ball_normal(origin, dvec2_lift(dir), t, dvec2_lift(corner), radius));
}

bool convex2_first_touch(const convex2 *a, dvec2 dir, const convex2 *b, impact2 *impact)
{
    walk walk;
    walk_start(&walk, a, (dvec2){0, 0}, b);
    double radius = a->radius + b->radius;
    double tie = walk.noise / dvec2_magnitude(dir);
    impact2 first = {.t = INFINITY};
    if (radius > 0) touch_round_corner(walk.to, radius, dir, &first);
    while (walk_next(&walk)) {
        if (radius > 0) touch_round_corner(walk.to, radius, dir, &first);
        if (dvec2_cross(dir, walk.way) >= 0) continue;
        dvec2 normal = dvec2_unit(dvec2_right(walk.way));
        dvec2 from = dvec2_along(walk.from, normal, radius);
        dvec2 to = dvec2_along(walk.to, normal, radius);
        if (dvec2_cross(dir, from) < 0 || dvec2_cross(dir, to) > 0) continue;
        double t = greater(dvec2_cross(from, walk.way) / dvec2_cross(dir, walk.way), 0);
        if (t < first.t - tie || (t <= first.t + tie && wins_tie(normal, first.normal))) {
            first = (impact2){.t = t, .normal = normal};
        }
    }
    *impact = first;
    return first.t < INFINITY;
}

bool convex2_is_in_line(const convex2 *a, dvec2 delta, const convex2 *b, double eps)
{
    dvec2 across = dvec2_unit(dvec2_right(delta));
    extent of_a = convex2_extent(a, across);
    extent of_b = convex2_extent(b, across);
    return lesser(of_b.high - of_a.low, of_a.high - of_b.low) > eps;
}

/* The normal of a second face that stands against the motion within eps of the impact, or zero. */
static dvec2 other_face_at(const convex2 *a, dvec2 delta, const convex2 *b, double eps,
                           const impact2 *impact)
{
    walk walk;
    walk_start(&walk, a, dvec2_scale(delta, impact->t), b);
    while (walk_next(&walk)) {
        if (dvec2_cross(delta, walk.way) >= 0) continue;
        dvec2 normal = dvec2_unit(dvec2_right(walk.way));
        bool differs = fabs(dvec2_cross(normal, impact->normal)) > RELATIVE_EPS;
        if (differs && dvec2_dot(normal, walk.from) <= eps) return normal;
    }
    return (dvec2){0, 0};
}

static double width_along(const convex2 *convex, dvec2 axis)
{
    extent shadow = convex2_extent(convex, axis);
    return shadow.high - shadow.low;
}

bool convex2_sweep(const convex2 *a, dvec2 delta, const convex2 *b, leeway leeway, impact2 *impact)
{
    const double eps = leeway.inside;
    if (!dvec2_is_zero(delta) && !convex2_is_in_line(a, delta, b, eps)) return false;
    gap2 start = convex2_gap(a, (dvec2){0, 0}, b, NULL);
    if (start.distance < -eps) {
        *impact = (impact2){.t = 0};
        return true;
    }
    if (!gap2_may_close(start, delta)) return false;
    if (!gap2_went_in(convex2_gap(a, delta, b, NULL), delta, eps)) return false;

    *impact = (impact2){.t = 0, .normal = start.normal};
    if (start.distance > eps * (NOISE / RELATIVE_EPS)) {
        if (!convex2_first_touch(a, delta, b, impact) || impact->t >= 1) return false;
        /* Just off a sharp corner the gap's normal could be any; that of the first touch is a
         * face's. */
        if (start.distance <= leeway.apart) impact->t = 0;
    }
    impact->thickness = width_along(a, impact->normal) + width_along(b, impact->normal);
    if (a->radius + b->radius == 0) impact->corner_normal = other_face_at(a, delta, b, eps, impact);
    return true;
}
