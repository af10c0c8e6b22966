/* The whole move of one body, and the velocity that is left after it. */
#include "sim/slide_mover.h"

#define HALF_TURN 3.141592653589793

carom_status mover_open(mover *mover, scratch *memory, const carom_world *world,
                        const carom_slide_options *options)
{
    carom_context *context = memory->context;
    TRY(check_vec(context, "up", options->up, world->dims));
    TRY(check_not_negative(context, "max_slope", options->max_slope));
    if (options->max_slope > (float)HALF_TURN) {
        return context_fail(context, CAROM_BAD_ARGS, "max_slope must be radians up to pi, got %g",
                            (double)options->max_slope);
    }
    TRY(check_not_negative(context, "step_height", options->step_height));
    TRY(check_not_negative(context, "snap", options->snap));

    dvec up = dvec_unit(dvec_of(vec_in_dims(options->up, world->dims)));
    mover->options = dvec_is_zero(up) ? (move_options){.drop = options->drop}
                                      : (move_options){up, options->max_slope, options->step_height,
                                                       options->snap, options->drop};
    mover->work = &context->work;
    mover->stamp = 0;
    mover->touched_stamp = 0;
    carom_filter filter = {options->mask, false, options->exclude, options->exclude_count};
    return scene_open(&mover->scene, memory, world, &filter);
}

static void snap_to_ground(mover *mover, support *ground)
{
    const dvec start = mover->pos;
    double share;
    dvec down = dvec_scale(mover->options.up, -(mover->options.snap + mover->eps));
    if (mover_advance(mover, down, &share, NULL)) *ground = mover_find_support(mover, GROUND_REACH);
    if (ground->footing == FOOTING_NONE) mover_put(mover, start);
}

move_result mover_slide(mover *mover, dvec delta)
{
    const move_options *options = &mover->options;
    move_result result = {.pos = dvec_round(mover->skin > 0 ? mover->began : mover->pos)};
    result.stuck = !mover_push_out(mover);
    result.ground.surface = (surface){.id = CAROM_NONE, .part = CAROM_NONE};
    if (result.stuck) return result;

    const dvec start = mover->pos;
    const bool rising = is_rising(delta, options->up);
    result.ground = mover_take_footing(mover, rising);
    foothold last = mover_travel(mover, delta, &result.ground);
    result.landed = last.support.footing != FOOTING_NONE;
    if (result.landed && result.ground.footing == FOOTING_NONE && options->snap > 0) {
        snap_to_ground(mover, &result.ground);
    }
    if (result.landed && result.ground.footing == FOOTING_NONE) {
        mover_keep_to_ground(mover, delta, &last, &result.ground);
    }
    if (mover_lift_out(mover) && result.ground.footing != FOOTING_NONE) {
        support ground = mover_find_support(mover, GROUND_REACH);
        if (ground.footing != FOOTING_NONE) result.ground = ground;
    }
    mover->carried_eps = mover->eps; /* the next move will know nothing of it */

    dvec down = dvec_is_zero(options->up) ? dvec_unit(delta) : dvec_scale(options->up, -1);
    if (options->drop) {
        if (dvec_dot(delta, down) > 0) mover_drop_through(mover, down);
    } else if (result.ground.footing == FOOTING_NONE) {
        mover_leave_inner_face(mover, rising);
    }
    result.pos = mover_settle(mover, &result.ground, start, delta);
    return result;
}

dvec mover_kept_velocity(const mover *mover, const move_result *result, dvec velocity)
{
    const dvec up = mover->options.up;
    planes walls;
    walls.count = 0;
    for (size_t i = 0; i < mover->hit_count; i++) {
        dvec normal = mover->hits[i].normal;
        if (!mover_is_ground(mover, normal)) planes_add(&walls, normal);
    }
    if (dvec_is_zero(up)) return planes_clip(&walls, velocity);
    if (result->ground.footing != FOOTING_NONE && !is_rising(velocity, up)) {
        planes no_slope;
        no_slope.count = 0;
        return planes_clip_on_ground(&walls, &no_slope, level_part(velocity, up), up);
    }
    dvec kept =
        planes_clip_in_air(&walls, result->landed ? level_part(velocity, up) : velocity, up);
    double speed = dvec_length(kept);
    double most = dvec_length(velocity);
    return speed > most ? dvec_scale(kept, most / speed) : kept;
}
