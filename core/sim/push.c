/* carom_world_push: the platform's steps, bringing the characters to rest, and then undoing or
 * recording it all. */
#include "sim/push_crowd.h"
#include "world/move.h"
#include "world/record.h"

enum { MAX_PARTS = 64 }; /* of a whole way, for the sake of its length */

static const dvec nowhere = {0, 0, 0};

carom_push_options carom_push_options_default(void)
{
    const carom_slide_options slide = carom_slide_options_default();
    return (carom_push_options){.max_slope = slide.max_slope, .mask = slide.mask};
}

/* ---- Coming to rest ---- */

static bool is_within_or_unsettled(const void *user, uint32_t slot)
{
    const crowd *crowd = user;
    uint32_t index = crowd_find_owner(crowd, slot);
    if (index == NOBODY) return crowd_is_within(crowd, slot);
    return crowd->characters[index].is_taken && !crowd->characters[index].is_settled;
}

static double depth_in_touched(mover *mover)
{
    const obstacles touched = mover_touched(mover);
    double depth = 0;
    for (size_t i = 0; i < touched.count; i++) {
        depth = greater(depth, -touched.list[i]->gap.distance);
    }
    return depth;
}

/* A leg along a curve ends a little off it, and a character may have made more room than its pusher
 * could use. This takes it back to what shoved it. */
static dvec closed_up(crowd *crowd, uint32_t index)
{
    const character *self = &crowd->characters[index];
    const dvec pos = crowd_pos(crowd, index);
    if (self->pressed_in_step != crowd->step || self->is_crushed) return pos;
    mover *mover = &crowd->among;
    crowd_begin(crowd, mover, crowd_is_within, index, pos, nowhere);
    double reach = mover->size / 64 + GROUND_REACH * mover->eps + 2 * self->skin;
    if (self->pusher != NOBODY) reach += crowd->characters[self->pusher].shortfall;
    double share;
    if (!self->is_pressed_at_hitbox) {
        const dvec back = dvec_scale(self->pressed, -reach);
        return mover_advance(mover, back, &share, NULL) ? mover->pos : pos;
    }

    /* Settling sees only its own shape, so the hitbox goes deep enough to outlast rounding. */
    crowd_begin_behind(crowd, index, self->pusher, crowd_pos(crowd, self->pusher), nowhere);
    if (!mover_advance(&crowd->behind, dvec_scale(self->pressed, reach), &share, NULL)) return pos;
    const double way = share * reach + crowd->behind.eps / 4 - depth_in_touched(&crowd->behind);
    mover_advance(mover, dvec_scale(self->pressed, -way), &share, NULL);
    return mover->pos;
}

/* Each rests on or against those that were taken before it, so that all of a stack or a row pair.
 */
static void settle(crowd *crowd, uint32_t index)
{
    mover *mover = &crowd->among;
    character *self = &crowd->characters[index];
    const dvec pos = crowd_pos(crowd, index);
    crowd_begin(crowd, mover, is_within_or_unsettled, index, closed_up(crowd, index), nowhere);
    mover->began_standing = self->is_rider;
    mover_lift_out(mover);
    support ground = mover_find_support(mover, GROUND_REACH);
    dvec settled = dvec_of(mover_settle(mover, &ground, mover->pos, nowhere));
    self->shortfall += dvec_length(dvec_sub(settled, pos));
    self->is_settled = true;
    crowd_put(crowd, index, settled);
}

/* ---- Steps ---- */

/* Within a step the characters go one at a time, so on a long one they could meet where they would
 * never have been at once. Returns how many parts the step just made needs to rule that out, within
 * reason. Riders alone need none, as they keep their distances. */
static int parts_needed(const crowd *crowd)
{
    const platform *platform = &crowd->platform;
    bool has_bystander = false;
    double most = 1;
    for (size_t i = 0; crowd->list_count > 1 && i < crowd->list_count; i++) {
        const character *next = &crowd->characters[(uint32_t)crowd->list[i]];
        const dvec pos = crowd_pos(crowd, (uint32_t)crowd->list[i]);
        const bounds box = world_bounds(crowd->world, next->slot);
        double width = INFINITY;
        for (int axis = 0; axis < crowd->world->dims; axis++) {
            width = lesser(width, (double)box.max[axis] - box.min[axis]);
        }
        double way = dvec_length(dvec_sub(platform_follow(platform, &platform->before, pos), pos));
        if (way > most * width) most = width > 0 ? way / width : INFINITY;
        has_bystander |= !next->is_rider;
    }
    return has_bystander ? (int)ceil(lesser(most, (double)MAX_PARTS / platform->step_count)) : 1;
}

static void follow_step(crowd *crowd)
{
    crowd->step++;
    crowd_carry(crowd);
    crowd_shove(crowd);
    crowd_catch_up(crowd);
}

static void take_step(crowd *crowd, int step)
{
    platform *platform = &crowd->platform;
    const double count = platform->step_count;
    platform_step(platform, (step + 1) / count);
    crowd_list_near(crowd);
    const int parts = parts_needed(crowd);
    if (parts == 1) {
        follow_step(crowd);
        return;
    }
    platform_step(platform, step / count);
    for (int part = 1; part <= parts && !crowd_has_failed(crowd); part++) {
        platform_step(platform, (step + (double)part / parts) / count);
        crowd_list_near(crowd);
        follow_step(crowd);
    }
}

static carom_status take_steps(crowd *crowd)
{
    if (crowd->platform.step_count == 0) {
        platform_step(&crowd->platform, 1);
        return context_check_work(crowd->context);
    }
    crowd_find_riders(crowd);
    for (int step = 0; step < crowd->platform.step_count && !crowd_has_failed(crowd); step++) {
        take_step(crowd, step);
    }
    for (uint32_t i = crowd->first_taken; !crowd_has_failed(crowd) && i != NOBODY;) {
        settle(crowd, i);
        i = crowd->characters[i].next;
    }
    return crowd->status;
}

/* ---- The outcome ---- */

static bool has_moved(const crowd *crowd, uint32_t index)
{
    return !dvec_is_zero(
        dvec_sub(crowd_pos(crowd, index), dvec_of(crowd->characters[index].start)));
}

static void undo(crowd *crowd)
{
    for (uint32_t i = 0; i < crowd->count; i++) {
        const character *next = &crowd->characters[i];
        if (has_moved(crowd, i)) world_shift(crowd->world, next->slot, next->start);
    }
    platform_put(&crowd->platform, crowd->platform.start);
}

/* The platform and then the characters that moved, as one record, so that a crash keeps all or
 * none.
 */
typedef struct effects {
    carom_id *ids;
    float *pos, *turns;
    size_t count;
} effects;

static void add_effect(effects *effects, const carom_world *world, uint32_t slot)
{
    const body moved = world_body(world, slot);
    const size_t at = effects->count++;
    const size_t width = rotation_width(world->dims);
    effects->ids[at] = moved.core.id;
    vec_to_column(moved.pos, effects->pos + at * (size_t)world->dims, world->dims);
    for (size_t i = 0; i < width; i++)
        effects->turns[at * width + i] = moved.form.rotation.parts[i];
}

static carom_status report(crowd *crowd, scratch *returned, bool block, effects *effects,
                           carom_push *result)
{
    const size_t dims = (size_t)crowd->world->dims;
    crowd_clear_list(crowd);
    for (uint32_t i = 0; i < crowd->count; i++) {
        if (has_moved(crowd, i) || crowd->characters[i].is_crushed) crowd_list(crowd, i);
    }
    crowd_sort_list(crowd);
    TRY(crowd->status);
    const size_t most = crowd->list_count + 1;
    effects->ids = scratch_alloc(returned, most, sizeof(carom_id));
    effects->pos = scratch_alloc(returned, most, dims * sizeof(float));
    effects->turns = scratch_alloc(returned, most, sizeof(body_rotation));
    carom_id *crushed = scratch_alloc(returned, most, sizeof(carom_id));
    if (!effects->ids || !effects->pos || !effects->turns || !crushed) {
        return context_out_of_memory(crowd->context);
    }

    size_t crushed_count = 0;
    add_effect(effects, crowd->world, crowd->platform.root);
    for (size_t i = 0; i < crowd->list_count; i++) {
        const character *next = &crowd->characters[(uint32_t)crowd->list[i]];
        if (has_moved(crowd, (uint32_t)crowd->list[i]))
            add_effect(effects, crowd->world, next->slot);
        if (next->is_crushed) crushed[crushed_count++] = next->id;
    }
    const bool blocked = block && crushed_count > 0;
    const size_t moved_count = blocked ? 0 : effects->count - 1;
    *result = (carom_push){
        {effects->ids + 1, moved_count}, effects->pos + dims, {crushed, crushed_count}, blocked};
    return context_reserve_result(crowd->context, (moved_count * (1 + dims) + crushed_count) * 4);
}

carom_status carom_world_push(carom_context *context, carom_world *world, carom_id id,
                              const float *pos, const float *turn,
                              const carom_push_options *options, carom_push *result)
{
    const carom_push_options chosen = options ? *options : carom_push_options_default();
    SCRATCH_SCOPE(working, context);
    RESULT_SCOPE(returned, context);
    crowd crowd; /* too large to clear */
    TRY(platform_open(&crowd.platform, working, world, (carom_moves){1, &id, pos, turn}));
    TRY(crowd_open(&crowd, working, &chosen));

    effects effects = {0};
    carom_push outcome = {0};
    carom_status status = take_steps(&crowd);
    if (status == CAROM_OK) status = report(&crowd, returned, chosen.block, &effects, &outcome);
    if (status != CAROM_OK || outcome.blocked) {
        undo(&crowd);
    } else {
        const float *turns = turn ? effects.turns : NULL;
        record_move(world, (carom_moves){effects.count, effects.ids, effects.pos, turns}, 0);
    }
    world_settle(world);
    world_count_wide_finds(world, crowd.among.scene.wide_finds + crowd.against.scene.wide_finds);
    if (status == CAROM_OK) *result = outcome;
    return status;
}
