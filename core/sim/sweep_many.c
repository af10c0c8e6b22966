/* Sweeping many bodies, and moving each to where it stops. */
#include <carom/geom3.h>

#include "query/probe.h"
#include "query/sweep.h"
#include "world/move.h"

enum { SWEEP_WORK = 32 };

typedef struct sweep_batch {
    carom_context *context;
    const carom_sweeps *sweeps;
    const carom_view *view;
    carom_world *world; /* NULL unless the bodies are to move */
    probe probe;
    uint32_t *slots;
    carom_vec3 *starts;

    carom_id *ids;
    float *t, *pos, *points, *normals;
    uint32_t *parts, *materials;
} sweep_batch;

/* ---- One body ---- */

/* Rounding may leave a body a hair short of what it hit, and then the two would not pair. This
 * finds a place no more than eps further in where they touch, and it is still on its own side.
 */
static carom_vec3 rest_against(const sweep_batch *call, uint32_t slot, const carom_sweep_hit *hit)
{
    static const double depths[] = {0,       1.0 / 16, 1.0 / 8, 1.0 / 4,
                                    3.0 / 8, 1.0 / 2,  3.0 / 4, 1}; /* in eps */
    const narrow_phase *narrow = call->view->world->narrow;
    work *work = &call->context->work;
    placed_shape obstacle;
    view_placed_shape(call->view, slot, work, &obstacle);
    placed_shape body = call->probe.placed;
    placed_shape_move_to(&body, dvec_of(hit->pos));
    double own_eps = placed_shape_magnitude(&body) * RELATIVE_EPS;
    bool is_bounded = placed_shape_is(&obstacle, SHAPE_BOUNDED);
    double eps =
        greater(own_eps, is_bounded ? placed_shape_magnitude(&obstacle) * RELATIVE_EPS : 0);
    dvec inward = dvec_scale(dvec_of(hit->normal), -eps);
    const narrow_sweep push = {.delta = dvec_scale(inward, 64), .max_t = 1};
    for (size_t i = 0; i < sizeof depths / sizeof *depths; i++) {
        carom_vec3 pos = dvec_round(dvec_along(dvec_of(hit->pos), inward, depths[i]));
        placed_shape_move_to(&body, dvec_of(pos));
        /* The index must find the pair too, and it allows no slack. */
        if (!carom_aabb3_overlaps(body.box, obstacle.box)) continue;
        if (!narrow->touches(&body, &obstacle, 0, work)) continue;
        narrow_impact impact;
        bool is_held = i == 0 || (narrow->sweep(&body, &obstacle, &push, work, &impact) &&
                                  !dvec_is_zero(impact.normal));
        return is_held ? pos : hit->pos;
    }
    return hit->pos;
}

static carom_status sweep_one(sweep_batch *call, size_t index, carom_sweep_hit *hit)
{
    const carom_sweeps *sweeps = call->sweeps;
    int dims = call->view->world->dims;
    probe *probe = &call->probe;
    TRY(probe_place_body(call->context, probe, sweeps->ids[index]));
    probe->selector.skip = sweeps->skip ? sweeps->skip[index] : CAROM_NONE;
    dvec delta = dvec_of(vec_of_column(sweeps->deltas + index * (size_t)dims, dims));
    uint32_t met =
        sweep_first(&(obstacles){.selector = &probe->selector}, &probe->placed, delta, hit);
    if (met == NO_SLOT) {
        hit->t = 1;
        hit->pos = dvec_round(dvec_add(probe->placed.place.origin, delta));
    } else if (call->world && !dvec_is_zero(dvec_of(hit->normal))) {
        hit->pos = rest_against(call, met, hit);
    }
    work_spend(probe->work, SWEEP_WORK);
    TRY(context_check_work(call->context));
    if (!call->world || dvec_magnitude(dvec_of(hit->pos)) <= CAROM_MAX_REAL) return CAROM_OK;
    return context_fail(call->context, CAROM_BAD_ARGS, "deltas would carry id %u beyond +-1e9",
                        (unsigned)sweeps->ids[index]);
}

static void store_hit(const sweep_batch *call, size_t index, const carom_sweep_hit *hit)
{
    int dims = call->view->world->dims;
    size_t at = index * (size_t)dims;
    call->ids[index] = hit->id;
    call->t[index] = hit->t;
    vec_to_column(hit->pos, call->pos + at, dims);
    vec_to_column(hit->point, call->points + at, dims);
    vec_to_column(hit->normal, call->normals + at, dims);
    if (!call->parts) return;
    call->parts[index] = hit->part;
    call->materials[index] = hit->material;
}

/* ---- All in turn ---- */

/* A body that stays where it is leaves no trace in the history. */
static void shift_if_moved(carom_world *world, uint32_t slot, carom_vec3 pos)
{
    if (dvec_is_zero(dvec_sub(dvec_of(pos), dvec_of(world_cores(world)[slot].pos)))) return;
    world_shift(world, slot, pos);
}

static carom_status sweep_all(sweep_batch *call)
{
    carom_world *world = call->world;
    carom_status status = CAROM_OK;
    size_t done = 0;
    for (; done < call->sweeps->count; done++) {
        uint32_t slot = call->slots[done];
        carom_sweep_hit hit = {.id = CAROM_NONE,
                               .t = 1,
                               .pos = {NAN, NAN, NAN},
                               .part = CAROM_NONE,
                               .material = CAROM_NONE};
        if (slot != NO_SLOT) status = sweep_one(call, done, &hit);
        if (status != CAROM_OK) break;
        store_hit(call, done, &hit);
        if (!world || slot == NO_SLOT) continue;
        call->starts[done] = world_cores(world)[slot].pos;
        shift_if_moved(world, slot, hit.pos);
    }
    if (!world) return status;
    if (status == CAROM_OK) {
        world_finish_moves(world, call->slots, done);
        return CAROM_OK;
    }
    while (done-- > 0) {
        if (call->slots[done] != NO_SLOT)
            shift_if_moved(world, call->slots[done], call->starts[done]);
    }
    return status;
}

/* ---- Checking ---- */

static carom_status find_body(const sweep_batch *call, carom_id id, uint32_t *slot)
{
    const carom_world *world = call->view->world;
    *slot = world_find(world, id);
    if (*slot == NO_SLOT) {
        return call->sweeps->skip_missing ? CAROM_OK : fail_unknown_id(call->context, id);
    }
    const body_core *core = &world_cores(world)[*slot];
    if (!shape_is(body_type(core), SHAPE_PROBES)) {
        return context_fail(call->context, CAROM_BAD_ARGS,
                            "ids has %u, which has no shape that can be swept", (unsigned)id);
    }
    if (!call->world || !(core->flags & BODY_CHILD)) return CAROM_OK;
    return context_fail(call->context, CAROM_BAD_ARGS,
                        "ids has %u, which has a parent, so apply cannot move it", (unsigned)id);
}

static carom_status prepare(sweep_batch *call, scratch *working, scratch *results)
{
    carom_context *context = call->context;
    const carom_sweeps *sweeps = call->sweeps;
    size_t count = sweeps->count;
    size_t reals = count * (size_t)call->view->world->dims;
    size_t words = count * (sweeps->detail ? 3 : 1);
    size_t bytes = (words + count + 3 * reals) * sizeof(float);
    TRY(check_reals(context, "deltas", sweeps->deltas, reals));
    TRY(context_check_result(context, bytes));
    call->slots = scratch_alloc(working, count, sizeof *call->slots);
    call->starts = scratch_alloc(working, call->world ? count : 0, sizeof *call->starts);
    call->ids = scratch_alloc(results, words, sizeof *call->ids);
    call->t = scratch_alloc(results, count + 3 * reals, sizeof *call->t);
    if (!call->slots || !call->starts || !call->ids || !call->t)
        return context_out_of_memory(context);
    call->pos = call->t + count;
    call->points = call->pos + reals;
    call->normals = call->points + reals;
    call->parts = sweeps->detail ? call->ids + count : NULL;
    call->materials = sweeps->detail ? call->ids + 2 * count : NULL;

    for (size_t i = 0; i < count; i++) TRY(find_body(call, sweeps->ids[i], &call->slots[i]));
    if (!call->world) return CAROM_OK;
    TRY(context_reserve_result(context, bytes));
    return world_prepare_moves(context, call->world, call->slots, count);
}

static carom_status run(sweep_batch *call, const carom_filter *filter, carom_sweep_columns *result)
{
    SCRATCH_SCOPE(working, call->context);
    RESULT_SCOPE(results, call->context);
    call->probe.work = &call->context->work;
    TRY(selector_init(working, &call->probe.selector, call->view, filter));
    TRY(prepare(call, working, results));
    TRY(sweep_all(call));
    *result = (carom_sweep_columns){call->ids,     call->t,     call->pos,      call->points,
                                    call->normals, call->parts, call->materials};
    return CAROM_OK;
}

carom_status carom_view_sweep_many(carom_context *context, const carom_view *view,
                                   const carom_sweeps *sweeps, const carom_filter *filter,
                                   carom_sweep_columns *result)
{
    sweep_batch call = {.context = context, .sweeps = sweeps, .view = view};
    return run(&call, filter, result);
}

carom_status carom_world_sweep_many(carom_context *context, carom_world *world,
                                    const carom_sweeps *sweeps, const carom_filter *filter,
                                    carom_sweep_columns *result)
{
    sweep_batch call = {.context = context, .sweeps = sweeps, .view = &world->now, .world = world};
    return run(&call, filter, result);
}
