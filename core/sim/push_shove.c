/* Getting out of the way of a pusher, which is the platform or another character.
 *
 * Seen from the pusher it is the character that moves, so two casts tell what happens next: one
 * against the pusher, by their relative motion, and one among everything else. Leg by leg, the
 * character takes the shortest way that keeps it ahead of the pusher's surfaces and out of the
 * others. Where there is no such way, it is jammed. No speed is too great for this.
 *
 * A hitbox that sticks out of the character blocks another character, and may have any shape. So
 * for those a third cast takes the pusher the opposite way. */
#include "sim/push_crowd.h"

enum {
    MAX_LIMITS = 12,
    MAX_STALLS = 2 * MAX_LIMITS, /* legs in a row that get nowhere */
    MAX_LEGS = 1 << 15,
    MAX_YIELDS = 16, /* by one character in a round, which keeps a crowd's cost polynomial */
    MAX_PARDONS = 3,
    MAX_RETRIES = 8,

    /* A wedge so narrow that it would spit a character out this many times faster than it closes
     * holds it. That is about a degree. */
    MOST_LEVERAGE = 64,
};

static const dvec nowhere = {0, 0, 0};

/* A surface that the character touches. */
typedef struct limit {
    dvec normal;
    bool is_pushers;
    bool is_flat;   /* it stays in touch to the end of a face; a curve parts from it at once */
    bool at_hitbox; /* the pusher's, where it touches one of the character's descendants */
} limit;

typedef struct leg {
    dvec way;     /* the character's, for all the rest of the pusher's */
    double share; /* of both */
    bool is_stopped;
    bool has_limit; /* not at the lip of a seam, */
    dvec lift;      /* over which it has been lifted */
    limit limit;
    double reach; /* how far it takes the character, over the world or the pusher */
} leg;

/* One character's part. While it waits for another to make room, that one's is next on the crowd's
 * stack, since a long row would be too deep for the thread's. */
typedef struct shove {
    uint32_t index, pusher;
    dvec pos;
    dvec rest;     /* of the pusher's way */
    dvec beyond;   /* from where that way ends, to where the pusher stands in the world */
    double stride; /* the longest leg to try next */
    double eps, size;
    limit limits[MAX_LIMITS];
    int limit_count;
    int retries; /* since it last got further */
    int legs, stalls, pardons;

    leg leg;          /* the one that is planned */
    bool is_clearing; /* that leg, of other characters */
    uint32_t cleared; /* who last made room for it, or NOBODY */
} shove;

typedef enum outcome { OUTCOME_CLEAR, OUTCOME_JAMMED, OUTCOME_WAITS } outcome;

/* ---- Who is met ---- */

static bool is_not_pusher(const void *user, uint32_t slot)
{
    const crowd *crowd = user;
    if (crowd->pusher == NOBODY) return !platform_has(&crowd->platform, slot);
    return crowd_root_of(crowd, slot) != crowd->characters[crowd->pusher].slot;
}

/* A hitbox makes room by going with its character. */
static bool may_yield(const crowd *crowd, uint32_t slot)
{
    slot = crowd_root_of(crowd, slot);
    uint32_t index = crowd_find(crowd, slot);
    if (index == NOBODY) return crowd_admits(crowd, slot);
    const character *other = &crowd->characters[index];
    return !other->is_busy && !other->is_crushed &&
           (other->round != crowd->round || other->yields < MAX_YIELDS);
}

static bool is_within_or_yields(const void *user, uint32_t slot)
{
    return crowd_is_within(user, slot) || may_yield(user, slot);
}

/* ---- Planning a leg ---- */

static bool find_way(const shove *shove, dvec *way)
{
    half_space spaces[MAX_LIMITS];
    for (int i = 0; i < shove->limit_count; i++) {
        const limit *next = &shove->limits[i];
        spaces[i] =
            (half_space){next->normal, next->is_pushers ? dvec_dot(next->normal, shove->rest) : 0};
    }
    double length = dvec_length(shove->rest);
    *way = nowhere;
    return nearest_within(spaces, shove->limit_count, length * 0x1p-36, way) &&
           dvec_length(*way) <= MOST_LEVERAGE * length;
}

/* Shortens the leg to where the mover is stopped, if it is. `way` is the mover's for a share of 1.
 */
static bool cast_leg(mover *mover, dvec way, bool is_pushers, leg *leg, surface *met)
{
    const dvec start = mover->pos;
    double share;
    if (!mover_advance(mover, dvec_scale(way, leg->share), &share, met)) return false;
    leg->share *= share;
    leg->is_stopped = true;
    leg->has_limit = met->id != CAROM_NONE;
    leg->lift = dvec_sub(mover->pos, dvec_along(start, way, leg->share));
    bool is_flat = met->is_face || convex_has_face(&mover->convex, dvec_scale(met->normal, -1));
    leg->limit = (limit){met->normal, is_pushers, is_flat, false};
    return true;
}

/* Its way over the pusher. What is only the rounding of doubles has no direction to cast in. */
static dvec slip_of(const shove *shove, const leg *leg)
{
    dvec slip = dvec_sub(leg->way, shove->rest);
    return dvec_magnitude(slip) > 0x1p-26 * dvec_magnitude(shove->rest) ? slip : nowhere;
}

static dvec relative_pos(const shove *shove)
{
    return dvec_add(dvec_add(shove->pos, shove->rest), shove->beyond);
}

static bool has_hitboxes(const crowd *crowd, const shove *shove)
{
    const uint32_t slot = crowd->characters[shove->index].slot;
    return shove->pusher != NOBODY && world_cores(crowd->world)[slot].flags & BODY_PARENT;
}

/* The pusher's place, as seen from the character where that stands in the world. */
static dvec pushers_pos(const crowd *crowd, const shove *shove)
{
    dvec ahead = dvec_sub(relative_pos(shove), crowd_pos(crowd, shove->index));
    return dvec_sub(crowd_pos(crowd, shove->pusher), ahead);
}

static void cast_at_hitboxes(crowd *crowd, const shove *shove, dvec slip, leg *leg)
{
    surface met;
    const dvec way = dvec_scale(slip, -1);
    crowd_begin_behind(crowd, shove->index, shove->pusher, pushers_pos(crowd, shove),
                       dvec_scale(way, leg->share));
    if (!cast_leg(&crowd->behind, way, true, leg, &met)) return;
    leg->lift = dvec_scale(leg->lift, -1);
    leg->limit.normal = dvec_scale(leg->limit.normal, -1);
    leg->limit.at_hitbox = true;
}

static double contact_eps(mover *mover)
{
    obstacles touched = mover_touched(mover);
    double eps = mover->eps;
    for (size_t i = 0; i < touched.count; i++) eps = greater(eps, touched.list[i]->blocker->eps);
    return eps;
}

/* Whether the surface is still within `leeway` once the character has slipped this far along it. */
static bool is_still_near(crowd *crowd, const shove *shove, const limit *limit, dvec slipped,
                          double leeway)
{
    mover *mover = limit->is_pushers ? &crowd->against : &crowd->among;
    dvec pos = dvec_add(limit->is_pushers ? relative_pos(shove) : shove->pos, slipped);
    if (limit->at_hitbox) {
        mover = &crowd->behind;
        pos = dvec_sub(pushers_pos(crowd, shove), slipped);
    }
    mover_put(mover, pos);
    double share;
    dvec toward = dvec_scale(limit->normal, limit->at_hitbox ? leeway : -leeway);
    return mover_advance(mover, toward, &share, NULL);
}

/* Whether the leg runs on well past the end of a surface that shaped it. */
static bool overshoots(crowd *crowd, const shove *shove, const leg *leg)
{
    for (int i = 0; i < shove->limit_count; i++) {
        const limit *next = &shove->limits[i];
        mover *mover = next->is_pushers ? &crowd->against : &crowd->among;
        dvec slip = next->is_pushers ? slip_of(shove, leg) : leg->way;
        double length = dvec_length(slip);
        if (length * leg->share <= shove->eps) continue;
        if (dvec_dot(slip, next->normal) > RELATIVE_EPS * length) continue;
        double eps = greater(shove->eps, mover->eps);
        double leeway = greater(next->is_flat ? 0 : mover->size / 256, 2 * eps);
        if (leg->reach <= 4 * leeway) continue;

        /* One long slip could cross a gap in the surface, which would have let the character go. */
        if (length * leg->share > greater(mover->size / 2, length / 16)) return true;
        if (!is_still_near(crowd, shove, next, dvec_scale(slip, leg->share), leeway)) return true;
    }
    return false;
}

/* Sets how far the leg goes, as if all who may yield had done so. */
static void plan_leg(crowd *crowd, shove *shove, leg *leg)
{
    const dvec slip = slip_of(shove, leg);
    const double whole = greater(dvec_length(leg->way), dvec_length(slip));
    const bool moves = !dvec_is_zero(leg->way);
    double tried = moves ? lesser(shove->stride / whole, 1) : 1;
    crowd->pusher = shove->pusher;
    crowd_begin(crowd, &crowd->against, is_not_pusher, shove->index, relative_pos(shove),
                dvec_scale(slip, tried));
    if (moves) {
        crowd_begin(crowd, &crowd->among, is_within_or_yields, shove->index, shove->pos,
                    dvec_scale(leg->way, tried));
    }
    shove->eps = contact_eps(&crowd->against);
    shove->size = crowd->against.size;
    for (;;) {
        surface met;
        leg->share = tried;
        leg->is_stopped = false;
        cast_leg(&crowd->against, slip, true, leg, &met);
        if (has_hitboxes(crowd, shove)) cast_at_hitboxes(crowd, shove, slip, leg);
        if (moves) cast_leg(&crowd->among, leg->way, false, leg, &met);
        leg->reach = leg->share * whole;
        if (!moves || crowd_has_failed(crowd) || !overshoots(crowd, shove, leg)) break;
        tried = leg->share / 2;
        shove->stride = tried * whole;
        mover_put(&crowd->against, relative_pos(shove));
        mover_put(&crowd->among, shove->pos);
    }
    if (moves && !leg->is_stopped) shove->stride *= 2;
}

/* ---- Making room ---- */

/* Returns the next character that should make room on the planned leg. When there is none, the leg
 * has been shortened to the first that did not. */
static uint32_t clear_leg(crowd *crowd, shove *shove)
{
    mover *mover = &crowd->among;
    leg *planned = &shove->leg;
    leg tried = *planned;
    surface met;
    crowd_begin(crowd, mover, crowd_is_within, shove->index, shove->pos,
                dvec_scale(planned->way, planned->share));
    if (!cast_leg(mover, tried.way, false, &tried, &met)) return NOBODY;
    double shortfall = (planned->share - tried.share) * dvec_length(tried.way);
    uint32_t other = crowd_find_owner(crowd, met.slot);
    bool has_yielded = other != NOBODY && other == shove->cleared;

    /* Rounding has moved one that made just enough room. */
    if (has_yielded && shortfall <= mover->eps) return NOBODY;
    if (!has_yielded && tried.has_limit && may_yield(crowd, met.slot)) {
        other = crowd_admit(crowd, crowd_root_of(crowd, met.slot));
        crowd_put(crowd, shove->index, shove->pos);
        return other;
    }
    if (shortfall <= mover->eps / 1024 && planned->is_stopped) return NOBODY;
    character *self = &crowd->characters[shove->index];
    self->shortfall = greater(self->shortfall, shortfall);
    tried.reach *= tried.share / planned->share;

    /* After headway, the other is asked afresh before it counts as a wall. */
    tried.has_limit &= other == NOBODY || tried.reach <= 2 * shove->eps;
    *planned = tried;
    return NOBODY;
}

/* ---- One character ---- */

static void note_pressure(crowd *crowd, const shove *shove)
{
    crowd_take(crowd, shove->index);
    character *self = &crowd->characters[shove->index];
    for (int i = 0; i < shove->limit_count; i++) {
        if (!shove->limits[i].is_pushers) continue;
        self->pressed = shove->limits[i].normal;
        self->pusher = shove->pusher;
        self->pressed_in_step = crowd->step;
        self->is_pressed_at_hitbox = shove->limits[i].at_hitbox;
    }
}

/* Returns whether it has got anywhere. */
static bool take_leg(shove *shove, const leg *leg)
{
    shove->pos = dvec_along(shove->pos, leg->way, leg->share);
    shove->rest = dvec_scale(shove->rest, 1 - leg->share);
    bool has_gone_on = leg->reach > 2 * shove->eps;
    if (has_gone_on) shove->limit_count = 0;
    if (!leg->is_stopped) return has_gone_on;
    if (leg->limit.is_pushers) {
        shove->rest = dvec_add(shove->rest, leg->lift);
    } else {
        shove->pos = dvec_add(shove->pos, leg->lift);
        shove->rest = dvec_sub(shove->rest, leg->lift);
    }
    if (leg->has_limit && shove->limit_count < MAX_LIMITS) {
        shove->limits[shove->limit_count++] = leg->limit;
    }
    return has_gone_on;
}

/* A platform that would go no more than eps further in only touches, as at an exact fit. If so,
 * this takes that much off the rest of its way. */
static bool pardon(shove *shove)
{
    for (int i = 0; i < shove->limit_count; i++) {
        const limit *next = &shove->limits[i];
        double depth = next->is_pushers ? greater(dvec_dot(next->normal, shove->rest), 0) : 0;
        if (depth > shove->eps) return false;
        shove->rest = dvec_along(shove->rest, next->normal, -depth);
        shove->beyond = dvec_along(shove->beyond, next->normal, depth);
    }
    shove->limit_count = 0;
    return true;
}

/* A crowd may only have run out of yields. While it still gives, the platform asks again, for less.
 */
static bool retry(crowd *crowd, shove *shove)
{
    if (!crowd->has_given || shove->retries++ == MAX_RETRIES) return false;
    crowd->has_given = false;
    crowd->round++;
    shove->stride = greater(lesser(shove->stride, shove->size / 8) / 2, 8 * shove->eps);
    shove->limit_count = 0;
    return true;
}

/* Goes on until it is done, or waits for the character that is `asked` to make room. */
static outcome follow_legs(crowd *crowd, shove *shove, uint32_t *asked)
{
    const bool by_platform = shove->pusher == NOBODY;
    leg *leg = &shove->leg;
    for (; shove->legs < MAX_LEGS && !crowd_has_failed(crowd); shove->legs++) {
        if (!shove->is_clearing) {
            if (dvec_is_zero(shove->rest)) return OUTCOME_CLEAR;
            if (shove->stalls == MAX_STALLS || !find_way(shove, &leg->way)) {
                shove->stalls = 0;
                if (!by_platform) return OUTCOME_JAMMED;
                if (retry(crowd, shove)) continue;
                if (!pardon(shove)) return OUTCOME_JAMMED;
                if (++shove->pardons == MAX_PARDONS || dvec_length(shove->rest) <= shove->eps / 16)
                    return OUTCOME_CLEAR;
                continue;
            }
            plan_leg(crowd, shove, leg);
            shove->is_clearing = !dvec_is_zero(leg->way) && leg->share > 0;
            shove->cleared = NOBODY;
            if (shove->is_clearing) note_pressure(crowd, shove);
        }
        const bool moves = shove->is_clearing;
        *asked = moves ? clear_leg(crowd, shove) : NOBODY;
        if (*asked != NOBODY) return OUTCOME_WAITS;
        shove->is_clearing = false;
        shove->stalls = take_leg(shove, leg) ? 0 : shove->stalls + 1;
        if (shove->stalls > 0 || !moves) continue;
        crowd->has_given |= !by_platform;
        crowd->round += by_platform;
        shove->retries = 0;
    }
    return OUTCOME_JAMMED;
}

/* Puts a shove at this depth of the stack, which may move. The platform has already gone its `way`,
 * but a character stands at the start of it. */
static bool begin_shove(crowd *crowd, size_t depth, uint32_t index, uint32_t pusher, dvec way)
{
    if (crowd_has_failed(crowd)) return false;
    if (depth >= CAROM_MAX_PUSHED_ROW) {
        crowd->status = context_fail(crowd->context, CAROM_TOO_LARGE,
                                     "the platform would shove a row of more than %d characters",
                                     CAROM_MAX_PUSHED_ROW);
        return false;
    }
    shove *stack = scratch_reserve(crowd->memory.shoves, depth + 1, sizeof *stack);
    if (!stack) {
        crowd->status = context_out_of_memory(crowd->context);
        return false;
    }
    stack[depth] = (shove){.index = index,
                           .pusher = pusher,
                           .pos = crowd_pos(crowd, index),
                           .rest = way,
                           .beyond = pusher == NOBODY ? nowhere : dvec_scale(way, -1),
                           .stride = INFINITY};
    character *self = &crowd->characters[index];
    self->is_busy = true;
    if (pusher == NOBODY) return true;
    self->yields = self->round == crowd->round ? self->yields + 1 : 1;
    self->round = crowd->round;
    return true;
}

static void end_shove(crowd *crowd, const shove *shove)
{
    const uint32_t index = shove->index;
    crowd->characters[index].is_busy = false;
    if (!dvec_is_zero(dvec_sub(shove->pos, crowd_pos(crowd, index)))) crowd_take(crowd, index);
    crowd_put(crowd, index, shove->pos);
}

/* Returns whether this one got clear of the platform. */
static bool shove_character(crowd *crowd, uint32_t index, dvec way)
{
    size_t depth = 0;
    for (bool goes_on = begin_shove(crowd, 0, index, NOBODY, way); goes_on;) {
        shove *top = (shove *)scratch_data(crowd->memory.shoves) + depth;
        uint32_t asked;
        const outcome outcome = follow_legs(crowd, top, &asked);
        if (outcome == OUTCOME_WAITS) {
            const dvec whole = dvec_scale(top->leg.way, top->leg.share);
            goes_on = begin_shove(crowd, ++depth, asked, top->index, whole);
            continue;
        }
        end_shove(crowd, top);
        if (depth-- == 0) return outcome == OUTCOME_CLEAR;

        /* One that has failed to make room is not asked again in this round. */
        if (outcome == OUTCOME_JAMMED) crowd->characters[top->index].yields = MAX_YIELDS;
        top[-1].cleared = outcome == OUTCOME_CLEAR ? top->index : NOBODY;
    }
    return false;
}

/* ---- All that the platform has run into ---- */

/* What a turn has put inside a one-way face is still on the side that it was. */
static void lift_over_one_way(mover *mover, double most)
{
    for (int round = 0; round < MAX_LIMITS; round++) {
        obstacles touched = mover_touched(mover);
        gap deepest = {nowhere, -mover->eps / 2};
        for (size_t i = 0; i < touched.count; i++) {
            const obstacle *next = touched.list[i];
            bool is_above = is_one_way_top(next);
            double least = -most - mover_pair_eps(mover, next->blocker);
            if (is_above && next->gap.distance >= least && next->gap.distance < deepest.distance) {
                deepest = next->gap;
            }
        }
        if (dvec_is_zero(deepest.normal)) return;
        mover_put(mover, dvec_along(mover->pos, deepest.normal, -deepest.distance));
    }
}

/* Whether the platform has run into one at `pos` in this step, and if so after what share of it. */
static bool is_run_into_at(crowd *crowd, uint32_t index, dvec pos, double *share)
{
    const platform *platform = &crowd->platform;
    mover *mover = &crowd->against;
    character *self = &crowd->characters[index];
    const dvec before = self->is_rider ? dvec_of(self->before) : pos;
    dvec from = platform_follow(platform, &platform->before, before);
    crowd->pusher = NOBODY;
    crowd_begin(crowd, mover, is_not_pusher, index, from, dvec_sub(pos, from));
    if (platform->step_turn > 0) {
        /* Its shape may lie off its `pos`, and is disturbed least by a turn about its middle. */
        dvec middle = dvec_scale(dvec_add(mover->convex.low, mover->convex.high), 0.5);
        from = platform_follow(platform, &platform->before, dvec_add(before, middle));
        mover_put(mover, dvec_sub(from, middle));
        lift_over_one_way(mover, platform->step_turn * mover->size);
    }
    self->is_crushed = !mover_push_out(mover);
    self->swept_from = mover->pos;
    return !self->is_crushed && mover_advance(mover, dvec_sub(pos, mover->pos), share, NULL);
}

static bool is_run_into(crowd *crowd, uint32_t index, double *share)
{
    const character *self = &crowd->characters[index];
    const bool goes_along = self->is_rider && !self->is_held && crowd->platform.step_turn == 0;
    if (self->is_crushed || goes_along) return false;
    const dvec pos = crowd_pos(crowd, index);
    const bool is_met = is_run_into_at(crowd, index, pos, share);
    if (LIKELY(self->skin == 0) || self->is_rider) return is_met;

    /* One with no thickness lies in its floor, where it would slip under a door that is flush with
     * that, or be crushed by it. So it is met, and shoved, where it stands off the floor. */
    crowd_begin(crowd, &crowd->among, crowd_is_of_platform, index, pos, nowhere);
    const dvec raised = dvec_of(dvec_round(crowd->among.pos));
    if (!is_run_into_at(crowd, index, raised, share)) return false;
    crowd_take(crowd, index);
    crowd_put(crowd, index, raised);
    return true;
}

/* Keeps on the list those that it has run into, the first first, and else by id. */
static void list_run_into(crowd *crowd)
{
    size_t count = 0;
    for (size_t i = 0; i < crowd->list_count && !crowd_has_failed(crowd); i++) {
        uint32_t index = (uint32_t)crowd->list[i];
        double share;
        if (!is_run_into(crowd, index, &share)) continue;
        crowd->characters[index].awaits_shove = true;
        crowd->list[count++] = (uint64_t)(share * UINT32_MAX) << 32 | crowd->characters[index].id;
    }
    crowd->list_count = count;
    crowd_sort_list(crowd);
}

void crowd_shove(crowd *crowd)
{
    list_run_into(crowd);
    for (size_t i = 0; i < crowd->list_count && !crowd_has_failed(crowd); i++) {
        uint32_t index = crowd_find(crowd, world_find(crowd->world, (carom_id)crowd->list[i]));
        dvec way = dvec_sub(crowd->characters[index].swept_from, crowd_pos(crowd, index));
        crowd->round++;
        crowd->has_given = false;
        bool is_clear = shove_character(crowd, index, way);
        crowd->characters[index].is_crushed = !is_clear;
        crowd->characters[index].awaits_shove = false;
    }
}
