#include "query/gathering.h"

#include "shape/narrow2.h"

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
    carom_id *ids = gathering_make_room(user, count);
    return ids && gathering_count_in(user, gather_ids(user, handles, count, ids));
}

void gathering_begin(gathering *gathering, scratch *results, size_t other_bytes)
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
