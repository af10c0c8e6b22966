/* The whole move, and how a mover that has walked off the ground is brought back to it. */
#include "sim/slide_mover.h"

enum { MOVES_AHEAD = 16 };

/* Where a copy of the mover would land, if it made the same move up to `moves` times. */
static foothold landing_of(mover copy, dvec delta, int moves)
{
    foothold landing = {.found = false};
    while (moves-- > 0 && !landing.found) landing = mover_travel(&copy, delta, UNTIL_LANDED);
    return landing;
}

static bool is_ahead(const mover *mover, dvec pos, dvec other, dvec delta)
{
    return dvec_dot(dvec_sub(pos, other), level_part(delta, mover->gait.up)) > 0;
}

static bool stand_at(mover *mover, dvec pos, surface *ground)
{
    const dvec start = mover->pos;
    mover_put(mover, pos);
    if (mover_find_ground(mover, ground)) return true;
    mover_put(mover, start);
    return false;
}

/* The way down may lead back along something steep, such as the edge of the next stair, though
 * not as far as the move's `origin`. It never leads on, which would hurry the mover down a bank. */
static bool snap_to_ground(mover *mover, dvec origin, dvec delta, surface *ground)
{
    const dvec start = mover->pos;
    if (!mover_lower(mover, mover->gait.snap)) return false;
    if (mover_find_ground(mover, ground)) return true;
    mover_put(mover, start);
    foothold landing = landing_of(*mover, dvec_scale(mover->gait.up, -mover->gait.snap), 1);
    return landing.found && is_ahead(mover, start, landing.pos, delta) &&
           is_ahead(mover, landing.pos, origin, delta) && stand_at(mover, landing.pos, ground);
}

/* In 3D a walk beside a bank can run out of ground, and the bank then slides the mover back to
 * where it has already been, over and over. So it only leaves the ground to land further on. */
static bool keep_to_ground(mover *mover, dvec delta, const foothold *last, surface *ground)
{
    bool falls = dvec_dot(delta, mover->gait.up) < 0;
    if (mover->placed.dims == 2 || !last->found || !falls) return false;
    foothold landing = landing_of(*mover, delta, MOVES_AHEAD);
    return landing.found && !is_ahead(mover, landing.pos, last->pos, delta) &&
           stand_at(mover, last->pos, ground);
}

void mover_slide(mover *mover, dvec delta, carom_slide *result)
{
    const move_options *gait = &mover->gait;
    *result = (carom_slide){.ground.id = CAROM_NONE, .stuck = !mover_push_out(mover)};
    mover->hit_count = 0;
    if (!result->stuck) {
        bool snaps = gait->snap > 0 && !is_rising(gait, delta) && mover_starts_on_ground(mover);
        const dvec origin = mover->pos;
        foothold last = mover_travel(mover, delta, UNTIL_DONE);
        surface ground;
        if (mover_find_ground(mover, &ground) ||
            (snaps && snap_to_ground(mover, origin, delta, &ground)) ||
            keep_to_ground(mover, delta, &last, &ground)) {
            result->ground = (carom_slide_hit){ground.id, dvec_round(ground.normal)};
        }
    }
    result->pos = dvec_round(mover->pos);
    result->hit_count = mover->hit_count;
}
