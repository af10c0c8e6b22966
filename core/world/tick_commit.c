#include "world/tick_commit.h"

#include <string.h>

#include "base/sort.h"
#include "world/record.h"
#include "world/rewind.h"

carom_status tick_commit_begin(carom_context *context, carom_world *world, tick_commit *commit)
{
    commit->report.tick = world->tick + 1;
    commit->removal.array = scratch_array_in(commit->working);
    if (world->tick == MAX_TICK) {
        return context_fail(context, CAROM_BAD_ARGS,
                            "the world is at tick 2^53, the last there is");
    }
    const timer *timers = world->timers.data;
    scratch_array expired = scratch_array_in(commit->results);
    carom_id *ids = NULL;
    size_t count = 0;
    work_spend(&context->work, world->timer_count / 4);
    for (uint32_t i = 0; i < world->timer_count; i++) {
        if (timers[i].expires > commit->report.tick) continue;
        ids = scratch_reserve(expired, count + 1, sizeof *ids);
        if (!ids) return context_out_of_memory(context);
        ids[count++] = world_cores(world)[timers[i].slot].id;
        TRY(pending_removal_add(context, world, timers[i].slot, &commit->removal));
    }
    commit->report.expired = (carom_ids){ids, count};
    return sort_ids(context, ids, count);
}

/* The marks that say so are about to go, and the ends are yet to be reported. */
static void remember_severed(carom_world *world)
{
    contact *contacts = world->contacts.data;
    for (size_t i = 0; i < world->contact_count; i++) {
        if (contact_is_severed(world, &contacts[i])) contacts[i].slots[0] = NO_SLOT;
    }
}

static void clear_marks(carom_world *world)
{
    uint8_t *marks = world_marks(world);
    const uint32_t *touched = world->touched.data;
    const uint32_t count = world->touched_count;
    const int dims = world->dims;
    const history_frame *open = world->history.open;
    world->touched_count = 0;
    if (!open) {
        for (uint32_t i = 0; i < count; i++) marks[touched[i]] = 0;
        return;
    }

    const history_frame before = *history_frame_of(&world->history, world->tick);
    for (uint32_t i = 0; i < before.pose_count; i++) {
        marks[frame_record(&before, i, dims)->slot & RECORD_SLOT] &= (uint8_t)~MARK_RECORDED;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (UNLIKELY(marks[touched[i]] & MARK_JUMPED)) {
            frame_record(open, i, dims)->slot |= RECORD_JUMPED;
        }
        marks[touched[i]] = MARK_RECORDED;
    }
}

carom_status tick_commit_finish(carom_context *context, carom_world *world,
                                const tick_commit *commit)
{
    const carom_tick *report = &commit->report;
    size_t count = report->overflow ? 0 : commit->contact_count;
    if ((count && !buffer_reserve(&world->heap, &world->contacts, count, sizeof(contact))) ||
        !history_reserve_report(&world->heap, &world->history, report)) {
        return context_out_of_memory(context);
    }

    if (commit->removal.count) pending_removal_apply(world, &commit->removal);
    if (report->overflow) {
        remember_severed(world);
    } else {
        if (count) memcpy(world->contacts.data, commit->contacts, count * sizeof(contact));
        world->contact_count = count;
    }
    world->contacts_stale = report->overflow;
    clear_marks(world);
    history_close_frame(&world->heap, &world->history, report, world->dims);
    world->tick = report->tick;
    rewind_indexes_age(world);
    world->replay_work += REPLAY_WORK_OF_LOOK * (world->contact_count + world->timer_count);
    record_tick(world, report);
    return CAROM_OK;
}
