/* Reading the bodies of a view by slot. Queries go through these and nothing else, so now and the
 * past share every line of them. */
#ifndef CAROM_WORLD_VIEW_H
#define CAROM_WORLD_VIEW_H

#include "world/rewind_index.h"

/* NO_SLOT if no body has the id. */
static inline uint32_t view_find(const carom_view *view, carom_id id)
{
    return view->past ? rewind_index_find_id(view->world, view->past, id)
                      : world_find(view->world, id);
}

/* The keys and the local pose. What follows from its ancestors may be out of date in the core. */
static inline body view_local_body(const carom_view *view, uint32_t slot)
{
    const rewind_entry *entry = view->past ? rewind_index_find(view->past, slot) : NULL;
    return entry ? rewind_index_body(view->world, entry, view->share)
                 : world_body(view->world, slot);
}

/* The body's place in the world. Clears `under_active` if an ancestor is disabled. */
affine view_place(const carom_view *view, const body *body, bool *under_active);

/* The whole body, and its place in the world. */
body view_body(const carom_view *view, uint32_t slot, affine *place);

/* The whole core of a body in a past view, which may be made in `storage`. */
const body_core *view_past_core(const carom_view *view, uint32_t slot, work *work,
                                body_core *storage);

/* A core with the body's id, layer and keyed flags, whose pose may be of any time. */
static inline const body_core *view_keyed_core(const carom_view *view, uint32_t slot)
{
    const body_copy *copy =
        LIKELY(!view->past) ? NULL : rewind_index_copy(view->world, view->past, slot);
    return copy ? &copy->core : &world_cores(view->world)[slot];
}

/* Its `pos` too may be of any time. */
static inline const body_extra *view_extra(const carom_view *view, uint32_t slot)
{
    const body_copy *copy =
        LIKELY(!view->past) ? NULL : rewind_index_copy(view->world, view->past, slot);
    return copy ? &copy->extra : world_extra(view->world, slot);
}

/* The material of a part of the body's shape. CAROM_NONE if either is missing. */
static inline uint32_t view_material(const carom_view *view, uint32_t slot, uint32_t part)
{
    if (part == CAROM_NONE) return CAROM_NONE;
    const shape *shape = view_extra(view, slot)->shape;
    const shape_descriptor *descriptor = shape_descriptor_of(shape->given.type);
    return descriptor->material ? descriptor->material(shape, part) : CAROM_NONE;
}

/* The work of view_body, which places the body and each of its ancestors. */
uint64_t view_placing_work(const carom_view *view, uint32_t slot);

/* Of a body that has a shape. Charges for making the placed shape, and for one test on it. */
void view_placed_shape(const carom_view *view, uint32_t slot, work *work, placed_shape *placed);

void view_keys(const carom_view *view, uint32_t slot, carom_body *loaded);

/* With its `ttl` as of `tick`, and no pose. `parent` is left to the caller. */
void body_copy_keys(const body_copy *copy, int dims, uint64_t tick, carom_body *loaded);

void view_state(const carom_view *view, uint32_t slot, work *work, carom_body_state *state);

/* Search the view's indexes to the end, and return false if stopped. The handles are slots. */
bool view_search_past(const carom_view *view, finder *finder);
bool view_cast_past(const carom_view *view, cast *cast);

/* Whether this many probes are best sent to the sorted grids together. */
static inline bool view_suits_batches(const carom_view *view, size_t count)
{
    return !view->past && view->world->index.sorted_movers.count && count >= LANES;
}

static inline bool view_search(const carom_view *view, finder *finder)
{
    return view->past ? view_search_past(view, finder)
                      : broadphase_find(&view->world->index, finder);
}

static inline bool view_cast(const carom_view *view, cast *cast)
{
    return view->past ? view_cast_past(view, cast) : broadphase_cast(&view->world->index, cast);
}

#endif
