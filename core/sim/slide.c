/* carom_world_slide: checking, moving the bodies in turn, and undoing it all if the call fails. */
#include "base/sort.h"
#include "sim/slide_mover.h"
#include "world/move.h"
#include "world/warm.h"

#define EIGHTH_TURN 0.7853981633974483

enum { MOVER_WORK = 64 };

carom_slide_options carom_slide_options_default(void)
{
    return (carom_slide_options){
        .max_slope = (float)EIGHTH_TURN, .apply = true, .mask = UINT32_MAX};
}

/* One call. Its arrays have an entry for each id. */
typedef struct slide_batch {
    carom_context *context;
    carom_world *world;
    const carom_slide_options *options;
    const float *vectors; /* deltas, or velocities */
    size_t count;
    uint32_t *slots;
    carom_vec3 *starts;
    uint64_t *drops; /* `options->drops`, sorted */
    carom_slide *results;
    scratch_array hits, pushers; /* of all so far */
    size_t hit_count, pusher_count;
    mover mover;
} slide_batch;

/* ---- One body ---- */

static size_t result_size(const slide_batch *call)
{
    return call->count * sizeof(carom_slide) + call->hit_count * sizeof(carom_slide_hit) +
           call->pusher_count * sizeof(carom_id);
}

static carom_slide_hit hit_of(const slide_batch *call, const surface *surface)
{
    return (carom_slide_hit){surface->id, dvec_round(surface->normal), surface->part,
                             view_material(&call->world->now, surface->slot, surface->part)};
}

static carom_status keep_hits(slide_batch *call, carom_slide *result)
{
    const mover *mover = &call->mover;
    size_t first = call->hit_count;
    result->hit_count = mover->hit_count;
    call->hit_count += mover->hit_count;
    TRY(context_check_result(call->context, result_size(call)));
    carom_slide_hit *hits = scratch_reserve(call->hits, call->hit_count, sizeof *hits);
    if (!hits) return context_out_of_memory(call->context);
    for (size_t i = 0; i < mover->hit_count; i++) hits[first + i] = hit_of(call, &mover->hits[i]);
    return CAROM_OK;
}

static carom_status keep_pushers(slide_batch *call, carom_slide *result)
{
    mover *mover = &call->mover;
    mover_touched(mover);
    for (size_t i = 0; i < mover->scene.blocker_count; i++) {
        const blocker *blocker = &mover->scene.blockers[i];
        if (!mover_overlaps(mover, blocker)) continue;
        carom_id *ids = scratch_reserve(call->pushers, call->pusher_count + 1, sizeof *ids);
        if (!ids) return context_out_of_memory(call->context);
        ids[call->pusher_count++] = blocker->id;
        result->pushed_by_count++;
    }
    return CAROM_OK;
}

static bool drops(const slide_batch *call, carom_id id)
{
    size_t count = call->options->drop_count;
    size_t at = keys_lower_bound(call->drops, count, id);
    return call->options->drop || (at < count && call->drops[at] == id);
}

static dvec vec_at(const slide_batch *call, const float *column, size_t index)
{
    int dims = call->world->dims;
    return dvec_of(vec_of_column(column + index * (size_t)dims, dims));
}

/* Works out one result, and changes nothing. */
static carom_status slide_one(slide_batch *call, size_t index)
{
    const carom_slide_options *options = call->options;
    mover *mover = &call->mover;
    carom_slide *result = &call->results[index];
    carom_id id = world_cores(call->world)[call->slots[index]].id;
    dvec given = vec_at(call, call->vectors, index);
    dvec delta = options->dt > 0 ? dvec_of(dvec_round(dvec_scale(given, options->dt))) : given;
    if (dvec_magnitude(delta) > CAROM_MAX_REAL) {
        return context_fail(call->context, CAROM_BAD_ARGS,
                            "velocity times dt must be within +-1e9, for id %u", (unsigned)id);
    }
    dvec start = options->pos ? vec_at(call, options->pos, index) : dvec_of(call->starts[index]);
    mover->options.drop = drops(call, id);
    mover_begin(mover, call->slots[index], start, delta);
    mover_stand_off(mover);
    TRY(keep_pushers(call, result));
    move_result moved = mover_slide(mover, delta);
    TRY(mover->scene.status);
    work_spend(mover->work, MOVER_WORK);
    TRY(context_check_work(call->context));
    if (!(dvec_magnitude(dvec_of(moved.pos)) <= CAROM_MAX_REAL)) {
        return context_fail(call->context, CAROM_BAD_ARGS, "delta would carry id %u beyond +-1e9",
                            (unsigned)id);
    }
    result->pos = moved.pos;
    result->stuck = moved.stuck;
    result->ground = hit_of(call, &moved.ground.surface);
    if (options->dt > 0) result->velocity = dvec_round(mover_kept_velocity(mover, &moved, given));
    return keep_hits(call, result);
}

/* ---- All in turn ---- */

/* A body that stays where it is leaves no trace in the history. */
static void shift_if_moved(carom_world *world, uint32_t slot, carom_vec3 pos)
{
    if (dvec_is_zero(dvec_sub(dvec_of(pos), dvec_of(world_cores(world)[slot].pos)))) return;
    world_shift(world, slot, pos);
}

/* Even if nothing is to be applied, each body meets the earlier ones where they went. */
static carom_status slide_all(slide_batch *call)
{
    carom_world *world = call->world;
    bool apply = call->options->apply;
    carom_status status = CAROM_OK;
    size_t done = 0;
    for (; done < call->count; done++) {
        uint32_t slot = call->slots[done];
        call->results[done] =
            (carom_slide){.pos = {NAN, NAN, NAN},
                          .ground = {.id = CAROM_NONE, .part = CAROM_NONE, .material = CAROM_NONE}};
        if (slot == NO_SLOT) continue;
        call->starts[done] = world_cores(world)[slot].pos;
        status = slide_one(call, done);
        if (status != CAROM_OK) break;
        if (apply || done + 1 < call->count) shift_if_moved(world, slot, call->results[done].pos);
    }
    if (status == CAROM_OK) status = context_reserve_result(call->context, result_size(call));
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

/* The arrays may have moved while they grew, so only at the end are they pointed to. */
static void point_to_arrays(slide_batch *call)
{
    const carom_slide_hit *hits = scratch_data(call->hits);
    const carom_id *pushers = scratch_data(call->pushers);
    for (size_t i = 0; i < call->count; i++) {
        carom_slide *result = &call->results[i];
        if (result->hit_count) {
            result->hits = hits;
            hits += result->hit_count;
        }
        if (result->pushed_by_count) {
            result->pushed_by = pushers;
            pushers += result->pushed_by_count;
        }
    }
}

/* ---- Checking ---- */

static carom_status find_mover(const slide_batch *call, carom_id id, uint32_t *slot)
{
    *slot = world_find(call->world, id);
    if (*slot == NO_SLOT) {
        return call->options->skip_missing ? CAROM_OK : fail_unknown_id(call->context, id);
    }
    const body_core *core = &world_cores(call->world)[*slot];
    if (!shape_is(body_type(core), SHAPE_SLIDES)) {
        return context_fail(
            call->context, CAROM_BAD_ARGS,
            "id %u must have a box, circle, sphere, capsule, cylinder or hull shape to slide",
            (unsigned)id);
    }
    if (!(core->flags & BODY_CHILD)) return CAROM_OK;
    return context_fail(call->context, CAROM_BAD_ARGS, "id %u must have no parent to slide",
                        (unsigned)id);
}

static carom_status check_columns(const slide_batch *call)
{
    const carom_slide_options *options = call->options;
    size_t reals = call->count * (size_t)call->world->dims;
    TRY(check_not_negative(call->context, "dt", options->dt));
    TRY(check_reals(call->context, options->dt > 0 ? "velocities" : "deltas", call->vectors,
                    reals));
    return options->pos ? check_reals(call->context, "pos", options->pos, reals) : CAROM_OK;
}

static carom_status prepare(slide_batch *call, scratch *working, scratch *returned,
                            const carom_id *ids)
{
    carom_context *context = call->context;
    size_t count = call->count;
    size_t drop_count = call->options->drop_count;
    TRY(context_check_result(context, result_size(call)));
    call->slots = scratch_alloc(working, count, sizeof *call->slots);
    call->starts = scratch_alloc(working, count, sizeof *call->starts);
    call->drops = scratch_alloc(working, drop_count, sizeof *call->drops);
    call->hits = scratch_array_in(returned);
    call->pushers = scratch_array_in(returned);
    call->results = scratch_alloc(returned, count, sizeof *call->results);
    if (!call->slots || !call->starts || !call->drops || !call->results) {
        return context_out_of_memory(context);
    }
    for (size_t i = 0; i < drop_count; i++) call->drops[i] = call->options->drops[i];
    TRY(sort_keys(context, call->drops, drop_count));
    for (size_t i = 0; i < count; i++) TRY(find_mover(call, ids[i], &call->slots[i]));
    return world_prepare_moves(context, call->world, call->slots, count);
}

carom_status carom_world_slide(carom_context *context, carom_world *world, const carom_id *ids,
                               const float *deltas, size_t count,
                               const carom_slide_options *options, const carom_slide **results)
{
    const carom_slide_options chosen = options ? *options : carom_slide_options_default();
    world_warm(context, world);
    SCRATCH_SCOPE(working, context);
    RESULT_SCOPE(returned, context);
    slide_batch call; /* too large to clear */
    call.context = context;
    call.world = world;
    call.options = &chosen;
    call.vectors = deltas;
    call.count = count;
    call.hit_count = call.pusher_count = 0;
    TRY(check_columns(&call));
    TRY(mover_open(&call.mover, working, world, &chosen));
    TRY(prepare(&call, working, returned, ids));
    const carom_status status = slide_all(&call);
    world_count_wide_finds(world, call.mover.scene.wide_finds);
    TRY(status);
    point_to_arrays(&call);
    *results = call.results;
    return CAROM_OK;
}
