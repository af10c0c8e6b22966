/* A filter, made ready to judge many bodies. */
#ifndef CAROM_QUERY_SELECTOR_H
#define CAROM_QUERY_SELECTOR_H

#include <carom/query.h>

#include "world/view.h"

typedef struct selector {
    const carom_view *view;
    work *work;
    uint32_t mask;
    uint32_t refused_flags;
    const uint64_t *excluded; /* sorted */
    size_t excluded_count;
    carom_id skip; /* one more to exclude, or CAROM_NONE */
    carom_id from; /* and another: the body that the query starts from or probes with */
} selector;

/* Sets the ids that it excludes. */
carom_status selector_exclude(scratch *scratch, selector *selector, const carom_id *excluded,
                              size_t count);

/* `filter` may be NULL. The selector lasts as long as `scratch`. */
static inline carom_status selector_init(scratch *scratch, selector *selector,
                                         const carom_view *view, const carom_filter *filter)
{
    *selector = (struct selector){.view = view,
                                  .work = &scratch->context->work,
                                  .mask = filter ? filter->mask : UINT32_MAX,
                                  .refused_flags = filter && filter->sensors ? 0 : BODY_SENSOR,
                                  .skip = CAROM_NONE,
                                  .from = CAROM_NONE};
    if (!filter || filter->exclude_count == 0) return CAROM_OK;
    return selector_exclude(scratch, selector, filter->exclude, filter->exclude_count);
}

/* Excludes the body `id`, and adds to `offset` its place in the world now, whatever the view. */
carom_status selector_start_from(carom_context *context, selector *selector, carom_id id,
                                 carom_vec3 *offset);

/* Whether the body or one of its ancestors is excluded. */
bool selector_excludes(const selector *selector, uint32_t slot, const body_core *core);

static inline bool selector_has_exclusions(const selector *selector)
{
    return selector->excluded_count || (selector->skip & selector->from) != CAROM_NONE;
}

static inline bool selector_takes(const selector *selector, uint32_t slot, const body_core *core)
{
    return core->layer & selector->mask && !(core->flags & selector->refused_flags) &&
           !(selector_has_exclusions(selector) && selector_excludes(selector, slot, core));
}

/* The core of a body that it takes, which may be made in `storage`; or NULL. A past pose is costly,
 * so it is worked out only for a body that passes. */
static inline const body_core *selector_core(const selector *selector, uint32_t slot,
                                             body_core *storage)
{
    const carom_view *view = selector->view;
    const body_core *core = view_keyed_core(view, slot);
    if (!selector_takes(selector, slot, core)) return NULL;
    return LIKELY(!view->past) ? core : view_past_core(view, slot, selector->work, storage);
}

#endif
