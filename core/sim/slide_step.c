/* Stepping onto a ledge: up by the step's height, forward, and down. */
#include "sim/slide_mover.h"

enum {
    STEP_TRIES = 4, /* a stride may overshoot a narrow tread, so shorter ones are tried too */
    MAX_SIDE_WALLS = 4,
};

/* The ledge at hand. */
typedef struct ledge {
    const support *from;
    dvec out;   /* the level direction that it faces */
    dvec point; /* where the mover met it */
} ledge;

/* Measured from the plane of the ground that the mover stood on, which serves where the foot is a
 * crack, or else from the ground that is really there. */
static bool is_low_enough(mover *mover, const support *from, dvec edge, dvec out, double eps)
{
    const dvec up = mover->options.up;
    bool on_plane = from->footing == FOOTING_GROUND && from->surface.is_face;
    dvec normal = on_plane ? from->surface.normal : up;
    double height = dvec_dot(normal, dvec_sub(edge, from->point)) / dvec_dot(normal, up);
    return height <= mover->options.step_height + 2 * eps ||
           mover_is_step_above_foot(mover, edge, out);
}

/* Goes along the stride, and along any walls beside it, for as long as that leads over the ledge.
 * Returns the share of the stride that it used. */
static double go_forward(mover *mover, dvec stride, dvec out)
{
    planes walls;
    walls.count = 0;
    double left = 1;
    dvec way = stride;
    while (walls.count < MAX_SIDE_WALLS &&
           -dvec_dot(way, out) > RELATIVE_EPS * dvec_magnitude(stride)) {
        double share;
        surface met;
        if (!mover_advance(mover, dvec_scale(way, left), &share, &met)) return 1;
        left *= 1 - share;
        if (met.id == CAROM_NONE || mover_is_ground(mover, met.normal)) break;
        if (!planes_add(&walls, dvec_unit(level_part(met.normal, mover->options.up)))) break;
        mover_record_hit(mover, &met);
        way = planes_clip(&walls, stride);
    }
    return 1 - left;
}

/* Lowers it, and tells whether the step stands. */
static bool comes_down(mover *mover, const ledge *ledge, double lift, double eps)
{
    double share;
    surface met;
    if (!mover_advance(mover, dvec_scale(mover->options.up, -lift), &share, &met)) return true;
    support onto = mover_find_support(mover, GROUND_REACH);
    if (onto.footing == FOOTING_NONE || onto.footing == FOOTING_PIT) return false;
    if (onto.footing == FOOTING_RIM) {
        dvec out = dvec_unit(level_part(met.normal, mover->options.up));
        return is_low_enough(mover, ledge->from, onto.point, out, eps);
    }
    /* The top is followed back to the edge. */
    dvec normal = onto.surface.is_face ? onto.surface.normal : mover->options.up;
    dvec point = mover_contact(mover, &onto.surface);
    double back = dvec_dot(dvec_sub(ledge->point, point), ledge->out);
    double rise = -back * dvec_dot(normal, ledge->out) / dvec_dot(normal, mover->options.up);
    dvec edge = dvec_along(dvec_along(point, ledge->out, back), mover->options.up, lesser(rise, 0));
    return is_low_enough(mover, ledge->from, edge, ledge->out, eps);
}

/* Most walls are ruled out by the one part that was met: it is still there a step further up. */
static bool is_too_tall(const mover *mover, const obstacle *wall, const surface *met, dvec out)
{
    const dvec up = mover->options.up;
    dvec normal = met->is_face && dvec_dot(met->normal, up) > 0 ? met->normal : out;
    dvec climb = dvec_along(up, out, -dvec_dot(normal, up) / dvec_dot(normal, out));
    double allowance = mover_allowance(mover, wall);
    dvec lifted = dvec_along(mover->pos, climb, mover->options.step_height);
    dvec entered = dvec_along(lifted, normal, -4 * allowance);
    return convex_gap(&mover->convex, entered, &wall->convex).distance < -3.5 * allowance;
}

double mover_step(mover *mover, const support *from, const surface *met, dvec stride)
{
    const dvec up = mover->options.up;
    const dvec start = mover->pos;
    ledge ledge = {.from = from, .out = dvec_unit(level_part(met->normal, up))};
    const obstacle *wall = mover_touched_at(mover, met);
    if (!wall || dvec_dot(stride, ledge.out) >= 0 || is_too_tall(mover, wall, met, ledge.out))
        return 0;
    double eps = mover_pair_eps(mover, wall->blocker);
    ledge.point = mover_contact(mover, met);
    bool at_edge = !met->is_face && mover->convex.radius > 0;
    if (at_edge && !is_low_enough(mover, from, ledge.point, ledge.out, eps)) return 0;

    double lift;
    mover_advance(mover, dvec_scale(up, mover->options.step_height), &lift, NULL);
    lift *= mover->options.step_height;
    const dvec lifted = mover->pos;
    const size_t hit_count = mover->hit_count;
    double reach = lesser(mover->thickness / dvec_length(stride), 1);
    for (int tries = 0; tries < STEP_TRIES; tries++) {
        double share = reach * go_forward(mover, dvec_scale(stride, reach), ledge.out);
        double progress = -dvec_dot(dvec_sub(mover->pos, lifted), ledge.out);
        bool was_free = share == reach && mover->hit_count == hit_count;
        bool got_on = progress > (was_free ? 0 : eps);
        if (got_on && comes_down(mover, &ledge, lift, eps)) {
            /* A stride that only grazes the ledge comes down where it began. */
            double gain = dvec_dot(dvec_sub(mover->pos, start), up);
            if (greater(gain, progress) > 2 * eps) return share;
            got_on = false;
        }
        mover->hit_count = hit_count;
        if (!got_on) break;
        mover_put(mover, lifted);
        reach = share / 2;
    }
    mover_put(mover, start);
    return 0;
}
