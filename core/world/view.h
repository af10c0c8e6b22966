/* Reading the bodies of a view by slot. Queries go through these and nothing else, so now and the
 * past share every line of them. */
#ifndef CAROM_WORLD_VIEW_H
#define CAROM_WORLD_VIEW_H

#include "world/past.h"

/* NO_SLOT if no body has the id. */
static inline uint32_t view_find(const carom_view *view, carom_id id)
{
    return view->past ? past_find_id(view->world, view->past, id) : world_find(view->world, id);
}

/* The keys and the local pose. What follows from its ancestors may be out of date in the core. */
static inline body view_local_body(const carom_view *view, uint32_t slot)
{
    const past_entry *entry = view->past ? past_find(view->past, slot) : NULL;
    return entry ? past_body(view->world, entry, view->share) : world_body(view->world, slot);
}

/* The body's place in the world. Clears `under_active` if an ancestor is disabled. */
affine view_place(const carom_view *view, const body *body, bool *under_active);

/* The whole body, and its place in the world. */
body view_body(const carom_view *view, uint32_t slot, affine *place);

const body_core *view_past_core(const carom_view *view, uint32_t slot, body_core *spare);

/* The core, which may be made in `spare`. */
static inline const body_core *view_core(const carom_view *view, uint32_t slot, body_core *spare)
{
    return LIKELY(!view->past) ? &world_cores(view->world)[slot]
                               : view_past_core(view, slot, spare);
}

static inline const body_extra *view_extra(const carom_view *view, uint32_t slot)
{
    return view->past ? view_local_body(view, slot).extra : world_extra(view->world, slot);
}

/* Of a body that has a shape. Charges for making the figure, and for one test on it. */
void view_figure(const carom_view *view, uint32_t slot, work *work, figure *figure);

carom_body view_keys(const carom_view *view, uint32_t slot);
void view_state(const carom_view *view, uint32_t slot, work *work, carom_body_state *state);

/* Search the view's indexes to the end, and return false if stopped. The handles are slots. */
bool view_search_past(const carom_view *view, finder *finder);
bool view_cast_past(const carom_view *view, cast *cast);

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
