/* The way of one move, leg by leg. Each leg is the wish itself, clipped by the surfaces that have
 * stopped the mover at this place, for the share of the move that is left. Nothing of an earlier
 * turn is carried along, so joints cost no pace, and no corner can make the mover go back. */
#include "sim/slide_mover.h"

enum {
    MAX_LEGS = 256,
    MOVES_AHEAD = 32,
    MAX_STALLS = 12, /* legs in a row that get nowhere */
};

typedef struct journey {
    mover *mover;
    dvec up;
    dvec wish;    /* for the whole move; level once it is walking */
    double left;  /* the share of the move still to go */
    dvec rest;    /* of the leg on which it got here */
    dvec heading; /* that leg's whole way */
    bool rising;
    bool walking; /* it has stood on something, which took its fall */
    double walked;
    size_t hits_in_air; /* how many of the mover's came before it was walking */

    bool ends_on_landing;

    support ground; /* here */
    foothold foothold;
    planes walls, grounds; /* here */
} journey;

/* ---- Standing ---- */

static void stand(journey *journey, const support *ground)
{
    journey->ground = *ground;
    if (ground->footing == FOOTING_NONE || journey->rising) return;
    dvec normal = ground->slope;
    if (!journey->walking) journey->hits_in_air = journey->mover->hit_count;
    if (dvec_dot(journey->wish, normal) < -SAME_WAY * dvec_magnitude(journey->wish) ||
        (!journey->walking && is_rising(dvec_scale(journey->wish, -1), journey->up))) {
        mover_record_hit(journey->mover, &ground->surface);
    }
    if (!journey->walking) journey->wish = level_part(journey->wish, journey->up);
    journey->walking = true;
    journey->foothold = (foothold){*ground, journey->mover->pos};
    planes_add(&journey->grounds, normal);
}

static support support_here(const journey *journey)
{
    return mover_find_support(journey->mover, ground_reach(journey->rising));
}

static void forget_planes(journey *journey)
{
    journey->walls.count = 0;
    journey->grounds.count = 0;
}

/* ---- The next leg ---- */

static bool leads_into_any(const planes *planes, dvec way)
{
    for (int i = 0; i < planes->count; i++) {
        if (dvec_dot(planes->normals[i], way) < -SAME_WAY * dvec_magnitude(way)) return true;
    }
    return false;
}

static dvec next_way(const journey *journey)
{
    if (dvec_is_zero(journey->up)) {
        /* With nothing to stand on, a turn only ever takes from what was left before it. */
        dvec way = planes_clip(&journey->walls, journey->wish);
        double along = dvec_dot(way, journey->rest);
        return along > 0 ? dvec_scale(way, along / dvec_dot(way, way)) : (dvec){0, 0, 0};
    }
    dvec wish = dvec_scale(journey->wish, journey->left);
    if (!journey->walking) {
        dvec way = planes_clip_in_air(&journey->walls, wish, journey->up);
        if (!leads_into_any(&journey->grounds, way)) return way;
    }
    return planes_clip_on_ground(&journey->walls, &journey->grounds, wish, journey->up);
}

typedef struct leg {
    double share; /* of the way */
    bool stopped;
    surface met;
} leg;

/* A slope only lends height: past its crest the mover is put down again. A leg that overshoots by
 * much is shortened, so that the rest is walked at the pace of the ground beyond. */
static leg walk_uphill(journey *journey, dvec way)
{
    mover *mover = journey->mover;
    const dvec start = mover->pos;
    for (double tried = 1;;) {
        leg leg;
        leg.stopped = mover_advance(mover, dvec_scale(way, tried), &leg.share, &leg.met);
        leg.share *= tried;
        if (leg.share == 0) return leg;
        journey->ground = support_here(journey);
        if (journey->ground.footing != FOOTING_NONE) return leg;

        double gained = leg.share * dvec_dot(way, journey->up);
        bool is_short = leg.share * dvec_length(way) <= mover->size / 8;
        double depth = is_short ? gained : lesser(gained, mover->size / 64);
        double lowered;
        bool landed = mover_advance(mover, dvec_scale(journey->up, -depth), &lowered, NULL);
        if (landed || depth == gained || work_is_spent(mover->work)) {
            leg.stopped &= lowered == 0;
            journey->ground = support_here(journey);
            return leg;
        }
        mover_put(mover, start);
        tried = leg.share / 2;
    }
}

/* Leaves `ground` as it is where the leg ends. */
static leg go(journey *journey, dvec way)
{
    if (journey->walking && is_rising(way, journey->up)) return walk_uphill(journey, way);
    leg leg;
    leg.stopped = mover_advance(journey->mover, way, &leg.share, &leg.met);
    if (leg.share > 0) journey->ground = support_here(journey);
    return leg;
}

/* ---- Meeting a surface ---- */

/* A ledge that stopped the mover before it landed is no wall once it has been stepped onto. */
static void forget_hit(journey *journey, const surface *ledge)
{
    mover *mover = journey->mover;
    for (size_t i = 0; i < journey->hits_in_air && i < mover->hit_count; i++) {
        if (!is_same_surface(&mover->hits[i], ledge)) continue;
        for (mover->hit_count--; i < mover->hit_count; i++) mover->hits[i] = mover->hits[i + 1];
        journey->hits_in_air--;
    }
}

/* Downhill, or off the edge of a stair, a walker meets the next ledge from just above the ground.
 */
static bool steps_onto(journey *journey, const surface *ledge)
{
    mover *mover = journey->mover;
    if (!journey->walking || mover->options.step_height == 0) return false;
    if (dvec_length(dvec_sub(mover->pos, journey->foothold.pos)) > mover->size) {
        const dvec start = mover->pos;
        double share;
        dvec down = dvec_scale(journey->up, -mover->options.step_height);
        bool is_near_ground = mover_advance(mover, down, &share, NULL);
        mover_put(mover, start);
        if (!is_near_ground) return false;
    }
    dvec stride = dvec_scale(journey->wish, journey->left);
    double share = mover_step(mover, &journey->foothold.support, ledge, stride);
    if (share == 0) return false;
    forget_hit(journey, ledge);
    journey->left *= 1 - share;
    forget_planes(journey);
    support ground = support_here(journey);
    stand(journey, &ground);
    return true;
}

static void meet(journey *journey, const surface *met)
{
    mover *mover = journey->mover;
    if (mover_is_ground(mover, met->normal)) {
        mover_record_hit(mover, met);
        planes_add(&journey->grounds, met->normal);
        if (journey->ground.footing != FOOTING_NONE) return;
        support ground = mover_ground_at(mover, met);
        stand(journey, &ground);
    } else if (!steps_onto(journey, met)) {
        mover_record_hit(mover, met);
        planes_add(&journey->walls, met->normal);
    }
}

/* ---- The whole way ---- */

static void follow_legs(journey *journey)
{
    mover *mover = journey->mover;
    int stalls = 0;
    for (int legs = 0; legs < MAX_LEGS && stalls < MAX_STALLS && journey->left > 0; legs++) {
        dvec way = next_way(journey);
        if (dvec_is_zero(way) || work_is_spent(mover->work)) return;
        if (journey->walking && journey->ends_on_landing) return;
        const dvec start = mover->pos;
        leg leg = go(journey, way);
        double length = leg.share * dvec_magnitude(way);
        journey->left *= 1 - leg.share;
        journey->walked += journey->walking ? length : 0;
        if (leg.share > 0) {
            journey->heading = way;
            journey->rest = dvec_scale(way, 1 - leg.share);
        }
        if (length > 2 * mover->eps && journey->left > 0) forget_planes(journey);

        /* Landing changes the wish, which may then no longer lead into what was met. */
        bool was_walking = journey->walking;
        if (leg.share > 0) stand(journey, &journey->ground);
        if (leg.stopped && leg.met.id != CAROM_NONE) {
            if (journey->walking == was_walking) {
                meet(journey, &leg.met);
            } else if (mover_is_ground(mover, leg.met.normal)) {
                planes_add(&journey->grounds, leg.met.normal);
            }
        } else if (leg.stopped && dvec_is_zero(journey->up)) {
            /* Dropping back onto the surface from the lip of a seam would count as a turn. */
            planes_add(&journey->walls, leg.met.normal);
        }
        stalls = dvec_magnitude(dvec_sub(mover->pos, start)) > 2 * mover->eps ? 0 : stalls + 1;
    }
}

static void journey_begin(journey *journey, mover *mover, dvec delta, const support *ground)
{
    journey->mover = mover;
    journey->up = mover->options.up;
    journey->wish = journey->rest = journey->heading = delta;
    journey->left = 1;
    journey->rising = is_rising(delta, journey->up);
    journey->walking = false;
    journey->walked = 0;
    journey->ends_on_landing = false;
    journey->foothold = (foothold){*ground, mover->pos};
    if (journey->rising) journey->foothold.support.footing = FOOTING_NONE;
    forget_planes(journey);
    stand(journey, ground);
}

static bool has_bank(const planes *walls, dvec up)
{
    for (int i = 0; i < walls->count; i++) {
        if (dvec_dot(walls->normals[i], up) > RELATIVE_EPS) return true;
    }
    return false;
}

/* Whether a fall from `from` has undone all, or nearly all, of the way there from the foothold. */
static bool is_taken_back(const mover *mover, const foothold *last, dvec from, dvec delta)
{
    dvec heading = level_part(delta, mover->options.up);
    double lead = greater(dvec_dot(dvec_sub(from, last->pos), heading), 0);
    return dvec_dot(dvec_sub(mover->pos, last->pos), heading) <= lead / 4;
}

/* Where the ground falls away beside a bank, a walker that leans on the bank keeps to its foot. It
 * stops short rather than be taken back. */
static void slide_to_foot(journey *walk)
{
    mover *mover = walk->mover;
    const dvec start = mover->pos;
    const size_t hit_count = mover->hit_count;
    double depth = 3 * walk->walked * mover_steepest_grade(mover);
    journey fall;
    journey_begin(&fall, mover, dvec_scale(walk->up, -depth), &walk->ground);
    follow_legs(&fall);
    mover->hit_count = hit_count;
    bool is_near = dvec_dot(dvec_sub(start, mover->pos), walk->up) <= depth / 2;
    if (fall.walking && is_taken_back(mover, &walk->foothold, start, walk->wish)) {
        mover_put(mover, walk->foothold.pos);
        walk->ground = walk->foothold.support;
    } else if (fall.ground.footing != FOOTING_NONE && is_near) {
        walk->ground = fall.ground;
    } else {
        mover_put(mover, start);
    }
}

/* The longer reach of a whole fall can find sides of a pit that feeling for support did not. */
static void stand_if_wedged(journey *journey)
{
    mover *mover = journey->mover;
    if (journey->walls.count < 2 || dvec_dot(journey->wish, journey->up) >= 0) return;
    if (!dvec_is_zero(planes_clip(&journey->walls, dvec_scale(journey->up, -1)))) return;
    journey->ground =
        (support){FOOTING_PIT, mover->hits[mover->hit_count - 1], mover->pos, journey->up};
    journey->ground.surface.normal = journey->up;
}

/* The last leg ran along its ground and its walls, which a seam may have set back a little. */
static void close_up(journey *journey)
{
    mover *mover = journey->mover;
    const dvec up = journey->up;
    bool has_moved = journey->walking && journey->ground.footing == FOOTING_NONE &&
                     mover_close_up(mover, journey->foothold.support.slope, dvec_scale(up, -1));
    for (int i = 0; i < journey->walls.count; i++) {
        const dvec normal = journey->walls.normals[i];
        if (mover_heads_off(mover, normal)) continue;
        dvec out = journey->walking ? dvec_unit(level_part(normal, up)) : normal;
        has_moved |= mover_close_up(mover, normal, dvec_scale(out, -1));
    }
    if (has_moved) journey->ground = support_here(journey);
}

foothold mover_travel(mover *mover, dvec delta, support *ground)
{
    journey journey;
    journey_begin(&journey, mover, delta, ground);
    follow_legs(&journey);
    mover->heading = journey.heading;
    close_up(&journey);
    if (journey.ground.footing == FOOTING_NONE) {
        if (!journey.walking) {
            stand_if_wedged(&journey);
        } else if (has_bank(&journey.walls, journey.up)) {
            slide_to_foot(&journey);
        }
    }
    *ground = journey.ground;
    return journey.foothold;
}

static bool is_over_bank(mover *mover, dvec delta)
{
    const dvec start = mover->pos;
    const dvec up = mover->options.up;
    double depth = dvec_length(delta) * (1 + 2 * mover_steepest_grade(mover));
    double share;
    bool is_bank = mover_advance(mover, dvec_scale(up, -depth), &share, NULL) &&
                   mover_find_support(mover, GROUND_REACH).footing == FOOTING_NONE;
    mover_put(mover, start);
    return is_bank;
}

void mover_keep_to_ground(mover *mover, dvec delta, const foothold *last, support *ground)
{
    const dvec up = mover->options.up;
    if (mover->convex.in_2d || dvec_dot(delta, up) >= 0 || !is_over_bank(mover, delta)) return;
    const dvec end = mover->pos;
    const size_t hit_count = mover->hit_count;
    journey fall;
    fall.walking = false;
    for (int moves = 0; moves < MOVES_AHEAD && !fall.walking; moves++) {
        journey_begin(&fall, mover, delta, ground);
        fall.ends_on_landing = true;
        follow_legs(&fall);
    }
    if (fall.walking && is_taken_back(mover, last, end, delta)) {
        mover_put(mover, last->pos);
        *ground = last->support;
    } else {
        mover_put(mover, end);
        mover->hit_count = hit_count;
    }
}
