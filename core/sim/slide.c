/* carom_world_slide: checking, moving the bodies in turn, and undoing it all if the call fails. */
#include "sim/slide_mover.h"
#include "world/move.h"

/* Rounding its corners tilts a slope, so one that is slightly too steep is still ground. These
 * bound the allowance, in radians. */
#define LEAST_SLOPE_SLACK 0x1p-14
#define MOST_SLOPE_SLACK 0x1p-6

#define QUARTER_TURN 1.5707963267948966

enum { MOVER_WORK = 64 };

carom_slide_options carom_slide_options_default(void)
{
    return (carom_slide_options){
        .max_slope = (float)(QUARTER_TURN / 2), .apply = true, .mask = UINT32_MAX};
}

static carom_status make_move_options(carom_context *context, const carom_slide_options *options,
                                      int dims, move_options *gait)
{
    TRY(check_vec(context, "up", options->up, dims));
    TRY(check_not_negative(context, "max_slope", options->max_slope));
    if (options->max_slope > (float)(2 * QUARTER_TURN)) {
        return context_fail(context, CAROM_BAD_ARGS, "max_slope must be radians up to pi, got %g",
                            (double)options->max_slope);
    }
    TRY(check_not_negative(context, "step_height", options->step_height));
    TRY(check_not_negative(context, "snap", options->snap));
    *gait = (struct move_options){.up = dvec_unit(dvec_of(vec_in_dims(options->up, dims)))};
    if (dvec_is_zero(gait->up)) return CAROM_OK;
    gait->max_slope = options->max_slope;
    gait->step_height = options->step_height;
    gait->snap = options->snap;
    return CAROM_OK;
}

/* The tilt grows with the distance from the origin, and is reckoned for a face as long as the mover
 * is. However steep a slope is allowed, a wall is never ground. */
static double least_level_for(const move_options *gait, const placed_shape *mover)
{
    if (dvec_is_zero(gait->up)) return 1;
    double size = dvec_magnitude(dvec_sub(dvec_of(mover->box.max), dvec_of(mover->box.min)));
    double tilt = size > 0 ? placed_shape_eps(mover) / (4 * size) : 0;
    double slack = lesser(greater(tilt, LEAST_SLOPE_SLACK), MOST_SLOPE_SLACK);
    return direction_of_angle(lesser(gait->max_slope + slack, QUARTER_TURN - slack)).x;
}

static carom_status find_mover(carom_context *context, const carom_world *world, carom_id id,
                               bool skip_missing, uint32_t *slot)
{
    *slot = world_find(world, id);
    if (*slot == NO_SLOT) return skip_missing ? CAROM_OK : fail_unknown_id(context, id);
    const body_core *core = &world_cores(world)[*slot];
    carom_shape_type type = body_type(core);
    if (!shape_is(type, SHAPE_SLIDES)) {
        return context_fail(
            context, CAROM_BAD_ARGS,
            "id %u must have a box, circle, sphere or capsule as its shape to slide", (unsigned)id);
    }
    if (!(core->flags & BODY_CHILD)) return CAROM_OK;
    return context_fail(context, CAROM_BAD_ARGS, "id %u must have no parent to slide",
                        (unsigned)id);
}

/* One call. Its arrays have an entry for each id. */
typedef struct slide_batch {
    carom_world *world;
    scene scene;
    mover mover;
    uint32_t *slots;
    carom_vec3 *starts;
    carom_slide *results;
    size_t count;
    scratch_array hits; /* of all so far */
    size_t hit_count;
} slide_batch;

static void begin_mover(slide_batch *call, uint32_t slot, dvec delta)
{
    mover *mover = &call->mover;
    const placed_shape *placed = &mover->placed;
    view_placed_shape(&call->world->now, slot, mover->work, &mover->placed);
    mover->pos = placed->place.origin;
    mover->radius = 0;
    double reach = dvec_length(delta) + greater(mover->gait.step_height, mover->gait.snap);
    scene_begin(&call->scene, slot, &placed->box, reach + 16 * placed_shape_eps(placed));
    mover_thicken(mover, delta);
    mover->radius =
        placed->stretched ? placed->radius * least_scale(&placed->place) : placed->world_radius;
    mover->gait.least_level = least_level_for(&mover->gait, placed);
}

static size_t result_size(size_t count, size_t hit_count)
{
    return count * sizeof(carom_slide) + hit_count * sizeof(carom_slide_hit);
}

static carom_status keep_hits(carom_context *context, slide_batch *call)
{
    const mover *mover = &call->mover;
    size_t total = call->hit_count + mover->hit_count;
    TRY(context_check_result(context, result_size(call->count, total)));
    carom_slide_hit *hits = scratch_reserve(call->hits, total, sizeof *hits);
    if (!hits) return context_out_of_memory(context);
    for (size_t i = 0; i < mover->hit_count; i++) hits[call->hit_count++] = mover->hits[i];
    return CAROM_OK;
}

/* Works out one result, and changes nothing. */
static carom_status slide_one(carom_context *context, slide_batch *call, size_t index, dvec delta)
{
    carom_slide *result = &call->results[index];
    uint32_t slot = call->slots[index];
    begin_mover(call, slot, delta);
    mover_slide(&call->mover, delta, result);
    TRY(call->scene.status);
    work_spend(&context->work, MOVER_WORK);
    TRY(context_check_work(context));
    if (!(dvec_magnitude(dvec_of(result->pos)) <= CAROM_MAX_REAL)) {
        return context_fail(context, CAROM_BAD_ARGS, "delta would carry id %u beyond +-1e9",
                            (unsigned)world_cores(call->world)[slot].id);
    }
    return keep_hits(context, call);
}

/* A body that stays where it is leaves no trace in the history. */
static void shift_if_moved(carom_world *world, uint32_t slot, carom_vec3 pos)
{
    if (slot == NO_SLOT) return;
    if (dvec_is_zero(dvec_sub(dvec_of(pos), dvec_of(world_cores(world)[slot].pos)))) return;
    world_shift(world, slot, pos);
}

/* Even if nothing is to be applied, each body meets the earlier ones where they went. */
static carom_status slide_all(carom_context *context, slide_batch *call, const float *deltas,
                              bool apply)
{
    carom_world *world = call->world;
    carom_status status = CAROM_OK;
    size_t done = 0;
    for (; done < call->count; done++) {
        uint32_t slot = call->slots[done];
        call->results[done] = (carom_slide){.pos = {NAN, NAN, NAN}, .ground.id = CAROM_NONE};
        if (slot == NO_SLOT) continue;
        call->starts[done] = world_cores(world)[slot].pos;
        carom_vec3 delta = vec_of_column(deltas + done * (size_t)world->dims, world->dims);
        status = slide_one(context, call, done, dvec_of(delta));
        if (status != CAROM_OK) break;
        if (apply || done + 1 < call->count) shift_if_moved(world, slot, call->results[done].pos);
    }
    if (status == CAROM_OK) {
        status = context_reserve_result(context, result_size(call->count, call->hit_count));
    }
    if (status == CAROM_OK && apply) {
        world_finish_moves(world, call->slots, call->count);
        return CAROM_OK;
    }
    while (done-- > 0) {
        if (call->slots[done] != NO_SLOT) {
            shift_if_moved(world, call->slots[done], call->starts[done]);
        }
    }
    return status;
}

static carom_status prepare(scratch *working, scratch *returned, slide_batch *call,
                            const carom_id *ids, const carom_slide_options *options)
{
    carom_context *context = working->context;
    size_t count = call->count;
    TRY(context_check_result(context, count * sizeof *call->results));
    call->slots = scratch_alloc(working, count, sizeof *call->slots);
    call->starts = scratch_alloc(working, count, sizeof *call->starts);
    call->hits = scratch_array_in(returned);
    call->results = scratch_alloc(returned, count, sizeof *call->results);
    if (!call->slots || !call->starts || !call->results) return context_out_of_memory(context);
    for (size_t i = 0; i < count; i++) {
        TRY(find_mover(context, call->world, ids[i], options->skip_missing, &call->slots[i]));
    }
    carom_filter filter = {options->mask, false, options->exclude, options->exclude_count};
    TRY(selector_init(working, &call->scene.selector, &call->world->now, &filter));
    return world_prepare_moves(context, call->world, call->slots, count);
}

carom_status carom_world_slide(carom_context *context, carom_world *world, const carom_id *ids,
                               const float *deltas, size_t count,
                               const carom_slide_options *options, const carom_slide **results)
{
    const carom_slide_options chosen = options ? *options : carom_slide_options_default();
    SCRATCH_SCOPE(working, context);
    RESULT_SCOPE(returned, context);
    slide_batch call = {.world = world, .count = count};
    call.scene = (scene){.context = context,
                         .world = world,
                         .drop = chosen.drop,
                         .keys = scratch_array_in(working),
                         .list = scratch_array_in(working)};
    call.mover.scene = &call.scene;
    call.mover.narrow = world->narrow;
    call.mover.work = &context->work;
    TRY(check_reals(context, "deltas", deltas, count * (size_t)world->dims));
    TRY(make_move_options(context, &chosen, world->dims, &call.mover.gait));
    TRY(prepare(working, returned, &call, ids, &chosen));
    TRY(slide_all(context, &call, deltas, chosen.apply));

    /* The hits may have moved while their array grew, so only now are they pointed to. */
    const carom_slide_hit *hits = scratch_data(call.hits);
    for (size_t i = 0; i < count; i++) {
        if (call.results[i].hit_count == 0) continue;
        call.results[i].hits = hits;
        hits += call.results[i].hit_count;
    }
    *results = call.results;
    return CAROM_OK;
}
