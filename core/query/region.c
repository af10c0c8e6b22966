/* Which bodies a probe touches. */
#include "base/sort.h"
#include "query/gathering.h"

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
    gathering_begin(&gathering, results, 0);
    TRY(probe_open(scratch, &gathering.probe, view, probe, filter));
    gathering.within = options.within;
    gathering.is_box = gathering.probe.placed.upright;
    gathering.finder.region = bounds_of(gathering.probe.placed.box);
    if (options.has_limit) gathering.most = SIZE_MAX;
    carom_status status = gathering_search(&gathering);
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
