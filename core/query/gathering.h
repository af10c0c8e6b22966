/* Collects the ids of the bodies that one probe after another touches. */
#ifndef CAROM_QUERY_GATHERING_H
#define CAROM_QUERY_GATHERING_H

#include "query/probe.h"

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

/* The probe and the finder's region are left for the caller to set. */
void gathering_begin(gathering *gathering, scratch *results, size_t other_bytes);

/* Where up to `count` more ids go. NULL, like a false below, comes with `status` set. */
static inline carom_id *gathering_make_room(gathering *gathering, size_t count)
{
    carom_id *ids = scratch_reserve(gathering->ids, gathering->count + count, sizeof *ids);
    if (ids) return ids + gathering->count;
    gathering->status = context_out_of_memory(gathering->context);
    return NULL;
}

static inline bool gathering_count_in(gathering *gathering, size_t count)
{
    gathering->count += count;
    if (gathering->count <= gathering->most) return true;
    gathering->status = context_check_result(gathering->context, SIZE_MAX);
    return false;
}

/* What became of a search, which may have been stopped. */
static inline carom_status gathering_status(gathering *gathering, bool finished)
{
    if (LIKELY(finished && work_spend(&gathering->context->work, 4))) return CAROM_OK;
    TRY(gathering->status);
    return context_check_work(gathering->context);
}

static inline carom_status gathering_search(gathering *gathering)
{
    return gathering_status(gathering,
                            view_search(gathering->probe.selector.view, &gathering->finder));
}

#endif
