/* A tick works out its whole outcome in scratch memory, and only then changes the world. */
#include "sim/contacts.h"
#include "sim/crossings.h"

static carom_status take_events(carom_context *context, const carom_world *world,
                                tick_commit *commit)
{
    TRY(take_contacts(context, world, commit));
    TRY(take_crossings(context, world, commit));
    return context_check_result(context, report_size(&commit->report));
}

static carom_status run_tick(carom_context *context, carom_world *world, tick_commit *commit)
{
    TRY(tick_commit_begin(context, world, commit));
    const carom_tick overflow = {
        .tick = commit->report.tick, .expired = commit->report.expired, .overflow = true};
    TRY(context_check_result(context, report_size(&overflow)));

    carom_status status = take_events(context, world, commit);
    if (status == CAROM_TOO_LARGE) {
        commit->report = overflow;
    } else {
        TRY(status);
    }
    TRY(context_reserve_result(context, report_size(&commit->report)));
    return tick_commit_finish(context, world, commit);
}

carom_status carom_world_tick(carom_context *context, carom_world *world, carom_tick *result)
{
    SCRATCH_SCOPE(scratch, context);
    RESULT_SCOPE(results, context);
    tick_commit commit = {.working = scratch, .results = results};
    carom_status status = run_tick(context, world, &commit);
    if (status == CAROM_OK) {
        *result = commit.report;
    } else {
        pending_removal_cancel(world, &commit.removal);
    }
    return status;
}

carom_status carom_world_events(carom_context *context, const carom_world *world, uint64_t tick,
                                carom_tick *result)
{
    unsigned long long asked = tick;
    if (tick > world->tick) {
        return context_fail(context, CAROM_BAD_ARGS, "tick %llu has not closed yet", asked);
    }
    uint64_t oldest = history_oldest(&world->history, world->tick);
    if (oldest == 0 || tick < oldest) {
        return context_fail(context, CAROM_EXPIRED, "the history no longer holds tick %llu", asked);
    }
    *result = history_frame_of(&world->history, tick)->report;
    return CAROM_OK;
}
