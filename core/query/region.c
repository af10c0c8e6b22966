/* Which bodies a probe touches. */
#include "base/sort.h"
#include "query/probe.h"
#include "shape/narrow2.h"

/* Collects ids for one probe after another. */
typedef struct gathering {
    carom_context *context;
    carom_status status;
    probe probe;
    bool within;
    scratch_array ids;
    size_t count, most;
    finder finder;

    /* Most boxes of a long run need no placed shape, so theirs is made only when a body needs it.
     */
    bool is_box, placed_shape_is_due;
} gathering;

static bool is_within(const probe *probe, uint32_t slot)
{
    placed_shape body;
    view_placed_shape(probe->selector.view, slot, probe->work, &body);
    bounds inner = bounds_of(placed_shape_tight_box(&body, probe->work));
    bounds outer = bounds_of(probe->placed.box);
    return bounds_axes_within(&inner, &outer, 3) == 3;
}

static inline void make_placed_shape(gathering *gathering)
{
    if (!gathering->placed_shape_is_due) return;
    placed_shape_of_corners(&gathering->probe.placed, gathering->probe.selector.view->world->dims,
                            bounds_to_aabb(gathering->finder.region));
    gathering->placed_shape_is_due = false;
}

OUT_OF_LINE static bool looks_closer(gathering *gathering, uint32_t handle, const body_core *core)
{
    probe *probe = &gathering->probe;
    uint32_t slot = handle & ~FOUND_SURELY;
    make_placed_shape(gathering);
    return gathering->within ? is_within(probe, slot) : probe_touches(probe, handle, core);
}

/* What the narrow phase would say of a box and a body of now that is not surely in it. */
SPECIALISED bool touches_corner(gathering *gathering, uint32_t slot, const body_core *core)
{
    carom_aabb3 region = bounds_to_aabb(gathering->finder.region);
    if (core->flags & BODY_ROUND)
        return ball_touches_box(dvec_of(core->pos), core->radius, &region);
    if (core->flags & BODY_ALIGNED) return true;
    if (!(core->flags & BODY_ORIENTED)) return looks_closer(gathering, slot, core);

    make_placed_shape(gathering);
    oriented_box box = narrow2_oriented_box(&gathering->probe.placed);
    oriented_box wall = world_oriented_box(gathering->probe.selector.view->world, slot);
    return oriented_boxes_touch(&box, &wall);
}

/* Most bodies that a box finds are sure hits, and then only layer and sensor are left to check,
 * unless `takes_all`. The others are set aside, so that the first loop has no branch. */
SPECIALISED size_t gather_for_box(gathering *gathering, const uint32_t *handles, size_t count,
                                  bool takes_all, carom_id *ids)
{
    const selector *selector = &gathering->probe.selector;
    const body_core *cores = world_cores(selector->view->world);
    const uint32_t mask = selector->mask;
    const uint32_t refused = selector->refused_flags;
    uint32_t doubtful[SEARCH_BATCH + LANES];
    size_t kept = 0;
    size_t doubts = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = handles[i] & ~FOUND_SURELY;
        const body_core *core = &cores[slot];
        size_t taken = takes_all || ((core->layer & mask) != 0) & !(core->flags & refused);
        size_t sure = handles[i] / FOUND_SURELY;
        ids[kept] = core->id;
        doubtful[doubts] = slot;
        kept += taken & sure;
        doubts += taken & (sure ^ 1);
    }
    world_prefetch(selector->view->world, doubtful, doubts);
    for (size_t i = 0; i < doubts; i++) {
        ids[kept] = cores[doubtful[i]].id;
        kept += touches_corner(gathering, doubtful[i], &cores[doubtful[i]]);
    }
    return kept;
}

/* A body with a loose box is never a sure hit. */
static void doubt_loose_boxes(const carom_world *world, uint32_t *handles, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t slot = handles[i] & ~FOUND_SURELY;
        if (body_box_may_be_loose(&world_cores(world)[slot])) handles[i] = slot;
    }
}

static size_t gather_for_any(gathering *gathering, const uint32_t *handles, size_t count,
                             carom_id *ids)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        body_core storage;
        const body_core *core =
            selector_core(&gathering->probe.selector, handles[i] & ~FOUND_SURELY, &storage);
        if (!core) continue;
        ids[kept] = core->id;
        kept += looks_closer(gathering, handles[i], core);
    }
    return kept;
}

static size_t gather_ids(gathering *gathering, uint32_t *handles, size_t count, carom_id *ids)
{
    const selector *selector = &gathering->probe.selector;
    if (!gathering->is_box || gathering->within || selector->view->past ||
        selector_has_exclusions(selector)) {
        return gather_for_any(gathering, handles, count, ids);
    }
    const filter_summary *filters = &selector->view->world->filters;
    if (filters->has_scenery) doubt_loose_boxes(selector->view->world, handles, count);
    if (selector->mask & ~filters->unshared_layers && !(selector->refused_flags & filters->flags)) {
        return gather_for_box(gathering, handles, count, true, ids);
    }
    return gather_for_box(gathering, handles, count, false, ids);
}

static bool gather(void *user, uint32_t *handles, size_t count)
{
    gathering *gathering = user;
    carom_context *context = gathering->context;
    carom_id *ids = scratch_reserve(gathering->ids, gathering->count + count, sizeof *ids);
    if (!ids) {
        gathering->status = context_out_of_memory(context);
        return false;
    }
    gathering->count += gather_ids(gathering, handles, count, ids + gathering->count);
    if (gathering->count <= gathering->most) return true;
    gathering->status = context_check_result(context, SIZE_MAX);
    return false;
}

static void begin_gathering(gathering *gathering, scratch *results, size_t other_bytes)
{
    carom_context *context = results->context;
    gathering->context = context;
    gathering->ids = scratch_array_in(results);
    gathering->status = CAROM_OK;
    gathering->within = false;
    gathering->count = 0;
    gathering->most = (context->max_result_bytes - other_bytes) / sizeof(carom_id);
    gathering->is_box = false;
    gathering->placed_shape_is_due = false;
    finder_init(&gathering->finder, gather, gathering, &context->work);
}

static carom_status search(gathering *gathering)
{
    bool finished = view_search(gathering->probe.selector.view, &gathering->finder);
    if (LIKELY(finished && work_spend(&gathering->context->work, 4))) return CAROM_OK;
    TRY(gathering->status);
    return context_check_work(gathering->context);
}

carom_status carom_view_query(carom_context *context, const carom_view *view,
                              const carom_probe *probe, const carom_filter *filter,
                              carom_query_options options, carom_ids *result)
{
    if (options.within && probe->type != CAROM_PROBE_BOX) {
        return context_fail(context, CAROM_BAD_ARGS, "within needs a box probe");
    }
    SCRATCH_SCOPE(scratch, context);
    RESULT_SCOPE(results, context);
    gathering gathering;
    begin_gathering(&gathering, results, 0);
    TRY(probe_open(scratch, &gathering.probe, view, probe, filter));
    gathering.within = options.within;
    gathering.is_box = gathering.probe.placed.upright;
    gathering.finder.region = bounds_of(gathering.probe.placed.box);
    if (options.has_limit) gathering.most = SIZE_MAX;
    carom_status status = search(&gathering);
    probe_close(&gathering.probe);
    TRY(status);

    carom_id *ids = scratch_data(gathering.ids);
    size_t count = gathering.count;
    if (options.has_limit) work_spend(&context->work, 2 * count); /* no reply's size bounds them */
    if (options.sort || options.has_limit) TRY(sort_ids(context, ids, count));
    if (options.has_limit && count > options.limit) count = options.limit;
    *result = (carom_ids){ids, count};
    return context_check_result(context, count * sizeof *ids);
}

/* ---- Many probes at once ---- */

/* Sets the gathering's probe and region from the row of a column. */
typedef carom_status (*row_reader)(gathering *gathering, const float *row, int dims);

static carom_status read_box(gathering *gathering, const float *row, int dims)
{
    bounds *region = &gathering->finder.region;
    *region = bounds_of((carom_aabb3){vec_of_column(row, dims), vec_of_column(row + dims, dims)});
    gathering->is_box = true;
    gathering->placed_shape_is_due = true;
    if (LIKELY(bounds_meet(region, region, 3))) return CAROM_OK;
    return check_box(gathering->context, "boxes", bounds_to_aabb(*region), dims);
}

static carom_status read_ball(gathering *gathering, const float *row, int dims)
{
    if (row[dims] < 0)
        return check_not_negative(gathering->context, "each radius of circles", row[dims]);
    affine place = affine_shift(dvec_of(vec_of_column(row, dims)));
    placed_shape_of_ball(&gathering->probe.placed, dims, &place, row[dims]);
    gathering->finder.region = bounds_of(gathering->probe.placed.box);
    return CAROM_OK;
}

SPECIALISED carom_status query_rows(carom_context *context, const carom_view *view,
                                    const float *rows, size_t width, size_t count, row_reader read,
                                    const carom_filter *filter, carom_id_lists *result)
{
    TRY(context_check_result(context, count * sizeof(uint32_t)));
    SCRATCH_SCOPE(scratch, context);
    RESULT_SCOPE(results, context);
    uint32_t *counts = scratch_alloc(results, count, sizeof *counts);
    if (!counts) return context_out_of_memory(context);
    gathering gathering;
    begin_gathering(&gathering, results, count * sizeof *counts);
    gathering.probe.work = &context->work;
    TRY(selector_init(scratch, &gathering.probe.selector, view, filter));

    for (size_t i = 0; i < count; i++) {
        size_t before = gathering.count;
        TRY(read(&gathering, rows + i * width, view->world->dims));
        TRY(search(&gathering));
        counts[i] = (uint32_t)(gathering.count - before);
    }
    *result = (carom_id_lists){counts, scratch_data(gathering.ids), gathering.count};
    return CAROM_OK;
}

carom_status carom_view_query_boxes(carom_context *context, const carom_view *view,
                                    const float *boxes, size_t count, const carom_filter *filter,
                                    carom_id_lists *result)
{
    size_t width = 2 * (size_t)view->world->dims;
    TRY(check_reals(context, "boxes", boxes, count * width));
    return query_rows(context, view, boxes, width, count, read_box, filter, result);
}

carom_status carom_view_query_balls(carom_context *context, const carom_view *view,
                                    const float *balls, size_t count, const carom_filter *filter,
                                    carom_id_lists *result)
{
    size_t width = (size_t)view->world->dims + 1;
    TRY(check_reals(context, "circles", balls, count * width));
    return query_rows(context, view, balls, width, count, read_ball, filter, result);
}
