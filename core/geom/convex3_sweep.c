/* Sweeps of solids with a radius, and of those that have few separating axes. */
#include "geom/convex3_motion.h"

/* The sine that rounding a delta to float can give it against a plane that it runs along. */
#define ROUNDING_SINE 0x1p-22

/* Solids with a radius. The distance between their cores is a convex function of time, so Newton's
 * method closes in on any level of it from before, and never steps past. */

/* Goes on from `t`, which is no later than the touch, on a way that is known to go deep. */
static convex3_hit find_touch(const motion *move, double t, dvec deep_normal)
{
    const convex3 *a = move->a;
    const convex3 *b = move->b;
    convex3_gap gap = gap_at(move, t);
    for (int step = 0; step < MAX_SWEEP_STEPS; step++) {
        double left = gap.distance - (a->radius + b->radius);
        double speed = closing_speed(move, &gap);
        if (left <= move->eps * 0x1p-24 || !(speed > 0)) break;
        t += left / speed;
        gap = gap_at(move, t);
    }
    /* A rim that is only brushed on the way into a face acts as that face. */
    bool on_side = b->core == CONVEX3_CYLINDER && cylinder_match_side(b, &deep_normal);
    if (!on_side && convex3_match_face(b, &deep_normal))
        return (convex3_hit){t, deep_normal, false};
    dvec normal = dvec_unit(on_side ? square_to(b->faces[0], gap.apart) : gap.apart);
    bool at_rim = convex3_has_faces(b) && !convex3_match_face(b, &normal);
    return (convex3_hit){t, normal, at_rim};
}

static bool sweep_round(motion *move, convex3_hit *hit)
{
    double radii = move->a->radius + move->b->radius;
    set_allowance(move, radii / 2);
    if (kept_off_by_a_face(move)) return false;
    double deep = radii - move->allowance;
    convex3_gap gap = gap_at(move, 0);
    if (gap.distance < deep) return report_overlap(hit);

    double t = 0;
    double earliest_touch = 0;
    for (int step = 0; step < MAX_SWEEP_STEPS; step++) {
        double left = gap.distance - deep;
        double speed = closing_speed(move, &gap);
        if (!(speed > 0) || left >= speed * (move->horizon - t)) return false;
        earliest_touch = greater(earliest_touch, t + (gap.distance - radii) / speed);
        if (earliest_touch > move->max_t + move->instant) return false;
        if (left <= move->allowance * HAIR_PER_EPS) break;
        t += left / speed;
        gap = gap_at(move, t);
    }
    return report(move, find_touch(move, earliest_touch, dvec_unit(gap.apart)), t, hit);
}

/* Solids without one: the mover's shift is a ray, and is clipped to each slab. */

typedef struct course {
    int count;
    slab slabs[CONVEX3_MAX_SLABS]; /* facing the motion */
    double speeds[CONVEX3_MAX_SLABS];
} course;

static bool just_entered(const motion *move, const course *way, int slab, double t)
{
    return way->speeds[slab] * t - way->slabs[slab].low <= move->allowance;
}

/* `last` is the slab that the mover gets deep into last. Where others are entered at the same
 * moment the solids meet at a corner, and the earliest slab gives the normal. */
static convex3_hit touch_of_slabs(const motion *move, const course *way, int last, double t)
{
    int chosen = last;
    bool at_corner = false;
    for (int i = way->count - 1; i >= 0; i--) {
        if (!just_entered(move, way, i, t)) continue;
        double slower = lesser(way->speeds[i], way->speeds[last]);
        double faster = greater(way->speeds[i], way->speeds[last]);
        if (slower * CORNER_SPEED_RATIO < faster) continue;
        chosen = i;
        at_corner |= dvec_dot(way->slabs[i].axis, way->slabs[last].axis) < NEARLY_PARALLEL;
    }
    /* The slabs of b's faces come first; any other is met at their rim. */
    bool at_rim = move->b->face_count && chosen >= move->b->face_count;
    return (convex3_hit){t, dvec_scale(way->slabs[chosen].axis, -1), at_corner || at_rim};
}

/* Thin solids can cut well into each other without ever being deep. Seen along the way, they then
 * overlap by more than the allowance across every edge. */
static bool cuts_through(const motion *move)
{
    dvec edges[6];
    int count = convex3_edges(move->a, edges);
    count += convex3_edges(move->b, edges + count);
    for (int i = 0; i < count; i++) {
        dvec across = dvec_unit(dvec_cross(move->delta, edges[i]));
        if (dvec_is_zero(across)) continue;
        slab aside = convex3_slab(move->a, move->b, across);
        if (lesser(-aside.low, aside.high) <= move->allowance) return false;
    }
    return true;
}

static bool sweep_through_slabs(const motion *move, const course *way, convex3_hit *hit)
{
    int last = -1;
    double touch_t = 0;
    double deep_from = 0;
    double deep_until = move->horizon;
    double parting_t = move->horizon;
    for (int i = 0; i < way->count; i++) {
        double low = way->slabs[i].low + move->allowance;
        double high = way->slabs[i].high - move->allowance;
        double speed = way->speeds[i];
        if (high <= 0 || low >= speed * move->horizon) return false;
        if (speed == 0) continue;
        deep_until = lesser(deep_until, high / speed);
        parting_t = lesser(parting_t, way->slabs[i].high / speed);
        if (low < 0) continue;
        touch_t = greater(touch_t, way->slabs[i].low / speed);
        if (last >= 0 && low / speed <= deep_from) continue;
        deep_from = low / speed;
        last = i;
    }
    if (last < 0) return report_overlap(hit);
    if (deep_from >= deep_until && (touch_t > parting_t || !cuts_through(move))) return false;
    return report(move, touch_of_slabs(move, way, last, touch_t), deep_from, hit);
}

/* Solids too thin to be inside each other, such as a point and a triangle, hit where they cross.
 * The mover stops a little short, so that rounding its place cannot put it on the far side. */
bool sweep_across(const motion *move, slab sheet, double speed, convex3_hit *hit)
{
    double hair = move->eps * HAIR_PER_EPS;
    double middle = (sheet.low + sheet.high) / 2;
    bool runs_along = speed <= greater(move->eps, move->length * ROUNDING_SINE) &&
                      speed * CORNER_SPEED_RATIO < move->length;
    if (middle <= hair || speed <= middle + hair || runs_along) return false;

    dvec shift = dvec_scale(move->delta, middle / speed);
    double reach = move->a->radius + move->b->radius + (sheet.high - sheet.low) + hair;
    bool unbounded = move->a->core == CONVEX3_PLANE || move->b->core == CONVEX3_PLANE;
    if (!unbounded && convex3_core_gap(move->a, shift, move->b, reach).distance > reach)
        return false;

    double short_by = greater(move->eps, dvec_magnitude(shift) * RELATIVE_EPS) / 4;
    double t = greater((sheet.low - short_by) / speed, 0);
    if (t > move->max_t) return false;
    *hit = (convex3_hit){t, dvec_scale(sheet.axis, -1), false};
    return true;
}

/* A plane has just one slab, so this way is exact for it whatever the other's radius. */
static bool sweep_sharp(motion *move, bool has_plane, convex3_hit *hit)
{
    course way;
    way.count = convex3_slabs(move->a, move->b, way.slabs);
    if (!way.count) return move->a->radius + move->b->radius > 0 && sweep_round(move, hit);

    int sheet = -1;
    double thickness = INFINITY;
    for (int i = 0; i < way.count; i++) {
        way.speeds[i] = face_motion(&way.slabs[i], move->delta);
        double width = way.slabs[i].high - way.slabs[i].low;
        thickness = lesser(thickness, width);
        if (width <= move->eps / 4 && (sheet < 0 || way.speeds[i] > way.speeds[sheet])) sheet = i;
    }
    if (sheet >= 0) return sweep_across(move, way.slabs[sheet], way.speeds[sheet], hit);

    /* A plane has no far corner to widen eps for a long way along it. */
    if (has_plane && way.speeds[0] <= move->length * ROUNDING_SINE) way.speeds[0] = 0;
    set_allowance(move, thickness / 4);
    return sweep_through_slabs(move, &way, hit);
}

bool convex3_sweep(const convex3 *a, const convex3 *b, dvec delta, double max_t, double eps,
                   convex3_hit *hit)
{
    motion move = {
        .a = a, .b = b, .delta = delta, .length = dvec_length(delta), .max_t = max_t, .eps = eps};
    bool has_plane = a->core == CONVEX3_PLANE || b->core == CONVEX3_PLANE;
    if (!has_plane && a->radius + b->radius > eps / 8) return sweep_round(&move, hit);
    if (!has_plane && either_is_general(a, b)) return sweep_general(&move, hit);
    return sweep_sharp(&move, has_plane, hit);
}
