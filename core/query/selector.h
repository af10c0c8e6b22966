/* A filter, made ready to judge many bodies. */
#ifndef CAROM_QUERY_SELECTOR_H
#define CAROM_QUERY_SELECTOR_H

#include <carom/query.h>

#include "world/view.h"

typedef struct selector {
    const carom_view *view;
    uint32_t mask;
    uint32_t refused_flags;
    const uint64_t *excluded; /* sorted, in SCRATCH_EXCLUDED */
    size_t excluded_count;
    carom_id skip; /* one more to exclude, or CAROM_NONE */
} selector;

/* `filter` may be NULL. */
carom_status selector_init(carom_context *context, selector *selector, const carom_view *view,
                           const carom_filter *filter);

/* Whether the body or one of its ancestors is excluded. */
bool selector_excludes(const selector *selector, uint32_t slot, const body_core *core);

static inline bool selector_has_exclusions(const selector *selector)
{
    return selector->excluded_count || selector->skip != CAROM_NONE;
}

static inline bool selector_takes(const selector *selector, uint32_t slot, const body_core *core)
{
    return core->layer & selector->mask && !(core->flags & selector->refused_flags) &&
           !(selector_has_exclusions(selector) && selector_excludes(selector, slot, core));
}

#endif
