/* A cylinder's closed forms. It has its centre in points[0], its axis in faces[0], and half its
 * length and its radius in `half`. */
#include "geom/convex3_general.h"

/* As a share of the coordinates: more than a closed form loses, so that an exact touch counts. */
#define ROUNDING_SHARE 0x1p-46

/* The sine by which a gap's direction may miss the side and still be taken for its normal. */
#define SIDE_SINE 0x1p-40

dvec convex3_disc_reach(dvec unit_axis, double radius)
{
    dvec squares = {unit_axis.x * unit_axis.x, unit_axis.y * unit_axis.y,
                    unit_axis.z * unit_axis.z};
    return dvec_scale((dvec){sqrt(squares.y + squares.z), sqrt(squares.x + squares.z),
                             sqrt(squares.x + squares.y)},
                      radius);
}

void convex3_of_cylinder(convex3 *convex, dvec centre, dvec half_axis, double radius)
{
    dvec axis = dvec_unit(half_axis);
    if (radius == 0 || dvec_length(half_axis) == 0) {
        convex3_of_capsule(convex, dvec_sub(centre, half_axis), dvec_add(centre, half_axis), 0);
        return;
    }
    convex3_of_ball(convex, centre, 0);
    convex->core = CONVEX3_CYLINDER;
    dvec reach = dvec_add(dvec_absolute(half_axis), convex3_disc_reach(axis, radius));
    convex->magnitude = dvec_magnitude(dvec_add(dvec_absolute(centre), reach));
    convex->face_count = 1;
    convex->faces[0] = axis;
    convex->half[0] = dvec_length(half_axis);
    convex->half[1] = radius;
}

dvec cylinder_furthest_point(const convex3 *cylinder, dvec dir)
{
    dvec axis = cylinder->faces[0];
    dvec end =
        dvec_along(cylinder->points[0], axis, copysign(cylinder->half[0], dvec_dot(axis, dir)));
    return dvec_along(end, dvec_unit(square_to(axis, dir)), cylinder->half[1]);
}

bool cylinder_match_side(const convex3 *cylinder, dvec *normal)
{
    double sine = dvec_dot(cylinder->faces[0], *normal);
    if (sine * sine > 2 * SAME_WAY) return false;
    *normal = dvec_unit(square_to(cylinder->faces[0], *normal));
    return true;
}

/* ---- Distances ---- */

dvec cylinder_way_from(const convex3 *cylinder, dvec point)
{
    dvec axis = cylinder->faces[0];
    dvec to_centre = dvec_sub(cylinder->points[0], point);
    double along = dvec_dot(to_centre, axis);
    dvec way = dvec_scale(axis, copysign(greater(fabs(along) - cylinder->half[0], 0), along));
    dvec to_axis = square_to(axis, to_centre);
    double aside = dvec_length(to_axis);
    if (aside <= cylinder->half[1]) return way;
    return dvec_along(way, to_axis, (aside - cylinder->half[1]) / aside);
}

static const convex3 *without_girth(const convex3 *convex, convex3 *room)
{
    if (convex->core != CONVEX3_CYLINDER) return convex;
    dvec half_axis = dvec_scale(convex->faces[0], convex->half[0]);
    convex3_of_capsule(room, dvec_sub(convex->points[0], half_axis),
                       dvec_add(convex->points[0], half_axis), 0);
    room->work = convex->work;
    return room;
}

convex3_gap cylinder_axes_gap(const convex3 *a, dvec shift, const convex3 *b)
{
    convex3 axes[2];
    spend_steps(a, b, 2);
    return convex3_core_gap(without_girth(a, &axes[0]), shift, without_girth(b, &axes[1]),
                            INFINITY);
}

static double girth_of(const convex3 *convex)
{
    return convex->core == CONVEX3_CYLINDER ? convex->half[1] : 0;
}

static bool faces_with_side(const convex3 *convex, dvec unit)
{
    return convex->core != CONVEX3_CYLINDER || fabs(dvec_dot(convex->faces[0], unit)) <= SIDE_SINE;
}

/* Along its side a cylinder is a capsule, whose gap takes a few exact steps where the search round
 * the curve takes dozens. */
bool cylinder_side_gap(const convex3 *a, dvec shift, const convex3 *b, convex3_gap *gap)
{
    convex3_gap axes = cylinder_axes_gap(a, shift, b);
    dvec unit = dvec_unit(axes.apart);
    double distance = axes.distance - girth_of(a) - girth_of(b);
    double rounding = greater(a->magnitude, b->magnitude) * ROUNDING_SHARE;
    if (distance < -rounding || !faces_with_side(a, unit) || !faces_with_side(b, unit))
        return false;
    distance = greater(distance, 0);
    *gap = (convex3_gap){dvec_scale(unit, distance), dvec_along(axes.on_b, unit, girth_of(b)),
                         distance};
    return true;
}

/* ---- Rays ---- */

/* The times between which a ray is inside something. `low` is when it comes within a slack of the
 * surface, and `entry` is at the surface itself. */
typedef struct passage {
    double low, high;
    convex3_hit entry;
} passage;

static const passage never = {INFINITY, -INFINITY, {0, {0, 0, 0}, false}};
static const passage always = {0, INFINITY, {0, {0, 0, 0}, false}};

static passage between_ends(const convex3 *cylinder, dvec start, dvec dir, double slack)
{
    double speed = dvec_dot(dir, cylinder->faces[0]);
    dvec ahead = dvec_scale(cylinder->faces[0], copysign(1, speed));
    double to_centre = -dvec_dot(start, ahead);
    double half = cylinder->half[0];
    speed = fabs(speed);
    if (speed == 0) return fabs(to_centre) <= half + slack ? always : never;
    passage way = always;
    way.high = (to_centre + half + slack) / speed;
    if (to_centre <= half + slack) return way;
    way.low = (to_centre - half - slack) / speed;
    way.entry = (convex3_hit){(to_centre - half) / speed, dvec_scale(ahead, -1), false};
    return way;
}

/* Seen along the axis, the side is a circle. */
static passage within_side(const convex3 *cylinder, dvec start, dvec dir, double slack)
{
    dvec from = square_to(cylinder->faces[0], start);
    dvec across = square_to(cylinder->faces[0], dir);
    double radius = cylinder->half[1];
    double wide = radius + slack;
    double speed = dvec_length(across);
    bool starts_within = dvec_length(from) <= wide;
    if (speed == 0) return starts_within ? always : never;

    dvec heading = dvec_scale(across, 1 / speed);
    dvec passing = square_to(heading, from);
    double miss = dvec_length(passing);
    if (miss > wide) return never;
    double to_middle = -dvec_dot(from, heading);
    double wide_chord = sqrt((wide - miss) * (wide + miss));
    passage way = always;
    way.high = (to_middle + wide_chord) / speed;
    if (starts_within) return way;
    double chord = sqrt(greater(radius - miss, 0) * (radius + miss));
    way.low = greater(to_middle - wide_chord, 0) / speed;
    way.entry = (convex3_hit){greater(to_middle - chord, 0) / speed,
                              dvec_unit(dvec_along(passing, heading, -chord)), false};
    return way;
}

/* At the rim, the end gives the normal. */
bool cylinder_raycast(const convex3 *cylinder, dvec origin, dvec dir, double max_t,
                      convex3_hit *hit)
{
    double slack = greater(cylinder->magnitude, dvec_magnitude(origin)) * ROUNDING_SHARE;
    dvec start = dvec_sub(origin, cylinder->points[0]);
    passage ends = between_ends(cylinder, start, dir, slack);
    passage side = within_side(cylinder, start, dir, slack);
    double leave = lesser(lesser(ends.high, side.high), max_t);
    if (greater(ends.low, side.low) > leave) return false;
    bool by_end = !dvec_is_zero(ends.entry.normal) && ends.entry.t >= side.low;
    *hit = by_end ? ends.entry : side.entry;
    hit->t = lesser(hit->t, leave);
    return true;
}
